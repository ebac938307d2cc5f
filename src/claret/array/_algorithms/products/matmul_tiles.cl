// Large products on a GPU. A work-group computes TILE_ROWS x TILE_COLUMNS sums in registers. Slices of the
// operands, DEPTH deep, pass through local memory. The file before this one says who has which sums.

// WIDTH elements come from global memory in one access.
typedef union {
    RUN all;
    VALUE elements[WIDTH];
} Run;

// One work-item's share in loading an operand. Neighbours go the way in which the operand is contiguous.
typedef struct {
    global const VALUE *next;
    ulong spacing, advance;
    int line, first, room;
} Loader;

#define LOADS(side) ((side) * DEPTH / (WIDTH * GROUP))
#define OUTER_GAP(is_along_k) ((is_along_k) ? GROUP * WIDTH / DEPTH : 0)
#define LINE_GAP(is_along_k, side) ((is_along_k) ? 0 : GROUP * WIDTH / (side))

INLINED Loader make_loader(global const VALUE *start, ulong stride, ulong k_stride, int extent, int side,
                           bool is_along_k)
{
    const uint place = get_local_id(0) * WIDTH;
    Loader loader;
    loader.line = is_along_k ? place % DEPTH : place / side;
    loader.first = is_along_k ? place / DEPTH : place % side;
    loader.next = start + loader.first * stride + loader.line * k_stride;
    loader.spacing = OUTER_GAP(is_along_k) * stride + LINE_GAP(is_along_k, side) * k_stride;
    loader.advance = DEPTH * k_stride;
    loader.room = extent - loader.first;
    return loader;
}

INLINED void load_slice(Loader *loader, int depth_left, Run *loaded, int side, bool is_along_k)
{
    UNROLLED for (int i = 0; i < LOADS(side); i++) {
        const bool is_there =
            i * OUTER_GAP(is_along_k) < loader->room && loader->line + i * LINE_GAP(is_along_k, side) < depth_left;
        loaded[i].all = is_there ? *(global const RUN *)(loader->next + i * loader->spacing) : (RUN)0;
    }
    loader->next += loader->advance;
}

INLINED void store_slice(const Loader *loader, const Run *loaded, local SUM *slice, int side, bool is_along_k)
{
    UNROLLED for (int i = 0; i < LOADS(side); i++) {
        local SUM *place = slice + (loader->line + i * LINE_GAP(is_along_k, side)) * PITCH(side) + loader->first +
                           i * OUTER_GAP(is_along_k);
        if (WIDTH > 1 && !is_along_k)
            *(local RUN *)place = loaded[i].all;
        else
            UNROLLED for (int j = 0; j < WIDTH; j++)
                place[j * PITCH(side)] = loaded[i].elements[j];
    }
}

// Runs `statement` for each of this work-item's runs of the result, `target`, whose sums are `own`.
#define EACH_RUN(statement)                                                                         \
    UNROLLED for (int i = 0; i < OWN_ROWS; i++)                                                     \
        UNROLLED for (int j = 0; j < OWN_COLUMNS; j += WIDTH)                                       \
            if (row_of(i) < task.height && column_of(j) < task.width) {                             \
                global RUN *target = (global RUN *)(out + task.out + row_of(i) * out_row_stride + column_of(j)); \
                SUM *own = sums[i] + j;                                                             \
                Run run;                                                                            \
                statement                                                                           \
            }
#define EACH_ELEMENT UNROLLED for (int e = 0; e < WIDTH; e++)

KERNEL multiply_tiles(PRODUCT_PARAMETERS)
{
    // While one slice of each is in use, the next is on its way into the other.
    local SUM a_slices[2][DEPTH * PITCH(TILE_ROWS)] __attribute__((aligned(4 * sizeof(SUM))));
    local SUM b_slices[2][DEPTH * PITCH(TILE_COLUMNS)] __attribute__((aligned(4 * sizeof(SUM))));

    DECLARE_TASK(GROUP_NUMBER, TILE_ROWS, TILE_COLUMNS)
    Loader a_loader = make_loader(a + task.a, a_stride, a_k_stride, task.height, TILE_ROWS, A_ALONG_K);
    Loader b_loader = make_loader(b + task.b, b_stride, b_k_stride, task.width, TILE_COLUMNS, B_ALONG_K);
    Run a_loaded[LOADS(TILE_ROWS)], b_loaded[LOADS(TILE_COLUMNS)];
    load_slice(&a_loader, task.depth, a_loaded, TILE_ROWS, A_ALONG_K);
    load_slice(&b_loader, task.depth, b_loaded, TILE_COLUMNS, B_ALONG_K);

    SUM sums[OWN_ROWS][OWN_COLUMNS];
    UNROLLED for (int i = 0; i < OWN_ROWS; i++)
        UNROLLED for (int j = 0; j < OWN_COLUMNS; j++)
            sums[i][j] = 0;
    // Loading what is subtracted from now, rather than between the stores, lets all the loads overlap.
    if (IS_UPDATE)
        EACH_RUN(run.all = *target; EACH_ELEMENT own[e] = -run.elements[e];)

    for (int left = task.depth, side = 0; left > 0; left -= DEPTH, side ^= 1) {
        store_slice(&a_loader, a_loaded, a_slices[side], TILE_ROWS, A_ALONG_K);
        store_slice(&b_loader, b_loaded, b_slices[side], TILE_COLUMNS, B_ALONG_K);
        LOCAL_BARRIER();
        load_slice(&a_loader, left - DEPTH, a_loaded, TILE_ROWS, A_ALONG_K);
        load_slice(&b_loader, left - DEPTH, b_loaded, TILE_COLUMNS, B_ALONG_K);
        multiply_slices(sums, a_slices[side], b_slices[side]);
    }

    EACH_RUN(EACH_ELEMENT run.elements[e] = IS_UPDATE ? (SUM)0 - own[e] : own[e]; *target = run.all;)
}
