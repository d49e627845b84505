// ---- Tuples, local arrays and ranges ----

namespace sk {
template <class... Members> struct Tuple {};
template <class First, class... Rest> struct Tuple<First, Rest...> {
    First first;
    Tuple<Rest...> rest;
};
// An empty `rest` would still take room.
template <class Last> struct Tuple<Last> { Last first; };

DEVICE Tuple<> tuple() { return {}; }
template <class Last> DEVICE Tuple<Last> tuple(Last last) { return {last}; }
template <class First, class... Rest> DEVICE Tuple<First, Rest...> tuple(First first, Rest... rest) { return {first, tuple(rest...)}; }
template <u32 N, class Whole> DEVICE auto& field(Whole&& whole) {
    if constexpr (N == 0) return whole.first;
    else return field<N - 1>(whole.rest);
}

// An empty one has room all the same, since a faulting access falls back on element 0.
template <class T, usize N> struct Local {
    typedef T Element;
    static constexpr usize LEN = N;
    T elements[N ? N : 1];
};

template <usize N, class T> DEVICE Local<T, N> repeat(T value) {
    Local<T, N> all = {};
    for (usize n = 0; n < N; n++) all.elements[n] = value;
    return all;
}

// A choice between two values, word by word. A choice between structs may become one between their addresses, and an array
// of them would then have to live in scratch memory.
template <class T> DEVICE T either(bool is_first, T first, T second) {
    constexpr u32 WORDS = (sizeof(T) + 3) / 4;
    u32 a[WORDS] = {}, b[WORDS] = {};
    __builtin_memcpy(a, &first, sizeof(T));
    __builtin_memcpy(b, &second, sizeof(T));
    const u32 mask = is_first ? ~0u : 0u;
    UNROLL for (u32 w = 0; w < WORDS; w++) a[w] = (a[w] & mask) | (b[w] & ~mask);
    __builtin_memcpy(&first, a, sizeof(T));
    return first;
}

// An operator on each element of a local array.
template <class Op> struct Each {
    template <class Array> static DEVICE Array identity() { return repeat<Array::LEN>(Op::template identity<typename Array::Element>()); }
    template <class Array> static DEVICE Array of(Array a, const Array& b) {
        for (usize n = 0; n < Array::LEN; n++) a.elements[n] = Op::of(a.elements[n], b.elements[n]);
        return a;
    }
};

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
    if constexpr (sizeof...(Rest) > 0) give(slot, value.rest, given);
}
}  // namespace sk
