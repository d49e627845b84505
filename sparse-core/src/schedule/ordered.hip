// ---- Ordered runs: a wave takes consecutive iterations, for running totals and operators that do not commute ----
// Lane `l` takes iterations `l`, `l + WAVE`, `l + 2 * WAVE` and so on, so that neighbours touch neighbouring memory. The wave
// first counts what each iteration adds to the running totals, and scans that. Once it is told the totals before its first
// iteration, it runs them all, each from its own totals.

namespace sk {
// Bytes of registers in which a lane keeps a value for each of its iterations.
constexpr u32 KEPT_BYTES = 128;

template <class Loop, class Totals, class Folds> struct OrderedRun {
    static constexpr u32 ROOM = KEPT_BYTES / (sizeof(Totals) > sizeof(Folds) || Folds::COMMUTES ? sizeof(Totals) : sizeof(Folds));
    static constexpr u32 EACH = ROOM == 0 ? 1 : ROOM < Loop::GROUP ? ROOM : Loop::GROUP;
    static constexpr u32 LENGTH = EACH * WAVE;

    const Context& context;
    u32 length;           // How many iterations there are, up to `LENGTH`.
    Totals before[EACH];  // What the run's earlier iterations add, for each of this lane's.
    Totals total;         // What all of them add.

    DEVICE OrderedRun(const Context& context, usize left) : context(context), length(u32(min(left, usize(LENGTH)))) {}

    static DEVICE u32 place(u32 n) { return n * WAVE + lane_id(); }

    DEVICE Loop start(Loop one, u32 n, bool dry) const {
        const bool active = place(n) < length;
        one.lane = {context.status, active, active, dry};
        return one;
    }

    // `steps(code, place)` makes the steps of one iteration. Gives whether this lane's were sound.
    template <class Steps> DEVICE bool count(const Loop& loop, Steps steps) {
        total = Totals::identity();
        if constexpr (Totals::ANY) {
            Uninitialised<Loop, EACH> group;
            UNROLL for (u32 n = 0; n < EACH; n++) before[n] = Totals::identity();
            const auto begin = [&](u32 n, bool dry) { return start(loop, n, dry); };
            const bool sound = together(context, group.elements, begin, [&](Loop& one, u32 n) {
                Totals::identity().put(one);
                steps(one, place(n));
                UNROLL for (u32 own = 0; own < EACH; own++) if (own == n && one.lane.active) before[own] = Totals::of(one);
            });
            UNROLL for (u32 n = 0; n < EACH; n++) {
                const Totals through = total.then(wave_prefix(before[n]));
                const Totals below = through.from((lane_id() - 1) % WAVE);
                before[n] = lane_id() == 0 ? total : below;
                total = through.from(WAVE - 1);
            }
            return sound;
        }
        return true;
    }

    // Runs the iterations from the totals `first`, and adds what they reduce to `reduced`, which the wave's lanes share out.
    // `preload` and `iteration` are called as `steps` is. Gives whether this lane's were sound.
    template <class Preload, class Iteration>
    DEVICE bool run(const Loop& loop, const Totals& first, Folds& reduced, Preload preload, Iteration iteration) const {
        constexpr u32 KEPT = Folds::COMMUTES ? 1 : EACH;
        Folds kept[KEPT];
        UNROLL for (u32 n = 0; n < KEPT; n++) kept[n] = Folds::identity();
        Uninitialised<Loop, EACH> group;
        const auto begin = [&](u32 n, bool dry) {
            Loop one = start(loop, n, dry);
            preload(one, place(n));
            return one;
        };
        const bool sound = together(context, group.elements, begin, [&](Loop& one, u32 n) {
            (Folds::COMMUTES ? kept[0] : Folds::identity()).put(one);
            UNROLL for (u32 own = 0; own < EACH; own++) if (own == n) first.then(before[own]).put(one);
            iteration(one, place(n));
            // The `Folds` of a row's entries include their totals.
            Totals::identity().put(one);
            UNROLL for (u32 own = 0; own < KEPT; own++) if (own == n % KEPT && one.lane.active) kept[own] = Folds::of(one);
        });
        if constexpr (Folds::COMMUTES) {
            reduced = reduced.then(kept[0]);
        } else {
            UNROLL for (u32 n = 0; n < KEPT; n++) {
                const Folds of_wave = wave_total(kept[n]);
                if (lane_id() == 0) reduced = reduced.then(of_wave);
            }
        }
        return sound;
    }
};
}  // namespace sk
