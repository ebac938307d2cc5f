// Operations on real floating-point numbers that OpenCL C lacks.

static T real_remainder_T(T a, T b) {
    const T rest = fmod(a, b);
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
