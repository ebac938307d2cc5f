// Solves systems of at most SIDE rows in one go, each in the registers of the `sharers` that take turns at its
// right-hand sides. A smaller matrix is padded with the identity.

#define EACH_INDEX(i) UNROLLED for (int i = 0; i < SIDE; i++)
#define EXCHANGE_IF(condition, type, one, other) \
    {                                            \
        const type kept = one;                   \
        one = (condition) ? other : one;         \
        other = (condition) ? kept : other;      \
    }

KERNEL solve_tiny(ulong first_group, MATRICES(a), MATRICES(b), MATRICES(out), global int *failed, ulong batch, int n,
                  ulong columns, ulong sharers, int inverts)
{
    ulong matrix = ITEM_NUMBER;
    const ulong first_column = take_coordinate(&matrix, sharers);
    LEAVE_UNLESS(matrix < batch);
    SELECT(a, matrix);
    SELECT(b, matrix);
    SELECT(out, matrix);
    n = SIZE(n);

    VALUE lu[SIDE][SIDE];
    int origins[SIDE];
    EACH_INDEX(i) {
        origins[i] = i;
        EACH_INDEX(j) lu[i][j] = i < n && j < n ? AT(a, i, j) : from_real(i == j);
    }
    bool is_singular = false;
    EACH_INDEX(j) {
        EACH_INDEX(i) if (i > j) {
            // NaN wins, so that it spreads rather than pass for a singular matrix.
            const REAL size = rough_size(lu[i][j]);
            const bool wins = i < n && (size > rough_size(lu[j][j]) || isnan(size));
            EXCHANGE_IF(wins, int, origins[i], origins[j])
            EACH_INDEX(c) EXCHANGE_IF(wins, VALUE, lu[i][c], lu[j][c])
        }
        is_singular |= rough_size(lu[j][j]) == 0;
        EACH_INDEX(i) if (i > j && i < n) {
            lu[i][j] = over(lu[i][j], lu[j][j]);
            EACH_INDEX(c) if (c > j) lu[i][c] -= times(lu[i][j], lu[j][c]);
        }
    }
    if (is_singular)
        atomic_or(failed, 1);

    for (ulong column = first_column; column < columns; column += sharers) {
        VALUE x[SIDE];
        EACH_INDEX(i) if (i < n) {
            x[i] = inverts ? from_real(origins[i] == column) : AT(b, origins[i], column);
            EACH_INDEX(p) if (p < i) x[i] -= times(lu[i][p], x[p]);
        }
        UNROLLED for (int i = SIDE - 1; i >= 0; i--) if (i < n) {
            EACH_INDEX(p) if (p > i && p < n) x[i] -= times(lu[i][p], x[p]);
            AT(out, i, column) = x[i] = over(x[i], lu[i][i]);
        }
    }
}
