// Thin products on a GPU: 2^sharers_log2 neighbouring work-items take turns at the terms of one sum.

// Memory is only kept busy if a work-item asks for several terms before it waits for one.
#define IN_FLIGHT 8

KERNEL multiply_dots(PRODUCT_PARAMETERS, uint sharers_log2)
{
    local SUM partial[GROUP];

    const uint me = get_local_id(0), sharers = 1u << sharers_log2, place = me & (sharers - 1);
    DECLARE_TASK(ITEM_NUMBER >> sharers_log2, 1, 1)

    SUM sum = 0;
    ulong a_index = task.a + place * a_k_stride, b_index = task.b + place * b_k_stride;
    const ulong a_step = a_k_stride << sharers_log2, b_step = b_k_stride << sharers_log2;
    uint left = (task.depth + sharers - 1 - place) >> sharers_log2;
    for (; left >= IN_FLIGHT; left -= IN_FLIGHT) {
        SUM a_terms[IN_FLIGHT], b_terms[IN_FLIGHT];
        UNROLLED for (uint i = 0; i < IN_FLIGHT; i++, a_index += a_step, b_index += b_step) {
            a_terms[i] = a[a_index];
            b_terms[i] = b[b_index];
        }
        UNROLLED for (uint i = 0; i < IN_FLIGHT; i++)
            sum = add_product(sum, a_terms[i], b_terms[i]);
    }
    for (; left > 0; left--, a_index += a_step, b_index += b_step)
        sum = add_product(sum, a[a_index], b[b_index]);

    for (uint reach = sharers / 2; reach > 0; reach /= 2) {
        if (place >= reach && place < 2 * reach)
            partial[me] = sum;
        LOCAL_BARRIER();
        if (place < reach)
            sum = ADD(sum, partial[me + reach]);
    }
    if (place == 0 && task.height)
        DELIVER(out[task.out], sum);
}
