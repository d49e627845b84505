// ---- Spread: each lane of a wave brings the entries of one row, and the wave shares them out ----

namespace sk {
// Up to this length in every lane, each walks its own row. The cache makes up for loads that lie this far apart.
constexpr u32 SHORT_ROW = 8;
// A longer row than this gets the whole wave, and is summed across lanes only once.
constexpr u32 WAVE_ROW = 256;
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

// The ragged loop after part `N` of a row.
template <class Loop, u32 N> struct Ragged {
    typedef decltype(((Loop*)0)->folds(Part<N>{})) Folds;
    typedef decltype(((Loop*)0)->shared(Part<N>{})) Shared;
    typedef typename decltype(((Loop*)0)->part(Part<N>{}, 0))::Offset Offset;
    static constexpr u32 GROUP = Loop::GROUP;

    const Context& context;
    bool sound = true;

    // Runs entries `k`, `k + stride` and so on, up to `GROUP` of them, that lie less than `left` past `k`.
    template <bool STREAMING> DEVICE void group(const Loop& row, Folds& total, Offset k, u32 stride, u32 left) {
        Loop group[GROUP] = {};
        UNROLL for (u32 n = 0; n < GROUP; n++) {
            const bool active = n * stride < left;
            Loop& one = group[n] = row;
            one.lane = {context.status, active, active, false, STREAMING};
            total.put(one);
            one.entry(Part<N>{}, Offset(k + n * stride));
            if (active) total = Folds::of(one);
        }
        sound &= commit(context, group);
    }

    // This lane's share of entries that `LANES` lanes walk together.
    template <u32 LANES> DEVICE Folds walk(const Loop& row, Folds total, Offset k, Offset end) {
        u32 steps = 0;
        ROLLED for (; k < end && sound; k += GROUP * LANES) {
            group<(LANES > 1)>(row, total, k, LANES, u32(min(Offset(end - k), Offset(GROUP * LANES))));
            if (++steps % 256 == 0 && poll(context.status)) sound = false;
        }
        return total;
    }

    static DEVICE Loop row_of(const Loop& own, u32 lane) {
        Loop row = own;
        Shared::of(own).from(lane).put(row);
        return row;
    }

    // Gives each row a lane for every `GROUP` of its entries, and packs those lane groups into as few rounds as hold them.
    DEVICE Folds in_lane_groups(const Loop& own, Folds total, Offset begin, u32 length) {
        const u32 lane = lane_id(), width = (length + GROUP - 1) / GROUP;
        u32 past = width;
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
            const u32 below = shuffle(past, (lane - reach) % WAVE);
            if (reach <= lane) past += below;
        }
        const u32 first = past - width, slots = shuffle(past, WAVE - 1);
        const u32 widest = ballot(width > 8) ? WAVE : ballot(width > 4) ? 8 : 4;
        ROLLED for (u32 done = 0; done < slots; done += WAVE) {
            const u32 slot = done + lane;
            u32 owner = 0;
            UNROLL for (u32 step = WAVE / 2; step > 0; step /= 2) owner += shuffle(past, owner + step - 1) <= slot ? step : 0;
            const u32 shape = shuffle(first << 16 | length, owner), place = slot - (shape >> 16), its_length = shape & 0xffff;
            Folds part = Folds::identity();
            const u32 left = slot < slots ? its_length - place : 0;
            group<false>(row_of(own, owner), part, shuffle(begin, owner) + place, (its_length + GROUP - 1) / GROUP, left);
            if constexpr (Folds::ANY) {
                const u32 last = min(past, done + WAVE) - 1;
                part = wave_prefix(part, place, widest).from(last % WAVE);
                if (past > done && last + 1 > max(first, done)) total = total.then(part);
            }
        }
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
        if (in_step || !ballot(end - begin > SHORT_ROW)) {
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
            total = in_lane_groups(own, total, begin, is_long ? 0 : u32(end - begin));
        }
        if constexpr (Loop::Writes::ANY) wave_sync();
        total.put(own);
    }
};
}  // namespace sk
