"""The kernels of examples/kernels as a user of Numba would write them for a CPU, with its default of no checks."""

from __future__ import annotations

from typing import Any

import numba
import numpy as np
from numba import prange

parallel = numba.njit(parallel=True)
F = np.float32


@parallel
def mandelbrot(counts: Any, xs: Any, ys: Any, limit: int) -> None:
    for row in prange(len(ys)):
        for column in range(len(xs)):
            x, y, n = F(0), F(0), 0
            while n < limit and x * x + y * y <= F(4):
                x, y = x * x - y * y + xs[column], F(2) * x * y + ys[row]
                n += 1
            counts[row, column] = n


@parallel
def smooth(out: Any, u: Any, weight: float) -> None:
    for i in prange(1, len(u) - 1):
        for j in range(1, u.shape[1] - 1):
            around = u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]
            out[i, j] = u[i, j] + F(weight) * (around - F(4) * u[i, j])


@parallel
def histogram(counts: Any, values: Any, low: float, high: float) -> None:
    """Numba has no atomics on a CPU, so each part of the values has counts of its own."""
    parts, scale = np.zeros((64, len(counts)), counts.dtype), F(len(counts) / (high - low))
    for part in prange(64):
        for value in values[part * len(values) // 64 : (part + 1) * len(values) // 64]:
            if low <= value < high:
                parts[part, min(int((value - F(low)) * scale), len(counts) - 1)] += 1
    counts += parts.sum(axis=0).astype(counts.dtype)


@parallel
def matmul(c: Any, a: Any, b: Any) -> None:
    for i in prange(len(a)):
        c[i] = 0
        for k in range(len(b)):
            factor = a[i, k]
            for j in range(b.shape[1]):
                c[i, j] += factor * b[k, j]


@parallel
def accelerations(out: Any, bodies: Any) -> None:
    for i in prange(len(bodies)):
        x = y = z = F(0)
        for j in range(len(bodies)):
            dx, dy, dz = bodies[j, 0] - bodies[i, 0], bodies[j, 1] - bodies[i, 1], bodies[j, 2] - bodies[i, 2]
            square = dx * dx + dy * dy + dz * dz + F(0.01)
            strength = bodies[j, 3] / (square * np.sqrt(square))
            x, y, z = x + strength * dx, y + strength * dy, z + strength * dz
        out[i, 0], out[i, 1], out[i, 2] = x, y, z


@parallel
def sparse_product(y: Any, starts: Any, columns: Any, values: Any, x: Any) -> None:
    for i in prange(len(y)):
        total = F(0)
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total


@parallel
def align(scores: Any, a: Any, b: Any) -> None:
    n, m = len(a), len(b)
    for diagonal in range(2, n + m + 1):
        for i in prange(max(1, diagonal - m), min(n, diagonal - 1) + 1):
            j = diagonal - i
            paired = scores[i - 1, j - 1] + (2 if a[i - 1] == b[j - 1] else -1)
            scores[i, j] = max(0, paired, scores[i - 1, j] - 2, scores[i, j - 1] - 2)
