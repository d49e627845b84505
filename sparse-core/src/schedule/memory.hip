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

// Replaces an element by `Op::of(element, value)` and gives the old one. An update that changes nothing costs only a load.
// The hardware swaps nothing narrower than 32 bits, so a smaller element is changed within the word that holds it.
template <class Op, class T> DEVICE T compare_and_swap(T* at, T value) {
    if constexpr (sizeof(T) < 4) {
        u32* word = (u32*)(u64(at) & ~3ull);
        const u32 shift = 8 * (u64(at) & 3);
        u32 seen = *(const volatile u32*)word;
        while (true) {
            const u32 old = seen;
            const Bits<T> element = Bits<T>(old >> shift);
            const u32 change = element ^ same_bits<Bits<T>>(Op::of(same_bits<T>(element), value));
            if (change == 0 || (seen = atomicCAS(word, old, old ^ change << shift)) == old) return same_bits<T>(element);
        }
    } else {
        Bits<T> seen = *(const volatile Bits<T>*)at;
        while (true) {
            const Bits<T> old = seen, next = same_bits<Bits<T>>(Op::of(same_bits<T>(old), value));
            if (next == old || (seen = atomicCAS((Bits<T>*)at, old, next)) == old) return same_bits<T>(old);
        }
    }
}

// Out of line on NVIDIA, to keep a rare loop out of the code around each update. On AMD a call would need scratch memory.
#ifdef __CUDACC_RTC__
__device__ __noinline__
#else
DEVICE
#endif
void add_tiny(f32* at, f32 value) { compare_and_swap<Sum>(at, value); }

// The hardware's atomic sum of f32s may flush subnormal operands and results to zero. That cannot show if `value` is at least
// 2^-100 in size: a subnormal element is then under half of its last place, and a sum that cancels is a multiple of 2^-124.
DEVICE void atomic_add(f32* at, f32 value) {
    constexpr u32 NEGATIVE_ZERO = 1u << 31;
    const u32 bits = same_bits<u32>(value);
    if (__builtin_expect(!(::fabs(value) < 0x1p-100f), 1)) atomicAdd(at, value);
    else if (bits == 0) atomicCAS((u32*)at, NEGATIVE_ZERO, 0u);  // Adding +0 changes only -0, and need not wait for a load.
    else if (bits != NEGATIVE_ZERO) add_tiny(at, value);
}
DEVICE void atomic_add(f64* at, f64 value) { atomicAdd(at, value); }

// The hardware's own atomics on integers of 32 and 64 bits.
template <class T> DEVICE T native(Min, T* at, T value) { return atomicMin(at, value); }
template <class T> DEVICE T native(Max, T* at, T value) { return atomicMax(at, value); }
template <class T> DEVICE T native(Or, T* at, T value) { return T(atomicOr((Bits<T>*)at, Bits<T>(value))); }
template <class T> DEVICE T native(And, T* at, T value) { return T(atomicAnd((Bits<T>*)at, Bits<T>(value))); }
template <class T> DEVICE T native(Xor, T* at, T value) { return T(atomicXor((Bits<T>*)at, Bits<T>(value))); }
template <class T> DEVICE T native(Product, T* at, T value) { return compare_and_swap<Product>(at, value); }

// For integers these give the old element. Most candidates for a minimum or a maximum change nothing, which a load shows.
template <class Op, class T> DEVICE T atomic(Op, T* at, T value) {
    if constexpr (INTEGER<T> && sizeof(T) >= 4) {
        const T seen = *(const volatile T*)at;
        return Op::of(seen, value) == seen ? seen : native(Op{}, at, value);
    } else {
        return compare_and_swap<Op>(at, value);
    }
}
template <class T> DEVICE auto atomic(Sum, T* at, T value) {
    if constexpr (sizeof(T) < 4) {
        return compare_and_swap<Sum>(at, value);
    } else if constexpr (INTEGER<T>) {
        return T(atomicAdd((Bits<T>*)at, Bits<T>(value)));
    } else if constexpr (IS<T, COMPLEX>) {
        atomic_add(&at->re, value.re);
        atomic_add(&at->im, value.im);
    } else {
        atomic_add(at, value);
    }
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
// together all go out before the first of their stores.
template <class T> struct Out : In<T> {
    usize at = 0;
    T held = {};
    bool stored = false, holds = false, owed = false, once = false;

    DEVICE void flush() {
        if (once) put<ONCE>(this->data, at, held, owed);
        else put<WRITTEN>(this->data, at, held, owed);
        stored = holds = owed = false;
    }
};

// Shared memory in which a block can keep its own copies of small arrays: see `private.hip`.
constexpr u32 PRIVATE_BYTES = 32 << 10;
DEVICE u8* private_memory() {
    __shared__ struct alignas(16) { u8 bytes[PRIVATE_BYTES]; } memory;
    return memory.bytes;
}

// An array that this code accumulates into. Updates of one element in a row are merged before they go out.
template <class T, class Op> struct Atomic : In<T> {
    usize at = 0;
    T held = {};
    bool owed = false;
    u32 copies = 0;  // Of each element in the block's private memory, side by side.
    u32 place = 0;   // Where in that memory they begin.

    DEVICE T* private_copies() const { return (T*)(private_memory() + place); }

    DEVICE void flush() {
        if constexpr (FEW_KEYS) if (owed && copies != 0) {
            atomic(Op{}, private_copies() + u32(at) * copies + (threadIdx.x & (copies - 1)), held);
            owed = false;
        }
        if (owed) atomic(Op{}, this->data + at, held);
        owed = false;
    }
};
// Each update of a position is checked against the value that it met, so none is held back.
template <class I, usize BASE, class Op> struct Atomic<Position<I, BASE>, Op> : In<Position<I, BASE>> {
    DEVICE void flush() {}
};
}  // namespace sk
