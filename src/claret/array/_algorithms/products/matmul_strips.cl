// Thin products on a CPU. A task is `rows` by `columns` elements of a result, at most STRIP columns.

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

// Adds up multiples of the rows of `b`, which are contiguous.
void combine_rows(global const VALUE *a, ulong a_stride, global const VALUE *b, ulong b_stride, uint count,
                  uint width, global VALUE *out, ulong out_stride, int action)
{
    SUM sums[STRIP];
    for (ulong column = 0; column < width; column++)
        sums[column] = 0;
    for (ulong i = 0; i < count; i++) {
        const SUM factor = a[i * a_stride];
        for (ulong column = 0; column < width; column++)
            sums[column] = add_product(sums[column], factor, b[i * b_stride + column]);
    }
    for (ulong column = 0; column < width; column++)
        DELIVER(out[column * out_stride], sums[column]);
}

KERNEL multiply_strips(PRODUCT_PARAMETERS, uint rows, uint columns, int along_row, uint tasks_per_item)
{
    for (uint turn = 0; turn < tasks_per_item; turn++) {
        DECLARE_TASK(ITEM_NUMBER * tasks_per_item + turn, rows, columns)
        for (ulong row = 0; row < task.height; row++) {
            global const VALUE *a_row = a + task.a + row * a_stride;
            global VALUE *out_row = out + task.out + row * out_row_stride;
            if (along_row && b_stride == 1) {
                combine_rows(a_row, a_k_stride, b + task.b, b_k_stride, task.depth, task.width, out_row,
                             out_column_stride, action);
            } else {
                for (ulong column = 0; column < task.width; column++) {
                    const SUM sum =
                        dot_product(a_row, a_k_stride, b + task.b + column * b_stride, b_k_stride, task.depth);
                    DELIVER(out_row[column * out_column_stride], sum);
                }
            }
        }
    }
}
