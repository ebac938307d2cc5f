// A fused multiply-add rounds once, so devices would disagree along the edge of the set.
#pragma OPENCL FP_CONTRACT OFF

// The steps that each point takes to leave the circle of radius 2, or `limit` if it stays.
kernel void escape(global int *counts, real left, real top, real spacing, int width, int first_row, int rows, int limit)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= rows) return;
    real cx = left + column * spacing, cy = top - (first_row + row) * spacing;
    real x = 0, y = 0;
    int count = 0;
    for (; count < limit && x * x + y * y <= 4; count++) {
        real next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    counts[(size_t)row * width + column] = count;
}
