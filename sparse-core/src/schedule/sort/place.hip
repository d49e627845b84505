// ---- Last kernel of a pass: each tile is sorted in shared memory and written out in runs ----
//
// For each of its tiles, a block
//
// 1. decodes the keys that it loaded during the tile before (items.hip), and starts loading the values;
// 2. ranks each entry among its wave's entries with the same digit (rank.hip);
// 3. scans the waves' counts, which with the ranks gives each entry's place in the sorted tile;
// 4. stores the entries at those places in shared memory, and starts loading the next tile's keys;
// 5. writes the sorted tile to the output (write.hip).
//
// Barriers follow steps 2, 3 and 4. No block waits for another: the earlier kernels of the pass have
// fixed where every tile's runs go.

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

// A tile that is a whole segment writes that segment's offsets. With no entries at all, no tile can be loaded.
DEVICE void write_empty_offsets(const Context& context, const Pass& pass) {
    for (u64 key = (u64)blockIdx.x * THREADS + threadIdx.x; key < pass.key_bound; key += (u64)gridDim.x * THREADS)
        pass.to.offsets.in(context)[key] = (Index)pass.base;
}

// A block stays for many tiles, and loads the next one while it writes the last one out. A wave can
// wait only for all its loads at once, so each batch of them is used before the next is started.
template <Kind KIND> DEVICE void place_tiles(const Block& block) {
    if (blockIdx.x >= block.tiles) return;
    const Pass& pass = block.pass;
    Placing& shared = block.shared;
    u16* counts = shared.counts[block.wave];
    Scout<KIND> scout{block};
    Items<KIND> items{block};
    Writer<KIND> writer{block};

    __syncthreads();
    if (scout.on_duty()) scout.publish(scout.look_up(blockIdx.x), shared.turns[0]);
    __syncthreads();
    u32 claimed = scout.claim();
    Share share = items.share_of(shared.turns[0]);
    items.load_indices(shared.turns[0], share);

    for (u32 side = 0; first_lanes(shared.turns[side].index) < block.tiles; side ^= 1) {
        const Turn& turn = shared.turns[side];
        Turn& next = shared.turns[side ^ 1];
        claimed = first_lanes(claimed);
        items.decode(turn, share);
        Digit digit{pass.shift, pass.bits + (block.merged ? items.merge_digits(turn) : 0)};

        // These loads arrive during the ranking.
        auto found = scout.look_up(scout.on_duty() ? gridDim.x + claimed : NONE);
        auto terms = writer.load_terms(turn, digit);
        Word first_key = KIND == PARTS_OF_SEGMENTS ? (Word)pass.segments.in(block.context)[turn.segment].first_key : 0;
        items.load_values(turn, share);
        u32 ranks[ITEMS] = {};
        rank_in_wave(items.keys, share, digit, counts, ranks);
        __syncthreads();

        if (scout.on_duty()) scout.publish(found, next);
        if (KIND == PARTS_OF_SEGMENTS && threadIdx.x == 0) shared.first_key = first_key;
        scan_counts(shared.counts, digit.bins(), shared.wave_sums);
        __syncthreads();

        EACH_ITEM(i) ranks[i] += counts[digit.of(items.keys[i])];
        EACH_STEP(i, share) {
            shared.indices[ranks[i]] = {items.keys[i], (Word)items.minors[i]};
            if (HAS_VALUES) shared.values[ranks[i]] = items.values[i];
        }
        if (KIND != WHOLE_SEGMENTS) writer.set_targets(terms, turn, digit);
        else if (pass.to.offsets.present()) writer.write_offsets(turn);

        // And these during the writing.
        share = items.share_of(next);
        claimed = scout.claim();
        items.load_indices(next, share);
        __syncthreads();

        writer.write_tile(turn, digit);
    }
}

// The host has defined `PLACED`, the kind of tiles that this program places. It launches each kind that a pass may have.
extern "C" __global__ void BOUNDS(THREADS, RESIDENT_BLOCKS) sort_place(Context context, Pass pass) {
    extern __shared__ Vector<u32> memory[];
    Placing& shared = *(Placing*)memory;
    const Work* works = pass.work.in(context);
    u32 listed = PLACED == WHOLE_SEGMENTS ? works[pass.level].whole_tiles : works[pass.level].rows;
    bool merged = pass.level < 2 && pass.max_slots && works[1].merged;
    pass.take_count();
    if (block_is_called_off(context, pass)) return;
    if (pass.len == 0) {
        if (PLACED == WHOLE_SEGMENTS && pass.to.offsets.present()) write_empty_offsets(context, pass);
        return;
    }
    if constexpr (PLACED != SOURCE_TILES) {
        if (!merged) place_tiles<PLACED>({context, pass, shared, listed, false});
    } else if (merged && pass.level == 0) {
        link_slots(context, pass);
    } else if (merged || pass.level == 0) {
        place_tiles<PLACED>({context, pass, shared, pass.source_tiles, merged});
    }
}
