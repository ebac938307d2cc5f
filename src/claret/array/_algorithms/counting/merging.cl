// Merges a tile's additions to the same place or line, so that fewer reach global memory.

// Each work-item takes a stretch of the tile, and adds once for each run of equal keys.
INLINED void add_runs(Additions all, int start, int end) {
    start += get_local_id(0) * BATCH;
    end = min(start + BATCH, end);
    T sum = NOTHING;
#pragma unroll 1
    for (int i = start; i < end; i++) {
        sum += all.weights[i * all.weight_stride];
        const uint key = key_at(all, i);
        if (i + 1 < end && key_at(all, i + 1) == key) continue;
        ADD_TO_GLOBAL(all.target + key, sum);
        sum = NOTHING;
    }
}

// A direct-mapped table in local memory, with a tag for each line. Keys that miss it are added at once.
#define TABLE (32768 / (uint)sizeof(T))
#define TAG_AT(key) tags[(key) % TABLE / LINE]

INLINED void add_through_table(Additions all, int start, int end, local WORD *sums, volatile local uint *tags) {
    const Batch batch = read_batch(all, start, end);
    for (uint sum = get_local_id(0); sum < TABLE; sum += GROUP) sums[sum] = AS_WORD(NOTHING);
    // Any one of the keys that ask for a line may get it, and a frequent key is the likeliest.
    FOR_BATCH(k, batch) TAG_AT(batch.keys[k]) = batch.keys[k] / TABLE;
    LOCAL_BARRIER();
    FOR_BATCH(k, batch) {
        const uint key = batch.keys[k];
        if (TAG_AT(key) == key / TABLE) add_to_local(sums + key % TABLE, batch.weights[k]);
        else ADD_TO_GLOBAL(all.target + key, batch.weights[k]);
    }
    LOCAL_BARRIER();
#pragma unroll 4
    for (uint sum = get_local_id(0); sum < TABLE; sum += GROUP) {
        const WORD word = sums[sum];
        if (word != AS_WORD(NOTHING)) ADD_TO_GLOBAL(all.target + (TAG_AT(sum) * TABLE + sum), AS_T(word));
    }
}

// An addition that misses the device's cache holds up others. An eighth of a later tile's keys is enough to ask for
// most of the target that it needs.
INLINED void prefetch_target(Additions all, int start, int is_backward) {
#if HAS_PTX
    const int later = start + get_local_id(0) + (is_backward ? -128 : 128) * GROUP * BATCH;
    if (get_local_id(0) < GROUP * BATCH / 8 && later >= 0 && later < all.count)
        asm volatile("prefetch.global.L2 [%0];" : : "l"(all.target + key_at(all, later)));
#endif
}
