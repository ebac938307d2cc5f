// What the scan kernels share. Elements are read as SCAN_SOURCE, combined as SCAN_VALUE and written as
// SCAN_TARGET. The host defines scan_cast, scan_combine, scan_identity and scan_finish, in that order of use.
//
// Each of `outer` lines of `count` values is cut into `pieces`. Unless it `writes`, a kernel finds each
// piece's total. Otherwise it starts each piece from the entry of `totals` before it, by then scanned.
#define SCAN_PARAMETERS                                                                             \
    global const SCAN_VALUE *values, global SCAN_VALUE *target, global SCAN_VALUE *totals, int writes, \
    int is_source, ulong outer, ulong count, ulong pieces

// The upper levels of the tree hold totals, which need no conversion. One build serves them too.
#define SCAN_LOAD(index) \
    (SCAN_CASTS && is_source ? scan_cast(((global const SCAN_SOURCE *)values)[index]) : values[index])

#if SCAN_SCALES
#define SCAN_STORE(index, value) \
    (is_source ? (void)(((global SCAN_TARGET *)target)[index] = scan_finish(value)) : (void)(target[index] = (value)))
#else
#define SCAN_STORE(index, value) (target[index] = (value))
#endif

// A sum of floats at the end of a stretch is rounded in another order than those within it. Left alone, the
// sums of values that are not negative could fall there, or change at a zero. So with SCAN_SETTLES, the
// last sums of a stretch give way to the one that the next stretch starts from.
