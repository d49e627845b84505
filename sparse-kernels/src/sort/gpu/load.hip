// ---- Reading a tile ----

// Steps are taken in batches, whose loads overlap.
constexpr u32 BATCH = 4;

#define EACH_ITEM(i) UNROLL for (u32 i = 0; i < ITEMS; i++)
// The first `steps` items, and the rest of their last batch.
#define EACH_STEP(i, steps) UNROLL for (u32 i = 0; i < ITEMS && i / BATCH * BATCH < (steps); i++)

// A thread's part of a tile. Each wave takes one run of it, a wave's width at a step, so that the
// input's order is wave, then step, then lane.
struct Share {
    u64 begin;
    // The first item's place in the tile, the wave's steps, and this lane's items.
    u32 first, steps, len;

    DEVICE Share(const Tile& tile, bool from_source) {
        // The runs of a source tile are those of `chunk_rows`; other tiles are shared out evenly.
        u32 run = from_source ? ITEMS : (tile.len + THREADS * BATCH - 1) / (THREADS * BATCH) * BATCH;
        first = threadIdx.x / WAVE * run * WAVE + sk::lane_id();
        begin = tile.begin + first;
        u32 left = first < tile.len ? (tile.len - first + WAVE - 1) / WAVE : 0;
        len = left < run ? left : run;
        steps = first_lanes(len);
    }
};

DEVICE Tile source_tile(const Pass& pass, u32 index) {
    u64 begin = (u64)index * TILE, left = pass.len - begin;
    return Tile{0, begin, left < TILE ? (u32)left : TILE, 0};
}

// Items past the end are all ones, which sorts them last.
template <class T> DEVICE void load_words(const T* array, const Share& share, Word (&words)[ITEMS]) {
    array += share.begin;
    EACH_ITEM(i) words[i] = i < share.len ? (Word)array[i * WAVE] : ~(Word)0;
}

// Loads the caller's indices and takes the base off, raising a fault at one past `bound`.
DEVICE void load_checked(const Context& context, const Pass& pass, const Index* array, u64 bound,
                         Cause cause, const Share& share, Word (&words)[ITEMS]) {
    array += share.begin;
    Index largest = 0;
    EACH_ITEM(i) {
        Index index = (i < share.len ? array[i * WAVE] : pass.base) - pass.base;
        largest = index > largest ? index : largest;
        words[i] = (Word)index;
    }
    if (share.len && largest >= bound) raise(context, pass, cause, largest + pass.base, bound);
}

// An entry's lead is the word that holds its digit, at `lead_shift`.
DEVICE void load_leads(const Context& context, const Entries& from, const Share& share,
                       Word (&leads)[ITEMS]) {
    if (from.form == SHORT_KEYS) {
        load_words((const u16*)from.keys.in(context), share, leads);
    } else {
        u8* words = from.form == PACKED ? from.minors.in(context) : from.keys.in(context);
        load_words((const Word*)words, share, leads);
    }
}

DEVICE u32 lead_shift(const Pass& pass, const Entries& from) {
    return from.form == PACKED ? pass.minor_bits : pass.shift;
}

// Starts memory on its way to the cache, for loads that have no registers to wait in yet.
DEVICE void prefetch(const void* begin, u32 bytes) {
#ifdef __CUDACC_RTC__
    constexpr u32 LINE = 128;
    ROLLED for (u32 at = threadIdx.x * LINE; at < bytes; at += THREADS * LINE)
        asm volatile("prefetch.global.L2 [%0];" ::"l"((const u8*)begin + at));
#endif
}
