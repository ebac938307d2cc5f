// Large transforms on a GPU, built for one LENGTH. SHARERS work-items hold a line in their registers, and
// trade its terms through local memory between stages.

#define GROUP_LINES (GROUP / SHARERS)

// The gaps, and an odd pitch, spread both strided terms and neighbouring lines over the memory banks.
#define PADDED(term) ((term) + (term) / 16)
#define PITCH (PADDED(LENGTH) | 1)

// Neighbouring work-items go the way in which memory is contiguous: along a line, or across lines.
#define OWN_LINE(is_along) ((is_along) ? me / SHARERS : me % GROUP_LINES)
#define OWN_PLACE(is_along) ((is_along) ? me % SHARERS : me / GROUP_LINES)

// Runs `statement` for each of this work-item's butterflies, `number`, whose terms are `terms`. A work-item
// that has none left repeats the last, and `is_mine` is false.
#define EACH_BUTTERFLY(radix, statement)                                                     \
    UNROLLED for (int turn = 0; turn * SHARERS < LENGTH / (radix); turn++) {                 \
        const bool is_mine = (turn + 1) * SHARERS <= LENGTH / (radix) ||                     \
                             place + turn * SHARERS < LENGTH / (radix);                      \
        const uint number = is_mine ? place + turn * SHARERS : LENGTH / (radix) - 1;         \
        Lanes *terms = v + turn * (radix);                                                   \
        statement                                                                            \
    }
#define EACH_TERM(radix) UNROLLED for (int q = 0; q < (radix); q++)

// Puts away the results of a stage of `radix` that joined transforms of length `span`.
#define SHARE(radix, span)                                                                       \
    EACH_BUTTERFLY(radix, if (is_mine) EACH_TERM(radix) {                                        \
        const uint k = number % (span);                                                          \
        own_tile[PADDED((number - k) * (radix) + k + q * (span))] = terms[q];                    \
    })                                                                                           \
    LOCAL_BARRIER();                                                                             \
    own_tile = tile + OWN_LINE(STORES_ALONG) * PITCH;                                            \
    place = OWN_PLACE(STORES_ALONG);

#define STAGE(previous, radix, span, first_root)                                                            \
    SHARE(previous, (span) / (previous))                                                                    \
    EACH_BUTTERFLY(radix, EACH_TERM(radix) terms[q] = own_tile[PADDED(number + q * (LENGTH / (radix)))];)   \
    if ((span) * (radix) < LENGTH || STORES == HALVED)                                                      \
        LOCAL_BARRIER();                                                                                    \
    EACH_BUTTERFLY(radix, {                                                                                 \
        EACH_TERM(radix) if (q) terms[q] = times_root(terms[q], twiddles[q * (span) + number % (span)]);    \
        BUTTERFLY(terms, radix, twiddles + LENGTH + (first_root))                                           \
    })

PASS_KERNEL(PASS_PARAMETERS)
{
    local Lanes tile[GROUP_LINES * PITCH];

    // What the build knows makes the indices simpler.
    length = LENGTH;
    if (LOADS_ALONG)
        count = 1;
    if (STORES_ALONG)
        inner = 1;
    if (TURN_TABLES == 0)
        done = 1;
    if (IS_WHOLE)
        points = LENGTH;
    if (IS_WHOLE && IS_FILLED)
        readable = LOADS == PAIRS ? 2 * LENGTH : LOADS == HALVED ? LENGTH + 1 : LENGTH;

    const uint me = get_local_id(0);
    local Lanes *own_tile = tile + OWN_LINE(LOADS_ALONG) * PITCH;
    uint place = OWN_PLACE(LOADS_ALONG);
    Line lines[1];
    Lanes v[ITEMS];

    LOCATE(lines[0], GROUP_NUMBER * GROUP_LINES + OWN_LINE(LOADS_ALONG))
    EACH_BUTTERFLY(FIRST_RADIX, EACH_TERM(FIRST_RADIX) READ(terms[q], number + q * (LENGTH / FIRST_RADIX)))
    EACH_BUTTERFLY(FIRST_RADIX, BUTTERFLY(terms, FIRST_RADIX, twiddles + LENGTH))
    LATER_STAGES

    if (LOADS_ALONG != STORES_ALONG)
        LOCATE(lines[0], GROUP_NUMBER * GROUP_LINES + OWN_LINE(STORES_ALONG))
#if STORES == HALVED
    SHARE(LAST_RADIX, LENGTH / LAST_RADIX)
#define IN_TILE(k) own_tile[PADDED(k)]
    UNROLLED for (uint start = 0; start <= LENGTH; start += SHARERS)
        if (start + SHARERS <= LENGTH || start + place <= LENGTH)
            WRITE_HALVED(start + place, IN_TILE)
#else
    EACH_BUTTERFLY(LAST_RADIX, if (is_mine) EACH_TERM(LAST_RADIX) WRITE(terms[q], number + q * (LENGTH / LAST_RADIX)))
#endif
}
