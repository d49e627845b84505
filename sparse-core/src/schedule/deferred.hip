// ---- The list of long rows ----
// A row whose loop is too long for one block leaves its wave, and joins a list with its variables. `long_rows.hip` runs it.
// Each block may add an equal share of the list, and runs further long rows itself. So the same rows join on every run,
// though in any order, and their sums have the same bits.

namespace sk {
// A longer row than this is deferred, or else gets the whole block, where it cannot be split over tiles.
constexpr u32 BLOCK_ROW = 2048;

template <class Loop> struct Deferred {
    usize row;
    // For each spread loop: its entries, and whether the row has come that far.
    struct { u64 begin, end; bool is_reached; } loops[Loop::RAGGED];
    u32 pieces_done;
    typename Loop::Kept kept;
};

template <class Loop> DEVICE u32 share_of_list(const Grid& grid) {
    if constexpr (Loop::DEFERS) return u32(grid.deferred_bytes / sizeof(Deferred<Loop>)) / gridDim.x;
    return 0;
}

// Every thread of the block calls this with its row's entries in loop `N`. Gives whether that row has joined the list.
template <u32 N, class Loop>
DEVICE bool defer(const Context& context, const Grid& grid, const Loop& own, usize row, u64 begin, u64 end, u32& room) {
    const bool is_long = end - begin > BLOCK_ROW;
    const u32 long_rows = __syncthreads_count(is_long);
    if (long_rows > room) return false;
    room -= long_rows;
    if (!is_long) return false;
    Deferred<Loop>& deferred = in_scratch<Deferred<Loop>>(context, grid.deferred)[atomicAdd(&context.status->deferred, 1u)];
    deferred.row = row;
    UNROLL for (u32 n = 0; n < Loop::RAGGED; n++) deferred.loops[n] = {begin, end, n == N};
    deferred.pieces_done = 0;
    deferred.kept = Loop::Kept::of(own);
    return true;
}
}  // namespace sk
