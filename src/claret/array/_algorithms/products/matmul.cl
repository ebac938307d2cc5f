// What the matrix kernels share. Elements are stored as VALUE and computed as SUM. The parts of these, if
// they are complex, are STORED_REAL and REAL.

#pragma OPENCL FP_CONTRACT ON

// These two also work on vectors of REAL.
#if IS_BOOL
#define ADD(a, b) ((a) | (b))
#define ADD_REAL_PRODUCT(sum, a, b) ((sum) | (min(a, b) + 255u) >> 8)  // Any byte but 0 is true.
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

// What a kernel does with a product.
#define STORES 0
#define SUBTRACTS 1
#define SUBTRACTS_ABOVE 2  // only what is on or above the diagonal matters

// Each sum over k is cut into `parts` of `part_size`, and `out` takes a whole batch of results for each.
// A negative stride wraps around.
#define PRODUCT_PARAMETERS                                                                            \
    ulong first_group,                                                                                \
    global const VALUE *a, ulong a_offset, ulong a_batch_stride, ulong a_stride, ulong a_k_stride,    \
    global const VALUE *b, ulong b_offset, ulong b_batch_stride, ulong b_k_stride, ulong b_stride,    \
    global VALUE *out, ulong out_offset, ulong out_batch_stride, ulong out_row_stride,                \
    ulong out_column_stride, int action, ulong batch, ulong m, ulong k, ulong n, ulong parts, uint part_size

#define DELIVER(target, sum) ((target) = action == STORES ? (sum) : (target) - (sum))

// A rectangle of one result, and one part of its sums.
typedef struct {
    long a, b, out;  // where it starts in each array
    uint height, width, depth;
} Task;

// Declares `task`, the one numbered `number` of those of `rows` by `columns`. One past the end is empty.
#define DECLARE_TASK(number, rows, columns)                                                                \
    Task task;                                                                                             \
    {                                                                                                      \
        ulong part = (number);                                                                             \
        const ulong column = take_coordinate(&part, (n + (columns) - 1) / (columns)) * (columns);          \
        const ulong row = take_coordinate(&part, (m + (rows) - 1) / (rows)) * (rows);                      \
        const ulong matrix = take_coordinate(&part, batch);                                                \
        const bool is_wanted = part < parts && (action != SUBTRACTS_ABOVE || row < column + (columns));    \
        task.a = a_offset + matrix * a_batch_stride + row * a_stride + part * part_size * a_k_stride;      \
        task.b = b_offset + matrix * b_batch_stride + column * b_stride + part * part_size * b_k_stride;   \
        task.out = out_offset + (part * batch + matrix) * out_batch_stride + row * out_row_stride +        \
                   column * out_column_stride;                                                             \
        task.height = is_wanted ? min(m - row, (ulong)(rows)) : 0;                                         \
        task.width = min(n - column, (ulong)(columns));                                                    \
        task.depth = is_wanted ? min(k - part * part_size, (ulong)part_size) : 0;                          \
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
