// On any GPU: a work-item has patches of 4 x 4 sums, spread evenly over the tile.

// The gap puts successive lines of a slice in different memory banks.
#define PITCH(side) ((side) + 4)

#define ITEMS_DOWN (TILE_ROWS / OWN_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / OWN_COLUMNS)

// Four elements come from local memory in one access.
#if IS_COMPLEX
#define QUAD PASTE(REAL, 8)
#else
#define QUAD PASTE(REAL, 4)
#endif

typedef union {
    QUAD all;
    SUM elements[4];
} Quad;

// Each 32 neighbours lie 4 down and 8 across, so that together they read few distinct quads.
INLINED uint row_of(int i)
{
    const uint me = get_local_id(0);
    return (i / 4 * ITEMS_DOWN + me / (4 * ITEMS_ACROSS) * 4 + me / 8 % 4) * 4 + i % 4;
}

INLINED uint column_of(int j)
{
    const uint me = get_local_id(0);
    return (j / 4 * ITEMS_ACROSS + me / 32 % (ITEMS_ACROSS / 8) * 8 + me % 8) * 4 + j % 4;
}

INLINED void multiply_slices(SUM sums[OWN_ROWS][OWN_COLUMNS], local const SUM *a, local const SUM *b)
{
    a += row_of(0);
    b += column_of(0);
    UNROLLED for (int line = 0; line < DEPTH; line++) {
        Quad a_quads[OWN_ROWS / 4], b_quads[OWN_COLUMNS / 4];
        UNROLLED for (int i = 0; i < OWN_ROWS / 4; i++)
            a_quads[i].all = *(local const QUAD *)(a + line * PITCH(TILE_ROWS) + i * 4 * ITEMS_DOWN);
        UNROLLED for (int j = 0; j < OWN_COLUMNS / 4; j++)
            b_quads[j].all = *(local const QUAD *)(b + line * PITCH(TILE_COLUMNS) + j * 4 * ITEMS_ACROSS);
        UNROLLED for (int i = 0; i < OWN_ROWS; i++)
            UNROLLED for (int t = 0; t < OWN_COLUMNS; t++) {
                // Going to and fro, each product shares an operand with the last, which saves a fifth on NVIDIA.
                const int j = i % 2 ? OWN_COLUMNS - 1 - t : t;
                sums[i][j] =
                    add_product(sums[i][j], a_quads[i / 4].elements[i % 4], b_quads[j / 4].elements[j % 4]);
            }
    }
}
