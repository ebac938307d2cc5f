"""Differences and integrals of samples."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_arrays, as_floats, beside
from claret.array._functions._manipulation import concatenate
from claret.array._functions._searching import where
from claret.array._functions._shapes import ndim
from claret.array._semantics import _views
from claret.array._semantics._views import Axes
from claret.programs.types._dtypes import BOOL


def diff(
    a: Operand, n: int = 1, axis: int = -1, prepend: Operand | None = None, append: Operand | None = None
) -> Array:
    """Each element less the one before it, `n` times over, after joining `prepend` and `append` on."""
    x = as_array(a)
    axis = _views.as_axis(axis, x.ndim)
    if n < 0:
        raise ValueError(f"the order of a difference cannot be {n}")
    if n and (prepend is not None or append is not None):
        parts = as_arrays(*(each for each in (prepend, x, append) if each is not None))
        edge = _views.replaced(x.shape, axis, 1)
        x = concatenate([each if each.ndim else _views.broadcast(each, edge) for each in parts], axis)
    for _ in range(min(n, x.shape[axis])):
        later, earlier = _views.part(x, axis, 1, None), _views.part(x, axis, 0, -1)
        x = later != earlier if x.dtype == BOOL else later - earlier
    return x


def ediff1d(ary: Operand, to_end: Operand | None = None, to_begin: Operand | None = None) -> Array:
    """The differences of the flattened array, with `to_begin` before them and `to_end` after."""
    x = _views.flat(as_array(ary))
    parts = as_arrays(*(each for each in (to_begin, x[1:] - x[:-1], to_end) if each is not None))
    return concatenate(parts, None, dtype=x.dtype) if len(parts) > 1 else parts[0]


def gradient(f: Operand, *varargs: Any, axis: Axes = None, edge_order: int = 1) -> Any:
    """Central differences along each axis, and one-sided ones at its ends.

    `varargs` are one spacing for all axes, or for each axis a spacing or its coordinates.
    """
    f = as_floats(as_array(f))
    axes = _views.as_axes(axis, f.ndim)
    spacings = (
        (varargs or (1.0,)) * len(axes)
        if len(varargs) < 2 and not (varargs and ndim(varargs[0]))
        else varargs
    )
    if len(spacings) != len(axes):
        raise TypeError(f"gradient takes one spacing, or one for each of the {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"edge_order is 1 or 2, not {edge_order}")
    slopes = tuple(
        _slope(f, number, spacing, edge_order) for number, spacing in zip(axes, spacings, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def _slope(f: Array, axis: int, spacing: Any, edge_order: int) -> Array:
    if f.shape[axis] <= edge_order:
        raise ValueError(f"a gradient needs at least {edge_order + 1} elements, but the shape is {f.shape}")

    def of(x: Any, start: int | None, stop: int | None) -> Any:
        return _views.part(x, axis, start, stop) if ndim(x) else x

    if ndim(spacing):
        places = as_floats(beside(f, spacing))
        if places.shape != (f.shape[axis],):
            raise ValueError(f"coordinates of shape {places.shape} do not match axis {axis} of {f.shape}")
        spacing = _views.reshape(diff(places), _views.replaced((1,) * f.ndim, axis, places.size - 1))
        left, right = of(spacing, 0, -1), of(spacing, 1, None)
        before, after = (of(f, 1, -1) - of(f, 0, -2)) / left, (of(f, 2, None) - of(f, 1, -1)) / right
        # With even spacing the middle element has no weight, and so must not pass a NaN on.
        central = (of(f, 2, None) - of(f, 0, -2)) / (left + right)
        inner = where((left == right).all(), central, (before * right + after * left) / (left + right))
    else:
        inner = (of(f, 2, None) - of(f, 0, -2)) / (2.0 * spacing)
    first = (of(f, 1, 2) - of(f, 0, 1)) / of(spacing, 0, 1)
    last = (of(f, -1, None) - of(f, -2, -1)) / of(spacing, -1, None)
    if edge_order == 2:
        # A parabola's slope is linear, and midway between two points it is that of their chord.
        first, last = 2 * first - of(inner, 0, 1), 2 * last - of(inner, -1, None)
    return concatenate([first, inner, last], axis, dtype=f.dtype)


def trapezoid(y: Operand, x: Operand | None = None, dx: Any = 1.0, axis: int = -1) -> Array:
    """The integral along an axis by the trapezoidal rule, over the places `x` or with the spacing `dx`."""
    y, x = (as_array(y), None) if x is None else as_arrays(y, x)
    number = _views.as_axis(axis, y.ndim)
    if x is not None:
        dx = diff(x, axis=axis) if x.ndim > 1 else _views.with_trailing_axes(diff(x), y.ndim - 1 - number)
    areas: Array = (_views.part(y, number, 1, None) + _views.part(y, number, 0, -1)) * dx / 2.0
    return areas.sum(axis)


def unwrap(p: Operand, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi) -> Array:
    """With whole periods added, so that neighbours differ by no more than half of one, or `discont`."""
    p = as_array(p)
    steps = diff(p, axis=axis)
    is_whole = steps.dtype.kind in "iu" and np.result_type(getattr(period, "dtype", period)).kind in "iu"
    half = period // 2 if is_whole else period / 2
    wrapped = (steps + half) % period - half
    if not (is_whole and period % 2):
        wrapped = where((wrapped == -half) & (steps > 0), half, wrapped)
    corrections = where(abs(steps) < (period / 2 if discont is None else discont), 0, wrapped - steps)
    axis = _views.as_axis(axis, p.ndim)
    later = _views.part(p, axis, 1, None) + corrections.cumsum(axis)
    return concatenate([_views.part(p, axis, 0, 1), later], axis, dtype=wrapped.dtype, casting="unsafe")
