// ---- Wavefront: a row runs as soon as the earlier ones that it needs have ended ----
// A wave takes a ticket, and with it the next row for each of its lanes. It runs them as `rows.hip` does, with its lanes along
// their inner loops. A row first looks at the flags of the rows that it needs, and does its work only if all are raised. Then
// its lane raises its own. If not, the lane polls the last flag that was missing, and has the row try again.
//
// No wait can be endless. A lane waits only for lower tickets, whose waves are running, and for lower lanes. All lanes of a wave go
// round one loop, and those that are ready run inside it. After a fault every wave stops.

namespace sk {
// Polls between two looks for a fault.
constexpr u32 POLLS = 64;

// Whether a row awaits no other. The fence then brings in what those stored.
DEVICE bool is_ready(usize awaited) {
    if (awaited == 0) __threadfence();
    return awaited == 0;
}

// Every lane of the wave calls this, and runs the row with this number if it `tries`. That leaves the flag that it still needs
// in `awaited`, or zero. Gives whether all was sound.
template <class Loop, class Reductions>
DEVICE bool try_rows(const Context& context, const Grid& grid, Loop own, Reductions& total, usize number, bool tries, usize& awaited) {
    own.lane = Lane::of(context);
    total.put(own);
    const bool sound = run_row<0>(context, grid, own, grid.start + number, tries, false);
    total = Reductions::of(own);
    if (ballot(!sound || !own.lane.ok)) return false;
    if (tries) awaited = own.needs();
    const bool has_ended = tries && awaited == 0;
    if (ballot(has_ended)) {
        // Any lane may have stored for the row.
        __threadfence();
        wave_sync();
        if (has_ended) publish_word(own.flags() + number + 1, 1);
    }
    return true;
}

template <class Loop, class Arguments> DEVICE void wavefront(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    auto total = Loop::Reductions::identity();
    // No row has the first flag, which counts the tickets.
    u64* flags = loop.flags();
    u32 polls = 0;
    bool stop = ballot(!loop.lane.ok) || grid.count == 0;
    ROLLED while (!stop) {
        const usize first = shuffle(lane_id() == 0 ? atomicAdd(flags, u64(WAVE)) : 0, 0);
        if (first >= grid.count) break;
        bool is_due = first + lane_id() < grid.count;
        usize awaited = 0;
        ROLLED while (!stop && ballot(is_due)) {
            const bool tries = is_due && (awaited == 0 || poll_word(flags + awaited) != 0);
            if (ballot(tries)) stop = !try_rows(context, grid, loop, total, first + lane_id(), tries, awaited);
            else pause();
            is_due &= awaited != 0;
            if (++polls % POLLS == 0) stop |= ballot(poll(context.status)) != 0;
        }
    }
    leave(context, grid, loop, total);
}
}  // namespace sk
