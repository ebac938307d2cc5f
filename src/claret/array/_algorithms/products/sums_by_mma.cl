// Doubles on NVIDIA's matrix units. A warp has one rectangle of the tile, in patches of 8 x 8. Lane 4g + t
// has the sums at row g and columns 2t and 2t + 1 of each patch, and supplies term t of row g and of column g.

// The gap puts four successive lines of a slice in different memory banks.
#define PITCH(side) ((side) + 4)

#define WARP_ROWS (8 * OWN_ROWS)
#define WARP_COLUMNS (4 * OWN_COLUMNS)
#define WARP_TOP (get_local_id(0) / 32 / (TILE_COLUMNS / WARP_COLUMNS) * WARP_ROWS)
#define WARP_LEFT (get_local_id(0) / 32 % (TILE_COLUMNS / WARP_COLUMNS) * WARP_COLUMNS)

INLINED uint row_of(int i) { return WARP_TOP + i * 8 + get_local_id(0) % 32 / 4; }

INLINED uint column_of(int j) { return WARP_LEFT + j / 2 * 8 + get_local_id(0) % 4 * 2 + j % 2; }

#define MULTIPLY_PATCH(sums, a, b)                                                            \
    __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" \
        : "+d"((sums)[0]), "+d"((sums)[1])                                                    \
        : "d"(a), "d"(b))

INLINED void multiply_slices(double sums[OWN_ROWS][OWN_COLUMNS], local const double *a, local const double *b)
{
    const uint g = get_local_id(0) % 32 / 4, t = get_local_id(0) % 4;
    a += t * PITCH(TILE_ROWS) + WARP_TOP + g;
    b += t * PITCH(TILE_COLUMNS) + WARP_LEFT + g;
    UNROLLED for (int line = 0; line < DEPTH; line += 4) {
        double a_terms[OWN_ROWS], b_terms[OWN_COLUMNS / 2];
        UNROLLED for (int i = 0; i < OWN_ROWS; i++)
            a_terms[i] = a[line * PITCH(TILE_ROWS) + i * 8];
        UNROLLED for (int j = 0; j < OWN_COLUMNS / 2; j++)
            b_terms[j] = b[line * PITCH(TILE_COLUMNS) + j * 8];
        UNROLLED for (int i = 0; i < OWN_ROWS; i += 2) {
            UNROLLED for (int j = 0; j < OWN_COLUMNS; j += 2) {
#if MMA_ROWS == 16
                __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                    "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                    : "+d"(sums[i][j]), "+d"(sums[i][j + 1]), "+d"(sums[i + 1][j]), "+d"(sums[i + 1][j + 1])
                    : "d"(a_terms[i]), "d"(a_terms[i + 1]), "d"(b_terms[j / 2]));
#else
                MULTIPLY_PATCH(sums[i] + j, a_terms[i], b_terms[j / 2]);
                MULTIPLY_PATCH(sums[i + 1] + j, a_terms[i + 1], b_terms[j / 2]);
#endif
            }
        }
    }
}
