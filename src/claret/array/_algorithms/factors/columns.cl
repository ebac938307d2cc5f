// Kernels in which a work-item has one column of a matrix, or one matrix, to itself.

// Copies `b` with its rows exchanged as the whole factorisation did. A work-item has a row and some `columns`.
KERNEL copy_pivoted(ulong first_group, MATRICES(out), MATRICES(b), global const int *pivots, ulong batch, int n,
                    ulong columns, ulong sharers)
{
    ulong matrix = ITEM_NUMBER;
    const ulong first_column = take_coordinate(&matrix, sharers);
    const int row = take_coordinate(&matrix, n);
    LEAVE_UNLESS(matrix < batch);
    SELECT(out, matrix);
    SELECT(b, matrix);
    int origin = row;
    _Pragma("unroll 8") for (int j = row; j >= 0; j--) {
        const int other = pivots[matrix * n + j];
        origin = origin == j ? other : origin == other ? j : origin;
    }
    for (ulong column = first_column; column < columns; column += sharers)
        AT(out, row, column) = AT(b, origin, column);
}

// The sign, the logarithm of the size, and the value, from the diagonal of U. The exponent is kept apart.
KERNEL determinant(ulong first_group, MATRICES(a), global const int *pivots, ulong batch, int n,
                   global VALUE *signs, global REAL *logarithms, global VALUE *determinants)
{
    const ulong matrix = ITEM_NUMBER;
    LEAVE_UNLESS(matrix < batch);
    SELECT(a, matrix);
    VALUE mantissa = from_real(1);
    int exponent = 0;
    bool is_singular = false;
    for (int j = 0; j < n; j++) {
        const VALUE pivot = pivots[matrix * n + j] == j ? AT(a, j, j) : -AT(a, j, j);
        const REAL size = rough_size(pivot);
        const int shift = isfinite(size) && size != 0 ? ilogb(size) : 0;
        is_singular |= size == 0;
        mantissa = times(mantissa, scaled(pivot, -shift));
        const REAL grown = rough_size(mantissa);
        const int carry = isfinite(grown) && grown != 0 ? ilogb(grown) : 0;
        mantissa = scaled(mantissa, -carry);
        exponent += shift + carry;
    }
    const REAL size = magnitude(mantissa);
    const VALUE sign = IS_COMPLEX || isnan(size) ? mantissa / size : from_real(real_part(mantissa) < 0 ? -1 : 1);
    signs[matrix] = is_singular ? from_real(0) : sign;
    logarithms[matrix] = is_singular ? -INFINITY : exponent == -1 ? log(size / 2) : log(size) + exponent * LN2;
    determinants[matrix] = is_singular ? from_real(0) : scaled(mantissa, exponent);
}
