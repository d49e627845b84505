// ---- Map: a thread takes up to `GROUP` iterations at once, a block's width apart ----

namespace sk {
template <class Loop, class Arguments> DEVICE void map(Context context, Call<Arguments> call) {
    typedef typename Loop::Folds Folds;
    const Grid& grid = call.grid;
    Loop loop = enter<Loop>(context, call);
    Folds total = Folds::identity();
    const u32 tile = BLOCK * u32(grid.span);
    u32 rounds = 0;
    // `Before` checks the indices that are `within`, so nothing may run after it has failed.
    ROLLED for (usize done = usize(blockIdx.x) * tile; done < grid.count && loop.lane.ok; done += usize(gridDim.x) * tile) {
        const u32 size = u32(min(grid.count - done, usize(tile)));
        const usize first = grid.start + done + threadIdx.x;
        Loop group[Loop::GROUP] = {};
        const bool sound = together(context, group, [&](u32 n, bool dry) {
            const bool active = threadIdx.x + n * BLOCK < size;
            Loop one = loop;
            one.lane = {context.status, active, active, dry, true};
            total.put(one);
            one.iteration(first + n * BLOCK);
            if (active) total = Folds::of(one);
            return one;
        });
        if (!sound || (++rounds % 64 == 0 && poll(context.status))) break;
    }
    leave(context, grid, loop, total);
}
}  // namespace sk
