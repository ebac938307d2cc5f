// A reduction folds a few elements plainly, and then adds that block to its total. With Kahan's compensation,
// the error of a sum does not grow with the number of blocks.
static void claret_accumulate($type *total, $type *error, $type block) {
#if COMPENSATED
    const $type corrected = block - *error, sum = *total + corrected;
    const $type lost = (sum - *total) - corrected;
    *error = isfinite(lost) ? lost : ($type)(0);
    *total = sum;
#else
    *total = claret_combine(*total, block);
#endif
}
