// ---- Spread: each lane of a wave brings the entries of one row, and the wave shares them out ----

namespace sk {
// Up to this length in every lane, each walks its own row, unless it stores. The cache makes up for loads this far apart.
// The host's `SHORT_ROW` is the same.
constexpr u32 SHORT_ROW = 8;
// A lane adds up this many staged entries of its row by itself. The wave helps with more.
constexpr u32 LANE_SUM = 40;
// Bytes of shared memory in which a lane may stage what its entries reduce.
constexpr u32 STAGED_BYTES = 64;
// A longer row than this gets the whole block, where it cannot be split over tiles.
constexpr u32 BLOCK_ROW = 2048;

// A row's code comes in parts, with a ragged loop after each but the last.
template <u32 N> struct Part {};

// What a part ends with: the entries of the loop after it, or a `continue`.
template <class I> struct Entries {
    typedef Bits<I> Offset;
    Offset begin = 0, end = 0;
    bool goes_on = false;
};
template <class I> DEVICE Entries<I> entries(usize begin, usize end) { return {Bits<I>(begin), Bits<I>(end), true}; }

// One for each size, so that the ragged loops of a row share it.
template <u32 BYTES> DEVICE void* staging_of_wave() {
    __shared__ struct alignas(16) { u8 bytes[BYTES]; } of_wave[WAVES];
    return of_wave + threadIdx.x / WAVE;
}

// The ragged loop after part `N` of a row.
template <class Loop, u32 N> struct Ragged {
    typedef decltype(((Loop*)0)->folds(Part<N>{})) Folds;
    typedef decltype(((Loop*)0)->shared(Part<N>{})) Shared;
    typedef typename decltype(((Loop*)0)->part(Part<N>{}, 0))::Offset Offset;
    static constexpr u32 GROUP = Loop::GROUP;
    static constexpr bool STORES = Loop::STORES[N];
    // The entries that a lane takes of each chunk, or none if there is no room for even one.
    static constexpr u32 ROOM = STAGED_BYTES / sizeof(Folds), WANTED = GROUP > 1 ? 8 : 1, TAKE = ROOM < WANTED ? ROOM : WANTED;
    // A longer row than this is walked by the whole wave, which then need not find the row of each entry.
    static constexpr u32 WAVE_ROW = TAKE == 0 ? SHORT_ROW : Shared::ANY ? 128 : 2048;

    static constexpr u32 FEW = TAKE < GROUP ? TAKE : GROUP;

    // This lane's row has the slots from `first` to before `past`, and its entries are those plus `shift`.
    struct Slots { u32 first, past; Offset shift; };
    enum Chunk { FULL, ADJACENT, FINDS_ROW };

    const Context& context;
    bool sound = true;

    DEVICE Loop start(Loop row, usize k, bool active, bool dry, bool streaming) const {
        row.lane = {context.status, active, active, dry, streaming};
        row.lane.index = k;
        row.preload(Part<N>{}, k);
        return row;
    }

    // Runs entries `k`, `k + LANES` and so on, up to `EACH` of them, that lie less than `left` past `k`.
    template <u32 EACH, u32 LANES> DEVICE void step(const Loop& row, Folds& total, Offset k, Offset left) {
        Loop group[EACH] = {};
        const auto begin = [&](u32 n, bool dry) { return start(row, Offset(k + n * LANES), n * LANES < left, dry, LANES > 1); };
        sound &= together(context, group, begin, [&](Loop& one, u32) {
            total.put(one);
            one.entry(Part<N>{}, one.lane.index);
            if (one.lane.active) total = Folds::of(one);
        });
    }

    // This lane's share of entries that `LANES` lanes walk together.
    template <u32 LANES, u32 EACH = GROUP> DEVICE Folds walk(const Loop& row, Folds total, Offset k, Offset end) {
        u32 steps = 0;
        ROLLED for (; k < end && sound; k += EACH * LANES) {
            step<EACH, LANES>(row, total, k, end - k);
            if (++steps % 256 == 0 && poll(context.status)) sound = false;
        }
        return total;
    }

    static DEVICE Loop row_of(const Loop& own, u32 lane) {
        Loop row = own;
        Shared::of(own).from(lane).put(row);
        return row;
    }

    // Lines the wave's entries up in slots, and runs them a chunk at a time with neighbouring lanes on neighbouring slots.
    DEVICE Folds in_chunks(const Loop& own, Folds total, Offset begin, u32 length) {
        const Mask filled = ballot(length != 0);
        if (filled == 0) return total;
        // Where each row begins as the one before it ends, an entry is its slot plus the first row's first entry.
        const bool follows = shuffle(Offset(begin + length), (lane_id() - 1) % WAVE) == begin || lane_id() == 0, is_past = filled >> lane_id() == 0;
        if constexpr (Loop::DIRECT && !Shared::ANY) {
            if (!ballot(!follows && !is_past)) {
                const Offset shift = shuffle(begin, 0);
                const u32 slots = shuffle(u32(begin + length - shift), highest(filled)), first = is_past ? slots : u32(begin - shift);
                // Full chunks need no test of each slot.
                const u32 full = TAKE > GROUP ? slots - slots % (TAKE * WAVE) : 0;
                if constexpr (TAKE > GROUP) total = run_chunks<TAKE, FULL>(own, total, {first, first + length, shift}, 0, full);
                return run_chunks<FEW, ADJACENT>(own, total, {first, first + length, shift}, full, slots);
            }
        }
        u32 past = length;
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
            const u32 below = shuffle(past, (lane_id() - reach) % WAVE);
            if (reach <= lane_id()) past += below;
        }
        constexpr u32 EACH = Loop::DIRECT && !Shared::ANY ? 1 : FEW;
        return run_chunks<EACH, FINDS_ROW>(own, total, {past - length, past, Offset(begin - (past - length))}, 0, shuffle(past, WAVE - 1));
    }

    template <u32 EACH, Chunk KIND> DEVICE Folds run_chunks(const Loop& own, Folds total, Slots row, u32 done, u32 slots) {
        ROLLED for (; done < slots; done += EACH * WAVE) {
            Loop group[EACH] = {};
            const auto begin = [&](u32 n, bool dry) {
                const u32 slot = done + n * WAVE + lane_id();
                u32 owner = 0;
                if constexpr (KIND == FINDS_ROW) {
                    UNROLL for (u32 step = WAVE / 2; step > 0; step /= 2) owner += shuffle(row.past, owner + step - 1) <= slot ? step : 0;
                }
                const usize k = KIND == FULL ? usize(Offset(row.shift + done + lane_id())) + n * WAVE : Offset((KIND == FINDS_ROW ? shuffle(row.shift, owner) : row.shift) + slot);
                return start(row_of(own, owner), k, KIND == FULL || slot < slots, dry, true);
            };
            sound &= together<true>(context, group, begin, [&](Loop& one, u32) {
                Folds::identity().put(one);
                one.entry(Part<N>{}, one.lane.index);
            });
            const auto in_chunk = [&](u32 slot) { return min(max(slot, done) - done, EACH * WAVE); };
            if constexpr (Folds::ANY) total = add_up(total, group, in_chunk(row.first), in_chunk(row.past));
        }
        return total;
    }

    // Adds the chunk's slots from `from` to before `to` to this lane's total.
    template <u32 EACH> static DEVICE Folds add_up(Folds total, const Loop (&group)[EACH], u32 from, u32 to) {
        // An identity after every 32 slots keeps rows of 16 or 32 entries out of each other's banks.
        const auto place = [](u32 slot) { return slot + slot / 32; };
        Folds* staged = (Folds*)staging_of_wave<sizeof(Folds) * (TAKE * WAVE + TAKE * WAVE / 32)>();
        wave_sync();
        UNROLL for (u32 n = 0; n < EACH; n++) staged[place(n * WAVE) + place(lane_id())] = Folds::of(group[n]);
        if (lane_id() < EACH * WAVE / 32) staged[33 * lane_id() + 32] = Folds::identity();
        wave_sync();
        from = place(from);
        to = place(to);
        const bool helped = to - from > LANE_SUM;
        ROLLED for (Mask waiting = ballot(helped); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting), ends = shuffle(from << 16 | to, owner);
            Folds part = Folds::identity();
            ROLLED for (u32 slot = (ends >> 16) + lane_id(); slot < (ends & 0xffff); slot += WAVE) part = part.then(staged[slot]);
            part = wave_total(part);
            if (lane_id() == owner) total = total.then(part);
        }
        if (helped) return total;
        ROLLED for (; from + 4 <= to; from += 4) {
            UNROLL for (u32 n = 0; n < 4; n++) total = total.then(staged[from + n]);
        }
        UNROLL for (u32 n = 0; n < 3; n++) if (from + n < to) total = total.then(staged[from + n]);
        return total;
    }

    // Every thread of the block calls this. It takes the rows of the threads that are `waiting`, one at a time.
    DEVICE Folds by_block(const Loop& own, Folds total, Offset begin, Offset end, bool waiting) {
        __shared__ u32 chosen;
        __shared__ struct { Shared shared; Offset begin, end; } posted;
        while (__syncthreads_or(waiting)) {
            if (threadIdx.x == 0) chosen = BLOCK;
            __syncthreads();
            if (waiting) atomicMin(&chosen, u32(threadIdx.x));
            __syncthreads();
            const bool mine = chosen == threadIdx.x;
            if (mine) posted = {Shared::of(own), begin, end};
            __syncthreads();
            Loop row = own;
            posted.shared.put(row);
            const Folds part = block_total(walk<BLOCK>(row, Folds::identity(), posted.begin + threadIdx.x, posted.end));
            if (mine) total = total.then(part);
            waiting &= !mine;
        }
        return total;
    }

    DEVICE Folds by_wave(const Loop& own, Folds total, Offset begin, Offset end) {
        if constexpr (!EVEN_ROWS && !STORES) {
            // Neighbours that walk the same row, as for the columns of a dense operand, share their loads as they are.
            const bool in_step = !Loop::DIRECT && count(ballot(shuffle(begin, lane_id() ^ 1) == begin && begin != end)) > WAVE / 2;
            if (in_step || !ballot(end - begin > SHORT_ROW)) {
                return walk<1>(own, total, begin, end);
            }
        }
        // No even row is longer than a tile.
        const bool is_long = (!EVEN_ROWS || WAVE_ROW < 1024) && end - begin > WAVE_ROW;
        if (!EVEN_ROWS || WAVE_ROW < 1024) ROLLED for (Mask waiting = ballot(is_long); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting);
            const Loop row = row_of(own, owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
            const Folds part = wave_total(walk<WAVE>(row, Folds::identity(), its_begin + lane_id(), its_end));
            if (lane_id() == owner) total = total.then(part);
        }
        if constexpr (TAKE > 0) return in_chunks(own, total, begin, is_long ? 0 : u32(end - begin));
        else return walk<1>(own, total, begin, is_long ? begin : end);
    }

    // Every lane of the wave calls this, and every thread of the block if it `cooperates`.
    DEVICE void spread(Loop& own, Offset begin, Offset end, bool cooperates) {
        Folds total = Folds::of(own);
        if constexpr (Loop::Writes::ANY) wave_sync();
        if (cooperates) {
            const bool waiting = end - begin > BLOCK_ROW;
            total = by_block(own, total, begin, end, waiting);
            if (waiting) end = begin;
        }
        if constexpr (SHORT_ROWS != 0 && GROUP > 1 && !STORES) {
            if constexpr (EVEN_ROWS) step<SHORT_ROWS, 1>(own, total, begin, end - begin);
            else total = walk<1, SHORT_ROWS>(own, total, begin, end);
        } else {
            total = by_wave(own, total, begin, end);
        }
        if constexpr (Loop::Writes::ANY) wave_sync();
        total.put(own);
    }
};
}  // namespace sk
