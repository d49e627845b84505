// ---- Stages: how a grid takes up a kernel's variables, runs its scalar statements, and hands the variables on ----

namespace sk {
// What the host chose for one grid. `Grid` in `grids.rs` has the same members.
struct Grid {
    usize start, count;    // The loop's iterations.
    usize span;            // How many of them a thread takes at once (map), or a wave (rows).
    usize tiles;           // Of a loop over rows; for a scan, how many there is room for.
    usize stretch;         // How many tiles a block has, if they lie side by side.
    const u64* plan;       // Of a loop over rows, if its `Offsets` brought one.
    u64 offsets, width;    // Where there is a plan: the address of the first row's offset, and its bytes.
    u64 planned;           // Whether there is a plan: there, in scratch, or found by each wave for its own tile.
    u64 base;              // With `FEW_TILES`: the index base.
    u64 least_tile_size;   // With `FEW_TILES`: the size of a tile, unless there are more entries than the host expects.
    u64 cooperates;        // Whether a row may be long enough for a whole block.
    u64 earlier_partials;  // The blocks of this stage's earlier grids.
    u64 is_last;           // Whether this is the stage's last grid.
    u64 long_row;          // Rows with more entries are cut into pieces for later grids. A power of two, or the greatest number.
    u64 list_bytes;        // The room in each list of long rows.
    u64 list;              // Which of the two this grid adds to.
    // Places in scratch, which begins with the kernel's `State`:
    u64 partials;          // What each block, or each tile of a scan, reduced.
    u64 carries;           // What each piece of a long row reduced, the links of a scan, or the tickets of a wavefront.
    u64 scratch_plan;      // The plan of a loop over rows that is made for this call.
    u64 deferred;          // The lists of long rows.
    u64 last_totals;       // The running totals of a scan after its last iteration.
};

struct Bounds { usize start, end; };

// Counts the iterations of a loop.
template <bool> struct Counter { typedef u64 Type; };
template <> struct Counter<true> { typedef u32 Type; };
template <class Loop> using CountOf = typename Counter<NARROW && !Loop::RANGE_ON_DEVICE>::Type;

template <class Arguments> struct Call {
    Grid grid;
    Arguments arguments;
};

template <class T> DEVICE T* in_scratch(const Context& context, u64 offset) { return (T*)(context.scratch + offset); }

// What generated code has unless it says otherwise. It derives from the kernel's `Arguments` and `State` too.
struct Code {
    Lane lane;
    typedef Written<> Writes;
    typedef Group<> Reductions;   // What the loop reduces.
    typedef Group<> Scans;  // What it scans.
    typedef Group<> Saves;   // The variables that later stages need.
    typedef void Before;     // Serial statements that each thread runs for itself.
    typedef void After;      // Serial statements that one thread runs when all others have ended.
    typedef void Mail;       // The `Mailboxes` through which its iterations wait for each other.

    DEVICE bool is_wanted() const { return true; }           // The condition of an `if` around the loop.
    template <class... Any> DEVICE void preload(Any...) {}    // Loads that an iteration takes out ahead of its branches.
    template <class Which> __device__ Group<> scans(Which);  // What the entries of a row scan.

    static constexpr bool RESUMES = false;          // An earlier stage left variables for it.
    static constexpr bool RANGE_ON_DEVICE = false;  // Its range is `bounds()`, which the host does not know.
    static constexpr bool CLOSES = false;           // The last thread to end has work left to do.
    static constexpr bool LOOPS = false;            // Its iterations, or entries, have loops of their own.
    static constexpr bool DIRECT = false;           // Iteration `i` runs over the entries `p[i]..p[i + 1]`.
    static constexpr bool SPLITS = false;           // Tiles may cut such a row.
    static constexpr bool ONLY_ENTRIES = false;     // A row changes and prints nothing outside its inner loop, so a cut row needs no ending.
    static constexpr bool DEFERS = false;           // Later grids take the long rows, with the variables that are `Kept`.
    static constexpr bool STRETCHES = false;        // A block has neighbouring tiles, which its waves take in any order.
    static constexpr bool COMPACT = false;          // The wave's rows get equal shares of its lanes, and are spread in no other way.
    static constexpr bool SKIPS_CHECKS = false;     // A row may not check that its offsets rise.
    static constexpr bool SMALL_ENTRIES = false;    // More copies of its entries' code compile quickly.
};
template <class T> constexpr bool EXISTS = true;
template <> constexpr bool EXISTS<void> = false;

template <class Scalars, class Loop> DEVICE void run_scalars(const Context& context, Loop& loop) {
    if constexpr (EXISTS<Scalars>) {
        typedef typename Loop::State State;
        Scalars scalars{{loop.lane}, static_cast<const typename Loop::Arguments&>(loop), static_cast<const State&>(loop)};
        scalars.run();
        Scalars::Writes::flush(scalars);
        scalars.lane.report(context);
        static_cast<State&>(loop) = scalars;
        loop.lane.ok = scalars.lane.ok;
    }
}

// The loop's code, ready for its first iteration. Its lane is not `ok` if the stream has a fault.
template <class Loop, class Arguments> DEVICE Loop enter(const Context& context, const Call<Arguments>& call) {
    // Through the cache, which shows what earlier grids did. Polling from every wave would queue up on the one word.
    const bool sound = fetch<READ_ONLY>(&context.status->faulted) == 0;
    Loop loop{{{context.status, true, sound}}, call.arguments, {}};
    Loop::Writes::attach(loop, context);
    typedef typename Loop::State State;
    if constexpr (Loop::RESUMES) static_cast<State&>(loop) = *in_scratch<State>(context, 0);
    run_scalars<typename Loop::Before>(context, loop);
    return loop;
}

// The host's choices, with what only the device knows of the loop's range.
template <class Loop> DEVICE Grid with_range(const Loop& loop, Grid grid) {
    if constexpr (Loop::RANGE_ON_DEVICE) {
        const Bounds bounds = loop.bounds();
        grid.start = bounds.start;
        grid.count = max(bounds.end, bounds.start) - bounds.start;
    }
    if (!loop.is_wanted()) grid.count = 0;
    return grid;
}

template <class Loop> DEVICE void save(const Context& context, const Loop& loop) {
    Loop::Saves::of(loop).put(*in_scratch<typename Loop::State>(context, 0));
}

// Every thread of the block calls this after its last store. The block that arrives last then sees the stores of all.
DEVICE bool arrives_last(const Context& context) {
    __syncthreads();
    if (gridDim.x == 1) return true;
    bool is_last = false;
    if (threadIdx.x == 0) {
        fence();
        is_last = atomicAdd(&context.status->arrived, 1u) == gridDim.x - 1;
        if (is_last) context.status->arrived = 0;
    }
    if (!__syncthreads_or(is_last)) return false;
    fence();
    return true;
}

// One thread ends the stage, with what all iterations reduced.
template <class Loop> DEVICE void close(const Context& context, Loop& loop, const typename Loop::Reductions& total) {
    Loop::Reductions::of(loop).then(total).put(loop);
    loop.lane = {context.status, true, !poll(context.status)};
    run_scalars<typename Loop::After>(context, loop);
    save(context, loop);
}

// Every thread that has not quit at a fault ends here, with what its iterations reduced.
// The block that arrives last adds up all blocks, in their order.
template <class Loop, class Reductions> DEVICE void leave(const Context& context, const Grid& grid, Loop& loop, Reductions total) {
    if constexpr (Loop::CLOSES) {
        Reductions* partials = in_scratch<Reductions>(context, grid.partials);
        const u32 blocks = grid.earlier_partials + gridDim.x;
        if constexpr (Reductions::ANY) {
            total = block_total(total);
            if (threadIdx.x == 0) partials[grid.earlier_partials + blockIdx.x] = total;
        }
        if (!grid.is_last || !arrives_last(context)) return;
        if constexpr (Reductions::ANY) if (blocks > 1) total = block_total(partials, blocks);
        if (threadIdx.x == 0) close(context, loop, total);
    } else if (grid.is_last && blockIdx.x == 0 && threadIdx.x == 0) {
        save(context, loop);
    }
}

// Serial statements that need a grid of their own, of one thread.
template <class Scalars, class Arguments> DEVICE void once(Context context, Call<Arguments> call) {
    Scalars scalars = enter<Scalars>(context, call);
    run_scalars<Scalars>(context, scalars);
    save(context, scalars);
}

// Defined in `combine.hip`, which only kernels that accumulate have.
template <u32 BYTES, class Loop, auto... arrays> DEVICE void begin_accumulating(Loop& loop, Written<arrays...>);

// An array that is left uninitialised. For `T elements[16] = {}` clang emits a loop that it does not unroll, and then keeps
// the whole array in scratch memory.
template <class T, u32 N> union Uninitialised {
    T elements[N];
    DEVICE Uninitialised() {}
};

// Runs `N` iterations together: `start(n, is_replay)` gives the code with its first loads under way, `finish(code, n)` runs the rest,
// and then all make their stores. Fewer than `N` run one at a time. Gives whether none failed.
// Keeping the details of every check would fill the registers, so a group that failed is replayed, without its stores, to find them.
// Iterations with loops share only their first loads, and report a fault where they meet it.
// `WHOLE_WAVE` says that every lane of the wave calls this. `start` may then call wave functions, and updates are combined.
template <bool WHOLE_WAVE = false, class Loop, u32 N, class Start, class Finish>
DEVICE bool together(const Context& context, Loop (&group)[N], Start start, Finish finish, u32 iterations = N) {
    constexpr bool IN_TURN = Loop::LOOPS && N > 1;
    constexpr bool COMBINES = WHOLE_WAVE && !IN_TURN && Loop::Writes::ACCUMULATED > 0;
    const bool whole = N > 1 && iterations == N;
    if (whole) {
        bool failed = false, spoiled = false;
        UNROLL for (u32 n = 0; n < N; n++) group[n] = start(n, false);
        if constexpr (EXISTS<typename Loop::Mail>) Loop::Mail::template await<N>(context, group);
        UNROLL for (u32 n = 0; n < N; n++) {
            if (!IN_TURN) finish(group[n], n);
            failed = failed || group[n].lane.failed();
            spoiled = spoiled || group[n].lane.spoiled;
        }
        if (WHOLE_WAVE ? !ballot(failed) : !failed) {
            if constexpr (COMBINES) combine_updates(group, typename Loop::Writes{});
            UNROLL for (u32 n = 0; n < N; n++) {
                Lane& lane = group[n].lane;
                if (IN_TURN) {
                    lane.ok = lane.active;  // As it is. Saying so spares the checks a test.
                    lane.check_at_once(context);
                    finish(group[n], n);
                    failed = failed || lane.failed();
                }
                Loop::Writes::flush(group[n]);
            }
            return !failed;
        }
        if (spoiled) UNROLL for (u32 n = 0; n < N; n++) group[n].lane.report(context);
        if (WHOLE_WAVE ? ballot(spoiled && failed) != 0 : spoiled) return false;
    }
    bool sound = !whole;
    ROLLED for (u32 n = 0; n < (N > 1 ? iterations : 1); n++) {
        Loop one = start(n, whole && !IN_TURN);
        if constexpr (EXISTS<typename Loop::Mail>) Loop::Mail::template await<1>(context, &one);
        if (IN_TURN) {
            one.lane.report(context);
            one.lane.check_at_once(context);
        }
        finish(one, n);
        if constexpr (COMBINES && N == 1) {
            group[0] = one;
            combine_updates(group, typename Loop::Writes{});
            one = group[0];
        }
        Loop::Writes::flush(one);
        if (!IN_TURN) one.lane.report(context);
        sound = sound && !one.lane.failed();
        if (N == 1) group[0] = one;
        if (WHOLE_WAVE ? ballot(one.lane.failed()) != 0 : one.lane.failed()) break;
    }
    return sound;
}
}  // namespace sk
