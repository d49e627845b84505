// ---- What the kernels share ----
//
// A pass orders the entries by one digit of their keys, and passes run from the highest digit down.
// Entries whose keys agree above the digit are a segment, which is cut into tiles of TILE entries.
// An entry with digit d, in tile t of segment s, goes to
//
//     begin of s + entries of s with a digit below d               (sort_split)
//                + entries with d in the tiles of s before t       (sort_count, sort_scan)
//                + entries with d before it in t                   (sort_place)
//
// For one segment with the tiles [1 0 1] and [0 1 0], the counts of 0 and 1 are (1, 2) and (2, 1).
// So the zeros start at 0 and the ones at 3, and the second tile's go to 1, 2 and 5.
//
// Two cases are quicker. In the last pass, a segment that fits one tile is "whole", and is sorted with
// no counting. And if no tile of the input holds more than a few first digits, the first two passes
// are "merged": each first digit of a tile gets a slot, and slot and second digit are sorted as one.
//
// The host has defined, for this variant:
//   Index     an index as the caller stores it, unsigned
//   Word      a key or a minor index, counted from zero
//   Position  a place among the entries
//   Value     what travels with an entry, as `parts`; HAS_VALUES says whether anything does
//   HAS_COUNT    the device says how many entries there are, and bad input sets that number to zero
//   WINDOW_BITS  if not zero, so many low bits of each source key are its minor index
// and the tuning numbers, which variant.rs explains.

using sk::WAVE;
constexpr u32 WAVES = THREADS / WAVE;
constexpr u32 TILE = THREADS * ITEMS;
constexpr u32 COUNT_THREADS = GROUP * WAVE;
constexpr u32 MAX_BINS = 1 << MAX_BITS;
constexpr u32 NONE = ~0u;

// In the order of `Cause` in the library's sort/fault.rs.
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
// Long keys have 32 bits and short ones 16.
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

// What one block places: a part of the segment with this number, or else a whole segment, which has
// no number and gives its keys' bits above the digit instead.
struct alignas(16) Tile {
    u64 begin;
    u32 len, segment;
};

// How much work the pass before has found for a pass, and how many tiles of each kind have been claimed.
struct Work {
    u32 segments, rows, whole_tiles, merged, claimed[2];
};

// One of the few first digits that a source tile holds, and its row in the second pass's table.
struct Slot {
    u32 digit, row;
};

// Neighbouring elements that are moved together.
template <class T, u32 N = 16 / sizeof(T)>
struct __attribute__((may_alias, aligned(N * sizeof(T) < 16 ? N * sizeof(T) : 16))) Vector {
    T of[N];
};

// Where a digit lies in a key.
struct Digit {
    u32 shift, bits;
    DEVICE u32 bins() const { return 1u << bits; }
    DEVICE u32 of(Word key) const { return (u32)(key >> shift) & (bins() - 1); }
};

// Mirrors `Pass` in params.rs, with no padding.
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
    volatile u64* count;
    u64 skipped, index_bound;
    u64 len, key_bound, minor_bound;
    u32 base, site, sign_flip, minor_bits;
    u32 level, levels, shift, bits;
    u32 next_bits, max_slots, table_width;
    u32 source_tiles, survey_blocks, capacity, next_capacity, unused;

    DEVICE u32 bins() const { return 1u << bits; }
    DEVICE bool last() const { return level + 1 == levels; }

    // Each kernel calls this first.
    DEVICE void take_count() {
        if (!HAS_COUNT) return;
        u64 all = *count, left = all > skipped ? all - skipped : 0;
        len = left < len ? left : len;
        source_tiles = (u32)((len + TILE - 1) / TILE);
    }
};

// For a kernel that NVIDIA's compiler should fit to so many blocks on a processor. HIP gives the
// second bound another meaning, and there shared memory is the limit.
#ifdef __CUDACC_RTC__
#define BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define BOUNDS(threads, blocks) __launch_bounds__(threads)
#endif

DEVICE bool is_called_off(const Context& context, const Pass& pass) {
    return context.status->faulted != 0 || (HAS_COUNT && pass.len == 0);
}

// Another block may meet bad input at any time, so a block has to agree on what it saw.
DEVICE bool block_is_called_off(const Context& context, const Pass& pass) {
    return __syncthreads_or(is_called_off(context, pass));
}

DEVICE i64 as_written(Index stored) { return sizeof(Index) == 4 ? (i64)(i32)stored : (i64)stored; }

DEVICE void raise(const Context& context, const Pass& pass, Cause cause, i64 value, u64 len) {
    if (HAS_COUNT) *pass.count = 0;
    else sk::raise(context, pass.site + cause, value, len);
}

// The first lane's `value`. The compiler knows that all lanes then agree, so branches on it are cheap.
DEVICE u32 first_lanes(u32 value) {
#ifdef __CUDACC_RTC__
    return sk::shuffle(value, 0);
#else
    return __builtin_amdgcn_readfirstlane(value);
#endif
}

DEVICE u32 groups_of(u32 rows) { return (rows + GROUP - 1) / GROUP; }

// The sum of a column of the count table over the rows up to and including `row`.
DEVICE Position counted_through(const Context& context, const Pass& pass, u32 row, u32 column) {
    return pass.group_counts.in(context)[(u64)(row / GROUP) * pass.table_width + column]
           + pass.tile_counts.in(context)[(u64)row * pass.table_width + column];
}

DEVICE Position counted_before(const Context& context, const Pass& pass, u32 row, u32 column) {
    // No branch, so that the loads of several calls overlap.
    Position sum = counted_through(context, pass, row ? row - 1 : 0, column);
    return row ? sum : 0;
}

// Zeroes at least the first `len` elements of a wave's own shared memory.
template <class T> DEVICE void clear(T* array, u32 len) {
    sk::wave_sync();
    ROLLED for (u32 at = sk::lane_id(); at * 16 < len * (u32)sizeof(T); at += WAVE) ((Vector<u32>*)array)[at] = {};
    sk::wave_sync();
}

// The sum of `value` over this lane and every `STRIDE`th before it.
template <u32 STRIDE = 1, class T> DEVICE T sum_through_lane(T value) {
    u32 lane = sk::lane_id();
    UNROLL for (u32 step = STRIDE; step < WAVE; step *= 2) {
        T other = sk::shuffle(value, (lane - step) % WAVE);
        if (lane >= step) value += other;
    }
    return value;
}
