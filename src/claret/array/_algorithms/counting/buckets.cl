// Adds weights into a target at keys that are valid indices, negative ones too. Atomic additions at
// scattered places of global memory are slow, so `fill_buckets` sorts most weights into buckets by their key, and
// `add_buckets` sums each bucket in local memory. Any weight that does not fit is added to the target at once.

// Runs of the target go to the buckets in turn. Each round starts one bucket further on, so that a column of a grid
// does not fall into one bucket.
#define RUN 8
#define ROUND (RUN * BUCKETS)
#define BUCKET_OF(key) (((key) / RUN + (key) / ROUND) % BUCKETS)
#define PLACE_OF(key) ((key) / ROUND * RUN + (key) % RUN)
#define KEY_OF(bucket, place) ((place) / RUN * ROUND + ((bucket) - (place) / RUN) % BUCKETS * RUN + (place) % RUN)
#define NO_PLACE 0xffff

// Adding this changes no number, not even the sign of a zero.
#define NOTHING ((T)-0.0f)

// Local memory adds only integers of 32 bits by itself. With other numbers this gives up if another work-item got
// there first, since trying again would be slow where keys repeat.
static bool try_to_add(volatile local WORD *sum, T weight) {
#if FLOATING || WIDE
    const WORD old = *sum;
    return EXCHANGE(sum, old, AS_WORD(AS_T(old) + weight)) == old;
#else
    atomic_add(sum, weight);
    return true;
#endif
}

static uint from_start(uint key, uint size) { return (int)key < 0 ? key + size : key; }

// A work-group takes a tile of the keys, and has ROOM entries in each bucket.
KERNEL fill_buckets(global const KEY *restrict keys, global const T *restrict weights, int weight_stride, long first,
                    int count, int is_backward, global T *target, uint size, global WORD *restrict addends,
                    global ushort *restrict places, global uchar *restrict is_filled) {
    local WORD tile_addends[BUCKETS * ROOM];
    local uint taken[BUCKETS], repeats, neighbours;
    local ushort tile_places[BUCKETS * ROOM];
    const int id = get_local_id(0), tile = get_group_id(0);
    const int start = (is_backward ? (int)get_num_groups(0) - 1 - tile : tile) * (GROUP * ITEMS);
    keys += first;
    weights += first * weight_stride;

    uint own_keys[ITEMS];
    T own_weights[ITEMS];
    UNROLLED for (int k = 0; k < ITEMS; k++) {
        const int i = min(start + k * GROUP + id, count - 1);
        own_keys[k] = from_start(keys[i], size);
        own_weights[k] = weights[i * weight_stride];
    }
    const uint step = abs_diff(from_start(keys[min(start + id + 1, count - 1)], size), own_keys[0]);
    for (int bucket = id; bucket < BUCKETS; bucket += GROUP) taken[bucket] = 0;
    if (id == 0) repeats = neighbours = 0;
    LOCAL_BARRIER();
    if (step == 0) atomic_inc(&repeats);
    // Additions within a run travel together. Buckets that are read once for each part pay only for keys that are
    // spread over all of the target: others leave it in the cache.
    if (step < (HAS_PARTS ? size / 5 : RUN)) atomic_inc(&neighbours);
    LOCAL_BARRIER();
    const bool is_scattered = 2 * neighbours < GROUP;
    if (id == 0) is_filled[tile] = is_scattered;
    if (4 * repeats >= 3 * GROUP) {
        // Each work-item reads a stretch again, from the cache, and adds once for each run of equal keys.
        const int end = min(start + (id + 1) * ITEMS, count);
        T sum = NOTHING;
        for (int i = start + id * ITEMS; i < end; i++) {
            sum += weights[i * weight_stride];
            if (i + 1 < end && keys[i + 1] == keys[i]) continue;
            ADD_TO_GLOBAL(target + from_start(keys[i], size), sum);
            sum = NOTHING;
        }
        return;
    }
    if (!is_scattered) {
        UNROLLED for (int k = 0; k < ITEMS; k++) {
            if (start + k * GROUP + id < count) ADD_TO_GLOBAL(target + own_keys[k], own_weights[k]);
        }
        return;
    }

    // A bit for each of this work-item's keys that found its bucket full.
    uint overflowed = 0;
    UNROLLED for (int k = 0; k < ITEMS; k++) {
        if (start + k * GROUP + id >= count) continue;
        const uint bucket = BUCKET_OF(own_keys[k]), rank = atomic_inc(taken + bucket);
        if (rank < ROOM) {
            tile_addends[bucket * ROOM + rank] = AS_WORD(own_weights[k]);
            tile_places[bucket * ROOM + rank] = PLACE_OF(own_keys[k]);
        } else {
            overflowed |= 1 << k;
        }
    }
    LOCAL_BARRIER();
    // A frequent key fills most of its bucket, so any entry there is likely to be its own.
    UNROLLED for (int k = 0; k < ITEMS; k++) {
        const uint key = own_keys[k], entry = BUCKET_OF(key) * ROOM + id % ROOM;
        if (!(overflowed >> k & 1)) continue;
        if (tile_places[entry] == PLACE_OF(key) && try_to_add(tile_addends + entry, own_weights[k])) continue;
        ADD_TO_GLOBAL(target + key, own_weights[k]);
    }
    LOCAL_BARRIER();
#pragma unroll 4
    for (uint entry = id; entry < BUCKETS * ROOM; entry += GROUP) {
        const uint bucket = entry / ROOM, rank = entry % ROOM;
        const uint at = (bucket * (uint)get_num_groups(0) + tile) * ROOM + rank;
        places[at] = rank < taken[bucket] ? tile_places[entry] : NO_PLACE;
        addends[at] = tile_addends[entry];
        // The largest targets have a place of that number too.
        if (HAS_PARTS && rank < taken[bucket] && tile_places[entry] == NO_PLACE)
            ADD_TO_GLOBAL(target + KEY_OF(bucket, NO_PLACE), AS_T(tile_addends[entry]));
    }
}

// A work-group sums one bucket at a time, or one of its `parts` if it has more places than local memory holds.
// Few places are kept in several lanes, so that work-items seldom contend.
KERNEL add_buckets(global const PASTE(WORD, 4) *restrict addends, global const ushort4 *restrict places,
                   global const uchar *restrict is_filled, uint tiles, uint parts, uint lanes, global T *target) {
    local WORD sums[SUMS];
    local uint fillers;
    const uint id = get_local_id(0), quads = tiles * (ROOM / 4);
    uint is_any_filled = 0;
    for (uint tile = id; tile < tiles; tile += GROUP) is_any_filled |= is_filled[tile];
    if (id == 0) fillers = 0;
    LOCAL_BARRIER();
    if (is_any_filled) atomic_inc(&fillers);
    LOCAL_BARRIER();
    if (!fillers) return;
#define ADD_ENTRY(place, addend)                                                              \
    if (place < span && !try_to_add(sums + place * lanes + (id & (lanes - 1)), AS_T(addend))) \
        ADD_TO_GLOBAL(target + KEY_OF(bucket, lowest + place), AS_T(addend))
    // The parts of a bucket are summed at the same time, so that all but one read it from the cache.
    for (uint part = get_group_id(0); part < BUCKETS * parts; part += BUCKETS) {
        const uint bucket = part / parts, lowest = part % parts * SUMS, span = min((uint)SUMS, NO_PLACE - lowest);
        for (uint sum = id; sum < SUMS; sum += GROUP) sums[sum] = AS_WORD(NOTHING);
        LOCAL_BARRIER();
#pragma unroll 2
        for (int quad = quads - 1 - id; quad >= 0; quad -= GROUP) { // What was written last is still in the cache.
            if (!is_filled[(uint)quad / (ROOM / 4)]) continue;
            const uint4 place = convert_uint4(places[bucket * quads + quad]) - lowest;
            const PASTE(WORD, 4) addend = addends[bucket * quads + quad];
            ADD_ENTRY(place.s0, addend.s0);
            ADD_ENTRY(place.s1, addend.s1);
            ADD_ENTRY(place.s2, addend.s2);
            ADD_ENTRY(place.s3, addend.s3);
        }
        LOCAL_BARRIER();
        for (uint place = id; place * lanes < SUMS; place += GROUP) {
            T sum = NOTHING;
            for (uint lane = 0; lane < lanes; lane++) sum += AS_T(sums[place * lanes + lane]);
            // Places past the end of the target have had nothing added.
            if (AS_WORD(sum) != AS_WORD(NOTHING)) ADD_TO_GLOBAL(target + KEY_OF(bucket, lowest + place), sum);
        }
        LOCAL_BARRIER();
    }
}
