"""`ufunc.reduce` and `ufunc.accumulate`, on which the sums, products and extremes rest."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._host import as_element
from claret.array._functions._arguments import as_target, deliver
from claret.array._functions._conversion import as_array, beside
from claret.array._planning._steps import Reduction
from claret.array._semantics import _folds, _segments, _views
from claret.array._semantics._joining import filled, join
from claret.array._semantics._subscripts import warn_if_imaginary_lost
from claret.array._semantics._views import Axes
from claret.programs.scalars._operations import BY_UFUNC, WHERE
from claret.programs.types._dtypes import BOOL, FLOAT16, FLOAT32, SINGLE, DType, as_dtype

_EXTREMES = (np.maximum, np.minimum, np.fmax, np.fmin)
_OF_MAGNITUDES = (np.hypot, np.gcd, np.lcm)
"""Their identity changes a negative operand."""
_plain_steps: dict[object, Reduction] = {}


def reduce_by(
    ufunc: np.ufunc,
    a: Any,
    axis: Axes,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    # A loop over rows spends most of its time here, so the plain call remembers its step.
    key = None
    if out is None and initial is None and where is True and a.__class__ is Array:
        layout, kind = a._layout, type(axis)
        is_plain = axis is None or kind is int or (kind is tuple and {*map(type, axis)} == {int})  # type: ignore[arg-type]
        if is_plain and layout.size and (dtype is None or dtype is layout.dtype):
            key = (
                ufunc,
                layout.dtype,
                layout.ndim,
                layout.workspace.has_fp64,
                axis,
                dtype is None,
                not keepdims,
            )
            if (step := _plain_steps.get(key)) is not None:
                return Array(defer(step, (a,)))
    x, operation = as_array(a), BY_UFUNC[ufunc]
    dtype = accumulator(ufunc, x, dtype, out)
    axes = reduced_axes(axis, x)
    if initial is None and ufunc.identity is None:
        if where is not True:
            raise ValueError(f"{ufunc.__name__} has no identity, so `where` needs an `initial`")
        check_not_empty(x, axes, ufunc.__name__)
    first = None if initial is None else _number(x, initial, dtype)
    neutral = _neutral(ufunc, dtype)
    if neutral is None:
        return deliver(_in_order(ufunc, _views.copy(x, dtype), axes, keepdims, first, where), out)
    if dtype == FLOAT16:
        wide = reduce_by(ufunc, _views.copy(x, dtype), axes, FLOAT32, None, keepdims, first, where)
        return deliver(_views.copy(wide, dtype), out)
    if where is not True:
        x = Array(defer(WHERE, (as_mask(where, x), _views.copy(x, dtype), dtype.type(neutral))))
    if ufunc is np.multiply and dtype.kind in "fc" and x.size and math.prod(x.shape[n] for n in axes) > 2:
        result = Array(_folds.product(_views.copy(x, dtype), dtype, tuple(sorted(axes)), keepdims))
    else:
        step = Reduction(_folds.reducer(operation, dtype, neutral), dtype, tuple(sorted(axes)), keepdims)
        result = Array(defer(step, (x,)))
        if key is not None and ufunc is not np.multiply:
            _plain_steps[key] = step
    return deliver(result if first is None else Array(defer(operation, (first, result))), out)


def accumulate_by(ufunc: np.ufunc, x: Array, axis: int, dtype: DTypeLike | None, out: Any = None) -> Array:
    """`out` only takes part in choosing the dtype."""
    dtype, operation = accumulator(ufunc, x, dtype, out), BY_UFUNC[ufunc]
    neutral = _neutral(ufunc, dtype)
    if neutral is None or ufunc in _OF_MAGNITUDES:
        return _segments.running(operation, _views.copy(x, dtype), axis)
    if dtype == FLOAT16:
        return _views.copy(accumulate_by(ufunc, _views.copy(x, dtype), axis, FLOAT32), dtype)
    return Array(_folds.scan(x, _folds.reducer(operation, dtype, neutral), dtype, axis))


def accumulator(ufunc: np.ufunc, x: Array, dtype: DTypeLike | None, out: Any) -> DType:
    """The dtype that a reduction computes in. That of `out` takes part in the choice."""
    if dtype is not None:
        warn_if_imaginary_lost(x.dtype, dtype := as_dtype(dtype))
    target = None if out is None else as_target(out).dtype
    found = _resolve(ufunc, x.dtype, dtype, target)
    is_our_choice = dtype is None and found in SINGLE
    return x._layout.workspace.default(found) if is_our_choice else found


@functools.cache
def _resolve(ufunc: np.ufunc, source: DType, dtype: DType | None, target: DType | None) -> DType:
    if target is not None and dtype is None:
        source = np.result_type(source, target)
    try:
        return as_dtype(ufunc.reduce(np.ones(1, source if dtype is None else dtype), dtype=dtype).dtype)
    except TypeError:
        raise TypeError(f"{ufunc.__name__} cannot reduce {source if dtype is None else dtype}") from None


@functools.cache
def _neutral(ufunc: np.ufunc, dtype: DType) -> Any:
    """The number that changes nothing, or None if the elements cannot be regrouped."""
    if ufunc not in _EXTREMES:
        identity = 1 if ufunc is np.lcm else ufunc.identity
        return None if identity is None else np.array(identity).astype(dtype).item()
    is_minimum = ufunc in (np.minimum, np.fmin)
    if dtype.kind in "biu":
        return is_minimum if dtype == BOOL else np.iinfo(dtype).max if is_minimum else np.iinfo(dtype).min
    limit = math.nan if ufunc in (np.fmax, np.fmin) else math.inf if is_minimum else -math.inf
    return complex(limit, limit) if dtype.kind == "c" else limit


def _in_order(
    ufunc: np.ufunc, x: Array, axes: tuple[int, ...], keepdims: bool, first: Array | None, where: Any
) -> Array:
    if len(axes) > 1 or where is not True:
        raise ValueError(f"{ufunc.__name__} is not reorderable, so it reduces one axis, without `where`")
    if not axes:
        return x if first is None else Array(defer(BY_UFUNC[ufunc], (first, x)))
    [axis] = axes
    if first is not None:
        x = join([_views.broadcast(first, _views.replaced(x.shape, axis, 1)), x], axis, x.dtype)
    result = _segments.folded(BY_UFUNC[ufunc], x, beside(x, [0]), axis)
    return result if keepdims else _views.reshape(result, _views.replaced(x.shape, axis))


def _number(x: Array, value: Any, dtype: DType) -> Array:
    if np.ndim(value):
        raise ValueError(f"`initial` is one number, not an array of shape {np.shape(value)}")
    if isinstance(value, Array | np.ndarray):
        return beside(x, value, dtype)
    return Array(filled(x._layout.workspace.layout(dtype, ()), as_element(value, dtype)))


def as_mask(where: Any, x: Array) -> Array:
    """The `where` of a reduction, in the shape of `x`."""
    mask = beside(x, where, None if hasattr(where, "dtype") else BOOL)
    if mask.dtype != BOOL:
        raise TypeError(f"`where` takes booleans, not {mask.dtype}")
    return _views.broadcast(mask, x.shape)


def reduced_axes(axis: Axes, x: Array) -> tuple[int, ...]:
    """NumPy lets a 0-d array be reduced along axis 0 or -1."""
    return () if not x.ndim and axis in (0, -1) else _views.as_axes(axis, x.ndim)


def check_not_empty(x: Array, axes: tuple[int, ...], function: str) -> None:
    if not x.size and any(x.shape[axis] == 0 for axis in axes):
        raise ValueError(f"there is no {function} of no elements: the shape is {x.shape}")
