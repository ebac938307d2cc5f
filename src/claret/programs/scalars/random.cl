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
