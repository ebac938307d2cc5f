// Large products on a CPU. A work-item copies slices of both operands into panels that lie in the order of
// their use, and multiplies these with ROWS x 2 vectors of sums in registers. Where few columns would use a panel of
// the left operand, that is read where it lies.
//
// A complex product is a real one of twice the depth and width: x + yi on the left is the row (x, y), and
// on the right the rows (x, y) and (-y, x).

#define VECTOR PASTE(REAL, LANES)
#define REALS (IS_COMPLEX ? 2 : 1)
#define PANEL_COLUMNS (2 * LANES / REALS)
#define SLICE (DEPTH / REALS)

typedef union {
    VECTOR vectors[2];
    SUM elements[PANEL_COLUMNS];
} Line;

// Rows past the end repeat the last one. Their sums are never stored.
void pack_left(REAL *panel, global const VALUE *source, ulong stride, ulong k_stride, uint height, uint depth)
{
    global const VALUE *rows[ROWS];
    UNROLLED for (uint row = 0; row < ROWS; row++)
        rows[row] = source + min(row, height - 1) * stride;
    for (ulong i = 0; i < depth; i++) {
        UNROLLED for (uint row = 0; row < ROWS; row++) {
            const SUM value = rows[row][i * k_stride];
#if IS_COMPLEX
            panel[2 * i * ROWS + row] = value.x;
            panel[(2 * i + 1) * ROWS + row] = value.y;
#else
            panel[i * ROWS + row] = value;
#endif
        }
    }
}

void pack_right(Line *panel, global const VALUE *source, ulong stride, ulong k_stride, uint width, uint depth)
{
    for (ulong i = 0; i < depth; i++, source += k_stride) {
        Line *line = panel + i * REALS;
        if (stride == 1 && width == PANEL_COLUMNS) {
            UNROLLED for (uint half_line = 0; half_line < 2; half_line++)
                line->vectors[half_line] = PASTE(convert_, VECTOR)(
                    PASTE(vload, LANES)(half_line, (global const STORED_REAL *)source));
        } else {
            for (uint column = 0; column < PANEL_COLUMNS; column++)
                line->elements[column] = column < width ? source[column * stride] : (VALUE)0;
        }
#if IS_COMPLEX
        UNROLLED for (uint half_line = 0; half_line < 2; half_line++) {
            const VECTOR pairs = line->vectors[half_line];
            line[1].vectors[half_line].even = -pairs.odd;
            line[1].vectors[half_line].odd = pairs.even;
        }
#endif
    }
}

#if PACKS_LEFT
#define LEFT const REAL
#else
#define LEFT global const VALUE
#endif

INLINED void multiply_panels(
    LEFT *left, ulong stride, ulong k_stride, uint height, const Line *right, uint depth, Line *result)
{
    VECTOR low[ROWS], high[ROWS];
    UNROLLED for (uint row = 0; row < ROWS; row++)
        low[row] = high[row] = 0;
    for (const Line *end = right + depth; right < end; right++, left += k_stride) {
        UNROLLED for (uint row = 0; row < ROWS; row++) {
            const VECTOR factor = (REAL)left[min(row, height - 1) * stride];
            low[row] = ADD_REAL_PRODUCT(low[row], factor, right->vectors[0]);
            high[row] = ADD_REAL_PRODUCT(high[row], factor, right->vectors[1]);
        }
    }
    UNROLLED for (uint row = 0; row < ROWS; row++) {
        result[row].vectors[0] = low[row];
        result[row].vectors[1] = high[row];
    }
}

void store_line(global VALUE *target, const Line *line, uint width, bool adds, bool negates)
{
    if (width == PANEL_COLUMNS) {
        global STORED_REAL *reals = (global STORED_REAL *)target;
        UNROLLED for (uint half_line = 0; half_line < 2; half_line++) {
            VECTOR sums = negates ? -line->vectors[half_line] : line->vectors[half_line];
            if (adds)
                sums = ADD(sums, PASTE(convert_, VECTOR)(PASTE(vload, LANES)(half_line, reals)));
            PASTE(vstore, LANES)(PASTE(convert_, PASTE(STORED_REAL, LANES))(sums), half_line, reals);
        }
    } else {
        for (uint column = 0; column < width; column++) {
            const SUM sum = negates ? -line->elements[column] : line->elements[column];
            target[column] = adds ? ADD(sum, target[column]) : sum;
        }
    }
}

KERNEL multiply_blocks(PRODUCT_PARAMETERS)
{
    REAL left[PACKS_LEFT ? BLOCK_ROWS * DEPTH : 1];
    Line right[DEPTH], result[ROWS];

    DECLARE_TASK(ITEM_NUMBER, BLOCK_ROWS, BLOCK_COLUMNS)
    for (uint done = 0; done < task.depth; done += SLICE) {
        const uint depth = min(task.depth - done, (uint)SLICE);
        global const VALUE *slice = a + task.a + done * a_k_stride;
        for (uint row = 0; PACKS_LEFT && row < task.height; row += ROWS)
            pack_left(left + row * DEPTH, slice + row * a_stride, a_stride, a_k_stride, task.height - row, depth);

        for (uint column = 0; column < task.width; column += PANEL_COLUMNS) {
            const uint width = min(task.width - column, (uint)PANEL_COLUMNS);
            pack_right(right, b + task.b + column * b_stride + done * b_k_stride, b_stride, b_k_stride,
                       width, depth);
            for (uint row = 0; row < task.height; row += ROWS) {
#if PACKS_LEFT
                multiply_panels(left + row * DEPTH, 1, ROWS, ROWS, right, depth * REALS, result);
#else
                multiply_panels(slice + row * a_stride, a_stride, a_k_stride, task.height - row, right, depth, result);
#endif
                for (uint i = 0; i < min(task.height - row, (uint)ROWS); i++)
                    store_line(out + task.out + (row + i) * out_row_stride + column, result + i, width,
                               done || action != STORES, action != STORES);
            }
        }
    }
}
