"""A driven membrane, in 2,000 small steps. Under `cl.record` the Python of the step runs once."""

import time

import numpy as np

import claret as cl
import claret.array as xp


def step(now, before, t):
    around = xp.roll(now, 1, 0) + xp.roll(now, -1, 0) + xp.roll(now, 1, 1) + xp.roll(now, -1, 1)
    new = 1.995 * now - 0.995 * before + 0.2 * (around - 4 * now)
    new[32, 32] = np.sin(0.3 * t)
    return new, now


for name, function in (("plain", step), ("recorded", cl.record(step))):
    now, before = function(xp.zeros((64, 64), np.float32), xp.zeros((64, 64), np.float32), 0.0)
    start = time.perf_counter()
    for t in range(1, 2000):
        now, before = function(now, before, float(t))
    print(f"{name}: the energy is {float((now**2).sum()):.3f} after {time.perf_counter() - start:.2f} s")
