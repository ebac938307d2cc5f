"""New arrays. Apart from `empty`, they are recorded like element-wise work, and fuse with it."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._host import host_array, packer, scalar_kind
from claret.array._engine._storage import Storage, View, allocate, positions
from claret.array._engine._workspace import Placement, Shape, Workspace, workspace_for
from claret.array._functions._conversion import as_array, as_arrays, asarray, workspace_of
from claret.array._semantics import _views
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import copy_as, fixed
from claret.programs.types._dtypes import BOOL, COMPLEX128, FLOAT64, INT64, DType, as_dtype
from claret.runtime.commands._context import Context

Lengths = int | Sequence[int]


def empty(
    shape: Lengths,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """An array of whatever its memory held before."""
    workspace = workspace_for(device, context)
    return Array(allocate(workspace.layout(_dtype_or_float(dtype, workspace), _views.as_shape(shape))))


def zeros(
    shape: Lengths,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """An array of zeros."""
    workspace = workspace_for(device, context)
    return _filled(workspace, shape, np.zeros((), _dtype_or_float(dtype, workspace))[()], None)


def ones(
    shape: Lengths,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """An array of ones."""
    workspace = workspace_for(device, context)
    return _filled(workspace, shape, np.ones((), _dtype_or_float(dtype, workspace))[()], None)


def full(
    shape: Lengths,
    fill_value: Any,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """An array of one value, or of an array that broadcasts to the shape."""
    is_array = isinstance(fill_value, Array)
    workspace = workspace_of(fill_value, device, context) if is_array else workspace_for(device, context)
    return _filled(workspace, shape, fill_value, dtype)


def empty_like(x: Array, /, *, dtype: DTypeLike | None = None, device: Placement = None) -> Array:
    """`empty`, with the shape of `x`, and by default its dtype and device."""
    return empty(**_like(x, dtype, device))


def zeros_like(x: Array, /, *, dtype: DTypeLike | None = None, device: Placement = None) -> Array:
    """`zeros`, with the shape of `x`, and by default its dtype and device."""
    return zeros(**_like(x, dtype, device))


def ones_like(x: Array, /, *, dtype: DTypeLike | None = None, device: Placement = None) -> Array:
    """`ones`, with the shape of `x`, and by default its dtype and device."""
    return ones(**_like(x, dtype, device))


def full_like(
    x: Array, /, fill_value: Any, *, dtype: DTypeLike | None = None, device: Placement = None
) -> Array:
    """`full`, with the shape of `x`, and by default its dtype and device."""
    return full(fill_value=fill_value, **_like(x, dtype, device))


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """Evenly spaced values from `start`, up to but without `stop`. With one argument, from 0."""
    workspace = workspace_for(device, context)
    first, stop, step = map(_number, (0, start, step) if stop is None else (start, stop, step))
    if step == 0:
        raise ValueError("the step of arange must not be zero")
    is_whole = all(isinstance(number, int) for number in (first, stop, step))
    if not is_whole and not math.isfinite((stop - first) / step):
        raise ValueError(f"there is no end to a range from {first} to {stop} in steps of {step}")
    count = max(-((first - stop) // step) if is_whole else math.ceil((stop - first) / step), 0)
    wanted = INT64 if dtype is None and is_whole else _dtype_or_float(dtype, workspace)
    if wanted.kind not in "iufc":
        raise TypeError(f"arange makes numbers, not {wanted}")
    if wanted.kind in "iu":
        first, step = int(first), int(first + step) - int(first)
        np.array([first, first + (count - 1) * step][:count], wanted)  # Raises if they do not fit.
        operation = fixed("arange", "(ulong){1} + (ulong){0} * (ulong){2}", (INT64,) * 3, wanted)
        first, step = ((number + 2**63) % 2**64 - 2**63 for number in (first, step))
        return Array(defer(operation, (positions(workspace, (count,)), first, step)))
    return _views.copy(_line(workspace, count, first, (first + step) - first, FLOAT64), wanted)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    endpoint: bool = True,
    context: Context | None = None,
) -> Array:
    """`num` evenly spaced values from `start` to `stop`."""
    workspace = workspace_for(device, context)
    [count] = _views.as_shape(num)
    start, stop = _number(start), _number(stop)
    working = COMPLEX128 if isinstance(start + stop, complex) else FLOAT64
    wanted = workspace.default(working) if dtype is None else as_dtype(dtype)
    intervals = max(count - bool(endpoint), 1)
    step = (
        (stop - start) / intervals
        if math.isfinite(abs(stop - start))
        else stop / intervals - start / intervals
    )
    line = _line(workspace, count, start, step, working)
    if endpoint and count > 1:
        is_last = View(defer(ops.EQUAL, (positions(workspace, (count,)), count - 1)))
        line = Array(defer(ops.WHERE, (is_last, stop, line)))
    return _views.copy(Array(defer(ops.FLOOR, (line,))) if wanted.kind in "iu" else line, wanted)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, counted upwards from the main one, and zeros elsewhere."""
    workspace = workspace_for(device, context)
    shape = _views.as_shape((n_rows, n_rows if n_cols is None else n_cols))
    is_on = Array(defer(ops.EQUAL, (_diagonals(workspace, shape), operator.index(k))))
    return _views.copy(is_on, _dtype_or_float(dtype, workspace))


def tril(x: Array, /, *, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal `k`."""
    return _triangle(as_array(x), "{0} <= {1}", k)


def triu(x: Array, /, *, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal `k`."""
    return _triangle(as_array(x), "{0} >= {1}", k)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """The coordinates of each point of a grid. With "xy", the first two axes are swapped."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    lines = as_arrays(*arrays)
    axes = list(range(len(lines)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shape = tuple(lines[axis].size for axis in axes)
    upright = [
        _views.with_trailing_axes(_views.flat(x), len(axes) - 1 - n) for x, n in zip(lines, axes, strict=True)
    ]
    return tuple(_views.broadcast(line, shape).copy() for line in upright)


def _dtype_or_float(dtype: DTypeLike | None, workspace: Workspace) -> DType:
    return workspace.default(FLOAT64) if dtype is None else as_dtype(dtype)


def _like(x: Array, dtype: DTypeLike | None, device: Placement) -> dict[str, Any]:
    x = as_array(x)
    return {
        "shape": x.shape,
        "dtype": x.dtype if dtype is None else dtype,
        "context": workspace_of(x, device).context,
    }


def _filled(workspace: Workspace, shape: Lengths, value: Any, dtype: DTypeLike | None) -> Array:
    kind = scalar_kind(value)
    if kind is None:
        source = asarray(value, dtype=dtype, context=workspace.context)
        return _views.broadcast(source, _views.as_shape(shape)).copy()
    wanted = host_array(value, workspace).dtype if dtype is None else _dtype_or_float(dtype, workspace)
    if wanted.kind == "V":
        return _filled(workspace, shape, np.array(value, wanted), None)
    layout = workspace.layout(wanted, _views.as_shape(shape))
    return Array(Storage(layout, copy_as(wanted).step((kind,), workspace), (packer(kind, wanted)(value),), 2))


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, Array | np.generic | np.ndarray) else value


def _line(workspace: Workspace, count: int, first: complex, step: complex, dtype: DType) -> Array:
    dtype = workspace.default(dtype)
    real = np.dtype(dtype.char.lower())
    operation = fixed("arange", "{0} == 0 ? {1} : {1} + {0} * {2}", (real, dtype, dtype), dtype)
    return Array(defer(operation, (positions(workspace, (count,)), first, step)))


def _diagonals(workspace: Workspace, shape: Shape) -> View:
    """The column less the row."""
    return positions(workspace, shape, (-1, 1))


def _triangle(x: Array, condition: str, k: int) -> Array:
    if x.ndim < 2:
        raise ValueError(f"a triangle needs at least two axes, but the shape is {x.shape}")
    diagonals = _diagonals(x._layout.workspace, x.shape[-2:])
    k = min(max(operator.index(k), -x.shape[-2]), x.shape[-1])
    is_kept = View(defer(fixed("triangle", condition, (INT64, INT64), BOOL), (diagonals, k)))
    return Array(defer(ops.WHERE, (is_kept, x, np.zeros((), x.dtype))))
