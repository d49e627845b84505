// ---- Spread: each lane of a wave brings the entries of one row, and the wave shares them out ----

namespace sk {
// Up to this length in every lane, each walks its own row, unless it stores. The cache makes up for loads this far apart.
constexpr u32 SHORT_ROW = 8;
// A lane adds up this many staged entries of its row by itself. The wave helps with more.
constexpr u32 LANE_SUM = 32;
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
    static constexpr bool STORES = !Folds::ANY;
    // The entries that a lane takes of each chunk, or none if there is no room for even one.
    static constexpr u32 ROOM = STAGED_BYTES / sizeof(Folds), WANTED = GROUP > 1 ? 8 : 1, TAKE = ROOM < WANTED ? ROOM : WANTED;
    // A longer row than this is walked by the whole wave, which then need not find the row of each entry.
    static constexpr u32 WAVE_ROW = TAKE == 0 ? SHORT_ROW : Shared::ANY ? 128 : 2048;

    const Context& context;
    bool sound = true;

    static DEVICE Loop run(const Context& context, Loop row, Offset k, bool active, bool dry, bool streaming) {
        row.lane = {context.status, active, active, dry, streaming};
        row.entry(Part<N>{}, k);
        return row;
    }

    // This lane's share of entries that `LANES` lanes walk together.
    template <u32 LANES> DEVICE Folds walk(Loop row, Folds total, Offset k, Offset end) {
        u32 steps = 0;
        ROLLED for (; k < end && sound; k += GROUP * LANES) {
            Loop group[GROUP] = {};
            sound = together(context, group, [&](u32 n, bool dry) {
                const bool active = n == 0 || k + n * LANES < end;
                total.put(row);
                const Loop one = run(context, row, k + n * LANES, active, dry, LANES > 1);
                if (active) total = Folds::of(one);
                return one;
            });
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
        u32 past = length;
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
            const u32 below = shuffle(past, (lane_id() - reach) % WAVE);
            if (reach <= lane_id()) past += below;
        }
        // An entry is its slot plus its row's shift, which is the same for rows that follow each other.
        const Offset shift = begin - (past - length), first_shift = shuffle(shift, lowest(filled));
        if constexpr (Loop::DIRECT && !Shared::ANY) {
            if (!ballot(length != 0 && shift != first_shift)) return run_chunks<TAKE, false>(own, total, past - length, past, first_shift);
        }
        return run_chunks<(TAKE < GROUP ? TAKE : GROUP), true>(own, total, past - length, past, shift);
    }

    // This lane's row has the slots from `first` to before `past`.
    template <u32 EACH, bool FINDS_ROW> DEVICE Folds run_chunks(const Loop& own, Folds total, u32 first, u32 past, Offset shift) {
        const u32 slots = shuffle(past, WAVE - 1);
        ROLLED for (u32 done = 0; done < slots; done += EACH * WAVE) {
            Loop group[EACH] = {};
            sound &= together<true>(context, group, [&](u32 n, bool dry) {
                const u32 slot = done + n * WAVE + lane_id();
                u32 owner = 0;
                if constexpr (FINDS_ROW) {
                    UNROLL for (u32 step = WAVE / 2; step > 0; step /= 2) owner += shuffle(past, owner + step - 1) <= slot ? step : 0;
                }
                Loop row = row_of(own, owner);
                Folds::identity().put(row);
                return run(context, row, (FINDS_ROW ? shuffle(shift, owner) : shift) + slot, slot < slots, dry, true);
            });
            const auto in_chunk = [&](u32 slot) { return min(max(slot, done) - done, EACH * WAVE); };
            if constexpr (Folds::ANY) total = add_up(total, group, in_chunk(first), in_chunk(past));
        }
        return total;
    }

    // Adds the chunk's slots from `from` to before `to` to this lane's total.
    template <u32 EACH> static DEVICE Folds add_up(Folds total, const Loop (&group)[EACH], u32 from, u32 to) {
        // A gap after every 32 keeps rows of 16 or 32 entries out of each other's banks.
        const auto place = [](u32 slot) { return slot + slot / 32; };
        Folds* staged = (Folds*)staging_of_wave<sizeof(Folds) * (TAKE * WAVE + TAKE * WAVE / 32)>();
        wave_sync();
        UNROLL for (u32 n = 0; n < EACH; n++) staged[place(n * WAVE) + place(lane_id())] = Folds::of(group[n]);
        wave_sync();
        const bool helped = to - from > LANE_SUM;
        ROLLED for (Mask waiting = ballot(helped); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting), ends = shuffle(from << 16 | to, owner);
            Folds part = Folds::identity();
            ROLLED for (u32 slot = (ends >> 16) + lane_id(); slot < (ends & 0xffff); slot += WAVE) part = part.then(staged[place(slot)]);
            part = wave_total(part);
            if (lane_id() == owner) total = total.then(part);
        }
        if (helped) return total;
        ROLLED for (; from + 4 <= to; from += 4) {
            UNROLL for (u32 n = 0; n < 4; n++) total = total.then(staged[place(from + n)]);
        }
        UNROLL for (u32 n = 0; n < 3; n++) if (from + n < to) total = total.then(staged[place(from + n)]);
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

    // Every lane of the wave calls this, and every thread of the block if it `cooperates`.
    DEVICE void spread(Loop& own, Offset begin, Offset end, bool cooperates) {
        Folds total = Folds::of(own);
        if constexpr (Loop::Writes::ANY) wave_sync();
        if (cooperates) {
            const bool waiting = end - begin > BLOCK_ROW;
            total = by_block(own, total, begin, end, waiting);
            if (waiting) end = begin;
        }
        // Neighbours that walk the same row, as for the columns of a dense operand, share their loads as they are.
        const bool in_step = !Loop::DIRECT && count(ballot(shuffle(begin, lane_id() ^ 1) == begin && begin != end)) > WAVE / 2;
        if (in_step || (!STORES && !ballot(end - begin > SHORT_ROW))) {
            total = walk<1>(own, total, begin, end);
        } else {
            const bool is_long = end - begin > WAVE_ROW;
            ROLLED for (Mask waiting = ballot(is_long); waiting != 0; waiting &= waiting - 1) {
                const u32 owner = lowest(waiting);
                const Loop row = row_of(own, owner);
                const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
                const Folds part = wave_total(walk<WAVE>(row, Folds::identity(), its_begin + lane_id(), its_end));
                if (lane_id() == owner) total = total.then(part);
            }
            if constexpr (TAKE > 0) total = in_chunks(own, total, begin, is_long ? 0 : u32(end - begin));
            else total = walk<1>(own, total, begin, is_long ? begin : end);
        }
        if constexpr (Loop::Writes::ANY) wave_sync();
        total.put(own);
    }
};
}  // namespace sk
