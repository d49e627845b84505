// ---- Private copies: a block accumulates into small arrays in shared memory, and adds them to the real ones at its end ----
// Atomics on one address queue up, so a histogram of four bins would leave the device waiting. Each block has its own bins
// instead, and as many copies of each as there is room for, up to one for each lane. Then no two lanes of a wave meet.

namespace sk {
template <class Array> constexpr bool MAY_BE_PRIVATE = false;
template <class T, class Op> constexpr bool MAY_BE_PRIVATE<Atomic<T, Op>> = true;
template <class I, usize BASE, class Op> constexpr bool MAY_BE_PRIVATE<Atomic<Position<I, BASE>, Op>> = false;

// Gives the array its copies if they fit in `room` bytes, at the place `taken`.
template <class Array> DEVICE void make_private(Array&, u32, u32&) {}
template <class I, usize BASE, class Op> DEVICE void make_private(Atomic<Position<I, BASE>, Op>&, u32, u32&) {}
template <class T, class Op> DEVICE void make_private(Atomic<T, Op>& array, u32 room, u32& taken) {
    if (array.len() > room / sizeof(T)) return;
    const u32 len = array.len();
    array.place = taken;
    array.copies = 32;
    while (array.copies * len > room / sizeof(T)) array.copies /= 2;
    for (u32 n = threadIdx.x; n < array.copies * len; n += blockDim.x) array.private_copies()[n] = Op::template identity<T>();
    taken += room;
}

template <class T> DEVICE bool have_same_bits(T a, T b) {
    if constexpr (IS<T, COMPLEX>) return have_same_bits(a.re, b.re) && have_same_bits(a.im, b.im);
    else return same_bits<Bits<T>>(a) == same_bits<Bits<T>>(b);
}

template <class Array> DEVICE void add_copies(const Array&) {}
template <class I, usize BASE, class Op> DEVICE void add_copies(const Atomic<Position<I, BASE>, Op>&) {}
template <class T, class Op> DEVICE void add_copies(const Atomic<T, Op>& array) {
    if (array.copies == 0) return;
    for (u32 at = threadIdx.x; at < array.len(); at += blockDim.x) {
        const T* copies = array.private_copies() + at * array.copies;
        T total = Op::template identity<T>();
        // Each lane starts at another copy, and so in another bank.
        ROLLED for (u32 n = 0; n < array.copies; n++) total = Op::of(total, copies[(n + at) & (array.copies - 1)]);
        // The array may be one field of a struct, and so span bytes that are not its own.
        if (!have_same_bits(total, Op::template identity<T>())) atomic(Op{}, array.data + at, total);
    }
}

// Every thread of the block calls this before its first iteration, and `leave_private` after its last.
template <class Loop, auto... arrays> DEVICE void enter_private(Loop& loop, Written<arrays...>) {
    constexpr u32 COUNT = (0 + ... + MAY_BE_PRIVATE<typename Variable<arrays>::Type>);
    if constexpr (COUNT > 0) {
        u32 taken = 0;
        (make_private(loop.*arrays, PRIVATE_BYTES / COUNT / 16 * 16, taken), ...);
        __syncthreads();
    }
}

template <class Loop, auto... arrays> DEVICE void leave_private(const Context& context, Loop& loop, Written<arrays...>) {
    if constexpr ((MAY_BE_PRIVATE<typename Variable<arrays>::Type> || ...)) {
        // After a fault a thread may have quit, and left its part of the copies unset.
        if (__syncthreads_or(!loop.lane.ok || poll(context.status))) return;
        (add_copies(loop.*arrays), ...);
    }
}
}  // namespace sk
