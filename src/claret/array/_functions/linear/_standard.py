"""The functions of `linalg` that differ from those of the same name beside it, and chains of products."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._functions import _shapes, _statistics
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand, as_arrays
from claret.array._functions.linear import _products
from claret.array._functions.linear._stacks import check_matrices


def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The cross product of the vectors of 3 elements along an axis."""
    a, b = as_arrays(x1, x2)
    if a.shape[axis] != 3 or b.shape[axis] != 3:
        raise ValueError(
            f"linalg.cross takes vectors of 3 elements, not of {a.shape[axis]} and {b.shape[axis]}"
        )
    return _products.cross(a, b, axis=axis)


def diagonal(x: Operand, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of each matrix."""
    return _shapes.diagonal(x, offset, -2, -1)


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix."""
    return _statistics.trace(x, offset, -2, -1, dtype)


def outer(x1: Operand, x2: Operand, /) -> Array:
    """The outer product of two vectors."""
    a, b = as_arrays(x1, x2)
    if (a.ndim, b.ndim) != (1, 1):
        raise ValueError(f"linalg.outer takes two vectors, not shapes {a.shape} and {b.shape}")
    return _products.outer(a, b)


def multi_dot(arrays: Sequence[Operand], *, out: Any = None) -> Array:
    """The product of a chain of matrices, in the cheapest order. The first and the last may be vectors."""
    chain = as_arrays(*arrays)
    if len(chain) < 2:
        raise ValueError(f"multi_dot takes at least two arrays, not {len(chain)}")
    if len(chain) == 2:
        return _products.dot(chain[0], chain[1], out)
    shape = chain[0].shape[:-1] + chain[-1].shape[1:]
    chain[0] = chain[0][None] if chain[0].ndim == 1 else chain[0]
    chain[-1] = chain[-1][:, None] if chain[-1].ndim == 1 else chain[-1]
    if any(check_matrices(x).ndim > 2 for x in chain):
        raise ValueError(f"multi_dot takes no stacks, but the shapes are {[x.shape for x in chain]}")

    # For each stretch of the chain: the least work, and where to split it for that.
    sides = [x.shape[0] for x in chain] + [chain[-1].shape[1]]
    best = dict.fromkeys(itertools.pairwise(range(len(sides))), (0, 0))
    for length in range(2, len(sides)):
        for start, stop in zip(range(len(sides)), range(length, len(sides)), strict=False):
            best[start, stop] = min(
                (best[start, cut][0] + best[cut, stop][0] + sides[start] * sides[cut] * sides[stop], cut)
                for cut in range(start + 1, stop)
            )

    def product(start: int, stop: int) -> Array:
        cut = best[start, stop][1]
        return _products.matmul(product(start, cut), product(cut, stop)) if cut else chain[start]

    return deliver(product(0, len(chain)).reshape(shape), out, "same_kind")
