"""Whole programs from different fields, each written once for any namespace `m` that follows NumPy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Program(NamedTuple):
    run: Callable[..., Any]
    shapes: Callable[[int], list[tuple[int, ...]]]
    """Of its inputs, which are uniform in [0.5, 1.5), for a size."""
    gpu_size: int
    cpu_size: int

    def inputs(self, size: int) -> list[np.ndarray]:
        rng = np.random.default_rng(0)
        return [rng.random(shape, np.float32) + np.float32(0.5) for shape in self.shapes(size)]


def put(array, key, value):
    """`array[key] = value`, which JAX spells otherwise."""
    if hasattr(array, "at"):
        return array.at[key].set(value)
    array[key] = value
    return array


def laplacian(m, u):
    return m.roll(u, 1, axis=0) + m.roll(u, -1, axis=0) + m.roll(u, 1, axis=1) + m.roll(u, -1, axis=1) - 4 * u


def heat_by_roll(m, u):
    return u + 0.1 * laplacian(m, u)


def heat_by_slices(m, u):
    inner = u[1:-1, 1:-1]
    change = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * inner
    return put(u.copy(), np.s_[1:-1, 1:-1], inner + 0.1 * change)


def gray_scott(m, u, v):
    u, v = u * 0.5, v * 0.25
    for _ in range(10):
        reaction = u * v * v
        u, v = (
            u + 0.16 * laplacian(m, u) - reaction + 0.035 * (1 - u),
            v + 0.08 * laplacian(m, v) + reaction - 0.1 * v,
        )
    return u, v


def wave_3d(m, u, previous):
    p = m.pad(u, 1)
    around = p[2:, 1:-1, 1:-1] + p[:-2, 1:-1, 1:-1] + p[1:-1, 2:, 1:-1] + p[1:-1, :-2, 1:-1]
    return 2 * u - previous + 0.1 * (around + p[1:-1, 1:-1, 2:] + p[1:-1, 1:-1, :-2] - 6 * u)


def life(m, noise):
    alive = (noise > 1).astype(m.uint8)
    for _ in range(4):
        near = sum(m.roll(alive, (i, j), axis=(0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
        alive = ((near == 3) | ((near == 2) & (alive == 1))).astype(m.uint8)
    return alive


def edges(m, picture):
    p = m.pad(picture, 1, mode="edge")
    across = p[:-2, 2:] + 2 * p[1:-1, 2:] + p[2:, 2:] - p[:-2, :-2] - 2 * p[1:-1, :-2] - p[2:, :-2]
    down = p[2:, :-2] + 2 * p[2:, 1:-1] + p[2:, 2:] - p[:-2, :-2] - 2 * p[:-2, 1:-1] - p[:-2, 2:]
    return m.sqrt(across**2 + down**2)


def softmax(m, x):
    weights = m.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def layer_norm(m, x, gain, bias):
    return (x - x.mean(axis=-1, keepdims=True)) / m.sqrt(x.var(axis=-1, keepdims=True) + 1e-5) * gain + bias


def n_body(m, position, mass):
    apart = position[None, :, :] - position[:, None, :]
    pull = mass[None, :] * ((apart**2).sum(axis=-1) + 0.01) ** -1.5
    return (apart * pull[:, :, None]).sum(axis=1)


def nearest_centre(m, points, centres):
    return ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=-1).min(axis=1)


def option_prices(m, spot, strike, years):
    def normal_cdf(x):
        return 0.5 * (1 + m.tanh(0.7978846 * (x + 0.044715 * x**3)))

    spread = 0.3 * m.sqrt(years)
    upper = (m.log(spot / strike) + 0.065 * years) / spread
    return spot * normal_cdf(upper) - strike * m.exp(-0.02 * years) * normal_cdf(upper - spread)


def logistic_map(m, rate, x):
    rate, x = rate + 1.3, x * 0.5
    for _ in range(100):
        x = rate * x * (1 - x)
    return x


def correlation(m, a, b):
    a, b = a - a.mean(), b - b.mean()
    return (a * a).sum() / m.sqrt((a * a).sum() * (b * b).sum()) + (a * b).mean()


def standardise_columns(m, table):
    return (table - table.mean(axis=0)) / table.std(axis=0)


def lattice_boltzmann(m, f):
    directions = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    f = m.stack([m.roll(f[k], shift, axis=(0, 1)) for k, shift in enumerate(directions)])
    density = f.sum(axis=0)
    ux, uy = (sum(c[axis] * f[k] for k, c in enumerate(directions) if c[axis]) / density for axis in (0, 1))
    balanced = []
    for i, j in directions:
        along = 3 * (i * ux + j * uy)
        weight = (4 / 9) / 4 ** (abs(i) + abs(j))
        balanced.append(weight * density * (1 + along + 0.5 * along**2 - 1.5 * (ux**2 + uy**2)))
    return f + 1.2 * (m.stack(balanced) - f)


def conjugate_gradients(m, b):
    x, r, p = m.zeros_like(b), b, b
    squared = (r * r).sum()
    for _ in range(8):
        product = p - laplacian(m, p)
        step = squared / (p * product).sum()
        x, r = x + step * p, r - step * product
        squared, before = (r * r).sum(), squared
        p = r + squared / before * p
    return x


def steepest_descent(m, x, b):
    residual = b - (x - laplacian(m, x))
    return x + (residual * residual).sum() / (residual * (residual - laplacian(m, residual))).sum() * residual


def training_step(m, x, y, first, second):
    hidden = m.tanh(x @ first * 0.01)
    error = (hidden @ second * 0.01 - y) / len(x)
    back = (error @ second.T) * (1 - hidden**2)
    return first - 0.1 * (x.T @ back), second - 0.1 * (hidden.T @ error)


def squares(count):
    return lambda n: [(n, n)] * count


PROGRAMS = {
    "heat by roll": Program(heat_by_roll, squares(1), 8192, 2048),
    "heat by slices": Program(heat_by_slices, squares(1), 8192, 2048),
    "softmax": Program(softmax, lambda n: [(n, 1024)], 32768, 4096),
    "layer norm": Program(layer_norm, lambda n: [(n, 1024), (1024,), (1024,)], 32768, 4096),
    "n-body": Program(n_body, lambda n: [(n, 3), (n,)], 8192, 1024),
    "gray-scott": Program(gray_scott, squares(2), 4096, 1024),
    "3-d wave": Program(wave_3d, lambda n: [(n, n, n)] * 2, 384, 160),
    "life": Program(life, squares(1), 8192, 2048),
    "edges": Program(edges, squares(1), 8192, 2048),
    "nearest centre": Program(nearest_centre, lambda n: [(n, 16), (32, 16)], 1 << 20, 1 << 14),
    "option prices": Program(option_prices, lambda n: [(n,)] * 3, 1 << 26, 1 << 22),
    "logistic map": Program(logistic_map, lambda n: [(n,)] * 2, 1 << 24, 1 << 19),
    "correlation": Program(correlation, lambda n: [(n,)] * 2, 1 << 26, 1 << 22),
    "standardise columns": Program(standardise_columns, lambda n: [(n, 128)], 1 << 19, 1 << 15),
    "lattice Boltzmann": Program(lattice_boltzmann, lambda n: [(9, n, n)], 2048, 512),
    "conjugate gradients": Program(conjugate_gradients, squares(1), 4096, 1024),
    "small heat": Program(heat_by_roll, squares(1), 256, 256),
    "steepest descent": Program(steepest_descent, squares(2), 512, 512),
    "training step": Program(training_step, lambda n: [(n, 64), (n, 10), (64, 128), (128, 10)], 256, 256),
}

# Single statements on 256 elements, whose cost is the host's. Each has its bound on Claret's time over CuPy's.
STATEMENTS = {
    "a[i]": ("a[3]", 1),
    "a[1:-1]": ("a[1:-1]", 1),
    "a.T": ("square.T", 1),
    "a + b": ("evaluate(a + b)", 0.7),
    "a[1:-1] = 0.5 * (b[2:] + b[:-2])": ("a[1:-1] = 0.5 * (b[2:] + b[:-2])", 0.4),
}
