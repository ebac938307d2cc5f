// Finishes a real transform whose opposite terms no one work-group had. A work-item takes `length` terms.

PASS_KERNEL(PASS_PARAMETERS)
{
    const ulong last = min((ITEM_NUMBER + 1) * length, line_count);
    for (ulong number = ITEM_NUMBER * length; number < last; number++) {
        ulong outer = number;
        const ulong column = take_coordinate(&outer, inner);
        const uint k = take_coordinate(&outer, target_length);
        const ulong start = outer * points * inner + column;
        const Line lines[1] = {{start, outer * target_length * inner + column, outer, column, 0, 0, 0, target_length}};
#define STORED(term) LOAD_TERM(lines[0], term)
        WRITE_HALVED(k, STORED)
    }
}
