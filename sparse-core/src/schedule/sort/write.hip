// ---- From a sorted tile to the output ----
//
// The sorted tile in shared memory is a run of entries for each digit. Entry `at`, with digit d, goes to
// `targets[d] + at`, where
//
//     targets[d] = bases[segment][d] + entries with d in earlier table rows - start of d's run in the tile
//
// Neighbouring lanes take neighbouring entries, so each run is written with wide accesses. If the run of d
// starts at 40 in the tile and belongs at 1000, its target is 960, and entry 43 goes to 1003.
// A whole segment stays where it is, and needs no targets.
//
// Between passes the keys are written in the narrowest form that holds their remaining bits.

template <Kind KIND> struct Writer : Block {
    static constexpr bool SOURCE = KIND == SOURCE_TILES, WHOLE = KIND == WHOLE_SEGMENTS;

    // The terms of the targets of a thread's bins, which are added only once they have all arrived.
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
        u64 width = pass.table_width;
        terms.groups = *(const Targets*)&pass.group_counts.in(context)[above / GROUP * width + column];
        terms.tiles = *(const Bins*)&pass.tile_counts.in(context)[above * width + column];
        return terms;
    }

    // A run's first sector is shared with the tile before, and the cache must read a sector of which
    // only a part is written. NVIDIA's does that much faster if it is asked ahead.
    DEVICE void prefetch_seam(Position place) const {
        auto fetch = [&](const void* array, u32 bytes) {
            u64 address = (u64)array + (u64)place * bytes;
            if (address % (4 * SECTOR)) sk::prefetch(address);
        };
        const Entries& to = pass.to;
        u32 key_bytes = to.form == STORED ? sizeof(Index) : to.form == SHORT_KEYS ? 2 : 4;
        if (to.form != PACKED && to.keys.present()) fetch(to.keys.in(context), key_bytes);
        if (HAS_MINORS) fetch(to.minors.in(context), to.form == STORED ? sizeof(Index) : sizeof(Word));
        if (HAS_VALUES) fetch(to.values.in(context), sizeof(Value));
    }

    // A bin starts where the first wave's items of it do.
    DEVICE void set_targets(const Terms& terms, const Turn& turn, Digit digit) const {
        Bins starts = ((const Bins*)shared.counts[0])[threadIdx.x];
        auto field = [](Bins bins, u32 k) { return (u32)(u16)(bins >> 16 * k); };
        Targets targets;
        UNROLL for (u32 k = 0; k < OWN_BINS; k++)
            targets.of[k] = terms.bases.of[k] + terms.groups.of[k] + field(terms.tiles, k) - field(starts, k);
        ((Targets*)shared.targets)[threadIdx.x] = targets;

        u32 next_bin = (threadIdx.x + 1) * OWN_BINS;
        if (next_bin > digit.bins()) return;
        Bins ends = starts >> 16 | (Bins)(next_bin < digit.bins() ? shared.counts[0][next_bin] : TILE) << 48;
        UNROLL for (u32 k = 0; k < OWN_BINS; k++) {
            u32 start = field(starts, k);
            if (start < field(ends, k) && start < turn.len) prefetch_seam(targets.of[k] + start);
        }
    }

    DEVICE void write_offsets(const Turn& turn) const {
        Word first_key = (Word)turn.segment << pass.bits, left = (Word)pass.key_bound - first_key;
        Index *offsets = pass.to.offsets.in(context) + first_key, begin = turn.begin + pass.base;
        ROLLED for (u32 bin = threadIdx.x; bin < (left < pass.bins() ? (u32)left : pass.bins()); bin += THREADS)
            offsets[bin] = begin + (bin ? shared.counts[0][bin] : turn.skew);
    }

    // A cache sector is slower to write in two parts than at once. So the waves' windows on the sorted
    // tile overlap, and each writes the sectors that lie wholly within it.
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
            return write(turn, digit, [&](Position to, Indices entry) {
                if (HAS_MINORS) to_minors[to] = (Index)entry.minor + pass.base;
            });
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
        if (pass.to.form == LONG_KEYS) return write_apart<u32>(turn, digit);
        Word* words = (Word*)pass.to.minors.in(context);
        write(turn, digit, [&](Position to, Indices entry) { words[to] = entry.key << pass.minor_bits | entry.minor; });
    }
};
