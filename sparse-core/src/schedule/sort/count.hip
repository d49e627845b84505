// ---- First kernel of a pass: how many entries of each tile have each digit ----
//
// The table has a row for each tile. A block takes a group of rows, a wave for each, and writes their
// running sums to `tile_counts` and their total to `group_counts`.
// The running sums fit 16 bits, which keeps the table small, and only the totals need a further scan:
//
//     entries with digit d in tiles 0..=t = scanned group_counts[t / GROUP][d] + tile_counts[t][d]
//
// A wave counts by atomics in its own shared memory. The first pass also checks the keys, and tries to
// count for the second: `count_slots` gives each first digit of the tile a slot, and counts by slot and
// second digit. A tile with too many first digits is "crowded". If none is, the passes are merged, and
// the second one only copies those counts into its table (`gather_groups`).
//
// For a CSR source, the first `survey_blocks` blocks check the offsets instead (rows.hip).

// One wave's shared memory.
struct alignas(16) Counting {
    u32 counts[MAX_BINS];
    // For a first digit: one more than its slot, or zero.
    u8 slot_of[MAX_BINS];
};

// What a lane loads at once: `len` elements of a tile, and then copies of the tile's first.
template <class T> struct Batch {
    static constexpr u32 SIZE = sizeof(T) < 8 ? 16 : 8;
    T of[SIZE];
    u32 len;
};
#define EACH_OF(i, batch) UNROLL for (u32 i = 0; i < batch.SIZE; i++)

// Calls `visit(batch)` on a tile's elements, in no order, until it returns false.
template <class T, class Visit> DEVICE bool each_batch(const T* array, const Tile& tile, Visit visit) {
    constexpr u32 N = 16 / sizeof(T), SIZE = Batch<T>::SIZE;
    const T* from = array + tile.begin;
    u32 done = 0, lane = sk::lane_id();
    Batch<T> batch;
    ROLLED for (; (u64)from % 16 == 0 && done + SIZE * WAVE <= tile.len; done += SIZE * WAVE) {
        Vector<T> vectors[SIZE / N];
        UNROLL for (u32 k = 0; k < SIZE / N; k++) vectors[k] = ((const Vector<T>*)(from + done))[k * WAVE + lane];
        EACH_OF(i, batch) batch.of[i] = vectors[i / N].of[i % N];
        batch.len = SIZE;
        if (!visit(batch)) return false;
    }
    ROLLED for (; done < tile.len; done += SIZE * WAVE) {
        batch.len = (tile.len - done + WAVE - 1 - lane) / WAVE;
        EACH_OF(i, batch) batch.of[i] = i < batch.len ? (from + done + lane)[i * WAVE] : from[0];
        if (!visit(batch)) return false;
    }
    return true;
}

template <class T, class KeyOf>
DEVICE void count_digits(const T* array, const Tile& tile, Digit digit, u32* counts, KeyOf&& key_of) {
    each_batch(array, tile, [&](Batch<T>& batch) {
        EACH_OF(i, batch) {
            u32 bin = digit.of(key_of(batch.of[i]));
            if (i < batch.len) atomicAdd(&counts[bin], 1u);
        }
        return true;
    });
}

DEVICE const Index* source_keys(const Context& context, const Pass& pass) {
    return (const Index*)pass.source.keys.in(context);
}

// Counts a source tile by slot and second digit, and from that by first digit. Gives up, with nothing
// counted, if the tile has too many first digits.
DEVICE bool count_slots(const Context& context, const Pass& pass, Counting& own, u32 tile, Checker& checker) {
    const Digit first{pass.shift, pass.bits}, second{pass.shift - pass.next_bits, pass.next_bits};
    u32 lane = sk::lane_id(), taken = 0, slot_digit = NONE;
    clear(own.slot_of, first.bins());
    bool fits = each_batch(source_keys(context, pass), source_tile(pass, tile), [&](Batch<Index>& batch) {
        EACH_OF(i, batch) batch.of[i] = checker(batch.of[i]);
        u32 slots[Batch<Index>::SIZE];
        for (;; taken++) {
            u32 missing = NONE;
            EACH_OF(i, batch) {
                slots[i] = own.slot_of[first.of(batch.of[i])];
                if (slots[i] == 0) missing = first.of(batch.of[i]);
            }
            sk::Mask lanes = sk::ballot(missing != NONE);
            if (!lanes) break;
            if (taken == pass.max_slots) return false;
            missing = sk::shuffle(missing, sk::lowest(lanes));
            sk::wave_sync();
            if (lane == taken) own.slot_of[slot_digit = missing] = taken + 1;
            sk::wave_sync();
        }
        EACH_OF(i, batch) {
            u32 bin = (slots[i] - 1) * second.bins() + second.of(batch.of[i]);
            if (i < batch.len) atomicAdd(&own.counts[bin], 1u);
        }
        return true;
    });
    sk::wave_sync();

    u32 slot_total = 0;
    u64 first_slot = (u64)tile * pass.max_slots;
    for (u32 slot = 0; fits && slot < taken; slot++) {
        auto* table = (Vector<u32, 2>*)(pass.slot_counts.in(context) + ((first_slot + slot) << second.bits));
        u32 total = 0;
        ROLLED for (u32 at = lane; at * 4 < second.bins(); at += WAVE) {
            Vector<u32> counts = ((Vector<u32>*)&own.counts[slot << second.bits])[at];
            table[at] = {{counts.of[1] << 16 | counts.of[0], counts.of[3] << 16 | counts.of[2]}};
            total += counts.of[0] + counts.of[1] + counts.of[2] + counts.of[3];
        }
        total = sk::shuffle(sum_through_lane(total), WAVE - 1);
        if (lane == slot) slot_total = total;
    }
    clear(own.counts, first.bins());
    if (fits && lane < taken) own.counts[slot_digit] = slot_total;
    if (fits && lane < pass.max_slots) pass.slots.in(context)[first_slot + lane].digit = slot_digit;
    return fits;
}

// Returns whether the tile keeps the first two passes from being one.
DEVICE bool count_source_tile(const Context& context, const Pass& pass, Counting& own, u32 index) {
    Checker checker{pass.base};
    Tile tile = source_tile(pass, index);
    bool crowded = !pass.max_slots || !count_slots(context, pass, own, index, checker);
    if (crowded) count_digits(source_keys(context, pass), tile, {pass.shift, pass.bits}, own.counts, checker);
    if (tile.len) checker.report(context, pass, BAD_KEY, pass.index_bound);
    return crowded;
}

DEVICE void count_listed_tile(const Context& context, const Pass& pass, Counting& own, u32 index) {
    Tile tile = pass.tiles.in(context)[index];
    Digit digit{pass.from.form == PACKED ? pass.minor_bits : pass.shift, pass.bits};
    auto same = [](Word key) { return key; };
    const u8 *keys = pass.from.keys.in(context), *minors = pass.from.minors.in(context);
    if (pass.from.form == SHORT_KEYS) count_digits((const u16*)keys, tile, digit, own.counts, same);
    else if (pass.from.form == PACKED) count_digits((const Word*)minors, tile, digit, own.counts, same);
    else count_digits((const u32*)keys, tile, digit, own.counts, same);
}

DEVICE void count_group(const Context& context, const Pass& pass, Counting (&shared)[GROUP], u32 group, u32 rows) {
    u32 wave = first_lanes(threadIdx.x / WAVE), row = group * GROUP + wave, bins = pass.bins();
    bool may_merge = pass.level == 0 && pass.max_slots, crowded = false;
    clear(shared[wave].counts, may_merge ? MAX_BINS : bins);
    if (row < rows && pass.level == 0) crowded = count_source_tile(context, pass, shared[wave], row);
    else if (row < rows) count_listed_tile(context, pass, shared[wave], row);
    crowded = __syncthreads_or(crowded);
    if (may_merge && threadIdx.x == 0) pass.crowded.in(context)[group] = crowded;

    // A first pass that may be merged has a second half of columns: how many tiles hold the digit.
    for (u32 column = threadIdx.x; column < pass.table_width; column += COUNT_THREADS) {
        u16* table = pass.tile_counts.in(context) + (u64)group * GROUP * pass.table_width + column;
        u32 sum = 0;
        UNROLL for (u32 r = 0; r < GROUP; r++) {
            u32 count = shared[r].counts[column & (bins - 1)];
            sum += column < bins ? count : count != 0;
            if (group * GROUP + r < rows) table[r * pass.table_width] = sum;
        }
        pass.group_counts.in(context)[(u64)group * pass.table_width + column] = sum;
    }
    __syncthreads();
}

// A merged second pass was counted with the first: its rows need only be put in order.
DEVICE void gather_groups(const Context& context, const Pass& pass, u32 groups, u32 rows) {
    const Tile* tiles = pass.tiles.in(context);
    const Bins* slot_counts = (const Bins*)pass.slot_counts.in(context);
    Bins* tile_counts = (Bins*)pass.tile_counts.in(context);
    u32 width_bits = pass.bits - 2;
    u64 cells = (u64)groups << width_bits, stride = (u64)gridDim.x * COUNT_THREADS;
    for (u64 cell = (u64)blockIdx.x * COUNT_THREADS + threadIdx.x; cell < cells; cell += stride) {
        u32 first = (u32)(cell >> width_bits) * GROUP, column = cell & ((1u << width_bits) - 1);
        u32 len = rows - first < GROUP ? rows - first : GROUP;
        Bins counts[GROUP], sums = 0;
        UNROLL for (u32 r = 0; r < GROUP; r++) counts[r] = r < len ? tiles[first + r].segment : 0;
        UNROLL for (u32 r = 0; r < GROUP; r++)
            if (r < len) counts[r] = slot_counts[(counts[r] << width_bits) + column];
        UNROLL for (u32 r = 0; r < GROUP; r++)
            if (r < len) tile_counts[((u64)(first + r) << width_bits) + column] = sums += counts[r];
        Vector<Position, OWN_BINS> totals;
        UNROLL for (u32 k = 0; k < OWN_BINS; k++) totals.of[k] = (u16)(sums >> 16 * k);
        ((Vector<Position, OWN_BINS>*)pass.group_counts.in(context))[cell] = totals;
    }
}

// The first pass has one segment, of all the entries.
DEVICE void begin_sort(const Context& context, const Pass& pass) {
    Work* work = pass.work.in(context);
    work[0] = Work{1, pass.source_tiles};
    for (u32 level = 1; level < pass.levels; level++) work[level] = Work{};
    pass.segments.in(context)[0] = Segment{0, 0, 0, pass.source_tiles};
}

extern "C" __global__ void BOUNDS(COUNT_THREADS, COUNT_BLOCKS) sort_count(Context context, Pass pass) {
    __shared__ Counting shared[GROUP];
    pass.take_count();
    Work work = pass.level ? pass.work.in(context)[pass.level] : Work{1, pass.source_tiles};
    if (block_is_called_off(context, pass)) return;
    if (blockIdx.x < pass.survey_blocks) return survey_rows(context, pass);

    u32 block = blockIdx.x - pass.survey_blocks, blocks = gridDim.x - pass.survey_blocks;
    if (pass.level == 0 && block == 0 && threadIdx.x == 0) begin_sort(context, pass);
    u32 groups = groups_of(work.rows);
    if (work.merged) return gather_groups(context, pass, groups, work.rows);
    // Backwards, since the cache holds the end of what was placed last, and the next placing starts at the front.
    for (u32 done = block; done < groups; done += blocks) count_group(context, pass, shared, groups - 1 - done, work.rows);
}
