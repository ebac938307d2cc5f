// For GPUs. A task reduces one chunk of y for one output, and some work-items of a group, its lanes, share
// it. Whichever of lanes and tasks lie side by side in memory do so in the group.
kernel void $name($parameters) {
    $geometry
    local $type totals[GROUP];
    const int item = get_local_id(0), lanes = 1 << lane_bits;
    const int lane_shift = lanes_adjacent ? 0 : task_bits, task_shift = lanes_adjacent ? lane_bits : 0;
    const int lane = (item >> lane_shift) & (lanes - 1);
    const long task = ((long)get_group_id(0) << task_bits) + ((item >> task_shift) & ((1 << task_bits) - 1));
    const long split = task / outputs, output = task - split * outputs;
    const long z = output / width, x = output - z * width;
    $locate

    long y = split * chunk + lane;
    const long end = min(split * chunk + chunk, height);
    int rounds = y < end ? (end - y + lanes - 1) >> lane_bits : 0;
    $type total = claret_identity(), error = 0;
    // With no test between them, many loads are under way at once.
    for (; rounds >= UNROLL; rounds -= UNROLL) {
        $type block = claret_identity();
#pragma unroll
        for (int k = 0; k < UNROLL; k++, y += lanes) {
            $compute
            block = claret_combine(block, result);
        }
        claret_accumulate(&total, &error, block);
    }
    for (; rounds > 0; rounds--, y += lanes) {
        $compute
        claret_accumulate(&total, &error, result);
    }

    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        if (lane >= distance && lane < 2 * distance) totals[item] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < distance) total = claret_combine(total, totals[item + (distance << lane_shift)]);
    }
    if (lane == 0 && split < splits) {
        y = split;
        const $type result = total;
        $store
    }
}
