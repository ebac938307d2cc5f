"""Joining, repeating and moving elements."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._functions._arguments import as_target, check_cast, deliver
from claret.array._functions._conversion import Operand, as_array, as_arrays, beside, common_dtype
from claret.array._functions._creation import arange, zeros_like
from claret.array._functions._searching import searchsorted
from claret.array._functions._shapes import along, at_least, atleast_3d, broadcast_shapes, expand_dims
from claret.array._semantics import _folds, _gathering, _views
from claret.array._semantics._bounds import out_of_bounds
from claret.array._semantics._joining import join, rolled
from claret.array._semantics._views import Axes
from claret.programs.types._dtypes import BOOL, INT64, as_dtype

Operands = Sequence[Operand] | Array


def concatenate(
    arrays: Operands,
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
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
    if out is not None:
        if dtype is not None:
            raise TypeError("give either out or dtype, not both")
        dtype = as_target(out).dtype
    wanted = common_dtype(parts) if dtype is None else as_dtype(dtype)
    if dtype is not None or casting != "same_kind":
        for x in parts:
            check_cast(x.dtype, wanted, casting)
    return deliver(join(parts, axis, wanted), out)


concat = concatenate


def stack(
    arrays: Operands,
    axis: int = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
    """Arrays of one shape, joined along a new axis."""
    parts = as_arrays(*arrays)
    if len(shapes := {x.shape for x in parts}) != 1:
        raise ValueError(f"stack needs arrays of one shape, but has the shapes {sorted(shapes)}")
    [shape] = shapes
    axis = _views.as_axis(axis, len(shape) + 1)
    slices = [_views.reshape(x, (*shape[:axis], 1, *shape[axis:])) for x in parts]
    return concatenate(slices, axis, out, dtype=dtype, casting=casting)


def vstack(tup: Operands, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Array:
    """Joined along the first axis. A vector is a row."""
    return concatenate([at_least(x, 2) for x in as_arrays(*tup)], dtype=dtype, casting=casting)


row_stack = vstack


def hstack(tup: Operands, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Array:
    """Joined along the second axis, or the only one."""
    parts = [at_least(x, 1) for x in as_arrays(*tup)]
    return concatenate(parts, int(bool(parts) and parts[0].ndim > 1), dtype=dtype, casting=casting)


def dstack(tup: Operands) -> Array:
    """Joined along the third axis."""
    return concatenate([atleast_3d(x) for x in as_arrays(*tup)], 2)


def column_stack(tup: Operands) -> Array:
    """Joined along the second axis. A vector is a column."""
    return concatenate([x if x.ndim > 1 else at_least(x, 2).T for x in as_arrays(*tup)], 1)


def block(arrays: Any) -> Array:
    """Nested lists of blocks, joined: the innermost lists along the last axis, and so on outwards."""

    def survey(item: Any, depth: int) -> list[tuple[int, int]]:
        if isinstance(item, tuple):
            raise TypeError("the blocks are arranged by lists, not tuples")
        if not isinstance(item, list):
            return [(depth, np.ndim(item))]
        if not item:
            raise ValueError("a list of blocks cannot be empty")
        return [found for each in item for found in survey(each, depth + 1)]

    def joined(item: Any, levels: int) -> Any:
        if not levels:
            return item
        return concatenate(
            [at_least(x, ndim) for x in as_arrays(*(joined(each, levels - 1) for each in item))], -levels
        )

    depths, ndims = zip(*survey(arrays, 0), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"the blocks lie at different depths of the lists: {sorted(set(depths))}")
    ndim = max(depths[0], *ndims)
    result: Array = joined(arrays, depths[0]) if depths[0] else as_array(arrays).copy()
    return result


def append(arr: Operand, values: Operand, axis: int | None = None) -> Array:
    """A copy with `values` at the end. Without an axis, both are flattened."""
    return concatenate([arr, values], axis)


def delete(arr: Operand, obj: Any, axis: int | None = None) -> Array:
    """A copy without the slices that `obj` picks along an axis. Without an axis, it is flattened."""
    arr, axis = along(arr, axis)
    length = arr.shape[axis]
    if isinstance(obj, int | np.integer) and not isinstance(obj, bool):
        if not -length <= obj < length:
            raise out_of_bounds(int(obj), axis, length)
        place = int(obj) % length
        return join(
            [_views.part(arr, axis, 0, place), _views.part(arr, axis, place + 1, None)], axis, arr.dtype
        )
    is_dropped = zeros_like(arr, BOOL, shape=length)
    key: Any = list(obj) if isinstance(obj, tuple) else obj
    if getattr(key, "dtype", None) == BOOL and key.shape != (length,):
        raise ValueError(f"a mask of shape {key.shape} does not match an axis of length {length}")
    is_dropped[key] = True
    return _gathering.take(arr, _gathering.true_positions(~is_dropped), axis)


def insert(arr: Operand, obj: Any, values: Operand, axis: int | None = None) -> Array:
    """A copy with `values` put before these indices along an axis. Without an axis, it is flattened."""
    arr, axis = along(arr, axis)
    length = arr.shape[axis]
    places = np.arange(length)[obj] if isinstance(obj, slice) else np.array(obj)
    places = np.flatnonzero(places) if places.dtype == BOOL and places.ndim == 1 else places
    if places.ndim > 1 or (places.size and places.dtype.kind not in "iu"):
        raise ValueError("insert takes an integer, a slice, or a vector of integers or booleans")
    for extreme in (int(places.min()), int(places.max())) if places.size else ():
        if not -length <= extreme <= length:
            raise out_of_bounds(extreme, axis, length)
    new = at_least(beside(arr, values, arr.dtype), arr.ndim)
    if places.size == 1:
        new = new if places.ndim else _views.move_axis(new, 0, axis)
        new = _views.broadcast(new, _views.replaced(arr.shape, axis, new.shape[axis]))
        place = places.item()
        return join(
            [_views.part(arr, axis, 0, place), new, _views.part(arr, axis, place, None)], axis, arr.dtype
        )
    new = _views.broadcast(new, _views.replaced(arr.shape, axis, places.size))
    # A stable sort of the places puts each new slice before the old one with its index.
    keys = concatenate(
        [beside(arr, np.where(places < 0, places + length, places), INT64), arange(length, like=arr)]
    )
    [order] = _folds.sort(keys, 0, values=False, indices=True)
    return _gathering.take(join([new, arr], axis, arr.dtype), order, axis)


def repeat(a: Operand, repeats: Operand, axis: int | None = None) -> Array:
    """Each element repeated, a fixed number of times or its own. Without an axis, `a` is flattened."""
    a, axis = along(a, axis)
    length = a.shape[axis]
    if isinstance(repeats, int | np.integer):
        count = int(repeats)
    else:
        counts = beside(a, repeats, None if hasattr(repeats, "dtype") else INT64)
        if counts.dtype.kind not in "biu" or counts.shape not in ((), (1,), (length,)):
            raise ValueError(
                f"repeats must be one integer or {length}, not {counts.dtype} of shape {counts.shape}"
            )
        if counts.size != 1:
            return _repeat_unevenly(a, counts, axis)
        count = int(counts.item())
    if count < 0:
        raise ValueError(f"an element cannot be repeated {count} times")
    spread = _views.broadcast(expand_dims(a, axis + 1), _views.replaced(a.shape, axis, length, count))
    return _views.reshape(spread.copy(), _views.replaced(a.shape, axis, length * count))


def _repeat_unevenly(x: Array, counts: Array, axis: int) -> Array:
    if (counts < 0).any():
        raise ValueError("an element cannot be repeated a negative number of times")
    ends = _folds.running_total(counts)
    places = arange(int(ends[-1]) if ends.size else 0, like=x)
    return _gathering.take(x, searchsorted(ends, places, side="right"), axis)


def roll(a: Operand, shift: int | Sequence[int], axis: Axes = None) -> Array:
    """The elements moved along axes, and around their ends. Without an axis, along the flattened array."""
    a = as_array(a)
    if axis is None:
        return _views.reshape(roll(_views.flat(a), shift, 0), a.shape)
    shifts, axes, totals = _views.integers(shift), _views.integers(axis), [0] * a.ndim
    count = len(axes) if len(shifts) == len(axes) else broadcast_shapes(len(shifts), len(axes))[0]
    for number in range(count):
        totals[_views.as_axis(axes[number % len(axes)], a.ndim)] += shifts[number % len(shifts)]
    return rolled(a, totals)


def tile(A: Operand, reps: int | Sequence[int]) -> Array:
    """The whole array repeated along each axis."""
    x, counts = as_array(A), _views.as_shape(reps)
    ndim = max(x.ndim, len(counts))
    pairs = list(zip((1,) * (ndim - len(counts)) + counts, (1,) * (ndim - x.ndim) + x.shape, strict=True))
    spaced = _views.reshape(x, tuple(each for _, length in pairs for each in (1, length)))
    tiles = _views.broadcast(spaced, tuple(each for pair in pairs for each in pair))
    return _views.reshape(tiles.copy(), tuple(map(math.prod, pairs)))


def resize(a: Operand, new_shape: int | Sequence[int]) -> Array:
    """A copy of another size, which goes through the elements again and again."""
    flat, shape = _views.flat(as_array(a)), _views.as_shape(new_shape)
    if not flat.size:
        return zeros_like(flat, shape=shape)
    return _views.reshape(_gathering.take(flat, arange(math.prod(shape), like=flat) % flat.size), shape)


def trim_zeros(filt: Operand, trim: str = "fb", axis: Axes = None) -> Array:
    """A view without the zeros at the front ("f") and the back ("b") of these axes. Waits for the device."""
    x, trim = as_array(filt), trim.lower()
    if trim not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim is 'f', 'b' or 'fb', not {trim!r}")
    trimmed = x
    for number in _views.as_axes(axis, x.ndim):
        found = Array(_gathering.true_positions(x.any([n for n in range(x.ndim) if n != number]))._storage)
        start = int(found[0]) if found.size and "f" in trim else 0
        stop = 0 if not found.size else int(found[-1]) + 1 if "b" in trim else None
        trimmed = _views.part(trimmed, number, start, stop)
    return trimmed
