// ---- Ordered runs: a wave takes consecutive iterations, for running totals and operators that do not commute ----
// Lane `l` takes iterations `l`, `l + WAVE`, `l + 2 * WAVE` and so on, so that neighbours touch neighbouring memory. The wave
// first counts what each iteration adds to the running totals, and scans that. Once it is told the totals before its first
// iteration, it runs them all, each from its own totals.

namespace sk {
// Bytes of registers in which a lane keeps a value for each of its iterations.
constexpr u32 KEPT_BYTES = 128;
// NVRTC leaves a larger array of `Loop`s in memory, however few of their members are used. Some twenty arguments fill one.
constexpr u32 MOST_GROUP_BYTES = 8 << 10;

// `values[n]`, and `if (wanted) values[n] = value`, for an array in registers.
template <class T, u32 N> DEVICE T pick(const T (&values)[N], u32 n) {
    T picked = values[0];
    UNROLL for (u32 own = 1; own < N; own++) picked = either(own == n, values[own], picked);
    return picked;
}
template <class T, u32 N> DEVICE void replace(T (&values)[N], u32 n, bool wanted, T value) {
    if constexpr (N == 1) {
        if (wanted) values[0] = value;
    } else {
        UNROLL for (u32 own = 0; own < N; own++) values[own] = either(own == n && wanted, value, values[own]);
    }
}

// Takes value `n * WAVE + l` of a sequence in `values[n]` of lane `l`, and leaves there the total of all values before it.
// Gives the total of all. Every lane of the wave calls this.
template <class Scans, u32 N> DEVICE Scans scan_by_shuffles(Scans (&values)[N]) {
    Scans total = Scans::identity();
    UNROLL for (u32 n = 0; n < N; n++) {
        const Scans through = total.then(wave_prefix(values[n]));
        const Scans below = through.from((lane_id() - 1) % WAVE);
        values[n] = lane_id() == 0 ? total : below;
        total = through.from(WAVE - 1);
    }
    return total;
}

// The same in far fewer steps for many values: each lane takes `N` consecutive ones from shared memory, and adds them alone.
template <class Scans, u32 N> DEVICE Scans scan_in_shared_memory(Scans (&values)[N]) {
    // A gap after this many values keeps the lanes out of each other's banks.
    constexpr u32 LINE = sizeof(Scans) <= 4 ? 32 : 16;
    const auto padded = [](u32 place) { return place + place / LINE; };
    __shared__ Scans of_wave[WAVES][N * WAVE + N * WAVE / LINE];
    Scans* spread = of_wave[threadIdx.x / WAVE] + padded(lane_id());
    Scans* own = of_wave[threadIdx.x / WAVE] + padded(lane_id() * N);
    UNROLL for (u32 n = 0; n < N; n++) spread[padded(n * WAVE)] = values[n];
    wave_sync();
    UNROLL for (u32 n = 0; n < N; n++) values[n] = n == 0 ? own[0] : values[n - 1].then(own[n]);
    Scans of_lane[1] = {values[N - 1]};
    const Scans total = scan_by_shuffles(of_lane);
    UNROLL for (u32 n = 0; n < N; n++) own[n] = n == 0 ? of_lane[0] : of_lane[0].then(values[n - 1]);
    wave_sync();
    UNROLL for (u32 n = 0; n < N; n++) values[n] = spread[padded(n * WAVE)];
    return total;
}

// The same from a `total` so far, one value after the other, so that floats round as they do in the serial loop.
template <class Scans, u32 N> DEVICE Scans scan_in_turn(Scans (&values)[N], Scans total) {
    UNROLL for (u32 n = 0; n < N; n++) {
        const Scans own = values[n];
        _Pragma("unroll 8") for (u32 lane = 0; lane < WAVE; lane++) {
            values[n] = either(lane == lane_id(), total, values[n]);
            total = total.then(own.from(lane));
        }
    }
    return total;
}

template <class Loop, class Scans, class Reductions> struct OrderedRun {
    static constexpr u32 ROOM = KEPT_BYTES / (sizeof(Scans) > sizeof(Reductions) || Reductions::COMMUTES ? sizeof(Scans) : sizeof(Reductions));
    static constexpr u32 COPIES = MOST_GROUP_BYTES / sizeof(Loop) < ROOM ? MOST_GROUP_BYTES / sizeof(Loop) : ROOM;
    static constexpr u32 MOST = COPIES >= 16 ? 16 : COPIES >= 8 ? 8 : COPIES >= 4 ? 4 : 1;
    // The iterations of a lane, and of the wave.
    static constexpr u32 EACH = MOST < Loop::GROUP ? MOST : Loop::GROUP;
    static constexpr u32 LENGTH = EACH * WAVE;
    static constexpr bool IS_LONG = EACH > 4;

    const Context& context;
    u32 length;           // How many iterations there are, up to `LENGTH`.
    Scans before[EACH];  // What the run's earlier iterations add, for each of this lane's.
    Scans total;         // What all of them add.

    DEVICE OrderedRun(const Context& context, usize left) : context(context), length(u32(min(left, usize(LENGTH)))) {}

    // How far a lane's iteration `n` lies past its first.
    static DEVICE u32 place(u32 n) { return n * WAVE; }

    // Calls `prepare(code, n)` for each of this lane's iterations and then `finish(code, n)`, as `together` does.
    // A long run that is full has a copy of its own, since a flag for each iteration would not fit in registers.
    template <class Prepare, class Finish> DEVICE bool each(const Loop& loop, Prepare prepare, Finish finish) const {
        if constexpr (IS_LONG) if (length == LENGTH) return some<EACH, true>(loop, 0, prepare, finish);
        constexpr u32 AT_ONCE = IS_LONG ? 4 : EACH;
        bool sound = true;
        ROLLED for (u32 first = 0; first < EACH && first * WAVE < length && sound; first += AT_ONCE) {
            sound = some<AT_ONCE, false>(loop, IS_LONG ? first : 0, prepare, finish);
        }
        return sound;
    }

    template <u32 N, bool IS_FULL, class Prepare, class Finish>
    DEVICE bool some(const Loop& loop, u32 first, Prepare prepare, Finish finish) const {
        Uninitialised<Loop, N> group;
        const auto start = [&](u32 n, bool is_replay) {
            const bool active = IS_FULL || place(first + n) + lane_id() < length;
            Loop one = loop;
            one.lane = Lane::of(context, active).replaying(is_replay).streams(IS_LONG);
            prepare(one, first + n);
            return one;
        };
        return together(context, group.elements, start, [&](Loop& one, u32 n) { finish(one, first + n); });
    }

    // `steps(code, place)` makes the steps of one iteration. Gives whether this lane's were sound.
    // `IN_TURN` adds the steps one by one to the loop's own totals, which `before` and `total` then include.
    template <bool IN_TURN = false, class Steps> DEVICE bool count(const Loop& loop, Steps steps) {
        total = Scans::identity();
        if constexpr (Scans::ANY) {
            UNROLL for (u32 n = 0; n < EACH; n++) before[n] = Scans::identity();
            const bool sound = each(loop, [](Loop&, u32) {}, [&](Loop& one, u32 n) {
                Scans::identity().put(one);
                steps(one, place(n));
                replace(before, n, one.lane.active, Scans::of(one));
            });
            if constexpr (IN_TURN) total = scan_in_turn(before, Scans::of(loop));
            else if constexpr (IS_LONG) total = scan_in_shared_memory(before);
            else total = scan_by_shuffles(before);
            return sound;
        }
        return true;
    }

    // Runs the iterations from the totals `first`, and adds what they reduce to `reduced`, which the wave's lanes share out.
    // `preload` and `iteration` are called as `steps` is. Gives whether this lane's were sound.
    template <class Preload, class Iteration>
    DEVICE bool run(const Loop& loop, const Scans& first, Reductions& reduced, Preload preload, Iteration iteration) const {
        constexpr u32 KEPT = Reductions::COMMUTES ? 1 : EACH;
        Reductions kept[KEPT];
        UNROLL for (u32 n = 0; n < KEPT; n++) kept[n] = Reductions::identity();
        const auto prepare = [&](Loop& one, u32 n) { preload(one, place(n)); };
        const bool sound = each(loop, prepare, [&](Loop& one, u32 n) {
            (Reductions::COMMUTES ? kept[0] : Reductions::identity()).put(one);
            first.then(pick(before, n)).put(one);
            iteration(one, place(n));
            // The `Reductions` of a row's entries include their totals.
            Scans::identity().put(one);
            replace(kept, n % KEPT, one.lane.active, Reductions::of(one));
        });
        if constexpr (Reductions::COMMUTES) {
            reduced = reduced.then(kept[0]);
        } else {
            UNROLL for (u32 n = 0; n < KEPT; n++) {
                const Reductions of_wave = wave_total(kept[n]);
                if (lane_id() == 0) reduced = reduced.then(of_wave);
            }
        }
        return sound;
    }
};
}  // namespace sk
