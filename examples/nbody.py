"""Bodies that attract each other. The struct's dtype, padding and all, comes from the device's compiler."""

import numpy as np

import claret as cl

program = cl.Program("""
typedef struct { float3 position, velocity; float mass; } Body;

kernel void advance(global Body *next, global const Body *now, float dt) {
    Body body = now[get_global_id(0)];
    for (size_t other = 0; other < get_global_size(0); other++) {
        float3 apart = now[other].position - body.position;
        float nearness = rsqrt(dot(apart, apart) + 0.01f);
        body.velocity += dt * now[other].mass * nearness * nearness * nearness * apart;
    }
    body.position += dt * body.velocity;
    next[get_global_id(0)] = body;
}""")

random = np.random.default_rng(0)
bodies = np.zeros(512, program.dtype("Body"))
bodies["position"] = random.normal(size=(len(bodies), 3))
bodies["mass"] = random.uniform(0.001, 0.003, len(bodies))

now, spare = cl.Buffer(bodies), cl.Buffer(bodies)
for _ in range(20):
    program.advance.over(len(bodies))(spare, now, dt=0.01)
    now, spare = spare, now

result = now.read()
print("The total momentum stays zero:", result["mass"] @ result["velocity"])
