// For `row_groups.cl`: folds the totals of a task's lanes into that of its first.
shared@[item] = total@;
#pragma unroll $levels
for (int distance = lanes / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) shared@[item] = total@ = combine@(total@, shared@[item + (distance << lane_shift)]);
}
