// QR factorisation of a panel in place, in LAPACK's form and with its signs: R above, and below it the
// vectors v of the reflections 1 - tau v v^H, without their leading 1.

#define TOGETHER 4

typedef struct {
    VALUE sums[TOGETHER];
} Products;

INLINED Products added(Products one, Products other)
{
    UNROLLED for (int c = 0; c < TOGETHER; c++)
        one.sums[c] += other.sums[c];
    return one;
}

KERNEL reflect_panel(ulong first_group, MATRICES(a), MATRICES(taus), ulong batch, int height, int width)
{
    SHARED REAL sizes[TEAM + 8];
    SHARED Products partial[TEAM + 8];
    LEAVE_UNLESS(TEAM_NUMBER < batch);
    SELECT(a, TEAM_NUMBER);
    SELECT(taus, TEAM_NUMBER);

    // A member keeps the same rows throughout, so that it needs to wait only for the diagonal.
#define EACH_OWN_ROW(start) EACH(i, 0, height) if (i >= (start))
    for (int j = 0; j < min(width, height); j++) {
        const VALUE alpha = AT(a, j, j);
        REAL largest = 0, squares = 0;
        EACH_OWN_ROW(j + 1)
            largest = isnan(rough_size(AT(a, i, j))) ? INFINITY : fmax(largest, rough_size(AT(a, i, j)));
        COMBINE(REAL, largest, sizes, fmax(one, other))
        bool reflects = largest != 0 || imaginary_part(alpha) != 0;
        // Scaled by a power of two, no square overflows or vanishes.
        const int shift = reflects ? clamp(ilogb(fmax(largest, rough_size(alpha))), -2000, 2000) : 0;
        EACH_OWN_ROW(j)
            squares += squared(scaled(AT(a, i, j), -shift));
        COMBINE(REAL, squares, sizes, one + other)
        SYNCHRONISE();
        // A device that flushes denormals may have scaled the whole column to 0.
        reflects = reflects && squares != 0;

        const REAL beta = -copysign(sqrt(squares), real_part(alpha));
        const VALUE gap = scaled(alpha, -shift) - from_real(beta), tau = reflects ? -gap / beta : from_real(0);
        if (reflects)
            EACH_OWN_ROW(j)
                AT(a, i, j) = i == j ? from_real(ldexp(beta, shift)) : over(scaled(AT(a, i, j), -shift), gap);
        if (MEMBER == 0)
            AT(taus, 0, j) = tau;

#define V (i == j ? from_real(1) : AT(a, i, j))
#define EACH_COLUMN UNROLLED for (int c = 0; c < TOGETHER; c++) if (column + c < width)
        for (int column = j + 1; column < width; column += TOGETHER) {
            Products products;
            UNROLLED for (int c = 0; c < TOGETHER; c++)
                products.sums[c] = 0;
            EACH_OWN_ROW(j)
                EACH_COLUMN products.sums[c] += times(conjugate(V), AT(a, i, column + c));
            COMBINE(Products, products, partial, added(one, other))
            EACH_OWN_ROW(j) {
                const VALUE factor = times(V, conjugate(tau));
                EACH_COLUMN if (reflects) AT(a, i, column + c) -= times(factor, products.sums[c]);
            }
        }
        SYNCHRONISE();
    }
}
