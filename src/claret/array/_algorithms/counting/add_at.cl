// Atomic additions at scattered places of global memory are slow, and slower still where they meet, so most weights
// are summed in local memory first.

#define ADDITIONS_PARAMETERS                                                                            \
    global const KEY *restrict keys, long key_offset, int key_stride, global const T *restrict weights, \
        long weight_offset, int weight_stride, global T *target, long target_offset, uint size, int is_backward
#define ADDITIONS \
    {keys + key_offset, weights + weight_offset, key_stride, weight_stride, count, target + target_offset, size}

// A work-group takes a tile of the keys. A host that does not know the choice launches enough for the shortest tiles.
kernel void add_tiles(CHOICE_PARAMETERS, int count, global WORD *restrict addends, global ushort *restrict places,
                      ADDITIONS_PARAMETERS) {
    local WORD words[TABLE];
    local ushort tile_places[BUCKETS * ROOM];
    local uint tags_or_taken[TABLE / LINE];
    const Additions all = ADDITIONS;
    const Choice choice = CHOICE;
    const uint turn = get_group_id(0);
    if (turn * choice.tile >= count || choice.method == NOT_AT_ALL) return;
    const int start = (is_backward ? tiles_of(count, choice) - 1 - turn : turn) * choice.tile;
    const int end = min(start + (int)choice.tile, count);
    if (choice.method == BY_BUCKETS) {
        sort_into_buckets(all, start, end, choice, addends, places, words, tile_places, tags_or_taken);
    } else if (choice.method == BY_RUNS) {
        add_runs(all, start, end);
    } else {
        if (choice.method == BY_TABLE_WITH_PREFETCH) prefetch_target(all, start, is_backward);
        add_through_table(all, start, end, words, tags_or_taken);
    }
}

// Where nothing merges, short work-groups share out the additions more evenly than tiles do.
kernel void add_directly(int count, ADDITIONS_PARAMETERS) {
    const Additions all = ADDITIONS;
    const uint turn = is_backward ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
    const int i = turn * get_local_size(0) + get_local_id(0);
    if (i < count) ADD_TO_GLOBAL(all.target + key_once(all, i), weight_once(all, i));
}

// Part of this program, so that the call which first needs it does not stall for a build.
kernel void copy_keys(global const KEY *keys, long key_offset, int key_stride, long count, global uint *copy) {
    const long i = GLOBAL_ID;
    if (i < count) copy[i] = keys[key_offset + i * key_stride];
}
