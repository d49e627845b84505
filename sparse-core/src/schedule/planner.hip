// ---- The planner: a thread finds one boundary between tiles ----
// Offsets that fall give a senseless plan, but one that still gives every row to some tile, where the fall is a fault.

struct Planning {
    const void* offsets;  // Those of the loop's rows, and one more.
    u64 rows, base, tiles, least_tile_size;
    u64* plan;            // If null, the plan goes to scratch,
    u64 scratch_plan;     // at this place.
};

template <class I> DEVICE void plan(const Context& context, const Planning& job) {
    const u64 tile = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (tile > job.tiles) return;
    const I* offsets = (const I*)job.offsets;
    const i64 first = offsets[0] < I(job.base) ? i64(job.base) : offsets[0];
    const auto start_of = [&](u64 row) -> u64 { return sk::ROW_WEIGHT * row + (offsets[row] < first ? 0 : u64(offsets[row] - first)); };
    const u64 even = start_of(job.rows) / job.tiles + 1, size = even < job.least_tile_size ? job.least_tile_size : even;

    const u64 boundary = tile * size;
    u64 low = tile == job.tiles ? job.rows : 0, high = job.rows;
    // Each probe waits for memory, so first try on both sides of where the boundary would be if the rows were even.
    u64 at_low = 0, at_high = start_of(job.rows);
    for (u64 margin = 1024; margin >= 16 && high - low > 4 * margin && at_low < boundary && boundary < at_high; margin /= 8) {
        const u64 guess = low + u64(f64(boundary - at_low) / f64(at_high - at_low) * f64(high - low));
        const u64 below = guess < low + margin ? low : guess - margin, above = guess + margin > high ? high : guess + margin;
        const u64 at_below = start_of(below), at_above = start_of(above);
        if (at_below >= boundary) high = below, at_high = at_below;
        else if (at_above < boundary) low = above, at_low = at_above;
        else low = below, at_low = at_below, high = above, at_high = at_above;
    }
    while (low < high) {
        const u64 middle = (low + high) / 2;
        if (start_of(middle) < boundary) low = middle + 1;
        else high = middle;
    }
    const bool cuts = low > 0 && tile < job.tiles && start_of(low) > boundary && start_of(low) - start_of(low - 1) > size + sk::ROW_WEIGHT;
    const bool cuts_first = cuts && start_of(low - 1) + size >= boundary;

    // Light rows go to a tile a whole wave of them at a time.
    const u64 whole = low - low % sk::WAVE;
    if (!cuts && whole + sk::WAVE <= job.rows && start_of(whole + sk::WAVE) - start_of(whole) <= size && tile < job.tiles) low = whole;

    u64* plan = job.plan ? job.plan : (u64*)(context.scratch + job.scratch_plan);
    if (tile == 0) *(sk::PlanHeader*)plan = {size, u64(first) - job.base};
    plan[2 + tile] = low << 2 | u64(cuts_first) << 1 | u64(cuts);
}

extern "C" __global__ void plan_i32(Context context, Planning job) { plan<i32>(context, job); }
extern "C" __global__ void plan_i64(Context context, Planning job) { plan<i64>(context, job); }
