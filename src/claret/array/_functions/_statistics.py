"""Reductions and scans. A reduction computes its pending input on the way, without storing it."""

from __future__ import annotations

import builtins
import math

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._storage import allocate
from claret.array._engine._workspace import Shape
from claret.array._functions._conversion import as_array
from claret.array._semantics import _views
from claret.array._semantics._folds import fold, reducer, scan
from claret.array._semantics._subscripts import warn_if_imaginary_lost
from claret.array._semantics._views import Axes
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import Operation
from claret.programs.types._dtypes import FLOAT64, INT64, UINT64, DType, as_dtype


def sum(x: Array, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Array:
    """The sum. Booleans and integers add up in 64 bits, and floats with compensation for rounding."""
    x = as_array(x)
    dtype = _total_dtype(x, dtype)
    return Array(fold(x, reducer(ops.ADD, dtype, 0), dtype, axis, keepdims))


def prod(x: Array, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Array:
    """The product. Booleans and integers multiply in 64 bits."""
    x = as_array(x)
    dtype = _total_dtype(x, dtype)
    return Array(fold(x, reducer(ops.MULTIPLY, dtype, 1), dtype, axis, keepdims))


def max(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The largest element. NaN wins."""
    return _extreme(as_array(x), ops.MAXIMUM, axis, keepdims)


def min(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The smallest element. NaN wins."""
    return _extreme(as_array(x), ops.MINIMUM, axis, keepdims)


def mean(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The arithmetic mean. That of integers has the device's default float dtype."""
    x = as_array(x)
    dtype = x.dtype if x.dtype.kind in "fcV" else x._layout.workspace.default(FLOAT64)
    return sum(x, axis=axis, dtype=dtype, keepdims=keepdims) / _count(x, axis)


def var(x: Array, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The variance, from the deviations from the mean. The divisor is their number less `correction`."""
    x = as_array(x)
    weight, was_pending = x._storage.weight, x._storage.operands is not None
    centre = mean(x, axis=axis, keepdims=True)
    if was_pending and x._storage.operands is not None:
        # Both passes belong to one use, so the second is no reason to store the input.
        x._storage.weight = weight
    squares = Array(defer(ops.SQUARED_ABS, (x - centre,)))
    return sum(squares, axis=axis, keepdims=keepdims) / builtins.max(_count(x, axis) - float(correction), 0.0)


def std(x: Array, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The square root of `var`."""
    return Array(defer(ops.SQRT, (var(x, axis=axis, correction=correction, keepdims=keepdims),)))


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running sums along an axis, which a vector need not name. `include_initial` starts at 0."""
    return _running(as_array(x), ops.ADD, 0, axis, dtype, include_initial)


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running products along an axis, which a vector need not name. `include_initial` starts at 1."""
    return _running(as_array(x), ops.MULTIPLY, 1, axis, dtype, include_initial)


def check_not_empty(x: Array, axes: Shape, function: str) -> None:
    if any(x.shape[axis] == 0 for axis in axes):
        raise ValueError(f"there is no {function} of no elements: the shape is {x.shape}")


def scanned_axis(x: Array, axis: int | None) -> int:
    if axis is None and x.ndim != 1:
        raise ValueError(f"an axis must be given for an array of shape {x.shape}")
    return _views.as_axis(axis or 0, x.ndim)


def _total_dtype(x: Array, dtype: DTypeLike | None) -> DType:
    if dtype is None:
        return {"b": INT64, "i": INT64, "u": UINT64}.get(x.dtype.kind, x.dtype)
    warn_if_imaginary_lost(x.dtype, as_dtype(dtype))
    return as_dtype(dtype)


def _count(x: Array, axis: Axes) -> int:
    return math.prod(x.shape[number] for number in _views.as_axes(axis, x.ndim))


def _extreme(x: Array, operation: Operation, axis: Axes, keepdims: bool) -> Array:
    check_not_empty(x, _views.as_axes(axis, x.ndim), operation.name)
    limits: tuple[complex, complex] = (-math.inf, math.inf)
    if x.dtype.kind in "biu":
        limits = (False, True) if x.dtype.kind == "b" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    identity = limits[operation is ops.MINIMUM]
    if x.dtype.kind == "c":
        identity = complex(identity, identity)
    return Array(fold(x, reducer(operation, x.dtype, identity), x.dtype, axis, keepdims))


def _running(
    x: Array,
    operation: Operation,
    identity: int,
    axis: int | None,
    dtype: DTypeLike | None,
    include_initial: bool,
) -> Array:
    x = x if x.ndim else _views.flat(x)
    axis, dtype = scanned_axis(x, axis), _total_dtype(x, dtype)
    totals = Array(scan(x, reducer(operation, dtype, identity), dtype, axis))
    if not include_initial:
        return totals
    result = Array(
        allocate(x._layout.workspace.layout(dtype, _views.replaced(x.shape, axis, x.shape[axis] + 1)))
    )
    _views.part(result, axis, 0, 1).fill(identity)
    _views.part(result, axis, 1, None).fill(totals)
    return result
