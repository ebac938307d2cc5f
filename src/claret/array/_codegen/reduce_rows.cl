// For CPUs: a work-item reduces one chunk of each of some rows.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void $name($parameters) {
    $geometry
    const long task = get_global_id(0), band = task / tile_columns;
    const long split = band % splits, z = band / splits;
    const long first_x = task % tile_columns * tile_width, end_x = min(first_x + tile_width, width);
    const long start = split * chunk, end = min(start + chunk, height);
    $locate
    for (long x = first_x; x < end_x; x++) {
        $type totals[LANES], errors[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            totals[lane] = claret_identity();
            errors[lane] = 0;
        }
#if LANES == 1
        for (long y = start; y < end;) {
            $type block = claret_identity();
            for (const long stop = min(y + 16, end); y < stop; y++) {
                $compute
                block = claret_combine(block, result);
            }
            claret_accumulate(totals, errors, block);
        }
#else
        // Lanes let the loop be vectorised. One core reads several distant streams faster than it reads one.
        const long stream_length = (end - start) / (STREAMS * LANES) * LANES;
        for (long next = start; next < start + stream_length; next += LANES) {
#pragma nounroll
            for (int lane = 0; lane < LANES; lane++) {
                $type block = claret_identity();
#pragma unroll
                for (int stream = 0; stream < STREAMS; stream++) {
                    const long y = next + lane + stream * stream_length;
                    $compute
                    block = claret_combine(block, result);
                }
                claret_accumulate(totals + lane, errors + lane, block);
            }
        }
        for (long next = start + STREAMS * stream_length; next < end; next += LANES) {
            for (int lane = 0; lane < min(end - next, (long)LANES); lane++) {
                const long y = next + lane;
                $compute
                totals[lane] = claret_combine(totals[lane], result);
            }
        }
        for (int distance = LANES / 2; distance > 0; distance /= 2) {
            for (int lane = 0; lane < distance; lane++) {
                totals[lane] = claret_combine(totals[lane], totals[lane + distance]);
            }
        }
#endif
        const long y = split;
        const $type result = totals[0];
        $store
    }
}
