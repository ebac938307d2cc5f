// What the scan kernels share. The host defines scan_combine, scan_identity and scan_cast.
//
// Each of `outer` lines of `count` values is cut into `pieces`. Without a target, a kernel writes each
// piece's total. With one, it starts each piece from the entry of `totals` before it, by then scanned.
#define SCAN_PARAMETERS                                                                           \
    global const void *values, global SCAN_VALUE *target, global SCAN_VALUE *totals, int is_source, \
    ulong outer, ulong count, ulong pieces

// The upper levels of the tree hold totals, which need no cast. One build serves them too.
#define SCAN_LOAD(index)                                                            \
    (SCAN_CASTS && is_source ? scan_cast(((global const SCAN_SOURCE *)values)[index]) \
                             : ((global const SCAN_VALUE *)values)[index])
