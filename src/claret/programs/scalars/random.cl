// Random numbers as pure functions of a seed, the number of the draw and the element's position in it.

// Philox4x32-10, from Salmon and others, "Parallel Random Numbers: As Easy as 1, 2, 3". T is ulong.
static ulong2 philox_T(T position, T draw, T seed) {
    uint a = position, b = position >> 32, c = draw, d = draw >> 32, low_key = seed, high_key = seed >> 32;
#pragma unroll
    for (int turn = 0; turn < 10; turn++) {
        const ulong first = (ulong)0xD2511F53u * a, second = (ulong)0xCD9E8D57u * c;
        a = (uint)(second >> 32) ^ b ^ low_key;
        b = second;
        c = (uint)(first >> 32) ^ d ^ high_key;
        d = first;
        low_key += 0x9E3779B9u;
        high_key += 0xBB67AE85u;
    }
    return (ulong2)((ulong)b << 32 | a, (ulong)d << 32 | c);
}

// In [0, 1), from as many of the high bits as T holds exactly.
static T random_uniform_T(ulong bits) {
    return (sizeof(T) == 4 ? (T)(int)(bits >> 40) : (T)(long)(bits >> 11)) * (EPSILON / 2);
}

// Box and Muller's transform. The radius takes all 64 bits, so that the tails are not cut short.
static T random_normal_T(ulong2 bits) {
    const T radius = sqrt(-2 * log((T)(bits.x | 1) * 0x1p-64f));
    return radius * cospi(2 * random_uniform_T(bits.y));
}

// In [0, last]: the whole part of a 128-bit fraction of the range. The bias is below 2^-64. T is ulong.
static T random_integer_T(ulong2 bits, T last) {
    const T range = last + 1, low = bits.x * range;
    return range == 0 ? bits.x : mul_hi(bits.x, range) + (low + mul_hi(bits.y, range) < low);
}

// Distributions that need more than one number for an element. A stream is (position, draw, seed, 0), and
// counts in the top 24 bits of the draw. Every test is written so that NaN ends its loop. No loop
// returns from its middle: on llvmpipe, a work-item that did would see the next try of a neighbour.

static ulong2 random_bits_T(ulong4 *stream) {
    return philox_T(stream->x, stream->y + (stream->w++ << 40), stream->z);
}

// In (0, 1), with all 64 bits near zero, where a logarithm needs them.
static T random_open_T(ulong bits) {
    return min((T)(bits | 1) * 0x1p-64f, 1 - EPSILON / 2);
}

// Marsaglia and Tsang, "A Simple Method for Generating Gamma Variables". For a shape of at least 1.
static T random_gamma_T(ulong4 stream, T shape) {
    const T d = shape - (T)1 / 3, c = rsqrt(9 * d);
    T y = -1;
    while (y <= -1) {
        const T x = random_normal_T(random_bits_ulong(&stream)), u = random_open_T(random_bits_ulong(&stream).x);
        y = c * x;
        if (log(u) >= x * x / 2 + d * (3 * log1p(y) - y * (3 + y * (3 + y)))) y = -1;
    }
    return d * (1 + y) * (1 + y) * (1 + y);
}

// What log(k!) has over Stirling's formula for k + 1.
static T stirling_rest_T(T k) {
    const T m = k + 1;
    if (k < 10) return lgamma(m) - (k + 0.5f) * log(m) + m - log(2 * PI) / 2;
    return (1 - (1 - 2 / (7 * m * m)) / (30 * m * m)) / (12 * m);
}

// Hoermann's transformed rejection (PTRS), with the logarithm of the density in a form that does not cancel.
static T random_poisson_T(ulong4 stream, T mean) {
    if (!(mean >= 10 && isfinite(mean))) {
        T count = 0, time = -log(random_open_T(random_bits_ulong(&stream).x));
        for (; time < mean && count < 200; count++) time -= log(random_open_T(random_bits_ulong(&stream).x));
        return count;
    }
    const T b = 0.931f + 2.53f * sqrt(mean), a = 0.02483f * b - 0.059f;
    T found = -1;
    while (found < 0) {
        const ulong2 bits = random_bits_ulong(&stream);
        const T u = random_open_T(bits.x) - 0.5f, v = random_open_T(bits.y), edge = 0.5f - fabs(u);
        const T k = floor((2 * a / edge + b) * u + mean + 0.43f), above = k + 1 - mean;
        if (edge >= 0.07f && v <= 0.9277f - 3.6224f / (b - 2)) found = k;
        if (found >= 0 || k < 0 || (edge < 0.013f && v > edge)) continue;
        const T density = above - k * log1p(above / mean) - log(2 * PI * (k + 1)) / 2 - stirling_rest_T(k);
        if (!(log(v * (1.1239f + 1.1328f / (b - 3.4f)) / (a / (edge * edge) + b)) > density)) found = k;
    }
    return found;
}

// The same author's BTRS, for p up to a half. Rare successes are counted by the waits between them.
static T random_binomial_T(ulong4 stream, T n, T p) {
    if (!(p > 0 && isfinite(n))) return 0;
    if (n * p < 10) {
        T count = -1;
        for (T trials = 0; trials <= n; count++) {
            trials += max(ceil(log(random_open_T(random_bits_ulong(&stream).x)) / log1p(-p)), (T)1);
        }
        return max(count, (T)0);
    }
    const T spread = sqrt(n * p * (1 - p)), b = 1.15f + 2.53f * spread, mode = floor((n + 1) * p);
    const T a = 0.0248f * b + 0.01f * p - 0.0873f;
    T found = -1;
    while (found < 0) {
        const ulong2 bits = random_bits_ulong(&stream);
        const T u = random_open_T(bits.x) - 0.5f, v = random_open_T(bits.y), edge = 0.5f - fabs(u);
        const T k = floor((2 * a / edge + b) * u + n * p + 0.5f), above = k - mode;
        if (k <= n && edge >= 0.07f && v <= 0.92f - 4.2f / b) found = k;
        if (found >= 0 || k < 0 || k > n) continue;
        const T density = (mode + 0.5f) * (log1p(-above / (k + 1)) + log1p(-above / (n - mode + 1)))
            + (n + 1) * log1p(above / (n - k + 1)) + above * log(p / (1 - p) * (n - k + 1) / (k + 1))
            + stirling_rest_T(mode) + stirling_rest_T(n - mode) - stirling_rest_T(k) - stirling_rest_T(n - k);
        if (!(log(v * (2.83f + 5.1f / b) * spread / (a / (edge * edge) + b)) > density)) found = k;
    }
    return found;
}

// Walks out from the mode both ways, until the weights add up to `share`. Gives the place, and their sum.
static T2 hypergeometric_walk_T(T good, T bad, T count, T share) {
    const T mode = floor((count + 1) * (good + 1) / (good + bad + 2));
    T place = mode, total = 1, above = 1, below = 1;
    for (int step = 1; total <= share && above + below > EPSILON * EPSILON && step < 1 << 22; step++) {
        const T high = mode + step, low = mode - step;
        above *= (good - high + 1) * (count - high + 1) / (high * (bad - count + high));
        below *= (low + 1) * (bad - count + low + 1) / ((good - low) * (count - low));
        place = total + above > share ? high : low;
        total += above + below;
    }
    return (T2)(total > share ? place : mode, total);
}

static T random_hypergeometric_T(ulong4 stream, T good, T bad, T count) {
    const T total = hypergeometric_walk_T(good, bad, count, INFINITY).y;
    return hypergeometric_walk_T(good, bad, count, total * random_uniform_T(random_bits_ulong(&stream).x)).x;
}

// Devroye, "Non-Uniform Random Variate Generation", X.6.1. Results beyond 2^62 are drawn again.
static T random_zipf_T(ulong4 stream, T exponent) {
    const T e = exponent - 1, least = exp2(-62 * e);
    T found = 0;
    while (e > 0 && found == 0) {
        const ulong2 bits = random_bits_ulong(&stream);
        const T k = floor(pow(least + (1 - least) * random_open_T(bits.x), -1 / e));
        if (!(random_open_T(bits.y) * k * -expm1(-e * log1p(1 / k)) > -expm1(-e * LN2))) found = k;
    }
    return found;
}

// Around zero, by rejection: from a normal density, since |sin(x / 2)| >= |x| / pi, or from a uniform one.
static T random_vonmises_T(ulong4 stream, T kappa) {
    T found = INFINITY;
    while (fabs(found) > PI) {
        const ulong2 bits = random_bits_ulong(&stream);
        const T u = random_open_T(random_bits_ulong(&stream).x);
        const T angle =
            kappa > 1 ? random_normal_T(bits) * PI / 2 * rsqrt(kappa) : (2 * random_open_T(bits.x) - 1) * PI;
        const T sine = sin(angle / 2), line = kappa > 1 ? angle / PI : 0;
        if (!(log(u) > 2 * kappa * (line * line - sine * sine))) found = angle;
    }
    return found;
}
