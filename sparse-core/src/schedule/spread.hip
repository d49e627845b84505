// ---- Spread: each lane of a wave brings the entries of one row, and the wave shares them out ----

namespace sk {
// Up to this length in every lane, each walks its own row, unless it stores. The cache makes up for loads this far apart.
// The host's `SHORT_ROW` is the same.
constexpr u32 SHORT_ROW = 8;

// A row that must keep its order is walked by its own lane up to this length, and by the wave if it is longer.
constexpr u32 ORDERED_ROW = 24;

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
    typedef Loop Code;
    typedef decltype(((Loop*)0)->folds(Part<N>{})) Folds;
    typedef decltype(((Loop*)0)->totals(Part<N>{})) Totals;  // These are among the `Folds`.
    typedef decltype(((Loop*)0)->shared(Part<N>{})) Shared;
    typedef typename decltype(((Loop*)0)->part(Part<N>{}, 0))::Offset Offset;
    static constexpr u32 GROUP = Loop::GROUP;
    static constexpr bool STORES = Loop::STORES[N];
    static constexpr bool IS_ORDERED = Totals::ANY || !Folds::COMMUTES;
    // Whether more code, for special cases, pays. Several loops that are ready for any row lose by it.
    static constexpr bool MAY_GROW = Loop::SMALL_ENTRIES && (Loop::RAGGED == 1 || EVEN_ROWS);

    const Context& context;
    bool sound = true;

    DEVICE Loop start(Loop row, usize k, bool active, bool dry, bool streaming) const {
        row.lane = Lane::of(context, active).replaying(dry).streams(streaming);
        row.lane.index = k;
        row.preload(Part<N>{}, k);
        return row;
    }

    static DEVICE void finish(Loop& one, const Folds& so_far) {
        so_far.put(one);
        one.entry(Part<N>{}, one.lane.index);
    }

    // Runs entries `k`, `k + LANES` and so on, up to `EACH` of them, that lie less than `left` past `k`.
    template <u32 EACH, u32 LANES> DEVICE void step(const Loop& row, Folds& total, Offset k, Offset left) {
        Loop group[EACH] = {};
        const Folds before = total;
        const auto begin = [&](u32 n, bool dry) {
            // A replay must meet the same running totals.
            if (Totals::ANY && n == 0) total = before;
            return start(row, Offset(k + n * LANES), n * LANES < left, dry, LANES > 1);
        };
        sound &= together(context, group, begin, [&](Loop& one, u32) {
            finish(one, total);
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

    // Every lane of the wave calls this with the same row, and gets `total` with all its entries added in their order.
    DEVICE Folds walk_in_order(Loop row, const Folds& total, Offset k, Offset end) {
        typedef OrderedRun<Loop, Totals, Folds> Run;
        total.put(row);
        u32 steps = 0;
        ROLLED for (; k < end && !ballot(!sound); k += Run::LENGTH) {
            const usize first_entry = Offset(k + lane_id());
            Run run(context, end - k);
            sound = run.template count<true>(row, [&](Loop& one, u32 place) { if constexpr (Totals::ANY) one.count(Part<N>{}, first_entry + place); });
            if (ballot(!sound)) break;
            Folds reduced = Folds::identity();
            const auto preload = [&](Loop& one, u32 place) { one.preload(Part<N>{}, first_entry + place); };
            sound = run.run(row, Totals::identity(), reduced, preload, [&](Loop& one, u32 place) { one.entry(Part<N>{}, first_entry + place); });
            Folds::of(row).then(wave_total(reduced)).put(row);
            run.total.put(row);
            if (++steps % 256 == 0 && poll(context.status)) sound = false;
        }
        return Folds::of(row);
    }

    // Every lane of the wave calls this with the same row, and gets what its entries reduce.
    DEVICE Folds reduce_by_wave(const Loop& row, Offset begin, Offset end) {
        if constexpr (IS_ORDERED) return walk_in_order(row, Folds::identity(), begin, end);
        else return wave_total(walk<WAVE>(row, Folds::identity(), begin + lane_id(), end));
    }

    // Each lane takes its short row in one step, so that it waits for memory only once. A step fitted to the wave's rows idles less.
    template <u32 EACH = 2> DEVICE Folds step_short(const Loop& own, Folds total, Offset begin, Offset end) {
        if constexpr (EACH < SHORT_ROW) if (ballot(end - begin > EACH)) return step_short<EACH + 3>(own, total, begin, end);
        step<EACH, 1>(own, total, begin, end - begin);
        return total;
    }

    static DEVICE Loop row_of(const Loop& own, u32 lane) {
        Loop row = own;
        Shared::of(own).from(lane).put(row);
        return row;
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
            const bool are_short = !ballot(end - begin > SHORT_ROW);
            if constexpr (MAY_GROW) if (are_short) return step_short(own, total, begin, end);
            if (in_step || (are_short && !MAY_GROW)) return walk<1>(own, total, begin, end);
        }
        // The whole wave walks a longer row than this, and then need not find the row of each entry. No even row passes 1,024.
        constexpr bool HAS_ROOM = Chunks<Ragged>::MANY > 0;
        constexpr u32 WAVE_ROW = !HAS_ROOM ? SHORT_ROW : Shared::ANY && !Loop::DENSE ? 128 : 2048;
        constexpr bool MAY_BE_LONG = !EVEN_ROWS || WAVE_ROW < 1024;
        const bool is_long = MAY_BE_LONG && end - begin > WAVE_ROW;
        if constexpr (MAY_BE_LONG) ROLLED for (Mask waiting = ballot(is_long); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting);
            const Loop row = row_of(own, owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
            const Folds part = reduce_by_wave(row, its_begin, its_end);
            if (lane_id() == owner) total = total.then(part);
        }
        if constexpr (HAS_ROOM) return Chunks<Ragged>{*this, own}.run(total, begin, is_long ? 0 : u32(end - begin));
        else return walk<1>(own, total, begin, is_long ? begin : end);
    }

    DEVICE Folds in_order(const Loop& own, Folds total, Offset begin, Offset end) {
        const bool is_long = end - begin > ORDERED_ROW;
        if constexpr (SHORT_ROWS == 0) ROLLED for (Mask waiting = ballot(is_long); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting);
            const Loop row = row_of(own, owner);
            const Folds so_far = total.from(owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
            const Folds after = walk_in_order(row, so_far, its_begin, its_end);
            if (lane_id() == owner) total = after;
        }
        return walk<1>(own, total, begin, SHORT_ROWS == 0 && is_long ? begin : end);
    }

    DEVICE Folds in_any_order(const Loop& own, Folds total, Offset begin, Offset end, bool cooperates) {
        if (cooperates) {
            const bool waiting = end - begin > BLOCK_ROW;
            total = by_block(own, total, begin, end, waiting);
            if (waiting) end = begin;
        }
        if constexpr (SHORT_ROWS != 0 && GROUP > 1 && !STORES) {
            if constexpr (!EVEN_ROWS) return walk<1, SHORT_ROWS>(own, total, begin, end);
            step<SHORT_ROWS, 1>(own, total, begin, end - begin);
            return total;
        } else {
            return by_wave(own, total, begin, end);
        }
    }

    // Every lane of the wave calls this, and every thread of the block if it `cooperates`.
    DEVICE void spread(Loop& own, Offset begin, Offset end, bool cooperates) {
        Folds total = Folds::of(own);
        if constexpr (Loop::Writes::ANY) wave_sync();
        if constexpr (IS_ORDERED) total = in_order(own, total, begin, end);
        else total = in_any_order(own, total, begin, end, cooperates);
        if constexpr (Loop::Writes::ANY) wave_sync();
        total.put(own);
    }
};
}  // namespace sk
