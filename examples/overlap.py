"""One queue moves chunks while another computes. Claret orders the commands that share memory."""

import numpy as np

import claret as cl

program = cl.Program("""
kernel void wave(global float *values) {
    values[get_global_id(0)] = sin(values[get_global_id(0)]);
}""")

chunks, length = 8, 1 << 18
# A GPU copies pinned memory without the host's help, which is what lets transfers overlap.
inputs, outputs = cl.pinned_empty((2, chunks, length), np.float32)
inputs[:] = np.random.default_rng(0).random(inputs.shape)

moving, computing = cl.Queue(), cl.Queue()
buffers = [cl.Buffer.empty(length, np.float32) for _ in range(2)]

buffers[0].write_async(inputs[0], queue=moving)
for index in range(chunks):
    current, following = buffers[index % 2], buffers[(index + 1) % 2]
    program.wave.over(length, queue=computing)(current)
    if index + 1 < chunks:
        following.write_async(inputs[index + 1], queue=moving)
    current.read_async(outputs[index], queue=moving)
moving.finish()

print("The largest error is", np.abs(outputs - np.sin(inputs)).max())
