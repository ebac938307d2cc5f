// Scans contiguous lines on a GPU. A tile holds one or more pieces, each padded to 2^span_log2 slots.

// A work-item's SCAN_ITEMS slots are followed by a gap, which spreads work-items over the memory banks.
#define SCAN_PADDED(slot) ((slot) + (slot) / SCAN_ITEMS)
#define SCAN_TILE (GROUP * SCAN_ITEMS)

KERNEL scan_tiles(SCAN_PARAMETERS, uint span_log2)
{
    local SCAN_VALUE tile[SCAN_PADDED(SCAN_TILE)];
    local SCAN_VALUE partial[2][GROUP];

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

    // Scan the totals of the work-items that share a piece, doubling the reach each round.
    const uint sharers = span / SCAN_ITEMS;
    const uint place = me & (sharers - 1);
    SCAN_VALUE total = mine[SCAN_ITEMS - 1];
    uint side = 0;
    partial[side][me] = total;
    LOCAL_BARRIER();
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        if (place >= reach)
            total = scan_combine(partial[side][me - reach], total);
        side ^= 1;
        partial[side][me] = total;
        LOCAL_BARRIER();
    }

    if (target) {
        SCAN_VALUE carry = partial[side][place ? me - 1 : me];
        if (piece)
            carry = place ? scan_combine(totals[first_piece - 1], carry) : totals[first_piece - 1];
        UNROLLED for (uint i = 0; i < SCAN_ITEMS; i++)
            own_slots[i] = piece || place ? scan_combine(carry, mine[i]) : mine[i];
    } else if (me == GROUP - 1) {
        totals[first_piece] = total;
    }
    LOCAL_BARRIER();

    if (target && width == SCAN_TILE) {
        UNROLLED for (uint i = 0; i < SCAN_ITEMS; i++)
            target[start + me + i * GROUP] = tile[SCAN_PADDED(me) + i * SCAN_PADDED(GROUP)];
    } else if (target) {
        _Pragma("unroll 4") for (uint i = 0, slot = me; i < SCAN_ITEMS; i++, slot += GROUP)
            if (SCAN_IS_FILLED(slot))
                target[SCAN_INDEX(slot)] = tile[SCAN_PADDED(slot)];
    }
}
