// For GPUs. A task is one chunk of one row, and some work-items of a group, its lanes, share it. Whichever of
// lanes and tasks lie side by side in memory do so in the group.
kernel void $name($parameters) {
    $sizes
    local type@ shared@[$group];
    const int item = get_local_id(0), lanes = 1 << lane_bits;
    const int lane_shift = lanes_adjacent ? 0 : task_bits, task_shift = lanes_adjacent ? lane_bits : 0;
    const int lane = (item >> lane_shift) & (lanes - 1);
    const unsigned_index_t group = first_group + get_group_id(0);
    const unsigned_index_t task = (group << task_bits) + ((item >> task_shift) & ((1 << task_bits) - 1));
    const index_t split = task / rows, row = task - split * rows;
    const index_t z = (unsigned_index_t)row / width, x = row - z * width;
    $locate
    const index_t start = split * chunk + lane, end = min(split * chunk + chunk, length);
    const int all_rounds = start < end ? (end - start + lanes - 1) >> lane_bits : 0;
    type@ total@ = identity@();
    $passes
    if (lane == 0 && split < splits) {
        $finish
    }
}
// Each pass:
{
    type@ error@ = identity@(), part@;
    index_t at = start;
    int rounds = all_rounds;
    // With no test between them, many loads are under way at once.
    for (; rounds >= $unroll; rounds -= $unroll) {
        part@ = identity@();
#pragma unroll
        for (int k = 0; k < $unroll; k++, at += lanes) {
            $element
        }
        accumulate@(&total@, &error@, part@);
    }
    part@ = identity@();
#pragma unroll 1
    for (; rounds > 0; rounds--, at += lanes) {
        $element
    }
    accumulate@(&total@, &error@, part@);
#if $has_folds
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        if (lane >= distance && lane < 2 * distance) shared@[item] = total@;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < distance) total@ = combine@(total@, shared@[item + (distance << lane_shift)]);
    }
#endif
#if $has_folds && $is_followed
    if (lane == 0) shared@[item] = total@;
    barrier(CLK_LOCAL_MEM_FENCE);
    total@ = shared@[item - (lane << lane_shift)];
#endif
}
