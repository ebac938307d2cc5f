// Cholesky's factor of a matrix of at most SIDE rows, from its upper triangle. The result takes that
// triangle's place, and its conjugate transpose the other's.

KERNEL factor_block(ulong first_group, MATRICES(a), global int *failed, ulong batch, int n)
{
    SHARED VALUE u[SIDE * PITCH];
    SHARED REAL diagonal[SIDE];
    LEAVE_UNLESS(TEAM_NUMBER < batch);
    SELECT(a, TEAM_NUMBER);
    n = SIZE(n);
    EACH(j, 0, n)
        _Pragma("unroll 8") for (int i = 0; i < n; i++)
            u[i * PITCH + j] = AT(a, i, j);
    SYNCHRONISE();

    for (int i = 0; i < n; i++) {
        // Each member works out the diagonal for itself, which saves a barrier.
        EACH(j, i, n) {
            VALUE value = u[i * PITCH + j];
            REAL square = real_part(u[i * PITCH + i]);
            _Pragma("unroll 8") for (int p = 0; p < i; p++) {
                value -= times(conjugate(u[p * PITCH + i]), u[p * PITCH + j]);
                square -= squared(u[p * PITCH + i]);
            }
            if (j > i)
                u[i * PITCH + j] = value / sqrt(square);
            else
                diagonal[i] = sqrt(square);
            if (j == i && square <= 0)
                atomic_or(failed, 1);
        }
        SYNCHRONISE();
    }

    EACH(j, 0, n)
        for (int i = 0; i < n; i++)
            AT(a, i, j) = i == j ? from_real(diagonal[i]) : i < j ? u[i * PITCH + j] : conjugate(u[j * PITCH + i]);
}
