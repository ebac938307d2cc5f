// The positions of the true bytes of a mask. A work-group has `tiles` tiles in a row, and a work-item RUN bytes of each.

#define TILE (GROUP * RUN)

// A bit for each true byte of a work-item's run.
uint true_bits(global const uchar *mask, ulong first, ulong length)
{
    uint bits = 0;
    if (first + RUN <= length) {
        const int16 each = convert_int16(*(global const uchar16 *)(mask + first)) != 0;
        const int16 flags = each & (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
        const int4 quarters = flags.lo.lo | flags.lo.hi | flags.hi.lo | flags.hi.hi;
        return quarters.x | quarters.y | quarters.z | quarters.w;
    }
    for (uint i = 0; first + i < length; i++)
        bits |= (uint)(mask[first + i] != 0) << i;
    return bits;
}

KERNEL count_true(global const uchar *mask, global uint *counts, ulong length, uint tiles)
{
    local uint total;
    const uint me = get_local_id(0);
    if (me == 0)
        total = 0;
    LOCAL_BARRIER();
    uint own = 0;
    for (uint tile = 0; tile < tiles; tile++)
        own += popcount(true_bits(mask, ((ulong)get_group_id(0) * tiles + tile) * TILE + me * RUN, length));
    atomic_add(&total, own);
    LOCAL_BARRIER();
    if (me == 0)
        counts[get_group_id(0)] = total;
}

// Leaves in `sums` the total of each work-item's value and of those before it.
void scan_group(local ulong *sums, ulong value)
{
    const uint me = get_local_id(0);
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        sums[me] = value;
        LOCAL_BARRIER();
        value += me >= distance ? sums[me - distance] : 0;
        LOCAL_BARRIER();
    }
    sums[me] = value;
    LOCAL_BARRIER();
}

KERNEL list_true(global const uchar *mask, global const uint *counts, global long *positions, ulong length, uint tiles)
{
    local ulong sums[GROUP];
    local ushort found[TILE];
    const uint me = get_local_id(0);
    ulong earlier = 0;
    for (uint group = me; group < get_group_id(0); group += GROUP)
        earlier += counts[group];
    scan_group(sums, earlier);
    positions += sums[GROUP - 1];

    for (uint tile = 0; tile < tiles; tile++) {
        const ulong first = ((ulong)get_group_id(0) * tiles + tile) * TILE;
        const uint bits = true_bits(mask, first + me * RUN, length);
        LOCAL_BARRIER();
        scan_group(sums, popcount(bits));
        // Through local memory, so that neighbouring work-items write neighbouring positions.
        uint slot = sums[me] - popcount(bits);
        UNROLLED for (uint i = 0; i < RUN; i++)
            if (bits >> i & 1)
                found[slot++] = me * RUN + i;
        LOCAL_BARRIER();
        const uint count = sums[GROUP - 1];
        for (uint i = me; i < count; i += GROUP)
            positions[i] = first + found[i];
        positions += count;
    }
}
