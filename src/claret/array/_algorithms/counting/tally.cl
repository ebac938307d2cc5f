// Adds up weights by key, or counts keys. A key outside [0, bins) is skipped. Each work-group takes one chunk
// of the keys and writes one row of sums; the caller adds the rows.

#if WEIGHTED
#define WEIGHT(i) weights[(i) * weight_stride]
#else
#define WEIGHT(i) 1
#endif

#if SLOTS == 0

// One work-item, in order.
KERNEL tally(global const KEY *keys, global const T *weights, long weight_stride, global T *rows, long count,
             long chunk, long bins) {
    global T *sums = rows + get_group_id(0) * bins;
    for (long bin = 0; bin < bins; bin++) sums[bin] = 0;
    const long start = get_group_id(0) * chunk, stop = min(start + chunk, count);
    for (long i = start; i < stop; i++) {
        if ((ulong)(long)keys[i] < (ulong)bins) sums[keys[i]] += WEIGHT(i);
    }
}

#else

// Few bins are kept in several lanes, so that neighbouring work-items do not contend.
KERNEL tally(global const KEY *keys, global const T *weights, long weight_stride, global T *rows, long count,
             long chunk, long bins) {
    local WORD slots[SLOTS];
    const int id = get_local_id(0), lanes = min(1 << (31 - clz(SLOTS / (int)bins)), 32);
    for (int slot = id; slot < bins * lanes; slot += GROUP) slots[slot] = 0;
    LOCAL_BARRIER();
    const long start = get_group_id(0) * chunk, stop = min(start + chunk, count);
#pragma unroll 4
    for (long i = start + id; i < stop; i += GROUP) {
        const KEY key = keys[i];
        if ((ulong)(long)key < (ulong)bins) add_to_local(slots + (int)key * lanes + (id & (lanes - 1)), WEIGHT(i));
    }
    LOCAL_BARRIER();
    for (int bin = id; bin < bins; bin += GROUP) {
        T sum = 0;
        for (int lane = 0; lane < lanes; lane++) sum += AS_T(slots[bin * lanes + lane]);
        rows[get_group_id(0) * bins + bin] = sum;
    }
}

#endif
