// ---- Last kernel of a pass: each tile is sorted in shared memory and written out in runs ----

// Wider values would not fit; they are fetched from their old place, at half a cache sector each.
constexpr bool STAGE_VALUES = sizeof(Value) <= MAX_STAGED_BYTES;

typedef Vector<Position, OWN_BINS> Targets;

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
        Word flips_by_digit[MAX_BINS];
    };
    // Added to a place in the sorted tile, a bin's target gives the place in the output.
    alignas(16) Position targets[MAX_BINS];
    // The bits in which a slot's leads differ from its keys.
    Word flips[MAX_SLOTS];
    u32 wave_sums[WAVES], next_tile;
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

// Sets the targets of this thread's bins, which stand for `digit` and the next few in a table row.
DEVICE void load_targets(const Context& context, const Pass& pass, Placing& shared, u32 segment, u32 row, u32 digit) {
    u32 above = row ? row - 1 : 0;
    Targets targets = *(const Targets*)&pass.bases.in(context)[((u64)segment << pass.bits) + digit];
    Targets groups = *(const Targets*)&pass.group_counts.in(context)[(u64)(above >> pass.group_bits) * pass.table_width + digit];
    Bins tiles = *(const Bins*)&pass.tile_counts.in(context)[(u64)above * pass.table_width + digit];
    UNROLL for (u32 k = 0; k < OWN_BINS; k++) targets.of[k] += row ? groups.of[k] + (u16)(tiles >> 16 * k) : 0;
    ((Targets*)shared.targets)[threadIdx.x] = targets;
}

// Puts each key's slot where its first digit was, so that slot and second digit read as one digit.
// Loads that digit's targets, and returns its width.
DEVICE u32 merge_digits(const Context& context, const Pass& pass, Placing& shared, u32 tile, Word (&keys)[ITEMS]) {
    u32 lane = sk::lane_id(), top = pass.shift + pass.bits;
    auto first_digit = [&](Word key) { return (u32)(key >> top) % MAX_BINS; };
    Slot own = lane < pass.max_slots ? pass.slots.in(context)[(u64)tile * pass.max_slots + lane] : Slot{NONE, 0};
    u32 taken = sk::count(sk::ballot(own.digit != NONE));
    if (threadIdx.x < taken) {
        Word flips = (Word)(own.digit ^ lane) << top | (Word)stagger(lane, pass.bits) << pass.shift;
        shared.flips[lane] = shared.flips_by_digit[own.digit] = flips;
    }
    // No key shares the padding's first digit, since that digit is narrower than MAX_BITS.
    if (threadIdx.x == 0) shared.flips_by_digit[first_digit(~(Word)0)] = 0;

    u32 bin = threadIdx.x * OWN_BINS, slot = bin >> pass.bits;
    Slot found = sk::shuffle(own, slot % WAVE);
    if (slot < taken)
        load_targets(context, pass, shared, found.digit, found.row, (bin & (pass.bins() - 1)) ^ stagger(slot, pass.bits));
    __syncthreads();
    EACH_ITEM(i) keys[i] ^= shared.flips_by_digit[first_digit(keys[i])];
    return pass.bits + (taken > 1 ? highest(taken - 1) + 1 : 0);
}

// Where a tile comes from. Each kind is compiled on its own, without what only the others need.
enum Kind { SOURCE_TILE, PART_OF_SEGMENT, WHOLE_SEGMENT };

// One tile on its way through a block.
struct Placer {
    const Context& context;
    const Pass& pass;
    Placing& shared;
    const Kind kind;
    const Tile listed;
    const u32 row;
    const bool merged;

    const bool from_source = kind == SOURCE_TILE, whole = kind == WHOLE_SEGMENT;
    // A whole segment is padded in front to start on a cache line, going in and coming out.
    const u32 skew = whole ? listed.begin % ALIGNMENT : 0;
    const Tile tile{listed.begin - skew, listed.len + skew, listed.segment};
    const bool packed = !from_source && pass.from.form == PACKED;
    const bool from_offsets = from_source && pass.source.offsets.present();
    const bool has_minors = !packed && pass.minor_bits;
    const bool from_positions = from_source && !pass.source.values.present();
    const u32 shift = from_source ? pass.shift : lead_shift(pass), wave = threadIdx.x / WAVE;
    const Share share{tile, from_source};
    u32 bits = pass.bits;
    Word first_row = 0, last_row = 0;
    // Where each of the thread's items stands in the sorted tile.
    u32 ranks[ITEMS] = {};
    // Where each of the thread's entries of the sorted tile goes, unless the tile is `whole`.
    Position places[ITEMS] = {};

    DEVICE u32 digit(Word lead) const { return (u32)(lead >> shift) & ((1u << bits) - 1); }
    DEVICE u32 sorted_steps() const { return from_source ? ITEMS : (tile.len + THREADS - 1) / THREADS; }

    DEVICE const Value* values() const {
        return (from_source ? pass.source.values.in(context) : pass.from.values.in(context)) + tile.begin;
    }

    // Stores `element(place in the sorted tile)` for each entry.
    template <class T, class Element> DEVICE void store(T* array, Element element) {
        i32 left = tile.len - threadIdx.x;
        if (whole) array += tile.begin + threadIdx.x;
        EACH_STEP(i, sorted_steps()) {
            T stored = element(i * THREADS + threadIdx.x);
            if ((i32)(i * THREADS) < left && (i > 0 || threadIdx.x >= skew)) put(array + (whole ? i * THREADS : places[i]), stored, whole);
        }
    }

    DEVICE void prefetch_rest() {
        if (HAS_VALUES && !from_positions) prefetch(values(), tile.len);
        if (has_minors && !from_source) prefetch((const Word*)pass.from.minors.in(context) + tile.begin, tile.len);
        else if (has_minors && !from_offsets) prefetch((const Index*)pass.source.minors.in(context) + tile.begin, tile.len);
    }

    // Loads the leads and the targets, and sets the tile's other arrays on their way.
    DEVICE void load(Word (&leads)[ITEMS]) {
        if (from_source) {
            const Index* keys = (const Index*)pass.source.keys.in(context) + tile.begin;
            load_items(keys, share, (Index)pass.base - 1, [&](u32 i, Index key) { leads[i] = (Word)key; });
        } else if (pass.from.form == SHORT_KEYS) {
            load_words((const u16*)pass.from.keys.in(context) + tile.begin, share, leads);
        } else {
            load_words(long_leads(context, pass) + tile.begin, share, leads);
        }
        if (whole ? PFW == 1 : PF == 1) prefetch_rest();
        if (from_offsets) {
            const Word* rows = pass.chunk_rows.in(context) + (u64)row * WAVES;
            first_row = rows[wave], last_row = rows[wave + 1];
            Word span = rows[WAVES] - rows[0];
            prefetch(pass.source.offsets.in(context) + rows[0], span < TILE ? span : TILE);
        }
        if (from_source) {
            EACH_ITEM(i) leads[i] -= pass.base;
        }
        if (threadIdx.x < skew) leads[0] = 0;
        if (merged) bits = merge_digits(context, pass, shared, row, leads);
        else if (!whole && threadIdx.x * OWN_BINS < pass.bins())
            load_targets(context, pass, shared, tile.segment, row, threadIdx.x * OWN_BINS);
    }

    // Ranks the items and puts their leads in order. Padding keeps its place at either end.
    DEVICE void sort_leads(const Word (&leads)[ITEMS]) {
        u16* counts = shared.indices.counts[wave];
        rank_in_wave(leads, shift, bits, share.steps, counts, ranks);
        if (whole ? PFW == 2 : PF == 2) prefetch_rest();
        __syncthreads();
        scan_counts(shared.indices.counts, 1u << bits, shared.wave_sums, [&](Bins starts) {
            if (whole) return;
            Targets& targets = ((Targets*)shared.targets)[threadIdx.x];
            UNROLL for (u32 k = 0; k < OWN_BINS; k++) targets.of[k] -= (u16)(starts >> 16 * k);
        });
        __syncthreads();
        EACH_STEP(i, share.steps) ranks[i] += counts[digit(leads[i])];
        EACH_STEP(i, share.steps) shared.indices.leads[ranks[i]] = leads[i];
    }

    // A whole segment's offsets are where the first wave's items of each digit start.
    DEVICE void write_offsets() {
        u64 first_key = (u64)tile.segment << pass.bits, left = pass.key_bound - first_key;
        Index* offsets = pass.to.offsets.in(context) + first_key;
        ROLLED for (u32 bin = threadIdx.x; bin < (left < pass.bins() ? (u32)left : pass.bins()); bin += THREADS)
            offsets[bin] = (Index)tile.begin + pass.base + (bin ? shared.indices.counts[0][bin] : skew);
    }

    DEVICE void sort_minors() {
        Word minors[ITEMS] = {};
        if (from_offsets) {
            Index begin = (Index)tile.begin + wave * CHUNK + pass.base;
            find_rows(pass.source.offsets.in(context), begin, first_row, last_row, shared.indices.counts[wave], minors);
        } else if (from_source) {
            const Index* stored = (const Index*)pass.source.minors.in(context) + tile.begin;
            Checker checker{pass.base};
            load_items(stored, share, (Index)pass.base, [&](u32 i, Index minor) { minors[i] = checker(minor); });
            if (share.len) checker.report(context, pass, BAD_MINOR, pass.minor_bound);
        } else {
            load_words((const Word*)pass.from.minors.in(context) + tile.begin, share, minors);
        }
        __syncthreads();
        EACH_STEP(i, share.steps) shared.indices.minors[ranks[i]] = minors[i];
    }

    // Writes the keys and minor indices as the caller holds them.
    DEVICE void write_stored() {
        const Word* leads = shared.indices.leads;
        if (pass.to.keys.present()) {
            Word first_key = whole         ? (Word)tile.segment << pass.bits
                             : from_source ? 0
                                           : (Word)pass.segments.in(context)[tile.segment].first_key;
            store((Index*)pass.to.keys.in(context), [&](u32 at) {
                Word lead = leads[at];
                if (!from_source) return (Index)(first_key + digit(lead)) + pass.base;
                return (Index)(merged ? lead ^ shared.flips[(digit(lead) >> pass.bits) % MAX_SLOTS] : lead) + pass.base;
            });
        }
        if (!pass.minor_bits) return;
        const Word* holders = packed ? leads : shared.indices.minors;
        Word mask = packed ? ((Word)1 << shift) - 1 : ~(Word)0;
        store((Index*)pass.to.minors.in(context), [&](u32 at) { return (Index)(holders[at] & mask) + pass.base; });
    }

    DEVICE void write_indices() {
        const Word *leads = shared.indices.leads, *minors = shared.indices.minors;
        if (!whole) {
            EACH_STEP(i, sorted_steps()) {
                u32 at = i * THREADS + threadIdx.x;
                places[i] = shared.targets[digit(leads[at])] + at;
            }
        }
        if (whole || pass.to.form == STORED) return write_stored();
        u8 *to_keys = pass.to.keys.in(context), *to_minors = pass.to.minors.in(context);
        if (pass.to.form == PACKED)
            return store((Word*)to_minors, [&](u32 at) { return leads[at] << pass.minor_bits | minors[at]; });
        if (pass.to.form == SHORT_KEYS) store((u16*)to_keys, [&](u32 at) { return (u16)leads[at]; });
        else store((Word*)to_keys, [&](u32 at) { return leads[at]; });
        if (has_minors) store((Word*)to_minors, [&](u32 at) { return minors[at]; });
    }

    // The value that stands for a position, where the caller asked for those.
    DEVICE Value numbered(u64 position) const {
        Value value{};
        value.parts[0] = position + pass.base;
        if constexpr (sizeof(Value) == 8) value.parts[sizeof(Value) / 8] = (position + pass.base) >> 32;
        return value;
    }

    DEVICE void move_values() {
        if (!STAGE_VALUES) {
            __syncthreads();
            EACH_STEP(i, share.steps) shared.origins[ranks[i]] = i < share.len ? share.first + i * WAVE : 0;
        } else if (from_positions) {
            __syncthreads();
            EACH_STEP(i, share.steps) shared.values[ranks[i]] = numbered(tile.begin + share.first + i * WAVE);
        } else {
            // As many at a time as there are registers for.
            constexpr u32 AT_ONCE = sizeof(Value) > 4 ? 8 : ITEMS;
            UNROLL for (u32 first = 0; first < ITEMS; first += AT_ONCE) {
                Value own[AT_ONCE] = {};
                load_items<AT_ONCE>(values(), share, Value{}, [&](u32 i, Value value) { own[i - first] = value; }, first);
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

    // Places the tile, and returns the number of the block's next one.
    DEVICE u32 place() {
        Word leads[ITEMS] = {};
        load(leads);
        sort_leads(leads);
        if (whole && pass.to.offsets.present()) write_offsets();
        if (has_minors) sort_minors();
        __syncthreads();
        write_indices();
        // Claimed late, so that neighbouring tiles are placed together and share their cache lines.
        u32 claimed = threadIdx.x == 0 ? atomicAdd(&pass.work.in(context)[pass.level].claimed, 1u) : 0;
        if (HAS_VALUES) move_values();
        if (threadIdx.x == 0) shared.next_tile = gridDim.x + claimed;
        __syncthreads();
        return first_lanes(shared.next_tile);
    }
};

extern "C" __global__ void BOUNDS(PLACE_BLOCKS) sort_place(Context context, Pass pass) {
    __shared__ Placing shared;
    const Work* works = pass.work.in(context);
    u32 rows = works[pass.level].rows, whole_tiles = works[pass.level].whole_tiles;
    bool merged = pass.level < 2 && pass.max_slots && works[1].merged;
    if (block_sees_fault(context) || pass.len == 0) return;
    if (merged && pass.level == 0) return link_slots(context, pass);

    u32 index = blockIdx.x;
    if (merged || pass.level == 0) {
        while (index < pass.source_tiles)
            index = Placer{context, pass, shared, SOURCE_TILE, source_tile(pass, index), index, merged}.place();
        return;
    }
    // Tiles with a table row are listed from the front, and whole segments from the back.
    const Tile* tiles = pass.tiles.in(context);
    while (index < rows) index = Placer{context, pass, shared, PART_OF_SEGMENT, tiles[index], index, false}.place();
    while (index < rows + whole_tiles)
        index = Placer{context, pass, shared, WHOLE_SEGMENT, tiles[pass.capacity - 1 - (index - rows)], 0, false}.place();
}
