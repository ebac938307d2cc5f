// Short transforms in registers. A `Lanes` is one complex number from each of LANES lines, parts interleaved.

#pragma OPENCL FP_CONTRACT ON

typedef PASTE(REAL, 2) Complex;
typedef PASTE(REAL, LANE_PARTS) Lanes;

INLINED Lanes pair(REAL real, REAL imaginary)
{
    Lanes result;
    result.even = real;
    result.odd = imaginary;
    return result;
}

INLINED Lanes exchange_parts(Lanes value)
{
    Lanes result;
    result.even = value.odd;
    result.odd = value.even;
    return result;
}

INLINED Lanes conjugate(Lanes value) { return value * pair(1, -1); }

INLINED Lanes times_minus_i(Lanes value) { return conjugate(exchange_parts(value)); }

INLINED Lanes times_root(Lanes value, Complex root) { return value * root.x - times_minus_i(value) * root.y; }

INLINED Lanes times(Lanes value, Lanes factor)
{
    Lanes real = factor, imaginary = factor;
    real.odd = factor.even;
    imaginary.even = factor.odd;
    return value * real - times_minus_i(value) * imaginary;
}

INLINED void butterfly_of_2(Lanes *a, Lanes *b)
{
    const Lanes sum = *a + *b;
    *b = *a - *b;
    *a = sum;
}

INLINED void butterfly_of_4(Lanes *v, int step)
{
    butterfly_of_2(v, v + 2 * step);
    butterfly_of_2(v + step, v + 3 * step);
    const Lanes even_difference = v[2 * step], odd_difference = times_minus_i(v[3 * step]);
    v[2 * step] = v[step];
    butterfly_of_2(v, v + 2 * step);
    v[step] = even_difference + odd_difference;
    v[3 * step] = even_difference - odd_difference;
}

// What follows are macros, so that every compiler sees constant bounds, and keeps the arrays in registers.

// Of `radix` values that lie `step` apart: 1, 2, 4 or an odd number. Its roots of unity lie `root_step` apart.
// Opposite terms of an odd one have conjugate roots, so their sums meet only cosines and their differences sines.
#define SIMPLE_BUTTERFLY(v, step, radix, roots, root_step)                                           \
    if ((radix) == 2) {                                                                              \
        butterfly_of_2(v, (v) + (step));                                                             \
    } else if ((radix) == 4) {                                                                       \
        butterfly_of_4(v, step);                                                                     \
    } else {                                                                                         \
        const Lanes leading = (v)[0];                                                                \
        Lanes sums[LARGEST_RADIX / 2 + 1], differences[LARGEST_RADIX / 2 + 1];                       \
        UNROLLED for (int j = 1; j <= (radix) / 2; j++) {                                            \
            sums[j] = (v)[j * (step)] + (v)[((radix) - j) * (step)];                                 \
            differences[j] = times_minus_i((v)[((radix) - j) * (step)] - (v)[j * (step)]);           \
            (v)[0] += sums[j];                                                                       \
        }                                                                                            \
        UNROLLED for (int i = 1; i <= (radix) / 2; i++) {                                            \
            Lanes cosines = leading, sines = 0;                                                      \
            int power = 0;                                                                           \
            UNROLLED for (int j = 1; j <= (radix) / 2; j++) {                                        \
                power += power + i < (radix) ? i : i - (radix);                                      \
                const bool is_low = power <= (radix) / 2;                                            \
                const Complex root = (roots)[(is_low ? power : (radix) - power) * (root_step)];      \
                cosines += sums[j] * root.x;                                                         \
                sines += differences[j] * (is_low ? root.y : -root.y);                               \
            }                                                                                        \
            (v)[i * (step)] = cosines + sines;                                                       \
            (v)[((radix) - i) * (step)] = cosines - sines;                                           \
        }                                                                                            \
    }

#define ROWS(radix) ((radix) % 4 == 0 ? 4 : (radix) % 2 == 0 ? 2 : (radix) % 3 == 0 ? 3 : (radix))
#define COLUMNS(radix) ((radix) / ROWS(radix))

// Of a constant radix that is simple, or the product of two simple ones.
#define BUTTERFLY(v, radix, roots)                                                       \
    {                                                                                    \
        Lanes grid[radix];                                                               \
        UNROLLED for (int column = 0; column < COLUMNS(radix); column++) {               \
            Lanes part[ROWS(radix) + 3];                                                 \
            UNROLLED for (int row = 0; row < ROWS(radix); row++)                         \
                part[row] = (v)[row * COLUMNS(radix) + column];                          \
            SIMPLE_BUTTERFLY(part, 1, ROWS(radix), roots, COLUMNS(radix))                \
            UNROLLED for (int row = 0; row < ROWS(radix); row++)                         \
                grid[column * ROWS(radix) + row] =                                       \
                    row * column == 0             ? part[row]                            \
                    : 4 * row * column == (radix) ? times_minus_i(part[row])             \
                                                  : times_root(part[row], (roots)[row * column]); \
        }                                                                                \
        UNROLLED for (int row = 0; row < ROWS(radix); row++) {                           \
            SIMPLE_BUTTERFLY(grid + row, ROWS(radix), COLUMNS(radix), roots, ROWS(radix)) \
            UNROLLED for (int column = 0; column < COLUMNS(radix); column++)             \
                (v)[column * ROWS(radix) + row] = grid[column * ROWS(radix) + row];      \
        }                                                                                \
    }
