// ---- Rows: a wave takes a tile, a lane to a row, and spreads each ragged loop ----
// Without a plan a tile is `span` rows. Where a loop `SPLITS` its rows, a second grid ends those that tiles cut.
// With `FEW_TILES`, launches would take longer than the work. Each wave then searches the offsets for its own tile, and the wave
// that runs the last piece of a cut row ends that row, so one grid does it all.

namespace sk {
// Blocks that should fit on a processor at once. That leaves a thread 48, 64, 80 or 128 registers on NVIDIA, which would take more.
#ifdef __CUDACC_RTC__
template <class Loop, class First = Ragged<Loop, 0>>
constexpr bool IS_LIGHT = Loop::RAGGED == 1 && Loop::SMALL_ENTRIES && !First::HAS_PANELS && !First::IS_DENSE && sizeof(typename First::Reductions) <= 4;
template <class Loop> constexpr bool IS_HEAVY = Loop::RAGGED > 1 && Ragged<Loop, 0>::HAS_PANELS;
template <class Loop, class First = Ragged<Loop, 0>>
constexpr bool LOADS_MUCH = First::IS_NESTED || (First::HAS_PANELS && sizeof(typename First::Reductions) > 16);
template <class Loop> constexpr u32 ROW_BLOCKS = IS_HEAVY<Loop> ? 2 : LOADS_MUCH<Loop> ? 3 : IS_LIGHT<Loop> && !EVEN_ROWS && !FEW_TILES ? 5 : 4;
#else
template <class Loop> constexpr u32 ROW_BLOCKS = 1;
#endif

// The shared memory for private copies, beside that of `chunks.hip`. The host's `ROW_COPIES` is the same.
constexpr u32 ROW_COPIES = 12 << 10;

DEVICE Plan plan_of(const Context& context, const Grid& grid) { return {grid.plan ? grid.plan : in_scratch<u64>(context, grid.scratch_plan)}; }

// The host's choices, with the tiles of a range that only the device knows.
template <class Loop> DEVICE Grid with_tiles(const Loop& loop, const Grid& chosen) {
    Grid grid = with_range(loop, chosen);
    if constexpr (Loop::RANGE_ON_DEVICE) {
        const usize waves = gridDim.x * WAVES;
        grid.span = grid.count >= waves * WAVE || Ragged<Loop, 0>::HAS_PANELS ? WAVE : u32(grid.count) / u32(waves) + 1;
        grid.tiles = grid.count / grid.span + (grid.count % grid.span != 0);
    }
    if (!loop.is_wanted()) grid.tiles = 0;
    return grid;
}

// Runs this lane's row from part `N` on. Gives whether the entries that it ran for others were sound.
template <u32 N, class Loop>
DEVICE bool run_row(const Context& context, const Grid& grid, Loop& own, usize row, bool live, bool cooperates, LongRow state = {}) {
    auto entries = run_part<N>(context, own, row, live);
    if constexpr (N < Loop::RAGGED) {
        Ragged<Loop, N> ragged{context};
        if constexpr (Loop::DEFERS && !EVEN_ROWS) {
            state.is_long = entries.goes_on && (state.is_long || entries.end - entries.begin > grid.long_row);
            if (defer<N>(grid, ragged, own, row, entries.begin, entries.end, state)) entries.goes_on = false;
            if (state.is_long) entries.end = entries.begin;
        }
        ragged.spread(own, entries.begin, entries.end, cooperates);
        return run_row<N + 1>(context, grid, own, row, entries.goes_on, cooperates, state) && ragged.sound;
    }
    return true;
}

// The wave runs its piece of a cut row. The row's first part is only replayed here, for its variables: whoever ends the row runs it in earnest.
template <class Loop> DEVICE void run_piece(const Context& context, const Grid& grid, Loop own, PlanHeader plan, usize tile, Boundary boundary) {
    typedef Ragged<Loop, 0> Piece;
    typedef typename Piece::Offset Offset;
    const usize row = boundary.row() - 1;
    own.lane = Lane::of(context).replaying(true);
    const auto entries = run_part<0>(context, own, grid.start + row, true);
    const u64 cut = plan.first_entry + tile * plan.tile_size - ROW_WEIGHT * row;
    const Offset end = Offset(min(cut + plan.tile_size, u64(entries.end)));
    const Offset begin = boundary.cuts_first() ? entries.begin : Offset(min(max(cut, u64(entries.begin)), u64(end)));
    const auto carry = Piece{context}.reduce_by_wave(own, begin, end);
    if (Piece::Reductions::ANY && lane_id() == 0) in_scratch<typename Piece::Reductions>(context, grid.carries)[tile] = carry;
}

// Every lane of the wave calls this after a piece of `row`. If all have now run, it adds them up in their order and ends the row.
template <class Loop> DEVICE void end_after_last_piece(const Context& context, const Grid& grid, Loop own, const Path& path, usize row) {
    typedef typename Ragged<Loop, 0>::Reductions Carry;
    const u32 first = u32(path.start_of(row) / path.tile_size) + 1;
    const u32 pieces = u32(min((path.start_of(row + 1) - 1) / path.tile_size + 1, path.tiles)) - first;
    u32& done = context.status->pieces_done[first];
    fence();
    wave_sync();
    if (!ballot(lane_id() == 0 && atomicAdd(&done, 1u) == pieces - 1)) return;
    fence();
    wave_sync();
    if (lane_id() == 0) done = 0;

    own.lane = Lane::of(context);
    const auto entries = run_part<0>(context, own, grid.start + row, lane_id() == 0 && !poll(context.status));
    if constexpr (Carry::ANY) {
        const Carry* carries = in_scratch<Carry>(context, grid.carries) + first;
        const u32 share = (pieces + WAVE - 1) / WAVE;
        Carry sum = Carry::identity();
        ROLLED for (u32 n = lane_id() * share; n < min((lane_id() + 1) * share, pieces); n++) sum = sum.then(carries[n]);
        Carry::of(own).then(wave_total(sum)).put(own);
    }
    run_part<1>(context, own, grid.start + row, entries.goes_on);
}

// Runs a row in each lane that is `live`. Gives whether the wave may go on.
template <class Loop, class Reductions>
DEVICE bool run_rows(const Context& context, const Grid& grid, Loop own, Reductions& total, CountOf<Loop> row, bool live, bool cooperates, u32& rounds) {
    typedef CountOf<Loop> Count;
    own.lane = Lane::of(context);
    total.put(own);
    const bool sound = run_row<0>(context, grid, own, Count(Count(grid.start) + row), live, cooperates);
    total = Reductions::of(own);
    return !ballot(!sound || !own.lane.ok || (++rounds % 64 == 0 && poll(context.status)));
}

template <class Count> struct Tile { Count first = 0, end = 0; };

template <class Loop, class Count> DEVICE Tile<Count> rows_between(Boundary from, Boundary to) {
    return {Count(from.row()), Count(to.row() - (Loop::SPLITS && to.cuts_first()))};
}

// Every lane of the wave calls this. It gives the tile's rows, and runs its piece of a row that it cuts.
template <class Loop, class Count> DEVICE Tile<Count> begin_tile(const Context& context, const Grid& grid, const Loop& loop, Count tile) {
    if (EVEN_ROWS || !Loop::DIRECT || !grid.planned) {
        const Count first = tile * Count(grid.span);
        return {first, Count(first + min(Count(grid.span), Count(Count(grid.count) - first)))};
    }
    if constexpr (FEW_TILES) {
        const Path path = Path::of(grid.offsets, grid.width, grid.count, grid.base, grid.tiles, grid.least_tile_size);
        const Boundary found = path.search(tile), from = shuffle(found, 0), to = shuffle(found, WAVE - 1);
        if constexpr (Loop::SPLITS) if (from.cuts()) {
            run_piece(context, grid, loop, {path.tile_size, u64(path.first_offset) - grid.base}, tile, from);
            if constexpr (!Loop::ONLY_ENTRIES) end_after_last_piece(context, grid, loop, path, from.row() - 1);
        }
        return rows_between<Loop, Count>(from, to);
    } else {
        const Plan plan = plan_of(context, grid);
        const Boundary from = plan[tile];
        const Tile<Count> rows = rows_between<Loop, Count>(from, plan[tile + 1]);
        // Otherwise each round of the tile would wait for its own offsets.
        const u64 ahead = rows.first * grid.width + 64 * lane_id();
        if (ahead < rows.end * grid.width) prefetch(grid.offsets + ahead);
        if constexpr (Loop::SPLITS) if (from.cuts()) run_piece(context, grid, loop, plan.header(), tile, from);
        return rows;
    }
}

// Where entries are much work, a block has `grid.stretch` neighbouring tiles, and each of its waves takes the next when it is free.
// The waves then end together however uneven the tiles are, and find in the cache what neighbouring rows share.
// Every thread of the block calls this.
template <class Loop, class Reductions> DEVICE void run_stretches(const Context& context, const Grid& grid, const Loop& loop, Reductions& total) {
    typedef CountOf<Loop> Count;
    __shared__ u32 taken;
    if (threadIdx.x == 0) taken = WAVES;
    if (__syncthreads_or(!loop.lane.ok)) return;
    const u32 stretch = u32(grid.stretch);
    u32 rounds = 0;
    ROLLED for (u32 next = threadIdx.x / WAVE; next < stretch; next = shuffle(lane_id() == 0 ? atomicAdd(&taken, 1u) : 0, 0)) {
        const Count tile = Count(blockIdx.x) * stretch + next;
        if (tile >= Count(grid.tiles)) return;
        const Tile<Count> own = begin_tile(context, grid, loop, tile);
        ROLLED for (Count row = own.first; row < own.end; row += WAVE) {
            if (!run_rows(context, grid, loop, total, row + lane_id(), row + lane_id() < own.end, false, rounds)) return;
        }
    }
}

template <class Loop, class Reductions> DEVICE void run_even_tiles(const Context& context, const Grid& grid, const Loop& loop, Reductions& total) {
    typedef CountOf<Loop> Count;
    const Count span = grid.span, count = grid.count;
    u32 rounds = 0;
    if (ballot(!loop.lane.ok)) return;
    ROLLED for (Count row = (blockIdx.x * WAVES + threadIdx.x / WAVE) * span; row < count; row += gridDim.x * WAVES * span) {
        if (!run_rows(context, grid, loop, total, row + lane_id(), lane_id() < min(span, count - row), false, rounds)) return;
    }
}

template <class Loop, class Reductions> DEVICE void run_any_tiles(const Context& context, const Grid& grid, const Loop& loop, Reductions& total) {
    typedef CountOf<Loop> Count;
    // Where the block cooperates, its waves go round these loops together. Rows that can be cut need it only without a plan.
    const bool cooperates = !Loop::DEFERS && !Loop::COMPACT && (!Loop::SPLITS || Loop::SKIPS_CHECKS) && grid.cooperates;
    const Count tiles = grid.tiles;
    bool stop = ballot(!loop.lane.ok);
    u32 rounds = 0;
    ROLLED for (Count done = blockIdx.x * WAVES; done < tiles; done += gridDim.x * WAVES) {
        if (cooperates ? __syncthreads_or(stop) : stop) break;
        const Count tile = done + threadIdx.x / WAVE;
        auto [row, end] = tile < tiles ? begin_tile(context, grid, loop, tile) : Tile<Count>{};
        ROLLED for (; cooperates ? __syncthreads_or(row < end && !stop) : row < end && !stop; row += WAVE) {
            stop |= !run_rows(context, grid, loop, total, row + lane_id(), row + lane_id() < end && !stop, cooperates, rounds);
        }
    }
}

template <class Loop, class Arguments> DEVICE void rows(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    auto total = Loop::Reductions::identity();
    const Grid grid = with_tiles(loop, call.grid);
    typedef typename Loop::Writes Writes;
    if constexpr (Writes::ACCUMULATED > 0) begin_accumulating<ROW_COPIES>(loop, Writes{});
    if constexpr (Loop::STRETCHES) run_stretches(context, grid, loop, total);
    else if constexpr (EVEN_ROWS) run_even_tiles(context, grid, loop, total);
    else run_any_tiles(context, grid, loop, total);
    if constexpr (Writes::ACCUMULATED > 0) end_accumulating(context, loop, Writes{});
    leave(context, grid, loop, total);
}

// A thread for each tile. That of a row's first cut adds up the row's pieces, in a fixed order, and runs the row's own code.
template <class Loop, class Arguments> DEVICE void row_ends(Context context, Call<Arguments> call) {
    if (EVEN_ROWS || FEW_TILES) return;
    typedef typename Loop::Reductions Reductions;
    typedef typename Ragged<Loop, 0>::Reductions Carry;
    // The block adds up a row of more pieces than this, so at most one such row starts among this many tiles.
    constexpr u32 FEW = 16;
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_tiles(loop, call.grid);
    const usize first_tile = usize(blockIdx.x) * BLOCK, tile = first_tile + threadIdx.x;
    const Boundary boundary = tile < grid.tiles ? plan_of(context, grid)[tile] : Boundary{0};
    const usize row = grid.start + boundary.row() - 1;

    Loop own = loop;
    own.lane = Lane::of(context);
    Reductions::identity().put(own);
    const auto entries = run_part<0>(context, own, row, boundary.cuts_first() && loop.lane.ok);
    if constexpr (Carry::ANY) {
        const Carry* carries = in_scratch<Carry>(context, grid.carries);
        usize pieces = 0;
        if (entries.begin < entries.end) {
            const PlanHeader plan = plan_of(context, grid).header();
            const u64 row_end = ROW_WEIGHT * boundary.row() + entries.end - plan.first_entry;
            pieces = min((row_end - 1) / plan.tile_size + 1 - tile, grid.tiles - tile);
        }
        Carry sum = Carry::of(own);
        if (pieces <= FEW) for (u32 n = 0; n < pieces; n++) sum = sum.then(carries[tile + n]);

        __shared__ struct { usize tile, pieces; } large[BLOCK / FEW];
        if (threadIdx.x % FEW == 0) large[threadIdx.x / FEW].pieces = 0;
        if (__syncthreads_or(pieces > FEW)) {
            if (pieces > FEW) large[threadIdx.x / FEW] = {tile, pieces};
            __syncthreads();
            ROLLED for (u32 n = 0; n < BLOCK / FEW; n++) {
                if (large[n].pieces == 0) continue;
                const Carry all = block_total(carries + large[n].tile, large[n].pieces);
                if (large[n].tile == tile) sum = sum.then(all);
            }
        }
        sum.put(own);
    }
    run_part<1>(context, own, row, entries.goes_on);
    leave(context, grid, loop, Reductions::of(own));
}
}  // namespace sk
