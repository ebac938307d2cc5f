// One build for every length. A work-group transforms LANES lines in place, after reading them in the order
// of their reversed digits. On a CPU it is a single work-item, whose vectors run across the lines.

#if GROUP == 1
#define TILE_SPACE private
#define SYNCHRONISE()
#else
#define TILE_SPACE local
#define SYNCHRONISE() LOCAL_BARRIER()
#endif

// Joins transforms of length `span`, `radix` at a time. Entry q * span + k of `twiddles` is for term k of the q-th.
#define STAGE(radix, butterfly)                                                                              \
    for (uint number = get_local_id(0), k = number % span; number < length / (radix); number += GROUP) {     \
        TILE_SPACE Lanes *first = tile + (number - k) * (radix) + k;                                         \
        Lanes v[LARGEST_RADIX];                                                                              \
        UNROLLED for (int q = 0; q < (radix); q++)                                                           \
            v[q] = q && span > 1 ? times_root(first[q * span], twiddles[q * span + k]) : first[q * span];    \
        butterfly                                                                                            \
        UNROLLED for (int q = 0; q < (radix); q++)                                                           \
            first[q * span] = v[q];                                                                          \
        k += k + advance < span ? advance : advance - span;                                                  \
    }
#define COMMON_STAGE(radix) STAGE(radix, BUTTERFLY(v, radix, roots))

// `order` has the place of each term in the tile, and then the radices.
#define OWN_PARAMETERS PASS_PARAMETERS, global const uint *order
PASS_KERNEL(OWN_PARAMETERS)
{
    TILE_SPACE Lanes tile[CAPACITY];
    Line lines[LANES];
    for (int lane = 0; lane < LANES; lane++)
        LOCATE(lines[lane], GROUP_NUMBER * LANES + lane)

    for (uint j = get_local_id(0); j < length; j += GROUP) {
        Lanes value;
        READ(value, j)
        tile[order[j]] = value;
    }
    SYNCHRONISE();

    global const Complex *roots = twiddles + length;
    for (uint span = 1, stage = 0; span < length; stage++) {
        const int radix = order[length + stage];
        const uint advance = GROUP % span;
        if (radix == 8)
            COMMON_STAGE(8)
        else if (radix == 4)
            COMMON_STAGE(4)
        else if (radix == 3)
            COMMON_STAGE(3)
        else if (radix == 5)
            COMMON_STAGE(5)
        else
            STAGE(radix, SIMPLE_BUTTERFLY(v, 1, radix, roots, 1))
        roots += radix;
        span *= radix;
        SYNCHRONISE();
    }

#if STORES == HALVED
#define IN_TILE(k) tile[k]
    for (uint k = get_local_id(0); k <= length; k += GROUP)
        WRITE_HALVED(k, IN_TILE)
#else
    for (uint j = get_local_id(0); j < length; j += GROUP)
        WRITE(tile[j], j)
#endif
}
