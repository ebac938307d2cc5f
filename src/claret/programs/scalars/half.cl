// A float16 is held as the ushort with its bits, and computed with as a float, as in NumPy. Loading and storing
// it are core OpenCL, so no device needs cl_khr_fp16.

// T is ushort.
static float from_half_T(T bits) {
    return vload_half(0, (const half *)&bits);
}

static ushort to_half_T(T value) {
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}

// T is ushort.
static T half_nextafter_T(T a, T b) {
    const float x = from_half_T(a), y = from_half_T(b);
    if (x != x || y != y) return 0x7e00;
    if (x == y) return a;
    if (x == 0) return (b & 0x8000) + 1;
    return (x < y) == (x > 0) ? a + 1 : a - 1;
}

// T is ushort. Unlike the wider floats', NumPy's spacing of a float16 is towards plus infinity.
static T half_spacing_T(T a) {
    const float x = from_half_T(a);
    return to_half_float(isinf(x) ? NAN : from_half_T(half_nextafter_T(a, 0x7c00)) - x);
}
