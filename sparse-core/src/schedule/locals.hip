// ---- Tuples, local arrays and ranges ----

namespace sk {
template <class... Members> struct Tuple {};
template <class First, class... Rest> struct Tuple<First, Rest...> {
    First first;
    Tuple<Rest...> rest;
};

DEVICE Tuple<> tuple() { return {}; }
template <class First, class... Rest> DEVICE Tuple<First, Rest...> tuple(First first, Rest... rest) { return {first, tuple(rest...)}; }
template <u32 N, class Whole> DEVICE auto& field(Whole&& whole) {
    if constexpr (N == 0) return whole.first;
    else return field<N - 1>(whole.rest);
}

// An empty one has room all the same, since a faulting access falls back on element 0.
template <class T, usize N> struct Local {
    static constexpr usize LEN = N;
    T elements[N ? N : 1];
};

template <usize N, class T> DEVICE Local<T, N> repeat(T value) {
    Local<T, N> all = {};
    for (usize n = 0; n < N; n++) all.elements[n] = value;
    return all;
}

// A range with its adapters. It counts the steps after this one, so that it can span a whole type.
template <class T> struct Steps {
    bool more;
    u64 at, left, stride;

    DEVICE T value() const { return T(at); }
    DEVICE void advance() {
        more = left-- != 0;
        at += stride;
    }
    DEVICE Steps rev() const { return {more, at + left * stride, left, 0 - stride}; }
    DEVICE Steps step_by(usize n) const { return {more, at, quotient(left, max(n, usize(1))), stride * n}; }
};
template <class T> DEVICE Steps<T> range(T start, T end) { return {start < end, u64(start), u64(end) - u64(start) - 1, 1}; }
template <class T> DEVICE Steps<T> range_inclusive(T start, T last) { return {start <= last, u64(start), u64(last) - u64(start), 1}; }

// Whether a loop between constants is too short to be worth stopping, which leaves it free to be unrolled.
template <class T> DEVICE bool brief(T start, T end) { return u64(end) - u64(start) <= 64; }

// Puts each number of a kernel's result in a slot of its own.
template <class T> DEVICE void give(u8* slot, T value, u32& given) { __builtin_memcpy(slot + 16 * given++, &value, sizeof(T)); }
DEVICE void give(u8*, Tuple<>, u32&) {}
template <class First, class... Rest> DEVICE void give(u8* slot, Tuple<First, Rest...> value, u32& given) {
    give(slot, value.first, given);
    give(slot, value.rest, given);
}
}  // namespace sk
