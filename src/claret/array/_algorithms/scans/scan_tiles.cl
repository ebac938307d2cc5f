// Scans contiguous lines on a GPU. A tile holds one or more pieces, each padded to 2^span_log2 slots.

// A work-item's SCAN_ITEMS slots are followed by a gap, which spreads work-items over the memory banks.
#define SCAN_PADDED(slot) ((slot) + (slot) / SCAN_ITEMS)
#define SCAN_TILE (GROUP * SCAN_ITEMS)

// The result at a place in a stretch, from the results `before` and `after` the stretch. `part` combines its
// values up to that place, and `whole` all of them.
SCAN_VALUE scan_between(SCAN_VALUE before, SCAN_VALUE part, SCAN_VALUE whole, SCAN_VALUE after)
{
    const SCAN_VALUE result = scan_combine(before, part);
#if SCAN_SETTLES
    if (part == whole ? result != after : part < whole && result > after)
        return after;
#endif
    return result;
}

KERNEL scan_tiles(SCAN_PARAMETERS, uint span_log2)
{
    local SCAN_VALUE tile[SCAN_PADDED(SCAN_TILE)];
    local SCAN_VALUE partial[GROUP];

    const uint me = get_local_id(0);
    const uint span = 1u << span_log2;
    const ulong first_piece = (ulong)get_group_id(0) * (SCAN_TILE >> span_log2);
    const ulong line = first_piece / pieces;
    const ulong piece = first_piece - line * pieces;
    const ulong start = line * count + piece * SCAN_TILE;
    const uint width = min(count - piece * SCAN_TILE, (ulong)span);
    const uint height = min(outer - line, (ulong)(SCAN_TILE >> span_log2));

#define SCAN_IS_FILLED(slot) (((slot) & (span - 1)) < width && ((slot) >> span_log2) < height)
#define SCAN_INDEX(slot) (start + (((slot) >> span_log2) * width + ((slot) & (span - 1))))

    // Neighbours load neighbouring values, and trade them through the tile for consecutive ones.
    SCAN_VALUE mine[SCAN_ITEMS];
    if (width == SCAN_TILE) {
        UNROLLED for (uint i = 0; i < SCAN_ITEMS; i++)
            mine[i] = SCAN_LOAD(start + me + i * GROUP);
        UNROLLED for (uint i = 0; i < SCAN_ITEMS; i++)
            tile[SCAN_PADDED(me) + i * SCAN_PADDED(GROUP)] = mine[i];
    } else {
        _Pragma("unroll 4") for (uint i = 0, slot = me; i < SCAN_ITEMS; i++, slot += GROUP)
            tile[SCAN_PADDED(slot)] = SCAN_IS_FILLED(slot) ? SCAN_LOAD(SCAN_INDEX(slot)) : scan_identity();
    }
    LOCAL_BARRIER();

    local SCAN_VALUE *own_slots = tile + me * (SCAN_ITEMS + 1);
    mine[0] = own_slots[0];
    UNROLLED for (uint i = 1; i < SCAN_ITEMS; i++)
        mine[i] = scan_combine(mine[i - 1], own_slots[i]);

    // Scan the totals of the work-items that share a piece. In each round, the upper half of a range takes
    // in the last total of the lower half.
    const uint sharers = span / SCAN_ITEMS;
    const uint place = me & (sharers - 1);
    SCAN_VALUE total = mine[SCAN_ITEMS - 1];
    partial[me] = total;
    LOCAL_BARRIER();
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        if (place & reach)
            partial[me] = total = scan_combine(partial[(me & -reach) - 1], total);
        LOCAL_BARRIER();
    }

    if (writes) {
        SCAN_VALUE carry = partial[place ? me - 1 : me];
        if (piece) {
            const SCAN_VALUE before = totals[first_piece - 1], after = totals[first_piece];
            carry = place ? scan_between(before, carry, partial[GROUP - 1], after) : before;
            total = scan_between(before, total, partial[GROUP - 1], after);
        }
        UNROLLED for (uint i = 0; i < SCAN_ITEMS; i++)
            own_slots[i] = piece || place ? scan_between(carry, mine[i], mine[SCAN_ITEMS - 1], total) : mine[i];
    } else if (me == GROUP - 1) {
        totals[first_piece] = total;
    }
    LOCAL_BARRIER();

    if (writes && width == SCAN_TILE) {
        UNROLLED for (uint i = 0; i < SCAN_ITEMS; i++)
            SCAN_STORE(start + me + i * GROUP, tile[SCAN_PADDED(me) + i * SCAN_PADDED(GROUP)]);
    } else if (writes) {
        _Pragma("unroll 4") for (uint i = 0, slot = me; i < SCAN_ITEMS; i++, slot += GROUP)
            if (SCAN_IS_FILLED(slot))
                SCAN_STORE(SCAN_INDEX(slot), tile[SCAN_PADDED(slot)]);
    }
}
