// ---- A placing thread's entries, from memory to registers ----
//
// Loading and decoding are apart, so that other work can hide the loads' latency. `load_indices` and
// `load_values` only start loads, in whatever form the pass before left the entries. `decode` then takes
// off the base, unpacks keys from minor indices, or finds the rows of a CSR source.
//
// Lanes past a tile's end get a key of all ones, and those before a whole segment's start a key of zero.
// This padding sorts to the two ends of the tile, and is not written.

template <Kind KIND> struct Items : Block {
    static constexpr bool SOURCE = KIND == SOURCE_TILES, WHOLE = KIND == WHOLE_SEGMENTS;
    const Entries& from = SOURCE ? pass.source : pass.from;
    const bool from_offsets = SOURCE && !WINDOW_BITS && from.offsets.present();
    const bool packed = !SOURCE && from.form == PACKED;

    // As they were loaded, and then counted from zero.
    Word keys[ITEMS] = {};
    Index minors[ITEMS] = {};
    Value values[ITEMS] = {};

    // Most tiles are full, but whole segments are not, and are shared out evenly.
    DEVICE Share share_of(const Turn& turn) const {
        u32 len = first_lanes(turn.len), pairs = WHOLE ? (len + 2 * WAVE - 1) / (2 * WAVE) : WAVES * ITEMS / 2;
        u32 first = (pairs * wave + WAVES - 1) / WAVES * 2 * WAVE;
        u32 end = (pairs * (wave + 1) + WAVES - 1) / WAVES * 2 * WAVE;
        u32 steps = WHOLE ? (end - first) / WAVE : ITEMS;
        return {first, (end < len ? end : len) - (first < len ? first : len), steps};
    }

    DEVICE Rows rows_of(const Turn& turn) const { return {turn.rows[wave], turn.rows[wave + 1]}; }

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
        else if (packed) load_items((const Word*)from.minors.in(context) + first, share, ~(Word)0, keys);
        else load_items((const u32*)from.keys.in(context) + first, share, ~(Word)0, keys);

        if (from_offsets) load_starts(from.offsets.in(context), rows_of(turn), minors);
        else if (packed || !HAS_MINORS || (SOURCE && WINDOW_BITS)) return;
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
        if (SOURCE && WINDOW_BITS) {
            // An index is below 2^31, and the signed shift leaves the padding all ones.
            EACH_ITEM(i) minors[i] = keys[i] & ((1u << WINDOW_BITS) - 1), keys[i] = (i32)keys[i] >> WINDOW_BITS;
        } else if (from_offsets) {
            Index first = (Index)turn.begin + share.first + pass.base;
            find_rows(from.offsets.in(context), first, rows_of(turn), (u32*)shared.counts[wave], minors);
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
        return taken > 1 ? sk::highest(taken - 1) + 1 : 0;
    }
};
