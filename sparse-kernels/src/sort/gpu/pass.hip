// ---- What the four kernels of a pass share ----
//
// The host has defined, for this variant:
//   Index     an index as the caller stores it, unsigned
//   Word      a key or a minor index, counted from zero
//   Position  a place among the entries
//   Value     what travels with an entry, as `parts`; HAS_VALUES says whether anything does
//   THREADS, ITEMS, MAX_BITS, MAX_SLOTS, SCAN_THREADS, SCAN_COLUMNS

using sk::WAVE;
constexpr u32 WAVES = THREADS / WAVE;
constexpr u32 TILE = THREADS * ITEMS;
constexpr u32 MAX_BINS = 1 << MAX_BITS;
constexpr u32 NONE = ~0u;

// In the order of `Cause` in fault.rs.
enum Cause : u32 { BAD_KEY, BAD_MINOR, BAD_FIRST_OFFSET, BAD_LAST_OFFSET, FALLING_OFFSET };

// The caller's memory, a part of the scratch, or absent.
template <class T> struct Array {
    T* pointer;
    u64 scratch_offset;
    DEVICE bool present() const { return pointer || scratch_offset != ~0ull; }
    DEVICE T* in(const Context& context) const {
        return pointer ? pointer : (T*)(context.scratch + scratch_offset);
    }
};

// Always a part of the scratch.
template <class T> struct Table {
    u64 scratch_offset;
    DEVICE T* in(const Context& context) const { return (T*)(context.scratch + scratch_offset); }
};

// How entries are held: as the caller's indices, or between passes in as few bytes as will do.
// A packed entry has what is left of its key above its minor index, in one Word of `minors`.
enum Form : u32 { STORED, LONG_KEYS, SHORT_KEYS, PACKED };
struct Entries {
    Array<u8> keys, minors;
    Array<Value> values;
    Array<Index> offsets;
    u64 form;
};

// The entries whose keys agree above this pass's digit. It has a table row for each of its tiles.
struct Segment {
    u64 first_key, begin;
    u32 first_row, rows;
};

// What one block places. `segment` is NONE for a whole segment, which needs no table.
struct alignas(8) Tile {
    u64 first_key, begin;
    u32 len, segment;
};

// How much work the pass before has found for a pass.
struct Work {
    u32 segments, rows, whole_tiles, merged;
};

// One of the few first digits that a source tile holds, and its row in the second pass's table.
struct Slot {
    u32 digit, row;
};

// Mirrors `Pass` in params.rs.
struct Pass {
    Entries source, from, to;
    Table<Word> chunk_rows;
    Table<u16> tile_counts;
    Table<Position> group_counts, bases;
    Table<Work> work;
    Table<Segment> segments, next_segments;
    Table<Tile> tiles, next_tiles;
    Table<Slot> slots;
    Table<u16> slot_counts;
    Table<u32> crowded;
    u64 len, key_bound, minor_bound, key_mask;
    u32 base, site, sign_flip, minor_bits;
    u32 level, levels, shift, bits;
    u32 next_bits, max_slots, group_bits, table_width;
    u32 source_tiles, survey_blocks, capacity, next_capacity;

    DEVICE u32 bins() const { return 1u << bits; }
    DEVICE bool last() const { return level + 1 == levels; }
};

// Another block may raise a fault at any time, so a block has to agree on what it saw.
DEVICE bool block_sees_fault(const Context& context) {
    return __syncthreads_or(context.status->faulted != 0);
}

DEVICE i64 as_written(Index stored) { return sizeof(Index) == 4 ? (i64)(i32)stored : (i64)stored; }

DEVICE void raise(const Context& context, const Pass& pass, Cause cause, Index stored, u64 len) {
    sk::raise(context, pass.site + cause, as_written(stored), len);
}

// The first lane's `value`. The compiler knows that all lanes then agree, so branches on it are cheap.
DEVICE u32 first_lanes(u32 value) {
#ifdef __CUDACC_RTC__
    return sk::shuffle(value, 0);
#else
    return __builtin_amdgcn_readfirstlane(value);
#endif
}

// The sum of a column of the count table over the rows up to and including `row`.
DEVICE Position counted_through(const Context& context, const Pass& pass, u32 row, u32 column) {
    return pass.group_counts.in(context)[(u64)(row >> pass.group_bits) * pass.table_width + column]
           + pass.tile_counts.in(context)[(u64)row * pass.table_width + column];
}

DEVICE Position counted_before(const Context& context, const Pass& pass, u32 row, u32 column) {
    // No branch, so that the loads of several calls overlap.
    Position sum = counted_through(context, pass, row ? row - 1 : 0, column);
    return row ? sum : 0;
}

// The sum of `value` over the threads before this one. Calls need a barrier between them.
template <class T, u32 MOST_WAVES> DEVICE T sum_before(T value, T (&wave_sums)[MOST_WAVES]) {
    u32 lane = sk::lane_id(), wave = threadIdx.x / WAVE;
    T sum = value;
    UNROLL for (u32 step = 1; step < WAVE; step *= 2) {
        T other = sk::shuffle(sum, (lane - step) % WAVE);
        if (lane >= step) sum += other;
    }
    if (lane == WAVE - 1) wave_sums[wave] = sum;
    __syncthreads();
    UNROLL for (u32 w = 0; w + 1 < MOST_WAVES; w++) sum += w < wave ? wave_sums[w] : 0;
    return sum - value;
}
