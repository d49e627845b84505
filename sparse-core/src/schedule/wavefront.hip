// ---- Wavefront: a row starts early, and each of its reads waits for the row that writes that element ----
// A plan cuts the rows into tasks, in which no row reads from another or from a later task. A wave takes a ticket, and with it the
// next task, a row for each lane. It runs them as `rows.hip` does, with its lanes along their long inner loops. So the loads of a
// row's offsets and entries are over by the time that the values it waits for arrive (`mailbox.hip`).
//
// The plan is made from the rows' levels, which `levels` finds with the rows in their serial order. There a row may need another
// of its own wave, so it does not wait: it notes the last level that was missing, and is run again when that has arrived.
//
// No wait can be endless. A lane waits only for lower tickets, whose waves are running. After a fault every wave stops.

namespace sk {
// The waves at work have about this many levels among them, but no fewer than this many waves of each block work. More would
// only slow the others down with their polls.
constexpr u32 LEVELS_AHEAD = 16, LEAST_WAVES = 1;

// The arrays of a plan. `sizes` has the number of tasks, and then that of levels.
struct Tasks { const u32 *sizes, *starts, *rows; };

// Every lane of the wave calls this. The counter is in scratch.
DEVICE u32 take_tickets(const Context& context, const Grid& grid, u32 tickets) {
    return shuffle(lane_id() == 0 ? atomicAdd(in_scratch<u32>(context, grid.carries), tickets) : 0, 0);
}

template <class Loop, class Arguments> DEVICE void wavefront(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    auto total = Loop::Reductions::identity();
    if (!ballot(!loop.lane.ok) && grid.count > 0) {
        const Tasks plan = loop.planned_tasks();
        const u32 tasks = plan.sizes[0];
        const u64 wanted = max(u64(tasks / max(plan.sizes[1], 1u) + 1) * LEVELS_AHEAD, u64(LEAST_WAVES * gridDim.x));
        bool goes_on = threadIdx.x / WAVE * gridDim.x + blockIdx.x < wanted;
        u32 rounds = 0;
        ROLLED while (goes_on) {
            const u32 task = take_tickets(context, grid, 1);
            if (task >= tasks) break;
            const u32 place = plan.starts[task] + lane_id();
            const bool live = place < plan.starts[task + 1];
            const u32 number = plan.rows[live ? place : 0];
            goes_on = run_rows(context, grid, loop, total, number, live, false, rounds);
            Loop::Mail::end_iteration(loop, number, live && goes_on);
        }
    }
    leave(context, grid, loop, total);
}

template <class Loop, class Arguments> DEVICE void levels(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    auto total = Loop::Reductions::identity();
    bool stop = ballot(!loop.lane.ok) || grid.count == 0;
    const u32 rows = stop ? 0 : loop.rows_of_ticket();
    // A row that has a wave to itself needs no other lane's.
    loop.own_mailbox().waits = rows == 1;
    u32 polls = 0;
    ROLLED while (!stop) {
        const u32 first = take_tickets(context, grid, rows);
        if (first >= grid.count) break;
        bool is_due = lane_id() < rows && first + lane_id() < grid.count;
        usize awaited = 0;
        ROLLED while (!stop && ballot(is_due)) {
            const bool tries = is_due && (awaited == 0 || poll_word(loop.own_mailbox().words_of(awaited)) != 0);
            if (ballot(tries)) {
                Loop own = loop;
                own.lane = Lane::of(context);
                total.put(own);
                const bool sound = run_row<0>(context, grid, own, grid.start + first + lane_id(), tries, false);
                total = Loop::Reductions::of(own);
                stop = ballot(!sound || !own.lane.ok) != 0;
                if (tries) awaited = own.needs();
            } else {
                pause();
            }
            is_due &= awaited != 0;
            if (++polls % POLLS == 0) stop |= ballot(poll(context.status)) != 0;
        }
    }
    leave(context, grid, loop, total);
}

// Runs before either of those. A memset would not replay rightly in every graph.
template <class Loop, class Arguments> DEVICE void clear_mailboxes(Context context, Call<Arguments> call) {
    const Loop loop = enter<Loop>(context, call);
    if (!loop.is_wanted()) return;
    Loop::Mail::clear(loop);
    if (blockIdx.x == 0 && threadIdx.x == 0) *in_scratch<u32>(context, call.grid.carries) = 0;
}
}  // namespace sk
