// LU factorisation with partial pivoting, a panel of at most SIDE columns at a time.
//
// A member of the team keeps the same OWN rows throughout, and has a STRIP of their columns in registers. Rows
// do not move here. Each knows the place to which the pivots so far would have taken it.

typedef struct {
    REAL size;
    int place;
} Pivot;

#if OWN <= 32
#define EACH_OWN UNROLLED for (int r = 0; r < OWN; r++)
#else
#define EACH_OWN for (int r = 0; r < OWN; r++)
#endif
#define EACH_IN_STRIP(c) UNROLLED for (int c = 0; c < STRIP; c++)
#define ROW (MEMBER + r * TEAM)

// So many columns are loaded before the first is needed.
#define TOGETHER (OWN <= 4 ? 4 : OWN <= 8 ? 2 : 1)

// Factors the columns from `first` on, and says in `pivots` which rows `exchange_rows` then has to exchange.
KERNEL factor_panel(ulong first_group, MATRICES(a), global int *pivots, global int *failed, ulong batch, int n,
                    int first, int width)
{
    SHARED VALUE leading[STRIP][STRIP], upper[STRIP][SIDE + TOGETHER];
    SHARED int origins[STRIP];
    SHARED Pivot candidates[TEAM + 8];
    LEAVE_UNLESS(TEAM_NUMBER < batch);
    SELECT(a, TEAM_NUMBER) + first * (a_down + a_across);
    a_down = 1;
    pivots += TEAM_NUMBER * n + first;
    width = SIZE(width);
    const int height = SIZE(n - first);

    int places[OWN];
    EACH_OWN places[r] = ROW < height ? ROW : -1;

    for (int start = 0; start < width; start += STRIP) {
        VALUE x[OWN][STRIP];
        EACH_OWN EACH_IN_STRIP(c)
            x[r][c] = places[r] >= start && start + c < width ? AT(a, ROW, start + c) : from_real(0);

        // The columns rotate by one in each round, so that the loop needs no unrolling to stay in registers.
        _Pragma("unroll 1") for (int step = 0; step < STRIP; step++) {
            const int j = start + step;
            Pivot best = {-1, -2};
            EACH_OWN {
                // NaN wins, so that it spreads rather than pass for a singular matrix.
                const REAL size = isnan(rough_size(x[r][0])) ? INFINITY : rough_size(x[r][0]);
                if (places[r] >= j && (size > best.size || (size == best.size && places[r] < best.place)))
                    best = (Pivot){size, places[r]};
            }
            COMBINE(Pivot, best, candidates,
                    other.size > one.size || (other.size == one.size && other.place < one.place) ? other : one)

            if (j < width) {
                EACH_OWN {
                    if (places[r] == best.place) {
                        EACH_IN_STRIP(c) leading[step][c] = x[r][c];
                        origins[step] = ROW;
                        pivots[j] = first + best.place;
                        if (best.size == 0)
                            atomic_or(failed, 1);
                    }
                    places[r] = places[r] == best.place ? j : places[r] == j ? best.place : places[r];
                }
            }
            SYNCHRONISE();

            const bool divides = j < width && best.size != 0;
            VALUE row[STRIP];
            EACH_IN_STRIP(c) row[c] = divides && c < STRIP - step ? leading[step][c] : from_real(0);
            EACH_OWN {
                if (divides && places[r] > j) {
                    x[r][0] = over(x[r][0], row[0]);
                    EACH_IN_STRIP(c) if (c) x[r][c] -= times(x[r][0], row[c]);
                }
                const VALUE finished = x[r][0];
                EACH_IN_STRIP(c) x[r][c] = c + 1 < STRIP ? x[r][(c + 1) % STRIP] : finished;
            }
        }
        EACH_OWN EACH_IN_STRIP(c)
            if (places[r] >= start && start + c < width)
                AT(a, ROW, start + c) = x[r][c];

        // The rest of the panel: first in the rows of this strip's pivots, and then in those below.
        const int next = start + STRIP;
        EACH(column, next, width) {
            VALUE solved[STRIP];
            EACH_IN_STRIP(i) solved[i] = AT(a, origins[i], column);
            EACH_IN_STRIP(i) {
                EACH_IN_STRIP(p) if (p < i) solved[i] -= times(leading[i][(STRIP - i + p) % STRIP], solved[p]);
                AT(a, origins[i], column) = upper[i][column] = solved[i];
            }
        }
        SYNCHRONISE();
#define EACH_BELOW UNROLLED for (int t = 0; t < TOGETHER; t++) EACH_OWN if (places[r] >= next && column + t < width)
        for (int column = next; column < width; column += TOGETHER) {
            VALUE values[OWN][TOGETHER];
            EACH_BELOW values[r][t] = AT(a, ROW, column + t);
            EACH_BELOW {
                EACH_IN_STRIP(p) values[r][t] -= times(x[r][p], upper[p][column + t]);
                AT(a, ROW, column + t) = values[r][t];
            }
        }
        SYNCHRONISE();
    }
}
