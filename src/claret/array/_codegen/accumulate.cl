static $type $combine($type a, $type b) { return (
$operator
); }
static $type $identity(void) { return (
$neutral
); }
// A reduction folds a few elements plainly, and then adds that part to its total. With Kahan's compensation,
// the error of a sum does not grow with the number of parts. `claret_error` starts as the identity.
static void $accumulate($type *claret_total, $type *claret_error, $type claret_part) {
#if $compensated
    const $type corrected = claret_part - *claret_error, sum = *claret_total + corrected;
    const $type lost = (sum - *claret_total) - corrected;
    *claret_error = isfinite(lost) ? lost : ($type)(0);
    *claret_total = sum;
#else
    *claret_total = $combine(*claret_total, claret_part);
#endif
}
