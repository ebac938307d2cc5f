"""Shapes, and the views that rearrange axes. What NumPy gives as a view is a view here."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine import _deferring
from claret.array._functions._arguments import Order, is_by_columns
from claret.array._functions._conversion import Operand, as_array, as_arrays
from claret.array._semantics import _views
from claret.array._semantics._views import Axes


def shape(a: Operand) -> tuple[int, ...]:
    """The length of each axis."""
    if isinstance(a, list | tuple) and a and isinstance(a[0], Array):
        a = as_array(a)
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: Operand) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: Operand, axis: Axes = None) -> int:
    """The number of elements, in all or along some axes."""
    lengths = shape(a)
    return math.prod(lengths[number] for number in _views.as_axes(axis, len(lengths)))


def broadcast_shapes(*args: int | Sequence[int]) -> tuple[int, ...]:
    """The shape that arrays of these shapes broadcast to."""
    return _deferring.broadcast_shapes(*map(_views.as_shape, args))


def broadcast_to(array: Operand, shape: int | Sequence[int], subok: bool = False) -> Array:
    """A view with that shape. It is read-only if it repeats elements."""
    return _views.broadcast(as_array(array), _views.as_shape(shape))


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[Any, ...]:
    """Views of them all with their common shape. Text and objects stay NumPy's: matplotlib passes them along."""
    is_kept = [not isinstance(x, Array) and np.asarray(x).dtype.kind in "OSU" for x in args]
    arrays = iter(as_arrays(*(x for x, kept in zip(args, is_kept, strict=True) if not kept)))
    common = _deferring.broadcast_shapes(*map(shape, args))
    return tuple(
        np.broadcast_to(x, common) if kept else _views.broadcast(next(arrays), common)
        for x, kept in zip(args, is_kept, strict=True)
    )


def reshape(
    a: Operand, /, shape: int | Sequence[int], order: Order = "C", *, copy: bool | None = None
) -> Array:
    """The elements in another shape, where one length may be -1. A view if possible, unless `copy`."""
    a, lengths = as_array(a), _views.integers(shape)
    if order in ("K", "k"):
        raise ValueError("reshape takes the order 'C', 'F' or 'A', not 'K'")
    if order != "C" and is_by_columns(order, a):
        return reshape(a.T, lengths[::-1], copy=copy).T
    known = math.prod(length for length in lengths if length != -1)
    if lengths.count(-1) == 1 and known:
        lengths = tuple(a.size // known if length == -1 else length for length in lengths)
    if math.prod(lengths) != a.size or any(length < 0 for length in lengths):
        raise ValueError(f"cannot reshape an array of shape {a.shape} into {shape}")
    if copy is not None and not copy and _views.reshape_in_place(a, lengths) is None:
        raise ValueError(f"this view cannot take the shape {shape} without a copy")
    return _views.reshape(_views.copy(a) if copy else a, lengths)


def ravel(a: Operand, order: Order = "C") -> Array:
    """The elements along one axis: a view if the array is contiguous, and otherwise a copy."""
    a = as_array(a)
    if order in ("K", "k"):
        strides = a._layout.strides
        # An axis that is not stepped along says nothing of the order in memory, and keeps its place.
        stepped = [axis for axis, stride in enumerate(strides) if stride]
        places = dict(zip(stepped, sorted(stepped, key=lambda axis: -abs(strides[axis])), strict=True))
        a = _views.permute(a, [places.get(axis, axis) for axis in range(a.ndim)])
    elif is_by_columns(order, a):
        a = a.T
    return _views.flat(a if a._layout.contiguous else _views.copy(a))


def along(a: Operand, axis: int | None) -> tuple[Array, int]:
    """The array and the axis to work along, where None means the flattened array."""
    a = as_array(a)
    a = _views.flat(a) if axis is None or not a.ndim else a
    return a, _views.as_axis(0 if axis is None else axis, a.ndim)


def expand_dims(a: Operand, axis: int | Sequence[int]) -> Array:
    """A view with axes of length 1 at these positions of the result."""
    a, added = as_array(a), _views.integers(axis)
    lengths = list(a.shape)
    for position in sorted(_views.as_axes(added, a.ndim + len(added))):
        lengths.insert(position, 1)
    return _views.reshape(a, tuple(lengths))


def squeeze(a: Operand, axis: Axes = None) -> Array:
    """A view without these axes of length 1, or without any."""
    a = as_array(a)
    axes = (
        [n for n, length in enumerate(a.shape) if length == 1]
        if axis is None
        else _views.as_axes(axis, a.ndim)
    )
    if any(a.shape[number] != 1 for number in axes):
        raise ValueError(f"only axes of length 1 can be squeezed, not axis {axis} of shape {a.shape}")
    return _views.permute(a, [number for number in range(a.ndim) if number not in axes])


def at_least(x: Array, count: int) -> Array:
    """With leading axes added until there are `count`."""
    return x if x.ndim >= count else _views.reshape(x, (1,) * (count - x.ndim) + x.shape)


def _one_or_all(arrays: list[Array]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def atleast_1d(*arys: Operand) -> Any:
    """Each with at least one axis."""
    return _one_or_all([at_least(x, 1) for x in as_arrays(*arys)])


def atleast_2d(*arys: Operand) -> Any:
    """Each with at least two axes. A vector becomes a row."""
    return _one_or_all([at_least(x, 2) for x in as_arrays(*arys)])


def atleast_3d(*arys: Operand) -> Any:
    """Each with at least three axes. The last is added last."""
    return _one_or_all([x if x.ndim > 2 else at_least(x, 2)[..., None] for x in as_arrays(*arys)])


def transpose(a: Operand, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in this order, or reversed."""
    a = as_array(a)
    order = range(a.ndim)[::-1] if axes is None else _views.as_axes(axes, a.ndim)
    if len(order) != a.ndim:
        raise ValueError(f"{axes} does not name each axis of shape {a.shape}")
    return _views.permute(a, order)


permute_dims = transpose


def swapaxes(a: Operand, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    a = as_array(a)
    order = list(range(a.ndim))
    first, second = _views.as_axis(axis1, a.ndim), _views.as_axis(axis2, a.ndim)
    order[first], order[second] = second, first
    return _views.permute(a, order)


def moveaxis(a: Operand, source: int | Sequence[int], destination: int | Sequence[int]) -> Array:
    """A view with some axes in new places, and the others in their order."""
    a = as_array(a)
    sources, destinations = _views.as_axes(source, a.ndim), _views.as_axes(destination, a.ndim)
    if len(sources) != len(destinations):
        raise ValueError(f"cannot move {len(sources)} axes to {len(destinations)} places")
    order = [axis for axis in range(a.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return _views.permute(a, order)


def rollaxis(a: Operand, axis: int, start: int = 0) -> Array:
    """A view with one axis moved to just before the axis `start`."""
    a = as_array(a)
    axis = _views.as_axis(axis, a.ndim)
    start = a.ndim if start == a.ndim else _views.as_axis(start, a.ndim)
    return _views.move_axis(a, axis, start - (axis < start))


def flip(m: Operand, axis: Axes = None) -> Array:
    """A view with the order reversed along these axes, or along all."""
    m = as_array(m)
    axes = _views.as_axes(axis, m.ndim)
    return m[(*(slice(None, None, -1 if number in axes else 1) for number in range(m.ndim)),)]


def flipud(m: Operand) -> Array:
    """`flip` along the first axis."""
    return flip(m, 0)


def fliplr(m: Operand) -> Array:
    """`flip` along the second axis."""
    return flip(m, 1)


def rot90(m: Operand, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """A view, turned `k` quarters from the first of the axes towards the second."""
    m = as_array(m)
    first, second = _views.as_axes(axes, m.ndim)
    turned = flip(m, ((), (second,), (first, second), (first,))[k % 4])
    return swapaxes(turned, first, second) if k % 2 else turned


def diagonal(a: Operand, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of a diagonal of two axes, as the last axis. A positive `offset` is above the main one."""
    a, offset = as_array(a), operator.index(offset)
    pair = _views.as_axes((axis1, axis2), a.ndim)
    matrices = _views.permute(a, [*(axis for axis in range(a.ndim) if axis not in pair), *pair])
    corner = matrices[..., max(-offset, 0) :, max(offset, 0) :]
    lengths, strides = corner.shape, corner._layout.strides
    return corner._view(
        (*lengths[:-2], min(lengths[-2:])), (*strides[:-2], sum(strides[-2:])), corner._offset
    )


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each slice along an axis."""
    x = as_array(x)
    slices = _views.move_axis(x, _views.as_axis(axis, x.ndim), 0)
    return tuple(slices[number] for number in range(len(slices)))


def array_split(ary: Operand, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between these indices, or of so many parts that are nearly equal."""
    ary = as_array(ary)
    axis = _views.as_axis(axis, ary.ndim)
    if ndim(indices_or_sections):
        cuts = np.asarray(indices_or_sections).tolist()
    else:
        if (count := int(indices_or_sections)) <= 0:
            raise ValueError(f"an array cannot be split into {count} parts")
        each, longer = divmod(ary.shape[axis], count)
        cuts = [number * each + min(number, longer) for number in range(1, count)]
    return [_views.part(ary, axis, *ends) for ends in zip([0, *cuts], [*cuts, None], strict=True)]


def split(ary: Operand, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """`array_split`, but a number of parts has to divide the axis."""
    parts = array_split(ary, indices_or_sections, axis)
    if not ndim(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise ValueError(f"{len(parts)} parts are not an equal division of this axis: use array_split")
    return parts


def vsplit(ary: Operand, indices_or_sections: Any) -> list[Array]:
    """`split` along the first of at least two axes."""
    if ndim(ary) < 2:
        raise ValueError("vsplit needs at least two axes")
    return split(ary, indices_or_sections, 0)


def hsplit(ary: Operand, indices_or_sections: Any) -> list[Array]:
    """`split` along the second axis, or the only one."""
    return split(ary, indices_or_sections, int(ndim(ary) > 1))


def dsplit(ary: Operand, indices_or_sections: Any) -> list[Array]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)
