// ---- The stable order of a tile's digits ----

DEVICE u32 highest(sk::Mask lanes) {
    return sizeof(lanes) == 4 ? 31 - __clz((u32)lanes) : 63 - __clzll(lanes);
}

// Keeps those of `lanes` whose digit agrees with this lane's in `bit` and in the bit above.
DEVICE sk::Mask agreeing(sk::Mask lanes, u32 digit, u32 bit) {
    sk::Mask same[2];
    UNROLL for (u32 k = 0; k < 2; k++) {
#ifdef __CUDACC_RTC__
        // Left to itself the compiler spends twice the instructions on this, the sort's inner loop.
        // Inverting by a product takes that step off the unit that the rest keeps busy.
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set mad.lo.s32 %0, %0, %3, %3; }"
                     : "=r"(same[k]) : "r"(digit), "r"(1u << (bit + k)), "r"(-(i32)blockDim.y));
#else
        bool set = digit >> (bit + k) & 1;
        sk::Mask votes = sk::ballot(set);
        same[k] = set ? votes : ~votes;
#endif
    }
    return lanes & same[0] & same[1];
}

// Ranks each item among its wave's items of the same digit, and counts them in `counts`.
DEVICE void rank_in_wave(const Word (&leads)[ITEMS], u32 shift, u32 bits, u32 steps, u16* counts,
                         u32 (&ranks)[ITEMS]) {
    // Most digits have no more bits than this.
    constexpr u32 USUAL_BITS = 8;
    static_assert(MAX_BITS == USUAL_BITS + 2, "one more round covers any digit");
    ROLLED for (u32 at = sk::lane_id(); at * 8 < 1u << bits; at += WAVE) ((Vector<u32>*)counts)[at] = {};
    sk::wave_sync();
    sk::Mask before = ((sk::Mask)1 << sk::lane_id()) - 1, after = ~before << 1;
    UNROLL for (u32 first = 0; first < ITEMS && first < steps; first += BATCH) {
        u32 digits[BATCH];
        sk::Mask peers[BATCH];
        UNROLL for (u32 i = 0; i < BATCH; i++) {
            digits[i] = (u32)(leads[first + i] >> shift) & ((1u << bits) - 1);
            peers[i] = ~(sk::Mask)0 >> (8 * sizeof(sk::Mask) - WAVE);
            UNROLL for (u32 bit = 0; bit < USUAL_BITS; bit += 2) peers[i] = agreeing(peers[i], digits[i], bit);
        }
        if (bits > USUAL_BITS) {
            UNROLL for (u32 i = 0; i < BATCH; i++) peers[i] = agreeing(peers[i], digits[i], USUAL_BITS);
        }
        UNROLL for (u32 i = 0; i < BATCH; i++) {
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
static_assert(OWN_BINS * THREADS >= MAX_BINS, "every bin has a thread");

// Turns each wave's count of each digit into the place in the sorted tile where they start. A thread
// that has bins calls `with_starts` on their starts.
template <class WithStarts>
DEVICE void scan_counts(u16 (&counts)[WAVES][MAX_BINS], u32 bins, u32 (&wave_sums)[WAVES], WithStarts with_starts) {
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
    with_starts(starts);
    UNROLL for (u32 w = 0; w < WAVES; w++) {
        Bins& own = ((Bins*)counts[w])[threadIdx.x];
        Bins count = own;
        own = starts;
        starts += count;
    }
}
