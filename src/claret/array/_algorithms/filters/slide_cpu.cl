// As slide_gpu.cl, for a CPU. A work-item keeps four vectors of neighbouring results in registers.

#define VECTOR PASTE(T, 16)
#define BLOCK 64
#define CHUNK 256

KERNEL slide(ulong first_group, global const T *signal, global const T *taps, global T *target, long length,
             long tap_count, long before, long count) {
    const long stop = min((long)(GROUP_NUMBER + 1) * RUN, count);
    for (long first = GROUP_NUMBER * RUN; first < stop; first += BLOCK) {
        const long start = first - before;
        T totals[BLOCK] = {0};
        // The taps that meet the signal for every result of the block.
        const long low = clamp(-start, 0L, tap_count), high = clamp(length - start - BLOCK + 1, low, tap_count);
        for (long done = low; done < high; done += CHUNK) {
            VECTOR sums[4] = {0};
            for (long k = done; k < min(done + CHUNK, high); k++) {
                UNROLLED for (int v = 0; v < 4; v++) sums[v] += vload16(v, signal + start + k) * taps[k];
            }
            UNROLLED for (int v = 0; v < 4; v++) vstore16(vload16(v, totals) + sums[v], v, totals);
        }
        for (int r = 0; r < min(stop - first, (long)BLOCK); r++) {
            const long from = max(-start - r, 0L), to = min(length - start - r, tap_count);
            T sum = 0;
            for (long k = from; k < min(low, to); k++) sum += signal[start + r + k] * taps[k];
            for (long k = max(high, from); k < to; k++) sum += signal[start + r + k] * taps[k];
            target[first + r] = totals[r] + sum;
        }
    }
}
