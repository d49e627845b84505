// ---- Second and third kernels of a pass: from counts to places ----

// Sums `group_counts` down its columns, in place and exclusively. The sums run on across segments;
// `sort_split` takes differences. A block has a strip of columns, and a thread a run of one column.
extern "C" __global__ void __launch_bounds__(SCAN_THREADS) sort_scan(Context context, Pass pass) {
    constexpr u32 RUNS = SCAN_THREADS / SCAN_COLUMNS, AT_ONCE = 8;
    __shared__ Position wave_sums[SCAN_THREADS / WAVE][SCAN_COLUMNS];
    if (context.status->faulted) return;
    u32 groups = (pass.work.in(context)[pass.level].rows + (1u << pass.group_bits) - 1) >> pass.group_bits;
    if (groups == 0) return;

    u32 lane = sk::lane_id(), wave = threadIdx.x / WAVE, own = threadIdx.x % SCAN_COLUMNS;
    u32 column = blockIdx.x * SCAN_COLUMNS + own, run = (groups + RUNS - 1) / RUNS;
    u32 begin = threadIdx.x / SCAN_COLUMNS * run, end = begin + run < groups ? begin + run : groups;
    if (column >= pass.table_width) end = begin;
    Position* cells = pass.group_counts.in(context) + column;
    u64 width = pass.table_width;

    Position total = 0;
    _Pragma("unroll 8") for (u32 group = begin; group < end; group++) total += cells[group * width];
    Position sum = total;
    UNROLL for (u32 step = SCAN_COLUMNS; step < WAVE; step *= 2) {
        Position other = sk::shuffle(sum, (lane - step) % WAVE);
        if (lane >= step) sum += other;
    }
    if (lane >= WAVE - SCAN_COLUMNS) wave_sums[wave][own] = sum;
    __syncthreads();
    for (u32 w = 0; w < wave; w++) sum += wave_sums[w][own];

    sum -= total;
    for (u32 group = begin; group < end; group += AT_ONCE) {
        Position counts[AT_ONCE];
        UNROLL for (u32 i = 0; i < AT_ONCE; i++) counts[i] = group + i < end ? cells[(group + i) * width] : 0;
        UNROLL for (u32 i = 0; i < AT_ONCE; i++) {
            if (group + i < end) cells[(group + i) * width] = sum;
            sum += counts[i];
        }
    }
}

struct Splitting {
    u64 wave_sums[MAX_BINS / WAVE];
    Work taken;
};

// Whether every source tile holds few enough first digits for the first two passes to be one.
DEVICE bool can_merge(const Context& context, const Pass& pass) {
    if (pass.level != 0 || pass.max_slots == 0) return false;
    u32 crowded = 0, groups = (pass.source_tiles + (1u << pass.group_bits) - 1) >> pass.group_bits;
    _Pragma("unroll 4") for (u32 group = threadIdx.x; group < groups; group += blockDim.x)
        crowded |= pass.crowded.in(context)[group];
    return !__syncthreads_or(crowded);
}

// Lists the `len` entries from `begin`, which have this thread's digit, as work for the next pass.
// Blocks list in any order: it decides which block places an entry, never where.
DEVICE void list_work(const Context& context, const Pass& pass, Splitting& shared, u64 first_key, u64 begin,
                      u64 len, bool merged) {
    bool exists = threadIdx.x < pass.bins() && first_key < pass.key_bound;
    bool counted = exists && (merged || len > TILE || pass.level + 2 < pass.levels);
    bool whole = exists && !counted;
    u32 rows = !counted ? 0
               : merged ? (u32)counted_through(context, pass, pass.source_tiles - 1, pass.bins() + threadIdx.x)
                        : (u32)((len + TILE - 1) / TILE);

    u64 wanted = (u64)rows << 32 | counted << 16 | whole;
    u64 before = sum_before(wanted, shared.wave_sums);
    if (threadIdx.x == blockDim.x - 1) {
        Work& work = pass.work.in(context)[pass.level + 1];
        u64 all = before + wanted;
        shared.taken = Work{atomicAdd(&work.segments, (u32)(u16)(all >> 16)), atomicAdd(&work.rows, (u32)(all >> 32)),
                            atomicAdd(&work.whole_tiles, (u32)(u16)all), 0};
        if (merged) work.merged = 1;
    }
    __syncthreads();
    u32 segment = shared.taken.segments + (u16)(before >> 16), first_row = shared.taken.rows + (u32)(before >> 32);
    Tile* tiles = pass.next_tiles.in(context);
    if (counted) pass.next_segments.in(context)[segment] = Segment{first_key, begin, first_row, rows};
    if (whole)
        tiles[pass.next_capacity - 1 - shared.taken.whole_tiles - (u16)before] = Tile{first_key, begin, (u32)len, NONE};

    // One digit may have all the tiles, so the whole wave writes each lane's.
    struct Cut { u64 first_key, begin, len; u32 first_row, segment; };
    for (sk::Mask lanes = sk::ballot(rows && !merged); lanes; lanes &= lanes - 1) {
        Cut cut = sk::shuffle(Cut{first_key, begin, len, first_row, segment}, sk::lowest(lanes));
        for (u64 at = sk::lane_id() * TILE; at < cut.len; at += WAVE * TILE)
            tiles[cut.first_row + at / TILE] =
                Tile{cut.first_key, cut.begin + at, cut.len - at < TILE ? (u32)(cut.len - at) : TILE, cut.segment};
    }
}

// Splits each segment by its digit, a thread for each: finds where the digit's entries go, and so
// the next pass's segments or, after the last pass, the offsets.
extern "C" __global__ void __launch_bounds__(MAX_BINS) sort_split(Context context, Pass pass) {
    __shared__ Splitting shared;
    if (context.status->faulted) return;
    bool merged = can_merge(context, pass);
    u32 digit = threadIdx.x, segments = pass.work.in(context)[pass.level].segments;
    for (u32 index = blockIdx.x; index < segments; index += gridDim.x) {
        Segment segment = pass.segments.in(context)[index];
        Position before = 0, len = 0;
        if (digit < pass.bins() && segment.rows) {
            before = counted_before(context, pass, segment.first_row, digit);
            len = counted_through(context, pass, segment.first_row + segment.rows - 1, digit) - before;
        }
        u64 begin = segment.begin + sum_before((u64)len, shared.wave_sums);
        u64 key = segment.first_key + ((u64)digit << pass.shift);
        if (digit < pass.bins()) pass.bases.in(context)[((u64)index << pass.bits) + digit] = (Position)begin - before;
        __syncthreads();

        if (!pass.last()) {
            list_work(context, pass, shared, key, begin, len, merged);
        } else if (pass.to.offsets.present()) {
            Index* offsets = pass.to.offsets.in(context);
            if (digit < pass.bins() && key < pass.key_bound) offsets[key] = (Index)(begin + pass.base);
        }
    }
    if (pass.last() && pass.to.offsets.present() && blockIdx.x == 0 && digit == 0)
        pass.to.offsets.in(context)[pass.key_bound] = (Index)(pass.len + pass.base);
}
