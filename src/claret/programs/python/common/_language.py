"""The functions that kernels are written with. These definitions are what they mean when Python runs them."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray


def grid(*axes: SupportsIndex | range) -> Iterable[Any]:
    """The indices of a loop whose iterations may run in any order. Each axis is a `range`, or a count.

    In a `@kernel` function, `for i, j in grid(n, m)` is one launch. Inside a `groups` loop, it runs over the
    work-items of the group, and ends with a barrier.
    """
    ranges = as_ranges(axes)
    return ranges[0] if len(ranges) == 1 else itertools.product(*ranges)


def groups(*axes: SupportsIndex | range) -> Iterable[Any]:
    """Like `grid`, with a whole work-group for each iteration."""
    return grid(*axes)


def scratch(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array of zeros: in local memory directly inside a `groups` loop, in private memory in a `grid` loop."""
    return np.zeros(shape, dtype)


class atomic:
    """Updates of `array[index]` that no other iteration can interrupt. Each returns the old value."""

    @staticmethod
    def add(array: Any, index: Any, value: Any) -> Any:
        """Add `value` to the element."""
        return atomic.exchange(array, index, array[index] + value)

    @staticmethod
    def min(array: Any, index: Any, value: Any) -> Any:
        """Keep the lesser of the element and `value`."""
        return atomic.exchange(array, index, min(array[index], value))

    @staticmethod
    def max(array: Any, index: Any, value: Any) -> Any:
        """Keep the greater of the element and `value`."""
        return atomic.exchange(array, index, max(array[index], value))

    @staticmethod
    def exchange(array: Any, index: Any, value: Any) -> Any:
        """Replace the element with `value`."""
        old = array[index]
        array[index] = value
        return old


def as_ranges(axes: tuple[Any, ...]) -> tuple[range, ...]:
    if not axes:
        raise TypeError("cl.grid and cl.groups need at least one count or range")
    return tuple(map(_as_range, axes))


def _as_range(axis: Any) -> range:
    if isinstance(axis, range):
        return axis
    try:
        return range(operator.index(axis))
    except TypeError:
        cure = "unpack a shape, as in cl.grid(*a.shape)" if isinstance(axis, tuple) else "use // to divide"
        raise TypeError(
            f"an axis of cl.grid or cl.groups is an integer or a range, not {type(axis).__name__}: {cure}"
        ) from None
