// Integer operations with NumPy's results. Dividing by zero, or the lowest integer by -1, would stop the
// process on a CPU, so those divisors never reach the division.

// T is long. Where the macro is set, the result of a plain cast would compare wrongly with a constant.
static T widen_T(int a) {
#ifdef CLARET_WIDENED_INTS_COMPARE_WRONGLY
    return upsample(a >> 31, (uint)a);
#else
    return a;
#endif
}

static T signed_floor_divide_T(T a, T b) {
    if (b == 0) return 0;
    if (b == -1) return -(WORD)a;
    const T quotient = a / b;
    return quotient - (a % b != 0 && (a < 0) != (b < 0));
}

static T signed_fmod_T(T a, T b) {
    return a % (b == 0 || b == -1 ? 1 : b);
}

static T signed_remainder_T(T a, T b) {
    const T rest = signed_fmod_T(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// A negative exponent gives the quotient 1 / a^-b, truncated.
static T integer_pow_T(T a, T b) {
    if (b < 0) return a == 1 || a == -1 ? (b & 1 ? a : 1) : 0;
    WORD power = 1;
    for (WORD base = a, bits = b; bits != 0; bits >>= 1, base *= base) {
        if (bits & 1) power *= base;
    }
    return power;
}

static WORD integer_gcd_T(T a, T b) {
    WORD larger = abs(a), smaller = abs(b);
    while (smaller != 0) {
        const WORD rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return larger;
}

static WORD integer_lcm_T(T a, T b) {
    return abs(a) / max(integer_gcd_T(a, b), (WORD)1) * abs(b);
}

// The sign of a - b, exactly, or NaN. T is long or ulong.
static float compare_single_T(T a, float b) {
    if ((float)a != b) return (float)a - b;
    if (b >= ((T)-1 < 0 ? 0x1p63f : 0x1p64f)) return -1;
    const T whole = b;
    return (a > whole) - (a < whole);
}

// The same for the bits of a float64, on a device that has no such type.
static float compare_double_T(T a, ulong bits) {
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    const float sign = bits >> 63 ? -1 : 1;
    if (bits << 1 == 0) return a;
    if (exponent > 63) return exponent == 1024 && bits << 12 ? NAN : -sign;
    if (a == 0 || (a < 0) != (sign < 0)) return -sign;
    if (exponent < 0) return sign;
    const ulong digits = bits << 11 | 1UL << 63, whole = digits >> (63 - exponent);
    return abs(a) > whole ? sign : abs(a) < whole || whole << (63 - exponent) != digits ? -sign : 0;
}
