// Eigenvalues and singular values of square matrices of at most SIDE rows, by Jacobi's rotations. A sweep
// visits every pair of columns, in rounds of pairs that have no column in common.

#define MOST_SWEEPS 30

typedef struct {
    REAL cosine, shift;  // the diagonal entries move apart by `shift` each
    VALUE sine;
    int p, q;
} Rotation;

// The pair numbered `number` of a round of a tournament. With an odd n, `q` is once past the end.
INLINED Rotation pairing(int n, int turn, int number)
{
    const int last = (n - 1) | 1;
    const int one = (turn + number) % last, other = number ? (turn + last - number) % last : last;
    const Rotation none = {1, 0, from_real(0), min(one, other), max(one, other)};
    return none;
}

// Makes the Hermitian matrix with this diagonal and this entry above it diagonal.
INLINED void aim(Rotation *rotation, REAL first, REAL second, VALUE between)
{
    const REAL size = magnitude(between), gap = (second - first) / 2;
    const REAL tangent = size / (gap + copysign(hypot(gap, size), gap));
    rotation->cosine = 1 / sqrt(1 + tangent * tangent);
    rotation->sine = between / size * (tangent * rotation->cosine);
    rotation->shift = tangent * size;
}

// Written as a correction, so that the many small rotations do not add up their cosines' rounding.
INLINED void rotate(SHARED VALUE *x, SHARED VALUE *y, REAL cosine, VALUE sine)
{
    const VALUE old_x = *x, old_y = *y;
    const REAL loss = squared(sine) / (1 + cosine);
    *x = old_x - (times(conjugate(sine), old_y) + loss * old_x);
    *y = old_y + (times(sine, old_x) - loss * old_y);
}

#define EACH_ENTRY EACH(j, 0, n) for (int i = 0; i < n; i++)

// Reads the matrix `w` as `entry`, scaled by 2^-shift to a size near 1, and starts `v` as the identity.
#define START(entry)                                                                         \
    SHARED VALUE w[SIDE * PITCH], v[SIDE * PITCH];                                           \
    SHARED REAL room[TEAM + 8], found[SIDE];                                                 \
    LEAVE_UNLESS(TEAM_NUMBER < batch);                                                       \
    SELECT(a, TEAM_NUMBER);                                                                  \
    n = SIZE(n);                                                                             \
    REAL largest = 0;                                                                        \
    EACH_ENTRY {                                                                             \
        const VALUE value = w[i * PITCH + j] = entry;                                        \
        v[i * PITCH + j] = from_real(i == j);                                                \
        largest = isnan(rough_size(value)) ? INFINITY : fmax(largest, rough_size(value));    \
    }                                                                                        \
    COMBINE(REAL, largest, room, fmax(one, other))                                           \
    const int shift = largest != 0 && isfinite(largest) ? ilogb(largest) : 0;                \
    EACH_ENTRY w[i * PITCH + j] = isfinite(largest) ? scaled(w[i * PITCH + j], -shift) : from_real(NAN); \
    SYNCHRONISE();

// Runs the statement for each round, until a sweep leaves `moved` at 0.
#define SWEEP(statement)                                             \
    REAL moved = isfinite(largest);                                  \
    for (int sweep = 0; sweep < MOST_SWEEPS && moved != 0; sweep++) { \
        moved = 0;                                                   \
        for (int turn = 0; turn < ((n - 1) | 1); turn++) {           \
            statement                                                \
        }                                                            \
        COMBINE(REAL, moved, room, fmax(one, other))                 \
    }                                                                \
    if (MEMBER == 0 && (moved != 0 || !isfinite(largest)))           \
        atomic_or(failed, 1);

// Where column `j` comes when they are sorted by `sign * found`.
INLINED int rank_of(SHARED const REAL *found, int n, int j, REAL sign)
{
    int rank = 0;
    for (int i = 0; i < n; i++)
        rank += sign * found[i] < sign * found[j] || (!(sign * found[i] > sign * found[j]) && i < j);
    return rank;
}

#if IS_EIGENPROBLEM

INLINED bool rotate_both_sides(SHARED VALUE *w, SHARED VALUE *v, SHARED Rotation *rotations, int n, int turn)
{
    const int pairs = (n + 1) / 2;
    bool moved = false;
    EACH(number, 0, pairs) {
        Rotation r = pairing(n, turn, number);
        if (r.q < n) {
            const REAL first = real_part(w[r.p * PITCH + r.p]), second = real_part(w[r.q * PITCH + r.q]);
            const VALUE between = w[r.p * PITCH + r.q];
            if (rough_size(between) > EPSILON / 2 * fmax(sqrt(fabs(first * second)), EPSILON)) {
                aim(&r, first, second, between);
                w[r.p * PITCH + r.p] = from_real(first - r.shift);
                w[r.q * PITCH + r.q] = from_real(second + r.shift);
                w[r.p * PITCH + r.q] = w[r.q * PITCH + r.p] = from_real(0);
                moved = true;
            }
        }
        rotations[number] = r;
    }
    SYNCHRONISE();
    EACH(i, 0, n) {
        for (int number = 0; number < pairs; number++) {
            const Rotation r = rotations[number];
            if (r.shift != 0)
                rotate(v + i * PITCH + r.p, v + i * PITCH + r.q, r.cosine, r.sine);
            if (r.shift != 0 && i != r.p && i != r.q)
                rotate(w + i * PITCH + r.p, w + i * PITCH + r.q, r.cosine, r.sine);
        }
    }
    SYNCHRONISE();
    EACH(j, 0, n) {
        for (int number = 0; number < pairs; number++) {
            const Rotation r = rotations[number];
            if (r.shift != 0 && j != r.p && j != r.q)
                rotate(w + r.p * PITCH + j, w + r.q * PITCH + j, r.cosine, conjugate(r.sine));
        }
    }
    SYNCHRONISE();
    return moved;
}

// Of the Hermitian matrix with this lower triangle: eigenvalues, smallest first, and eigenvectors as columns.
KERNEL decompose(ulong first_group, MATRICES(a), global int *failed, ulong batch, int n, global REAL *values,
                 global VALUE *vectors)
{
    SHARED Rotation rotations[(SIDE + 1) / 2];
    START(i == j ? from_real(real_part(AT(a, i, i))) : i > j ? AT(a, i, j) : conjugate(AT(a, j, i)))
    SWEEP(if (rotate_both_sides(w, v, rotations, n, turn)) moved = 1;)

    EACH(j, 0, n) found[j] = real_part(w[j * PITCH + j]);
    SYNCHRONISE();
    EACH(j, 0, n) {
        const int rank = rank_of(found, n, j, 1);
        values[TEAM_NUMBER * n + rank] = ldexp(found[j], shift);
        for (int i = 0; i < n; i++)
            vectors[(TEAM_NUMBER * n + i) * n + rank] = v[i * PITCH + j];
    }
}

#else

INLINED bool rotate_columns(SHARED VALUE *w, SHARED VALUE *v, int n, int turn)
{
    bool moved = false;
    EACH(number, 0, (n + 1) / 2) {
        Rotation r = pairing(n, turn, number);
        if (r.q == n)
            continue;
        REAL first = 0, second = 0;
        VALUE between = 0;
        _Pragma("unroll 4") for (int i = 0; i < n; i++) {
            first += squared(w[i * PITCH + r.p]);
            second += squared(w[i * PITCH + r.q]);
            between += times(conjugate(w[i * PITCH + r.p]), w[i * PITCH + r.q]);
        }
        // A column that is only rounding would never become orthogonal.
        const bool is_rounding = fmin(first, second) < EPSILON * EPSILON * EPSILON * EPSILON;
        if (is_rounding || magnitude(between) <= EPSILON * sqrt((REAL)n) * sqrt(first) * sqrt(second))
            continue;
        aim(&r, first, second, between);
        _Pragma("unroll 4") for (int i = 0; i < n; i++) {
            rotate(w + i * PITCH + r.p, w + i * PITCH + r.q, r.cosine, r.sine);
            rotate(v + i * PITCH + r.p, v + i * PITCH + r.q, r.cosine, r.sine);
        }
        moved = true;
    }
    SYNCHRONISE();
    return moved;
}

// The singular values, largest first; the right singular vectors as columns; and the left ones, as columns
// whose lengths are in proportion to the values.
KERNEL decompose(ulong first_group, MATRICES(a), global int *failed, ulong batch, int n, global REAL *values,
                 global VALUE *vectors, global VALUE *images)
{
    START(AT(a, i, j))
    SWEEP(if (rotate_columns(w, v, n, turn)) moved = 1;)

    EACH(j, 0, n) {
        REAL size = 0, squares = 0;
        for (int i = 0; i < n; i++)
            size = fmax(size, rough_size(w[i * PITCH + j]));
        const int own_shift = size != 0 ? ilogb(size) : 0;
        for (int i = 0; i < n; i++)
            squares += squared(scaled(w[i * PITCH + j], -own_shift));
        found[j] = ldexp(sqrt(squares), own_shift);
    }
    SYNCHRONISE();
    EACH(j, 0, n) {
        const int rank = rank_of(found, n, j, -1);
        values[TEAM_NUMBER * n + rank] = ldexp(found[j], shift);
        for (int i = 0; i < n; i++) {
            vectors[(TEAM_NUMBER * n + i) * n + rank] = v[i * PITCH + j];
            images[(TEAM_NUMBER * n + i) * n + rank] = w[i * PITCH + j];
        }
    }
}

#endif
