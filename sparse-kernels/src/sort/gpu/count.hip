// ---- First kernel of a pass: how many entries of each tile have each digit ----
//
// The table has a row for each tile. A block takes a group of rows and writes their running sums to
// `tile_counts` and their total to `group_counts`.

struct alignas(16) Counting {
    u32 counts[MAX_BINS], slot_counts[MAX_BINS];
    u32 slots_taken;
    // For a first digit: its slot, above its `stagger`.
    u16 slot_of[MAX_BINS];
};

constexpr u32 LEADS = TILE / COUNT_THREADS;
#define EACH_LEAD(i) UNROLL for (u32 i = 0; i < LEADS; i++)
#define EACH_BIN(k, bin, bins) \
    UNROLL for (u32 k = 0, bin = threadIdx.x; k < MAX_BINS / COUNT_THREADS && bin < (bins); k++, bin += COUNT_THREADS)

#define CPF 1
template <class T> DEVICE void prefetch(const T* begin, u32 len) {
#ifdef __CUDACC_RTC__
    constexpr u32 LINE = 128 / sizeof(T);
    UNROLL for (u32 first = 0; first < TILE; first += COUNT_THREADS * LINE) {
        u32 at = first + threadIdx.x * LINE;
        if (at < len) asm volatile("prefetch.global.L2 [%0];" ::"l"(begin + at));
    }
#endif
}
// A thread's part of a tile's leads, in no order.
struct Leads {
    u32 len;
    Word of[LEADS];

    template <class T, class Convert>
    DEVICE void load(const T* array, const Pass& pass, const Tile& tile, T padding, Convert&& convert) {
        constexpr u32 N = 16 / sizeof(T) < LEADS ? 16 / sizeof(T) : LEADS;
        const T* from = array + tile.begin;
        len = tile.len;
        if (len == TILE && (u64)from % 16 == 0) {
            Vector<T, N> vectors[LEADS / N];
            UNROLL for (u32 k = 0; k < LEADS / N; k++) vectors[k] = ((const Vector<T, N>*)from)[k * COUNT_THREADS + threadIdx.x];
            if (CPF && tile.begin + 2 * TILE <= pass.len && more) prefetch(from + TILE, TILE);
            EACH_LEAD(i) of[i] = convert(vectors[i / N].of[i % N]);
        } else {
            from += threadIdx.x;
            EACH_LEAD(i) of[i] = convert(i * COUNT_THREADS + threadIdx.x < len ? from[i * COUNT_THREADS] : padding);
        }
    }
    bool more;

    template <class Visit> DEVICE void each(Visit visit) const {
        if (len == TILE) {
            EACH_LEAD(i) visit(of[i]);
        } else {
            EACH_LEAD(i) if (i * COUNT_THREADS + threadIdx.x < len) visit(of[i]);
        }
    }
};

DEVICE Leads load_leads(const Context& context, const Pass& pass, u32 row) {
    Leads leads;
    leads.more = (row + 1) & ((1u << pass.group_bits) - 1);
    if (pass.level == 0) {
        Checker checker{pass.base};
        leads.load((const Index*)pass.source.keys.in(context), pass, source_tile(pass, row), (Index)pass.base, checker);
        if (threadIdx.x < leads.len) checker.report(context, pass, BAD_KEY, pass.key_bound);
        return leads;
    }
    Tile tile = pass.tiles.in(context)[row];
    auto same = [](Word lead) { return lead; };
    if (pass.from.form == SHORT_KEYS) leads.load((const u16*)pass.from.keys.in(context), pass, tile, (u16)0, same);
    else leads.load(long_leads(context, pass), pass, tile, (Word)0, same);
    return leads;
}

// Counts the second digit too, under each of the tile's first digits. False if those are too many.
DEVICE bool count_slots(const Context& context, const Pass& pass, Counting& shared, u32 tile, const Leads& keys) {
    u32 taken = shared.slots_taken;
    if (taken > pass.max_slots) return false;
    if (threadIdx.x >= taken && threadIdx.x < pass.max_slots)
        pass.slots.in(context)[(u64)tile * pass.max_slots + threadIdx.x].digit = NONE;
    u32 next_shift = pass.shift - pass.next_bits, next_mask = (1u << pass.next_bits) - 1;
    keys.each([&](Word key) {
        u32 slot = shared.slot_of[(u32)(key >> pass.shift) & (pass.bins() - 1)];
        atomicAdd(&shared.slot_counts[slot ^ ((u32)(key >> next_shift) & next_mask)], 1u);
    });
    __syncthreads();
    u32 bin = threadIdx.x * OWN_BINS, slot = bin >> pass.next_bits;
    if (slot < taken) {
        auto& counts = *(Vector<u32>*)&shared.slot_counts[bin ^ stagger(slot, pass.next_bits)];
        u16* table = pass.slot_counts.in(context) + ((u64)tile * pass.max_slots << pass.next_bits);
        *(Vector<u32, 2>*)&table[bin] = {{counts.of[1] << 16 | counts.of[0], counts.of[3] << 16 | counts.of[2]}};
        counts = {};
    }
    return true;
}

DEVICE void count_group(const Context& context, const Pass& pass, Counting& shared, u32 group, u32 rows) {
    bool may_merge = pass.level == 0 && pass.max_slots, crowded = false;
    u32 bins = pass.bins(), shift = pass.from.form == PACKED ? pass.minor_bits : pass.shift;
    // A first pass that may be merged has a second half of columns: how many tiles hold the digit.
    // That number is kept here in the upper 16 bits.
    u32 sums[MAX_BINS / COUNT_THREADS] = {};
    for (u32 row = group << pass.group_bits; row < rows && row >> pass.group_bits == group; row++) {
        Leads leads = load_leads(context, pass, row);
        if (threadIdx.x == 0) shared.slots_taken = 0;
        leads.each([&](Word lead) { atomicAdd(&shared.counts[(u32)(lead >> shift) & (bins - 1)], 1u); });
        __syncthreads();

        u16* table = pass.tile_counts.in(context) + (u64)row * pass.table_width;
        EACH_BIN(k, bin, bins) {
            u32 count = shared.counts[bin];
            shared.counts[bin] = 0;
            table[bin] = sums[k] += count;
            if (!may_merge || crowded) continue;
            if (count) {
                sums[k] += 1 << 16;
                u32 slot = atomicAdd(&shared.slots_taken, 1u);
                shared.slot_of[bin] = slot << pass.next_bits | stagger(slot, pass.next_bits);
                if (slot < pass.max_slots) pass.slots.in(context)[(u64)row * pass.max_slots + slot].digit = bin;
            }
            table[bins + bin] = sums[k] >> 16;
        }
        __syncthreads();
        if (may_merge && !crowded) {
            crowded = !count_slots(context, pass, shared, row, leads);
            if (crowded) __syncthreads();
        }
    }
    Position* totals = pass.group_counts.in(context) + (u64)group * pass.table_width;
    EACH_BIN(k, bin, bins) {
        totals[bin] = (u16)sums[k];
        if (may_merge) totals[bins + bin] = sums[k] >> 16;
    }
    if (may_merge && threadIdx.x == 0) pass.crowded.in(context)[group] = crowded;
}

// A merged second pass was counted with the first: its rows need only be put in order.
DEVICE void gather_groups(const Context& context, const Pass& pass, u32 groups, u32 rows) {
    const Tile* tiles = pass.tiles.in(context);
    const Bins* slot_counts = (const Bins*)pass.slot_counts.in(context);
    Bins* tile_counts = (Bins*)pass.tile_counts.in(context);
    u32 width_bits = pass.bits - 2;
    u64 cells = (u64)groups << width_bits;
    for (u64 cell = (u64)blockIdx.x * COUNT_THREADS + threadIdx.x; cell < cells; cell += (u64)gridDim.x * COUNT_THREADS) {
        u32 first = (u32)(cell >> width_bits) << pass.group_bits, column = cell & ((1u << width_bits) - 1);
        u32 len = rows - first < 1u << pass.group_bits ? rows - first : 1u << pass.group_bits;
        Bins counts[MAX_GROUP], sums = 0;
        UNROLL for (u32 r = 0; r < MAX_GROUP; r++) counts[r] = r < len ? tiles[first + r].segment : 0;
        UNROLL for (u32 r = 0; r < MAX_GROUP; r++)
            if (r < len) counts[r] = slot_counts[(counts[r] << width_bits) + column];
        UNROLL for (u32 r = 0; r < MAX_GROUP; r++)
            if (r < len) tile_counts[((u64)(first + r) << width_bits) + column] = sums += counts[r];
        Vector<Position, OWN_BINS> totals;
        UNROLL for (u32 k = 0; k < OWN_BINS; k++) totals.of[k] = (u16)(sums >> 16 * k);
        ((Vector<Position, OWN_BINS>*)pass.group_counts.in(context))[cell] = totals;
    }
}

// The first pass has one segment, of all the entries.
DEVICE void begin_sort(const Context& context, const Pass& pass) {
    Work* work = pass.work.in(context);
    work[0] = Work{1, pass.source_tiles};
    for (u32 level = 1; level < pass.levels; level++) work[level] = Work{};
    pass.segments.in(context)[0] = Segment{0, 0, 0, pass.source_tiles};
}

extern "C" __global__ void BOUNDS(COUNT_THREADS, COUNT_BLOCKS) sort_count(Context context, Pass pass) {
    __shared__ Counting shared;
    Work work = pass.level ? pass.work.in(context)[pass.level] : Work{1, pass.source_tiles};
    EACH_BIN(k, bin, MAX_BINS) shared.counts[bin] = shared.slot_counts[bin] = 0;
    if (block_sees_fault(context)) return;
    if (blockIdx.x < pass.survey_blocks) return survey_rows(context, pass);

    u32 block = blockIdx.x - pass.survey_blocks, blocks = gridDim.x - pass.survey_blocks;
    if (pass.level == 0 && block == 0 && threadIdx.x == 0) begin_sort(context, pass);
    u32 groups = pass.groups(work.rows);
    if (work.merged) return gather_groups(context, pass, groups, work.rows);
    for (u32 group = block; group < groups; group += blocks) count_group(context, pass, shared, group, work.rows);
}
