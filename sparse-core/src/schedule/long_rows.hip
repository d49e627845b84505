// ---- Long rows: all waves share out the tasks of a list that `deferred.hip` filled ----
// A wave reduces one piece. The wave that ends a job's last piece adds up their totals, and goes on with the job's rows. It defers
// their next loop in turn, to the other of two lists. So a stage has as many of these grids as its rows have spread loops.

namespace sk {
// Every lane of the wave calls this, with the variables of its row of the panel. Gives whether all pieces have now ended, and
// the variables include them.
template <u32 N, class Loop> DEVICE bool run_task(const Context& context, const Grid& grid, Loop& own, Job& job, u32 rows, u32 piece) {
    typedef Ragged<Loop, N> Spread;
    typedef typename Spread::Reductions Reductions;
    const Panel panel = Spread::HAS_PANELS ? Panel::of(0, rows) : Panel{0, 1, 0};
    const Pieces pieces = Pieces::of(grid, job.begin, job.end, panel.rows * sizeof(Reductions));
    Reductions* totals = (Reductions*)((Saved<Loop>*)(&job + 1) + panel.rows) + panel.owner();

    Spread ragged{context};
    const Reductions total = Teams<Spread>{ragged}.reduce_panel(own, panel, pieces.start(piece), pieces.start(piece + 1));
    if (Reductions::ANY && panel.has_own_row()) totals[piece * panel.rows] = total;
    fence();
    wave_sync();
    if (!ballot(lane_id() == 0 && atomicAdd(&job.pieces_done, 1u) == pieces.count - 1)) return false;
    fence();
    wave_sync();

    if constexpr (Reductions::ANY) {
        Reductions sum = Reductions::identity();
        _Pragma("unroll 4") for (u32 n = panel.team(); n < pieces.count; n += panel.teams()) sum = sum.then(totals[n * panel.rows]);
        Reductions::of(own).then(Teams<Spread>::across_teams(sum, panel)).put(own);
    }
    return true;
}

// Runs a task if it is of loop `N` or a later one, and whatever of its rows may follow it.
template <u32 N, class Loop>
DEVICE void resume_rows(const Context& context, const Grid& grid, Loop& own, usize row, Job& job, u32 piece, bool live, LongRow state) {
    if (job.loop == N) {
        if (!run_task<N>(context, grid, own, job, job.rows, piece)) return;
        live = lane_id() < job.rows && !poll(context.status);
    } else if constexpr (N > 0) {
        const auto entries = run_part<N>(context, own, row, live);
        Ragged<Loop, N> ragged{context};
        state.is_long = entries.goes_on;
        live = !defer<N>(grid, ragged, own, row, entries.begin, entries.end, state) && entries.goes_on;
    }
    if constexpr (N + 1 < Loop::RAGGED) resume_rows<N + 1>(context, grid, own, row, job, piece, live, state);
    else run_part<N + 1>(context, own, row, live);
}

template <class Loop, class Arguments> DEVICE void long_rows(Context context, Call<Arguments> call) {
    if (EVEN_ROWS) return;
    typedef typename Loop::Writes Writes;
    Loop loop = enter<Loop>(context, call);
    const Grid& grid = call.grid;
    const u32 number = u32(grid.list) ^ 1;
    const u32 tasks = min(context.status->lists[number].tasks, MAX_TASKS);
    if (__syncthreads_or(!loop.lane.ok)) return;

    if (blockIdx.x < tasks) {
        const List list = List::of(context, grid, number);
        if constexpr (Writes::ACCUMULATED > 0) begin_accumulating<ROW_COPIES>(loop, Writes{});
        // Neighbouring tasks go to different blocks, so that a few of them already use all processors.
        ROLLED for (u32 n = blockIdx.x + threadIdx.x / WAVE * gridDim.x; n < tasks; n += gridDim.x * WAVES) {
            const Task task = list.tasks[n];
            if (task.job == NO_PLACE) continue;
            Job& job = *list.job(task.job);
            const Saved<Loop>& saved = ((const Saved<Loop>*)(&job + 1))[Panel::of(0, job.rows).owner()];
            Loop own = loop;
            own.lane = Lane::of(context);
            saved.kept.put(own);
            resume_rows<0>(context, grid, own, saved.row, job, task.piece, false, {});
        }
        if constexpr (Writes::ACCUMULATED > 0) end_accumulating(context, loop, Writes{});
    }

    const bool closes = Loop::CLOSES && grid.is_last;
    if (!Loop::CLOSES && grid.is_last && blockIdx.x == 0 && threadIdx.x == 0) save(context, loop);
    if ((tasks == 0 && !closes) || !arrives_last(context) || threadIdx.x != 0) return;
    context.status->lists[number] = {};
    if constexpr (Loop::CLOSES) if (closes) close(context, loop, {});
}
}  // namespace sk
