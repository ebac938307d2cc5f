"""Evenly spaced values, and grids of coordinates."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._workspace import Placement
from claret.array._functions._arguments import scalar_if_0d
from claret.array._functions._conversion import Operand, as_arrays, asarray, workspace_of
from claret.array._functions._creation import arange, as_number, dtype_or_float, line, zeros
from claret.array._functions._elementwise import floor, log10, power, sign
from claret.array._functions._manipulation import stack
from claret.array._functions._searching import flatnonzero, where
from claret.array._functions._shapes import broadcast_arrays, moveaxis, ndim
from claret.array._semantics import _views
from claret.programs.types._dtypes import BOOL, FLOAT32, FLOAT64, INT64
from claret.runtime.commands._context import Context


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Placement = None,
    context: Context | None = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`. If those are arrays, along a new `axis`."""
    workspace = workspace_of(start if isinstance(start, Array) else stop, device, context)
    [count] = _views.as_shape(num)
    ends = [
        asarray(end, context=workspace.context) if isinstance(end, Array) or ndim(end) else end
        for end in (start, stop)
    ]
    natural = workspace.default(np.result_type(*(getattr(end, "dtype", end) for end in ends), 1.0))
    wanted = natural if dtype is None else dtype_or_float(dtype, workspace)
    working = workspace.default(np.result_type(natural, FLOAT64))
    first, last = (end.astype(working) if isinstance(end, Array) else as_number(end) for end in ends)
    intervals = max(count - bool(endpoint), 1)
    step = (last - first) / intervals
    if not isinstance(step, Array) and not math.isfinite(abs(step)):
        step = last / intervals - first / intervals
    counts = arange(count, context=workspace.context)
    counts = _views.with_trailing_axes(counts, ndim(step))
    if wanted.kind in "iu" and working == FLOAT32 and not isinstance(step, Array):
        # Single precision would skip integers from 2**24 on.
        values = asarray(np.linspace(first, last, count, endpoint, dtype=wanted), context=workspace.context)
    else:
        values = line(counts, first, step, working)
        if endpoint and count > 1:
            values = where(counts == count - 1, last, values)
        values = _views.copy(floor(values) if wanted.kind in "iu" else values, wanted)
    values = moveaxis(values, 0, axis) if axis else values
    if not retstep:
        return values
    return values, scalar_if_0d(asarray(step if count > bool(endpoint) else math.nan, natural, like=values))


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """`base` to the powers that `linspace` gives."""
    if ndim(base):
        start, stop, base = broadcast_arrays(start, stop, base)
    values = moveaxis(power(base, linspace(start, stop, num, endpoint)), 0, axis)
    return values if dtype is None else values.astype(dtype, copy=False)


def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: DTypeLike | None = None, axis: int = 0
) -> Array:
    """`num` values from `start` to `stop`, each a fixed multiple of the one before."""
    start, stop = as_arrays(start, stop)
    if ((start == 0) | (stop == 0)).any():
        raise ValueError("a geometric sequence cannot include zero")
    working = start._layout.workspace.default(
        np.result_type(start.dtype, stop.dtype, dtype or FLOAT64, FLOAT64)
    )
    start, stop = start.astype(working), stop.astype(working)
    direction = sign(start)
    values = logspace(log10(start / direction), log10(stop / direction), num, endpoint) * direction
    values[:1] = start
    if endpoint and num > 1:
        values[-1:] = stop
    return moveaxis(values, 0, axis).astype(working if dtype is None else dtype, copy=False)


def meshgrid(
    *xi: Operand, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """The coordinates of each point of a grid. With "xy", the first two axes are swapped."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = [_upright(x, axis, len(xi)) for x, axis in zip(as_arrays(*xi), axes, strict=True)]
    return tuple(x.copy() if copy else x for x in (lines if sparse else broadcast_arrays(*lines)))


def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """The index along each axis, for each element of that shape."""
    lines = [
        arange(length).astype(dtype_or_float(dtype, workspace_of(None, None)))
        for length in _views.as_shape(dimensions)
    ]
    grids = meshgrid(*lines, copy=False, sparse=sparse, indexing="ij")
    return grids if sparse else stack(grids) if grids else zeros(0, dtype)


def fromfunction(
    function: Callable[..., Any],
    shape: Sequence[int],
    *,
    dtype: DTypeLike = float,
    like: Any = None,
    **kwargs: Any,
) -> Any:
    """What `function` gives for arrays of the indices along each axis."""
    wanted = dtype_or_float(dtype, workspace_of(like, None))
    lines = [arange(length, like=like).astype(wanted) for length in _views.as_shape(shape)]
    return function(*meshgrid(*lines, indexing="ij"), **kwargs)


def ix_(*args: Operand) -> tuple[Array, ...]:
    """Indices that pick each combination of these vectors' elements. Booleans stand for their true places."""
    lines = as_arrays(*args)
    if any(x.ndim != 1 for x in lines):
        raise ValueError("a cross index is made of vectors")
    lines = [flatnonzero(x) if x.dtype == BOOL else x if x.size else x.astype(INT64) for x in lines]
    return meshgrid(*lines, copy=False, sparse=True, indexing="ij")


def _upright(x: Array, axis: int, count: int) -> Array:
    return _views.reshape(x, tuple(x.size if number == axis else 1 for number in range(count)))
