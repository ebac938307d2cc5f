// On a CPU: copies each row so that the elements below a pivot come first. A work-item takes one chunk of a row.

#define SAMPLES 511

// The median of a sample, which every work-item finds for itself. The places follow no period that data would have.
T pivot_of(global const T *source, ulong count)
{
    T sample[SAMPLES];
    for (uint i = 0; i < SAMPLES; i++)
        sample[i] = source[mul_hi(i * 0x9E3779B97F4A7C15ul, count)];
    T pivot = sample[0];
    uint nearest = SAMPLES;
    for (uint i = 0; i < SAMPLES; i++) {
        uint smaller = 0;
        for (uint j = 0; j < SAMPLES; j++)
            smaller += sample[j] < sample[i];
        if (abs_diff(smaller, SAMPLES / 2u) < nearest)
            nearest = abs_diff(smaller, SAMPLES / 2u), pivot = sample[i];
    }
    return pivot;
}

#define DECLARE_CHUNK \
    const long row = GLOBAL_ID / chunks, chunk = (count + chunks - 1) / chunks; \
    const long start = row * count + GLOBAL_ID % chunks * chunk, stop = min(start + chunk, (row + 1) * count); \
    const T pivot = pivot_of(source + row * count, count);

KERNEL count_low(global const T *source, global long *counts, long count, long chunks)
{
    DECLARE_CHUNK
    long low = 0;
    for (long i = start; i < stop; i++)
        low += source[i] < pivot;
    counts[GLOBAL_ID] = low;
}

KERNEL split(global const T *source, global const long *counts, long count, long chunks, global T *target)
{
    DECLARE_CHUNK
    long low = row * count, high = start;
    for (ulong other = row * chunks; other < (row + 1) * chunks; other++) {
        low += other < GLOBAL_ID ? counts[other] : 0;
        high += other < GLOBAL_ID ? 0 : counts[other];
    }
    // In arithmetic, since a branch would be mispredicted every other time.
    for (long i = start; i < stop; i++) {
        const T value = source[i];
        const long is_low = value < pivot;
        target[high + ((low - high) & -is_low)] = value;
        low += is_low;
        high += 1 - is_low;
    }
}
