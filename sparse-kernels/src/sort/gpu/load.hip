// ---- Reading a tile ----

// Steps are taken in batches, whose loads overlap.
constexpr u32 BATCH = 4;

#define EACH_ITEM(i) UNROLL for (u32 i = 0; i < ITEMS; i++)
// The first `steps` items, and the rest of their last batch.
#define EACH_STEP(i, steps) UNROLL for (u32 i = 0; i < ITEMS && i / BATCH * BATCH < (steps); i++)

// A thread's part of a tile. Each wave takes one run of it, a wave's width at a step, so that the
// input's order is wave, then step, then lane.
struct Share {
    // The first item's place in the tile, the wave's steps, and this lane's items.
    u32 first, steps, len;
    // Whether every lane has an item at every step.
    bool full;

    DEVICE Share(const Tile& tile, bool from_source) {
        // The runs of a source tile are those of `chunk_rows`; other tiles are shared out evenly.
        u32 run = from_source ? ITEMS : (tile.len + THREADS * BATCH - 1) / (THREADS * BATCH) * BATCH;
        u32 start = first_lanes(threadIdx.x / WAVE) * run * WAVE;
        u32 left = start < tile.len ? tile.len - start : 0;
        left = left < run * WAVE ? left : run * WAVE;
        first = start + sk::lane_id();
        steps = from_source ? ITEMS : (left + WAVE * BATCH - 1) / (WAVE * BATCH) * BATCH;
        len = (left + WAVE - 1 - sk::lane_id()) / WAVE;
        full = left == steps * WAVE;
    }
};

DEVICE Tile source_tile(const Pass& pass, u32 index) {
    u64 begin = (u64)index * TILE, left = pass.len - begin;
    return Tile{begin, left < TILE ? (u32)left : TILE, 0};
}

// Loads what will not be read again, so that the cache keeps half-written output instead.
template <class T> DEVICE T load_once(const T* address) {
#if defined(__CUDACC_RTC__) && LDCS
    T loaded;
    if constexpr (alignof(T) == 2 && sizeof(T) == 2) *(u16*)&loaded = __ldcs((const u16*)address);
    else if constexpr (alignof(T) == 4 && sizeof(T) == 4) *(u32*)&loaded = __ldcs((const u32*)address);
    else if constexpr (alignof(T) == 8 && sizeof(T) == 8) *(u64*)&loaded = __ldcs((const u64*)address);
    else loaded = *address;
    return loaded;
#else
    return *address;
#endif
}

// Calls `take(item, element)` for N of the thread's items, with `padding` for those past the end.
template <u32 N = ITEMS, class T, class Take>
DEVICE void load_items(const T* tile, const Share& share, T padding, Take take, u32 first = 0) {
    const T* own = tile + share.first;
    if (share.full) {
        UNROLL for (u32 i = first; i < first + N && i / BATCH * BATCH < share.steps; i++)
            take(i, load_once(own + i * WAVE));
    } else {
        UNROLL for (u32 i = first; i < first + N; i++) take(i, i < share.len ? load_once(own + i * WAVE) : padding);
    }
}

// Items past the end are all ones, which sorts them last.
template <class T> DEVICE void load_words(const T* tile, const Share& share, Word (&words)[ITEMS]) {
    load_items(tile, share, (T) ~(T)0, [&](u32 i, T word) { words[i] = word; });
}

// Takes the base off the caller's indices, and raises a fault if one was past its bound.
struct Checker {
    u32 base;
    Index largest = 0;

    DEVICE Word operator()(Index stored) {
        Index index = stored - base;
        largest = index > largest ? index : largest;
        return (Word)index;
    }

    DEVICE void report(const Context& context, const Pass& pass, Cause cause, u64 bound) const {
        if (largest >= bound) raise(context, pass, cause, largest + base, bound);
    }
};

// An entry's lead is the word that holds its digit, this far up.
DEVICE u32 lead_shift(const Pass& pass) { return pass.from.form == PACKED ? pass.minor_bits : pass.shift; }

// The leads between passes, unless they are short keys.
DEVICE const Word* long_leads(const Context& context, const Pass& pass) {
    return (const Word*)(pass.from.form == PACKED ? pass.from.minors : pass.from.keys).in(context);
}

// Starts up to a tile of elements on their way to the cache, for loads that have no registers to
// wait in yet.
template <class T> DEVICE void prefetch(const T* begin, u32 len) {
#ifdef __CUDACC_RTC__
    constexpr u32 LINE = 128 / sizeof(T);
    UNROLL for (u32 first = 0; first < TILE; first += THREADS * LINE) {
        u32 at = first + threadIdx.x * LINE;
        if (at < len) asm volatile("prefetch.global.L2 [%0];" ::"l"(begin + at));
    }
#endif
}

template <class T> DEVICE void put(T* address, T value, bool whole) {
#if defined(__CUDACC_RTC__) && STM
    if (STM == 1 && !whole) {
        u64 policy;
        asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
        if constexpr (sizeof(T) == 2) asm volatile("st.global.L2::cache_hint.u16 [%0], %1, %2;" ::"l"(address), "h"(*(u16*)&value), "l"(policy));
        if constexpr (sizeof(T) == 4) asm volatile("st.global.L2::cache_hint.u32 [%0], %1, %2;" ::"l"(address), "r"(*(u32*)&value), "l"(policy));
        if constexpr (sizeof(T) == 8) asm volatile("st.global.L2::cache_hint.u64 [%0], %1, %2;" ::"l"(address), "l"(*(u64*)&value), "l"(policy));
        return;
    }
    if (STM == 2) {
        if constexpr (sizeof(T) == 2) __stcs((u16*)address, *(u16*)&value);
        if constexpr (sizeof(T) == 4) __stcs((u32*)address, *(u32*)&value);
        if constexpr (sizeof(T) == 8) __stcs((u64*)address, *(u64*)&value);
        return;
    }
#endif
    *address = value;
}
