// target[i] = the sum over k of signal[i + k - before] * taps[k], without the terms that fall outside the signal.
// Each work-item has RUN neighbouring results, which share nearly all their operands. RUN is odd, so that
// neighbouring work-items read different banks of local memory.

#define TILE (GROUP * RUN)
#define CHUNK (28 * RUN)

KERNEL slide(ulong first_group, global const T *signal, global const T *taps, global T *target, long length,
             long tap_count, long before, long count) {
    local T samples[TILE + CHUNK], weights[CHUNK];
    const int id = get_local_id(0), own = id * RUN;
    const long first = GROUP_NUMBER * TILE;
    T totals[RUN];
    UNROLLED for (int r = 0; r < RUN; r++) totals[r] = 0;

    const long end = min(tap_count, length + before - first);
    for (long done = max(before - first - TILE, 0L); done < end; done += CHUNK) {
        const long start = first + done - before;
        const int span = min(end - done, (long)CHUNK);
        for (int i = id; i < TILE + span; i += GROUP) samples[i] = (ulong)(start + i) < length ? signal[start + i] : 0;
        for (int i = id; i < span; i += GROUP) weights[i] = taps[done + i];
        LOCAL_BARRIER();
        T sums[RUN], window[2 * RUN];
        UNROLLED for (int r = 0; r < RUN; r++) sums[r] = 0, window[r] = samples[own + r];
        // At the ends each term is tested, since a zero in its place would turn an infinite tap into NaN.
        const int whole = start >= 0 && start + TILE + span <= length ? span - span % RUN : 0;
        for (int k = 0; k < whole; k += RUN) {
            UNROLLED for (int r = 0; r < RUN; r++) window[RUN + r] = samples[own + k + RUN + r];
            UNROLLED for (int step = 0; step < RUN; step++) {
                const T weight = weights[k + step];
                UNROLLED for (int r = 0; r < RUN; r++) sums[r] += window[step + r] * weight;
            }
            UNROLLED for (int r = 0; r < RUN; r++) window[r] = window[RUN + r];
        }
        const int low = clamp(-start, 0L, (long)TILE + CHUNK), high = min(length - start, (long)TILE + CHUNK);
        for (int k = whole; k < span; k++) {
            UNROLLED for (int r = 0; r < RUN; r++) {
                const int i = own + k + r;
                sums[r] += i >= low && i < high ? samples[i] * weights[k] : 0;
            }
        }
        UNROLLED for (int r = 0; r < RUN; r++) totals[r] += sums[r];
        LOCAL_BARRIER();
    }

    // Through local memory, so that neighbouring work-items write neighbouring elements.
    UNROLLED for (int r = 0; r < RUN; r++) samples[own + r] = totals[r];
    LOCAL_BARRIER();
    for (int i = id; i < TILE && first + i < count; i += GROUP) target[first + i] = samples[i];
}
