// ---- Third kernel of a pass: from the sums to places, and to the next pass's work ----
//
// A block takes a segment, and a thread a digit. The digit's length is the difference of its column's
// sums at the two ends of the segment's table rows, and a scan of the lengths gives where each digit
// begins. `bases` gets that beginning less the column's sum before the segment, so that a tile finds its
// place by adding the column's sum before itself.
//
// For a segment at 100 whose digits have 3, 0 and 5 entries, the digits begin at 100, 103 and 103.
// After the last pass those are the output's offsets. Before it, each is a segment of the next pass,
// which `list_work` cuts into tiles. It reserves room in the lists with one scan of three packed counts:
// table rows in the high 32 bits, counted segments in the next 16, and whole segments in the low 16.

struct Splitting {
    u64 wave_sums[MAX_BINS / WAVE];
    Work taken;
};

// The sum of `value` over the threads before this one. Calls need a barrier between them.
DEVICE u64 sum_before(u64 value, Splitting& shared) {
    u32 wave = threadIdx.x / WAVE;
    u64 sum = sum_through_lane(value);
    if (sk::lane_id() == WAVE - 1) shared.wave_sums[wave] = sum;
    __syncthreads();
    for (u32 w = 0; w < wave; w++) sum += shared.wave_sums[w];
    return sum - value;
}

// Whether every source tile holds few enough first digits for the first two passes to be one.
DEVICE bool can_merge(const Context& context, const Pass& pass) {
    if (pass.level != 0 || pass.max_slots == 0) return false;
    u32 crowded = 0, groups = groups_of(pass.source_tiles);
    _Pragma("unroll 16") for (u32 group = threadIdx.x; group < groups; group += blockDim.x)
        crowded |= pass.crowded.in(context)[group];
    return !__syncthreads_or(crowded);
}

// Lists the `len` entries from `begin`, which have this thread's digit, as work for the next pass.
// Blocks list in any order: it decides which block places an entry, never where.
DEVICE void list_work(const Context& context, const Pass& pass, Splitting& shared, u64 first_key, u64 begin,
                      u64 len, bool merged) {
    bool exists = threadIdx.x < pass.bins() && first_key < pass.key_bound;
    // Tiles are cut on cache lines, so the first one is short of a whole tile by `skew`.
    u64 skew = len ? begin % ALIGNMENT : 0;
    bool counted = exists && (merged || skew + len > TILE || pass.level + 2 < pass.levels);
    bool whole = exists && !counted;
    u32 rows = !counted ? 0
               : merged ? (u32)counted_through(context, pass, pass.source_tiles - 1, pass.bins() + threadIdx.x)
                        : (u32)((skew + len + TILE - 1) / TILE);

    u64 wanted = (u64)rows << 32 | counted << 16 | whole;
    u64 before = sum_before(wanted, shared);
    if (threadIdx.x == blockDim.x - 1) {
        Work& work = pass.work.in(context)[pass.level + 1];
        u64 all = before + wanted;
        shared.taken = Work{atomicAdd(&work.segments, (u32)(u16)(all >> 16)), atomicAdd(&work.rows, (u32)(all >> 32)),
                            atomicAdd(&work.whole_tiles, (u32)(u16)all)};
        if (merged) work.merged = 1;
    }
    __syncthreads();
    u32 segment = shared.taken.segments + (u16)(before >> 16), first_row = shared.taken.rows + (u32)(before >> 32);
    Tile* tiles = pass.next_tiles.in(context);
    if (counted) pass.next_segments.in(context)[segment] = Segment{first_key, begin, first_row, rows};
    if (whole)
        tiles[pass.next_capacity - 1 - shared.taken.whole_tiles - (u16)before] =
            Tile{begin, (u32)len, (u32)(first_key >> pass.shift)};

    // One digit may have all the tiles, so the whole wave writes each lane's.
    struct Cut { u64 begin, end; u32 first_row, segment; };
    for (sk::Mask lanes = sk::ballot(rows && !merged); lanes; lanes &= lanes - 1) {
        Cut cut = sk::shuffle(Cut{begin, begin + len, first_row, segment}, sk::lowest(lanes));
        u32 row = cut.first_row + sk::lane_id();
        u64 line = cut.begin - cut.begin % ALIGNMENT;
        ROLLED for (u64 at = line + sk::lane_id() * TILE; at < cut.end; at += WAVE * TILE) {
            u64 from = at > cut.begin ? at : cut.begin, to = at + TILE < cut.end ? at + TILE : cut.end;
            tiles[row] = Tile{from, (u32)(to - from), cut.segment};
            row += WAVE;
        }
    }
}

// Splits each segment by its digit, a thread for each: finds where the digit's entries go, and so
// the next pass's segments or, after the last pass, the offsets.
extern "C" __global__ void __launch_bounds__(MAX_BINS) sort_split(Context context, Pass pass) {
    __shared__ Splitting shared;
    u32 digit = threadIdx.x, segments = pass.work.in(context)[pass.level].segments;
    pass.take_count();
    bool called_off = is_called_off(context, pass), merged = can_merge(context, pass);
    if (called_off) return;
    for (u32 index = blockIdx.x; index < segments; index += gridDim.x) {
        Segment segment = pass.segments.in(context)[index];
        Position before = 0, len = 0;
        if (digit < pass.bins() && segment.rows) {
            before = counted_before(context, pass, segment.first_row, digit);
            len = counted_through(context, pass, segment.first_row + segment.rows - 1, digit) - before;
        }
        u64 begin = segment.begin + sum_before((u64)len, shared);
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
