// Complex functions, with the branch cuts, signed zeros and infinities of the Array API standard.
// The inverse trigonometric ones follow Kahan's "Branch Cuts for Complex Elementary Functions".

static T2 complex_multiply_T(T2 a, T2 b) {
    return (T2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Smith's method: the denominator is never squared, so it cannot overflow.
static T2 complex_divide_T(T2 a, T2 b) {
    if (b.x == 0 && b.y == 0) return a / fabs(b.x);
    if (fabs(b.x) >= fabs(b.y)) {
        const T ratio = b.y / b.x;
        return (T2)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
    }
    const T ratio = b.x / b.y;
    return (T2)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.y + b.x * ratio);
}

static int complex_isnan_T(T2 z) {
    return z.x != z.x || z.y != z.y;
}

// By the real parts, then the imaginary ones.
static int complex_less_T(T2 a, T2 b) {
    return (a.x < b.x && a.y == a.y && b.y == b.y) || (a.x == b.x && a.y < b.y);
}

static int complex_equal_T(T2 a, T2 b) {
    return a.x == b.x && a.y == b.y;
}

static T2 complex_sign_T(T2 z) {
    if (complex_isnan_T(z)) return (T2)(NAN, NAN);
    if (z.x == 0 && z.y == 0) return (T2)(0, 0);
    if (isinf(z.x) && !isinf(z.y)) return (T2)(copysign((T)1, z.x), 0);
    if (isinf(z.y) && !isinf(z.x)) return (T2)(0, copysign((T)1, z.y));
    if (fmax(fabs(z.x), fabs(z.y)) > LARGEST / 2) z *= (T)0.5f;
    return z / hypot(z.x, z.y);
}

static T2 complex_sqrt_T(T2 z) {
    if (isinf(z.y)) return (T2)(INFINITY, z.y);
    if (isinf(z.x)) {
        const T other = isnan(z.y) ? z.y : 0;
        return z.x > 0 ? (T2)(z.x, copysign(other, z.y)) : (T2)(other, copysign(z.x, z.y));
    }
    if (z.x == 0 && z.y == 0) return (T2)(0, z.y);
    const T size = fmax(fabs(z.x), fabs(z.y));
    const T scale = size > LARGEST / 4 ? 0.5f : size < SMALLEST / EPSILON ? 0x1p30f : 1;
    const T2 scaled = z * (scale * scale);
    const T large = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / scale;
    const T small = fabs(z.y) / (2 * large);
    return z.x >= 0 ? (T2)(large, copysign(small, z.y)) : (T2)(small, copysign(large, z.y));
}

static T complex_log_abs_T(T2 z) {
    if (isinf(z.x) || isinf(z.y)) return INFINITY;
    if (complex_isnan_T(z)) return NAN;
    const T large = fmax(fabs(z.x), fabs(z.y)), small = fmin(fabs(z.x), fabs(z.y));
    if (large > 0.5f && large < 2) return log1p((large - 1) * (large + 1) + small * small) / 2;
    const T scale = large > LARGEST / 2 ? 0.5f : 1;
    return log(hypot(large * scale, small * scale)) + (scale == 1 ? 0 : LN2);
}

static T2 complex_log_T(T2 z) {
    return (T2)(complex_log_abs_T(z), atan2(z.y, z.x));
}

static T2 complex_log1p_T(T2 z) {
    if (fabs(z.x) < 0.5f && fabs(z.y) < 0.5f) {
        return (T2)(log1p(z.x * (2 + z.x) + z.y * z.y) / 2, atan2(z.y, 1 + z.x));
    }
    return complex_log_T((T2)(1 + z.x, z.y));
}

static T2 complex_exp_T(T2 z) {
    if (z.y == 0) return (T2)(exp(z.x), z.y);
    if (isinf(z.x) && !isfinite(z.y)) return z.x > 0 ? (T2)(z.x, NAN) : (T2)(0, 0);
    const T2 turn = (T2)(cos(z.y), sin(z.y));
    // In two factors, since the product can be finite where exp is not.
    const T factor = exp(z.x > 80 ? z.x / 2 : z.x);
    return z.x > 80 ? turn * factor * factor : turn * factor;
}

static T2 complex_expm1_T(T2 z) {
    if (z.y == 0) return (T2)(z.x == 0 ? 0 : expm1(z.x), z.y);
    if (!(fabs(z.x) < 1)) return complex_exp_T(z) - (T2)(1, 0);
    const T half_sine = sin(z.y / 2);
    return (T2)(expm1(z.x) * cos(z.y) - 2 * half_sine * half_sine, exp(z.x) * sin(z.y));
}

static T2 complex_pow_T(T2 a, T2 b) {
    if (b.x == 0 && b.y == 0) return (T2)(1, 0);
    if (a.x == 0 && a.y == 0) return b.x > 0 ? (T2)(0, 0) : (T2)(NAN, NAN);
    if (b.y != 0 || b.x != trunc(b.x) || fabs(b.x) >= 100) {
        return complex_exp_T(complex_multiply_T(b, complex_log_T(a)));
    }
    int bits = fabs(b.x);
    for (; (bits & 1) == 0; bits >>= 1) a = complex_multiply_T(a, a);
    T2 power = a;
    while (bits >>= 1) {
        a = complex_multiply_T(a, a);
        if (bits & 1) power = complex_multiply_T(power, a);
    }
    return b.x < 0 ? complex_divide_T((T2)(1, 0), power) : power;
}

// (p sinh(x), q cosh(x)), finite wherever the products are.
static T2 complex_hyperbolic_T(T x, T p, T q) {
    if (fabs(x) < 40) return (T2)(p * sinh(x), q * cosh(x));
    const T factor = exp(fabs(x) / 2);
    return (T2)(x < 0 ? -p : p, q) * (factor / 2) * factor;
}

static T2 complex_sinh_T(T2 z) {
    if (z.y == 0) return (T2)(sinh(z.x), z.y);
    if (!isfinite(z.y) && (z.x == 0 || isinf(z.x))) return (T2)(z.x, NAN);
    return complex_hyperbolic_T(z.x, cos(z.y), sin(z.y));
}

static T2 complex_cosh_T(T2 z) {
    if (z.y == 0) return (T2)(cosh(z.x), signbit(z.x) ? -z.y : z.y);
    if (!isfinite(z.y) && z.x == 0) return (T2)(NAN, 0);
    if (!isfinite(z.y) && isinf(z.x)) return (T2)(INFINITY, NAN);
    return complex_hyperbolic_T(z.x, sin(z.y), cos(z.y)).yx;
}

static T2 complex_tanh_T(T2 z) {
    if (z.y == 0) return (T2)(tanh(z.x), z.y);
    if (isinf(z.x)) return (T2)(copysign((T)1, z.x), copysign((T)0, z.y));
    if (!isfinite(z.y)) return (T2)(z.x == 0 ? z.x : NAN, NAN);
    if (fabs(z.x) > 20) return (T2)(copysign((T)1, z.x), 4 * sin(z.y) * cos(z.y) * exp(-2 * fabs(z.x)));
    const T tangent = tan(z.y), secant_squared = 1 + tangent * tangent, sine = sinh(z.x);
    return (T2)(secant_squared * sqrt(1 + sine * sine) * sine, tangent) / (1 + secant_squared * sine * sine);
}

// Whether 1 is lost in rounding beside z squared.
static int complex_is_far_T(T2 z) {
    return fabs(z.x) > 1 / EPSILON || fabs(z.y) > 1 / EPSILON;
}

static T2 complex_asin_T(T2 z) {
    if (complex_is_far_T(z)) return (T2)(atan2(z.x, fabs(z.y)), copysign(complex_log_abs_T(z) + LN2, z.y));
    if (z.x == 0) return (T2)(z.x, asinh(z.y));
    const T2 below = complex_sqrt_T((T2)(1 - z.x, -z.y)), above = complex_sqrt_T((T2)(1 + z.x, z.y));
    const T size = asinh(below.x * above.y - below.y * above.x);
    return (T2)(atan2(z.x, below.x * above.x - below.y * above.y), copysign(size, z.y));
}

static T2 complex_acos_T(T2 z) {
    if (complex_is_far_T(z)) return (T2)(atan2(fabs(z.y), z.x), copysign(complex_log_abs_T(z) + LN2, -z.y));
    if (z.x == 0) return (T2)(PI / 2, -asinh(z.y));
    const T2 below = complex_sqrt_T((T2)(1 - z.x, -z.y)), above = complex_sqrt_T((T2)(1 + z.x, z.y));
    const T size = asinh(above.x * below.y - above.y * below.x);
    return (T2)(2 * atan2(below.x, above.x), copysign(size, -z.y));
}

static T2 complex_acosh_T(T2 z) {
    const T2 angle = complex_acos_T(z);
    return (T2)(fabs(angle.y), copysign(angle.x, z.y));
}

static T2 complex_atanh_T(T2 z) {
    if (z.x == 0) return (T2)(z.x, atan(z.y));
    if (complex_is_far_T(z)) {
        const T size = hypot(z.x / 2, z.y / 2);
        const T real = isinf(z.x) || isinf(z.y) ? copysign((T)0, z.x) : z.x / 4 / size / size;
        return (T2)(real, isnan(z.y) || isnan(real) ? NAN : copysign(PI / 2, z.y));
    }
    const T x = fabs(z.x), gap = 1 - x;
    const int is_at_pole = gap == 0 && fabs(z.y) < EPSILON;
    const T real = is_at_pole ? (LN2 - log(fabs(z.y))) / 2 : log1p(4 * x / (gap * gap + z.y * z.y)) / 4;
    return (T2)(copysign(real, z.x), atan2(2 * z.y, gap * (1 + x) - z.y * z.y) / 2);
}

static T2 complex_times_i_T(T2 z) {
    return (T2)(-z.y, z.x);
}
