// ---- The row of each entry of a CSR source ----
//
// A CSR source has offsets where the sort needs a row for each entry. The rows are never stored. They
// are found again for each chunk, the CHUNK entries that one wave loads:
//
// 1. Once, `survey_rows` checks the offsets and notes the row of each chunk's first entry.
// 2. `load_starts` loads the offsets of the rows that start inside a chunk.
// 3. `find_rows` has each such row mark its first entry, and takes a running maximum of the marks.
//
// With the offsets [0 2 2 5 6], rows 1, 2 and 3 start at 2, 2 and 5. The marks are [0 0 2 0 0 3], and
// the rows [0 0 2 2 2 3]. A chunk with more rows than entries uses a binary search instead.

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
        if (span.to - span.from > 8 * WAVE && sk::ballot(HAS_COUNT ? *pass.count == 0 : sk::poll(context.status))) return;
        ROLLED for (u32 chunk = span.from + sk::lane_id(); chunk < span.to; chunk += WAVE) rows[chunk] = span.row;
    }
}

// Checks the offsets, and finds the row of each chunk's first entry.
DEVICE void survey_rows(const Context& context, const Pass& pass) {
    constexpr u32 BATCH = 4;
    const Index* offsets = pass.source.offsets.in(context);
    u64 rows = pass.minor_bound, stride = (u64)pass.survey_blocks * COUNT_THREADS * BATCH;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        if (offsets[0] != pass.base) raise(context, pass, BAD_FIRST_OFFSET, as_written(offsets[0]), pass.base);
        if (offsets[rows] != pass.len + pass.base)
            raise(context, pass, BAD_LAST_OFFSET, as_written(offsets[rows]), pass.len + pass.base);
    }
    for (u64 first = (u64)blockIdx.x * COUNT_THREADS * BATCH; first < rows; first += stride) {
        Index starts[BATCH], ends[BATCH];
        UNROLL for (u32 i = 0; i < BATCH; i++) {
            u64 row = first + i * COUNT_THREADS + threadIdx.x;
            starts[i] = row < rows ? offsets[row] : 0;
            ends[i] = row < rows ? offsets[row + 1] : 0;
        }
        UNROLL for (u32 i = 0; i < BATCH; i++) {
            u64 row = first + i * COUNT_THREADS + threadIdx.x;
            if (as_written(ends[i]) < as_written(starts[i])) raise(context, pass, FALLING_OFFSET, row + 1, 0);
            note_chunks(context, pass, (Word)row, starts[i] - pass.base, ends[i] - pass.base);
        }
    }
}

// The rows of a chunk's first entry and of the next chunk's.
struct Rows {
    Word first, last;
    // With more rows than this, most are empty.
    DEVICE bool few() const { return last - first <= CHUNK; }
};

// Loads the offsets that `find_rows` will need.
DEVICE void load_starts(const Index* offsets, Rows rows, Index (&starts)[ITEMS]) {
    u32 len = first_lanes(rows.few() ? (u32)(rows.last - rows.first) : 0);
    load_items(offsets + rows.first + 1, {0, len, (len + 2 * WAVE - 1) / (2 * WAVE) * 2}, ~(Index)0, starts);
}

// Makes each of a wave's marks the largest so far.
DEVICE void spread_marks(u32* marks) {
    auto larger = [](u32 a, u32 b) { return a > b ? a : b; };
    u32 lane = sk::lane_id();
    auto& stored = ((Vector<u32, ITEMS>*)marks)[lane];
    Vector<u32, ITEMS> own = stored;
    UNROLL for (u32 i = 1; i < ITEMS; i++) own.of[i] = larger(own.of[i - 1], own.of[i]);
    sk::Mask marked = sk::ballot(own.of[ITEMS - 1] != 0) & (((sk::Mask)1 << lane) - 1);
    u32 before = sk::shuffle(own.of[ITEMS - 1], sk::highest(marked | 1));
    EACH_ITEM(i) own.of[i] = larger(lane ? before : 0, own.of[i]);
    stored = own;
}

// Replaces what `load_starts` gave with the row of each item of the chunk whose offset is `begin`.
// `marks` is the wave's own CHUNK elements.
DEVICE void find_rows(const Index* offsets, Index begin, Rows rows, u32* marks, Index (&items)[ITEMS]) {
    u32 lane = sk::lane_id();
    if (first_lanes(!rows.few())) {
        // A search, so that the time does not grow with the number of empty rows.
        EACH_ITEM(i) items[i] = rows.first;
        ROLLED for (Word span = rows.last - rows.first + 1; span > 1; span -= span / 2) {
            EACH_ITEM(i) items[i] += offsets[items[i] + span / 2] <= begin + lane + i * WAVE ? span / 2 : 0;
        }
        return;
    }

    // Each row marks where it starts, and an entry takes the nearest mark at or before it.
    UNROLL for (u32 i = 0; i < ITEMS / 4; i++) ((Vector<u32>*)marks)[i * WAVE + lane] = {};
    sk::wave_sync();
    u32 span = first_lanes((u32)(rows.last - rows.first));
    UNROLL for (u32 i = 0; i < ITEMS && i * WAVE < span; i++)
        if (items[i] - begin < CHUNK) atomicMax(&marks[items[i] - begin], i * WAVE + lane + 1);
    sk::wave_sync();
    spread_marks(marks);
    sk::wave_sync();
    EACH_ITEM(i) items[i] = rows.first + marks[i * WAVE + lane];
    sk::wave_sync();
}
