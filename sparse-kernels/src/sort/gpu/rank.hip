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
template <u32 BITS>
DEVICE void rank_in_wave(const Word (&leads)[ITEMS], u32 shift, u32 mask, u32 steps, u16* counts,
                         u32 (&ranks)[ITEMS]) {
    sk::Mask before = ((sk::Mask)1 << sk::lane_id()) - 1, after = ~before << 1;
    EACH_STEP(i, steps) {
        u32 digit = (u32)(leads[i] >> shift) & mask;
        sk::Mask peers = ~(sk::Mask)0 >> (8 * sizeof(sk::Mask) - WAVE);
        UNROLL for (u32 bit = 0; bit < BITS; bit += 2) peers = agreeing(peers, digit, bit);
        ranks[i] = counts[digit] + sk::count(peers & before);
        sk::wave_sync();
        if (!(peers & after)) counts[digit] = ranks[i] + 1;
        sk::wave_sync();
    }
}

// A thread looks after neighbouring bins, as 16-bit fields of one integer.
constexpr u32 OWN_BINS = MAX_BINS / THREADS;
template <u32 N> struct Fields { typedef u64 Type; };
template <> struct Fields<2> { typedef u32 Type; };
typedef Fields<OWN_BINS>::Type __attribute__((may_alias)) Bins;
static_assert(sizeof(Bins) == 2 * OWN_BINS, "a thread's bins fill an integer");

// Turns each wave's count of each digit into the place in the sorted tile where they start.
// Returns the starts of this thread's bins.
DEVICE Bins scan_counts(u16 (&counts)[WAVES][MAX_BINS], u32 bins, u32 (&wave_sums)[WAVES]) {
    // Multiplying by this adds each field to all the fields above it.
    constexpr Bins ONES = (Bins)0x0001000100010001ull;
    bool active = threadIdx.x * OWN_BINS < bins;
    Bins totals = 0;
    if (active) {
        UNROLL for (u32 w = 0; w < WAVES; w++) totals += ((Bins*)counts[w])[threadIdx.x];
    }
    Bins ends = totals * ONES;
    Bins starts = ends - totals + sum_before((u32)(ends >> 16 * (OWN_BINS - 1)), wave_sums) * ONES;
    if (active) {
        Bins next = starts;
        UNROLL for (u32 w = 0; w < WAVES; w++) {
            Bins& own = ((Bins*)counts[w])[threadIdx.x];
            Bins count = own;
            own = next;
            next += count;
        }
    }
    return starts;
}
