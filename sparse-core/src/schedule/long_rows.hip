// ---- Long rows: all blocks share out the rows of the list in `deferred.hip`, with a grid for each of their spread loops ----
// A row is cut into pieces, and a block reduces one. The block that ends a row's last piece adds them up in their order, and
// one of its threads runs the row's own statements as far as the next loop. With many rows in the list, each has fewer pieces.

namespace sk {
// The pieces of all rows together, and of one. The host's `MAX_PIECES` is the same.
constexpr u32 MAX_PIECES = 1 << 15;
constexpr u32 MAX_PIECES_OF_ROW = 1 << 10;
// A piece is a multiple of this many entries.
constexpr u32 UNIT = 4096;

// Every thread of the block calls this. There is room for `most` pieces' totals in `partials`.
template <u32 N, class Loop>
DEVICE void run_long_piece(const Context& context, Loop own, Deferred<Loop>& deferred, u32 piece, u32 most, typename Ragged<Loop, N>::Folds* partials) {
    typedef Ragged<Loop, N> Entries;
    typedef typename Entries::Folds Folds;
    typedef typename Entries::Offset Offset;
    const auto whole = deferred.loops[N];
    if (!whole.is_reached) return;
    const u64 units = (whole.end - whole.begin + UNIT - 1) / UNIT;
    const u64 units_in_piece = max((units + most - 1) / most, u64(1));
    const u32 pieces = max(u32((units + units_in_piece - 1) / units_in_piece), 1u);
    if (piece >= pieces) return;

    deferred.kept.put(own);
    const u64 begin = whole.begin + piece * units_in_piece * UNIT;
    const u64 end = min(begin + units_in_piece * UNIT, whole.end);
    Folds total = Entries{context}.template walk<BLOCK>(own, Folds::identity(), Offset(begin + threadIdx.x), Offset(end));
    if constexpr (Folds::ANY) total = block_total(total);
    __syncthreads();
    if (pieces > 1) {
        bool is_last = false;
        if (threadIdx.x == 0) {
            if constexpr (Folds::ANY) partials[piece] = total;
            __threadfence();
            is_last = atomicAdd(&deferred.pieces_done, 1u) == pieces - 1;
        }
        if (!__syncthreads_or(is_last)) return;
        __threadfence();
        if constexpr (Folds::ANY) total = block_total(partials, pieces);
    }
    if (threadIdx.x != 0) return;

    Folds::of(own).then(total).put(own);
    own.lane = Lane::of(context);
    const auto next = run_part<N + 1>(context, own, deferred.row, !poll(context.status));
    if constexpr (N + 1 < Loop::RAGGED) {
        deferred.loops[N + 1] = {next.begin, next.end, next.goes_on};
        deferred.pieces_done = 0;
        deferred.kept = Loop::Kept::of(own);
    }
}

template <u32 N, class Loop> DEVICE void run_long_rows(const Context& context, const Grid& grid, const Loop& loop, u32 rows) {
    if constexpr (N + 1 < Loop::RAGGED) if (grid.part != N) return run_long_rows<N + 1>(context, grid, loop, rows);
    const u32 most = min(max(MAX_PIECES / rows, 1u), MAX_PIECES_OF_ROW);
    ROLLED for (u32 task = blockIdx.x; task < rows * most; task += gridDim.x) {
        const u32 number = task % rows;
        auto* partials = in_scratch<typename Ragged<Loop, N>::Folds>(context, grid.carries) + number * most;
        run_long_piece<N>(context, loop, in_scratch<Deferred<Loop>>(context, grid.deferred)[number], task / rows, most, partials);
    }
}

template <class Loop, class Arguments> DEVICE void long_rows(Context context, Call<Arguments> call) {
    if (EVEN_ROWS) return;
    Loop loop = enter<Loop>(context, call);
    const Grid& grid = call.grid;
    const u32 rows = context.status->deferred;
    if (__syncthreads_or(!loop.lane.ok)) return;
    if (rows > 0) run_long_rows<0>(context, grid, loop, rows);
    if (!grid.is_last) return;
    if (!Loop::CLOSES && blockIdx.x == 0 && threadIdx.x == 0) save(context, loop);
    if ((rows == 0 && !Loop::CLOSES) || !arrives_last(context) || threadIdx.x != 0) return;
    context.status->deferred = 0;
    if constexpr (Loop::CLOSES) close(context, loop, {});
}
}  // namespace sk
