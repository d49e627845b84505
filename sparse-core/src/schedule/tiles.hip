// ---- Tiles: equal shares of the merge path of rows and entries ----
// A row belongs to the tile in which it starts, unless it is longer than a tile. Then each tile whose start lies inside
// it takes a piece, and the first of those the part before as well.

namespace sk {
// A row costs as much as this many entries. The host's `ROW_WEIGHT` is the same.
constexpr u64 ROW_WEIGHT = 4;

// A plan is these two words, and a `Boundary` for the start of each tile and the end of the last.
struct PlanHeader { u64 tile_size, first_entry; };

struct Boundary {
    u64 word;
    static DEVICE Boundary of(u64 row, bool cuts = false, bool cuts_first = false) { return {row << 2 | u64(cuts_first) << 1 | u64(cuts)}; }
    // The first row that starts at or after it, counted from the loop's start.
    DEVICE u64 row() const { return word >> 2; }
    // Whether it cuts the row before that, and whether it is the first to.
    DEVICE bool cuts() const { return word & 1; }
    DEVICE bool cuts_first() const { return word & 2; }
};

struct Plan {
    const u64* words;
    DEVICE PlanHeader header() const { return {words[0], words[1]}; }
    DEVICE Boundary operator[](usize tile) const { return {words[2 + tile]}; }
};

// The merge path of some rows, in `tiles` equal shares. With the offsets [0 1 9 10], the rows start at 0, 5 and 17, and end at 22.
// Offsets that fall give senseless boundaries, but those still give every row to some tile, where the fall is a fault.
struct Path {
    u64 offsets, width;  // The address of the first row's offset, and its bytes.
    u64 rows, tiles;
    i64 first_offset;
    u64 tile_size;

    static DEVICE Path of(u64 offsets, u64 width, u64 rows, u64 base, u64 tiles, u64 least_tile_size) {
        Path path = {offsets, width, rows, tiles, i64(base), least_tile_size};
        if (path.offset(0) > i64(base)) path.first_offset = path.offset(0);
        if (path.start_of(rows) >= tiles * least_tile_size) path.tile_size = path.start_of(rows) / tiles + 1;
        return path;
    }

    DEVICE i64 offset(u64 row) const { return width == 4 ? ((const i32*)offsets)[row] : ((const i64*)offsets)[row]; }
    DEVICE u64 start_of(u64 row) const { return ROW_WEIGHT * row + (offset(row) < first_offset ? 0 : u64(offset(row) - first_offset)); }

    // Where `tile` starts, given the first `row` that starts there or later.
    DEVICE Boundary boundary(u64 tile, u64 row) const {
        if (tile == tiles) return Boundary::of(rows);
        const u64 at = tile * tile_size, start = start_of(row), earlier_start = start_of(row - (row > 0));
        // Short rows go to a tile a whole wave of them at a time.
        const u64 whole = row - row % WAVE;
        const bool fit_in_a_tile = whole + WAVE <= rows && start_of(whole + WAVE) - start_of(whole) <= tile_size;
        const bool cuts = start > at && start - earlier_start > tile_size + ROW_WEIGHT;
        const bool cuts_first = cuts && earlier_start + tile_size >= at;
        return Boundary::of(fit_in_a_tile && !cuts ? whole : row, cuts, cuts_first);
    }

    // Every lane of the wave calls this, for fewer than 2^32 rows. The lower half gets the boundary at the start of `tile`, and
    // the upper half that at its end. Each half probes as many rows at once as it has lanes.
    DEVICE Boundary search(u64 tile) const {
        constexpr u32 HALF = WAVE / 2;
        tile += lane_id() / HALF;
        // The first row that starts in the tile or later lies in `low..=high`.
        u32 low = 0, high = u32(rows);
        ROLLED while (ballot(low < high)) {
            const u32 step = (high - low + HALF - 1) / HALF;
            const u32 probe = low + (lane_id() % HALF + 1) * step - 1;
            const bool is_before = low < high && probe < high && start_of(probe) < tile * tile_size;
            const Mask of_own_half = ballot(is_before) >> (lane_id() & HALF);
            const u32 probes_before = lowest(~of_own_half | Mask(1) << HALF);
            low += probes_before * step;
            if (step > 0 && low + step - 1 < high) high = low + step - 1;
        }
        return boundary(tile, low);
    }
};
}  // namespace sk
