// ---- First kernel of a pass: how many entries of each tile have each digit ----
//
// The table has a row for each tile. A block takes a group of rows and writes their running sums to
// `tile_counts` and their total to `group_counts`.

struct Counting {
    u32 counts[MAX_BINS], slot_counts[MAX_BINS];
    u32 slots_taken;
    u8 slot_of[MAX_BINS];
};

#define EACH_BIN(k, bin, bins) \
    UNROLL for (u32 k = 0, bin = threadIdx.x; k < OWN_BINS && bin < (bins); k++, bin += THREADS)

// Counts the second digit too, under each of the tile's first digits. False if those are too many.
DEVICE bool count_slots(const Context& context, const Pass& pass, Counting& shared, u32 tile,
                        const Share& share, const Word (&keys)[ITEMS]) {
    u32 taken = shared.slots_taken;
    if (taken > pass.max_slots) return false;
    if (threadIdx.x >= taken && threadIdx.x < pass.max_slots)
        pass.slots.in(context)[(u64)tile * pass.max_slots + threadIdx.x].digit = NONE;
    u32 next_shift = pass.shift - pass.next_bits, next_mask = (1u << pass.next_bits) - 1;
    EACH_ITEM(i) {
        u32 slot = shared.slot_of[(u32)(keys[i] >> pass.shift) & (pass.bins() - 1)];
        u32 bin = slot << pass.next_bits | ((u32)(keys[i] >> next_shift) & next_mask);
        if (i < share.len) atomicAdd(&shared.slot_counts[bin], 1u);
    }
    __syncthreads();
    u16* counts = pass.slot_counts.in(context) + ((u64)tile * pass.max_slots << pass.next_bits);
    EACH_BIN(k, bin, taken << pass.next_bits) {
        counts[bin] = shared.slot_counts[bin];
        shared.slot_counts[bin] = 0;
    }
    return true;
}

DEVICE void count_group(const Context& context, const Pass& pass, Counting& shared, u32 group, u32 rows) {
    bool from_source = pass.level == 0, may_merge = from_source && pass.max_slots, crowded = false;
    u32 bins = pass.bins(), shift = lead_shift(pass, pass.from);
    // A first pass that may be merged has a second half of columns: how many tiles hold the digit.
    u32 entries[OWN_BINS] = {}, holders[OWN_BINS] = {};
    for (u32 row = group << pass.group_bits; row < rows && row >> pass.group_bits == group; row++) {
        Share share(from_source ? source_tile(pass, row) : pass.tiles.in(context)[row], from_source);
        Word leads[ITEMS];
        if (from_source) {
            const Index* keys = (const Index*)pass.source.keys.in(context);
            load_checked(context, pass, keys, pass.key_bound, BAD_KEY, share, leads);
        } else {
            load_leads(context, pass.from, share, leads);
        }
        if (threadIdx.x == 0) shared.slots_taken = 0;
        EACH_ITEM(i) {
            if (i < share.len) atomicAdd(&shared.counts[(u32)(leads[i] >> shift) & (bins - 1)], 1u);
        }
        __syncthreads();

        u16* sums = pass.tile_counts.in(context) + (u64)row * pass.table_width;
        EACH_BIN(k, bin, bins) {
            u32 count = shared.counts[bin];
            shared.counts[bin] = 0;
            sums[bin] = entries[k] += count;
            if (!may_merge || crowded) continue;
            sums[bins + bin] = holders[k] += count != 0;
            if (!count) continue;
            u32 slot = shared.slot_of[bin] = atomicAdd(&shared.slots_taken, 1u);
            if (slot < pass.max_slots) pass.slots.in(context)[(u64)row * pass.max_slots + slot].digit = bin;
        }
        __syncthreads();
        if (may_merge && !crowded) {
            crowded = !count_slots(context, pass, shared, row, share, leads);
            if (crowded) __syncthreads();
        }
    }
    Position* totals = pass.group_counts.in(context) + (u64)group * pass.table_width;
    EACH_BIN(k, bin, bins) {
        totals[bin] = entries[k];
        if (may_merge) totals[bins + bin] = holders[k];
    }
    if (may_merge && threadIdx.x == 0) pass.crowded.in(context)[group] = crowded;
}

// A merged second pass was counted with the first: its rows need only be put in order.
DEVICE void gather_groups(const Context& context, const Pass& pass, u32 groups, u32 rows) {
    const Tile* tiles = pass.tiles.in(context);
    u64 cells = (u64)groups << pass.bits;
    for (u64 cell = (u64)blockIdx.x * THREADS + threadIdx.x; cell < cells; cell += (u64)gridDim.x * THREADS) {
        u32 first = (u32)(cell >> pass.bits) << pass.group_bits, bin = cell & (pass.bins() - 1);
        u32 counts[MAX_GROUP], sum = 0;
        u32 len = rows - first < 1u << pass.group_bits ? rows - first : 1u << pass.group_bits;
        UNROLL for (u32 r = 0; r < MAX_GROUP; r++) counts[r] = r < len ? tiles[first + r].segment : 0;
        UNROLL for (u32 r = 0; r < MAX_GROUP; r++)
            if (r < len) counts[r] = pass.slot_counts.in(context)[((u64)counts[r] << pass.bits) + bin];
        UNROLL for (u32 r = 0; r < MAX_GROUP; r++)
            if (r < len) pass.tile_counts.in(context)[((u64)(first + r) << pass.bits) + bin] = sum += counts[r];
        pass.group_counts.in(context)[cell] = sum;
    }
}

// The first pass has one segment, of all the entries.
DEVICE void begin_sort(const Context& context, const Pass& pass) {
    Work* work = pass.work.in(context);
    work[0] = Work{1, pass.source_tiles, 0, 0};
    for (u32 level = 1; level < pass.levels; level++) work[level] = Work{};
    pass.segments.in(context)[0] = Segment{0, 0, 0, pass.source_tiles};
}

extern "C" __global__ void __launch_bounds__(THREADS) sort_count(Context context, Pass pass) {
    __shared__ Counting shared;
    EACH_BIN(k, bin, MAX_BINS) shared.counts[bin] = shared.slot_counts[bin] = 0;
    if (block_sees_fault(context)) return;
    // The survey is all latency, which the counting blocks beside it hide.
    if (blockIdx.x < pass.survey_blocks) return survey_rows(context, pass);

    u32 block = blockIdx.x - pass.survey_blocks, blocks = gridDim.x - pass.survey_blocks;
    if (pass.level == 0 && block == 0 && threadIdx.x == 0) begin_sort(context, pass);
    Work work = pass.level ? pass.work.in(context)[pass.level] : Work{1, pass.source_tiles, 0, 0};
    u32 groups = (work.rows + (1u << pass.group_bits) - 1) >> pass.group_bits;
    if (work.merged) return gather_groups(context, pass, groups, work.rows);
    for (u32 group = block; group < groups; group += blocks) count_group(context, pass, shared, group, work.rows);
}
