// Searching in sorted data, where NaN comes last. `right` asks for the place after equal elements.

static long search_T(global const T *sorted, long length, T value, int right) {
    long low = 0;
    for (long high = length; low < high;) {
        const long middle = low + (high - low) / 2;
        const T earlier = right ? value : sorted[middle], later = right ? sorted[middle] : value;
        const int is_less = earlier < later || (later != later && earlier == earlier);
        if (is_less != right) low = middle + 1;
        else high = middle;
    }
    return low;
}

// A NaN in the imaginary part sorts after all numbers, one in the real part after that, and two last.
static int complex_sorts_before_T(T2 a, T2 b) {
    const int a_class = 2 * (a.x != a.x) + (a.y != a.y), b_class = 2 * (b.x != b.x) + (b.y != b.y);
    if (a_class != b_class) return a_class < b_class;
    return a.x < b.x || (!(a.x > b.x) && a.y < b.y);
}

static long complex_search_T(global const T2 *sorted, long length, T2 value, int right) {
    long low = 0;
    for (long high = length; low < high;) {
        const long middle = low + (high - low) / 2;
        const T2 earlier = right ? value : sorted[middle], later = right ? sorted[middle] : value;
        if (complex_sorts_before_T(earlier, later) != right) low = middle + 1;
        else high = middle;
    }
    return low;
}

// The bits of a float as an integer that rises with it. T is the signed integer of its size.
static T float_order_T(T bits) {
    const T magnitude = bits & (T)(~(WORD)0 >> 1);
    return bits < 0 ? -magnitude : magnitude;
}

// The bin of `value` among evenly spaced edges, or -1. The last bin includes its right edge.
static int even_bin_T(global const T *edges, int bins, T value) {
    if (!(value >= edges[0] && value <= edges[bins])) return -1;
    int bin = clamp(convert_int_sat((value - edges[0]) / (edges[bins] - edges[0]) * bins), 0, bins - 1);
    while (value < edges[bin]) bin--;
    while (bin < bins - 1 && value >= edges[bin + 1]) bin++;
    return bin;
}

// Linear interpolation through (xs, ys), where xs rises. Those before `low` are below x, and those from `high` above.
static T interpolate_T(global const T *xs, global const T *ys, long length, long low, long high, T x, T left, T right) {
    if (x != x && length > 1) return x;
    if (x < xs[0]) return left;
    if (x > xs[length - 1]) return right;
    long i = max(low - 1, 0L);
    for (long span = high - i; span > 1; span -= span / 2) i += xs[i + span / 2] <= x ? span / 2 : 0;
    if (i == length - 1 || xs[i] == x) return ys[i];
    const T slope = (ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i]);
    T y = slope * (x - xs[i]) + ys[i];
    // An infinity at one end need not spoil the line from the other.
    if (y != y) y = slope * (x - xs[i + 1]) + ys[i + 1];
    return y != y && ys[i] == ys[i + 1] ? ys[i] : y;
}
