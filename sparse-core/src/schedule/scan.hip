// ---- Scan: one pass over a loop with running totals, or with an operator that does not commute ----
// A block takes a ticket, and with it the next tile of iterations. Each of its waves counts an ordered run of them, the block
// exchanges its total for that of all earlier tiles (see `links.hip`), and the waves run their iterations. What those reduce
// is kept for each tile, and the last block to end adds the tiles up in their order.
//
// A loop with more iterations than there is room for links has tiles of several batches. The block counts the later batches
// ahead, for the tile's total, and again when it runs them.

namespace sk {
// Blocks that should fit on a processor at once.
#ifdef __CUDACC_RTC__
template <class Loop> constexpr u32 TOTAL_BYTES = sizeof(typename Loop::Scans) + sizeof(typename Loop::Reductions);
template <class Loop> constexpr u32 SCAN_BLOCKS = TOTAL_BYTES<Loop> <= 5 ? 5 : TOTAL_BYTES<Loop> <= 9 ? 3 : 2;
#else
template <class Loop> constexpr u32 SCAN_BLOCKS = 1;
#endif

template <class Loop> struct Scan {
    typedef typename Loop::Scans Scans;
    typedef typename Loop::Reductions Reductions;
    typedef CountOf<Loop> Count;
    typedef OrderedRun<Loop, Scans, Reductions> Run;
    static constexpr u32 BATCH = WAVES * Run::LENGTH;

    const Context& context;
    const Grid& grid;
    Count batches;  // Of the whole loop.
    Count batches_in_tile;
    u32 tiles;
    bool stop = false;
    u32 batches_done = 0;
    // In the first thread, the block's next tile. Its ticket is taken while the last batch of the one before it runs.
    u32 next_tile = 0;

    DEVICE Scan(const Context& context, const Grid& grid) : context(context), grid(grid) {
        batches = Count(grid.count / BATCH + (grid.count % BATCH != 0));
        batches_in_tile = max(Count((batches + Count(grid.tiles) - 1) / Count(grid.tiles)), Count(1));
        tiles = u32((batches + batches_in_tile - 1) / batches_in_tile);
    }

    DEVICE bool is_linked() const { return Scans::ANY && grid.tiles > 1; }
    DEVICE Links<Scans> links() const { return {in_scratch<u64>(context, grid.carries), tiles}; }
    DEVICE Scans* last_totals() const { return in_scratch<Scans>(context, grid.last_totals); }
    DEVICE Reductions* partials() const { return in_scratch<Reductions>(context, grid.partials); }

    // Every thread of the block calls this and the methods below.
    DEVICE void run_tiles(const Loop& loop) {
        __shared__ u32 chosen;
        if (tiles == 0 || __syncthreads_or(!loop.lane.ok)) return;
        next_tile = is_linked() && threadIdx.x == 0 ? links().take_ticket() : blockIdx.x;
        ROLLED while (true) {
            if (threadIdx.x == 0) chosen = next_tile;
            // Even after a fault a tile is begun, since later ones may wait for it.
            stop = __syncthreads_or(stop);
            const u32 tile = chosen;
            if (tile >= tiles) return;
            next_tile = tiles;
            run_tile(loop, tile);
        }
    }

    // The first `ahead` steps only count the batches after the first. The others count and run each batch in turn.
    // Later tiles wait for this one's total, so after a fault in those first steps it goes straight to publishing one.
    DEVICE void run_tile(const Loop& loop, u32 tile) {
        const Count first_batch = tile * batches_in_tile;
        const Count own_batches = min(batches_in_tile, Count(batches - first_batch));
        const Count ahead = is_linked() ? own_batches - 1 : 0;
        Scans running = Scans::of(loop);
        Scans of_later_batches = Scans::identity();
        Reductions reduced = Reductions::identity();
        ROLLED for (Count step = 0; step < ahead + own_batches; step++) {
            const bool only_counts = step < ahead;
            const Count batch = first_batch + (only_counts ? step + 1 : step - ahead);
            const Count done = min(Count(batch * BATCH + threadIdx.x / WAVE * Run::LENGTH), Count(grid.count));
            // The lane's first iteration, in 64 bits: the compiler can then reach the others' elements by constant offsets.
            const usize first = Count(Count(grid.start) + done + lane_id());
            Run run(context, stop ? 0 : Count(grid.count) - done);
            stop |= !run.count(loop, [&](Loop& one, u32 place) { if constexpr (Scans::ANY) one.count(first + place); });
            stop |= ++batches_done % 64 == 0 && poll(context.status);

            Scans of_earlier_waves, of_batch;
            stop = add_waves(run.total, of_earlier_waves, of_batch);
            if (only_counts && !stop) {
                of_later_batches = of_later_batches.then(of_batch);
                continue;
            }
            const bool has_published = step > ahead;
            if (is_linked() && !has_published) running = running.then(links().exchange(tile, of_batch.then(of_later_batches)));
            if (stop) return;
            if (threadIdx.x == 0 && step + 1 == ahead + own_batches) next_tile = is_linked() ? links().take_ticket() : tile + gridDim.x;

            Reductions own = Reductions::identity();
            const auto preload = [&](Loop& one, u32 place) { one.preload(first + place); };
            stop = !run.run(loop, running.then(of_earlier_waves), own, preload, [&](Loop& one, u32 place) {
                one.iteration(first + place);
                if constexpr (Loop::CLOSES && Scans::ANY) {
                    if (done + lane_id() + place + 1 == Count(grid.count)) *last_totals() = Scans::of(one);
                }
            });
            running = running.then(of_batch);
            if constexpr (Reductions::ANY) reduced = reduced.then(block_total(own));
        }
        if constexpr (Reductions::ANY) if (threadIdx.x == 0) partials()[tile] = reduced;
    }

    // Gives whether any thread of the block is to stop.
    DEVICE bool add_waves(const Scans& own, Scans& of_earlier_waves, Scans& of_all) const {
        __shared__ Scans of_wave[WAVES];
        if constexpr (Scans::ANY) {
            __syncthreads();
            if (lane_id() == 0) of_wave[threadIdx.x / WAVE] = own;
        }
        const bool any_stops = __syncthreads_or(stop);
        of_all = of_earlier_waves = Scans::identity();
        UNROLL for (u32 wave = 0; wave < WAVES; wave++) {
            if (wave == threadIdx.x / WAVE) of_earlier_waves = of_all;
            of_all = of_all.then(of_wave[wave]);
        }
        return any_stops;
    }
};

template <class Loop, class Arguments> DEVICE void scan(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    Scan<Loop> scan(context, grid);
    scan.run_tiles(loop);
    if constexpr (Loop::CLOSES) {
        if (!arrives_last(context) || __syncthreads_or(poll(context.status))) return;
        auto total = Loop::Reductions::identity();
        if constexpr (Loop::Reductions::ANY) total = block_total(scan.partials(), scan.tiles);
        if (threadIdx.x != 0) return;
        if (grid.count > 0) scan.last_totals()->put(loop);
        close(context, loop, total);
    } else if (blockIdx.x == 0 && threadIdx.x == 0) {
        save(context, loop);
    }
}

// Runs before a scan that has links. A memset would not replay rightly in every graph.
template <class Loop, class Arguments> DEVICE void clear_links(Context context, Call<Arguments> call) {
    Links<typename Loop::Scans> links = Scan<Loop>(context, call.grid).links();
    if (Loop::RANGE_ON_DEVICE) links.tiles = call.grid.tiles;
    for (usize word = blockIdx.x * BLOCK + threadIdx.x; word < links.length(); word += gridDim.x * BLOCK) links.words[word] = 0;
}
}  // namespace sk
