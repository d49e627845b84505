// ---- Teams: a wave splits into teams of a few lanes, so that the lanes of each touch neighbouring memory ----
// Which loop runs along memory decides what a team is:
//   - In `for i { for j in 0..d { x[i * d + j] } }` it is the inner one. A team shares one row, and the teams take different rows.
//   - In `for j { for k in row { x[col[k] * d + j] } }` it is the outer one. Neighbouring rows with the same entries are a panel.
//     Each lane of a team has one row of the panel. If the panel is long, the teams take different entries of it.

namespace sk {
// An outer dense row of up to this many entries is added up by its own lane, and so rounds as the serial loop does.
constexpr u32 SERIAL_ROW = 512;
// A panel of up to this many entries is never shared out.
constexpr u32 SHORT_PANEL = 16;
// The wide loads of this many lanes fill a cache line.
constexpr u32 LINE_TEAM = 8;

// The rows of the lanes from `first` on. A team has `2^shift` lanes, which is the least that holds them.
struct Panel {
    u32 first, rows, shift;

    static DEVICE Panel of(u32 first, u32 rows) { return {first, rows, 32 - leading_zeros(rows - 1)}; }
    DEVICE u32 member() const { return lane_id() & ((1u << shift) - 1); }
    DEVICE u32 team() const { return lane_id() >> shift; }
    DEVICE u32 teams() const { return WAVE >> shift; }
    DEVICE bool has_own_row() const { return lane_id() - first < rows; }
    // The lane whose row this one works on.
    DEVICE u32 owner() const { return first + min(member(), rows - 1); }
};

// Every lane of the wave calls these.
template <class Ragged> struct Teams {
    typedef typename Ragged::Code Loop;
    typedef typename Ragged::Reductions Reductions;
    typedef typename Ragged::Offset Offset;

    Ragged& ragged;

    // The first panel among the rows that are `waiting`. Rows with different `mark`s are in different panels.
    static DEVICE Panel first_panel(Mask waiting, Offset begin, Offset end, u32 mark = 0) {
        const u32 first = lowest(waiting);
        if constexpr (!Ragged::HAS_PANELS) return {first, 1, 0};
        const Offset its_begin = shuffle(begin, first), its_end = shuffle(end, first);
        const u32 its_mark = shuffle(mark, first);
        const Mask others = ~((waiting & ballot(begin == its_begin && end == its_end && mark == its_mark)) >> first);
        return Panel::of(first, others == 0 ? WAVE : lowest(others));
    }

    static DEVICE Reductions across_teams(Reductions own, Panel panel) {
        if constexpr (!Ragged::HAS_PANELS) return wave_total(own);
        ROLLED for (u32 reach = 1u << panel.shift; reach < WAVE; reach *= 2) own = own.then(own.from(lane_id() ^ reach));
        return own;
    }

    // What the entries `begin..end` reduce for this lane's `row` of the panel.
    DEVICE Reductions reduce_panel(const Loop& row, Panel panel, Offset begin, Offset end) {
        const Offset own_end = panel.member() < panel.rows ? end : 0;
        return across_teams(ragged.walk(row, Reductions::identity(), begin + panel.team(), own_end, panel.teams(), !Ragged::HAS_PANELS), panel);
    }

    // Each lane walks its own row, but for panels so much longer than the others that most lanes would wait for them.
    DEVICE Reductions by_panels(const Loop& own, Reductions total, Offset begin, Offset end) {
        const u32 length = u32(min(Offset(end - begin), Offset(1 << 20)));
        bool is_long = length > (Ragged::IS_DENSE ? SERIAL_ROW : SHORT_PANEL);
        if (ballot(is_long)) {
            u32 sum = length;
            UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) sum += shuffle(sum, lane_id() ^ reach);
            is_long &= length > 2 * (sum / WAVE);
        }
        ROLLED for (Mask waiting = ballot(is_long); waiting != 0;) {
            const Panel panel = first_panel(waiting, begin, end);
            const Loop row = Ragged::row_of(own, panel.owner());
            const Offset its_begin = shuffle(begin, panel.first), its_end = shuffle(end, panel.first);
            const Reductions part = reduce_panel(row, panel, its_begin, its_end).from((lane_id() - panel.first) % WAVE);
            if (panel.has_own_row()) total = total.then(part);
            waiting &= ~ballot(panel.has_own_row());
        }
        return ragged.walk(own, total, begin, is_long ? begin : end, 1, false);
    }

    // For rows of one length, or empty. A team has no more lanes than it takes to do a row in one step.
    DEVICE Reductions by_teams(const Loop& own, Reductions total, Offset begin, Offset end) {
        const Mask filled = ballot(begin != end);
        if (filled == 0) return total;
        const Offset length = shuffle(Offset(end - begin), lowest(filled));
        const bool keeps_order = Ragged::IS_OUTER && Reductions::ANY && !Ragged::STORES && length <= SERIAL_ROW;
        u32 shift = 0;
        // Where there are rows enough, more lanes would only take more steps to add up.
        const u32 most_lanes = !Ragged::IS_OUTER && count(filled) * LINE_TEAM >= WAVE ? LINE_TEAM : WAVE;
        while (!keeps_order && 1u << shift < most_lanes && Offset(Ragged::GROUP << shift) < length) shift++;
        const u32 lanes = 1u << shift, teams = WAVE >> shift;

        ROLLED for (u32 first = 0; first <= highest(filled); first += teams) {
            const u32 owner = first + (lane_id() >> shift);
            const Loop row = Ragged::row_of(own, owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(end, owner);
            const Reductions start = either(lanes == 1, total, Reductions::identity());
            Reductions part = ragged.walk(row, start, its_begin + (lane_id() & (lanes - 1)), its_end, lanes, false);
            if constexpr (Reductions::ANY) {
                ROLLED for (u32 reach = 1; reach < lanes; reach *= 2) part = part.then(part.from(lane_id() ^ reach));
                const u32 own_team = lane_id() - first;
                part = part.from((own_team << shift) % WAVE);
                if (own_team < teams) total = either(lanes == 1, part, total.then(part));
            }
        }
        return total;
    }

    // For a wavefront and the passes that prepare it, where the time until the last row ends counts for more than idle lanes.
    // The rows run at once: with 32 lanes and rows in the first 5, each of 8 teams has 4 lanes. Only a row that keeps the whole wave
    // busy gets a turn of its own.
    DEVICE Reductions by_equal_shares(const Loop& own, Reductions total, Offset begin, Offset end) {
        const Mask long_rows = ballot(end - begin > WAVE * Ragged::GROUP / 2);
        const Mask short_rows = ballot(begin != end) & ~long_rows;
        ROLLED for (Mask waiting = long_rows | short_rows; waiting != 0;) {
            const bool is_long = (long_rows >> lowest(waiting) & 1) != 0;
            const u32 first = is_long ? lowest(waiting) : 0;
            const Mask taken = is_long ? Mask(1) << first : short_rows;
            const bool is_taken = (taken >> lane_id() & 1) != 0;
            waiting &= ~taken;
            // A team has `2^shift` lanes: the wave's, over the least power of two that holds the rows.
            u32 shift = leading_zeros(highest(taken) - first) - leading_zeros(WAVE - 1);
            // More lanes than it takes to do each row in one step would only take longer to add up.
            if constexpr (Reductions::ANY) while (shift > 0 && !ballot(is_taken && end - begin > Ragged::GROUP << (shift - 1))) shift--;
            const u32 lanes = 1u << shift, owner = first + (lane_id() >> shift);

            const Loop row = Ragged::row_of(own, owner);
            const Offset its_begin = shuffle(begin, owner), its_end = shuffle(is_taken ? end : 0, owner);
            const Reductions so_far = total.from(owner);
            const Reductions start = either((lane_id() & (lanes - 1)) == 0, so_far, Reductions::identity());
            Reductions sum = ragged.walk(row, start, its_begin + (lane_id() & (lanes - 1)), its_end, lanes, false);
            if constexpr (Reductions::ANY) {
                // Lanes leave their waits at different times, and on NVIDIA a shuffle among lanes that have drifted apart is slow.
                wave_sync();
                if (lanes == WAVE) {
                    sum = wave_total(sum);
                } else if (lanes > 1) {
                    ROLLED for (u32 reach = 1; reach < lanes; reach *= 2) sum = sum.then(sum.from(lane_id() ^ reach));
                    sum = sum.from((lane_id() << shift) % WAVE);
                }
                if (is_taken) total = sum;
            }
        }
        return total;
    }
};
}  // namespace sk
