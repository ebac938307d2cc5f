"""Rearranging and joining arrays. What NumPy gives as a view is a view here."""

from __future__ import annotations

import math
from collections.abc import Sequence

from claret.array._array import Array
from claret.array._engine import _deferring
from claret.array._engine._storage import allocate
from claret.array._engine._writing import assign
from claret.array._functions._conversion import as_array, as_arrays, common_dtype
from claret.array._functions._creation import arange
from claret.array._functions._searching import searchsorted
from claret.array._semantics import _folds, _gathering, _views
from claret.array._semantics._views import Axes
from claret.programs.scalars._operation import copy_as


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    """The shape that arrays of these shapes broadcast to."""
    return _deferring.broadcast_shapes(*map(_views.as_shape, shapes))


def broadcast_to(x: Array, /, shape: Sequence[int]) -> Array:
    """A view with that shape. It is read-only if it repeats elements."""
    return _views.broadcast(as_array(x), _views.as_shape(shape))


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Views of them all with their common shape."""
    converted = as_arrays(*arrays)
    shape = _deferring.broadcast_shapes(*(x.shape for x in converted))
    return tuple(_views.broadcast(x, shape) for x in converted)


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    """The arrays joined along an axis. With None, they are flattened."""
    parts = as_arrays(*arrays)
    if not parts:
        raise ValueError("there are no arrays to join")
    if axis is None:
        parts = [_views.flat(x) for x in parts]
    first = parts[0]
    axis = _views.as_axis(axis or 0, first.ndim)
    for x in parts:
        if x.ndim != first.ndim or _views.replaced(x.shape, axis) != _views.replaced(first.shape, axis):
            raise ValueError(f"shapes {first.shape} and {x.shape} cannot be joined along axis {axis}")
    shape = _views.replaced(first.shape, axis, sum(x.shape[axis] for x in parts))
    result = Array(allocate(first._layout.workspace.layout(common_dtype(parts), shape)))
    start = 0
    for x in parts:
        assign(_views.part(result, axis, start, start + x.shape[axis]), copy_as(result.dtype), (x,))
        start += x.shape[axis]
    return result


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    """Arrays of one shape, joined along a new axis."""
    parts = as_arrays(*arrays)
    if len(shapes := {x.shape for x in parts}) != 1:
        raise ValueError(f"stack needs arrays of one shape, but has the shapes {sorted(shapes)}")
    first = parts[0]
    axis = _views.as_axis(axis, first.ndim + 1)
    shape = (*first.shape[:axis], len(parts), *first.shape[axis:])
    result = Array(allocate(first._layout.workspace.layout(common_dtype(parts), shape)))
    for target, x in zip(unstack(result, axis=axis), parts, strict=True):
        assign(target, copy_as(result.dtype), (x,))
    return result


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each slice along an axis."""
    x = as_array(x)
    slices = _views.move_axis(x, _views.as_axis(axis, x.ndim), 0)
    return tuple(slices[number, ...] for number in range(len(slices)))


def expand_dims(x: Array, /, axis: int | Sequence[int]) -> Array:
    """A view with axes of length 1 at these positions of the result."""
    x, added = as_array(x), _views.integers(axis)
    shape = list(x.shape)
    for position in sorted(_views.as_axes(added, x.ndim + len(added))):
        shape.insert(position, 1)
    return _views.reshape(x, tuple(shape))


def squeeze(x: Array, /, axis: int | Sequence[int]) -> Array:
    """A view without these axes, which have a length of 1."""
    x = as_array(x)
    axes = _views.as_axes(_views.integers(axis), x.ndim)
    if any(x.shape[number] != 1 for number in axes):
        raise ValueError(f"only axes of length 1 can be squeezed, not axis {axis} of shape {x.shape}")
    return _views.permute(x, [number for number in range(x.ndim) if number not in axes])


def flip(x: Array, /, *, axis: Axes = None) -> Array:
    """A view with the order reversed along these axes, or along all."""
    x = as_array(x)
    axes = _views.as_axes(axis, x.ndim)
    return x[(*(slice(None, None, -1 if number in axes else 1) for number in range(x.ndim)), ...)]


def moveaxis(x: Array, source: int | Sequence[int], destination: int | Sequence[int], /) -> Array:
    """A view with some axes in new places, and the others in their order."""
    x = as_array(x)
    sources, destinations = _views.as_axes(source, x.ndim), _views.as_axes(destination, x.ndim)
    if len(sources) != len(destinations):
        raise ValueError(f"cannot move {len(sources)} axes to {len(destinations)} places")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return _views.permute(x, order)


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """A view with the axes in this order."""
    x = as_array(x)
    order = _views.as_axes(axes, x.ndim)
    if len(order) != x.ndim:
        raise ValueError(f"{axes} does not name each axis of shape {x.shape}")
    return _views.permute(x, order)


def reshape(x: Array, /, shape: int | Sequence[int], *, copy: bool | None = None) -> Array:
    """The elements in another shape, where one length may be -1. A view if possible, unless `copy`."""
    x, lengths = as_array(x), _views.integers(shape)
    known = math.prod(length for length in lengths if length != -1)
    if lengths.count(-1) == 1 and known:
        lengths = tuple(x.size // known if length == -1 else length for length in lengths)
    if math.prod(lengths) != x.size or any(length < 0 for length in lengths):
        raise ValueError(f"cannot reshape an array of shape {x.shape} into {shape}")
    if copy is not None and not copy and _views.reshape_in_place(x, lengths) is None:
        raise ValueError(f"this view cannot take the shape {shape} without a copy")
    return _views.reshape(x.copy() if copy else x, lengths)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Each element repeated, a fixed number of times or its own. Without an axis, `x` is flattened."""
    x = _views.flat(as_array(x)) if axis is None else as_array(x)
    axis = _views.as_axis(axis or 0, x.ndim)
    length = x.shape[axis]
    if not isinstance(repeats, int):
        _, counts = as_arrays(x, repeats)
        if counts.dtype.kind not in "iu" or counts.shape not in ((), (1,), (length,)):
            raise ValueError(
                f"repeats must be one integer or {length}, not {counts.dtype} of shape {counts.shape}"
            )
        if counts.size != 1:
            return _repeat_unevenly(x, counts, axis)
        repeats = int(counts.item())
    if repeats < 0:
        raise ValueError(f"an element cannot be repeated {repeats} times")
    spread = _views.broadcast(expand_dims(x, axis + 1), _views.replaced(x.shape, axis, length, repeats))
    return _views.reshape(spread.copy(), _views.replaced(x.shape, axis, length * repeats))


def _repeat_unevenly(x: Array, counts: Array, axis: int) -> Array:
    if (counts < 0).any():
        raise ValueError("an element cannot be repeated a negative number of times")
    ends = _folds.running_total(counts)
    places = arange(int(ends[-1]) if ends.size else 0, context=x._context)
    return _gathering.take(x, searchsorted(ends, places, side="right"), axis)


def roll(x: Array, /, shift: int | Sequence[int], *, axis: Axes = None) -> Array:
    """The elements moved along axes, and around their ends. Without an axis, along the flattened array."""
    x = rolled = as_array(x)
    if axis is None:
        return _views.reshape(roll(_views.flat(x), shift, axis=0), x.shape)
    shifts, axes = _views.integers(shift), _views.integers(axis)
    [count] = _deferring.broadcast_shapes((len(shifts),), (len(axes),))
    for number in range(count):
        along = _views.as_axis(axes[number % len(axes)], x.ndim)
        if split := -shifts[number % len(shifts)] % max(x.shape[along], 1):
            parts = [_views.part(rolled, along, split, None), _views.part(rolled, along, 0, split)]
            rolled = concat(parts, axis=along)
    return x.copy() if rolled is x else rolled


def tile(x: Array, repetitions: int | Sequence[int], /) -> Array:
    """The whole array repeated along each axis."""
    x, counts = as_array(x), _views.as_shape(repetitions)
    ndim = max(x.ndim, len(counts))
    pairs = list(zip((1,) * (ndim - len(counts)) + counts, (1,) * (ndim - x.ndim) + x.shape, strict=True))
    spaced = _views.reshape(x, tuple(each for _, length in pairs for each in (1, length)))
    tiles = _views.broadcast(spaced, tuple(each for pair in pairs for each in pair))
    return _views.reshape(tiles.copy(), tuple(map(math.prod, pairs)))
