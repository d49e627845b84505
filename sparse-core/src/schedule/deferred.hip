// ---- Deferring: a long row leaves its wave, and the waves of a later grid share it out (`long_rows.hip`) ----
// A long row is cut into pieces by its length alone. Each piece is reduced by one wave, and their totals are added in a fixed
// order. The row, or its whole panel, joins a list as a job, with its variables and a task for each piece. If the list is full,
// the row's own wave reduces the pieces and adds them in that same order. So which rows find room does not show in the result.

namespace sk {
// The tasks in a list. The host's `MAX_TASKS` is the same.
constexpr u32 MAX_TASKS = 1 << 17;
// The pieces of one job, and the bytes of their totals.
constexpr u32 MAX_PIECES = 2048, MAX_TOTALS_BYTES = 1 << 20;
// A job of fewer pieces joins only a list that is under half full, to leave room for those that one wave would take ages over.
constexpr u32 MANY_PIECES = 64;
constexpr u32 NO_PLACE = ~0u;

// A list has its tasks, and then room for jobs in units of this type.
struct alignas(16) Unit { u8 bytes[16]; };
struct Task { u32 job, piece; };

// It is followed by a `Saved` for each row, and then for each piece by a total for each row.
struct alignas(16) Job {
    u64 begin, end;
    u32 loop, rows, pieces_done;
};
template <class Loop> struct alignas(16) Saved {
    usize row;
    typename Loop::Kept kept;
};

struct List {
    Task* tasks;

    static DEVICE List of(const Context& context, const Grid& grid, u32 number) {
        return {in_scratch<Task>(context, grid.deferred + number * (MAX_TASKS * sizeof(Task) + grid.list_bytes))};
    }
    DEVICE Job* job(u32 place) const { return (Job*)((Unit*)(tasks + MAX_TASKS) + place); }
};

// The entries `begin..end` in `count` pieces of `2^shift`.
struct Pieces {
    u64 begin, end;
    u32 shift, count;

    static DEVICE Pieces of(const Grid& grid, u64 begin, u64 end, u32 bytes_of_totals) {
        // A piece has at least a quarter of the entries that make a row long.
        Pieces pieces = {begin, end, 63 - leading_zeros(grid.long_row / 4)};
        const auto count = [&] { return begin == end ? 0 : ((end - begin - 1) >> pieces.shift) + 1; };
        while (count() > 1 && (count() > MAX_PIECES || count() * bytes_of_totals > MAX_TOTALS_BYTES)) pieces.shift++;
        pieces.count = u32(count());
        return pieces;
    }
    DEVICE u64 start(u32 piece) const { return piece == count ? end : begin + (u64(piece) << shift); }
};

// Every lane of the wave calls this. Gives a job with its tasks, or null if there is no room.
DEVICE Job* add_job(const Context& context, const Grid& grid, u32 pieces, u32 units) {
    auto& taken = context.status->lists[grid.list];
    const u32 room = u32(grid.list_bytes / sizeof(Unit)), halve = pieces < MANY_PIECES ? 1 : 0;
    u32 first_task = NO_PLACE, place = 0;
    // Looking first keeps the counters from growing without end.
    if (lane_id() == 0 && *(volatile u32*)&taken.tasks + pieces <= MAX_TASKS >> halve && u64(*(volatile u32*)&taken.units) + units <= room >> halve) {
        first_task = atomicAdd(&taken.tasks, pieces);
        place = atomicAdd(&taken.units, units);
    }
    first_task = shuffle(first_task, 0);
    place = shuffle(place, 0);
    if (first_task == NO_PLACE) return nullptr;
    const bool fits = first_task + pieces <= MAX_TASKS && u64(place) + units <= room;
    const List list = List::of(context, grid, grid.list);
    ROLLED for (u32 piece = lane_id(); piece < pieces && first_task + piece < MAX_TASKS; piece += WAVE) {
        list.tasks[first_task + piece] = {fits ? place : NO_PLACE, piece};
    }
    return fits ? list.job(place) : nullptr;
}

// What a lane remembers of its row from one spread loop to the next.
struct LongRow {
    bool is_long = false;  // It stays so, since its later loops must run the same way in this grid as in a later one.
    u32 panel = WAVE;      // The first lane of its panel. Panels may split, and never join.
};

// Every lane of the wave calls this. It runs loop `N` of each row that is long, or leaves it to a later grid. Gives whether
// this lane's row was left.
template <u32 N, class Loop, class Offset>
DEVICE bool defer(const Grid& grid, Ragged<Loop, N>& ragged, Loop& own, usize row, Offset begin, Offset end, LongRow& state) {
    typedef Ragged<Loop, N> Spread;
    typedef typename Spread::Reductions Reductions;
    bool is_left = false;
    ROLLED for (Mask waiting = ballot(state.is_long); waiting != 0;) {
        const Panel panel = Teams<Spread>::first_panel(waiting, begin, end, state.panel);
        waiting &= ~ballot(panel.has_own_row());
        if (panel.has_own_row()) state.panel = panel.first;
        const u32 bytes_of_totals = panel.rows * sizeof(Reductions);
        const Offset its_begin = shuffle(begin, panel.first), its_end = shuffle(end, panel.first);
        const Pieces pieces = Pieces::of(grid, its_begin, its_end, bytes_of_totals);

        const u32 bytes = sizeof(Job) + panel.rows * sizeof(Saved<Loop>) + pieces.count * bytes_of_totals;
        if (Job* job = pieces.count > 1 ? add_job(ragged.context, grid, pieces.count, bytes / sizeof(Unit) + 1) : nullptr) {
            if (lane_id() == 0) *job = {pieces.begin, pieces.end, N, panel.rows, 0};
            if (panel.has_own_row()) ((Saved<Loop>*)(job + 1))[lane_id() - panel.first] = {row, Loop::Kept::of(own)};
            is_left |= panel.has_own_row();
            continue;
        }

        const Loop member = Spread::row_of(own, panel.owner());
        Reductions sum = Reductions::identity();
        wave_sync();
        ROLLED for (u32 piece = 0; piece < pieces.count; piece++) {
            const Reductions total = Teams<Spread>{ragged}.reduce_panel(member, panel, pieces.start(piece), pieces.start(piece + 1));
            if ((piece & (panel.teams() - 1)) == panel.team()) sum = sum.then(total);
        }
        wave_sync();
        sum = Teams<Spread>::across_teams(sum, panel).from((lane_id() - panel.first) % WAVE);
        if (panel.has_own_row()) Reductions::of(own).then(sum).put(own);
    }
    return is_left;
}
}  // namespace sk
