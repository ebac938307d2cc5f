"""Medians and quantiles. Long lines are searched for the few elements that are needed, and others sorted."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from claret.array._algorithms.counting import _select
from claret.array._array import Array
from claret.array._engine._memory import packed, scratch
from claret.array._engine._storage import allocate
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand, as_floats, asarray, beside, default_float
from claret.array._functions._creation import full_like
from claret.array._functions._indexing import pick_along
from claret.array._functions._searching import where
from claret.array._functions._sorting import argsort, sort
from claret.array._functions._statistics import weights_along
from claret.array._semantics import _gathering, _views
from claret.array._semantics._views import Axes
from claret.programs.types._dtypes import INT64

_PLOTTING_POSITIONS = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
"""Hyndman and Fan's alpha and beta."""
_PICKING = ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")
_METHODS = ("linear", "midpoint", "averaged_inverted_cdf", *_PLOTTING_POSITIONS, *_PICKING)


def median(
    a: Operand, axis: Axes = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """The middle element, or the mean of the middle two. NaN wins."""
    return deliver(_quantiles(a, 0.5, axis, None, keepdims, None, skips_nan=False), out)


def quantile(
    a: Operand,
    q: Any,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Operand | None = None,
) -> Array:
    """The values below which the shares `q` lie, from 0 to 1. The axes of `q` come first."""
    return deliver(
        _quantiles(asarray(a, like=q), _shares(q, 1), axis, method, keepdims, weights, skips_nan=False), out
    )


def percentile(
    a: Operand,
    q: Any,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Operand | None = None,
) -> Array:
    """The values below which the shares `q` lie, from 0 to 100. The axes of `q` come first."""
    return deliver(
        _quantiles(asarray(a, like=q), _shares(q, 100), axis, method, keepdims, weights, skips_nan=False), out
    )


def nanmedian(
    a: Operand, axis: Axes = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """`median` of the numbers."""
    return deliver(_quantiles(a, 0.5, axis, None, keepdims, None, skips_nan=True), out)


def nanquantile(
    a: Operand,
    q: Any,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Operand | None = None,
) -> Array:
    """`quantile` of the numbers."""
    return deliver(
        _quantiles(asarray(a, like=q), _shares(q, 1), axis, method, keepdims, weights, skips_nan=True), out
    )


def nanpercentile(
    a: Operand,
    q: Any,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Operand | None = None,
) -> Array:
    """`percentile` of the numbers."""
    return deliver(
        _quantiles(asarray(a, like=q), _shares(q, 100), axis, method, keepdims, weights, skips_nan=True), out
    )


def _shares(q: Any, whole: int) -> Any:
    """On the host. A Python number stays one, and so does not widen the result."""
    shares = q if type(q) in (int, float) else np.asarray(q)
    if not np.all((shares >= 0) & (shares <= whole)):
        raise ValueError(f"{'quantiles' if whole == 1 else 'percentiles'} must be in the range [0, {whole}]")
    return shares / whole


def _quantiles(
    a: Operand,
    q: Any,
    axis: Axes,
    method: str | None,
    keepdims: bool,
    weights: Operand | None,
    *,
    skips_nan: bool,
) -> Array:
    """Without a method, the median."""
    x = asarray(a)
    if method is not None and method not in _METHODS:
        raise ValueError(f"{method!r} is not among the methods {_METHODS}")
    if x.dtype.kind == "V" or (x.dtype.kind == "c" and method):
        raise TypeError(f"there are no quantiles of {x.dtype}")
    axes = _views.as_axes(axis, x.ndim)
    lines, shares = _as_lines(x, axes), np.ravel(q).astype(float)
    has_nan = x.dtype.kind in "fc"
    if not lines.shape[-1]:
        result = full_like(as_floats(lines), math.nan, shape=(len(lines), shares.size))
    elif weights is not None:
        if method != "inverted_cdf":
            raise ValueError("only the method 'inverted_cdf' takes weights")
        masses = _as_lines(_views.broadcast(weights_along(x, beside(x, weights), axis), x.shape), axes)
        result = _weighted(lines, masses, shares)
    elif skips_nan and has_nan:
        counts = (lines == lines).sum(-1, keepdims=True).clip(1)
        below, above, fraction = _places(counts, beside(x, shares, default_float(x)), method)
        ordered = sort(lines)
        result = _between(pick_along(ordered, below, 1), pick_along(ordered, above, 1), fraction, q, method)
    else:
        below, above, fraction = _places(lines.shape[-1], shares, method)
        found = _order_statistics(lines, np.concatenate([below, above]))
        result = _between(found[:, : shares.size], found[:, shares.size :], fraction, q, method)
    if has_nan and not skips_nan:
        result = where((lines != lines).any(-1, keepdims=True), math.nan, result)
    kept = [
        1 if number in axes else length
        for number, length in enumerate(x.shape)
        if keepdims or number not in axes
    ]
    return result.T.reshape((*np.shape(q), *kept)).copy()


def _as_lines(x: Array, axes: tuple[int, ...]) -> Array:
    others = [number for number in range(x.ndim) if number not in axes]
    lengths = (math.prod(x.shape[number] for number in each) for each in (others, axes))
    return _views.reshape(_views.permute(x, [*others, *axes]), tuple(lengths))


def _places(n: Any, q: Any, method: str | None) -> tuple[Any, Any, Any]:
    """The two sorted elements that each quantile lies between, and how far along. On the host or the device."""
    place = (n - 1) * q
    if method in _PLOTTING_POSITIONS:
        alpha, beta = _PLOTTING_POSITIONS[method]
        place = n * q + (alpha + q * (1 - alpha - beta)) - 1
    elif method == "inverted_cdf":
        place = np.ceil(n * q - 1)
    elif method == "averaged_inverted_cdf":
        place = (np.ceil(n * q - 1) + np.floor(n * q)) / 2
    elif method == "closest_observation":
        place = np.rint(n * q) - 1
    elif method == "midpoint":
        place = (np.floor(place) + np.ceil(place)) / 2
    elif method in ("lower", "higher", "nearest"):
        place = {"lower": np.floor, "higher": np.ceil, "nearest": np.rint}[method](place)
    place = np.clip(place, 0, n - 1)
    below, above = (np.minimum(whole(place).astype(INT64), n - 1) for whole in (np.floor, np.ceil))
    return below, above, place - np.floor(place)


def _between(low: Array, high: Array, fraction: Any, q: Any, method: str | None) -> Array:
    if method in _PICKING:
        return low
    low, high = as_floats(low), as_floats(high)
    if method is None:
        return where(low == high, low, low / 2 + high / 2)
    t = beside(low, fraction, low._layout.workspace.default(np.result_type(low.dtype, q)))
    return where(low == high, low, where(t < 0.5, low + (high - low) * t, high - (high - low) * (1 - t)))


def _order_statistics(lines: Array, places: Any) -> Array:
    """The elements that a sort would put at these places of each line."""
    distinct, inverse = np.unique(places, return_inverse=True)
    if not lines.size or not _select.suits(lines.dtype, lines.shape[1], distinct.size):
        return _gathering.take(sort(lines), beside(lines, places), 1)
    workspace, indices = lines._layout.workspace, beside(lines, np.concatenate([distinct, inverse]))
    found = allocate(workspace.layout(lines.dtype, (len(lines), distinct.size)))
    source, ranks = packed(lines), packed(indices)
    _select.select(
        workspace.queue(),
        source.buffer,
        found.buffer,
        ranks.buffer,
        lines.dtype,
        len(lines),
        lines.shape[1],
        distinct.size,
        scratch(workspace),
    )
    return _gathering.take(Array(found), indices[distinct.size :], 1)


def _weighted(lines: Array, weights: Array, shares: Any) -> Array:
    if (weights < 0).any():
        raise ValueError("weights cannot be negative")
    order = argsort(lines)
    ordered = pick_along(lines, order, 1)
    totals = where(ordered == ordered, pick_along(weights, order, 1), 0).cumsum(-1, default_float(lines))
    cdf = (totals / totals[:, -1:])[:, None]
    places = ((cdf < beside(lines, shares, cdf.dtype)[:, None]) | (cdf == 0)).sum(-1)
    return pick_along(ordered, places.clip(0, lines.shape[1] - 1), 1)
