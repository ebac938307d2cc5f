// Solves a lower triangular system of at most SIDE rows in place. A work-item has one column in registers.

#if STAGES || SIDE <= 8
#define EACH_ROW(i) UNROLLED for (int i = 0; i < SIDE; i++)
#else
#define EACH_ROW(i) for (int i = 0; i < n; i++)
#endif

// With `mirrors`, the conjugates of the results also go where the transpose of `b` would be beside `a`.
KERNEL substitute(ulong first_group, MATRICES(a), MATRICES(b), ulong batch, int n, ulong columns, int is_unit,
                  int mirrors)
{
#if STAGES
    // A work-group stays within one matrix, and fetches its triangle once.
    local VALUE triangle[SIDE * SIDE];
    ulong matrix = GROUP_NUMBER;
    const ulong column = take_coordinate(&matrix, (columns + GROUP - 1) / GROUP) * GROUP + get_local_id(0);
#define FACTOR(i, j) triangle[(i) * SIDE + (j)]
#else
    ulong matrix = ITEM_NUMBER;
    const ulong column = take_coordinate(&matrix, columns);
    LEAVE_UNLESS(matrix < batch);
#define FACTOR(i, j) AT(a, i, j)
#endif
    SELECT(a, matrix);
    SELECT(b, matrix);
    n = SIZE(n);

    VALUE x[SIDE];
    EACH_ROW(i)
        x[i] = i < n && column < columns ? AT(b, i, column) : from_real(0);
#if STAGES
    _Pragma("unroll 8") for (int place = get_local_id(0); place < SIDE * SIDE; place += GROUP)
        triangle[place] = AT(a, min(place / SIDE, n - 1), min(place % SIDE, min(place / SIDE, n - 1)));
    LOCAL_BARRIER();
#endif
    EACH_ROW(i) {
        if (STAGES || i < n) {
            EACH_ROW(j)
                if (j < i)
                    x[i] -= times(FACTOR(i, j), x[j]);
            if (!is_unit)
                x[i] = over(x[i], FACTOR(i, i));
        }
    }
    EACH_ROW(i) {
        if (i < n && column < columns) {
            AT(b, i, column) = x[i];
            if (IS_COMPLEX && mirrors)
                AT(a, n + column, i) = conjugate(x[i]);
        }
    }
}
