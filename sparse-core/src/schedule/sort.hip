// ---- Sort: a stable radix sort of 64-bit pairs by the key in their upper half ----
// A pass orders the pairs by one digit of up to eight bits, from the lowest digit to the highest. Each block has an equal stretch
// of the pairs, and a pass takes three grids:
//   1. `count_digits`: each block counts the digits of its stretch.
//   2. `scan_digits`: a block for each digit turns its counts into the number that earlier blocks have, and a total.
//   3. `move_pairs`: each block goes through its stretch again, tile by tile, and writes each pair to its place.

using namespace sk;

// The host's `BLOCK`, `DIGITS` and `TILE` are the same.
constexpr u32 BLOCK = 256, DIGITS = 256, EACH = 8, TILE = BLOCK * EACH;
constexpr u32 WAVES = BLOCK / WAVE;

struct Pass {
    const u64* from;
    u64* to;
    const u64* count;  // The pairs, of which there is room for `capacity`.
    u64 capacity;
    u64 shift, bits;   // Of the digit.
    u64 blocks;
    u64 counts;        // The place in scratch of a count for each digit and block, and then a total for each digit.

    DEVICE u32 digit(u64 pair) const { return u32(pair >> shift) & ((1u << bits) - 1); }
    DEVICE u32* counts_of(const Context& context, u32 digit) const { return (u32*)(context.scratch + counts) + digit * blocks; }
    DEVICE u32* totals(const Context& context) const { return counts_of(context, DIGITS); }

    // Where the stretch of a block begins.
    DEVICE u64 start(u32 block) const {
        const u64 all = *count < capacity ? *count : capacity;
        const u32 tiles = u32((all + TILE - 1) / TILE);
        const u64 first = u64(block) * ((tiles + u32(blocks) - 1) / u32(blocks)) * TILE;
        return first < all ? first : all;
    }
};

// Every thread of the block calls this, and gets the sum of the values of the threads before it. `total` becomes that of all.
DEVICE u32 sum_before(u32 value, u32& total) {
    __shared__ u32 of_wave[WAVES];
    u32 through = value;
    UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
        const u32 below = shuffle(through, (lane_id() - reach) % WAVE);
        if (reach <= lane_id()) through += below;
    }
    __syncthreads();
    if (lane_id() == WAVE - 1) of_wave[threadIdx.x / WAVE] = through;
    __syncthreads();
    u32 before = through - value;
    total = 0;
    UNROLL for (u32 wave = 0; wave < WAVES; wave++) {
        if (wave < threadIdx.x / WAVE) before += of_wave[wave];
        total += of_wave[wave];
    }
    return before;
}

extern "C" __global__ void __launch_bounds__(BLOCK) count_digits(Context context, Pass pass) {
    __shared__ u32 counts[DIGITS];
    if (*pass.count == 0) return;
    counts[threadIdx.x] = 0;
    __syncthreads();
    const u64 end = pass.start(blockIdx.x + 1);
    _Pragma("unroll 4") for (u64 n = pass.start(blockIdx.x) + threadIdx.x; n < end; n += BLOCK) {
        atomicAdd(&counts[pass.digit(pass.from[n])], 1u);
    }
    __syncthreads();
    pass.counts_of(context, threadIdx.x)[blockIdx.x] = counts[threadIdx.x];
}

extern "C" __global__ void __launch_bounds__(BLOCK) scan_digits(Context context, Pass pass) {
    if (*pass.count == 0) return;
    u32* counts = pass.counts_of(context, blockIdx.x);
    u32 so_far = 0;
    for (u32 first = 0; first < pass.blocks; first += BLOCK) {
        const u32 block = first + threadIdx.x;
        u32 total;
        const u32 before = sum_before(block < pass.blocks ? counts[block] : 0, total);
        if (block < pass.blocks) counts[block] = so_far + before;
        so_far += total;
    }
    if (threadIdx.x == 0) pass.totals(context)[blockIdx.x] = so_far;
}

// The lanes that are `live` and have this lane's digit. A wave function.
DEVICE Mask lanes_alike(u32 digit, u32 bits, bool live) {
    Mask alike = sk::ballot(live);
    for (u32 bit = 0; bit < bits; bit++) {
        const bool is_set = digit >> bit & 1;
        const Mask set = sk::ballot(is_set);
        alike &= is_set ? set : ~set;
    }
    return alike;
}

// A wave takes consecutive pairs of a tile, and ranks each among the wave's own with the same digit. Thread `d` then gives each
// wave its place for the digit `d`.
extern "C" __global__ void __launch_bounds__(BLOCK) move_pairs(Context context, Pass pass) {
    __shared__ u32 of_wave[WAVES][DIGITS];
    if (*pass.count == 0) return;
    u32* own = of_wave[threadIdx.x / WAVE];
    const bool has_digit = threadIdx.x < 1u << pass.bits;
    u32 total;
    u32 next_place = sum_before(has_digit ? pass.totals(context)[threadIdx.x] : 0, total);
    if (has_digit) next_place += pass.counts_of(context, threadIdx.x)[blockIdx.x];

    const u64 end = pass.start(blockIdx.x + 1);
    ROLLED for (u64 tile = pass.start(blockIdx.x); tile < end; tile += TILE) {
        const u64 first = tile + threadIdx.x / WAVE * (EACH * WAVE) + lane_id();
        u64 pairs[EACH];
        u32 ranks[EACH];
        UNROLL for (u32 n = 0; n < EACH; n++) pairs[n] = first + n * WAVE < end ? pass.from[first + n * WAVE] : 0;
        wave_sync();
        for (u32 digit = lane_id(); digit < DIGITS; digit += WAVE) own[digit] = 0;
        UNROLL for (u32 n = 0; n < EACH; n++) {
            const bool live = first + n * WAVE < end;
            const u32 digit = pass.digit(pairs[n]);
            const Mask alike = lanes_alike(digit, u32(pass.bits), live);
            const u32 below = count(alike & ((Mask(1) << lane_id()) - 1));
            wave_sync();
            ranks[n] = own[digit] + below;
            wave_sync();
            if (live && below == 0) own[digit] += count(alike);
        }
        __syncthreads();
        UNROLL for (u32 wave = 0; wave < WAVES; wave++) {
            const u32 taken = of_wave[wave][threadIdx.x];
            of_wave[wave][threadIdx.x] = next_place;
            next_place += taken;
        }
        __syncthreads();
        UNROLL for (u32 n = 0; n < EACH; n++) {
            if (first + n * WAVE < end) pass.to[own[pass.digit(pairs[n])] + ranks[n]] = pairs[n];
        }
    }
}
