// Sorts scattered additions into buckets by their key, and sums each bucket in local memory. Any weight that does not
// fit is added to the target at once.

// Runs of the target go to the buckets in turn. Each round starts one bucket further on, so that a column of a grid
// does not fall into one bucket.
#define ROUND (RUN * BUCKETS)
#define BUCKET_OF(key) (((key) / RUN + (key) / ROUND) % BUCKETS)
#define PLACE_OF(key) ((key) / ROUND * RUN + (key) % RUN)
#define KEY_OF(bucket, place) ((place) / RUN * ROUND + ((bucket) - (place) / RUN) % BUCKETS * RUN + (place) % RUN)
#define NO_PLACE 0xffff

// A part is as much of the target as one pass over the buckets can sum.
#define PART (BUCKETS * SUMS)
#define PARTS (NO_PLACE / SUMS + 1)

// A tile has ROOM entries in each bucket.
INLINED void sort_into_buckets(Additions all, int start, int end, Choice choice, global WORD *addends,
                               global ushort *places, local WORD *tile_addends, local ushort *tile_places,
                               local uint *taken) {
    Batch batch = read_batch(all, start, end);
    for (uint bucket = get_local_id(0); bucket < BUCKETS; bucket += GROUP) taken[bucket] = 0;
    LOCAL_BARRIER();
    while (true) {
        FOR_BATCH(k, batch) {
            // A key before the first wraps around to a place that is too high.
            const uint key = batch.keys[k] - choice.first_key, bucket = BUCKET_OF(key), place = PLACE_OF(key);
            const bool is_taken = place < NO_PLACE && (choice.parts >> key / PART & 1);
            const uint rank = is_taken ? atomic_inc(taken + bucket) : ROOM;
            if (rank < ROOM) {
                tile_addends[bucket * ROOM + rank] = AS_WORD(batch.weights[k]);
                tile_places[bucket * ROOM + rank] = place;
            } else {
                ADD_TO_GLOBAL(all.target + batch.keys[k], batch.weights[k]);
            }
        }
        if ((start += GROUP * BATCH) >= end) break;
        batch = read_batch(all, start, end);
    }
    LOCAL_BARRIER();
    const uint tiles = tiles_of(all.count, choice), tile = get_group_id(0);
#pragma unroll 4
    for (uint entry = get_local_id(0); entry < BUCKETS * ROOM; entry += GROUP) {
        const uint bucket = entry / ROOM, rank = entry % ROOM, at = (bucket * tiles + tile) * ROOM + rank;
        const ushort place = rank < taken[bucket] ? tile_places[entry] : NO_PLACE;
        STORE_ONCE(16, "h", place, places + at);
        ON_WORD(STORE_ONCE, tile_addends[entry], addends + at);
    }
}

// Local memory adds only integers of 32 bits by itself. With other numbers this gives up if another work-item got
// there first, since trying again would be slow where keys repeat.
INLINED bool try_to_add(volatile local WORD *sum, T weight) {
#if FLOATING || WIDE
    const WORD old = *sum;
    return EXCHANGE(sum, old, AS_WORD(AS_T(old) + weight)) == old;
#else
    atomic_add(sum, weight);
    return true;
#endif
}

INLINED uint nth_set_bit(uint bits, uint n) {
    while (n--) bits &= bits - 1;
    return 31 - clz(bits & -bits);
}

// A work-group sums one part of one bucket at a time. Few places are kept in several lanes, so that work-items seldom
// contend. One that loses holds the sum for that place itself, as it is likely to lose there again.
kernel void add_buckets(CHOICE_PARAMETERS, int count, global const PASTE(WORD, 4) *restrict addends,
                        global const ushort4 *restrict places, uint lanes, global T *target, long target_offset) {
    local WORD sums[SUMS];
    const Choice choice = CHOICE;
    const uint id = get_local_id(0), quads = tiles_of(count, choice) * (ROOM / 4), passes = popcount(choice.parts);
    target += target_offset + choice.first_key;
#define ADD_HELD if (held_place != NO_PLACE) ADD_TO_GLOBAL(target + KEY_OF(bucket, lowest + held_place), held)
#define ADD_ENTRY(place, addend)                                                                \
    if (place < span && !try_to_add(sums + place * lanes + (id & (lanes - 1)), AS_T(addend))) { \
        if (place != held_place) {                                                              \
            ADD_HELD;                                                                           \
            held_place = place, held = NOTHING;                                                 \
        }                                                                                       \
        held += AS_T(addend);                                                                   \
    }
    // The parts of a bucket are summed at the same time, so that all but one read it from the cache.
    for (uint turn = get_group_id(0); turn < BUCKETS * passes; turn += BUCKETS) {
        const uint bucket = turn / passes, lowest = nth_set_bit(choice.parts, turn % passes) * SUMS;
        const uint span = min((uint)SUMS, NO_PLACE - lowest);
        for (uint sum = id; sum < SUMS; sum += GROUP) sums[sum] = AS_WORD(NOTHING);
        LOCAL_BARRIER();
        uint held_place = NO_PLACE;
        T held = NOTHING;
#pragma unroll 2
        for (int quad = quads - 1 - id; quad >= 0; quad -= GROUP) { // What was written last is still in the cache.
            const uint4 place = convert_uint4(places[bucket * quads + quad]) - lowest;
            const PASTE(WORD, 4) addend = addends[bucket * quads + quad];
            ADD_ENTRY(place.s0, addend.s0)
            ADD_ENTRY(place.s1, addend.s1)
            ADD_ENTRY(place.s2, addend.s2)
            ADD_ENTRY(place.s3, addend.s3)
        }
        ADD_HELD;
        LOCAL_BARRIER();
        for (uint place = id; (place + 1) * lanes <= SUMS; place += GROUP) {
            T sum = NOTHING;
#pragma unroll 1
            for (uint lane = 0; lane < lanes; lane++) sum += AS_T(sums[place * lanes + lane]);
            // Places past the end of the target have had nothing added.
            if (AS_WORD(sum) != AS_WORD(NOTHING)) ADD_TO_GLOBAL(target + KEY_OF(bucket, lowest + place), sum);
        }
        LOCAL_BARRIER();
    }
}
