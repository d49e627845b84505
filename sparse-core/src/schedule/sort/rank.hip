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

// Ranks each item among its wave's items of the same digit, and counts them in `counts`.
DEVICE void rank_in_wave(const Word (&keys)[ITEMS], Share share, Digit digit, u16* counts, u32 (&ranks)[ITEMS]) {
    static_assert(MAX_BITS == 10, "the rounds below cover any digit");
    sk::Mask before = ((sk::Mask)1 << sk::lane_id()) - 1, after = ~before << 1;
    clear(counts, digit.bins());
    UNROLL for (u32 first = 0; first < ITEMS && first < share.steps; first += 2) {
        u32 digits[2];
        sk::Mask peers[2];
        UNROLL for (u32 i = 0; i < 2; i++) {
            digits[i] = digit.of(keys[first + i]);
            peers[i] = peers_in_byte(digits[i]);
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
