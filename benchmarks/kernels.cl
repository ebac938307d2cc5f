// The kernels of examples/kernels, as one would write them in OpenCL C: 32-bit indices, and no checks.

kernel void mandelbrot(
    global int *counts, global const float *xs, global const float *ys, int width, int height, int limit
) {
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height) return;
    const float cx = xs[column], cy = ys[row];
    float x = 0, y = 0;
    int n = 0;
    for (; n < limit && x * x + y * y <= 4; n++) {
        const float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    counts[row * width + column] = n;
}

kernel void smooth(global float *out, global const float *u, int n, int m, float weight) {
    const int j = get_global_id(0) + 1, i = get_global_id(1) + 1, at = i * m + j;
    if (i < n - 1 && j < m - 1)
        out[at] = u[at] + weight * (u[at - m] + u[at + m] + u[at - 1] + u[at + 1] - 4 * u[at]);
}

kernel void histogram(global int *counts, global const float *values, int n, int bins, float low, float high) {
    const int i = get_global_id(0);
    if (i < n && low <= values[i] && values[i] < high)
        atomic_inc(&counts[min((int)((values[i] - low) * (bins / (high - low))), bins - 1)]);
}

#define SIDE 16

__attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
kernel void matmul(global float *c, global const float *a, global const float *b, int n, int inner, int m) {
    local float a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
    const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < inner; start += SIDE) {
        a_tile[y][x] = row < n && start + x < inner ? a[row * inner + start + x] : 0;
        b_tile[y][x] = start + y < inner && column < m ? b[(start + y) * m + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < SIDE; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < m) c[row * m + column] = sum;
}

#define TILE 128

__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void accelerations(global float *out, global const float4 *bodies, int n) {
    local float4 tile[TILE];
    const int i = get_global_id(0), t = get_local_id(0);
    const float4 own = bodies[min(i, n - 1)];
    float3 pull = 0;
    for (int start = 0; start < n; start += TILE) {
        tile[t] = start + t < n ? bodies[start + t] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int other = 0; other < TILE; other++) {
            const float3 d = tile[other].xyz - own.xyz;
            const float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            pull += tile[other].w * inverse * inverse * inverse * d;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) vstore3(pull, i, out);
}

kernel void sparse_product(
    global float *y, global const int *starts, global const int *columns, global const float *values,
    global const float *x, int n
) {
    const int i = get_global_id(0);
    if (i >= n) return;
    float total = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) total += values[k] * x[columns[k]];
    y[i] = total;
}

kernel void align(
    global int *scores, global const uchar *a, global const uchar *b, int width, int diagonal, int first, int last
) {
    const int i = first + get_global_id(0), j = diagonal - i, at = i * width + j;
    if (i > last) return;
    const int paired = scores[at - width - 1] + (a[i - 1] == b[j - 1] ? 2 : -1);
    scores[at] = max(max(0, paired), max(scores[at - width], scores[at - 1]) - 2);
}

typedef struct { float centre[3], radius, colour[3], mirror; } Sphere;

static float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static int nearest(global const Sphere *spheres, int count, float3 origin, float3 direction, float *distance) {
    int found = -1;
    *distance = INFINITY;
    for (int k = 0; k < count; k++) {
        const float3 offset = origin - vload3(0, spheres[k].centre);
        const float b = inner(offset, direction);
        const float discriminant = b * b - inner(offset, offset) + spheres[k].radius * spheres[k].radius;
        if (discriminant > 0) {
            const float t = -b - sqrt(discriminant);
            if (0.01f < t && t < *distance) {
                found = k;
                *distance = t;
            }
        }
    }
    return found;
}

kernel void render(global uchar *picture, global const Sphere *spheres, int count, int width, int height) {
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height) return;
    const float3 sun = (float3)(0.48f, 0.8f, -0.36f), sky = (float3)(0.6f, 0.75f, 1);
    float3 origin = 0, light = 0;
    float3 direction = (float3)((column - width / 2.0f) / height, (height / 2.0f - row) / height, 1);
    direction *= rsqrt(inner(direction, direction));
    float weight = 1, distance;
    for (int bounce = 0; bounce < 4; bounce++) {
        const int k = nearest(spheres, count, origin, direction, &distance);
        if (k < 0) {
            light += weight * sky;
            break;
        }
        origin += distance * direction;
        float3 normal = origin - vload3(0, spheres[k].centre);
        normal *= rsqrt(inner(normal, normal));
        const bool is_lit = nearest(spheres, count, origin, sun, &distance) < 0;
        const float brightness = 0.15f + (is_lit ? 0.85f * fmax(inner(normal, sun), 0) : 0);
        light += weight * (1 - spheres[k].mirror) * brightness * vload3(0, spheres[k].colour);
        weight *= spheres[k].mirror;
        direction -= 2 * inner(direction, normal) * normal;
    }
    vstore3(convert_uchar3(255 * fmin(light, 1)), row * width + column, picture);
}

kernel void axpy(global float *z, global const float *x, global const float *y, float a, int n) {
    const int i = get_global_id(0);
    if (i < n) z[i] = a * x[i] + y[i];
}
