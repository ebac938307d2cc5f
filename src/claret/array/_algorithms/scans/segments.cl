// Folds that take their elements strictly in order, for operations that cannot be regrouped. One work-item
// walks one segment. `apply(a, b)` is the operation, from a T and an OPERAND to a T.

// Along the middle axis of (outer, length, inner). A segment ends at the next start, and is never empty.
KERNEL fold_segments(global const OPERAND *source, global T *target, global const long *starts,
                     long segments, long length, long inner, long count) {
    const long id = GLOBAL_ID;
    if (id >= count) return;
    const long segment = id / inner % segments, stop = segment + 1 < segments ? starts[segment + 1] : length;
    source += id / inner / segments * length * inner + id % inner;
    T total = FIRST(source[starts[segment] * inner]);
    for (long i = starts[segment] + 1; i < stop; i++) total = apply(total, source[i * inner]);
    target[id] = total;
}

KERNEL run_lines(global const OPERAND *source, global T *target, long length, long inner, long count) {
    const long id = GLOBAL_ID, start = id / inner * length * inner + id % inner;
    if (id >= count) return;
    T total = target[start] = FIRST(source[start]);
    for (long i = 1; i < length; i++) {
        target[start + i * inner] = total = apply(total, source[start + i * inner]);
    }
}

// A segment is a run of equal keys. All its operands are applied to the value at its start.
KERNEL fold_runs(global const T *values, global const OPERAND *operands, global const long *keys,
                 global T *target, long count) {
    const long id = GLOBAL_ID;
    if (id >= count) return;
    T total = values[id];
    if (id == 0 || keys[id - 1] != keys[id]) {
        for (long i = id; i < count && keys[i] == keys[id]; i++) total = apply(total, operands[i]);
    }
    target[id] = total;
}
