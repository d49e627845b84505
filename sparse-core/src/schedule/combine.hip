// ---- Combining: the lanes of a wave join their updates of one element, before any goes out as an atomic ----
// Atomics on one address queue up. Two patterns cause that, and each has its cure:
//   - Sorted keys, as the rows of a COO matrix, give runs of neighbouring lanes with one key. The first lane of a run takes
//     the others' values. The keys 4 4 4 5 6 6 make three atomics.
//   - A hot key, as a full column, turns up all through the loop. Each wave keeps the total of one such key in shared memory
//     until it ends. It takes a key that it sees twice in one group, and gives it up when several groups have not had it.

namespace sk {
// How many groups without its key a hot total outlasts, at most.
constexpr u32 MOST_CREDIT = 16;

template <bool> struct KeyOf { typedef u64 Type; };
template <> struct KeyOf<true> { typedef u32 Type; };
typedef KeyOf<NARROW>::Type Key;
constexpr Key NO_KEY = ~Key(0);

template <class Array> DEVICE Key key_of(const Array& array) { return array.is_pending ? Key(array.at) : NO_KEY; }

template <class Value> struct Hot {
    Key key;
    u32 credit, searches;
    Value total;
};

template <auto array> DEVICE auto& hot_of_wave() {
    __shared__ Hot<typename Variable<array>::Type::Value> of_wave[WAVES];
    return of_wave[threadIdx.x / WAVE];
}

// Every lane of the wave calls this and the next three.
template <auto array, class Loop, u32 N> DEVICE Key find_repeated_key(const Loop (&group)[N], u32 searches) {
    const Key own = key_of(group[0].*array);
    const Key other = shuffle(own, (lane_id() + 1 + searches * 7 % (WAVE - 1)) % WAVE);
    Key repeated = NO_KEY;
    // A key that only neighbouring lanes have is a run. One that every other lane has would escape an odd distance.
    UNROLL for (u32 n = N > 1 ? 1 : 0; n < N; n++) {
        const Key later = key_of(group[n].*array);
        if (later != NO_KEY && (later == other || (n > 0 && later == own))) repeated = later;
    }
    const Mask finders = ballot(repeated != NO_KEY);
    return finders == 0 ? NO_KEY : shuffle(repeated, lowest(finders));
}

template <auto array, class Loop, u32 N> DEVICE void keep_hot_total(Loop (&group)[N]) {
    typedef typename Variable<array>::Type Array;
    typedef typename Array::Op Op;
    typedef typename Array::Value Value;
    Hot<Value> hot = hot_of_wave<array>();
    if (hot.credit == 0) {
        const Key found = find_repeated_key<array>(group, hot.searches++);
        if (found != NO_KEY) {
            if (lane_id() == 0 && hot.key != NO_KEY) (group[0].*array).send(hot.key, hot.total);
            hot.key = found;
            hot.total = Op::template identity<Value>();
        }
    }
    Value own = Op::template identity<Value>();
    bool has_key = false;
    UNROLL for (u32 n = 0; n < N; n++) {
        Array& update = group[n].*array;
        if (update.is_pending && Key(update.at) == hot.key) {
            own = Op::of(own, update.held);
            update.is_pending = false;
            has_key = true;
        }
    }
    if (ballot(has_key)) {
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) own = Op::of(own, shuffle(own, lane_id() ^ reach));
        hot.total = Op::of(hot.total, own);
        hot.credit = min(hot.credit + 2, MOST_CREDIT);
    } else if (hot.credit > 0) {
        hot.credit--;
    }
    wave_sync();
    if (lane_id() == 0) hot_of_wave<array>() = hot;
    wave_sync();
}

template <auto array, class Loop, u32 N> DEVICE void join_runs(Loop (&group)[N]) {
    // Where no run is longer than this, the last steps are left out.
    constexpr u32 SHORT_RUN = 8;
    u32 rest_of_run[N], longest_rest = 0;
    UNROLL for (u32 n = 0; n < N; n++) {
        auto& update = group[n].*array;
        const Key key = key_of(update);
        const bool follows = shuffle(key, (lane_id() - 1) % WAVE) == key && lane_id() > 0 && update.is_pending;
        rest_of_run[n] = lowest(~(ballot(follows) >> lane_id() >> 1));
        longest_rest |= rest_of_run[n];
        update.is_pending &= !follows;
    }
    UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
        if ((reach == 1 || reach == SHORT_RUN) && ballot(reach <= longest_rest) == 0) return;
        UNROLL for (u32 n = 0; n < N; n++) {
            auto& update = group[n].*array;
            const auto further = shuffle(update.held, (lane_id() + reach) % WAVE);
            if (reach <= rest_of_run[n]) update.held = Variable<array>::Type::Op::of(update.held, further);
        }
    }
}

template <auto array, class Loop, u32 N> DEVICE void combine_one(Loop (&group)[N]) {
    if constexpr (IS_ATOMIC<typename Variable<array>::Type>) {
        if (FEW_KEYS && (group[0].*array).copies != 0) return;
        keep_hot_total<array>(group);
        join_runs<array>(group);
    }
}

template <class Loop, u32 N, auto... arrays> DEVICE void combine_updates(Loop (&group)[N], Written<arrays...>) {
    (combine_one<arrays>(group), ...);
}

template <auto array, class Loop> DEVICE void clear_hot_total(const Loop&) {
    if constexpr (IS_ATOMIC<typename Variable<array>::Type>) {
        if (lane_id() == 0) hot_of_wave<array>() = {NO_KEY, 0, blockIdx.x, {}};
    }
}

// The first wave that has a key sends the totals of all that have it.
template <auto array, class Loop> DEVICE void send_hot_total(const Loop& loop) {
    typedef typename Variable<array>::Type Array;
    if constexpr (IS_ATOMIC<Array>) {
        const u32 wave = threadIdx.x / WAVE;
        const auto* of_wave = &hot_of_wave<array>() - wave;
        auto hot = of_wave[wave];
        if (lane_id() != 0 || hot.key == NO_KEY) return;
        ROLLED for (u32 other = 0; other < WAVES; other++) {
            if (of_wave[other].key != hot.key || other == wave) continue;
            if (other < wave) return;
            hot.total = Array::Op::of(hot.total, of_wave[other].total);
        }
        (loop.*array).send(hot.key, hot.total);
    }
}

// Every thread of the block calls this before its first iteration. The block's private copies may take `BYTES`.
template <u32 BYTES, class Loop, auto... arrays> DEVICE void begin_accumulating(Loop& loop, Written<arrays...>) {
    (clear_hot_total<arrays>(loop), ...);
    if constexpr (FEW_KEYS) {
        constexpr u32 ROOM = BYTES / Written<arrays...>::ACCUMULATED / 16 * 16;
        u8* memory = private_memory<BYTES>();
        (make_private(loop.*arrays, ROOM, memory), ...);
        __syncthreads();
    } else {
        wave_sync();
    }
}

// And this after its last, unless it has quit at a fault.
template <class Loop, auto... arrays> DEVICE void end_accumulating(const Context& context, const Loop& loop, Written<arrays...>) {
    __syncthreads();
    (send_hot_total<arrays>(loop), ...);
    if constexpr (FEW_KEYS) {
        // After a fault a thread may have quit, and left its part of the copies unset.
        if (__syncthreads_or(!loop.lane.ok || poll(context.status))) return;
        (add_copies(loop.*arrays), ...);
    }
}
}  // namespace sk
