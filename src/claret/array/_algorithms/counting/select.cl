// Finds the elements that a sort would put at RANKS given places of each row, one byte of their keys at a time.
// For each row and place, `state` has the bytes found so far, and the place among the keys that start with them.
// A KEY is an unsigned integer that rises with the element, whose bits it is loaded from.

#define TOP ((KEY)1 << (8 * sizeof(KEY) - 1))
#if FLOATING
#define KEY_OF(bits) (((bits) & ~TOP) > INFINITE ? ~(KEY)0 : (bits) & TOP ? ~(bits) : (bits) | TOP)
#define BITS_OF(key) ((key) & TOP ? (key) ^ TOP : ~(key))
#else
#define KEY_OF(bits) ((bits) ^ (SIGNED ? TOP : 0))
#define BITS_OF KEY_OF
#endif

// Places are in rising order, so those that share their first bytes are neighbours, and share one count.
KERNEL count_digits(global const KEY *source, global const ulong2 *state, global uint *counts, long length,
                    long chunk, long chunks, int shift) {
    local uint digits[RANKS * 256];
    const int id = get_local_id(0);
    const long row = get_group_id(0) / chunks, start = get_group_id(0) % chunks * chunk;
    KEY prefixes[RANKS];
    UNROLLED for (int r = 0; r < RANKS; r++) prefixes[r] = state[row * RANKS + r].x;
    for (int slot = id; slot < RANKS * 256; slot += GROUP) digits[slot] = 0;
    LOCAL_BARRIER();
    source += row * length;
    const long stop = min(start + chunk, length);
#pragma unroll 4
    for (long i = start + id; i < stop; i += GROUP) {
        const KEY bits = source[i], key = (KEY)KEY_OF(bits) >> shift;
        int found = -1;
        UNROLLED for (int r = RANKS - 1; r >= 0; r--) found = key >> 8 == prefixes[r] ? r : found;
#if GROUP == 1
        if (found >= 0) digits[found * 256 + (key & 255)]++;
#else
        if (found >= 0) atomic_inc(digits + found * 256 + (key & 255));
#endif
    }
    LOCAL_BARRIER();
    for (int slot = id; slot < RANKS * 256; slot += GROUP) {
        if (digits[slot]) atomic_add(counts + row * RANKS * 256 + slot, digits[slot]);
    }
}

// One work-group for each row. It leaves the counts at zero for the next byte.
KERNEL choose_digits(global ulong2 *state, global uint *counts, global KEY *target) {
    local uint digits[RANKS * 256];
    local ulong2 before[RANKS];
    const int id = get_local_id(0);
    const long first = get_group_id(0) * RANKS;
    for (int slot = id; slot < RANKS * 256; slot += GROUP) {
        digits[slot] = counts[first * 256 + slot];
        counts[first * 256 + slot] = 0;
    }
    for (int r = id; r < RANKS; r += GROUP) before[r] = state[first + r];
    LOCAL_BARRIER();
    for (int r = id; r < RANKS; r += GROUP) {
        int shared = 0, digit = 0;
        while (before[shared].x != before[r].x) shared++;
        ulong place = before[r].y;
        for (; digit < 255 && place >= digits[shared * 256 + digit]; digit++) place -= digits[shared * 256 + digit];
        const KEY key = before[r].x << 8 | digit;
        state[first + r] = (ulong2)((ulong)key, place);
        target[first + r] = BITS_OF(key);
    }
}

KERNEL begin(global ulong2 *state, global uint *counts, global const long *places) {
    const long first = get_group_id(0) * RANKS;
    for (int slot = get_local_id(0); slot < RANKS * 256; slot += GROUP) counts[first * 256 + slot] = 0;
    for (int r = get_local_id(0); r < RANKS; r += GROUP) state[first + r] = (ulong2)(0, places[r]);
}
