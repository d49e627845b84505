// ---- Memory: loads and stores with no branch that would keep the next load waiting ----

namespace sk {
// READ_ONLY: nothing writes the array during this grid. ONCE: nor will this element be read again.
enum Use { WRITTEN, READ_ONLY, ONCE };

#ifdef __CUDACC_RTC__
#define SK_LOAD(operands, ...)                                                                \
    if constexpr (use == WRITTEN) asm volatile("ld.global" operands : __VA_ARGS__ : "l"(at)); \
    else if constexpr (use == ONCE) asm("ld.global.cs.nc" operands : __VA_ARGS__ : "l"(at));  \
    else asm("ld.global.nc" operands : __VA_ARGS__ : "l"(at))
#define SK_WHEN(instruction) "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p " instruction "; }"
#define SK_STORE(operands, ...)                                                                                         \
    if constexpr (use == ONCE) asm volatile(SK_WHEN("st.global.cs" operands) ::"r"(u32(wanted)), "l"(at), __VA_ARGS__); \
    else asm volatile(SK_WHEN("st.global" operands) ::"r"(u32(wanted)), "l"(at), __VA_ARGS__)

// C lets a complex number be aligned to one part only. Such arrays get a module of their own.
template <class T> constexpr bool IN_PARTS = !ALIGNED && alignof(T) < sizeof(T);

template <Use use, class T> DEVICE T fetch(const T* at) {
    if constexpr (IN_PARTS<T>) {
        return {fetch<use>(&at->re), fetch<use>(&at->im)};
    } else if constexpr (sizeof(T) <= 4) {
        u32 word;
        if constexpr (sizeof(T) == 1) { SK_LOAD(".u8 %0, [%1];", "=r"(word)); }
        if constexpr (sizeof(T) == 2) { SK_LOAD(".u16 %0, [%1];", "=r"(word)); }
        if constexpr (sizeof(T) == 4) { SK_LOAD(".u32 %0, [%1];", "=r"(word)); }
        return same_bits<T>(word);
    } else {
        struct { u64 low, high; } words = {};
        if constexpr (sizeof(T) == 8) { SK_LOAD(".u64 %0, [%1];", "=l"(words.low)); }
        if constexpr (sizeof(T) == 16) { SK_LOAD(".v2.u64 {%0, %1}, [%2];", "=l"(words.low), "=l"(words.high)); }
        return same_bits<T>(words);
    }
}

template <Use use, class T> DEVICE void put(T* data, usize index, T value, bool wanted) {
    T* at = data + index;
    if constexpr (IN_PARTS<T>) {
        put<use>(&at->re, 0, value.re, wanted);
        put<use>(&at->im, 0, value.im, wanted);
    } else {
        u64 words[2] = {};
        __builtin_memcpy(words, &value, sizeof(T));
        if constexpr (sizeof(T) == 1) { SK_STORE(".u8 [%1], %2", "r"(u32(words[0]))); }
        if constexpr (sizeof(T) == 2) { SK_STORE(".u16 [%1], %2", "r"(u32(words[0]))); }
        if constexpr (sizeof(T) == 4) { SK_STORE(".u32 [%1], %2", "r"(u32(words[0]))); }
        if constexpr (sizeof(T) == 8) { SK_STORE(".u64 [%1], %2", "l"(words[0])); }
        if constexpr (sizeof(T) == 16) { SK_STORE(".v2.u64 [%1], {%2, %3}", "l"(words[0]), "l"(words[1])); }
    }
}
#else
template <Use use, class T> DEVICE T fetch(const T* at) { return *at; }
template <Use use, class T> DEVICE void put(T* data, usize index, T value, bool wanted) { if (wanted) data[index] = value; }
#endif

// Four neighbouring elements, of which the first is aligned to all four or to 16 bytes. They move in as few accesses as can be.
template <class T> using Four = Tuple<T, T, T, T>;
template <class T> struct FourInParts {
    static constexpr u32 BYTES = sizeof(T) < 4 ? 4 * sizeof(T) : 16, COUNT = sizeof(Four<T>) / BYTES;
    struct alignas(BYTES) Part { u32 words[BYTES / 4]; } parts[COUNT];
};

template <Use use, class T> DEVICE Four<T> fetch_four(const T* at) {
    typedef FourInParts<T> Whole;
    Whole whole;
    UNROLL for (u32 n = 0; n < Whole::COUNT; n++) whole.parts[n] = fetch<use>((const typename Whole::Part*)at + n);
    return same_bits<Four<T>>(whole);
}

template <Use use, class T> DEVICE void put(T* data, usize index, Four<T> value, bool wanted) {
    typedef FourInParts<T> Whole;
    const Whole whole = same_bits<Whole>(value);
    UNROLL for (u32 n = 0; n < Whole::COUNT; n++) put<use>((typename Whole::Part*)(data + index), n, whole.parts[n], wanted);
}

// An element of an array of a `SparseIndex`.
template <class I, usize BASE> struct Position { I stored; };

// An array that this code only reads. Every array arrives as one.
template <class T> struct In {
    T* data;
    u32 low, high;

    DEVICE usize len() const { return NARROW ? low : usize(high) << 32 | low; }
};

// An array that this code writes. It holds back the latest store, so that the loads of the iterations that a thread runs
// together all go out before the first of their stores. `Held` is `Four<T>` if all of its accesses are wide.
template <class T, class Held = T> struct Out : In<T> {
    usize at = 0;
    Held held = {};
    bool stored = false, holds = false, is_pending = false, once = false;

    DEVICE void flush() {
        if (once) put<ONCE>(this->data, at, held, is_pending);
        else put<WRITTEN>(this->data, at, held, is_pending);
        stored = holds = is_pending = false;
    }
};
}  // namespace sk
