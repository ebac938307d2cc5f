// For CPUs: a work-item reduces one chunk of each of some rows. Independent lanes let its loop be vectorised.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void $name($parameters) {
    $geometry
    const long task = get_global_id(0), band = task / tile_columns;
    const long split = band % splits, z = band / splits;
    const long first_x = task % tile_columns * tile_width, end_x = min(first_x + tile_width, width);
    const long end = min(split * chunk + chunk, height);
    $locate
    for (long x = first_x; x < end_x; x++) {
        $type totals[LANES], errors[LANES], blocks[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            totals[lane] = claret_identity();
            errors[lane] = 0;
        }
        for (long next = split * chunk; next < end;) {
            const long stop = min(next + BLOCK * LANES, end);
            for (int lane = 0; lane < LANES; lane++) blocks[lane] = claret_identity();
            for (; next + LANES <= stop; next += LANES) {
                for (int lane = 0; lane < LANES; lane++) {
                    const long y = next + lane;
                    $compute
                    blocks[lane] = claret_combine(blocks[lane], result);
                }
            }
            for (int lane = 0; lane < LANES; lane++) claret_accumulate(totals + lane, errors + lane, blocks[lane]);
#if LANES > 1
            if (next < stop) {
                for (int lane = 0; next < stop; lane++, next++) {
                    const long y = next;
                    $compute
                    totals[lane] = claret_combine(totals[lane], result);
                }
            }
#endif
        }
        for (int distance = LANES / 2; distance > 0; distance /= 2) {
            for (int lane = 0; lane < distance; lane++) {
                totals[lane] = claret_combine(totals[lane], totals[lane + distance]);
            }
        }
        const long y = split;
        const $type result = totals[0];
        $store
    }
}
