// ---- Second kernel of a pass: from counts to sums ----

// Sums `group_counts` down its columns, in place and exclusively. The sums run on across segments;
// `sort_split` takes differences. A block has a strip of columns, and a thread a run of one column.
extern "C" __global__ void __launch_bounds__(SCAN_THREADS) sort_scan(Context context, Pass pass) {
    constexpr u32 RUNS = SCAN_THREADS / SCAN_COLUMNS, AT_ONCE = 8;
    __shared__ Position wave_sums[SCAN_THREADS / WAVE][SCAN_COLUMNS];
    pass.take_count();
    u32 groups = groups_of(pass.work.in(context)[pass.level].rows);
    if (is_called_off(context, pass) | (groups == 0)) return;

    u32 lane = sk::lane_id(), wave = threadIdx.x / WAVE, own = threadIdx.x % SCAN_COLUMNS;
    u32 column = blockIdx.x * SCAN_COLUMNS + own, run = (groups + RUNS - 1) / RUNS;
    u32 begin = threadIdx.x / SCAN_COLUMNS * run, end = begin + run < groups ? begin + run : groups;
    if (column >= pass.table_width) end = begin;
    Position* cells = pass.group_counts.in(context) + column;
    u64 width = pass.table_width;

    Position total = 0;
    _Pragma("unroll 8") for (u32 group = begin; group < end; group++) total += cells[group * width];
    Position sum = sum_through_lane<SCAN_COLUMNS>(total);
    if (lane >= WAVE - SCAN_COLUMNS) wave_sums[wave][own] = sum;
    __syncthreads();
    for (u32 w = 0; w < wave; w++) sum += wave_sums[w][own];

    sum -= total;
    for (u32 group = begin; group < end; group += AT_ONCE) {
        Position counts[AT_ONCE];
        UNROLL for (u32 i = 0; i < AT_ONCE; i++) counts[i] = group + i < end ? cells[(group + i) * width] : 0;
        UNROLL for (u32 i = 0; i < AT_ONCE; i++) {
            if (group + i < end) cells[(group + i) * width] = sum;
            sum += counts[i];
        }
    }
}
