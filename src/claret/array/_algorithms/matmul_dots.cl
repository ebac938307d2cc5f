// Thin products on a GPU: 2^sharers_log2 neighbouring work-items take turns at the terms of one sum.

KERNEL multiply_dots(PRODUCT_PARAMETERS, uint sharers_log2)
{
    local SUM partial[GROUP];

    const uint me = get_local_id(0), sharers = 1u << sharers_log2, place = me & (sharers - 1);
    DECLARE_TASK(GLOBAL_ID >> sharers_log2, 1, 1)

    SUM sum = 0;
    _Pragma("unroll 4") for (uint i = place; i < task.depth; i += sharers)
        sum = add_product(sum, a[task.a + i * a_k_stride], b[task.b + i * b_k_stride]);

    for (uint reach = sharers / 2; reach > 0; reach /= 2) {
        if (place >= reach && place < 2 * reach)
            partial[me] = sum;
        LOCAL_BARRIER();
        if (place < reach)
            sum = ADD(sum, partial[me + reach]);
    }
    if (place == 0 && task.height)
        out[task.out] = sum;
}
