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
