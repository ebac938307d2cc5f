"""A matrix product in tiles, which a work-group keeps in local memory."""

import numpy as np

import claret as cl
import claret.array as xp

TILE = 16


@cl.kernel
def matmul(c, a, b):
    (n, inner), m = a.shape, b.shape[1]
    for top, left in cl.groups(range(0, n, TILE), range(0, m, TILE)):
        a_tile = cl.scratch((TILE, TILE), a.dtype)
        b_tile = cl.scratch((TILE, TILE), b.dtype)
        sums = cl.scratch((TILE, TILE), c.dtype)
        for start in range(0, inner, TILE):
            for y, x in cl.grid(TILE, TILE):
                a_tile[y, x] = a[top + y, start + x] if top + y < n and start + x < inner else 0
                b_tile[y, x] = b[start + y, left + x] if start + y < inner and left + x < m else 0
            for y, x in cl.grid(TILE, TILE):
                for k in range(TILE):
                    sums[y, x] += a_tile[y, k] * b_tile[k, x]
        for y, x in cl.grid(TILE, TILE):
            if top + y < n and left + x < m:
                c[top + y, left + x] = sums[y, x]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    a, b = rng.random((300, 200), np.float32), rng.random((200, 250), np.float32)
    c = xp.empty((300, 250), dtype=xp.float32)
    matmul(c, xp.asarray(a), xp.asarray(b))
    print("Largest difference from NumPy:", np.abs(np.asarray(c) - a @ b).max())
