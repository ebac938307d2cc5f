"""Counts in bins. Finding the range of the data, or checking it, waits for the device."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._functions._calculus import diff
from claret.array._functions._conversion import (
    Operand,
    as_array,
    as_arrays,
    as_floats,
    asarray,
    beside,
    default_float,
)
from claret.array._functions._manipulation import stack
from claret.array._functions._quantiles import percentile
from claret.array._functions._scattering import sums_by_key
from claret.array._functions._searching import as_table, searchsorted, where
from claret.array._functions._shapes import ndim
from claret.array._semantics import _views
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import INT32, INT64, UINT8, c_type

_ESTIMATORS = ("auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges")


def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 on occurs, or the sum of its weights."""
    keys = asarray(x, None if np.size(x) or hasattr(x, "dtype") else INT64, like=weights)
    if keys.dtype.kind not in "biu":
        raise TypeError(f"bincount counts integers, not {keys.dtype}")
    if keys.ndim != 1 or minlength < 0:
        raise ValueError(f"bincount takes a vector and a length, not the shape {keys.shape} and {minlength}")
    lowest, highest = _extremes(keys).tolist() if keys.size else (0, -1)
    if lowest < 0:
        raise ValueError(f"bincount takes no negative numbers, but there is {lowest}")
    addends = _weights(keys, weights)
    if addends is not None and addends.dtype.kind == "c":
        raise TypeError("the weights of bincount are real")
    addends = None if addends is None else addends.astype(default_float(keys), copy=False)
    return sums_by_key(keys, addends, max(highest + 1, operator.index(minlength)))


def histogram(
    a: Operand, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Operand | None = None
) -> tuple[Array, Array]:
    """The count in each bin, or the sum of the weights, and the edges. The last bin includes its right edge."""
    x = _values(a, bins, weights)
    addends, x = _weights(x, weights), _views.flat(x)
    edges = histogram_bin_edges(x, bins, range, addends)
    counts = _sums(_bins_of(x, edges, is_even=not ndim(bins)), addends, edges.size - 1)
    return (counts / diff(edges).astype(default_float(x)) / counts.sum() if density else counts), edges


def histogram_bin_edges(
    a: Operand, bins: Any = 10, range: Any = None, weights: Operand | None = None
) -> Array:
    """The edges that `histogram` uses. `bins` is their number less one, the edges, or the name of an estimator."""
    x = _views.flat(_values(a, bins, weights))
    if ndim(bins):
        edges = beside(x, bins)
        if edges.ndim != 1 or (edges[1:] < edges[:-1]).any():
            raise ValueError("the edges of bins are a vector that increases monotonically")
        return edges
    # NumPy works the edges out from the two extremes, so that they are the same to the last bit.
    ends = _extremes(x) if x.size and range is None else np.empty(0, x.dtype)
    limits: Any = (
        None
        if range is None
        else tuple(np.asarray(end)[()] if isinstance(end, Array) else end for end in range)
    )
    if isinstance(bins, str):
        if weights is not None:
            raise TypeError("the number of bins cannot be estimated for weighted data")
        first, last = np.histogram_bin_edges(ends, 1, limits)
        width = _width(
            x if range is None else x[(x >= first.item()) & (x <= last.item())], bins, (first, last)
        )
        bins = math.ceil((last - first) / (max(width, 1) if x.dtype.kind in "iu" else width)) if width else 1
    found = np.histogram_bin_edges(ends, operator.index(bins), limits)
    return beside(x, found, x._layout.workspace.default(found.dtype))


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Array, list[Array]]:
    """`histogram` of points: the rows of a matrix, or a sequence with the coordinates along each axis."""
    if not hasattr(sample, "shape"):
        columns = as_arrays(*sample) if len(sample) and ndim(sample[0]) else [as_array(sample)]
    else:
        columns = list(as_array(sample).T) if ndim(sample) == 2 else [as_array(sample)]
    rules = list(bins) if isinstance(bins, list | tuple) or ndim(bins) else [bins] * len(columns)
    limits = [None] * len(columns) if range is None else range
    if not len(columns) == len(rules) == len(limits) or len({x.shape for x in columns}) > 1:
        raise ValueError(
            f"each of the {len(columns)} axes needs its bins, its range, and equally many coordinates"
        )
    columns = [
        x if ends is None else x.astype(default_float(x)) for x, ends in zip(columns, limits, strict=True)
    ]
    edges = [histogram_bin_edges(*each) for each in zip(columns, rules, limits, strict=True)]
    keys: Any = 0
    for x, rule, ends in zip(columns, rules, edges, strict=True):
        found = _bins_of(x, ends, is_even=not ndim(rule)).astype(INT64)
        keys = where((found < 0) | (keys < 0), -1, keys * (ends.size - 1) + found)
    shape = tuple(ends.size - 1 for ends in edges)
    counts = _sums(keys, _weights(keys, weights), math.prod(shape)).astype(default_float(keys)).reshape(shape)
    if density:
        counts = counts / counts.sum()
        for axis, ends in enumerate(edges):
            counts = counts / _views.with_trailing_axes(diff(ends), len(shape) - 1 - axis)
    return counts, edges


def histogram2d(
    x: Operand,
    y: Operand,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Array, Array, Array]:
    """`histogram` of points in the plane: the counts, and the edges along each axis."""
    is_shared = (isinstance(bins, list | tuple) or ndim(bins)) and len(bins) != 2
    counts, edges = histogramdd([x, y], [bins, bins] if is_shared else bins, range, density, weights)
    return counts, edges[0], edges[1]


def _values(a: Operand, bins: Any, weights: Operand | None) -> Array:
    x = asarray(a, like=bins if isinstance(bins, Array) else weights)
    if x.dtype.kind not in "biuf":
        raise TypeError(f"{x.dtype} cannot be put into bins")
    return x.astype(UINT8) if x.dtype.kind == "b" else x


def _extremes(x: Array) -> NDArray[Any]:
    return np.asarray(stack([x.min(), x.max()]))


def _weights(x: Array, weights: Operand | None) -> Array | None:
    if weights is None:
        return None
    addends = beside(x, weights)
    if addends.shape != x.shape:
        raise ValueError(f"weights of shape {addends.shape} do not match data of shape {x.shape}")
    return _views.flat(addends)


def _sums(keys: Array, weights: Array | None, bins: int) -> Array:
    if weights is None:
        return sums_by_key(keys, None, bins)
    wide = np.result_type(weights.dtype, default_float(keys)) if weights.dtype.kind in "fc" else INT64
    return sums_by_key(keys, weights.astype(wide, copy=False), bins).astype(weights.dtype, copy=False)


def _bins_of(x: Array, edges: Array, *, is_even: bool) -> Array:
    """The bin of each value, or -1."""
    if is_even and edges.dtype.char in "fd" and edges.size < 1 << 31:
        template = f"even_bin_{c_type(edges.dtype)}({{0}}, {{1}}, {{2}})"
        operation = fixed("bin", template, (edges.dtype, INT32, edges.dtype), INT32, costly=True)
        return Array(defer(operation, (as_table(edges, edges.dtype), edges.size - 1, x)))
    return where(x <= edges[-1], searchsorted(edges[:-1], x, "right") - 1, -1)


def _width(x: Array, estimator: str, limits: tuple[Any, Any]) -> float:
    if estimator not in _ESTIMATORS:
        raise ValueError(f"{estimator!r} is not among the estimators {_ESTIMATORS}")
    if not (n := x.size) or not (span := float(np.ptp(_extremes(x).astype(float)))):
        return 0
    x = as_floats(x)
    sturges = span / (math.log2(n) + 1)
    if estimator in ("auto", "fd"):
        upper, lower = percentile(x, [75, 25]).tolist()
        robust: float = 2 * (upper - lower) * n ** (-1 / 3)
        return robust if estimator == "fd" else min(max(robust, span / math.sqrt(n) / 2), sturges)
    if estimator == "scott":
        return float((24 * math.sqrt(math.pi) / n) ** (1 / 3) * x.std())
    if estimator == "doane":
        if n < 3:
            return 0
        skew, error = (
            float((((x - x.mean()) / x.std()) ** 3).mean()),
            math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))),
        )
        return span / (1 + math.log2(n) + math.log2(1 + abs(skew) / error))
    if estimator == "stone":

        def risk(bins: int) -> float:
            return (2 - (n + 1) * float(((histogram(x, bins, limits)[0] / n) ** 2).sum())) * bins

        return span / min(range(1, max(100, int(math.sqrt(n))) + 1), key=risk)
    return {"sturges": sturges, "sqrt": span / math.sqrt(n), "rice": span / (2 * math.cbrt(n))}[estimator]
