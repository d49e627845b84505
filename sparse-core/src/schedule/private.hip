// ---- Private copies: a block accumulates into small arrays in shared memory, and adds them to the real ones at its end ----
// Atomics on one address queue up, so a histogram of four bins would leave the device waiting. Each block has its own bins
// instead, and as many copies of each as there is room for, up to one for each lane. Then no two lanes of a wave meet.

namespace sk {
template <u32 BYTES> DEVICE u8* private_memory() {
    __shared__ struct alignas(16) { u8 bytes[BYTES]; } memory;
    return memory.bytes;
}

// Gives an array that is accumulated into the next `room` bytes of `memory`, and its copies if they fit.
template <class Array> DEVICE void make_private(Array& array, u32 room, u8*& memory) {
    if constexpr (IS_ATOMIC<Array>) {
        typedef typename Array::Value Value;
        const u32 most = room / sizeof(Value);
        array.private_copies = (Value*)memory;
        memory += room;
        if (array.len() > most) return;
        const u32 len = array.len();
        array.copies = 32;
        while (array.copies * len > most) array.copies /= 2;
        for (u32 n = threadIdx.x; n < array.copies * len; n += BLOCK) array.private_copies[n] = Array::Op::template identity<Value>();
    }
}

template <class T> DEVICE bool have_same_bits(T a, T b) {
    if constexpr (IS<T, COMPLEX>) return have_same_bits(a.re, b.re) && have_same_bits(a.im, b.im);
    else return same_bits<Bits<T>>(a) == same_bits<Bits<T>>(b);
}

template <class Array> DEVICE void add_copies(const Array& array) {
    if constexpr (IS_ATOMIC<Array>) {
        typedef typename Array::Value Value;
        typedef typename Array::Op Op;
        if (array.copies == 0) return;
        for (u32 at = threadIdx.x; at < array.len(); at += BLOCK) {
            const Value* copies = array.private_copies + at * array.copies;
            Value total = Op::template identity<Value>();
            // Each lane starts at another copy, and so in another bank.
            ROLLED for (u32 n = 0; n < array.copies; n++) total = Op::of(total, copies[(n + at) & (array.copies - 1)]);
            // The array may be one field of a struct, and so span bytes that are not its own.
            if (!have_same_bits(total, Op::template identity<Value>())) array.send(at, total);
        }
    }
}
}  // namespace sk
