"""Going through an array from Python, element by element or line by line."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, asarray, beside
from claret.array._functions._creation import arange
from claret.array._functions._indexing import put, write_flat
from claret.array._functions._shapes import broadcast_arrays, expand_dims, moveaxis
from claret.array._semantics import _views


class flatiter:
    """`array.flat`: its elements in C order, as if along one axis."""

    def __init__(self, base: Array) -> None:
        self.base, self.index = base, 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, key: Any) -> Array:
        if isinstance(key, int | np.integer):
            return self.base[self._index(key)]
        return _views.flat(self.base)[key].copy()

    def __setitem__(self, key: Any, values: Any) -> None:
        if isinstance(key, int | np.integer):
            self.base[self._index(key)] = values
        elif not np.ndim(values):
            write_flat(self.base, key, beside(self.base, values, self.base.dtype))
        else:
            put(self.base, arange(len(self), like=self.base)[key], values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.copy(), dtype)

    def copy(self) -> Array:
        """The elements as a vector."""
        return self.base.flatten()

    def _index(self, number: Any) -> tuple[int, ...]:
        if not -len(self) <= number < len(self):
            raise IndexError(f"index {number} is out of bounds for size {len(self)}")
        return tuple(map(int, np.unravel_index(number % len(self), self.base.shape)))


def ndenumerate(arr: Operand) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each index with its element."""
    x = as_array(arr)
    return ((index, x[index]) for index in np.ndindex(x.shape))


class broadcast:
    """The common shape of arrays. Iterating gives a tuple of their elements for each of its indices."""

    def __init__(self, *arrays: Operand) -> None:
        self.iters = tuple(map(flatiter, broadcast_arrays(*arrays)))
        self.shape = self.iters[0].base.shape if arrays else ()
        self.ndim, self.size, self.numiter = len(self.shape), math.prod(self.shape), len(arrays)

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return zip(*self.iters, strict=True)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Operand, *args: Any, **kwargs: Any) -> Array:
    """The results of a function for each line along an axis. It is called once for each, as in NumPy."""
    x = as_array(arr)
    axis = _views.as_axis(axis, x.ndim)
    lines = _views.move_axis(x, axis, -1)
    results = [func1d(lines[(*index, ...)], *args, **kwargs) for index in np.ndindex(lines.shape[:-1])]
    if not results:
        raise ValueError(f"there is no line along axis {axis} of shape {x.shape} to apply the function to")
    joined = beside(x, results).astype(asarray(results[0], like=x).dtype, copy=False)
    result = joined.reshape(lines.shape[:-1] + joined.shape[1:])
    return moveaxis(result, range(x.ndim - 1, result.ndim), range(axis, axis + joined.ndim - 1))


def apply_over_axes(func: Callable[[Array, int], Array], a: Operand, axes: Any) -> Array:
    """`func(a, axis)` for each axis in turn. An axis that it removes is put back with a length of 1."""
    x = as_array(a)
    for axis in _views.integers(axes):
        result = func(x, _views.as_axis(axis, x.ndim))
        if result.ndim not in (x.ndim, x.ndim - 1):
            raise ValueError(f"the function turned the shape {x.shape} into {result.shape}")
        x = result if result.ndim == x.ndim else expand_dims(result, axis)
    return x
