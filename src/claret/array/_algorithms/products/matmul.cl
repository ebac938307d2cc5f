// What the matrix kernels share. Elements are stored as VALUE and computed as SUM. The parts of these, if
// they are complex, are STORED_REAL and REAL.

#pragma OPENCL FP_CONTRACT ON

// These two also work on vectors of REAL.
#if IS_BOOL
#define ADD(a, b) ((a) | (b))
#define ADD_REAL_PRODUCT(sum, a, b) ((sum) | min(min(a, b), 1u))  // Any byte but 0 is true.
#else
#define ADD(a, b) ((a) + (b))
#define ADD_REAL_PRODUCT(sum, a, b) ((a) * (b) + (sum))
#endif

SUM add_product(SUM sum, SUM a, SUM b)
{
#if IS_COMPLEX
    sum = a.x * b + sum;
    return a.y * (SUM)(-b.y, b.x) + sum;
#else
    return ADD_REAL_PRODUCT(sum, a, b);
#endif
}

// Each sum over k is cut into `parts` of `part_size`, and `out` takes a whole batch of results for each.
#define PRODUCT_PARAMETERS                                                         \
    global const VALUE *a, ulong a_batch_stride, ulong a_stride, ulong a_k_stride, \
    global const VALUE *b, ulong b_batch_stride, ulong b_stride, ulong b_k_stride, \
    global VALUE *out, ulong out_row_stride, ulong out_column_stride,              \
    ulong batch, ulong m, ulong k, ulong n, ulong parts, uint part_size

// A rectangle of one result, and one part of its sums.
typedef struct {
    ulong a, b, out;  // where it starts in each array
    uint height, width, depth;
} Task;

// Splits off the fastest-running coordinate of an index.
ulong take_coordinate(ulong *index, ulong extent)
{
    const ulong rest = *index < extent ? 0 : *index / extent;
    const ulong coordinate = *index - rest * extent;
    *index = rest;
    return coordinate;
}

// Declares `task`, the one numbered `number` of those of `rows` by `columns`. One past the end is empty.
#define DECLARE_TASK(number, rows, columns)                                                               \
    Task task;                                                                                            \
    {                                                                                                     \
        ulong part = (number);                                                                            \
        const ulong column = take_coordinate(&part, (n + (columns) - 1) / (columns)) * (columns);         \
        const ulong row = take_coordinate(&part, (m + (rows) - 1) / (rows)) * (rows);                     \
        const ulong matrix = take_coordinate(&part, batch);                                               \
        task.a = matrix * a_batch_stride + row * a_stride + part * part_size * a_k_stride;                \
        task.b = matrix * b_batch_stride + column * b_stride + part * part_size * b_k_stride;             \
        task.out = (part * batch + matrix) * m * n + row * out_row_stride + column * out_column_stride;   \
        task.height = part < parts ? min(m - row, (ulong)(rows)) : 0;                                     \
        task.width = min(n - column, (ulong)(columns));                                                   \
        task.depth = part < parts ? min(k - part * part_size, (ulong)part_size) : 0;                      \
    }

// One level of the tree: adds arrays of `count` elements, PARTS_PER_SUM at a time.
KERNEL add_parts(global const VALUE *source, global VALUE *target, ulong count, ulong parts, uint per_item)
{
    const ulong sums = (parts + PARTS_PER_SUM - 1) / PARTS_PER_SUM;
    const ulong last = min((GLOBAL_ID + 1) * per_item, sums * count);
    for (ulong index = GLOBAL_ID * per_item; index < last; index++) {
        const ulong first_part = index / count * PARTS_PER_SUM;
        SUM sum = 0;
        for (ulong part = first_part; part < min(first_part + PARTS_PER_SUM, parts); part++)
            sum = ADD(sum, source[part * count + index % count]);
        target[index] = sum;
    }
}
