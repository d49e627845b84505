// ---- The planner: a thread finds one boundary between tiles ----

struct Planning {
    u64 offsets, width;  // The address of those of the loop's rows, and one more; and the bytes of each.
    u64 rows, base, tiles, least_tile_size;
    u64* plan;           // If null, the plan goes to scratch,
    u64 scratch_plan;    // at this place.
};

// The first row that starts at or after `target`.
DEVICE u64 first_row_from(const sk::Path& path, u64 target) {
    u64 low = 0, high = path.rows;
    // Each probe waits for memory, so first try on both sides of where that row would be if the rows were even.
    u64 at_low = 0, at_high = path.start_of(high);
    for (u64 margin = 1024; margin >= 16 && high - low > 4 * margin && at_low < target && target < at_high; margin /= 8) {
        const u64 guess = low + u64(f64(target - at_low) / f64(at_high - at_low) * f64(high - low));
        const u64 below = guess < low + margin ? low : guess - margin, above = guess + margin > high ? high : guess + margin;
        const u64 at_below = path.start_of(below), at_above = path.start_of(above);
        if (at_below >= target) high = below, at_high = at_below;
        else if (at_above < target) low = above, at_low = at_above;
        else low = below, at_low = at_below, high = above, at_high = at_above;
    }
    while (low < high) {
        const u64 middle = (low + high) / 2;
        if (path.start_of(middle) < target) low = middle + 1;
        else high = middle;
    }
    return low;
}

extern "C" __global__ void plan(Context context, Planning job) {
    const u64 tile = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (tile > job.tiles) return;
    const sk::Path path = sk::Path::of(job.offsets, job.width, job.rows, job.base, job.tiles, job.least_tile_size);
    u64* words = job.plan ? job.plan : (u64*)(context.scratch + job.scratch_plan);
    if (tile == 0) *(sk::PlanHeader*)words = {path.tile_size, u64(path.first_offset) - job.base};
    words[2 + tile] = path.boundary(tile, tile == job.tiles ? job.rows : first_row_from(path, tile * path.tile_size)).word;
}
