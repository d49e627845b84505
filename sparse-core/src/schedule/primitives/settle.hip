// ---- Settle: stores that may meet, once a stable sort has grouped them by window of their target ----
//
// A store's claim is one more than its place among the sorted ones, so of two stores to one element the later has the higher
// claim. A block takes an equal stretch of the stores. For each window there, it keeps the highest claim on each slot in shared
// memory, and then makes the stores that hold those claims:
//
//     places     4 5 6 7        slot     0 1 2 3
//     slots      2 0 2 3        claim    6 - 7 8        so the stores at 5, 6 and 7 are made
//
// Claims rise from window to window, so the table is cleared only once: a claim that is left over is below the window's first.
//
// The ends of a stretch may cut a window. The block then saves its table, and a second grid takes the highest claim of each slot
// over the blocks that share the window. So a window with most of the stores keeps the whole device busy too.

constexpr u32 WINDOW = 1 << WINDOW_BITS;
constexpr u32 NONE = ~0u;
// The loads that a thread has in flight.
constexpr u32 AT_ONCE = 8;
// With fewer stores than this in a window, going through them again is quicker than going through its slots.
constexpr u32 FEW_STORES = WINDOW / 16;

struct Settling {
    Value* target;
    const u64* count;
    u64 target_len, skipped, windows, base, blocks;
    // Places in scratch:
    u64 offsets, slots, values;  // What the sort made.
    u64 tables;                  // For each block, of the window that it continues and of the one that it leaves unfinished.
    u64 cuts;                    // For each block, the number of the latter, or `NONE`.
};

struct Stores {
    const Context& context;
    const Settling& job;
    const Index* slots = (const Index*)(context.scratch + job.slots);
    const Value* values = (const Value*)(context.scratch + job.values);
    u32* cuts = (u32*)(context.scratch + job.cuts);

    DEVICE bool are_called_off() const { return context.status->faulted != 0 || *job.count <= job.skipped; }
    DEVICE u32 start(u32 window) const { return u32(((const Index*)(context.scratch + job.offsets))[window] - job.base); }
    DEVICE u32 stretch() const { return (start(job.windows) + u32(job.blocks) - 1) / u32(job.blocks); }
    DEVICE u32 slot(u32 place) const { return u32(slots[place]) - u32(job.base); }
    DEVICE u32* saved(u32 block, bool is_unfinished) const { return (u32*)(context.scratch + job.tables) + (2 * block + is_unfinished) * WINDOW; }

    // The window of the store at `place`, which is `first` or a later one.
    DEVICE u32 window_of(u32 place, u32 first) const {
        if (place < start(first + 1)) return first;
        u32 past = job.windows;
        ROLLED while (past - first > 1) {
            const u32 middle = (first + past) / 2;
            if (start(middle) <= place) first = middle;
            else past = middle;
        }
        return first;
    }

    DEVICE void claim(u32* table, u32 from, u32 to) const {
        ROLLED for (u32 first = from + threadIdx.x; first < to; first += AT_ONCE * THREADS) {
            u32 own[AT_ONCE];
            UNROLL for (u32 n = 0; n < AT_ONCE; n++) own[n] = slot(first + n * THREADS < to ? first + n * THREADS : first);
            UNROLL for (u32 n = 0; n < AT_ONCE; n++) {
                if (first + n * THREADS < to) atomicMax(&table[own[n]], first + n * THREADS + 1);
            }
        }
    }

    // Makes the stores of `N` slots, a block's width apart. The window's stores start at `from`.
    template <u32 N> DEVICE void store(u32 window, u32 from, u32 first_slot, const u32 (&claims)[N]) const {
        Value won[N];
        UNROLL for (u32 n = 0; n < N; n++) won[n] = values[claims[n] > from ? claims[n] - 1 : from];
        UNROLL for (u32 n = 0; n < N; n++) {
            const u32 index = window * WINDOW + first_slot + n * THREADS;
            if (claims[n] > from && index < job.target_len) job.target[index] = won[n];
        }
    }

    DEVICE void store_window(const u32* table, u32 window, u32 from, u32 to) const {
        if (to - from < FEW_STORES) {
            ROLLED for (u32 place = from + threadIdx.x; place < to; place += THREADS) {
                const u32 claims[1] = {table[slot(place)] == place + 1 ? place + 1 : 0};
                store(window, from, slot(place), claims);
            }
            return;
        }
        ROLLED for (u32 first = threadIdx.x; first < WINDOW; first += AT_ONCE * THREADS) {
            u32 claims[AT_ONCE];
            UNROLL for (u32 n = 0; n < AT_ONCE; n++) claims[n] = table[first + n * THREADS];
            store(window, from, first, claims);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) settle_stretches(Context context, Settling job) {
    extern __shared__ u32 table[];
    const Stores stores{context, job};
    if (stores.are_called_off()) return;
    for (u32 slot = threadIdx.x; slot < WINDOW; slot += THREADS) table[slot] = 0;
    const u32 all = stores.start(job.windows), stretch = stores.stretch();
    const u32 end = (blockIdx.x + 1) * stretch < all ? (blockIdx.x + 1) * stretch : all;
    u32 unfinished = NONE;
    ROLLED for (u32 from = blockIdx.x * stretch, window = 0; from < end; window++) {
        window = stores.window_of(from, window);
        const u32 window_end = stores.start(window + 1), to = window_end < end ? window_end : end;
        const bool continues = from > stores.start(window);
        __syncthreads();
        stores.claim(table, from, to);
        __syncthreads();
        if (continues || to < window_end) {
            u32* saved = stores.saved(blockIdx.x, !continues);
            for (u32 slot = threadIdx.x; slot < WINDOW; slot += THREADS) saved[slot] = table[slot];
            if (!continues) unfinished = window;
        } else {
            stores.store_window(table, window, from, to);
        }
        from = to;
    }
    if (threadIdx.x == 0) stores.cuts[blockIdx.x] = unfinished;
}

extern "C" __global__ void __launch_bounds__(THREADS) settle_cut_windows(Context context, Settling job) {
    constexpr u32 EACH = WINDOW / SLICES / THREADS;
    const Stores stores{context, job};
    if (stores.are_called_off()) return;
    const u32 owner = blockIdx.x / SLICES, window = stores.cuts[owner];
    if (window == NONE) return;
    const u32 first = blockIdx.x % SLICES * (EACH * THREADS) + threadIdx.x;
    const u32 last_block = (stores.start(window + 1) - 1) / stores.stretch();
    u32 claims[EACH] = {};
    _Pragma("unroll 4") for (u32 block = owner; block <= last_block; block++) {
        const u32* saved = stores.saved(block, block == owner) + first;
        UNROLL for (u32 n = 0; n < EACH; n++) claims[n] = saved[n * THREADS] > claims[n] ? saved[n * THREADS] : claims[n];
    }
    stores.store(window, stores.start(window), first, claims);
}
