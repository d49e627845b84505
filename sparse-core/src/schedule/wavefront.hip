// ---- Wavefront: an iteration runs as soon as the earlier ones that it needs have ended ----
// A wave takes a ticket, and with it the next iteration for each of its lanes. A lane asks its iteration which earlier one it still
// needs, polls that one's flag, and asks again. When none is left it runs, and raises its own flag.
//
// No wait can be endless. A lane waits only for lower tickets, whose waves are running, and for lower lanes. All lanes of a wave go
// round one loop, and those that are ready run inside it. After a fault every wave stops.

namespace sk {
// Polls between two looks for a fault.
constexpr u32 POLLS = 64;

// Runs the iteration with this number, unless it still needs another. Gives that one's flag, or zero.
template <class Loop, class Reductions>
DEVICE usize try_iteration(const Context& context, const Grid& grid, Loop one, usize number, Reductions& total, bool& failed) {
    one.lane = Lane::of(context);
    const usize awaited = one.needs(grid.start + number);
    if (awaited != 0 && one.lane.ok) return awaited;
    // The first fence brings in what the others stored, and the second sends out what this one did.
    __threadfence();
    total.put(one);
    one.iteration(grid.start + number);
    Loop::Writes::flush(one);
    total = Reductions::of(one);
    one.lane.report(context);
    failed = one.lane.failed();
    __threadfence();
    publish_word(one.flags() + number + 1, 1);
    return 0;
}

template <class Loop, class Arguments> DEVICE void wavefront(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    auto total = Loop::Reductions::identity();
    // No iteration has the first flag, which counts the tickets.
    u64* flags = loop.flags();
    u32 polls = 0;
    bool stop = ballot(!loop.lane.ok) || grid.count == 0;
    ROLLED while (!stop) {
        const usize first = shuffle(lane_id() == 0 ? atomicAdd(flags, u64(WAVE)) : 0, 0);
        if (first >= grid.count) break;
        bool is_due = first + lane_id() < grid.count, failed = false;
        usize awaited = 0;
        ROLLED while (!stop && ballot(is_due)) {
            const bool tries = is_due && (awaited == 0 || poll_word(flags + awaited) != 0);
            if (tries) {
                awaited = try_iteration(context, grid, loop, first + lane_id(), total, failed);
                is_due = awaited != 0;
            }
            if (!ballot(tries)) pause();
            polls++;
            stop = ballot(failed || (polls % POLLS == 0 && poll(context.status)));
        }
    }
    leave(context, grid, loop, total);
}
}  // namespace sk
