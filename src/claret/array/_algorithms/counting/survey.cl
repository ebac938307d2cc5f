// Chooses how to add. Each work-item samples four keys in a row, and all together cover the launch evenly.

#define SAMPLE (4 * GROUP)
#define SEEN_LINES 8192u
#define HASH(number) ((number) * 2654435761u)
// Keys are counted by bin, and four bins are as long as a part.
#define BIN (PART / 4)
#define BINS (4 * PARTS)

typedef struct {
    // Work-items whose keys are equal, closer to each other than to another's, and at equal steps.
    uint equal, close, regular;
    uint lines_seen_again, crowded_buckets;
    // A bit for each part that has enough keys to pay for a pass.
    uint parts;
    // Of the four bins in a row with the most keys: that number times BINS, plus the bins after the first of them.
    uint fullest;
    uint in_bin[BINS + 3];
} Counts;

// The hash keeps a period of the keys from hiding in the sample.
INLINED int sampled_at(Additions all, uint item) {
    const uint stretch = max(all.count / GROUP, 1);
    return min(item * stretch + mul_hi(HASH(HASH(item) ^ HASH(item) >> 15), stretch), (uint)all.count - 1);
}

INLINED void count_sample(Additions all, local Counts *counts, local uint *seen_lines, local uint *in_bucket) {
    const uint id = get_local_id(0), other = key_at(all, sampled_at(all, (id * 389 + 1) % GROUP));
    uint keys[4];
    UNROLLED for (int k = 0; k < 4; k++) keys[k] = key_at(all, min(sampled_at(all, id) + k, all.count - 1));
    for (uint i = id; i < SEEN_LINES; i += GROUP) seen_lines[i] = NO_KEY;
    for (uint i = id; i < BUCKETS; i += GROUP) in_bucket[i] = 0;
    for (uint i = id; i < sizeof(Counts) / 4; i += GROUP) ((local uint *)counts)[i] = 0;
    LOCAL_BARRIER();
    if (keys[0] == keys[1]) atomic_inc(&counts->equal);
    if (2 * abs_diff(keys[0], keys[1]) <= abs_diff(keys[0], other)) atomic_inc(&counts->close);
    if (keys[1] - keys[0] == keys[2] - keys[1]) atomic_inc(&counts->regular);
    UNROLLED for (int k = 0; k < 4; k++) {
        const uint line = keys[k] / LINE;
        if (atomic_xchg(seen_lines + mul_hi(HASH(line), SEEN_LINES), line) == line)
            atomic_inc(&counts->lines_seen_again);
        // Six standard deviations above the mean.
        if (atomic_inc(in_bucket + BUCKET_OF(keys[k])) == SAMPLE / BUCKETS + 24) atomic_inc(&counts->crowded_buckets);
        if (keys[k] / BIN < BINS) atomic_inc(counts->in_bin + keys[k] / BIN);
    }
    LOCAL_BARRIER();
    for (uint bin = id; bin < BINS; bin += GROUP) {
        uint in_part = 0;
        UNROLLED for (int k = 0; k < 4; k++) in_part += counts->in_bin[bin + k];
        atomic_max(&counts->fullest, in_part * BINS + (BINS - 1 - bin));
        if (bin % 4 == 0 && 32 * in_part >= SAMPLE) atomic_or(&counts->parts, 1 << bin / 4);
    }
    LOCAL_BARRIER();
}

INLINED Choice choose(local const Counts *counts, uint size, int has_buckets) {
    const uint tile = GROUP * BATCH;
    if (4 * counts->equal >= 3 * GROUP) return (Choice){BY_RUNS, tile};
    // A frequent key would overflow its bucket.
    const bool can_merge = 16 * counts->lines_seen_again >= SAMPLE || counts->crowded_buckets;
    // Keys that step down the columns of the target, or move along it, find it in the device's cache.
    if (2 * counts->regular >= GROUP) return (Choice){can_merge ? BY_TABLE : DIRECTLY, tile};
    // Of keys that are drawn independently, about three in ten count as close.
    if (9 * counts->close >= 4 * GROUP) return (Choice){can_merge ? BY_TABLE : BY_TABLE_WITH_PREFETCH, tile};
    if (counts->crowded_buckets || !has_buckets) return (Choice){can_merge ? BY_TABLE : DIRECTLY, tile};

    // Among n lines, a sample of s has s * s / 2n pairs in the same one, of which `seen_lines` keeps five in six.
    const bool is_cached = size <= CACHED_LINES * LINE ||
                           counts->lines_seen_again * (2.4f * CACHED_LINES) >= (float)SAMPLE * SAMPLE;
    if (!is_cached) return (Choice){BY_BUCKETS, BUCKETS * ROOM, counts->parts};
    // An addition to the cache costs less than a second pass, and little more than a wide weight in a bucket.
    const uint in_part = counts->fullest / BINS, first_bin = BINS - 1 - counts->fullest % BINS;
    if (WIDE ? 8 * in_part < 7 * SAMPLE : 3 * in_part < SAMPLE) return (Choice){can_merge ? BY_TABLE : DIRECTLY, tile};
    // Some such additions cost nothing while memory is read, so a tile has more keys than room.
    const uint filling = BUCKETS * ROOM * SAMPLE / in_part / 32 * 32;
    return (Choice){BY_BUCKETS, max(filling, BUCKETS * ROOM / 4 * (WIDE ? 7u : 5u)), 1, first_bin * BIN};
}

// Runs as one work-group. Keys that have a guard may be invalid, and then it is `size` or more.
kernel void survey(global const KEY *keys, long key_offset, int key_stride, int count, uint size, int has_buckets,
                   int is_guarded, global const ulong *guard, global Choice *choice) {
    local uint seen_lines[SEEN_LINES], in_bucket[BUCKETS];
    local Counts counts;
    const Additions all = {.keys = keys + key_offset, .key_stride = key_stride, .count = count, .size = size};
    count_sample(all, &counts, seen_lines, in_bucket);
    if (get_local_id(0) != 0) return;
    *choice = is_guarded && *guard >= size ? (Choice){NOT_AT_ALL, GROUP * BATCH} : choose(&counts, size, has_buckets);
}
