// ---- The stable order of a tile's digits ----
//
// An entry's place in the sorted tile is the start of its wave's entries with its digit, plus its rank
// among those.
//
// `rank_in_wave` finds the ranks, a wave's width of entries at a step. One ballot for each bit of the
// digit gives a lane its peers, the lanes with the same digit. Its rank is the digit's count so far plus
// the peers before it, and the last peer stores the new count. For the digits [2 0 2 2] and a count of
// 5 for digit 2, the lanes of digit 2 get 5, 6 and 7, and the count becomes 8.
//
// `scan_counts` finds the starts, by an exclusive scan of the counts in the order digit, then wave.

DEVICE u32 highest(sk::Mask lanes) {
    return sizeof(lanes) == 4 ? 31 - __clz((u32)lanes) : 63 - __clzll(lanes);
}

// The lanes whose `value` agrees with this lane's in the bit with this number.
DEVICE sk::Mask agreeing(u32 value, u32 bit) {
#ifdef __CUDACC_RTC__
    // Left to itself the compiler spends twice the instructions on this, the sort's inner loop.
    // Inverting by a product takes that step off the unit that the rest keeps busy.
    u32 same;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set mad.lo.s32 %0, %0, %3, %3; }"
                 : "=r"(same) : "r"(value), "r"(1u << bit), "r"(-(i32)blockDim.y));
    return same;
#else
    bool set = value >> bit & 1;
    sk::Mask votes = sk::ballot(set);
    return set ? votes : ~votes;
#endif
}

// Keeps those of `lanes` that agree with this lane in the lowest BITS bits of `value`.
template <u32 BITS> DEVICE sk::Mask keep_agreeing(sk::Mask lanes, u32 value) {
    UNROLL for (u32 bit = 0; bit < BITS; bit += 2) {
        sk::Mask low = agreeing(value, bit), high = agreeing(value, bit + 1);
#ifdef __CUDACC_RTC__
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(low), "r"(high));
#else
        lanes &= low & high;
#endif
    }
    return lanes;
}

// Ranks each item among its wave's items of the same digit, and counts them in `counts`.
DEVICE void rank_in_wave(const Word (&keys)[ITEMS], Share share, Digit digit, u16* counts, u32 (&ranks)[ITEMS]) {
    static_assert(MAX_BITS == 10, "the rounds below cover any digit");
    constexpr sk::Mask ALL = ~(sk::Mask)0 >> (8 * sizeof(sk::Mask) - WAVE);
    sk::Mask before = ((sk::Mask)1 << sk::lane_id()) - 1, after = ~before << 1;
    // NVIDIA's assembler tests a byte's bits all at once, and fails if that takes all its predicates.
    // A shift that it cannot see through keeps it to four.
    u32 four = 4 * blockDim.y;
    clear(counts, digit.bins());
    UNROLL for (u32 first = 0; first < ITEMS && first < share.steps; first += 2) {
        u32 digits[2];
        sk::Mask peers[2];
        UNROLL for (u32 i = 0; i < 2; i++) {
            digits[i] = digit.of(keys[first + i]);
            peers[i] = keep_agreeing<4>(keep_agreeing<4>(ALL, digits[i]), digits[i] >> four);
        }
        if (digit.bits > 8) {
            UNROLL for (u32 i = 0; i < 2; i++) peers[i] = keep_agreeing<2>(peers[i], digits[i] >> 8);
        }
        UNROLL for (u32 i = 0; i < 2; i++) {
            ranks[first + i] = counts[digits[i]] + sk::count(peers[i] & before);
            sk::wave_sync();
            if (!(peers[i] & after)) counts[digits[i]] = ranks[first + i] + 1;
            sk::wave_sync();
        }
    }
}

// A thread looks after neighbouring bins, as 16-bit fields of one integer.
constexpr u32 OWN_BINS = 4;
typedef u64 __attribute__((may_alias)) Bins;
static_assert(OWN_BINS * THREADS == MAX_BINS, "every bin has a thread");

// Turns each wave's count of each digit into the place in the sorted tile where they start.
DEVICE void scan_counts(u16 (&counts)[WAVES][MAX_BINS], u32 bins, u32 (&wave_sums)[WAVES]) {
    // Multiplying by this adds each field to all the fields above it.
    constexpr Bins ONES = 0x0001000100010001ull;
    u32 wave = threadIdx.x / WAVE, before = 0;
    bool active = threadIdx.x * OWN_BINS < bins;
    Bins starts = 0;
    if (first_lanes(active)) {
        Bins totals = 0;
        if (active) {
            UNROLL for (u32 w = 0; w < WAVES; w++) totals += ((Bins*)counts[w])[threadIdx.x];
        }
        Bins ends = totals * ONES;
        u32 total = ends >> 48, through = sum_through_lane(total);
        if (sk::lane_id() == WAVE - 1) wave_sums[wave] = through;
        starts = ends - totals;
        before = through - total;
    }
    if (bins > WAVE * OWN_BINS) __syncthreads();
    if (!active) return;
    ROLLED for (u32 w = 0; w < wave; w++) before += wave_sums[w];
    starts += before * ONES;
    UNROLL for (u32 w = 0; w < WAVES; w++) {
        Bins& own = ((Bins*)counts[w])[threadIdx.x];
        Bins count = own;
        own = starts;
        starts += count;
    }
}
