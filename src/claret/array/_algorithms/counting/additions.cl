// The operands of `add.at`: weights, and keys that are valid indices into the target, negative ones too.

typedef struct {
    global const KEY *keys;
    global const T *weights;
    int key_stride, weight_stride, count;
    global T *target;
    uint size;
} Additions;

// How to add them, as `survey` finds best. Valid keys give the same sums with any choice.
typedef struct {
    uint method;
    // The number of keys for each work-group.
    uint tile;
    // The buckets take the parts of the target whose bits are set, counted from `first_key`.
    uint parts, first_key;
} Choice;

// The host passes the choice if it knows it, and else zeros.
#define CHOICE_PARAMETERS global const Choice *restrict surveyed, uint method, uint tile, uint parts, uint first_key
#define CHOICE (method ? (Choice){method, tile, parts, first_key} : *surveyed)

// What a work-item reads at once. Those past the end of its tile have NO_KEY.
typedef struct {
    uint keys[BATCH];
    T weights[BATCH];
} Batch;
#define NO_KEY UINT_MAX
#define FOR_BATCH(k, batch) UNROLLED for (int k = 0; k < BATCH; k++) if (batch.keys[k] != NO_KEY)

// Adding this changes no number, not even the sign of a zero.
#define NOTHING ((T)-0.0f)

// The numbers of a line share a sector of the device's cache, and additions to them travel together.
#define LINE (32 / (uint)sizeof(T))

// What is used once is marked to leave the device's cache before the target does.
#if HAS_PTX
#define LOAD_ONCE(bits, constraint, value, at) \
    asm("ld.global.cs.b" #bits " %0, [%1];" : "=" constraint(value) : "l"(at))
#define STORE_ONCE(bits, constraint, value, at) \
    asm volatile("st.global.cs.b" #bits " [%0], %1;" : : "l"(at), constraint(value) : "memory")
#else
#define LOAD_ONCE(bits, constraint, value, at) value = *(at)
#define STORE_ONCE(bits, constraint, value, at) *(at) = value
#endif
#if WIDE
#define ON_WORD(access, value, at) access(64, "l", value, at)
#else
#define ON_WORD(access, value, at) access(32, "r", value, at)
#endif

INLINED uint tiles_of(int count, Choice choice) { return (count - 1) / choice.tile + 1; }

INLINED uint from_start(uint key, uint size) { return (int)key < 0 ? key + size : key; }

INLINED uint key_at(Additions all, int i) { return from_start(all.keys[i * all.key_stride], all.size); }

INLINED uint key_once(Additions all, int i) {
    if (sizeof(KEY) < 4) return key_at(all, i);
    uint key;
    LOAD_ONCE(32, "r", key, all.keys + i * all.key_stride);
    return from_start(key, all.size);
}

INLINED T weight_once(Additions all, int i) {
    WORD word;
    ON_WORD(LOAD_ONCE, word, (global const WORD *)all.weights + i * all.weight_stride);
    return AS_T(word);
}

INLINED Batch read_batch(Additions all, int start, int end) {
    Batch batch;
    UNROLLED for (int k = 0; k < BATCH; k++) {
        const int i = start + k * GROUP + (int)get_local_id(0);
        const uint key = key_once(all, min(i, end - 1));
        batch.keys[k] = i < end ? key : NO_KEY;
        batch.weights[k] = weight_once(all, min(i, end - 1));
    }
    return batch;
}
