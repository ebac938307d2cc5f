"""Gravity between all pairs of bodies. Each work-group loads a tile of them at a time."""

import numpy as np

import claret as cl
import claret.array as xp

TILE = 128
SOFTENING = 0.01


@cl.kernel
def accelerations(out, bodies):
    """`bodies` has a row of x, y, z and mass for each."""
    n = len(bodies)
    for first in cl.groups(range(0, n, TILE)):
        tile = cl.scratch((TILE, 4), bodies.dtype)
        pull = cl.scratch((TILE, 3), bodies.dtype)
        for start in range(0, n, TILE):
            for t in cl.grid(TILE):
                for k in range(4):
                    tile[t, k] = bodies[start + t, k] if start + t < n else 0
            for t in cl.grid(TILE):
                i = min(first + t, n - 1)
                x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
                for other in range(TILE):
                    dx, dy, dz = tile[other, 0] - x, tile[other, 1] - y, tile[other, 2] - z
                    strength = tile[other, 3] * (dx * dx + dy * dy + dz * dz + SOFTENING) ** -1.5
                    pull[t, 0] += strength * dx
                    pull[t, 1] += strength * dy
                    pull[t, 2] += strength * dz
        for t in cl.grid(TILE):
            if first + t < n:
                out[first + t] = pull[t, 0], pull[t, 1], pull[t, 2]


if __name__ == "__main__":
    start = np.random.default_rng(0).random((1000, 4), np.float32) * np.float32([1, 1, 1, 0.001])
    bodies = xp.asarray(start)
    velocity, pull = xp.zeros((1000, 3), dtype=xp.float32), xp.empty((1000, 3), dtype=xp.float32)
    for _ in range(20):
        accelerations(pull, bodies)
        velocity += 0.01 * pull
        bodies[:, :3] += 0.01 * velocity
    print("Total momentum:", (velocity * bodies[:, 3:]).sum(axis=0))
