// ---- Map: a thread takes up to `GROUP` iterations at once, a block's width apart ----

namespace sk {
// Where the loop waits on the cache, not on memory, wider blocks are up to 2% faster. `Builder::map` makes the same choice.
template <class Loop> constexpr u32 MAP_BLOCK = STREAMS && Loop::GROUP > 1 && !Loop::CLOSES ? 2 * BLOCK : BLOCK;

template <class Loop, class Arguments> DEVICE void map(Context context, Call<Arguments> call) {
    typedef typename Loop::Folds Folds;
    typedef CountOf<Loop> Count;
    constexpr u32 WIDTH = MAP_BLOCK<Loop>;
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    Folds total = Folds::identity();
    const Count count = grid.count;
    const bool is_short = Loop::RANGE_ON_DEVICE && count <= gridDim.x * WIDTH;
    const Count tile = WIDTH * (is_short ? 1 : u32(grid.span));
    u32 rounds = 0;
    if constexpr (FEW_KEYS) enter_private(loop, typename Loop::Writes{});
    // `Before` checks the indices that are `within`, so nothing may run after it has failed.
    if (loop.lane.ok) ROLLED for (Count done = blockIdx.x * tile + threadIdx.x; done < count; done += gridDim.x * tile) {
        const usize first = Count(Count(grid.start) + done);
        const auto start = [&](u32 n, bool dry) {
            Loop one = loop;
            one.lane = Lane::of(context).replaying(dry).streams(STREAMS);
            one.lane.may_quit = true;
            one.preload(first + n * WIDTH);
            return one;
        };
        const auto finish = [&](Loop& one, u32 n) {
            total.put(one);
            one.iteration(first + n * WIDTH);
            total = Folds::of(one);
        };
        Loop group[Loop::GROUP] = {};
        const u32 own = (u32(min(count - done, tile)) + WIDTH - 1) / WIDTH;
        if (!together(context, group, start, finish, own) || (++rounds % 64 == 0 && poll(context.status))) break;
    }
    if constexpr (FEW_KEYS) leave_private(context, loop, typename Loop::Writes{});
    leave(context, grid, loop, total);
}
}  // namespace sk
