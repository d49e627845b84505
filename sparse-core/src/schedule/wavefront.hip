// ---- Wavefront: a row starts early, and each of its reads waits for the row that writes that element ----
// A plan cuts the rows into tasks, in which no row reads from another or from a later task. A wave takes a ticket, and with it the
// next task, a row for each lane. It runs them as `rows.hip` does, and shares its lanes among their inner loops. So the loads of a
// row's offsets and entries are over by the time that the values it waits for arrive (`mailbox.hip`).
//
// The plan is made from the rows' levels, which `levels` finds with the rows in their serial order. There a row may need another
// of its own wave, so it does not wait. It notes which lanes it needs, and the wave settles those by shuffles. If a level from
// another wave is missing, the row is run again when that has arrived.
//
// No wait can be endless. A lane waits only for lower tickets, whose waves are running. After a fault every wave stops.

namespace sk {
// The waves at work have about this many levels among them, but one wave of each block always works. More would only slow the
// others down with their polls.
constexpr u32 LEVELS_AHEAD = 4;

// The arrays of a plan. `sizes` has the number of tasks, and then that of levels.
struct PlannedTasks {
    const u32 *sizes, *starts, *rows;

    DEVICE u32 count(const Grid&) const { return sizes[0]; }
    DEVICE u64 useful_waves() const { return u64(sizes[0] / max(sizes[1], 1u) + 1) * LEVELS_AHEAD; }
    DEVICE bool has_row(u32 task) const { return starts[task] + lane_id() < starts[task + 1]; }
    DEVICE u32 row(u32 task) const { return rows[has_row(task) ? starts[task] + lane_id() : 0]; }
};

// Where no plan can be made, each row is a task, in the serial order.
struct SerialTasks {
    DEVICE u32 count(const Grid& grid) const { return u32(grid.count); }
    DEVICE u64 useful_waves() const { return ~0ull; }
    DEVICE bool has_row(u32) const { return lane_id() == 0; }
    DEVICE u32 row(u32 task) const { return task; }
};

// Every lane of the wave calls this. The counter is in scratch.
DEVICE u32 take_tickets(const Context& context, const Grid& grid, u32 tickets) {
    return shuffle(lane_id() == 0 ? atomicAdd(in_scratch<u32>(context, grid.carries), tickets) : 0, 0);
}

template <class Loop, class Arguments> DEVICE void wavefront(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    auto total = Loop::Reductions::identity();
    if (!ballot(!loop.lane.ok) && grid.count > 0) {
        const auto tasks = loop.tasks();
        const u32 count = tasks.count(grid);
        bool goes_on = threadIdx.x < WAVE || threadIdx.x / WAVE * gridDim.x + blockIdx.x < tasks.useful_waves();
        u32 rounds = 0;
        ROLLED while (goes_on) {
            const u32 task = take_tickets(context, grid, 1);
            if (task >= count) break;
            const bool live = tasks.has_row(task);
            const u32 number = tasks.row(task);
            goes_on = run_rows(context, grid, loop, total, number, live, false, rounds);
            Loop::Mail::end_iteration(loop, number, live && goes_on);
        }
    }
    leave(context, grid, loop, total);
}

// `Levels` of the compiler's parallel IR explains these.
struct Leveling {
    Mailbox<u32>& mailbox;
    const u32* rows_of_ticket;
    u32* keys;
};
struct Needs {
    usize below, near, length_class;
};
constexpr u32 CLASSES = 8;
// From here on, `below` is this plus the slot of a level that was missing.
constexpr usize MISSING = 1ull << 31;

// Every lane of the wave calls this, with the level of its row or else zero. Gives the same with what is known now.
DEVICE u32 settle_levels(u32 level, Needs& needs, u32 rows) {
    ROLLED for (u32 lane = 0; lane < rows; lane++) {
        if (lane == lane_id() && level == 0 && needs.near == 0 && needs.below < MISSING) level = u32(needs.below) + 1;
        const u32 theirs = shuffle(level, lane);
        if (theirs != 0 && (needs.near >> lane & 1) != 0) {
            needs.near ^= 1ull << lane;
            needs.below = max(needs.below, usize(theirs));
        }
    }
    return level;
}

template <class Loop, class Arguments> DEVICE void levels(Context context, Call<Arguments> call) {
    Loop loop = enter<Loop>(context, call);
    const Grid grid = with_range(loop, call.grid);
    const Leveling leveling = loop.leveling();
    auto total = Loop::Reductions::identity();
    bool stop = ballot(!loop.lane.ok) || grid.count == 0;
    const u32 rows = stop ? 0 : *leveling.rows_of_ticket;
    // A row that has a wave to itself holds up no other.
    leveling.mailbox.waits = rows == 1;
    u32 polls = 0;
    ROLLED while (!stop) {
        const u32 first = take_tickets(context, grid, rows);
        if (first >= grid.count) break;
        const u32 number = first + lane_id();
        const bool live = lane_id() < rows && number < grid.count;
        Needs needs = {MISSING, 0, 0};
        u32 level = 0;
        ROLLED while (!stop && ballot(live && level == 0)) {
            const usize awaited = needs.below - MISSING;
            const bool tries = live && needs.below >= MISSING && (awaited == 0 || poll_word(leveling.mailbox.words_of(awaited)) != 0);
            if (ballot(tries)) {
                Loop own = loop;
                own.lane = Lane::of(context);
                total.put(own);
                const bool sound = run_row<0>(context, grid, own, grid.start + number, tries, false);
                total = Loop::Reductions::of(own);
                stop = ballot(!sound || !own.lane.ok) != 0;
                if (tries) needs = own.needs();
                const u32 found = settle_levels(level, needs, rows);
                if (found != level && !stop) {
                    leveling.mailbox.publish(own.lane, number + 1, found);
                    leveling.keys[number] = CLASSES * found + u32(needs.length_class);
                }
                level = found;
            } else {
                pause();
            }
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
