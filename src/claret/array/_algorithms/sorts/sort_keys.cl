// Keys: unsigned integers in the order of the elements that they stand for.
//
// Elements move as raw bits (ITEM, of one or two WORDs) and keys are worked out anew where needed, so the
// signs of zeros and the payloads of NaNs arrive as they were.

#define WORD_BITS (8 * (uint)sizeof(WORD))
#define LAST_WORD ((WORD)~(WORD)0)

#if FLOAT_PARTS
WORD float_key(WORD bits)
{
    const WORD sign_bit = (WORD)1 << (WORD_BITS - 1);
    const WORD infinity = sign_bit - ((WORD)1 << (WORD_BITS == 32 ? 23 : 52));
    const WORD magnitude = bits & ~sign_bit;
    if (magnitude > infinity)
        return LAST_WORD;
    return bits & sign_bit ? sign_bit - magnitude : sign_bit + magnitude;
}
#endif

#if FLOAT_PARTS == 2

// After all numbers come x + NaN i in the order of x, then NaN + y i in the order of y, then NaN + NaN i.
ITEM key_of(ITEM item, ulong flip)
{
    const WORD real = float_key(item.x), imaginary = float_key(item.y);
    const bool only_imaginary_is_nan = imaginary == LAST_WORD && real != LAST_WORD;
    const ITEM key = only_imaginary_is_nan ? (ITEM)(LAST_WORD - 1, real) : (ITEM)(real, imaginary);
    return key ^ (WORD)flip;
}

bool precedes(ITEM a, ITEM b) { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }

uint digit_of(ITEM item, ulong flip, uint place)
{
    const ITEM key = key_of(item, flip);
    return (place < sizeof(WORD) ? key.y : key.x) >> (8 * place % WORD_BITS) & (DIGITS - 1);
}

#else

ITEM key_of(ITEM item, ulong flip)
{
#if FLOAT_PARTS
    item = float_key(item);
#elif IS_BOOL
    item = item != 0;
#endif
    return item ^ (WORD)flip;
}

bool precedes(ITEM a, ITEM b) { return a < b; }

uint digit_of(ITEM item, ulong flip, uint place) { return key_of(item, flip) >> (8 * place) & (DIGITS - 1); }

#endif

// An output that is not wanted is some other buffer, since clvk cannot take a null one.
#define OUTPUT_PARAMETERS global ITEM *target, global long *indices, uint has_target, uint has_indices

#define ROW_PARAMETERS \
    global const ITEM *source, OUTPUT_PARAMETERS, ulong flip, ulong rows, uint count, uint rows_per_group

// A radix pass cuts each row of `count` elements into `chunks` of up to `chunk_size`, one a work-group.
#define DIGIT_PARAMETERS ulong flip, uint place, ulong count, uint chunk_size, uint chunks

// `origins` are the indices so far; the first pass has none. The last pass of an argsort has no target.
// With `restrict` on these, NVIDIA's compiler made sorts 20% to 60% slower.
#define SCATTER_PARAMETERS                                                                               \
    global const ITEM *source, global const long *origins, OUTPUT_PARAMETERS, global ulong *counts,       \
    DIGIT_PARAMETERS

typedef struct {
    ulong row;
    ulong start;        // among all elements
    ulong start_in_row;
    ulong first_count;  // Counts lie by row, then digit, then chunk: scanned, they say where each part ends.
    uint size;
} Chunk;

Chunk chunk_at(size_t number, ulong count, uint chunk_size, uint chunks)
{
    const ulong row = number / chunks, part = number - row * chunks;
    Chunk chunk;
    chunk.row = row;
    chunk.start_in_row = part * chunk_size;
    chunk.start = row * count + chunk.start_in_row;
    chunk.first_count = row * DIGITS * chunks + part;
    chunk.size = min(count - chunk.start_in_row, (ulong)chunk_size);
    return chunk;
}

#define COUNT_INDEX(digit) (chunk.first_count + (ulong)(digit) * chunks)
#define FIRST_DESTINATION(digit) (COUNT_INDEX(digit) ? counts[COUNT_INDEX(digit) - 1] : 0)
