"""Statistics that leave NaN out. Where nothing is left they give NaN, without NumPy's warning."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._functions import _searching, _statistics
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand, as_array
from claret.array._functions._elementwise import fmax, fmin, sqrt
from claret.array._functions._folding import as_mask
from claret.array._semantics._views import Axes


def nansum(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """`sum`, with 0 for NaN."""
    return _statistics.sum(_with(a, 0), axis, dtype, out, keepdims, initial, where)


def nancumsum(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Array:
    """`cumsum`, with 0 for NaN."""
    return _statistics.cumsum(_with(a, 0), axis, dtype, out)


def nanprod(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """`prod`, with 1 for NaN."""
    return _statistics.prod(_with(a, 1), axis, dtype, out, keepdims, initial, where)


def nancumprod(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Array:
    """`cumprod`, with 1 for NaN."""
    return _statistics.cumprod(_with(a, 1), axis, dtype, out)


def nanmax(
    a: Operand,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """`max` of the numbers."""
    return fmax.reduce(a, axis, None, out, keepdims, initial, where)


def nanargmax(a: Operand, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """`argmax` of the numbers. A line without any raises `ValueError`, so this waits for the device."""
    return _searching.argmax(_with(_not_all_nan(a, axis), -math.inf), axis, out, keepdims=keepdims)


def nanmin(
    a: Operand,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """`min` of the numbers."""
    return fmin.reduce(a, axis, None, out, keepdims, initial, where)


def nanargmin(a: Operand, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """`argmin` of the numbers. A line without any raises `ValueError`, so this waits for the device."""
    return _searching.argmin(_with(_not_all_nan(a, axis), math.inf), axis, out, keepdims=keepdims)


def nanmean(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    """`mean` of the numbers."""
    a = as_array(a)
    return _statistics.mean(a, axis, dtype, out, keepdims, where=_numbers(a, where))


def nanvar(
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
    """`var` of the numbers."""
    a = as_array(a)
    counted = _numbers(a, where)
    result = _statistics.var(
        a, axis, dtype, None, ddof, keepdims, where=counted, mean=mean, correction=correction
    )
    if a.dtype.kind in "fc" and (lost := correction or ddof):
        result = _searching.where(counted.sum(axis, keepdims=keepdims) > lost, result, math.nan)
    return deliver(result, out)


def nanstd(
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
    """`std` of the numbers."""
    variance = nanvar(a, axis, dtype, None, ddof, keepdims, where=where, mean=mean, correction=correction)
    return deliver(sqrt(variance), out)


def _with(a: Operand, value: float) -> Array:
    a = as_array(a)
    return _searching.where(a == a, a, value) if a.dtype.kind in "fc" else a


def _numbers(a: Array, where: Any) -> Any:
    if a.dtype.kind not in "fc":
        return where
    return a == a if where is True else (a == a) & as_mask(where, a)


def _not_all_nan(a: Operand, axis: int | None) -> Array:
    a = as_array(a)
    if a.dtype.kind in "fc" and a.size and (a != a).all(axis).any():
        raise ValueError("All-NaN slice encountered")
    return a
