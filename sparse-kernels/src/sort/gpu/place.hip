// ---- Last kernel of a pass: each tile is sorted in shared memory and written out in runs ----
//
// A block stays for many tiles. It loads the next one into registers while it writes the last one out.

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

struct Placing {
    Turn turns[2];
    Word first_key;
    u32 wave_sums[WAVES];
    alignas(128) Indices indices[TILE];
    Value values[HAS_VALUES ? TILE : 16];
    // Before its counts, a wave keeps here its marks and then its table of flips.
    alignas(16) u16 counts[WAVES][MAX_BINS];
    // Added to a place in the sorted tile, a bin's target gives the place in the output.
    Position targets[MAX_BINS];
};
static_assert(sizeof(Placing) <= PLACE_SHARED_BYTES && 2 * CHUNK <= MAX_BINS, "all fits");

// In place of a first pass that is merged with the second: gives each slot its row in that table.
DEVICE void link_slots(const Context& context, const Pass& pass) {
    u32 slots = pass.source_tiles * pass.max_slots;
    for (u64 index = (u64)blockIdx.x * THREADS + threadIdx.x; index < slots; index += (u64)gridDim.x * THREADS) {
        Slot& slot = pass.slots.in(context)[index];
        if (slot.digit == NONE) continue;
        u32 row = pass.next_segments.in(context)[slot.digit].first_row
                  + (u32)counted_before(context, pass, (u32)index / pass.max_slots, pass.bins() + slot.digit);
        slot.row = row;
        pass.next_tiles.in(context)[row].segment = (u32)index;
    }
}

// Where tiles come from. Each kind is compiled on its own, without what only the others need.
enum Kind { SOURCE_TILES, PARTS_OF_SEGMENTS, WHOLE_SEGMENTS };

template <Kind KIND> struct Placer {
    static constexpr bool SOURCE = KIND == SOURCE_TILES, WHOLE = KIND == WHOLE_SEGMENTS;
    const Context& context;
    const Pass& pass;
    Placing& shared;
    const u32 tiles;
    const bool merged;

    const u32 wave = first_lanes(threadIdx.x / WAVE), lane = sk::lane_id();
    const Entries& from = SOURCE ? pass.source : pass.from;
    const bool from_offsets = SOURCE && from.offsets.present();
    const bool packed = !SOURCE && from.form == PACKED;

    // This thread's items: as they were loaded, and then counted from zero.
    Word keys[ITEMS];
    Index minors[ITEMS];
    Value values[ITEMS];

    // Most tiles are full, but whole segments are not, and are shared out evenly.
    DEVICE Share share_of(const Turn& turn) const {
        u32 len = first_lanes(turn.len), pairs = WHOLE ? (len + 2 * WAVE - 1) / (2 * WAVE) : WAVES * ITEMS / 2;
        u32 first = (pairs * wave + WAVES - 1) / WAVES * 2 * WAVE, end = (pairs * (wave + 1) + WAVES - 1) / WAVES * 2 * WAVE;
        u32 steps = WHOLE ? (end - first) / WAVE : ITEMS;
        return {first, (end < len ? end : len) - (first < len ? first : len), steps};
    }

    // One wave looks a turn up, each lane its own part.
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
        found.tile = SOURCE ? source_tile(pass, index) : pass.tiles.in(context)[WHOLE ? pass.capacity - 1 - index : index];
        if (from_offsets && lane <= WAVES) found.row = pass.chunk_rows.in(context)[(u64)index * WAVES + lane];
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

    // The value that stands for a position, where the caller asked for those.
    DEVICE Value numbered(u64 position) const {
        Value value{};
        value.parts[0] = position + pass.base;
        if constexpr (sizeof(Value) == 8) value.parts[sizeof(Value) / 8] = (position + pass.base) >> 32;
        return value;
    }

    // Keys past the end come to all ones, which sorts them last.
    DEVICE void load_indices(const Turn& turn, Share share) {
        Position first = turn.begin + share.first;
        if (SOURCE) load_items((const Index*)from.keys.in(context) + first, share, (Word)pass.base - 1, keys);
        else if (from.form == SHORT_KEYS) load_items((const u16*)from.keys.in(context) + first, share, ~(Word)0, keys);
        else load_items(long_leads(context, pass) + first, share, ~(Word)0, keys);

        if (from_offsets) load_starts(from.offsets.in(context), {turn.rows[wave], turn.rows[wave + 1]}, minors);
        else if (packed || !HAS_MINORS) return;
        else if (SOURCE) load_items((const Index*)from.minors.in(context) + first, share, (Index)pass.base, minors);
        else load_items((const Word*)from.minors.in(context) + first, share, (Index)0, minors);
    }

    DEVICE void load_values(const Turn& turn, Share share) {
        Position first = turn.begin + share.first;
        if (SOURCE && !from.values.present()) {
            EACH_ITEM(i) values[i] = numbered(first + i * WAVE + lane);
        } else if (HAS_VALUES) {
            load_items(from.values.in(context) + first, share, Value{}, values);
        }
    }

    // Turns what was loaded into keys and minor indices.
    DEVICE void decode(const Turn& turn, Share share) {
        if (SOURCE) {
            EACH_ITEM(i) keys[i] -= pass.base;
        }
        if (from_offsets) {
            Index first = (Index)turn.begin + share.first + pass.base;
            find_rows(from.offsets.in(context), first, {turn.rows[wave], turn.rows[wave + 1]}, (u32*)shared.counts[wave], minors);
        } else if (SOURCE && HAS_MINORS) {
            Checker checker{pass.base};
            EACH_ITEM(i) minors[i] = checker(minors[i]);
            if (lane < share.len) checker.report(context, pass, BAD_MINOR, pass.minor_bound);
        } else if (packed) {
            EACH_STEP(i, share) minors[i] = keys[i] & (((Word)1 << pass.minor_bits) - 1), keys[i] >>= pass.minor_bits;
        }
        if (WHOLE && threadIdx.x < turn.skew) keys[0] = 0;
    }

    // Puts each key's slot where its first digit was, so that slot and second digit read as one digit.
    // Returns the bits that the slot takes.
    DEVICE u32 merge_digits(const Turn& turn) {
        Digit first{pass.shift + pass.bits, MAX_BITS};
        u16* flips = shared.counts[wave];
        u32 own = lane < MAX_SLOTS ? turn.slots[lane].digit : NONE;
        if (own != NONE) flips[own] = own ^ lane;
        // No key shares the padding's first digit, since that digit is narrower than MAX_BITS.
        if (lane == 0) flips[first.of(~(Word)0)] = 0;
        u32 taken = sk::count(sk::ballot(own != NONE));
        sk::wave_sync();
        EACH_ITEM(i) keys[i] ^= (Word)flips[first.of(keys[i])] << first.shift;
        return taken > 1 ? highest(taken - 1) + 1 : 0;
    }

    // The terms of a thread's targets.
    struct Terms {
        Targets bases, groups;
        Bins tiles;
    };

    DEVICE Terms load_terms(const Turn& turn, Digit digit) const {
        Terms terms{};
        u32 bin = threadIdx.x * OWN_BINS, column = bin & (pass.bins() - 1);
        if (WHOLE || bin >= digit.bins()) return terms;
        Slot found = merged ? turn.slots[bin >> pass.bits] : Slot{turn.segment, turn.index};
        if (found.digit == NONE) return terms;
        terms.bases = *(const Targets*)&pass.bases.in(context)[((u64)found.digit << pass.bits) + column];
        if (found.row == 0) return terms;
        u32 above = found.row - 1;
        terms.groups = *(const Targets*)&pass.group_counts.in(context)[(u64)(above / GROUP) * pass.table_width + column];
        terms.tiles = *(const Bins*)&pass.tile_counts.in(context)[(u64)above * pass.table_width + column];
        return terms;
    }

    // A bin starts where the first wave's items of it do.
    DEVICE void set_targets(const Terms& terms) const {
        if (THREADS * OWN_BINS > MAX_BINS && threadIdx.x * OWN_BINS >= MAX_BINS) return;
        Bins starts = ((const Bins*)shared.counts[0])[threadIdx.x];
        Targets targets;
        UNROLL for (u32 k = 0; k < OWN_BINS; k++)
            targets.of[k] = terms.bases.of[k] + terms.groups.of[k] + (u16)(terms.tiles >> 16 * k) - (u16)(starts >> 16 * k);
        ((Targets*)shared.targets)[threadIdx.x] = targets;
    }

    DEVICE void write_offsets(const Turn& turn) const {
        Word first_key = (Word)turn.segment << pass.bits, left = (Word)pass.key_bound - first_key;
        Index *offsets = pass.to.offsets.in(context) + first_key, begin = turn.begin + pass.base;
        ROLLED for (u32 bin = threadIdx.x; bin < (left < pass.bins() ? (u32)left : pass.bins()); bin += THREADS)
            offsets[bin] = begin + (bin ? shared.counts[0][bin] : turn.skew);
    }

    // Writing part of a cache sector costs several times as much as writing all of it. So the waves'
    // windows on the sorted tile overlap, and each writes the sectors that lie wholly within it.
    static constexpr u32 OVERLAP = WHOLE ? 0 : SECTOR - 1, WINDOW = WAVE - OVERLAP, STRIDE = WINDOW * WAVES;

    // Writes this lane's entry of N windows, the first of them at `at`.
    template <u32 N, class Store> DEVICE void write_windows(Position begin, Digit digit, u32 at, Store store) const {
        Indices indices[N];
        Value moved[N];
        Position places[N];
        UNROLL for (u32 i = 0; i < N; i++) {
            indices[i] = (shared.indices + at)[i * STRIDE];
            if (HAS_VALUES) moved[i] = (shared.values + at)[i * STRIDE];
            places[i] = (WHOLE ? begin : shared.targets[digit.of(indices[i].key)]) + at + i * STRIDE;
        }
        UNROLL for (u32 i = 0; i < N; i++) {
            if (sizeof(Value) >= 8) moved[i].parts[sizeof(Value) / sizeof(moved[i].parts[0]) - 1] ^= pass.sign_flip;
            if (!WHOLE && lane - ((u32)places[i] & OVERLAP) >= WINDOW) continue;
            store(places[i], indices[i], moved[i]);
        }
    }

    // Writes the sorted tile's values, and has `store(place, indices)` write the rest.
    template <class Store> DEVICE void write(const Turn& turn, Digit digit, Store store) const {
        constexpr u32 AT_ONCE = 3;
        u32 skew = WHOLE ? turn.skew : 0, len = first_lanes(turn.len), first = wave * WINDOW, own = lane - OVERLAP;
        Position begin = turn.begin;
        Value* to_values = pass.to.values.in(context);
        auto store_all = [&](Position to, Indices entry, Value value) {
            store(to, entry);
            if (HAS_VALUES) to_values[to] = value;
        };
        ROLLED while (first < len + OVERLAP) {
            if (first >= STRIDE && first + (AT_ONCE - 1) * STRIDE + WINDOW <= len) {
                write_windows<AT_ONCE>(begin, digit, first + own, store_all);
                first += AT_ONCE * STRIDE;
            } else {
                if (first + own - skew < len - skew) write_windows<1>(begin, digit, first + own, store_all);
                first += STRIDE;
            }
        }
    }

    // Writes the keys and minor indices as the caller holds them.
    DEVICE void write_stored(const Turn& turn, Digit digit) const {
        Index *to_keys = (Index*)pass.to.keys.in(context), *to_minors = (Index*)pass.to.minors.in(context);
        if (!pass.to.keys.present())
            return write(turn, digit, [&](Position to, Indices entry) { to_minors[to] = (Index)entry.minor + pass.base; });
        auto write_both = [&](Position to, Word key, Word minor) {
            to_keys[to] = (Index)key + pass.base;
            if (HAS_MINORS) to_minors[to] = (Index)minor + pass.base;
        };
        if (SOURCE && merged)
            return write(turn, digit, [&](Position to, Indices entry) {
                u32 slot = entry.key >> pass.bits;
                write_both(to, entry.key ^ (slot ^ turn.slots[slot].digit) << pass.bits, entry.minor);
            });
        Word first_key = SOURCE ? 0 : WHOLE ? (Word)turn.segment << pass.bits : shared.first_key;
        write(turn, digit, [&](Position to, Indices entry) {
            write_both(to, SOURCE ? entry.key : first_key + (entry.key & (pass.bins() - 1)), entry.minor);
        });
    }

    template <class Key> DEVICE void write_apart(const Turn& turn, Digit digit) const {
        Key* to_keys = (Key*)pass.to.keys.in(context);
        Word* to_minors = (Word*)pass.to.minors.in(context);
        write(turn, digit, [&](Position to, Indices entry) {
            to_keys[to] = (Key)entry.key;
            if (HAS_MINORS) to_minors[to] = entry.minor;
        });
    }

    DEVICE void write_tile(const Turn& turn, Digit digit) const {
        if (WHOLE || pass.to.form == STORED) return write_stored(turn, digit);
        if (pass.to.form == SHORT_KEYS) return write_apart<u16>(turn, digit);
        if (pass.to.form == LONG_KEYS) return write_apart<Word>(turn, digit);
        Word* words = (Word*)pass.to.minors.in(context);
        write(turn, digit, [&](Position to, Indices entry) { words[to] = entry.key << pass.minor_bits | entry.minor; });
    }

    // Tiles are claimed in order, so that neighbours are written together and share cache lines.
    DEVICE u32 claim() const {
        return threadIdx.x == THREADS - WAVE ? atomicAdd(&pass.work.in(context)[pass.level].claimed[WHOLE], 1u) : 0;
    }

    // A wave can wait only for all its loads at once, so each is used before the next are started.
    DEVICE void run() {
        if (blockIdx.x >= tiles) return;
        EACH_ITEM(i) keys[i] = minors[i] = 0, values[i] = {};
        bool scout = wave == WAVES - 1;
        __syncthreads();
        if (scout) publish(look_up(blockIdx.x), shared.turns[0]);
        __syncthreads();
        u32 claimed = claim();
        Share share = share_of(shared.turns[0]);
        load_indices(shared.turns[0], share);
        for (u32 side = 0; first_lanes(shared.turns[side].index) < tiles; side ^= 1) {
            const Turn& turn = shared.turns[side];
            Turn& next = shared.turns[side ^ 1];
            claimed = first_lanes(claimed);
            decode(turn, share);
            Digit digit{pass.shift, pass.bits + (merged ? merge_digits(turn) : 0)};
            Found found = look_up(scout ? gridDim.x + claimed : NONE);
            Terms terms = load_terms(turn, digit);
            Word first_key = SOURCE || WHOLE ? 0 : (Word)pass.segments.in(context)[turn.segment].first_key;
            load_values(turn, share);
            u16* counts = shared.counts[wave];
            u32 ranks[ITEMS] = {};
            rank_in_wave(keys, share, digit, counts, ranks);
            __syncthreads();

            if (scout) publish(found, next);
            if (KIND == PARTS_OF_SEGMENTS && threadIdx.x == 0) shared.first_key = first_key;
            scan_counts(shared.counts, digit.bins(), shared.wave_sums);
            __syncthreads();

            EACH_ITEM(i) ranks[i] += counts[digit.of(keys[i])];
            EACH_STEP(i, share) {
                shared.indices[ranks[i]] = {keys[i], (Word)minors[i]};
                if (HAS_VALUES) shared.values[ranks[i]] = values[i];
            }
            if (!WHOLE) set_targets(terms);
            else if (pass.to.offsets.present()) write_offsets(turn);
            share = share_of(next);
            claimed = claim();
            load_indices(next, share);
            __syncthreads();

            write_tile(turn, digit);
        }
    }
};

extern "C" __global__ void BOUNDS(THREADS, PLACE_BLOCKS) sort_place(Context context, Pass pass) {
    extern __shared__ Vector<u32> memory[];
    Placing& shared = *(Placing*)memory;
    const Work* works = pass.work.in(context);
    u32 rows = works[pass.level].rows, whole_tiles = works[pass.level].whole_tiles;
    bool merged = pass.level < 2 && pass.max_slots && works[1].merged;
    if (block_sees_fault(context) || pass.len == 0) return;
    if (merged && pass.level == 0) return link_slots(context, pass);
    if (merged || pass.level == 0) return Placer<SOURCE_TILES>{context, pass, shared, pass.source_tiles, merged}.run();
    Placer<PARTS_OF_SEGMENTS>{context, pass, shared, rows, false}.run();
    Placer<WHOLE_SEGMENTS>{context, pass, shared, whole_tiles, false}.run();
}
