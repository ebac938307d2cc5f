// Exchanges the rows that a panel chose, in all columns. A team has COLUMNS of them. It works out where each of
// the rows concerned comes from, so that no exchange has to wait for the one before it.

KERNEL exchange_rows(ulong first_group, MATRICES(a), global const int *pivots, ulong batch, int n, int first, int width)
{
    SHARED int chosen[SIDE];
    SHARED VALUE moved[COLUMNS][2 * SIDE];
    ulong matrix = TEAM_NUMBER;
    const int left = take_coordinate(&matrix, (n + COLUMNS - 1) / COLUMNS) * COLUMNS;
    LEAVE_UNLESS(matrix < batch);
    SELECT(a, matrix);
    EACH(j, 0, width) chosen[j] = pivots[matrix * n + first + j];
    SYNCHRONISE();

    // The panel's own rows, and then those of its pivots that lie below them.
#define EACH_SLOT EACH(slot, 0, 2 * width) if (slot < width || chosen[slot - width] >= first + width)
#define SLOT_ROW (slot < width ? first + slot : chosen[slot - width])
#define EACH_COLUMN UNROLLED for (int c = 0; c < COLUMNS; c++) if (left + c < n)
    EACH_SLOT {
        int origin = SLOT_ROW;
        for (int j = width - 1; j >= 0; j--)
            origin = origin == first + j ? chosen[j] : origin == chosen[j] ? first + j : origin;
        EACH_COLUMN moved[c][slot] = AT(a, origin, left + c);
    }
    SYNCHRONISE();
    EACH_SLOT {
        // A row may have been chosen twice.
        bool is_first = true;
        for (int earlier = width; earlier < slot; earlier++)
            is_first &= chosen[earlier - width] != SLOT_ROW;
        EACH_COLUMN if (is_first) AT(a, SLOT_ROW, left + c) = moved[c][slot];
    }
}
