// Large products on a GPU. SIDE x SIDE work-items compute a square tile, each keeping QUADS x QUADS patches
// of 4 x 4 sums in registers. Slices of the operands, DEPTH deep, pass through local memory.

#define TILE (SIDE * QUADS * 4)
#define LOADS (TILE * DEPTH / GROUP)
#define LOAD_SPACING (GROUP / DEPTH)

// Four elements come from local memory in one access.
typedef union {
#if IS_COMPLEX
    PASTE(REAL, 8) vector;
#else
    PASTE(REAL, 4) vector;
#endif
    SUM elements[4];
} Quad;

// The extra quad puts successive lines of a slice in different memory banks.
typedef union {
    Quad quads[TILE / 4 + 1];
    SUM elements[TILE + 4];
} Line;

// One work-item's share in loading an operand: LOADS elements, LOAD_SPACING apart, of one line of a slice.
typedef struct {
    global const VALUE *next;
    ulong spacing, advance;
    uint line, first;
    int room;
} Loader;

Loader make_loader(global const VALUE *start, ulong stride, ulong k_stride, uint extent)
{
    // Neighbouring work-items go the way in which the operand is contiguous.
    const uint me = get_local_id(0);
    Loader loader;
    loader.line = k_stride == 1 ? me % DEPTH : me / LOAD_SPACING;
    loader.first = k_stride == 1 ? me / DEPTH : me % LOAD_SPACING;
    loader.next = start + loader.first * stride + loader.line * k_stride;
    loader.spacing = LOAD_SPACING * stride;
    loader.advance = DEPTH * k_stride;
    loader.room = (int)extent - (int)loader.first;
    return loader;
}

void load_slice(Loader *loader, int depth_left, SUM *loaded)
{
    const int room = (int)loader->line < depth_left ? loader->room : 0;
    UNROLLED for (int i = 0; i < LOADS; i++)
        loaded[i] = i * LOAD_SPACING < room ? loader->next[i * loader->spacing] : (VALUE)0;
    loader->next += loader->advance;
}

void store_slice(const Loader *loader, const SUM *loaded, local Line *slice)
{
    UNROLLED for (int i = 0; i < LOADS; i++)
        slice[loader->line].elements[loader->first + i * LOAD_SPACING] = loaded[i];
}

KERNEL multiply_tiles(PRODUCT_PARAMETERS)
{
    // While one slice of each is in use, the next is on its way into the other.
    local Line a_slices[2][DEPTH], b_slices[2][DEPTH];

    DECLARE_TASK(get_group_id(0), TILE, TILE)
    const uint x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;
    Loader a_loader = make_loader(a + task.a, a_stride, a_k_stride, task.height);
    Loader b_loader = make_loader(b + task.b, b_stride, b_k_stride, task.width);

    SUM sums[QUADS * 4][QUADS * 4], a_loaded[LOADS], b_loaded[LOADS];
    UNROLLED for (int i = 0; i < QUADS * 4; i++)
        UNROLLED for (int j = 0; j < QUADS * 4; j++)
            sums[i][j] = 0;
    load_slice(&a_loader, task.depth, a_loaded);
    load_slice(&b_loader, task.depth, b_loaded);

    for (int left = task.depth, side = 0; left > 0; left -= DEPTH, side ^= 1) {
        store_slice(&a_loader, a_loaded, a_slices[side]);
        store_slice(&b_loader, b_loaded, b_slices[side]);
        LOCAL_BARRIER();
        load_slice(&a_loader, left - DEPTH, a_loaded);
        load_slice(&b_loader, left - DEPTH, b_loaded);

        UNROLLED for (int line = 0; line < DEPTH; line++) {
            Quad a_quads[QUADS], b_quads[QUADS];
            UNROLLED for (int i = 0; i < QUADS; i++) {
                a_quads[i].vector = a_slices[side][line].quads[i * SIDE + y].vector;
                b_quads[i].vector = b_slices[side][line].quads[i * SIDE + x].vector;
            }
            UNROLLED for (int i = 0; i < QUADS * 4; i++)
                UNROLLED for (int j = 0; j < QUADS * 4; j++)
                    sums[i][j] = add_product(
                        sums[i][j], a_quads[i / 4].elements[i % 4], b_quads[j / 4].elements[j % 4]);
        }
    }

    UNROLLED for (int i = 0; i < QUADS * 4; i++) {
        const uint row = (i / 4 * SIDE + y) * 4 + i % 4;
        global VALUE *out_row = out + task.out + row * out_row_stride;
        UNROLLED for (int j = 0; j < QUADS * 4; j++) {
            const uint column = (j / 4 * SIDE + x) * 4 + j % 4;
            if (row < task.height && column < task.width)
                out_row[column] = sums[i][j];
        }
    }
}
