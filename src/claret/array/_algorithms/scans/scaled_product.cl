// Products that keep their binary exponent apart, so that no grouping of the factors overflows or underflows.
// A value is a mantissa, real or complex, and then the exponent.

#if SCAN_IS_COMPLEX
#define SCAN_MANTISSA(value) (value).xy
#define SCAN_EXPONENT(value) (value).z
#define SCAN_SHIFT int2  // Oclgrind gets ldexp of a vector with one exponent wrong.
#define SCAN_SIZE(mantissa) fmax(fabs((mantissa).x), fabs((mantissa).y))
#else
#define SCAN_MANTISSA(value) (value).x
#define SCAN_EXPONENT(value) (value).y
#define SCAN_SHIFT int
#define SCAN_SIZE(mantissa) fabs(mantissa)
#endif

SCAN_VALUE scan_scaled(SCAN_TARGET mantissa, SCAN_REAL exponent)
{
    const SCAN_REAL size = SCAN_SIZE(mantissa);
    if ((size > 0x1p30f && isfinite(size)) || (size < 0x1p-30f && size > 0)) {
        const int shift = ilogb(size);
        mantissa = ldexp(mantissa, (SCAN_SHIFT)(-shift));
        exponent += shift;
    }
    SCAN_VALUE value = 0;
    SCAN_MANTISSA(value) = mantissa;
    SCAN_EXPONENT(value) = exponent;
    return value;
}

SCAN_TARGET scan_finish(SCAN_VALUE value)
{
    const int exponent = clamp(SCAN_EXPONENT(value), (SCAN_REAL)-4096, (SCAN_REAL)4096);
    return exponent ? ldexp(SCAN_MANTISSA(value), (SCAN_SHIFT)exponent) : SCAN_MANTISSA(value);
}

SCAN_VALUE scan_scaled_combine(SCAN_VALUE a, SCAN_VALUE b)
{
    return scan_scaled(scan_combine(SCAN_MANTISSA(a), SCAN_MANTISSA(b)), SCAN_EXPONENT(a) + SCAN_EXPONENT(b));
}

#define scan_cast(x) scan_scaled(scan_cast(x), 0)
#define scan_identity() scan_scaled(scan_identity(), 0)
#define scan_combine scan_scaled_combine
