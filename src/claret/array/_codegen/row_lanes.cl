// For CPUs: a work-item takes one chunk of each of some rows, and reads along them.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) CLARET_ONE_ITEM void $name($parameters) {
    $sizes
    const index_t task = get_global_id(0), band = task / tile_columns;
    const index_t split = band % splits, z = band / splits;
    const index_t first_x = task % tile_columns * tile_width, end_x = min(first_x + tile_width, width);
    const index_t start = split * chunk, total_count = min(chunk, length - start);
    $locate
    for (index_t x = first_x; x < end_x; x++) {
        const index_t next_x = min(x + 1, end_x - 1);
        type@ total@;
        $passes
        $finish
    }
}
// Each pass:
{
    // Lanes let the loop be vectorised. One core reads several distant streams faster than it reads one.
    type@ totals@[$lanes], errors@[$lanes], part@[$lanes];
    for (int lane = 0; lane < $lanes; lane++) {
        totals@[lane] = errors@[lane] = part@[lane] = identity@();
    }
    index_t done = 0;
#if $streams > 1
    const index_t stream_length = total_count / ($streams * $lanes) * $lanes;
    for (index_t next = 0; next < stream_length;) {
        for (const index_t stop = min(next + 4 * $lanes, stream_length); next < stop; next += $lanes) {
#pragma nounroll
            for (int slot = 0; slot < $lanes; slot++) {
#pragma unroll
                for (int stream = 0; stream < $streams; stream++) {
                    const index_t y = start + stream * stream_length + next + slot;
                    $plain
                }
            }
        }
        for (int lane = 0; lane < $lanes; lane++) {
            accumulate@(totals@ + lane, errors@ + lane, part@[lane]);
            part@[lane] = identity@();
        }
    }
    done = $streams * stream_length;
#endif
    for (index_t turn = 0; done < total_count; turn++) {
#if $layered
        const index_t w = (start + done) / height, first = start + done - w * height;
        const index_t count = min(min(total_count - done, height - first), (index_t)$block);
        $locate
#else
        const index_t first = start + done;
        const index_t count = min(total_count - done, (index_t)$block);
#endif
        {
            const index_t x = next_x;
            $prefetches
        }
        $element
        done += count;
        if ($lanes == 1 || turn % 16 == 15 || done == total_count) {
            for (int lane = 0; lane < $lanes; lane++) {
                accumulate@(totals@ + lane, errors@ + lane, part@[lane]);
                part@[lane] = identity@();
            }
        }
    }
#pragma unroll
    for (int distance = $lanes / 2; distance > 0; distance /= 2) {
        for (int lane = 0; lane < distance; lane++) {
            totals@[lane] = combine@(totals@[lane], totals@[lane + distance]);
        }
    }
    total@ = totals@[0];
}
