// ---- Reduce by key: from each row's events to its map ----
//
//     events    (7, a) (2, b) (7, c) | (5, d) (5, e)        two rows
//     results   (2, b) (7, a + c) | (5, d + e)              places 0 2, sizes 2 1
//
// A block has an equal share of the rows and events. It takes as many whole rows as fit in a tile of shared memory, and there
//   1. sorts the events' numbers by key, a byte at a time from the lowest, and then by row. Bytes in which no keys differ are skipped.
//      If all rows are short, each event rather counts those of its row that go before it;
//   2. finds the heads, the places where a row or a key begins;
//   3. has a thread for each head combine its key's values, in their order, and write the result over the tile's events.
//
// A row that is longer than a tile is sorted by the same steps, with each byte's pass going tile by tile between its own memory
// and a spare array. Its tiles are then reduced one after the other, and a key may run on from one into the next.

using namespace sk;

struct First { static DEVICE Value of(Value earlier, Value) { return earlier; } };
struct Last { static DEVICE Value of(Value, Value later) { return later; } };

constexpr u32 WAVES = BLOCK / WAVE;
constexpr u32 ITEMS = sizeof(Key) + sizeof(Value) <= 12 ? 8 : 4;
constexpr u32 TILE = BLOCK * ITEMS;
// A thread looks after one digit, and one row of a tile.
constexpr u32 DIGITS = 256;
// Up to this length, comparing each event with its whole row is quicker than the passes of the sort.
constexpr u32 SHORT_ROW = 32;
static_assert(DIGITS == BLOCK, "each digit has a thread");

struct Job {
    const u64 *batch, *starts;
    u32 *places, *sizes;
    Key *keys, *spare_keys;
    Value *values, *spare_values;
};

struct Events {
    Key* keys;
    Value* values;
};

struct Shared {
    Value values[HAS_VALUES ? TILE : 1];
    Key keys[TILE];
    Bits<Key> of_wave[WAVES];
    u32 wave_sums[WAVES];
    u32 targets[DIGITS];  // Of a long row: added to a place in the sorted tile, it gives the place in the row.
    u16 order[TILE];      // The events' numbers, as far as they are sorted.
    u16 heads[TILE + 1];
    // Each wave's count of each digit, and later the number of heads before each place.
    u16 counts[(WAVES * DIGITS > TILE ? WAVES * DIGITS : TILE) + 1];
    u16 row_starts[BLOCK + 1];
    u8 row[TILE];
};

DEVICE u32 byte_of(Key key, u32 shift) { return u32(Bits<Key>(key ^ least<Key>()) >> shift) % DIGITS; }

// Every thread of the block calls each of these methods.
struct Tile {
    Shared& shared;
    u32 len = 0;
    u32 steps = 0;  // A wave has `steps * WAVE` places in a row, and the last waves may have places past `len`.

    DEVICE u32 place(u32 step) const { return (threadIdx.x / WAVE * steps + step) * WAVE + lane_id(); }

    // The sum of `value` over the threads before this one.
    DEVICE u32 sum_before(u32 value) const {
        u32 through = value;
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
            const u32 below = shuffle(through, (lane_id() - reach) % WAVE);
            if (reach <= lane_id()) through += below;
        }
        return through - value + of_earlier_waves(through);
    }

    // The sum of what the last lane of each earlier wave gives.
    DEVICE u32 of_earlier_waves(u32 total) const {
        if (lane_id() == WAVE - 1) shared.wave_sums[threadIdx.x / WAVE] = total;
        __syncthreads();
        u32 sum = 0;
        UNROLL for (u32 wave = 0; wave + 1 < WAVES; wave++) sum += wave < threadIdx.x / WAVE ? shared.wave_sums[wave] : 0;
        return sum;
    }

    DEVICE Bits<Key> in_any_thread(Bits<Key> bits) const {
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) bits |= shuffle(bits, lane_id() ^ reach);
        if (lane_id() == 0) shared.of_wave[threadIdx.x / WAVE] = bits;
        __syncthreads();
        UNROLL for (u32 wave = 0; wave < WAVES; wave++) bits |= shared.of_wave[wave];
        return bits;
    }

    // Gives the bits in which the keys differ. There is at least one event.
    DEVICE Bits<Key> load(Events events, u32 begin, u32 count) {
        len = count;
        steps = (len + BLOCK - 1) / BLOCK;
        Key keys[ITEMS];
        // AMD's compiler would keep an array of complex doubles in scratch memory.
        constexpr bool LOADS_AHEAD = HAS_VALUES && sizeof(Value) <= 8;
        Value values[ITEMS];
        const Key first = events.keys[begin];
        UNROLL for (u32 n = 0; n < ITEMS; n++) {
            const u32 at = n * BLOCK + threadIdx.x, from = begin + (at < len ? at : 0);
            keys[n] = events.keys[from];
            if constexpr (LOADS_AHEAD) values[n] = events.values[from];
        }
        __syncthreads();
        Bits<Key> differing = 0;
        UNROLL for (u32 n = 0; n < ITEMS; n++) {
            const u32 at = n * BLOCK + threadIdx.x;
            shared.order[at] = at;
            shared.keys[at] = keys[n];
            if constexpr (LOADS_AHEAD) shared.values[at] = values[n];
            else if (HAS_VALUES && at < len) shared.values[at] = events.values[begin + at];
            differing |= keys[n] ^ first;
        }
        return in_any_thread(differing);
    }

    // The events that have this thread's digit, in the sorted tile.
    struct Run { u32 start, len; };

    // A stable sort by `digit_of(event)`. Places past the end take the last digit, and so stay where they are.
    template <class DigitOf> DEVICE Run sort(DigitOf digit_of) const {
        u16* counts = shared.counts + threadIdx.x / WAVE * DIGITS;
        UNROLL for (u32 digit = 0; digit < DIGITS; digit += WAVE) counts[digit + lane_id()] = 0;
        const Mask before = (Mask(1) << lane_id()) - 1;
        u32 events[ITEMS], digits[ITEMS], ranks[ITEMS];
        UNROLL for (u32 step = 0; step < ITEMS; step++) if (step < steps) {
            events[step] = shared.order[place(step)];
            digits[step] = place(step) < len ? digit_of(events[step]) : DIGITS - 1;
            const Mask peers = peers_in_byte(digits[step]);
            wave_sync();
            ranks[step] = counts[digits[step]] + count(peers & before);
            wave_sync();
            if (peers >> lane_id() == 1) counts[digits[step]] = ranks[step] + 1;
        }
        __syncthreads();
        Run run = {0, 0};
        u32 of_wave[WAVES];
        UNROLL for (u32 wave = 0; wave < WAVES; wave++) run.len += of_wave[wave] = shared.counts[wave * DIGITS + threadIdx.x];
        u32 next = run.start = sum_before(run.len);
        UNROLL for (u32 wave = 0; wave < WAVES; wave++) {
            shared.counts[wave * DIGITS + threadIdx.x] = next;
            next += of_wave[wave];
        }
        __syncthreads();
        UNROLL for (u32 step = 0; step < ITEMS; step++) if (step < steps) shared.order[counts[digits[step]] + ranks[step]] = events[step];
        __syncthreads();
        return run;
    }

    DEVICE void sort_by_bytes(Bits<Key> differing, bool has_rows) const {
        ROLLED for (u32 shift = 0; shift < 8 * sizeof(Key) + has_rows; shift += 8) {
            const bool by_row = shift == 8 * sizeof(Key);
            if (by_row ? differing == 0 : (differing >> shift) % DIGITS == 0) continue;
            sort([&](u32 event) { return by_row ? shared.row[event] : byte_of(shared.keys[event], shift); });
        }
    }

    // Sorts rows of at most `SHORT_ROW` events.
    DEVICE void sort_by_comparing() const {
        ROLLED for (u32 event = threadIdx.x; event < len; event += BLOCK) {
            const Key key = shared.keys[event];
            const u32 start = shared.row_starts[shared.row[event]], end = shared.row_starts[shared.row[event] + 1];
            u32 place = start;
            _Pragma("unroll 4") for (u32 other = start; other < end; other++) {
                place += (shared.keys[other] < key) | ((shared.keys[other] == key) & (other < event));
            }
            shared.order[place] = event;
        }
        __syncthreads();
    }

    // Fills `row` from `row_starts`.
    DEVICE void find_rows(u32 rows) const {
        const u32 first = threadIdx.x * ITEMS;
        u32 row = 0;
        UNROLL for (u32 reach = BLOCK / 2; reach > 0; reach /= 2) if (row + reach < rows && shared.row_starts[row + reach] <= first) row += reach;
        ROLLED for (u32 at = first; at < sk::min(first + ITEMS, len); at++) {
            ROLLED while (shared.row_starts[row + 1] <= at) row++;
            shared.row[at] = row;
        }
        __syncthreads();
    }

    // Fills `heads`, and `counts` up to the place `len`. Gives the number of heads.
    DEVICE u32 find_heads(bool has_rows) const {
        Mask heads[ITEMS];
        u32 total = 0;
        UNROLL for (u32 step = 0; step < ITEMS; step++) if (step < steps) {
            const u32 at = place(step), below = sk::max(at, 1u) - 1;
            const bool is_new_key = shared.keys[shared.order[at]] != shared.keys[shared.order[below]];
            heads[step] = sk::ballot(at < len && (at == 0 || is_new_key || (has_rows && shared.row[at] != shared.row[below])));
            total += count(heads[step]);
        }
        u32 so_far = of_earlier_waves(total);
        UNROLL for (u32 step = 0; step < ITEMS; step++) if (step < steps) {
            const u32 own = so_far + count(heads[step] & ((Mask(1) << lane_id()) - 1));
            if (place(step) < len) shared.counts[place(step)] = own;
            if (heads[step] >> lane_id() & 1) shared.heads[own] = place(step);
            so_far += count(heads[step]);
        }
        if (threadIdx.x == BLOCK - 1) shared.counts[len] = so_far, shared.heads[so_far] = len;
        __syncthreads();
        return shared.counts[len];
    }

    // Writes a result for each head, from the place `first` on. If the first key `runs_on`, its result is there already.
    DEVICE void reduce(Events results, u32 first, u32 heads, bool runs_on) const {
        ROLLED for (u32 head = threadIdx.x; head < heads; head += BLOCK) {
            const u32 start = shared.heads[head], end = shared.heads[head + 1], event = shared.order[start];
            results.keys[first + head] = shared.keys[event];
            if constexpr (HAS_VALUES) {
                Value value = shared.values[event];
                if (runs_on && head == 0) value = OPERATOR::of(results.values[first], value);
                _Pragma("unroll 2") for (u32 at = start + 1; at < end; at++) value = OPERATOR::of(value, shared.values[shared.order[at]]);
                results.values[first + head] = value;
            }
        }
    }
};

// One pass over a long row, by the byte at `shift`.
DEVICE void move_long_row(Tile& tile, Events from, Events to, u32 begin, u32 end, u32 shift) {
    Shared& shared = tile.shared;
    shared.targets[threadIdx.x] = 0;
    __syncthreads();
    _Pragma("unroll 8") for (u32 at = begin + threadIdx.x; at < end; at += BLOCK) atomicAdd(&shared.targets[byte_of(from.keys[at], shift)], 1u);
    __syncthreads();
    u32 next = begin + tile.sum_before(shared.targets[threadIdx.x]);
    ROLLED for (u32 first = begin; first < end; first += TILE) {
        tile.load(from, first, sk::min(TILE, end - first));
        const Tile::Run run = tile.sort([&](u32 event) { return byte_of(shared.keys[event], shift); });
        shared.targets[threadIdx.x] = next - run.start;
        next += run.len;
        __syncthreads();
        _Pragma("unroll 4") for (u32 at = threadIdx.x; at < tile.len; at += BLOCK) {
            const u32 event = shared.order[at];
            const u32 place = shared.targets[byte_of(shared.keys[event], shift)] + at;
            to.keys[place] = shared.keys[event];
            if (HAS_VALUES) to.values[place] = shared.values[event];
        }
    }
    __syncthreads();
}

// Gives the number of results.
DEVICE u32 reduce_long_row(Tile& tile, Events own, Events spare, u32 begin, u32 end) {
    Bits<Key> differing = 0;
    const Key first_key = own.keys[begin];
    _Pragma("unroll 8") for (u32 at = begin + threadIdx.x; at < end; at += BLOCK) differing |= own.keys[at] ^ first_key;
    differing = tile.in_any_thread(differing);
    Events from = own, to = spare;
    ROLLED for (u32 shift = 0; shift < 8 * sizeof(Key); shift += 8) {
        if ((differing >> shift) % DIGITS == 0) continue;
        move_long_row(tile, from, to, begin, end, shift);
        const Events emptied = from;
        from = to;
        to = emptied;
    }
    u32 next = begin;
    ROLLED for (u32 first = begin; first < end; first += TILE) {
        tile.load(from, first, sk::min(TILE, end - first));
        const bool runs_on = next > begin && own.keys[next - 1] == tile.shared.keys[0];
        const u32 heads = tile.find_heads(false);
        tile.reduce(own, next - runs_on, heads, runs_on);
        next += heads - runs_on;
    }
    return next - begin;
}

// The rows of the batch, counted from its first.
struct Rows {
    const u64* starts;
    u32 count;

    DEVICE u32 start(u32 row) const { return u32(starts[row] - starts[0]); }
    DEVICE u64 work_before(u32 row) const { return start(row) + u64(ROW_WEIGHT) * row; }

    // The first row with this much work before it, or `count`. Each round tests a row in every thread.
    DEVICE u32 find(u64 work) const {
        u32 first = 0;
        ROLLED for (u32 span = count; span > 0;) {
            const u32 stride = (span + BLOCK - 1) / BLOCK;
            const u64 row = first + u64(threadIdx.x + 1) * stride - 1;
            first += stride * __syncthreads_count(row < count && work_before(u32(row)) < work);
            span = stride - 1;
        }
        return first;
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK) reduce_by_key(Context context, Job job) {
    __shared__ Shared shared;
    if (context.status->faulted != 0 || job.batch[0] == 0) return;
    const u64 first_row = job.batch[1];
    const Rows rows{job.starts + first_row, u32(job.batch[0])};
    const u64 share = u64(blockIdx.x) * SHARE;
    if (share >= rows.work_before(rows.count)) return;
    const Events events{job.keys, job.values};
    Tile tile{shared};

    ROLLED for (u32 first = rows.find(share); first < rows.count && rows.work_before(first) < share + SHARE;) {
        const u32 begin = rows.start(first), own = first + threadIdx.x;
        const bool is_ours = own < rows.count && rows.work_before(own) < share + SHARE;
        const u32 own_end = is_ours ? rows.start(own + 1) - begin : TILE + 1;
        const u32 taken = __syncthreads_count(own_end <= TILE);
        u32 place = begin, size = 0;
        if (taken == 0) {
            size = reduce_long_row(tile, events, {job.spare_keys, job.spare_values}, begin, rows.start(first + 1));
        } else if (const u32 len = rows.start(first + taken) - begin; len > 0) {
            if (threadIdx.x == 0) shared.row_starts[0] = 0;
            if (threadIdx.x < taken) shared.row_starts[threadIdx.x + 1] = own_end;
            const Bits<Key> differing = tile.load(events, begin, len);
            const bool are_short = !__syncthreads_or(threadIdx.x < taken && own_end - shared.row_starts[threadIdx.x] > SHORT_ROW);
            tile.find_rows(taken);
            if (are_short) tile.sort_by_comparing();
            else tile.sort_by_bytes(differing, taken > 1);
            tile.reduce(events, begin, tile.find_heads(true), false);
            if (threadIdx.x < taken) {
                const u32 earlier = shared.counts[shared.row_starts[threadIdx.x]];
                place += earlier;
                size = shared.counts[own_end] - earlier;
            }
        }
        if (threadIdx.x < sk::max(taken, 1u)) job.places[first_row + own] = place, job.sizes[first_row + own] = size;
        first += sk::max(taken, 1u);
    }
}
