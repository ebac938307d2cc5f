// LU factorisation with partial pivoting, a panel of at most SIDE columns at a time.

typedef struct {
    REAL size;
    int row;
} Pivot;

// Factors the columns from `first` on, in Crout's order: each is brought up to date only when its turn comes,
// so that the panel is mostly read. Rows are exchanged within the panel, and `pivots` says with which.
KERNEL factor_panel(ulong first_group, MATRICES(a), global int *pivots, global int *failed, ulong batch, int n,
                    int first, int width)
{
    SHARED VALUE upper[SIDE * PITCH], lower[SIDE];
    SHARED Pivot candidates[TEAM + 8];
    LEAVE_UNLESS(TEAM_NUMBER < batch);
    SELECT(a, TEAM_NUMBER) + first * (a_down + a_across);
    pivots += TEAM_NUMBER * n + first;
    width = SIZE(width);
    const int height = SIZE(n - first);

    for (int j = 0; j < width; j++) {
        Pivot best = {-1, j};
        EACH(i, j, height) {
            VALUE value = AT(a, i, j);
            _Pragma("unroll 8") for (int p = 0; p < j; p++)
                value -= times(AT(a, i, p), upper[p * PITCH + j]);
            AT(a, i, j) = value;
            // NaN wins, so that it spreads rather than pass for a singular matrix.
            const REAL size = isnan(rough_size(value)) ? INFINITY : rough_size(value);
            if (size > best.size)
                best = (Pivot){size, i};
        }
        SYNCHRONISE();
        COMBINE(Pivot, best, candidates,
                other.size > one.size || (other.size == one.size && other.row < one.row) ? other : one)

        EACH(column, 0, width) {
            const VALUE value = AT(a, best.row, column);
            AT(a, best.row, column) = AT(a, j, column);
            AT(a, j, column) = lower[column] = value;
        }
        if (MEMBER == 0)
            pivots[j] = first + best.row;
        if (MEMBER == 0 && best.size == 0)
            atomic_or(failed, 1);
        SYNCHRONISE();

        EACH(column, j + 1, width) {
            VALUE value = lower[column];
            _Pragma("unroll 8") for (int p = 0; p < j; p++)
                value -= times(lower[p], upper[p * PITCH + column]);
            AT(a, j, column) = upper[j * PITCH + column] = value;
        }
        const VALUE pivot = lower[j];
        if (best.size != 0)
            EACH(i, j + 1, height)
                AT(a, i, j) = over(AT(a, i, j), pivot);
        SYNCHRONISE();
    }
}
