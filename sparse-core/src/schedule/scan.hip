// ---- Scan: one grid counts what each wave's iterations add to the running totals, and a second runs them ----
// No block waits for another. A loop's `Folds` include its `Totals`.

namespace sk {
// The iterations of this wave, counted from the loop's start.
struct Share { Count begin, end; };
DEVICE u32 wave_number() { return blockIdx.x * WAVES + threadIdx.x / WAVE; }
DEVICE Share share(const Grid& grid) {
    const usize begin = min(wave_number() * grid.span, grid.count);
    return {Count(begin), Count(begin + min(grid.span, grid.count - begin))};
}
DEVICE usize iteration(const Grid& grid, Share left, u32 n) { return Count(Count(grid.start) + left.begin + n * WAVE + lane_id()); }

// What this lane's next iterations add. Gives whether the wave may go on.
template <class Loop, class Totals, u32 N>
DEVICE bool count_group(const Context& context, const Grid& grid, const Loop& loop, Share left, Totals (&added)[N]) {
    Loop group[N] = {};
    const auto start = [&](u32 n, bool dry) {
        const bool active = n * WAVE + lane_id() < left.end - left.begin && loop.lane.ok;
        Loop one = loop;
        one.lane = {context.status, active, active, dry};
        return one;
    };
    const bool sound = together(context, group, start, [&](Loop& one, u32 n) {
        Totals::identity().put(one);
        one.count(iteration(grid, left, n));
        UNROLL for (u32 own = 0; own < N; own++) if (own == n) added[own] = one.lane.active ? Totals::of(one) : Totals::identity();
    });
    const bool look = left.begin / (N * WAVE) % 64 == 63;
    return !ballot(!sound || !loop.lane.ok || (look && poll(context.status)));
}

// Scratch holds each block's count, and after those each wave's.
template <class Loop, class Arguments> DEVICE void scan_count(Context context, Call<Arguments> call) {
    typedef typename Loop::Totals Totals;
    const Loop loop = enter<Loop>(context, call);
    Totals own = Totals::identity(), added[Loop::GROUP];
    for (Share left = share(call.grid); left.begin < left.end; left.begin += Loop::GROUP * WAVE) {
        if (!count_group(context, call.grid, loop, left, added)) break;
        UNROLL for (u32 n = 0; n < Loop::GROUP; n++) own = own.then(added[n]);
    }
    Totals* counts = in_scratch<Totals>(context, call.grid.carries);
    const Totals of_wave = wave_total(own), of_block = block_total(own);
    if (lane_id() == 0) counts[gridDim.x + wave_number()] = of_wave;
    if (threadIdx.x == 0) counts[blockIdx.x] = of_block;
}

template <class Loop, class Arguments> DEVICE void scan(Context context, Call<Arguments> call) {
    typedef typename Loop::Totals Totals;
    typedef typename Loop::Folds Folds;
    const Grid& grid = call.grid;
    Loop loop = enter<Loop>(context, call);
    const Totals* counts = in_scratch<Totals>(context, grid.carries);
    Totals running = Totals::of(loop).then(block_total(counts, blockIdx.x));
    for (u32 wave = blockIdx.x * WAVES; wave < wave_number(); wave++) running = running.then(counts[gridDim.x + wave]);

    Folds tally = Folds::identity();
    for (Share left = share(grid); left.begin < left.end; left.begin += Loop::GROUP * WAVE) {
        Totals added[Loop::GROUP];
        if (!count_group(context, grid, loop, left, added)) break;
        Loop group[Loop::GROUP] = {};
        UNROLL for (u32 n = 0; n < Loop::GROUP; n++) {
            const Totals through = running.then(wave_prefix(added[n])), below = through.from((lane_id() - 1) % WAVE);
            added[n] = lane_id() == 0 ? running : below;
            running = through.from(WAVE - 1);
        }
        const auto start = [&](u32 n, bool dry) {
            const bool active = n * WAVE + lane_id() < left.end - left.begin;
            Loop one = loop;
            one.lane = {context.status, active, active, dry};
            one.preload(iteration(grid, left, n));
            return one;
        };
        const bool sound = together(context, group, start, [&](Loop& one, u32 n) {
            tally.put(one);
            UNROLL for (u32 own = 0; own < Loop::GROUP; own++) if (own == n) added[own].put(one);
            one.iteration(iteration(grid, left, n));
            if (one.lane.active) tally = Folds::of(one);
        });
        if (ballot(!sound)) break;
    }
    Loop ending = loop;
    tally.put(ending);
    (threadIdx.x == 0 ? counts[blockIdx.x] : Totals::identity()).put(ending);
    leave(context, grid, loop, Folds::of(ending));
}
}  // namespace sk
