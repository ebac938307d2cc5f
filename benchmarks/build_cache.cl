/* A small particle simulation, with the typedefs and structs that real programs have. */
typedef float real;
typedef float3 vector;
typedef struct { vector position, velocity; real mass; } Body;
typedef struct { real step, softening, box; uint count; } Parameters;

vector pull(Body on, Body from, real softening) {
    vector between = from.position - on.position;
    real inverse = rsqrt(dot(between, between) + softening);
    return between * (from.mass * inverse * inverse * inverse);
}

kernel void kick(global Body *bodies, local Body *tile, Parameters p) {
    Body own = bodies[get_global_id(0)];
    vector force = 0;
    for (uint start = 0; start < p.count; start += get_local_size(0)) {
        tile[get_local_id(0)] = bodies[start + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < get_local_size(0); i++) force += pull(own, tile[i], p.softening);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    bodies[get_global_id(0)].velocity += force * p.step;
}

kernel void drift(global Body *bodies, Parameters p) {
    global Body *body = bodies + get_global_id(0);
    body->position = remainder(body->position + body->velocity * p.step, (vector)p.box);
}

kernel void thermal_speeds(global real *speeds, real temperature) {
    real uniform = (get_global_id(0) + 0.5f) / get_global_size(0);
    speeds[get_global_id(0)] = sqrt(-2 * temperature * log(uniform)) * cospi(2 * uniform);
}
