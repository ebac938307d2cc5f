// For `row_groups.cl`, where each work-group has had one chunk of the only row. The last to finish folds the results
// of all, in their order, and leaves the queue's counter at 0 again.
local uint ticket;
if (item == 0) {
    $write
    CLARET_DEVICE_FENCE;
    ticket = atomic_inc(counter);
    CLARET_DEVICE_FENCE;
}
barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
if (ticket != splits - 1) return;
if (item == 0) *counter = 0;
total@ = identity@();
#pragma unroll 1
for (index_t first = lane; first < splits; first += $unroll * lanes) {
#pragma unroll
    for (int k = 0; k < $unroll; k++) {
        const index_t y = min(first + k * lanes, splits - 1);
        type@ part@ = identity@();
        $read
        total@ = first + k * lanes < splits ? combine@(total@, part@) : total@;
    }
}
$tree
