// ---- The row of each entry of a CSR source ----

// The entries of a source tile that one wave takes.
constexpr u32 CHUNK = WAVE * ITEMS;

// Notes `row` for the chunks that start in it. One row may have them all, so the wave helps.
DEVICE void note_chunks(const Context& context, const Pass& pass, Word row, Index start, Index end) {
    Index len = (Index)pass.len;
    // The row of the last entry also stands for the chunks past the end.
    struct Span { u32 from, to; Word row; } own{0, 0, row};
    if (start < end && end <= len)
        own = {(u32)((start + CHUNK - 1) / CHUNK),
               end == len ? pass.source_tiles * WAVES + 1 : (u32)((end + CHUNK - 1) / CHUNK), row};
    Word* rows = pass.chunk_rows.in(context);
    if (own.from < own.to) rows[own.from++] = row;
    for (sk::Mask lanes = sk::ballot(own.from < own.to); lanes; lanes &= lanes - 1) {
        Span span = sk::shuffle(own, sk::lowest(lanes));
        // Offsets that rise and fall could have every wave fill the whole table.
        if (span.to - span.from > 8 * WAVE && sk::ballot(sk::poll(context.status))) return;
        ROLLED for (u32 chunk = span.from + sk::lane_id(); chunk < span.to; chunk += WAVE) rows[chunk] = span.row;
    }
}

// Checks the offsets, and finds the row of each chunk's first entry.
DEVICE void survey_rows(const Context& context, const Pass& pass) {
    const Index* offsets = pass.source.offsets.in(context);
    u64 rows = pass.minor_bound, stride = (u64)pass.survey_blocks * THREADS * BATCH;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        if (offsets[0] != pass.base) raise(context, pass, BAD_FIRST_OFFSET, offsets[0], pass.base);
        if (offsets[rows] != pass.len + pass.base)
            raise(context, pass, BAD_LAST_OFFSET, offsets[rows], pass.len + pass.base);
    }
    for (u64 first = (u64)blockIdx.x * THREADS * BATCH; first < rows; first += stride) {
        Index starts[BATCH], ends[BATCH];
        UNROLL for (u32 i = 0; i < BATCH; i++) {
            u64 row = first + i * THREADS + threadIdx.x;
            starts[i] = row < rows ? offsets[row] : 0;
            ends[i] = row < rows ? offsets[row + 1] : 0;
        }
        UNROLL for (u32 i = 0; i < BATCH; i++) {
            u64 row = first + i * THREADS + threadIdx.x;
            if (as_written(ends[i]) < as_written(starts[i])) sk::raise(context, pass.site + FALLING_OFFSET, row + 1, 0);
            note_chunks(context, pass, (Word)row, starts[i] - pass.base, ends[i] - pass.base);
        }
    }
}

// Eight marks.
typedef Vector<u32> Pairs;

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
