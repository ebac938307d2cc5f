// For CPUs: a work-item takes a whole tile, in loops that the compiler can vectorise.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) CLARET_ONE_ITEM void $name($parameters) {
    $sizes
    const index_t tile = get_global_id(0);
#if $flat
    const index_t first_x = tile * tile_width, first_y = 0, end_y = 1, z = 0;
#else
    const index_t band = tile / tile_columns, z = band / tile_rows;
    const index_t first_x = tile % tile_columns * tile_width, first_y = band % tile_rows * tile_height;
    const index_t end_y = min(first_y + tile_height, height);
#endif
    const index_t end_x = min(first_x + tile_width, width);
    $locate
    for (index_t y = first_y; y < end_y; y++) {
        for (index_t first = first_x; first < end_x; first += $block) {
            const index_t count = min(end_x - first, (index_t)$block);
            $run
        }
    }
}
