"""Reductions and scans. A reduction computes its pending input on the way, without storing it."""

from __future__ import annotations

import builtins
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand, as_array, as_arrays, beside, default_float
from claret.array._functions._elementwise import maximum, sqrt
from claret.array._functions._folding import accumulate_by, as_mask, reduce_by, reduced_axes
from claret.array._functions._shapes import along, diagonal
from claret.array._semantics import _views
from claret.array._semantics._joining import padded
from claret.array._semantics._views import Axes
from claret.programs.scalars._operations import SQUARED_ABS
from claret.programs.types._dtypes import FLOAT16, DType, as_dtype, computed_as, real_part


def sum(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The sum. Booleans and integers add up in 64 bits, and floats with compensation for rounding."""
    return reduce_by(np.add, a, axis, dtype, out, keepdims, initial, where)


def prod(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The product. Booleans and integers multiply in 64 bits."""
    return reduce_by(np.multiply, a, axis, dtype, out, keepdims, initial, where)


def max(
    a: Operand,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The largest element. NaN wins."""
    return reduce_by(np.maximum, a, axis, None, out, keepdims, initial, where)


def min(
    a: Operand,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The smallest element. NaN wins."""
    return reduce_by(np.minimum, a, axis, None, out, keepdims, initial, where)


amax, amin = max, min


def minmax(
    a: Operand,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> tuple[Array, Array]:
    """`min` and `max`. `out` is a pair, and `initial` may be one."""
    a, (low, high) = as_array(a), initial if isinstance(initial, tuple) else (initial, initial)
    first, second = (None, None) if out is None else out
    return min(a, axis, first, keepdims, low, where), max(a, axis, second, keepdims, high, where)


def ptp(a: Operand, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Array:
    """The largest element less the smallest."""
    a = as_array(a)
    return deliver(max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims), out)


def trace(
    a: Operand,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Array:
    """The sum along a diagonal."""
    return sum(diagonal(a, offset, axis1, axis2), -1, dtype, out)


def mean(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    """The arithmetic mean. That of integers has the device's default float dtype."""
    a = as_array(a)
    wanted = _summed_as(a, dtype, out)
    total = _total(a, axis, computed_as(wanted), keepdims, where)
    return deliver(_quotient(total, _count(a, axis, keepdims, where), wanted), out)


def var(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Operand | None = None,
    correction: float | None = None,
) -> Array:
    """The variance, from the deviations from the mean. The divisor is their number less `ddof` or `correction`."""
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction are two names for one thing: give only one")
    a, lost = as_array(a), float(ddof if correction is None else correction)
    if mean is None:
        total = sum(a, axis, computed_as(_summed_as(a, dtype)), keepdims=True, where=where)
        mean = _quotient(total, _count(a, axis, True, where), total.dtype)
    deviations = a - mean
    squares = Array(defer(SQUARED_ABS, (deviations,))) if deviations.dtype.kind in "fc" else deviations**2
    wanted = real_part(_summed_as(a if a.dtype == FLOAT16 else squares, dtype, out))
    total = _total(squares, axis, computed_as(wanted), keepdims, where)
    count = _count(a, axis, keepdims, where) - lost
    return deliver(
        _quotient(total, builtins.max(count, 0.0) if where is True else maximum(count, 0.0), wanted), out
    )


def std(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Operand | None = None,
    correction: float | None = None,
) -> Array:
    """The square root of `var`."""
    variance = var(a, axis, dtype, None, ddof, keepdims, where=where, mean=mean, correction=correction)
    return deliver(sqrt(variance).astype(variance.dtype, copy=False), out)


def average(
    a: Operand,
    axis: Axes = None,
    weights: Operand | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and if `returned`, the sum of the weights too. Checking that sum waits for the device."""
    if weights is None:
        a = as_array(a)
        result = mean(a, axis, keepdims=keepdims)
        scale = beside(a, _count(a, axis, keepdims, True), result.dtype) if returned else result
    else:
        a, weights = as_arrays(a, weights)
        weights = weights_along(a, weights, axis)
        dtype = a._layout.workspace.default(np.result_type(_summed_as(a, None), weights.dtype))
        scale = sum(weights, axis, dtype, keepdims=keepdims)
        if (scale == 0).any():
            raise ZeroDivisionError("the weights sum to zero, so they cannot be normalised")
        result = sum(a.astype(dtype, copy=False) * weights, axis, keepdims=keepdims) / scale
    return (result, _views.broadcast(scale, result.shape).copy()) if returned else result


def weights_along(a: Array, weights: Array, axis: Axes) -> Array:
    """Weights in the shape of `a`, or in that of these axes, as a view that broadcasts against `a`."""
    if weights.shape == a.shape:
        return weights
    if axis is None:
        raise TypeError(f"weights of shape {weights.shape} need an axis, in an array of shape {a.shape}")
    axes = _views.as_axes(axis, a.ndim)
    if weights.shape != tuple(a.shape[number] for number in axes):
        raise ValueError(f"weights of shape {weights.shape} do not match axis {axis} of shape {a.shape}")
    ordered = _views.permute(weights, sorted(range(len(axes)), key=axes.__getitem__))
    return _views.reshape(ordered, tuple(n if number in axes else 1 for number, n in enumerate(a.shape)))


def cumsum(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Array:
    """Running sums along an axis. Without one, the array is flattened."""
    return deliver(accumulate_by(np.add, *along(a, axis), dtype, out), out)


def cumulative_sum(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Array:
    """Running sums along an axis, which a vector need not name. `include_initial` starts at 0."""
    return _running(np.add, as_array(x), axis, dtype, out, include_initial)


def cumprod(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Array:
    """Running products along an axis. Without one, the array is flattened."""
    return deliver(accumulate_by(np.multiply, *along(a, axis), dtype, out), out)


def cumulative_prod(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Array:
    """Running products along an axis, which a vector need not name. `include_initial` starts at 1."""
    return _running(np.multiply, as_array(x), axis, dtype, out, include_initial)


def scanned_axis(x: Array, axis: int | None) -> int:
    if axis is None and x.ndim != 1:
        raise ValueError(f"an axis must be given for an array of shape {x.shape}")
    return _views.as_axis(axis or 0, x.ndim)


def _running(
    ufunc: np.ufunc, x: Array, axis: int | None, dtype: DTypeLike | None, out: Any, include_initial: bool
) -> Array:
    x = x if x.ndim else _views.flat(x)
    axis = scanned_axis(x, axis)
    totals = accumulate_by(ufunc, x, axis, dtype, out)
    if include_initial:
        totals = padded(totals, [(int(n == axis), 0) for n in range(x.ndim)], "constant", ufunc.identity)
    return deliver(totals, out)


def _summed_as(a: Array, dtype: DTypeLike | None, out: Any = None) -> DType:
    if dtype is not None:
        return as_dtype(dtype)
    own = default_float(a) if a.dtype.kind in "biu" else a.dtype
    return own if out is None else a._layout.workspace.default(np.result_type(own, out.dtype))


def _count(a: Array, axis: Axes, keepdims: bool, where: Any) -> Any:
    if where is True or not a.size:
        return math.prod(a.shape[number] for number in reduced_axes(axis, a))
    return sum(as_mask(where, a), axis, keepdims=keepdims)


def _total(a: Array, axis: Axes, dtype: DType, keepdims: bool, where: Any) -> Array:
    """For a mean. That of nothing is NaN already, since Mesa's compiler takes a constant 0 over anything for 0."""
    total = sum(a, axis, dtype, keepdims=keepdims, where=where)
    return total if a.size or dtype.kind not in "fc" else total + math.nan


def _quotient(total: Array, count: Any, dtype: DType) -> Array:
    quotient: Array = total / count
    return quotient if quotient.dtype == dtype else quotient.astype(dtype)
