// For CPUs whose compiler vectorises across work-items: one element each, on a grid that fits exactly.
kernel void $name($parameters) {
    $sizes
    const index_t x = first_x + get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    $locate
    $general
}
