// ---- Last kernel of a pass: each tile is sorted in shared memory and written out in runs ----

// Wider values would not fit; they are fetched from their old place, at half a cache sector each.
constexpr bool STAGE_VALUES = sizeof(Value) <= MAX_STAGED_BYTES;

struct Placing {
    union {
        struct {
            Word leads[TILE];
            union {
                alignas(16) u16 counts[WAVES][MAX_BINS];
                Word minors[TILE];
            };
        } indices;
        Value values[STAGE_VALUES ? TILE : 1];
        u16 origins[TILE];
    };
    // Added to a place in the sorted tile, a bin's target gives the place in the output.
    Position targets[MAX_BINS];
    Word first_keys[MAX_SLOTS];
    u32 wave_sums[WAVES];
};
static_assert(CHUNK <= MAX_BINS, "a wave's marks take the place of its counts");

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

// Sets the targets of the first `bins` bins. `slot_of(bin)` gives a bin's segment and table row.
template <class SlotOf>
DEVICE void load_targets(const Context& context, const Pass& pass, Placing& shared, u32 bins, SlotOf slot_of) {
    ROLLED for (u32 first = 0; first < bins; first += 2 * THREADS) {
        Position targets[2];
        UNROLL for (u32 k = 0; k < 2; k++) {
            u32 bin = first + k * THREADS + threadIdx.x, digit = bin & (pass.bins() - 1);
            Slot slot = slot_of(bin < bins ? bin : 0);
            targets[k] = pass.bases.in(context)[((u64)slot.digit << pass.bits) + digit]
                         + counted_before(context, pass, slot.row, digit);
        }
        UNROLL for (u32 k = 0; k < 2; k++) shared.targets[first + k * THREADS + threadIdx.x] = targets[k];
    }
}

// Puts each key's slot where its first digit was, so that slot and second digit read as one digit.
// Returns that digit's width.
DEVICE u32 merge_digits(const Context& context, const Pass& pass, Placing& shared, u32 tile, const Share& share,
                        Word (&keys)[ITEMS]) {
    u32 lane = sk::lane_id(), top = pass.shift + pass.bits;
    Slot own = lane < pass.max_slots ? pass.slots.in(context)[(u64)tile * pass.max_slots + lane] : Slot{NONE, 0};
    u32 taken = sk::count(sk::ballot(own.digit != NONE));
    u8* slot_of = (u8*)shared.indices.counts[threadIdx.x / WAVE];
    if (lane < taken) slot_of[own.digit] = lane;
    if (threadIdx.x < taken) shared.first_keys[lane] = (Word)own.digit << top;
    load_targets(context, pass, shared, taken << pass.bits, [&](u32 bin) { return sk::shuffle(own, bin >> pass.bits); });
    sk::wave_sync();
    EACH_ITEM(i) {
        Word merged = (Word)slot_of[(keys[i] >> top) % MAX_BINS] << top | (keys[i] & (Word)pass.key_mask);
        if (i < share.len) keys[i] = merged;
    }
    sk::wave_sync();
    return pass.bits + (taken > 1 ? highest(taken - 1) + 1 : 0);
}

// One tile on its way through a block.
struct Placer {
    const Context& context;
    const Pass& pass;
    Placing& shared;
    const Tile tile;
    const u32 row;
    const bool merged;

    const bool from_source = merged || pass.level == 0;
    const bool packed = !from_source && pass.from.form == PACKED;
    const bool from_offsets = from_source && pass.source.offsets.present();
    const bool has_minors = !packed && (pass.source.offsets.present() || pass.source.minors.present());
    const bool from_positions = from_source && !pass.source.values.present();
    const u32 shift = packed ? pass.minor_bits : pass.shift, wave = threadIdx.x / WAVE;
    const Share share{tile, from_source};
    u32 bits = pass.bits;
    Word first_row = 0, last_row = 0;
    // Where each of the thread's items stands in the sorted tile.
    u32 ranks[ITEMS];
    // Where each of the thread's entries of the sorted tile goes.
    Position places[ITEMS];

    DEVICE u32 digit(Word lead) const { return (u32)(lead >> shift) & ((1u << bits) - 1); }

    DEVICE const Value* values() const {
        return (from_source ? pass.source.values.in(context) : pass.from.values.in(context)) + tile.begin;
    }

    // Calls `write(item, place in the sorted tile)` for the thread's entries of the sorted tile.
    template <class Write> DEVICE void for_each_sorted(Write write) {
        EACH_STEP(i, (tile.len + THREADS - 1) / THREADS) write(i, i * THREADS + threadIdx.x);
    }

    // Stores `element(place in the sorted tile)` for each entry.
    template <class T, class Element> DEVICE void store(T* array, Element element) {
        i32 left = tile.len - threadIdx.x;
        for_each_sorted([&](u32 i, u32 at) {
            T stored = element(at);
            if ((i32)(i * THREADS) < left) array[places[i]] = stored;
        });
    }

    // Loads the leads and the targets, and sets the tile's other arrays on their way.
    DEVICE void load(Word (&leads)[ITEMS]) {
        if (from_source) {
            const Index* keys = (const Index*)pass.source.keys.in(context) + share.begin;
            EACH_ITEM(i) leads[i] = (i < share.len ? (Word)keys[i * WAVE] : (Word)pass.base - 1) - pass.base;
        } else {
            load_leads(context, pass.from, share, leads);
        }
        if (HAS_VALUES && !from_positions) prefetch(values(), tile.len * sizeof(Value));
        if (from_offsets) {
            const Word* rows = pass.chunk_rows.in(context) + (u64)row * WAVES;
            first_row = rows[wave], last_row = rows[wave + 1];
            Word span = rows[WAVES] - rows[0];
            prefetch(pass.source.offsets.in(context) + rows[0], (span < TILE ? span : TILE) * sizeof(Index));
        } else if (has_minors && from_source) {
            prefetch((const Index*)pass.source.minors.in(context) + tile.begin, tile.len * sizeof(Index));
        } else if (has_minors) {
            prefetch((const Word*)pass.from.minors.in(context) + tile.begin, tile.len * sizeof(Word));
        }
        if (merged) {
            bits = merge_digits(context, pass, shared, row, share, leads);
            return;
        }
        if (threadIdx.x == 0) shared.first_keys[0] = (Word)tile.first_key;
        if (tile.segment != NONE)
            load_targets(context, pass, shared, pass.bins(), [&](u32) { return Slot{tile.segment, row}; });
    }

    // Ranks the items and puts their leads in order. Items past the end get ranks past the end.
    DEVICE void sort_leads(const Word (&leads)[ITEMS]) {
        u32 bins = 1u << bits;
        u16* counts = shared.indices.counts[wave];
        ROLLED for (u32 at = sk::lane_id(); at * 8 < bins; at += WAVE) ((Pairs*)counts)[at] = Pairs{};
        sk::wave_sync();
        if (bits <= 8) rank_in_wave<8>(leads, shift, bins - 1, share.steps, counts, ranks);
        else rank_in_wave<MAX_BITS>(leads, shift, bins - 1, share.steps, counts, ranks);
        __syncthreads();
        Bins starts = scan_counts(shared.indices.counts, bins, shared.wave_sums);
        if (tile.segment != NONE && threadIdx.x * OWN_BINS < bins) {
            UNROLL for (u32 k = 0; k < OWN_BINS; k++) shared.targets[threadIdx.x * OWN_BINS + k] -= (u16)(starts >> 16 * k);
        }
        __syncthreads();
        EACH_STEP(i, share.steps) ranks[i] += counts[digit(leads[i])];
        EACH_STEP(i, share.steps) shared.indices.leads[ranks[i]] = leads[i];
    }

    // A whole segment's offsets are where the first wave's items of each digit start.
    DEVICE void write_offsets() {
        Index* offsets = pass.to.offsets.in(context) + tile.first_key;
        u64 left = pass.key_bound - tile.first_key;
        ROLLED for (u32 bin = threadIdx.x; bin < (left < pass.bins() ? (u32)left : pass.bins()); bin += THREADS)
            offsets[bin] = (Index)tile.begin + pass.base + shared.indices.counts[0][bin];
    }

    DEVICE void sort_minors() {
        Word minors[ITEMS];
        if (from_offsets) {
            Index begin = (Index)tile.begin + wave * CHUNK + pass.base;
            find_rows(pass.source.offsets.in(context), begin, first_row, last_row, shared.indices.counts[wave], minors);
        } else if (from_source) {
            const Index* stored = (const Index*)pass.source.minors.in(context);
            load_checked(context, pass, stored, pass.minor_bound, BAD_MINOR, share, minors);
        } else {
            load_words((const Word*)pass.from.minors.in(context), share, minors);
        }
        __syncthreads();
        EACH_STEP(i, share.steps) shared.indices.minors[ranks[i]] = minors[i];
    }

    DEVICE void write_indices() {
        const Word *leads = shared.indices.leads, *minors = shared.indices.minors;
        if (tile.segment == NONE) for_each_sorted([&](u32 i, u32 at) { places[i] = (Position)tile.begin + at; });
        else for_each_sorted([&](u32 i, u32 at) { places[i] = shared.targets[digit(leads[at])] + at; });

        u8 *to_keys = pass.to.keys.in(context), *to_minors = pass.to.minors.in(context);
        if (pass.to.form == PACKED) {
            store((Word*)to_minors, [&](u32 at) { return leads[at] << pass.minor_bits | minors[at]; });
        } else if (pass.to.form != STORED) {
            if (pass.to.form == SHORT_KEYS) store((u16*)to_keys, [&](u32 at) { return (u16)leads[at]; });
            else store((Word*)to_keys, [&](u32 at) { return leads[at]; });
            if (has_minors) store((Word*)to_minors, [&](u32 at) { return minors[at]; });
        } else {
            if (pass.to.keys.present()) store((Index*)to_keys, [&](u32 at) {
                Word low = leads[at] >> (packed ? shift : 0) & (Word)pass.key_mask;
                return (Index)(shared.first_keys[digit(leads[at]) >> pass.bits] | low) + pass.base;
            });
            const Word* holders = packed ? leads : minors;
            Word mask = packed ? ((Word)1 << shift) - 1 : ~(Word)0;
            if (packed || has_minors) store((Index*)to_minors, [&](u32 at) { return (Index)(holders[at] & mask) + pass.base; });
        }
    }

    // The value that stands for a position, where the caller asked for those.
    DEVICE Value numbered(u64 position) const {
        Value value{};
        value.parts[0] = position + pass.base;
        if constexpr (sizeof(Value) == 8) value.parts[sizeof(Value) / 8] = (position + pass.base) >> 32;
        return value;
    }

    DEVICE void move_values() {
        const Value* from = values();
        if (!STAGE_VALUES) {
            __syncthreads();
            EACH_STEP(i, share.steps) shared.origins[ranks[i]] = i < share.len ? share.first + i * WAVE : 0;
        } else if (from_positions) {
            __syncthreads();
            EACH_STEP(i, share.steps) shared.values[ranks[i]] = numbered(share.begin + i * WAVE);
        } else {
            // As many at a time as there are registers for.
            constexpr u32 AT_ONCE = sizeof(Value) > 4 ? 8 : ITEMS;
            from += share.first;
            UNROLL for (u32 first = 0; first < ITEMS; first += AT_ONCE) {
                Value own[AT_ONCE];
                UNROLL for (u32 i = first; i < first + AT_ONCE; i++) own[i - first] = i < share.len ? from[i * WAVE] : Value{};
                if (first == 0) __syncthreads();
                UNROLL for (u32 i = first; i < first + AT_ONCE && i / BATCH * BATCH < share.steps; i++)
                    shared.values[ranks[i]] = own[i - first];
            }
        }
        __syncthreads();
        const Value* __restrict__ unsorted = values();
        store(pass.to.values.in(context), [&](u32 at) {
            Value value = STAGE_VALUES ? shared.values[at] : unsorted[at < tile.len ? shared.origins[at] : 0];
            if (sizeof(Value) >= 8) value.parts[sizeof(Value) / sizeof(value.parts[0]) - 1] ^= pass.sign_flip;
            return value;
        });
    }

    DEVICE void place() {
        Word leads[ITEMS];
        load(leads);
        sort_leads(leads);
        if (tile.segment == NONE && pass.to.offsets.present()) write_offsets();
        if (has_minors) sort_minors();
        __syncthreads();
        write_indices();
        if (HAS_VALUES) move_values();
    }
};

#ifdef __CUDACC_RTC__
#define PLACE_BOUNDS __launch_bounds__(THREADS, PLACE_BLOCKS)
#else
#define PLACE_BOUNDS __launch_bounds__(THREADS)
#endif

extern "C" __global__ void PLACE_BOUNDS sort_place(Context context, Pass pass) {
    __shared__ Placing shared;
    const Work* works = pass.work.in(context);
    Work work = works[pass.level];
    bool linking = pass.level == 0 && pass.max_slots && works[1].merged;
    if (block_sees_fault(context)) return;
    if (linking) return link_slots(context, pass);

    bool from_source = pass.level == 0 || work.merged;
    u32 tiles = from_source ? pass.source_tiles : work.rows + work.whole_tiles;
    for (u32 index = blockIdx.x; index < tiles; index += gridDim.x) {
        // Tiles with a table row are listed from the front, and whole segments from the back.
        u32 row = from_source || index < work.rows ? index : pass.capacity - 1 - (index - work.rows);
        Tile tile = from_source ? source_tile(pass, row) : pass.tiles.in(context)[row];
        Placer{context, pass, shared, tile, row, work.merged != 0}.place();
        if (index + gridDim.x < tiles) __syncthreads();
    }
}
