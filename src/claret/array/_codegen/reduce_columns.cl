// For CPUs: a work-item reduces one chunk of many columns at once, so that it reads along the rows.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void $name($parameters) {
    $geometry
    const long task = get_global_id(0), band = task / tile_columns;
    const long split = band % splits, z = band / splits;
    const long first_x = task % tile_columns * tile_width, columns = min(tile_width, width - first_x);
    const long end = min(split * chunk + chunk, height);
    $locate
    $type totals[COLUMNS], errors[COLUMNS];
    for (long column = 0; column < columns; column++) {
        totals[column] = claret_identity();
        errors[column] = 0;
    }
    long next = split * chunk;
    for (; next + STREAMS <= end; next += STREAMS) {
        for (long column = 0; column < columns; column++) {
            $type block = claret_identity();
#pragma unroll
            for (int row = 0; row < STREAMS; row++) {
                const long x = first_x + column, y = next + row;
                $compute
                block = claret_combine(block, result);
            }
            claret_accumulate(totals + column, errors + column, block);
        }
    }
    for (long y = next; y < end; y++) {
        for (long column = 0; column < columns; column++) {
            const long x = first_x + column;
            $compute
            claret_accumulate(totals + column, errors + column, result);
        }
    }
    for (long column = 0; column < columns; column++) {
        const long x = first_x + column, y = split;
        const $type result = totals[column];
        $store
    }
}
