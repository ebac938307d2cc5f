// Integer operations with NumPy's results. Dividing by zero, or the lowest integer by -1, would stop the
// process on a CPU, so those divisors never reach the division.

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
