// ---- Reading a tile ----

#define EACH_ITEM(i) UNROLL for (u32 i = 0; i < ITEMS; i++)

// A placing wave takes one chunk of a tile, a wave's width at a step, so that the input's order is
// wave, then step, then lane.
constexpr u32 CHUNK = WAVE * ITEMS;

DEVICE Tile source_tile(const Pass& pass, u32 index) {
    u64 begin = (u64)index * TILE, left = pass.len - begin;
    return Tile{begin, left < TILE ? (u32)left : TILE, 0};
}

// A wave's part of a tile. Steps are taken in pairs.
struct Share {
    u32 first, len, steps;
};
#define EACH_STEP(i, share) UNROLL for (u32 i = 0; i < ITEMS && i / 2 * 2 < (share).steps; i++)

// Loads this lane's items of a share that starts at `array`. Nothing here waits for them.
template <class T, class Item> DEVICE void load_items(const T* array, Share share, Item padding, Item (&items)[ITEMS]) {
    array += sk::lane_id();
    i32 left = share.len - sk::lane_id();
    if (share.len == share.steps * WAVE) {
        EACH_STEP(i, share) items[i] = (Item)array[i * WAVE];
    } else {
        EACH_STEP(i, share) items[i] = (i32)(i * WAVE) < left ? (Item)array[i * WAVE] : padding;
    }
}

// Takes the base, and any place in a window, off the caller's indices, and raises a fault if one was past its bound.
struct Checker {
    u32 base;
    Index largest = 0;

    DEVICE Word operator()(Index stored) {
        Index index = stored - base;
        largest = index > largest ? index : largest;
        return (Word)(index >> WINDOW_BITS);
    }

    DEVICE void report(const Context& context, const Pass& pass, Cause cause, u64 bound) const {
        if (largest >= bound) raise(context, pass, cause, as_written(largest + base), bound);
    }
};
