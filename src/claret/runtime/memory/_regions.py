"""Rectangles of memory, from NumPy's slices to OpenCL's origins and pitches."""

from __future__ import annotations

import ctypes
import itertools
import math
import operator
from collections.abc import Iterator
from types import EllipsisType
from typing import NamedTuple

Region = int | slice | EllipsisType | tuple[int | slice | EllipsisType, ...] | None
Triple = ctypes.c_size_t * 3


class Box(NamedTuple):
    """A part of a C-contiguous array of shape `whole`."""

    whole: tuple[int, ...]
    start: tuple[int, ...]
    extent: tuple[int, ...]
    shape: tuple[int, ...]  # The extent without the axes that an integer took away.


def box(whole: tuple[int, ...], region: Region = None) -> Box:
    if region is None:
        return Box(whole, (0,) * len(whole), whole, whole)
    keys = list(region if isinstance(region, tuple) else (region,))
    if not any(key is ... for key in keys):
        keys.append(...)
    if len(keys) - 1 > len(whole):
        raise IndexError(f"the region has {len(keys) - 1} indices, but the shape is {whole}")
    at = next(index for index, key in enumerate(keys) if key is ...)
    keys[at : at + 1] = [slice(None)] * (len(whole) - len(keys) + 1)
    start, extent, shape = [], [], []
    for key, size in zip(keys, whole, strict=True):
        if isinstance(key, slice):
            first, stop, step = key.indices(size)
            if step != 1:
                raise ValueError(f"a slice of device memory cannot have the step {step}: claret.array can")
            shape.append(max(stop - first, 0))
        elif hasattr(key, "__index__") and not isinstance(key, bool):
            first = operator.index(key)
            if not -size <= first < size:
                raise IndexError(f"index {first} is out of range for an axis of size {size}")
            first %= size
        else:
            raise TypeError(f"a region is made of slices and integers, as in np.s_[2:5, 0], not {key!r}")
        start.append(first)
        extent.append(shape[-1] if isinstance(key, slice) else 1)
    return Box(whole, tuple(start), tuple(extent), tuple(shape))


class Side(NamedTuple):
    """One end of a rectangular copy, in bytes."""

    offset: int
    row_pitch: int
    slice_pitch: int

    @property
    def origin(self) -> ctypes.Array[ctypes.c_size_t]:
        layer, rest = divmod(self.offset, self.slice_pitch) if self.slice_pitch else (0, self.offset)
        row, column = divmod(rest, self.row_pitch) if self.row_pitch else (0, rest)
        return Triple(column, row, layer)


def rectangles(
    one: Box, other: Box, itemsize: int, by_rows: bool = False
) -> Iterator[tuple[tuple[int, int, int], Side, Side]]:
    """The fewest (bytes, rows, layers) rectangles that cover two non-empty boxes of the same shape."""
    (first, first_axes), (second, second_axes) = _strided(one, itemsize), _strided(other, itemsize)
    axes = [(itemsize, 1, 1)]
    for (count, stride), (_, other_stride) in zip(first_axes, second_axes, strict=True):
        inner, inner_stride, inner_other = axes[-1]
        if (stride, other_stride) == (inner * inner_stride, inner * inner_other):
            axes[-1] = inner * count, inner_stride, inner_other
        else:
            axes.append((count, stride, other_stride))
    axes[1:1] = [(1, 0, 0)] * (2 if by_rows else 0)
    axes += [(1, 0, 0)] * (3 - len(axes))
    (width, _, _), rows, layers, *outer = axes
    for index in itertools.product(*(range(axis[0]) for axis in outer)):
        sides = [
            Side(
                base + sum(i * axis[end] for i, axis in zip(index, outer, strict=True)),
                rows[end],
                layers[end],
            )
            for base, end in ((first, 1), (second, 2))
        ]
        yield (width, rows[0], layers[0]), sides[0], sides[1]


def _strided(part: Box, itemsize: int) -> tuple[int, list[tuple[int, int]]]:
    """The byte offset, and (count, stride) of each axis longer than one, innermost first."""
    strides = [itemsize * math.prod(part.whole[axis + 1 :]) for axis in range(len(part.whole))]
    offset = sum(start * stride for start, stride in zip(part.start, strides, strict=True))
    return offset, [axis for axis in zip(part.extent, strides, strict=True) if axis[0] != 1][::-1]
