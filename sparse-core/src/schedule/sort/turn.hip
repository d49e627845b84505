// ---- What a placing block holds, and how it finds its tiles ----
//
// A block places many tiles, one after another, and a `Turn` describes one of them. Its first tile has
// its own number, and it claims each further one from an atomic counter. Two turns are held at a time:
// while the block sorts one, its last wave, the `Scout`, looks up the next and publishes it in shared
// memory, so that no wave waits for the lookup.

struct alignas(2 * sizeof(Word)) Indices {
    Word key, minor;
};

// All that a block must know of a tile before it can load its entries.
struct Turn {
    Position begin;
    // A whole segment is padded in front, by `skew`, to start on a cache line going in and coming out.
    u32 len, skew, index, segment;
    Word rows[WAVES + 1];
    Slot slots[MAX_SLOTS];
};

typedef Vector<Position, OWN_BINS> Targets;

// `Variant::place_shared_bytes` allows for its size.
struct Placing {
    Turn turns[2];
    // Of the segment that the tile is a part of.
    Word first_key;
    u32 wave_sums[WAVES];
    alignas(128) Indices indices[TILE];
    Value values[HAS_VALUES ? TILE : 16];
    // Before its counts, a wave keeps here the marks of `find_rows` and then the table of `merge_digits`.
    alignas(16) u16 counts[WAVES][MAX_BINS];
    // Added to a place in the sorted tile, a bin's target gives the place in the output.
    Position targets[MAX_BINS];
};
static_assert(sizeof(Placing) <= PLACE_SHARED_BYTES && 2 * CHUNK <= MAX_BINS, "all fits");

// Where tiles come from. Each kind has a program of its own, without what only the others need.
enum Kind { SOURCE_TILES, PARTS_OF_SEGMENTS, WHOLE_SEGMENTS };

// What each part of the placing knows.
struct Block {
    const Context& context;
    const Pass& pass;
    Placing& shared;
    const u32 tiles;
    const bool merged;
    const u32 wave = first_lanes(threadIdx.x / WAVE), lane = sk::lane_id();
};

// A block's last wave claims its tiles and looks them up, each lane its own part.
template <Kind KIND> struct Scout : Block {
    static constexpr bool SOURCE = KIND == SOURCE_TILES, WHOLE = KIND == WHOLE_SEGMENTS;

    DEVICE bool on_duty() const { return wave == WAVES - 1; }

    // Tiles are claimed in order, so that neighbours are written together and share cache lines.
    DEVICE u32 claim() const {
        return threadIdx.x == THREADS - WAVE ? atomicAdd(&pass.work.in(context)[pass.level].claimed[WHOLE], 1u) : 0;
    }

    struct Found {
        u32 index;
        Tile tile;
        Word row;
        Slot slot;
    };

    DEVICE Found look_up(u32 index) const {
        Found found{index, {}, 0, {NONE, 0}};
        if (index >= tiles) return found;
        // Tiles with a table row are listed from the front, and whole segments from the back.
        u32 listed = WHOLE ? pass.capacity - 1 - index : index;
        found.tile = SOURCE ? source_tile(pass, index) : pass.tiles.in(context)[listed];
        if (SOURCE && pass.source.offsets.present() && lane <= WAVES)
            found.row = pass.chunk_rows.in(context)[(u64)index * WAVES + lane];
        if (merged && lane < pass.max_slots) found.slot = pass.slots.in(context)[(u64)index * pass.max_slots + lane];
        return found;
    }

    DEVICE void publish(const Found& found, Turn& turn) const {
        if (SOURCE && lane <= WAVES) turn.rows[lane] = found.row;
        if (SOURCE && lane < MAX_SLOTS) turn.slots[lane] = found.slot;
        if (lane != 0) return;
        u32 skew = WHOLE ? found.tile.begin % ALIGNMENT : 0;
        turn.index = found.index, turn.segment = found.tile.segment;
        turn.begin = found.tile.begin - skew, turn.len = found.tile.len + skew, turn.skew = skew;
    }
};
