// ---- Links: how a tile of a scan learns the total of all tiles before it ----
// The totals form a tree in scratch. A link of level 0 is the total of one tile, and one of the next level is that of `WAVE`
// links in a row. With 32 lanes, tile 1,093 = (1 * 32 + 2) * 32 + 5 adds one link of level 2, two of level 1 and five of
// level 0. That order depends on nothing but the tile's number, so a sum of floats has the same bits on every run.
//
// Wave `l` of the block reads level `l`, with a lane for each link. The last tile under a link publishes it, as soon as it
// has the level below. So a block waits only for tiles with lower tickets, whose blocks are running, and for a few steps.
//
// Each word of a link holds 32 bits of the value beside a flag, so no fence is needed and any value can be stored.

namespace sk {
constexpr u32 LEVELS = 4;
constexpr u32 WAVE_BITS = WAVE == 64 ? 6 : 5;

template <class Scans> struct Links {
    static constexpr u32 WORDS = (sizeof(Scans) + 3) / 4;
    static constexpr u64 READY = 1ull << 32;
    // The counter of tickets has a cache line to itself.
    static constexpr u32 TICKET_WORDS = 16;

    u64* words;
    u32 tiles;

    // The number of links in the levels below this one. `Builder::scan` leaves room for them.
    DEVICE u32 below(u32 level) const {
        u32 links = 0;
        u32 length = tiles;
        UNROLL for (u32 lower = 0; lower < LEVELS; lower++) {
            links += lower < level ? length : 0;
            length = length / WAVE + 1;
        }
        return links;
    }
    DEVICE usize length() const { return TICKET_WORDS + usize(below(LEVELS)) * WORDS; }
    DEVICE u64* link(u32 level, u32 number) const { return words + TICKET_WORDS + usize(below(level) + number) * WORDS; }

    DEVICE u32 take_ticket() const { return atomicAdd((u32*)words, 1u); }

    static DEVICE void publish(u64* link, const Scans& value) {
        u32 parts[WORDS] = {};
        __builtin_memcpy(parts, &value, sizeof(Scans));
        for (u32 w = 0; w < WORDS; w++) publish_word(link + w, READY | parts[w]);
    }

    // Every lane of the wave calls this. One that has no link to wait for gets the identity.
    static DEVICE Scans wait(const u64* link, bool wanted) {
        u32 parts[WORDS] = {};
        bool is_waiting = wanted;
        while (true) {
            if (is_waiting) {
                u64 flags = READY;
                for (u32 w = 0; w < WORDS; w++) {
                    const u64 word = poll_word(link + w);
                    parts[w] = u32(word);
                    flags &= word;
                }
                is_waiting = flags == 0;
            }
            if (!ballot(is_waiting)) break;
            pause();
        }
        Scans value = Scans::identity();
        if (wanted) __builtin_memcpy(&value, parts, sizeof(Scans));
        return value;
    }

    // Every thread of the block calls this, with the total of its tile. Gives that of all tiles before it.
    DEVICE Scans exchange(u32 tile, const Scans& own) const {
        __shared__ Scans of_level[LEVELS];
        const u32 level = threadIdx.x / WAVE;
        if (threadIdx.x == 0) publish(link(0, tile), own);
        if (level < LEVELS) {
            const u32 number = tile >> (level * WAVE_BITS);
            const u32 earlier = number % WAVE;
            const bool ends_next_level = (tile + 1) % (WAVE << (level * WAVE_BITS)) == 0;
            const bool wanted = lane_id() < earlier || ends_next_level;
            const Scans through = wave_prefix(wait(link(level, number - earlier + lane_id()), wanted));
            if (ends_next_level && lane_id() == WAVE - 1) publish(link(level + 1, number / WAVE), through);
            if (lane_id() == max(earlier, 1u) - 1) of_level[level] = earlier == 0 ? Scans::identity() : through;
        }
        __syncthreads();
        Scans before = of_level[LEVELS - 1];
        UNROLL for (u32 higher = LEVELS - 1; higher > 0; higher--) before = before.then(of_level[higher - 1]);
        return before;
    }
};
}  // namespace sk
