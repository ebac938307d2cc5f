"""New arrays. Apart from `empty`, they are deferred like element-wise work, and fuse with it.

Each goes to the `device` or `context` given, or else to that of `like`, or else to the current one.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._host import host_array, scalar_kind
from claret.array._engine._storage import View, allocate, positions
from claret.array._engine._workspace import Placement, Shape, Workspace
from claret.array._functions._arguments import Order, in_order, is_by_columns
from claret.array._functions._conversion import Operand, as_array, asarray, workspace_of
from claret.array._semantics import _views
from claret.array._semantics._bounds import with_range
from claret.array._semantics._joining import filled
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import BOOL, FLOAT64, INT64, DType, as_dtype
from claret.runtime.commands._context import Context

Lengths = int | Sequence[int]


def empty(
    shape: Lengths,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Placement = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """An array of whatever its memory held before."""
    workspace, lengths = workspace_of(like, device, context), _views.as_shape(shape)
    if order != "C" and is_by_columns(order):
        return empty(lengths[::-1], dtype, context=workspace.context).T
    return Array(allocate(workspace.layout(dtype_or_float(dtype, workspace), lengths)))


def zeros(
    shape: Lengths,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Placement = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """An array of zeros."""
    workspace = workspace_of(like, device, context)
    wanted = dtype_or_float(dtype, workspace)
    return _filled(workspace, shape, np.zeros((), wanted)[()], wanted, order)


def ones(
    shape: Lengths,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Placement = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """An array of ones."""
    workspace = workspace_of(like, device, context)
    wanted = dtype_or_float(dtype, workspace)
    return _filled(workspace, shape, np.ones((), wanted)[()], wanted, order)


def full(
    shape: Lengths,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Placement = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """An array of one value, or of an array that broadcasts to the shape."""
    workspace = workspace_of(fill_value if like is None else like, device, context)
    return _filled(workspace, shape, fill_value, dtype, order)


def empty_like(
    prototype: Operand,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Lengths | None = None,
    *,
    device: Placement = None,
) -> Array:
    """`empty`, by default with the shape, dtype and device of `prototype`."""
    return empty(**_like(prototype, dtype, order, shape, device))


def zeros_like(
    a: Operand,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Lengths | None = None,
    *,
    device: Placement = None,
) -> Array:
    """`zeros`, by default with the shape, dtype and device of `a`."""
    return zeros(**_like(a, dtype, order, shape, device))


def ones_like(
    a: Operand,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Lengths | None = None,
    *,
    device: Placement = None,
) -> Array:
    """`ones`, by default with the shape, dtype and device of `a`."""
    return ones(**_like(a, dtype, order, shape, device))


def full_like(
    a: Operand,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Lengths | None = None,
    *,
    device: Placement = None,
) -> Array:
    """`full`, by default with the shape, dtype and device of `a`."""
    return full(fill_value=fill_value, **_like(a, dtype, order, shape, device))


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Placement = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """Evenly spaced values from `start`, up to but without `stop`. With one argument, from 0."""
    workspace = workspace_of(like, device, context)
    if stop is None:
        start, stop = 0, start
    if stop is None:
        raise TypeError("arange needs a stop")
    first, stop, step = map(as_number, (0 if start is None else start, stop, 1 if step is None else step))
    if step == 0:
        raise ValueError("the step of arange must not be zero")
    if is_whole := all(isinstance(number, int) for number in (first, stop, step)):
        count = max(-((first - stop) // step), 0)
    elif math.isfinite(steps := (stop - first) / step):
        # The quotient is zero if the step is infinite, or dwarfs the range.
        count = max(math.ceil(steps), int(stop > first if step > 0 else stop < first))
    else:
        raise ValueError(f"there is no end to a range from {first} to {stop} in steps of {step}")
    wanted = INT64 if dtype is None and is_whole else dtype_or_float(dtype, workspace)
    if wanted.kind not in "iufc":
        raise TypeError(f"arange makes numbers, not {wanted}")
    if wanted.kind in "iu":
        first, step = int(first), int(first + step) - int(first) if count > 1 else 0
        last = first + (count - 1) * step
        np.array([first, last][:count], wanted)  # Raises if they do not fit.
        low, high = sorted([first, last])
        operation = fixed("arange", "(ulong){1} + (ulong){0} * (ulong){2}", (INT64,) * 3, wanted)
        first, step = ((number + 2**63) % 2**64 - 2**63 for number in (first, step))
        numbers = Array(defer(operation, (positions(workspace, (count,)), first, step)))
        return with_range(numbers, low, high, distinct=high - low + 1 >= count)
    working = workspace.default(FLOAT64)
    return _views.copy(line(positions(workspace, (count,)), first, (first + step) - first, working), wanted)


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Placement = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, counted upwards from the main one, and zeros elsewhere."""
    workspace = workspace_of(like, device, context)
    is_on = _side(workspace, _views.as_shape((N, N if M is None else M)), "==", k)
    return in_order(_views.copy(is_on, dtype_or_float(dtype, workspace)), order)


def identity(n: int, dtype: DTypeLike | None = None, *, like: Any = None) -> Array:
    """The square `eye`."""
    return eye(n, dtype=dtype, like=like)


def tri(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None, *, like: Any = None
) -> Array:
    """A matrix with ones on and below diagonal `k`, and zeros above."""
    workspace = workspace_of(like, None)
    is_on = _side(workspace, _views.as_shape((N, N if M is None else M)), "<=", k)
    return _views.copy(is_on, dtype_or_float(dtype, workspace))


def tril(m: Operand, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal `k`."""
    return _triangle(as_array(m), "<=", k)


def triu(m: Operand, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal `k`."""
    return _triangle(as_array(m), ">=", k)


def dtype_or_float(dtype: DTypeLike | None, workspace: Workspace) -> DType:
    """Python's `float` and `complex` name no precision, so they too mean the device's default."""
    if dtype is None or dtype is float or dtype is complex:
        return workspace.default(as_dtype(dtype or float))
    return as_dtype(dtype)


def as_number(value: Any) -> Any:
    return value.item() if isinstance(value, Array | np.generic | np.ndarray) else value


def line(counts: View, first: Any, step: Any, dtype: DType) -> Array:
    """`first + counts * step`, which starts at `first` even if the step is not finite."""
    real = np.dtype(dtype.char.lower())
    operation = fixed("arange", "{0} == 0 ? {1} : {1} + {0} * {2}", (real, dtype, dtype), dtype)
    return Array(defer(operation, (counts, first, step)))


def _like(
    x: Operand, dtype: DTypeLike | None, order: Order, shape: Lengths | None, device: Placement
) -> dict[str, Any]:
    x = as_array(x)
    return {
        "shape": x.shape if shape is None else shape,
        "dtype": x.dtype if dtype is None else dtype,
        "order": "F" if is_by_columns(order, x) else "C",
        "context": workspace_of(x, device).context,
    }


def _filled(workspace: Workspace, shape: Lengths, value: Any, dtype: DTypeLike | None, order: Order) -> Array:
    if order != "C":
        return in_order(_filled(workspace, shape, value, dtype, "C"), order)
    if scalar_kind(value) is None:
        source = asarray(value, dtype, context=workspace.context)
        return _views.copy(_views.broadcast(source, _views.as_shape(shape)))
    wanted = host_array(value, workspace).dtype if dtype is None else dtype_or_float(dtype, workspace)
    if wanted.kind == "V":
        return _filled(workspace, shape, np.array(value, wanted), None, order)
    return Array(filled(workspace.layout(wanted, _views.as_shape(shape)), value))


def _side(workspace: Workspace, shape: Shape, comparison: str, k: int) -> Array:
    """True where the column less the row compares so with `k`."""
    k = min(max(operator.index(k), -shape[0]), shape[1])
    operation = fixed("triangle", f"{{0}} {comparison} {{1}}", (INT64, INT64), BOOL)
    return Array(defer(operation, (positions(workspace, shape, (-1, 1)), k)))


def _triangle(x: Array, comparison: str, k: int) -> Array:
    if not x.ndim:
        raise ValueError("a triangle needs a matrix, or a vector to be each of its rows")
    is_kept = _side(x._layout.workspace, (x.shape * 2)[-2:], comparison, k)
    return Array(defer(ops.WHERE, (is_kept, x, np.zeros((), x.dtype))))
