// Operations on real floating-point numbers that OpenCL C lacks.

// Where the macro is set, a plain cast to or from long is a call, which keeps a loop from being vectorised.
static T real_from_long_T(long a) {
#ifdef CLARET_LONG_CASTS_ARE_CALLS
    // A float would be rounded twice, so the bits that a double drops are gathered in the lowest that it keeps.
    if (sizeof(T) == 4 && (a >= 1L << 53 || a < -(1L << 53))) a = (a | ((a & 0x7ff) + 0x7ff)) & ~0x7ffL;
    return (double)(int)(a >> 32) * 0x1p32 + (double)(uint)a;
#else
    return a;
#endif
}

static long real_to_long_T(T a) {
#ifdef CLARET_LONG_CASTS_ARE_CALLS
    const long bits = as_long((double)a), exponent = (bits >> 52 & 0x7ff) - 1023;
    const long size = exponent < 0 ? 0 : ((ulong)bits << 11 | 1UL << 63) >> (63 - exponent);
    return exponent > 62 ? LONG_MIN : bits < 0 ? -size : size;
#else
    return a;
#endif
}

// A power of two by which numbers up to `largest` can be scaled, so that their squares neither overflow nor vanish.
static T real_scale_for_squares_T(T largest) {
    // 2^32 and 2^80 for floats; 2^256 and 2^640 for doubles, whose literals not every device accepts.
    const T limit = sizeof(T) == 4 ? 0x1p32f : (T)0x1p64f * 0x1p64f * 0x1p64f * 0x1p64f;
    const T factor = limit * limit * (sizeof(T) == 4 ? 0x1p16f : (T)0x1p64f * 0x1p64f);
    return largest > limit ? 1 / factor : largest < 1 / limit ? factor : 1;
}

// Unlike `hypot`, a compiler can vectorise it.
static T real_length_T(T a, T b) {
    const T x = fabs(a), y = fabs(b), scale = real_scale_for_squares_T(x > y ? x : y);
    const T length = sqrt(x * scale * (x * scale) + y * scale * (y * scale)) / scale;
    return x == INFINITY || y == INFINITY ? INFINITY : length;
}

static T real_remainder_T(T a, T b) {
    // Most periodic coordinates are less than one period off, where a difference is exact and far cheaper.
    const T size = fabs(a), period = fabs(b);
    const T rest = size < period ? a : size < 2 * period ? a - copysign(b, a) : fmod(a, b);
    if (rest == 0) return copysign((T)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

// Built on the exact remainder, since a / b may round up to a whole number.
static T real_floor_divide_T(T a, T b) {
    if (b == 0 || isinf(a) || isinf(b)) return a / b;
    const T rest = fmod(a, b);
    const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0) return copysign((T)0, a / b);
    const T below = floor(quotient);
    return quotient - below > 0.5f ? below + 1 : below;
}

static T real_logaddexp_T(T a, T b) {
    if (a == b) return a + LN2;
    const T difference = a - b;
    return (difference > 0 ? a : b) + log1p(exp(-fabs(difference)));
}

static T real_logaddexp2_T(T a, T b) {
    if (a == b) return a + 1;
    const T difference = a - b;
    return (difference > 0 ? a : b) + log1p(exp2(-fabs(difference))) / LN2;
}

static int real_exponent_T(T a) {
    return a == 0 || !isfinite(a) ? 0 : ilogb(a) + 1;
}

// The modified Bessel function of order 0: by its power series, and far out by the asymptotic one.
static T real_i0_T(T x) {
    const T a = fabs(x);
    T sum = 1, term = 1;
    for (int k = 1; term > sum * EPSILON / 4 && k < 100; k++) {
        term *= a < 25 ? a * a / (4 * k * k) : (2 * k - 1) * (2 * k - 1) / (8 * k * a);
        sum += term;
    }
    return a < 25 ? sum : isinf(a) ? a : exp(a / 2) * (sum / sqrt(2 * PI * a)) * exp(a / 2);
}

// Of two numbers that are each a mantissa and a binary exponent, so that it cannot overflow or underflow.
static T2 real_scaled_product_T(T2 a, T2 b) {
    const T plain = a.x * b.x;
    if (fabs(plain) > 0x1p-60f && fabs(plain) < 0x1p60f) return (T2)(plain, a.y + b.y);
    const int of_a = real_exponent_T(a.x), of_b = real_exponent_T(b.x);
    return (T2)(ldexp(a.x, -of_a) * ldexp(b.x, -of_b), a.y + b.y + (of_a + of_b));
}
