"""Heat spreads from a hot square. A profile shows where the time went."""

import numpy as np

import claret as cl

program = cl.Program("""
kernel void step(global float *next, global const float *now, float rate) {
    size_t width = get_global_size(0) + 2, i = get_global_id(1) * width + get_global_id(0);
    next[i] = now[i] + rate * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
}""")

plate = np.zeros((258, 258), np.float32)
plate[100:150, 100:150] = 100

with cl.profile() as profile:
    now, spare = cl.Buffer(plate), cl.Buffer(plate)
    # The offset leaves out the border, which stays cold.
    step = program.step.over((256, 256), offset=(1, 1))
    for _ in range(200):
        step(spare, now, rate=0.2)
        now, spare = spare, now
    result = now.read()

print(profile)
profile.save("heat.json")
print(f"The hottest point is now {result.max():.2f}. Open heat.json in Perfetto for a timeline.")
