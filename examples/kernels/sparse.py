"""A sparse matrix times a vector. The indices come from data, so the kernel checks each one."""

import numpy as np

import claret as cl
import claret.array as xp


@cl.kernel
def sparse_product(y, starts, columns, values, x):
    """The matrix is in compressed rows: row i is `values[starts[i] : starts[i + 1]]`."""
    for i in cl.grid(len(y)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total


def random_matrix(n, rng):
    starts = np.concatenate([[0], np.cumsum(rng.integers(4, 28, n))]).astype(np.int32)
    rows = np.repeat(np.arange(n), np.diff(starts))
    columns = (rows + rng.integers(-500, 500, len(rows))) % n
    return starts, columns.astype(np.int32), rng.random(len(rows), np.float32)


if __name__ == "__main__":
    matrix = [xp.asarray(part) for part in random_matrix(10_000, np.random.default_rng(0))]
    x, y = xp.ones(10_000, dtype=xp.float32), xp.empty(10_000, dtype=xp.float32)
    for _ in range(50):
        sparse_product(y, *matrix, x)
        growth = y.max()
        x = y / growth
    print(f"The largest eigenvalue is about {growth:.3f}")
