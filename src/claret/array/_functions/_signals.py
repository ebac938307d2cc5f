"""Interpolation and windows."""

from __future__ import annotations

import math
from typing import Any

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._functions._conversion import (
    Operand,
    as_array,
    as_arrays,
    as_floats,
    beside,
    default_float,
    from_parts,
)
from claret.array._functions._creation import arange
from claret.array._functions._elementwise import cos, sqrt
from claret.array._functions._manipulation import concatenate
from claret.array._functions._searching import as_table, searchsorted
from claret.array._functions._sorting import argsort
from claret.array._semantics import _gathering
from claret.array._semantics._joining import padded
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import INT32, INT64, c_type, computed_as

FEWEST_POINTS_FOR_CELLS = 1 << 12
FEWEST_VALUES_FOR_CELLS = 1 << 21


def interp(
    x: Operand, xp: Operand, fp: Operand, left: Any = None, right: Any = None, period: float | None = None
) -> Array:
    """Linear interpolation at `x` through the points `(xp, fp)`, where `xp` rises. Beyond them, `left` and `right`."""
    x, xp, fp = as_arrays(x, xp, fp)
    if xp.ndim != 1 or xp.shape != fp.shape or not xp.size:
        raise ValueError(
            f"xp and fp are vectors of one length above 0, not of shapes {xp.shape} and {fp.shape}"
        )
    if "c" in (x.dtype.kind, xp.dtype.kind):
        raise TypeError("the places of interp are real")
    dtype = default_float(x)
    if period is not None:
        if period == 0:
            raise ValueError("the period cannot be zero")
        x, xp = (each.astype(dtype) % abs(period) for each in (x, xp))
        order = argsort(xp)
        xp, fp = _gathering.take(xp, order), padded(_gathering.take(fp, order), [(1, 1)], "wrap")
        return interp(x, concatenate([xp[-1:] - abs(period), xp, xp[:1] + abs(period)]), fp)
    ends = [fp[index, ...] if end is None else beside(x, end) for index, end in ((0, left), (-1, right))]
    if fp.dtype.kind == "c":
        parts = [interp(x, xp, *(getattr(each, part) for each in (fp, *ends))) for part in ("real", "imag")]
        return from_parts(*parts)
    template = f"interpolate_{c_type(dtype)}({{0}}, {{1}}, {{2}}, {{3}}, {{4}}, {{5}}, {{6}}, {{7}})"
    operation = fixed("interp", template, (*[dtype] * 2, *[INT64] * 3, *[dtype] * 3), dtype, costly=True)
    xp = xp.astype(dtype, copy=False)
    tables = as_table(xp, dtype), as_table(fp, dtype)
    return Array(defer(operation, (*tables, xp.size, *_search_bounds(x, xp), x, *ends)))


def _search_bounds(x: Array, points: Array) -> tuple[Array | int, Array | int]:
    """For each of `x`, the part of the rising `points` that lies in the same one of as many equal cells.

    A long search misses the cache at most of its steps. Finding the cells pays only for many values.
    """
    count = points.size
    if not FEWEST_POINTS_FOR_CELLS <= count < 1 << 31 or x.size < max(FEWEST_VALUES_FOR_CELLS, 4 * count):
        return 0, count
    first, last = points[0, ...], points[-1, ...]
    # Rounding keeps the order of the values, and an infinite range puts all into the first cell.
    template = "clamp(convert_int_sat(({0} - {1}) * {2}), 0, {3})"
    cell = fixed("cell", template, (*[points.dtype] * 3, INT32), INT32)
    scale = count / (last - first)
    evaluate(scale)
    theirs = Array(defer(cell, (points, first, scale, count - 1)))
    starts = searchsorted(theirs, arange(count + 1, dtype=INT32, like=x)).astype(INT32)
    evaluate(starts)
    own = Array(defer(cell, (x, first, scale, count - 1)))
    return _gathering.take(starts, own), _gathering.take(starts[1:], own)


def i0(x: Operand) -> Array:
    """The modified Bessel function of the first kind and order 0."""
    x = as_floats(as_array(x))
    if x.dtype.kind != "f":
        raise TypeError(f"i0 is not defined for {x.dtype}")
    dtype = computed_as(x.dtype)
    operation = fixed("i0", f"real_i0_{c_type(dtype)}({{0}})", (dtype,), dtype, costly=True)
    return Array(defer(operation, (x,))).astype(x.dtype, copy=False)


def bartlett(M: int) -> Array:
    """The triangular window of `M` points."""
    return 1 - abs(_centred(M))


def blackman(M: int) -> Array:
    """The Blackman window of `M` points."""
    angles = _centred(M) * math.pi
    return 0.42 + 0.08 * cos(2 * angles) + 0.5 * cos(angles)


def hamming(M: int) -> Array:
    """The Hamming window of `M` points."""
    return 0.54 + 0.46 * cos(_centred(M) * math.pi)


def hanning(M: int) -> Array:
    """The Hann window of `M` points."""
    return 0.5 + 0.5 * cos(_centred(M) * math.pi)


def kaiser(M: int, beta: float) -> Array:
    """The Kaiser window of `M` points."""
    return i0(beta * sqrt(1 - _centred(M) ** 2)) / i0(float(beta))


def _centred(count: Any) -> Array:
    """From -1 to 1, or just 0."""
    count = float(count)
    return arange(1 - count, count, 2) / max(count - 1, 1)
