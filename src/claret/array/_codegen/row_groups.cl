// For GPUs. A task is one chunk of one row, and some work-items of a group, its lanes, share it. Whichever of
// lanes and tasks lie side by side in memory do so in the group.
kernel void $name($parameters) {
    $sizes
    local type@ shared@[$group];
    const int lane_bits = $given_lane_bits, task_bits = $given_task_bits, lanes_adjacent = $given_lanes_adjacent;
    const int item = get_local_id(0), lanes = 1 << lane_bits;
    const int lane_shift = lanes_adjacent ? 0 : task_bits, task_shift = lanes_adjacent ? lane_bits : 0;
    const int lane = (item >> lane_shift) & (lanes - 1);
    const unsigned_index_t group = abs(first_group + (index_t)get_group_id(0));
    const unsigned_index_t task = (group << task_bits) + ((item >> task_shift) & ((1 << task_bits) - 1));
    const index_t split = $split, row = task - split * $rows;
    const index_t z = $has_planes ? (unsigned_index_t)row / width : 0, x = row - z * width;
    $locate
    const index_t start = split * chunk + lane, end = min(split * chunk + chunk, length);
    const int all_rounds = start < end ? (end - start + lanes - 1) >> lane_bits : 0;
    type@ total@ = identity@();
    $arrays
    $passes
    if (lane == 0 && split < splits) {
        $finish
    }
}
// Each pass:
{
    type@ error@ = identity@(), part@;
    index_t y = start;
#if $is_kept
    // Every lane has this many rounds, or one fewer.
    part@ = identity@();
    if (all_rounds) {
#pragma unroll
        for (int k = 0; k < $unroll; k++, y += lanes) {
            if (k + 1 < $unroll || y < end) {
                $locate
                $element
            }
        }
    }
    total@ = part@;
#else
#if $layered
    const index_t w_step = (unsigned_index_t)lanes / height, y_step = lanes - w_step * height;
    index_t w = (unsigned_index_t)y / height;
    y -= w * height;
#define NEXT_ROUND y += y_step, w += w_step + (y >= height), y -= y >= height ? height : 0
#else
#define NEXT_ROUND y += lanes
#endif
    int rounds = all_rounds;
    // With no test between them, many loads are under way at once. Unrolling further only slows the build.
#pragma unroll 1
    for (; rounds >= $unroll; rounds -= $unroll) {
        part@ = identity@();
#pragma unroll
        for (int k = 0; k < $unroll; k++, NEXT_ROUND) {
            $locate
            $element
        }
        accumulate@(&total@, &error@, part@);
    }
#if $unroll > 1
    part@ = identity@();
#pragma unroll 1
    for (; rounds > 0; rounds--, NEXT_ROUND) {
        $locate
        $element
    }
    accumulate@(&total@, &error@, part@);
#endif
#undef NEXT_ROUND
#endif
#if $has_folds
    $tree
#endif
#if $has_folds && $is_followed
    barrier(CLK_LOCAL_MEM_FENCE);
    total@ = shared@[item - (lane << lane_shift)];
#endif
}
