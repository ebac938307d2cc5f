// For CPUs, where rows lie across memory: a work-item takes one chunk of many neighbouring rows at once.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) CLARET_ONE_ITEM void $name($parameters) {
    $sizes
    const index_t task = get_global_id(0), band = task / tile_columns;
    const index_t split = band % splits, z = band / splits;
    const index_t first = task % tile_columns * tile_width, count = min(tile_width, width - first);
    if (count <= 0) return;
    const index_t start = split * chunk, end = min(start + chunk, length);
    $locate
    type@ total@[$block];
    $passes
    for (index_t slot = 0, x = first; slot < count; slot++, x++) {
        $finish
    }
}
// Each pass:
{
    type@ error@[$block], part@[$block];
    for (index_t slot = 0; slot < count; slot++) {
        total@[slot] = error@[slot] = part@[slot] = identity@();
    }
    for (index_t next = start; next < end;) {
        const index_t stop = min(next + 16, end);
#if $streams > 1
        // One core reads several distant streams faster than it reads one.
        for (; next + $streams <= stop; next += $streams) {
            for (index_t slot = 0; slot < count; slot++) {
#pragma unroll
                for (int stream = 0; stream < $streams; stream++) {
                    const index_t x = first + slot, y = next + stream;
                    $plain
                }
            }
        }
#endif
        for (; next < stop; next++) {
            const index_t w = $layered ? next / height : 0, y = next - w * height;
            $locate
            $element
        }
        for (index_t slot = 0; slot < count; slot++) {
            accumulate@(total@ + slot, error@ + slot, part@[slot]);
            part@[slot] = identity@();
        }
    }
}
