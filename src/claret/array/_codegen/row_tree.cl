// For `row_groups.cl`: folds the totals of a task's lanes into that of its first.
#pragma unroll $levels
for (int distance = lanes / 2; distance > 0; distance /= 2) {
    if (lane >= distance && lane < 2 * distance) shared@[item] = total@;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) total@ = combine@(total@, shared@[item + (distance << lane_shift)]);
}
