"""One kernel for each thing that `cl.kernel` writes differently. Each takes a vector, and returns an array."""

import math

import numpy as np

import claret as cl


@cl.kernel
def stencil(x):
    u = x.reshape(-1, 25)
    out = u.copy()
    for i, j in cl.grid(range(1, len(u) - 1), range(1, 24)):
        out[i, j] = (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]) * 2 - u[i, j]
    return out


@cl.kernel
def orbits(x):
    out = x.copy()
    for i in cl.grid(len(x)):
        z, seen = x[i] * (0.03125 + 0.0625j), cl.scratch(4, np.int32)
        for turn in range(9):
            z = z * z + 0.125
            seen[(turn + int(x[i])) % 4] += 1
        out[i] = abs(z) + math.sin(x[i]) + x[i] // 3 + seen[i % 4]
    return out


@cl.kernel
def scatter(x):
    sums = x[:19] * 0
    for i in cl.grid(len(x)):
        sums[i * i % 19] += x[i]
    return sums


@cl.kernel
def spread(x):
    total, low, high = 0, 99, 0
    for i in cl.grid(len(x)):
        total += x[i]
        low = min(low, x[i])
        high = max(high, x[i])
    return total + high - low


@cl.kernel
def block_sums(x):
    out = x[::64].copy()
    for g in cl.groups(len(out)):
        tile = cl.scratch(64, x.dtype)
        for t in cl.grid(64):
            tile[t] = x[g * 64 + t]
        step = 32
        while step:
            for t in cl.grid(step):
                tile[t] += tile[t + step]
            step //= 2
        out[g] = tile[0]
    return out


def collatz(n):
    steps = 0
    while n > 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps
