// ---- Last kernel of a pass: each tile is sorted in shared memory and written out in runs ----
//
// A block stays for many tiles. It loads the next one into registers while it writes the last one out.
#define WB 2
#define CLAIM 1

struct alignas(2 * sizeof(Word)) Indices {
    Word key, minor;
};

// All that a block must know of a tile before it can load its entries.
struct Turn {
    Position begin;
    // A whole segment is padded in front, by `skew`, to start on a cache line going in and coming out.
    u32 index, segment, len, skew;
    Word rows[WAVES + 1];
    Slot slots[MAX_SLOTS];
};

// `Variant::place_shared_bytes` has this size.
struct Placing {
    Indices indices[TILE];
    Value values[HAS_VALUES ? TILE : 16];
    // Before its counts, a wave keeps here its marks and then its table of flips.
    alignas(16) u16 counts[WAVES][MAX_BINS];
    // Added to a place in the sorted tile, a bin's target gives the place in the output.
    Position targets[MAX_BINS];
    Turn turns[2];
    Word first_key;
    u32 wave_sums[WAVES];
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

// The parts of a target, which are added only once they have all arrived.
struct Target {
    Position base, group;
    u32 tile;
};
constexpr u32 OWN_TARGETS = MAX_BINS / THREADS;

// Places tiles of the caller's arrays, or else tiles that the pass before has listed.
template <bool FROM_SOURCE> struct Placer {
    const Context& context;
    const Pass& pass;
    Placing& shared;
    // How many tiles there are, and how many of the first have a row in the count table.
    const u32 tiles, counted;
    const bool merged;

    const u32 wave = first_lanes(threadIdx.x / WAVE), lane = sk::lane_id();
    const Entries& from = FROM_SOURCE ? pass.source : pass.from;
    const bool from_offsets = FROM_SOURCE && from.offsets.present();
    const bool packed = !FROM_SOURCE && from.form == PACKED;

    // This thread's items: as they were loaded, and then counted from zero.
    Word keys[ITEMS] = {};
    Index minors[ITEMS] = {};
    Value values[ITEMS] = {};

    DEVICE bool whole(const Turn& turn) const { return !FROM_SOURCE && turn.index >= counted; }

    DEVICE u32 chunk_len(const Turn& turn) const {
        i32 left = turn.len - wave * CHUNK;
        return first_lanes(left < 0 ? 0 : left < (i32)CHUNK ? left : CHUNK);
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
        if (!FROM_SOURCE) found.tile = pass.tiles.in(context)[index < counted ? index : pass.capacity - 1 - (index - counted)];
        if (from_offsets && lane <= WAVES) found.row = pass.chunk_rows.in(context)[(u64)index * WAVES + lane];
        if (merged && lane < pass.max_slots) found.slot = pass.slots.in(context)[(u64)index * pass.max_slots + lane];
        return found;
    }

    DEVICE void publish(const Found& found, Turn& turn) const {
        if (FROM_SOURCE && lane <= WAVES) turn.rows[lane] = found.row;
        if (FROM_SOURCE && lane < MAX_SLOTS) turn.slots[lane] = found.slot;
        if (lane != 0) return;
        Tile tile = FROM_SOURCE && found.index < tiles ? source_tile(pass, found.index) : found.tile;
        turn.index = found.index, turn.segment = tile.segment;
        turn.skew = found.index < counted ? 0 : tile.begin % ALIGNMENT;
        turn.begin = tile.begin - turn.skew, turn.len = tile.len + turn.skew;
    }

    // The value that stands for a position, where the caller asked for those.
    DEVICE Value numbered(u64 position) const {
        Value value{};
        value.parts[0] = position + pass.base;
        if constexpr (sizeof(Value) == 8) value.parts[sizeof(Value) / 8] = (position + pass.base) >> 32;
        return value;
    }

    // Starts the loads. Keys past the end come to all ones, which sorts them last.
    DEVICE void load(const Turn& turn) {
        u32 len = chunk_len(turn);
        Position first = turn.begin + wave * CHUNK;
        if (FROM_SOURCE) load_chunk((const Index*)from.keys.in(context) + first, len, (Word)pass.base - 1, keys);
        else if (from.form == SHORT_KEYS) load_chunk((const u16*)from.keys.in(context) + first, len, ~(Word)0, keys);
        else load_chunk(long_leads(context, pass) + first, len, ~(Word)0, keys);

        if (from_offsets) load_starts(from.offsets.in(context), {turn.rows[wave], turn.rows[wave + 1]}, minors);
        else if (packed || !pass.minor_bits) EACH_ITEM(i) minors[i] = 0;
        else if (FROM_SOURCE) load_chunk((const Index*)from.minors.in(context) + first, len, (Index)pass.base, minors);
        else load_chunk((const Word*)from.minors.in(context) + first, len, (Index)0, minors);

        if (FROM_SOURCE && !from.values.present()) {
            EACH_ITEM(i) values[i] = numbered(first + i * WAVE + lane);
        } else if (HAS_VALUES) {
            load_chunk(from.values.in(context) + first, len, Value{}, values);
        }
    }

    // Turns what was loaded into keys and minor indices.
    DEVICE void decode(const Turn& turn) {
        if (FROM_SOURCE) {
            EACH_ITEM(i) keys[i] -= pass.base;
        }
        if (from_offsets) {
            Index first = (Index)turn.begin + wave * CHUNK + pass.base;
            find_rows(from.offsets.in(context), first, {turn.rows[wave], turn.rows[wave + 1]}, (u32*)shared.counts[wave], minors);
        } else if (FROM_SOURCE && pass.minor_bits) {
            Checker checker{pass.base};
            EACH_ITEM(i) minors[i] = checker(minors[i]);
            if (lane < chunk_len(turn)) checker.report(context, pass, BAD_MINOR, pass.minor_bound);
        } else if (packed) {
            EACH_ITEM(i) minors[i] = keys[i] & (((Word)1 << pass.minor_bits) - 1), keys[i] >>= pass.minor_bits;
        }
        if (!FROM_SOURCE && threadIdx.x < turn.skew) keys[0] = 0;
    }

    // Puts each key's slot where its first digit was, so that slot and second digit read as one digit.
    DEVICE void merge_digits(u32 slot_digit) {
        Digit first{pass.shift + pass.bits, MAX_BITS};
        u16* flips = shared.counts[wave];
        if (slot_digit != NONE) flips[slot_digit] = slot_digit ^ lane;
        // No key shares the padding's first digit, since that digit is narrower than MAX_BITS.
        if (lane == 0) flips[first.of(~(Word)0)] = 0;
        sk::wave_sync();
        EACH_ITEM(i) keys[i] ^= (Word)flips[first.of(keys[i])] << first.shift;
        sk::wave_sync();
    }

    DEVICE void load_targets(const Turn& turn, Digit digit, Target (&targets)[OWN_TARGETS]) const {
        UNROLL for (u32 k = 0; k < OWN_TARGETS; k++) {
            targets[k] = {};
            u32 bin = k * THREADS + threadIdx.x, column = bin & (pass.bins() - 1);
            if (whole(turn) || bin >= digit.bins()) continue;
            Slot found{turn.segment, turn.index};
            if (merged) found = turn.slots[bin >> pass.bits];
            if (found.digit == NONE) continue;
            targets[k].base = pass.bases.in(context)[((u64)found.digit << pass.bits) + column];
            if (found.row == 0) continue;
            u32 above = found.row - 1;
            targets[k].group = pass.group_counts.in(context)[(u64)(above >> pass.group_bits) * pass.table_width + column];
            targets[k].tile = pass.tile_counts.in(context)[(u64)above * pass.table_width + column];
        }
    }

    // A bin starts where the first wave's items of it do. For a whole segment that gives the offsets.
    DEVICE void use_starts(const Turn& turn, Digit digit, const Target (&targets)[OWN_TARGETS]) const {
        UNROLL for (u32 k = 0; k < OWN_TARGETS; k++) {
            u32 bin = k * THREADS + threadIdx.x;
            u32 start = shared.counts[0][bin];
            shared.targets[bin] = targets[k].base + targets[k].group + targets[k].tile - start;
            if (whole(turn) && bin < digit.bins() && pass.to.offsets.present()) {
                Word key = (Word)turn.segment << pass.bits | bin;
                if (key < pass.key_bound) pass.to.offsets.in(context)[key] = turn.begin + pass.base + (bin ? start : turn.skew);
            }
        }
    }

    // Writes the sorted tile's values, and has `store(place, indices)` write the rest.
    template <bool WHOLE, class Store> DEVICE void write(const Turn& turn, Digit digit, Store store) const {
        u32 end = turn.len, start = turn.skew;
        Value* to_values = pass.to.values.in(context);
        Position first_place = turn.begin;
        ROLLED for (u32 first = threadIdx.x; first < end; first += WB * THREADS) {
            Indices indices[WB];
            Value moved[WB];
            Position places[WB];
            UNROLL for (u32 i = 0, at = first; i < WB; i++, at += THREADS) {
                indices[i] = shared.indices[at];
                if (HAS_VALUES) moved[i] = shared.values[at];
                places[i] = (WHOLE ? first_place : shared.targets[digit.of(indices[i].key)]) + at;
            }
            UNROLL for (u32 i = 0, at = first; i < WB; i++, at += THREADS) {
                if (at >= end || (WHOLE && at < start)) continue;
                store(places[i], indices[i]);
                if (sizeof(Value) >= 8) moved[i].parts[sizeof(Value) / sizeof(moved[i].parts[0]) - 1] ^= pass.sign_flip;
                if (HAS_VALUES) to_values[places[i]] = moved[i];
            }
        }
    }

    // Writes the keys and minor indices as the caller holds them.
    template <bool WHOLE> DEVICE void write_stored(const Turn& turn, Digit digit) const {
        Index *to_keys = (Index*)pass.to.keys.in(context), *to_minors = (Index*)pass.to.minors.in(context);
        if (!pass.to.keys.present())
            return write<WHOLE>(turn, digit, [&](Position to, Indices entry) { to_minors[to] = (Index)entry.minor + pass.base; });
        Word first_key = FROM_SOURCE ? 0
                         : WHOLE     ? (Word)turn.segment << pass.bits
                                     : shared.first_key;
        write<WHOLE>(turn, digit, [&](Position to, Indices entry) {
            Word key = FROM_SOURCE ? entry.key : first_key + digit.of(entry.key);
            if (merged) key = (Word)turn.slots[key >> pass.bits].digit << pass.bits | (key & (pass.bins() - 1));
            to_keys[to] = (Index)key + pass.base;
            if (pass.minor_bits) to_minors[to] = (Index)entry.minor + pass.base;
        });
    }

    template <class Key> DEVICE void write_apart(const Turn& turn, Digit digit) const {
        Key* to_keys = (Key*)pass.to.keys.in(context);
        Word* to_minors = (Word*)pass.to.minors.in(context);
        write<false>(turn, digit, [&](Position to, Indices entry) {
            to_keys[to] = (Key)entry.key;
            if (pass.minor_bits) to_minors[to] = entry.minor;
        });
    }

    DEVICE void write_tile(const Turn& turn, Digit digit) const {
        if (whole(turn)) return write_stored<true>(turn, digit);
        if (pass.to.form == STORED) return write_stored<false>(turn, digit);
        if (pass.to.form == SHORT_KEYS) return write_apart<u16>(turn, digit);
        if (pass.to.form == LONG_KEYS) return write_apart<Word>(turn, digit);
        Word* words = (Word*)pass.to.minors.in(context);
        write<false>(turn, digit, [&](Position to, Indices entry) { words[to] = entry.key << pass.minor_bits | entry.minor; });
    }

    // Tiles are claimed in order, so that neighbours are written together and share cache lines.
    DEVICE u32 claim(u32 last) const {
        if (!CLAIM) return last;
        return threadIdx.x == THREADS - WAVE ? atomicAdd(&pass.work.in(context)[pass.level].claimed, 1u) : 0;
    }

    // A wave can wait only for all its loads at once, so each is used before the next are started.
    DEVICE void run() {
        bool scout = wave == WAVES - 1;
        if (scout) publish(look_up(blockIdx.x), shared.turns[0]);
        __syncthreads();
        u32 claimed = claim(blockIdx.x);
        load(shared.turns[0]);
        for (u32 side = 0; first_lanes(shared.turns[side].index) < tiles; side ^= 1) {
            const Turn& turn = shared.turns[side];
            Turn& next = shared.turns[side ^ 1];
            bool busy = chunk_len(turn);
            claimed = first_lanes(claimed);
            if (busy) decode(turn);
            Digit digit{pass.shift, pass.bits};
            if (merged) {
                u32 slot_digit = lane < MAX_SLOTS ? turn.slots[lane].digit : NONE;
                u32 taken = sk::count(sk::ballot(slot_digit != NONE));
                digit.bits += taken > 1 ? highest(taken - 1) + 1 : 0;
                if (busy) merge_digits(slot_digit);
            }
            Found found = look_up(scout ? gridDim.x + claimed : NONE);
            Target targets[OWN_TARGETS];
            load_targets(turn, digit, targets);
            Word first_key = FROM_SOURCE || whole(turn) ? 0 : (Word)pass.segments.in(context)[turn.segment].first_key;
            u16* counts = shared.counts[wave];
            u32 ranks[ITEMS] = {};
            clear_counts(counts, digit);
            if (busy) rank_in_wave(keys, digit, counts, ranks);
            __syncthreads();

            if (scout) publish(found, next);
            if (!FROM_SOURCE && threadIdx.x == 0) shared.first_key = first_key;
            scan_counts(shared.counts, digit.bins(), shared.wave_sums);
            __syncthreads();

            if (busy) {
                EACH_ITEM(i) ranks[i] += counts[digit.of(keys[i])];
                EACH_ITEM(i) {
                    shared.indices[ranks[i]] = {keys[i], (Word)minors[i]};
                    if (HAS_VALUES) shared.values[ranks[i]] = values[i];
                }
            }
            use_starts(turn, digit, targets);
            claimed = claim(next.index);
            load(next);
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
    if (merged && pass.level == 0) link_slots(context, pass);
    else if (merged || pass.level == 0) Placer<true>{context, pass, shared, pass.source_tiles, pass.source_tiles, merged}.run();
    else Placer<false>{context, pass, shared, rows + whole_tiles, rows, false}.run();
}
