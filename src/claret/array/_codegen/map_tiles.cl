// For GPUs: a work-group takes a tile, with neighbouring work-items on neighbouring elements.
kernel void $name($parameters) {
    $geometry
    const uint group = get_group_id(0), item = get_local_id(0);
#if FLAT
    const long first_x = group * tile_width + item, first_y = 0, z = 0;
#else
    const uint band = group / (uint)tile_columns, z = band / (uint)tile_rows;
    const long first_x = (group - band * (uint)tile_columns) * tile_width + (item & ((1 << lane_bits) - 1));
    const long first_y = (band - z * (uint)tile_rows) * tile_height + (item >> lane_bits);
#endif
    $locate
    // All loads are under way before the first is needed. That, not their width, fills the memory bus.
    $declare
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const long x = first_x + k * x_step, y = first_y + k * y_step;
        if (x < width && y < height) {
            $fetch
        }
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const long x = first_x + k * x_step, y = first_y + k * y_step;
        if (x < width && y < height) {
            $compute
            $store
        }
    }
}
