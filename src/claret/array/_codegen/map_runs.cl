// For CPUs: a work-item takes a whole tile, in loops that the compiler can vectorise.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void $name($parameters) {
    $geometry
    const long tile = get_global_id(0);
#if FLAT
    const long first_x = tile * tile_width, first_y = 0, end_y = 1, z = 0;
#else
    const long band = tile / tile_columns, z = band / tile_rows;
    const long first_x = tile % tile_columns * tile_width, first_y = band % tile_rows * tile_height;
    const long end_y = min(first_y + tile_height, height);
#endif
    const long end_x = min(first_x + tile_width, width);
    $locate
    for (long y = first_y; y < end_y; y++) {
        for (long x = first_x; x < end_x; x++) {
            $compute
            $store
        }
    }
}
