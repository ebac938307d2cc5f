// How one pass of a transform reads and writes global memory.
//
// The data has the axes (outer, n, inner). A pass takes `count` lines of `length` terms from each axis of
// n = count * length, and continues the transforms of length `done` that earlier passes left (Stockham's order).
// The first pass reads the operand, and the last one writes the result, in one of these forms:
#define PLAIN 0
#define PAIRS 1     // two real numbers make one complex number
#define MIRRORED 2  // read: half a spectrum stands for all of it. Written: only real parts
#define HALVED 3    // the spectrum of real numbers is converted from or to that of their PAIRS

#define PASS_PARAMETERS                                                                                    \
    ulong first_group, REAL load_sign, REAL scale, REAL store_sign,                                        \
    global const Complex *twiddles, global const Complex *turns, global const Complex *halves,             \
    global const Complex *load_factors, global const Complex *store_factors,                               \
    ulong line_count, ulong inner, uint length, uint count, uint done, uint points, uint source_length,    \
    uint readable, uint target_length, int loads_factors, int stores_factors

// A long table of roots of unity is stored as two short ones, whose entries are multiplied.
#define TURN_PITCH (min(done, (uint)FINE_TURNS) + (done + FINE_TURNS - 1) / FINE_TURNS)

typedef struct {
    ulong source, target;  // where its axis starts
    ulong outer, column;   // the same, as coordinates
    uint first, place;     // of its first term along that axis, in the source and in the target
    uint turn, room;       // room is 0 for a line past the last
} Line;

#define LOCATE(line, number)                                          \
    {                                                                 \
        ulong outer = min(number, line_count - 1);                    \
        const ulong column = take_coordinate(&outer, inner);          \
        line.first = take_coordinate(&outer, count);                  \
        line.turn = line.first % done;                                \
        line.place = (line.first - line.turn) * length + line.turn;   \
        line.outer = outer;                                           \
        line.column = column;                                         \
        line.source = outer * source_length * inner + column;         \
        line.target = outer * target_length * inner + column;         \
        line.room = (number) < line_count ? target_length / (STORES == PAIRS ? 2 : 1) : 0; \
    }

typedef union {
    Lanes all;
    Complex each[LANES];
} Row;

// `expression` for each of `lines`, in which `term` is that line's `start + offset`.
#define GATHER(result, start, offset, expression)          \
    {                                                      \
        Row row;                                           \
        UNROLLED for (int lane = 0; lane < LANES; lane++) { \
            const Line line = lines[lane];                 \
            const uint term = line.start + (offset);       \
            row.each[lane] = expression;                   \
        }                                                  \
        result = row.all;                                  \
    }

#if SOURCE_IS_REAL
INLINED Complex padded(REAL value, bool is_there) { return (Complex)(is_there ? value : 0, 0); }
#else
INLINED Complex padded(Complex value, bool is_there) { return is_there ? value : (Complex)0; }
#endif

// There is no branch around the load, so that many loads can be under way at once.
#define LOAD_TERM(line, term) LOAD(line.source + (term) * inner, line.outer, term, line.column)
#define FETCH(at) padded(LOAD_TERM(line, min((uint)(at), readable - 1)), (at) < readable)

// The first and the Nyquist term of a real spectrum have no imaginary part, whatever is stored there.
INLINED Complex with_sign(Complex value, int sign) { return (Complex)(value.x, sign ? sign * value.y : 0); }

// Term k of one form of a HALVED spectrum is half of this, from terms k and `points - k` of the other.
#define UNTANGLE(value, opposite, start, offset)                                                  \
    {                                                                                             \
        Lanes root, coarse;                                                                       \
        GATHER(root, start, offset, halves[min(term, points) % FINE_HALVES])                      \
        if (points >= FINE_HALVES) {                                                              \
            GATHER(coarse, start, offset, halves[FINE_HALVES + min(term, points) / FINE_HALVES])  \
            root = times(root, coarse);                                                           \
        }                                                                                         \
        const Lanes mirrored = conjugate(opposite);                                               \
        value = value + mirrored + times_minus_i(times(value - mirrored, root));                  \
    }

#if LOADS == PLAIN
#define READ_TERM(value, offset) \
    GATHER(value, first, offset, FETCH(term)) value *= pair(1, load_sign);
#elif LOADS == PAIRS
#define READ_TERM(value, offset) GATHER(value, first, offset, (Complex)(FETCH(2 * term).x, FETCH(2 * term + 1).x))
#elif LOADS == MIRRORED
#define READ_TERM(value, offset)                                                                               \
    GATHER(value, first, offset, with_sign(FETCH(min(term, points - term)), 2 * term > points ? -1 : term > 0)) \
    value *= pair(1, load_sign);
#else
#define READ_TERM(value, offset)                                              \
    Lanes opposite;                                                           \
    GATHER(value, first, offset, with_sign(FETCH(term), term > 0))            \
    GATHER(opposite, first, offset, with_sign(FETCH(points - term), term > 0)) \
    value *= pair(1, load_sign);                                              \
    opposite *= pair(1, load_sign);                                           \
    UNTANGLE(value, opposite, first, offset)
#endif

// Term `j` of each of `lines`. The entry of `load_factors` after the last term is 0.
#define READ(value, j)                                                                           \
    {                                                                                            \
        Lanes factor, coarse_factor;                                                             \
        READ_TERM(value, (j) * count)                                                            \
        if (LOADS_FACTORS) {                                                                     \
            GATHER(factor, first, (j) * count, load_factors[min(term, points)])                  \
            value = times(value, factor);                                                        \
        }                                                                                        \
        if (TURN_TABLES > 0) {                                                                   \
            global const Complex *own_turns = turns + (ulong)(j) * TURN_PITCH;                   \
            GATHER(factor, turn, 0, own_turns[term % FINE_TURNS])                                \
            if (TURN_TABLES > 1) {                                                               \
                GATHER(coarse_factor, turn, 0, own_turns[FINE_TURNS + term / FINE_TURNS])        \
                factor = times(factor, coarse_factor);                                           \
            }                                                                                    \
            value = times(value, factor);                                                        \
        }                                                                                        \
    }

#define STORE_TERM(line, term, value) STORE(line.target + (term) * inner, line.outer, term, line.column, value)
#if STORES == PAIRS
#define PUT(line, term, value) (STORE_TERM(line, 2 * term, value.x), STORE_TERM(line, 2 * term + 1, value.y))
#elif STORES == MIRRORED
#define PUT(line, term, value) STORE_TERM(line, term, value.x)
#else
#define PUT(line, term, value) STORE_TERM(line, term, value)
#endif

// Term `j` of the transform of each of `lines`.
#define WRITE(value, j)                                                                            \
    {                                                                                              \
        Row results = {value};                                                                     \
        if (STORES_FACTORS) {                                                                      \
            Lanes factor;                                                                          \
            GATHER(factor, place, (j) * done, store_factors[term < line.room ? term : 0])          \
            results.all = times(conjugate(results.all), factor);                                   \
        }                                                                                          \
        results.all *= pair(scale, scale * store_sign);                                            \
        UNROLLED for (int lane = 0; lane < LANES; lane++) {                                        \
            const uint term = lines[lane].place + (j) * done;                                      \
            if (STORES_ALL ? lines[lane].room != 0 : term < lines[lane].room)                      \
                PUT(lines[lane], term, results.each[lane]);                                        \
        }                                                                                          \
    }

// Term `k`, from 0 to `points`, of a HALVED spectrum. `AT(k)` is a term of the transform of the PAIRS.
#define WRITE_HALVED(k, AT)                                                  \
    {                                                                        \
        Lanes untangled = AT((k) == points ? 0 : (k));                       \
        const Lanes opposite = AT((k) == 0 ? 0 : points - (k));              \
        UNTANGLE(untangled, opposite, place, k)                              \
        WRITE(untangled * (REAL)0.5f, k)                                     \
    }
