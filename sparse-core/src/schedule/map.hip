// ---- Map: a thread takes up to `GROUP` iterations at once, a block's width apart ----

namespace sk {
// The shared memory for private copies. The host's `MAP_COPIES` is the same.
constexpr u32 MAP_COPIES = 32 << 10;

// Where the loop waits on the cache, not on memory, wider blocks are up to 2% faster. `Builder::map` makes the same choice.
template <class Loop>
constexpr u32 MAP_BLOCK = STREAMS && Loop::GROUP > 1 && !Loop::CLOSES && Loop::Writes::ACCUMULATED == 0 ? 2 * BLOCK : BLOCK;

template <class Loop, class Arguments> DEVICE void map(Context context, Call<Arguments> call) {
    typedef typename Loop::Reductions Reductions;
    typedef typename Loop::Writes Writes;
    typedef CountOf<Loop> Count;
    constexpr u32 WIDTH = MAP_BLOCK<Loop>;
    // A wave stays together to combine its updates, and lanes past the end then only fill it up.
    constexpr bool WHOLE_WAVE = Writes::ACCUMULATED > 0 && !Loop::LOOPS;
    const auto in_any_lane = [](bool is_true) { return WHOLE_WAVE ? ballot(is_true) != 0 : is_true; };

    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    Reductions total = Reductions::identity();
    const Count count = grid.count;
    const bool is_short = Loop::RANGE_ON_DEVICE && count <= gridDim.x * WIDTH;
    const Count tile = WIDTH * (WHOLE_WAVE ? Loop::GROUP : is_short ? 1 : u32(grid.span));
    const u32 past_first_lane = WHOLE_WAVE ? lane_id() : 0;
    u32 rounds = 0;
    if constexpr (Writes::ACCUMULATED > 0) begin_accumulating<MAP_COPIES>(loop, Writes{});
    // `Before` checks the indices that are `within`, so nothing may run after it has failed.
    if (!in_any_lane(!loop.lane.ok)) {
        ROLLED for (Count done = blockIdx.x * tile + threadIdx.x; done - past_first_lane < count; done += gridDim.x * tile) {
            const usize first = Count(Count(grid.start) + done);
            const auto start = [&](u32 n, bool is_replay) {
                Loop one = loop;
                one.lane = Lane::of(context, !WHOLE_WAVE || done + n * WIDTH < count).replaying(is_replay).streams(STREAMS);
                one.lane.may_quit = !WHOLE_WAVE;
                one.preload(first + n * WIDTH);
                return one;
            };
            const auto finish = [&](Loop& one, u32 n) {
                total.put(one);
                one.iteration(first + n * WIDTH);
                if (one.lane.active) total = Reductions::of(one);
            };
            Loop group[Loop::GROUP] = {};
            const u32 own = WHOLE_WAVE ? Loop::GROUP : (u32(min(count - done, tile)) + WIDTH - 1) / WIDTH;
            if (!together<WHOLE_WAVE>(context, group, start, finish, own)) break;
            if (++rounds % 64 == 0 && in_any_lane(poll(context.status))) break;
        }
    }
    if constexpr (Writes::ACCUMULATED > 0) end_accumulating(context, loop, Writes{});
    leave(context, grid, loop, total);
}
}  // namespace sk
