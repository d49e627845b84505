// ---- Chunks: a wave lines the entries of its rows up in slots, and runs them with neighbouring lanes on neighbouring slots ----
// With four lanes whose rows have 3, 0, 4 and 1 entries, the slots belong to the rows 0 0 0 2 2 2 2 3. A chunk is a few rounds
// of one slot a lane. Each lane finds the row of its slot by a binary search over the lanes, and borrows that row's variables.
// What the entries reduce is staged in shared memory, where each row's own lane adds up its slots in their order.

namespace sk {
// A lane adds up this many staged entries of its row by itself. The wave helps with more.
constexpr u32 LANE_SUM = 40;
// Bytes of shared memory in which a lane may stage what its entries reduce.
constexpr u32 STAGED_BYTES = 64;

// Room for `BYTES` in each slot of a round. The ragged loops of a row share it, and its few sizes add up to under 33 KiB.
template <u32 BYTES> DEVICE void* staging_of_wave() {
    if constexpr (BYTES & (BYTES - 1)) {
        return staging_of_wave<(BYTES | (BYTES - 1)) + 1>();
    } else {
        __shared__ struct alignas(16) { u8 bytes[BYTES * (WAVE + WAVE / 32)]; } of_wave[WAVES];
        return of_wave + threadIdx.x / WAVE;
    }
}

template <class Ragged> struct Chunks {
    typedef typename Ragged::Code Loop;
    typedef typename Ragged::Reductions Reductions;
    typedef typename Ragged::Offset Offset;
    // The entries for which a lane has room in shared memory.
    static constexpr u32 ROOM = STAGED_BYTES / sizeof(Reductions);
    // Few tiles are small, and would not fill a longer chunk.
    static constexpr u32 WANTED = Ragged::GROUP == 1 || FEW_TILES ? Ragged::GROUP : Ragged::IS_EVEN ? 16 : 8;
    // The entries that a lane takes of a full chunk, and of another. None if there is no room for even one.
    static constexpr u32 MANY = ROOM < WANTED ? ROOM : WANTED, FEW = MANY < Ragged::GROUP ? MANY : Ragged::GROUP;
    // Whether entries can run without knowing their row, as long as each row begins where the one before it ends.
    static constexpr bool ANONYMOUS = Ragged::IS_OUTER && Loop::DIRECT && !Ragged::Shared::ANY;

    // This lane's row has the slots from `first` to before `past`, and its entries are those plus `shift`.
    struct Slots { u32 first, past; Offset shift; };
    enum Kind { FULL, PARTIAL, FINDS_ROW };

    Ragged& ragged;
    const Loop& own;

    // Every lane of the wave calls this, with its row's entries and its total so far.
    DEVICE Reductions run(Reductions total, Offset begin, u32 length) {
        const Mask filled = ballot(length != 0);
        if (filled == 0) return total;
        if constexpr (ANONYMOUS) {
            const bool follows = shuffle(Offset(begin + length), (lane_id() - 1) % WAVE) == begin || lane_id() == 0;
            const bool is_past = filled >> lane_id() == 0;
            if (!ballot(!follows && !is_past)) {
                const Offset shift = shuffle(begin, 0);
                const u32 slots = shuffle(u32(begin + length - shift), highest(filled)), first = is_past ? slots : u32(begin - shift);
                const u32 full = MANY > FEW ? slots - slots % (MANY * WAVE) : 0;
                if constexpr (MANY > FEW) total = run_slots<MANY, FULL>(total, {first, first + length, shift}, 0, full);
                return run_slots<FEW, PARTIAL>(total, {first, first + length, shift}, full, slots);
            }
        }
        u32 past = length;
        UNROLL for (u32 reach = 1; reach < WAVE; reach *= 2) {
            const u32 below = shuffle(past, (lane_id() - reach) % WAVE);
            if (reach <= lane_id()) past += below;
        }
        const Slots row = {past - length, past, Offset(begin - (past - length))};
        const u32 slots = shuffle(past, WAVE - 1);
        if constexpr (Ragged::MAY_GROW && !ANONYMOUS) {
            // Idle slots search for their row like the others, so a last chunk of one round is run as such.
            const u32 last = slots % (FEW * WAVE), bulk = last <= WAVE ? slots - last : slots;
            return run_slots<1, FINDS_ROW>(run_slots<FEW, FINDS_ROW>(total, row, 0, bulk), row, bulk, slots);
        } else {
            return run_slots<ANONYMOUS ? 1 : FEW, FINDS_ROW>(total, row, 0, slots);
        }
    }

    template <u32 EACH, Kind KIND> DEVICE Reductions run_slots(Reductions total, Slots row, u32 done, u32 slots) {
        ROLLED for (; done < slots; done += EACH * WAVE) {
            const auto start = [&](u32 n, bool is_replay) {
                const u32 slot = done + n * WAVE + lane_id();
                if constexpr (KIND == FULL) return ragged.start(own, usize(Offset(row.shift + done + lane_id())) + n * WAVE, true, is_replay, true);
                if constexpr (KIND == PARTIAL) return ragged.start(own, Offset(row.shift + slot), slot < slots, is_replay, true);
                u32 owner = 0;
                UNROLL for (u32 step = WAVE / 2; step > 0; step /= 2) owner += shuffle(row.past, owner + step - 1) <= slot ? step : 0;
                return ragged.start(Ragged::row_of(own, owner), Offset(shuffle(row.shift, owner) + slot), slot < slots, is_replay, true);
            };
            Uninitialised<Loop, EACH> room;
            Loop (&group)[EACH] = room.elements;
            const bool sound = together<true>(ragged.context, group, start, [&](Loop& one, u32) { ragged.finish(one, Reductions::identity()); });
            ragged.sound &= sound;
            const auto in_chunk = [&](u32 slot) { return min(max(slot, done) - done, EACH * WAVE); };
            if constexpr (Reductions::ANY) total = add_up(total, group, in_chunk(row.first), in_chunk(row.past));
        }
        return total;
    }

    // Adds the chunk's slots from `from` to before `to` to this lane's total.
    template <u32 EACH> static DEVICE Reductions add_up(Reductions total, const Loop (&group)[EACH], u32 from, u32 to) {
        // An identity after every 32 slots keeps rows of 16 or 32 entries out of each other's banks.
        const auto place = [](u32 slot) { return slot + slot / 32; };
        Reductions* staged = (Reductions*)staging_of_wave<sizeof(Reductions) * MANY>();
        wave_sync();
        UNROLL for (u32 n = 0; n < EACH; n++) staged[place(n * WAVE) + place(lane_id())] = Reductions::of(group[n]);
        if (lane_id() < EACH * WAVE / 32) staged[33 * lane_id() + 32] = Reductions::identity();
        wave_sync();
        from = place(from);
        to = place(to);
        const bool helped = to - from > LANE_SUM;
        ROLLED for (Mask waiting = ballot(helped); waiting != 0; waiting &= waiting - 1) {
            const u32 owner = lowest(waiting), ends = shuffle(from << 16 | to, owner);
            Reductions part = Reductions::identity();
            ROLLED for (u32 slot = (ends >> 16) + lane_id(); slot < (ends & 0xffff); slot += WAVE) part = part.then(staged[slot]);
            part = wave_total(part);
            if (lane_id() == owner) total = total.then(part);
        }
        if (helped) return total;
        constexpr u32 AT_ONCE = Ragged::MAY_GROW ? 8 : 4;
        const Reductions* next = staged + from;
        u32 left = to - from;
        ROLLED for (; left >= AT_ONCE; left -= AT_ONCE, next += AT_ONCE) {
            UNROLL for (u32 n = 0; n < AT_ONCE; n++) total = total.then(next[n]);
        }
        UNROLL for (u32 n = 0; n < AT_ONCE - 1; n++) if (n < left) total = total.then(next[n]);
        return total;
    }
};
}  // namespace sk
