// ---- After a last pass that wrote offsets in place of keys: the keys, from those offsets ----

// The offsets are the source's here, and have been surveyed like any other's.
extern "C" __global__ void __launch_bounds__(THREADS) sort_expand(Context context, Pass pass) {
    __shared__ Vector<u32, ITEMS> marks[WAVES][WAVE];
    pass.take_count();
    if (block_is_called_off(context, pass)) return;
    const Index* offsets = pass.source.offsets.in(context);
    u32 wave = threadIdx.x / WAVE, lane = sk::lane_id();
    for (u64 chunk = (u64)blockIdx.x * WAVES + wave; chunk * CHUNK < pass.len; chunk += (u64)gridDim.x * WAVES) {
        const Word* bounds = pass.chunk_rows.in(context) + chunk;
        Rows rows{bounds[0], bounds[1]};
        Index keys[ITEMS] = {};
        load_starts(offsets, rows, keys);
        find_rows(offsets, (Index)(chunk * CHUNK) + pass.base, rows, (u32*)marks[wave], keys);
        Index* to = (Index*)pass.to.keys.in(context) + chunk * CHUNK + lane;
        u64 left = pass.len - chunk * CHUNK;
        EACH_ITEM(i) if (i * WAVE + lane < (left < CHUNK ? (u32)left : CHUNK)) to[i * WAVE] = keys[i] + pass.base;
    }
}
