// ---- The row of each entry of a CSR source ----

// The entries of a source tile that one wave takes.
constexpr u32 CHUNK = WAVE * ITEMS;

// Checks the offsets, and finds the row of each chunk's first entry.
DEVICE void survey_rows(const Context& context, const Pass& pass) {
    const Index* offsets = pass.source.offsets.in(context);
    u64 rows = pass.minor_bound, chunks = (u64)pass.source_tiles * WAVES;
    u64 thread = (u64)blockIdx.x * THREADS + threadIdx.x, stride = (u64)pass.survey_blocks * THREADS;

    for (u64 chunk = thread; chunk <= chunks; chunk += stride) {
        u64 entry = chunk * CHUNK < pass.len ? chunk * CHUNK : pass.len - 1;
        u64 low = 0, high = rows;
        while (high - low > 1) {
            u64 middle = (low + high) / 2;
            if (offsets[middle] - pass.base <= entry) low = middle;
            else high = middle;
        }
        pass.chunk_rows.in(context)[chunk] = (Word)low;
    }

    u64 fall = 0;
    _Pragma("unroll 8") for (u64 row = thread; row < rows; row += stride)
        fall = as_written(offsets[row + 1]) < as_written(offsets[row]) ? row + 1 : fall;
    if (fall) sk::raise(context, pass.site + FALLING_OFFSET, fall, 0);
    else if (thread == 0 && offsets[0] != pass.base)
        raise(context, pass, BAD_FIRST_OFFSET, offsets[0], pass.base);
    else if (thread == 0 && offsets[rows] != pass.len + pass.base)
        raise(context, pass, BAD_LAST_OFFSET, offsets[rows], pass.len + pass.base);
}

// Eight marks, which one instruction moves.
struct __attribute__((may_alias, aligned(16))) Pairs {
    u32 of[4];
};

// Makes each of a wave's marks the largest so far. `own` is this lane's ITEMS neighbouring ones.
DEVICE void spread_marks(Pairs* own) {
    auto larger = [](u32 a, u32 b) { return a > b ? a : b; };
    u32 lane = sk::lane_id(), largest = 0;
    Pairs pairs[ITEMS / 8];
    UNROLL for (u32 i = 0; i < ITEMS / 8; i++) pairs[i] = own[i];
    UNROLL for (u32 i = 0; i < ITEMS / 2; i++)
        largest = larger(largest, larger(pairs[i / 4].of[i % 4] & 0xffff, pairs[i / 4].of[i % 4] >> 16));
    sk::Mask marked = sk::ballot(largest != 0) & (((sk::Mask)1 << lane) - 1);
    largest = sk::shuffle(largest, highest(marked | 1));
    if (lane == 0) largest = 0;
    UNROLL for (u32 i = 0; i < ITEMS / 2; i++) {
        u32& pair = pairs[i / 4].of[i % 4];
        u32 low = larger(largest, pair & 0xffff);
        largest = larger(low, pair >> 16);
        pair = largest << 16 | low;
    }
    UNROLL for (u32 i = 0; i < ITEMS / 8; i++) own[i] = pairs[i];
}

// The rows of a wave's chunk, which lie in `first..=last`. `marks` is the wave's own CHUNK elements.
DEVICE void find_rows(const Index* offsets, Index begin, Word first, Word last, u16* marks,
                      Word (&rows)[ITEMS]) {
    u32 lane = sk::lane_id();
    if (first_lanes(last - first > 2 * CHUNK)) {
        // Mostly empty rows: search, so that the time does not grow with their number.
        UNROLL for (u32 done = 0; done < ITEMS; done += BATCH) {
            UNROLL for (u32 i = done; i < done + BATCH; i++) rows[i] = first;
            ROLLED for (Word span = last - first + 1; span > 1; span -= span / 2) {
                Index starts[BATCH];
                UNROLL for (u32 i = 0; i < BATCH; i++) starts[i] = offsets[rows[done + i] + span / 2];
                UNROLL for (u32 i = 0; i < BATCH; i++)
                    rows[done + i] += starts[i] <= begin + lane + (done + i) * WAVE ? span / 2 : 0;
            }
        }
        return;
    }

    // Each row marks its first entry, and an entry takes the nearest mark at or before it.
    sk::wave_sync();
    UNROLL for (u32 i = 0; i < ITEMS / 8; i++) ((Pairs*)marks)[i * WAVE + lane] = Pairs{};
    sk::wave_sync();
    offsets += first;
    u32 span = first_lanes((u32)(last - first));
    ROLLED for (u32 done = 0; done < span; done += BATCH * WAVE) {
        Index starts[BATCH], ends[BATCH];
        UNROLL for (u32 i = 0, row = done + lane + 1; i < BATCH; i++, row += WAVE) {
            starts[i] = row <= span ? offsets[row] : 0;
            ends[i] = row <= span ? offsets[row + 1] : 0;
        }
        UNROLL for (u32 i = 0, row = done + lane + 1; i < BATCH; i++, row += WAVE)
            if (starts[i] != ends[i] && starts[i] - begin < CHUNK) marks[starts[i] - begin] = row;
    }
    sk::wave_sync();
    spread_marks((Pairs*)marks + lane * (ITEMS / 8));
    sk::wave_sync();
    EACH_ITEM(i) rows[i] = first + marks[i * WAVE + lane];
}
