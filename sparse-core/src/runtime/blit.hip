// Copies or zeroes bytes, in the widest pieces that both addresses can be aligned to.

typedef unsigned char u8;
typedef unsigned long long u64;

// The runtime gives every entry a context. This one needs none of it.
struct Context {
    u64 unused;
};

struct Blit {
    u8* to;
    const u8* from;  // Null for zeros.
    u64 bytes;
};

struct alignas(16) Wide {
    u64 low, high;
};

// The bytes before the first whole piece and after the last are moved singly, by the first threads.
template <class Piece> __device__ __forceinline__ void move(const Blit& blit) {
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const u64 threads = u64(gridDim.x) * blockDim.x;
    const u64 to_boundary = -u64(blit.to) % sizeof(Piece);
    const u64 head = to_boundary < blit.bytes ? to_boundary : blit.bytes;
    const u64 pieces = (blit.bytes - head) / sizeof(Piece);
    const u64 tail = head + pieces * sizeof(Piece) + thread;

    if (thread < head) blit.to[thread] = blit.from ? blit.from[thread] : 0;
    if (tail < blit.bytes) blit.to[tail] = blit.from ? blit.from[tail] : 0;
    Piece* to = (Piece*)(blit.to + head);
    if (blit.from) {
        const Piece* from = (const Piece*)(blit.from + head);
        for (u64 i = thread; i < pieces; i += threads) to[i] = from[i];
    } else {
        for (u64 i = thread; i < pieces; i += threads) to[i] = Piece{};
    }
}

extern "C" __global__ void __launch_bounds__(256) blit(Context, Blit blit) {
    const u64 distance = blit.from ? u64(blit.to) - u64(blit.from) : 0;
    if (distance % 16 == 0) {
        move<Wide>(blit);
    } else if (distance % 4 == 0) {
        move<unsigned>(blit);
    } else {
        move<u8>(blit);
    }
}
