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
}  // namespace sk
