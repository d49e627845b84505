// ---- Spread: each lane of a wave brings the entries of one row, and the wave shares them out ----
// How depends on the loop and on the rows' lengths:
//   - short rows are walked by their own lanes, and long ones by the whole wave or block, one after the other;
//   - those between are lined up in chunks (`chunks.hip`);
//   - dense rows, and rows that have the same entries as their neighbours, go to teams of lanes (`teams.hip`).
// An entry may have parallel loops of its own. It is then a row in its turn, and the wave spreads those in the same way.

namespace sk {
// A longer row than this gets the whole block, if neither tiles nor later grids can cut it. The host's `BLOCK_ROW` is the same.
constexpr u32 BLOCK_ROW = 2048;

// Up to this length in every lane, each walks its own row, unless it stores. The cache makes up for loads this far apart.
// The host's `SHORT_ROW` is the same.
constexpr u32 SHORT_ROW = 8;

// A row that must keep its order is walked by its own lane up to this length, and by the wave if it is longer.
constexpr u32 ORDERED_ROW = 24;

// A row's code comes in parts, with a ragged loop after each but the last.
template <u32 N> struct Part {};

// What the compiler found of a spread loop. If its entries have spread loops, their parts are `FIRST` to `LAST`.
enum Trait { PLAIN = 0, STORING = 1, DENSE = 2, PANELS = 4, IN_TURN = 8 };
template <u32 FLAGS, u32 FIRST = 0, u32 LAST = 0> struct Traits {
    static constexpr u32 ALL = FLAGS, FIRST_PART = FIRST, LAST_PART = LAST;
};

// What a part ends with: the entries of the loop after it, or a `continue`.
template <class I> struct Entries {
    typedef Bits<I> Offset;
    Offset begin = 0, end = 0;
    bool goes_on = false;
};
template <class I> DEVICE Entries<I> entries(usize begin, usize end) { return {Bits<I>(begin), Bits<I>(end), true}; }

// Runs part `N` of a row. A row that faults or skips has no entries. As in `together`, a replay finds a fault's details.
template <u32 N, class Loop> DEVICE auto run_part(const Context& context, Loop& own, usize row, bool live) {
    decltype(own.part(Part<N>{}, row)) entries = {};
    if (!live) return entries;
    own.lane.ok = true;  // As it is. Saying so spares the checks a test.
    Loop again = own;
    const auto found = own.part(Part<N>{}, row);
    if (own.lane.ok) {
        entries = found;
        if (!own.lane.is_replay) Loop::Writes::flush(own);
    } else if (own.lane.spoiled) {
        own.lane.report(context);
    } else {
        again.lane = Lane::of(context).replaying(true);
        again.part(Part<N>{}, row);
        again.lane.report(context);
    }
    own.lane = {context.status, true, own.lane.ok};
    return entries;
}

// The ragged loop after part `N` of a row.
template <class Loop, u32 N> struct Ragged {
    typedef Loop Code;
    typedef decltype(((Loop*)0)->reductions(Part<N>{})) Reductions;
    typedef decltype(((Loop*)0)->scans(Part<N>{})) Scans;  // These are among the `Reductions`.
    typedef decltype(((Loop*)0)->shared(Part<N>{})) Shared;
    typedef typename decltype(((Loop*)0)->part(Part<N>{}, 0))::Offset Offset;
    typedef decltype(((Loop*)0)->traits(Part<N>{})) Known;
    static constexpr bool STORES = Known::ALL & STORING, IS_DENSE = Known::ALL & DENSE, HAS_PANELS = Known::ALL & PANELS;
    // Its entries depend on each other, and its `Reductions` are the variables that pass between them.
    static constexpr bool IS_IN_TURN = Known::ALL & IN_TURN;
    static constexpr bool IS_NESTED = Known::LAST_PART != 0;
    static constexpr bool IS_ORDERED = Scans::ANY || !Reductions::COMMUTES;
    // What the launch knows of lengths, it knows only of the outermost rows.
    static constexpr bool IS_OUTER = N < Loop::RAGGED;
    static constexpr bool IS_EVEN = IS_OUTER && EVEN_ROWS;
    // Its tiles are small, so a row that they do not cut is short. Special code for very short and for long rows is not worth compiling.
    static constexpr bool IS_CUT_SMALL = IS_OUTER && FEW_TILES && Loop::SPLITS;
    static constexpr u32 LONGEST = IS_OUTER ? SHORT_ROWS : 0;
    // Entries with large totals also load much, and four at once would not fit in registers.
    static constexpr u32 GROUP = IS_NESTED || IS_IN_TURN ? 1 : sizeof(Reductions) > 16 && HAS_PANELS && Loop::GROUP > 3 ? 3 : Loop::GROUP;
    // Panels are short of instructions rather than of memory, so steps in which no entry is idle get code of their own.
    // A dense inner loop, as of a sampled product, loses up to a fifth by that.
    static constexpr bool HAS_FULL_STEPS = Loop::STRETCHES && Loop::RAGGED == 1 && HAS_PANELS;
    // Whether more code, for special cases, pays. Several loops that are ready for any row lose by it, and a
    // few tiles gain too little for the time that it takes to compile.
    static constexpr bool MAY_GROW = Loop::SMALL_ENTRIES && !FEW_TILES && (Loop::RAGGED == 1 || IS_EVEN);

    const Context& context;
    bool sound = true;

    DEVICE Loop start(Loop row, usize k, bool active, bool is_replay, bool streaming) const {
        row.lane = Lane::of(context, active).replaying(is_replay).streams(streaming);
        row.lane.index = k;
        row.preload(Part<N>{}, k);
        return row;
    }

    // If the loop `IS_NESTED`, every lane of the wave calls this, and so `step` and `walk` too.
    DEVICE void finish(Loop& one, const Reductions& so_far) {
        so_far.put(one);
        if constexpr (IS_NESTED) {
            const Lane lane = one.lane;
            one.lane = Lane::of(context);
            run_entry<Known::FIRST_PART>(one, lane.index, lane.active);
            sound &= one.lane.ok;
            one.lane = lane;
        } else {
            one.entry(Part<N>{}, one.lane.index);
        }
    }

    template <u32 PART> DEVICE void run_entry(Loop& one, usize k, bool live) {
        const auto entries = run_part<PART>(context, one, k, live);
        if constexpr (PART < Known::LAST_PART) {
            Ragged<Loop, PART> inner{context};
            inner.spread(one, entries.begin, entries.end, false);
            sound &= inner.sound;
            run_entry<PART + 1>(one, k, entries.goes_on);
        }
    }

    // Runs entries `k`, `k + lanes` and so on, up to `EACH` of them, that lie less than `left` past `k`.
    template <u32 EACH, bool IS_FULL = false> DEVICE void step(const Loop& row, Reductions& total, Offset k, Offset left, u32 lanes = 1, bool streaming = false) {
        Loop group[EACH] = {};
        const Reductions before = total;
        const u32 near = sizeof(Offset) > 4 ? u32(min(left, Offset(EACH * BLOCK))) : u32(left);
        const auto begin = [&](u32 n, bool is_replay) {
            // A replay must meet the same running totals.
            if (Scans::ANY && n == 0) total = before;
            if constexpr (IS_FULL) return start(row, usize(k) + n * lanes, true, is_replay, streaming);
            return start(row, Offset(k + n * lanes), n * lanes < near, is_replay, streaming);
        };
        const bool passed = together(context, group, begin, [&](Loop& one, u32) {
            finish(one, total);
            if (one.lane.active) total = Reductions::of(one);
        });
        sound &= passed;
    }

    // This lane's share of entries that `lanes` lanes walk together.
    template <u32 EACH = GROUP> DEVICE Reductions walk(const Loop& row, Reductions total, Offset k, Offset end, u32 lanes = 1, bool streaming = false) {
        u32 steps = 0;
        if constexpr (HAS_FULL_STEPS && EACH > 1) {
            ROLLED for (; k < end && end - k > (EACH - 1) * lanes && sound; k += EACH * lanes) {
                step<EACH, true>(row, total, k, end - k, lanes, streaming);
                if (++steps % 256 == 0 && poll(context.status)) sound = false;
            }
            if (k < end && sound) step<EACH - 1>(row, total, k, end - k, lanes, streaming);
            return total;
        }
        ROLLED for (; IS_NESTED ? ballot(k < end) != 0 && ballot(!sound) == 0 : k < end && sound; k += EACH * lanes) {
            if constexpr (IS_NESTED) k = min(k, end);
            step<EACH>(row, total, k, end - k, lanes, streaming);
            if (++steps % 256 == 0 && poll(context.status)) sound = false;
        }
        return total;
    }

    // Every lane of the wave calls this with the same row, and gets `total` with all its entries added in their order.
    DEVICE Reductions walk_in_order(Loop row, const Reductions& total, Offset k, Offset end) {
        typedef OrderedRun<Loop, Scans, Reductions> Run;
        total.put(row);
        u32 steps = 0;
        ROLLED for (; k < end && !ballot(!sound); k += Run::LENGTH) {
            const usize first_entry = Offset(k + lane_id());
            Run run(context, end - k);
            sound = run.template count<Scans::ROUNDS>(row, [&](Loop& one, u32 place) { if constexpr (Scans::ANY) one.count(Part<N>{}, first_entry + place); });
            if (ballot(!sound)) break;
            Reductions reduced = Reductions::identity();
            const auto preload = [&](Loop& one, u32 place) { one.preload(Part<N>{}, first_entry + place); };
            const Scans first = Scans::ROUNDS ? Scans::identity() : Scans::of(row);
            sound = run.run(row, first, reduced, preload, [&](Loop& one, u32 place) { one.entry(Part<N>{}, first_entry + place); });
            Reductions::of(row).then(wave_total(reduced)).put(row);
            first.then(run.total).put(row);
            if (++steps % 256 == 0 && poll(context.status)) sound = false;
        }
        return Reductions::of(row);
    }

    // Every lane of the wave calls this with the same row, and gets what its entries reduce.
    template <u32 EACH = GROUP> DEVICE Reductions reduce_by_wave(const Loop& row, Offset begin, Offset end) {
        if constexpr (IS_ORDERED) return walk_in_order(row, Reductions::identity(), begin, end);
        else return wave_total(walk<EACH>(row, Reductions::identity(), begin + lane_id(), end, WAVE, true));
    }

    // Each lane takes its short row in one step, so that it waits for memory only once. A step fitted to the wave's rows idles less.
    template <u32 EACH = 2> DEVICE Reductions step_short(const Loop& own, Reductions total, Offset begin, Offset end) {
        if constexpr (EACH < SHORT_ROW) if (ballot(end - begin > EACH)) return step_short<EACH + 3>(own, total, begin, end);
        step<EACH>(own, total, begin, end - begin);
        return total;
    }

    static DEVICE Loop row_of(const Loop& own, u32 lane) {
        Loop row = own;
        Shared::of(own).from(lane).put(row);
        if constexpr (EXISTS<typename Loop::Mail>) Loop::Mail::take_over(row, lane);
        return row;
    }

    // Every thread of the block calls this. It takes the rows of the threads that are `waiting`, one at a time.
    DEVICE Reductions by_block(const Loop& own, Reductions total, Offset begin, Offset end, bool waiting) {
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
            const Reductions part = block_total(walk(row, Reductions::identity(), posted.begin + threadIdx.x, posted.end, BLOCK, true));
            if (mine) total = total.then(part);
            waiting &= !mine;
        }
        return total;
    }

    // The whole wave walks each row that `is_long`.
    template <u32 EACH = GROUP> DEVICE Reductions one_by_one(const Loop& own, Reductions total, Offset begin, Offset end, bool is_long) {
        ROLLED for (Mask waiting = ballot(is_long); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting);
            const Loop row = row_of(own, owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
            const Reductions part = reduce_by_wave<EACH>(row, its_begin, its_end);
            if (lane_id() == owner) total = total.then(part);
        }
        return total;
    }

    DEVICE Reductions by_wave(const Loop& own, Reductions total, Offset begin, Offset end) {
        constexpr bool HAS_ROOM = Chunks<Ragged>::MANY > 0;
        if constexpr (!IS_EVEN && !STORES && !(IS_CUT_SMALL && HAS_ROOM)) if (!ballot(end - begin > SHORT_ROW)) {
            if constexpr (MAY_GROW) return step_short(own, total, begin, end);
            else return walk(own, total, begin, end);
        }
        // The whole wave walks a longer row than this, and then need not find the row of each entry. No even row passes 1,024.
        constexpr u32 WAVE_ROW = !HAS_ROOM ? SHORT_ROW : Shared::ANY ? 128 : 2048;
        // Small tiles leave such a row only if there are far more entries than the host expects, so its loop is not unrolled.
        constexpr bool IS_RARE = IS_CUT_SMALL && HAS_ROOM && !Shared::ANY;
        constexpr bool MAY_BE_LONG = !IS_EVEN || WAVE_ROW < 1024;
        const bool is_long = MAY_BE_LONG && end - begin > WAVE_ROW;
        if constexpr (MAY_BE_LONG) total = one_by_one<IS_RARE ? 1 : GROUP>(own, total, begin, end, is_long);
        if constexpr (HAS_ROOM) return Chunks<Ragged>{*this, own}.run(total, begin, is_long ? 0 : u32(end - begin));
        else return walk(own, total, begin, is_long ? begin : end);
    }

    DEVICE Reductions in_order(const Loop& own, Reductions total, Offset begin, Offset end) {
        const bool is_long = end - begin > ORDERED_ROW;
        if constexpr (LONGEST == 0) ROLLED for (Mask waiting = ballot(is_long); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting);
            const Loop row = row_of(own, owner);
            const Reductions so_far = total.from(owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
            const Reductions after = walk_in_order(row, so_far, its_begin, its_end);
            if (lane_id() == owner) total = after;
        }
        return walk(own, total, begin, LONGEST == 0 && is_long ? begin : end);
    }

    DEVICE Reductions in_any_order(const Loop& own, Reductions total, Offset begin, Offset end, bool cooperates) {
        if constexpr (IS_OUTER && !Loop::DEFERS && !Loop::COMPACT) if (cooperates) {
            const bool waiting = end - begin > BLOCK_ROW;
            total = by_block(own, total, begin, end, waiting);
            if (waiting) end = begin;
        }
        if constexpr (Loop::COMPACT) {
            // The lanes go to the innermost loops.
            if constexpr (IS_NESTED && !IS_DENSE) return walk(own, total, begin, end);
            else return Teams<Ragged>{*this}.by_equal_shares(own, total, begin, end);
        } else if constexpr (HAS_PANELS) {
            return Teams<Ragged>{*this}.by_panels(own, total, begin, end);
        } else if constexpr (IS_DENSE) {
            return Teams<Ragged>{*this}.by_teams(own, total, begin, end);
        } else if constexpr (LONGEST != 0 && GROUP > 1 && !STORES) {
            if constexpr (!IS_EVEN) return walk<LONGEST>(own, total, begin, end);
            step<LONGEST>(own, total, begin, end - begin);
            return total;
        } else {
            return by_wave(own, total, begin, end);
        }
    }

    // Every lane of the wave calls this, and every thread of the block if it `cooperates`.
    DEVICE void spread(Loop& own, Offset begin, Offset end, bool cooperates) {
        Reductions total = Reductions::of(own);
        if constexpr (Loop::Writes::ANY) wave_sync();
        if constexpr (IS_IN_TURN) total = walk(own, total, begin, end);
        else if constexpr (IS_ORDERED) total = in_order(own, total, begin, end);
        else total = in_any_order(own, total, begin, end, cooperates);
        if constexpr (Loop::Writes::ANY) wave_sync();
        total.put(own);
    }
};
}  // namespace sk
