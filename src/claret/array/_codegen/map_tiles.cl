// For GPUs: a work-group takes a tile, with neighbouring work-items on neighbouring elements.
kernel void $name($parameters) {
    $sizes
    const unsigned_index_t group = abs(first_group + (index_t)get_group_id(0));
    const int item = get_local_id(0);
#if $flat
    const index_t first_x = group * ($group * $items) + item, first_y = 0, z = 0, end_y = 1;
#else
    const unsigned_index_t band = group / tile_columns, z = $has_planes ? band / tile_rows : 0;
    const index_t first_x = (group - band * tile_columns) * tile_width + (item & ((1 << lane_bits) - 1));
    const index_t first_y = (band - z * tile_rows) * tile_height + (item >> lane_bits), end_y = height;
#endif
    $locate
    const index_t last_x = first_x + ($items - 1) * $x_step, last_y = first_y + ($items - 1) * $y_step;
    {
        // Neighbours share a cache line, so each asks for another of its elements.
        const int k = item & ($items - 1);
        const index_t x = first_x + k * $x_step, y = first_y + k * $y_step;
        $prefetches
    }
    if ($quick_test) {
        // All loads are under way before the first is needed. That, not their width, fills the memory bus.
        $quick
        return;
    }
    const index_t plane = z;
#pragma unroll 1
    for (int k = 0; k < $items; k++) {
        const index_t z = plane + k * $z_step;
        $locate
        const index_t x = first_x + k * $x_step, y = first_y + k * $y_step;
        if (x < width && y < end_y) {
            $general
        }
    }
}
