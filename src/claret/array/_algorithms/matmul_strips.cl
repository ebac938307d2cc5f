// Thin products on a CPU. A task is up to `strip` neighbouring elements of one row of the result.

// Independent sums hide the latency of addition, fill vectors, and round less.
#define SUMS 16

SUM dot_product(global const VALUE *a, ulong a_stride, global const VALUE *b, ulong b_stride, uint count)
{
    SUM total = 0;
    ulong done = 0;
    if (count >= SUMS) {
        SUM sums[SUMS];
        UNROLLED for (uint i = 0; i < SUMS; i++)
            sums[i] = 0;
        if (a_stride == 1 && b_stride == 1) {
            for (; done + SUMS <= count; done += SUMS)
                UNROLLED for (uint i = 0; i < SUMS; i++)
                    sums[i] = add_product(sums[i], a[done + i], b[done + i]);
        }
        for (; done + SUMS <= count; done += SUMS)
            UNROLLED for (uint i = 0; i < SUMS; i++)
                sums[i] = add_product(sums[i], a[(done + i) * a_stride], b[(done + i) * b_stride]);
        UNROLLED for (uint i = 0; i < SUMS; i++)
            total = ADD(total, sums[i]);
    }
    for (; done < count; done++)
        total = add_product(total, a[done * a_stride], b[done * b_stride]);
    return total;
}

KERNEL multiply_strips(PRODUCT_PARAMETERS, uint strip, int along_row, uint tasks_per_item)
{
    for (uint turn = 0; turn < tasks_per_item; turn++) {
        DECLARE_TASK(GLOBAL_ID * tasks_per_item + turn, 1, strip)
        if (!task.height)
            return;

        SUM sums[STRIP];
        if (along_row) {
            for (ulong column = 0; column < task.width; column++)
                sums[column] = 0;
            for (ulong i = 0; i < task.depth; i++) {
                const SUM factor = a[task.a + i * a_k_stride];
                global const VALUE *row = b + task.b + i * b_k_stride;
                for (ulong column = 0; column < task.width; column++)
                    sums[column] = add_product(sums[column], factor, row[column]);
            }
        } else {
            for (ulong column = 0; column < task.width; column++)
                sums[column] =
                    dot_product(a + task.a, a_k_stride, b + task.b + column * b_stride, b_k_stride, task.depth);
        }
        for (ulong column = 0; column < task.width; column++)
            out[task.out + column * out_column_stride] = sums[column];
    }
}
