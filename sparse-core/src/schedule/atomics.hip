// ---- Atomics: arrays that iterations accumulate into ----

namespace sk {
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

// What an update of an element brings.
template <class T> struct ValueOf { typedef T Type; };
template <class I, usize BASE> struct ValueOf<Position<I, BASE>> { typedef usize Type; };

// An array that this code accumulates into. It holds back the latest update, so that others of the same element can join it:
// those of this iteration here, and those of other lanes in `combine.hip`.
template <class T, class Combiner> struct Atomic : In<T> {
    typedef Combiner Op;
    typedef typename ValueOf<T>::Type Value;

    u32 site = 0;          // For an array of positions, whose checks are made when an update goes out.
    Context context = {};
    usize at = 0;
    Value held = {};
    bool is_pending = false;
    u32 copies = 0;        // Of each element in the block's shared memory, side by side: see `private.hip`.
    Value* private_copies = nullptr;

    DEVICE void flush() {
        if constexpr (FEW_KEYS) if (is_pending && copies != 0) {
            atomic(Op{}, private_copies + u32(at) * copies + (threadIdx.x & (copies - 1)), held);
            is_pending = false;
        }
        if (is_pending) send(at, held);
        is_pending = false;
    }

    DEVICE void send(usize index, Value value) const { update(this->data + index, index, value); }

    template <class Plain> DEVICE void update(Plain* element, usize, Value value) const { atomic(Op{}, element, value); }
    template <class I, usize BASE> DEVICE void update(Position<I, BASE>* element, usize index, usize value) const {
        const I met = atomic(Op{}, &element->stored, operand<I, BASE>(Op{}, value));
        const usize result = Op::of(usize(Bits<I>(Bits<I>(met) - BASE)), value);
        if (met < I(BASE)) raise(context, site + 1, u64(met), index);
        else if (result > greatest<I>() - BASE) raise(context, site + 2, result, 0);
    }

    template <class I, usize BASE> static DEVICE I operand(Sum, usize value) { return I(value); }
    template <class I, usize BASE, class Other> static DEVICE I operand(Other, usize value) {
        return I(sk::min(value, greatest<I>() - BASE) + BASE);
    }
};

template <class Array> constexpr bool IS_ATOMIC = false;
template <class T, class Op> constexpr bool IS_ATOMIC<Atomic<T, Op>> = true;
}  // namespace sk
