// Pieces of generated kernels. Each is a paragraph that starts with its name, and $word is filled in.

// report
// Only the first error is kept. The host reads it before it hands out any result.
static void claret_report(global long *errors, const int site, const long index, const long length) {
    if (atomic_cmpxchg((volatile global int *)errors, 0, site) == 0) {
        errors[1] = index;
        errors[2] = length;
    }
}

// swap
static $T $name(volatile $space $T *element, const $R right) {
    volatile $space $W *word = (volatile $space $W *)element;
    $W seen = $first_read, expected;
    do {
        expected = seen;
        seen = ${atomic}_cmpxchg(word, expected, as_$W($formula(as_$T(expected), right)));
    } while (seen != expected);
    return as_$T(seen);
}

// swap_in_word
// Atomics work on whole words, so the element's neighbours are written back as they were.
static $T $name(volatile $space $T *element, const $R right) {
    const uint position = (size_t)element % 4 / sizeof($T);
    volatile $space uint *word = (volatile $space uint *)(element - position);
    union { uint word; $T elements[4 / sizeof($T)]; } old, changed;
    uint seen = $first_read;
    do {
        old.word = changed.word = seen;
        changed.elements[position] = $formula(old.elements[position], right);
        seen = atomic_cmpxchg(word, old.word, changed.word);
    } while (seen != old.word);
    return old.elements[position];
}

// add_by_halves
// For a device without 64-bit atomics. The sum is right once all additions are done.
static void $name(volatile $space $T *element, const ulong right) {
    volatile $space uint *halves = (volatile $space uint *)element;
    const uint low = (uint)right, old = atomic_add(halves, low);
    const uint high = (uint)(right >> 32) + (old + low < old);
    if (high) atomic_add(halves + 1, high);
}

// add_in_ptx
static $T $name(volatile global $T *element, const $T right) {
    $T old;
    asm volatile("atom.global.add.$kind %0, [%1], %2;" : "=$register"(old) : "l"(element), "$register"(right) : "memory");
    return old;
}

// combine
// Folds the values of a work-group. Every work-item calls it, and gets the result.
static $T $name(const $T value, local $T *lanes) {
    const int lane = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    const int count = get_local_size(0) * get_local_size(1) * get_local_size(2);
    lanes[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = $half; distance > 0; distance /= 2) {
        if (lane < distance && lane + distance < count) lanes[lane] = $formula(lanes[lane], lanes[lane + distance]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const $T result = lanes[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}
