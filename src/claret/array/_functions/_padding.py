"""`pad`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine._host import as_element
from claret.array._functions._conversion import Operand, as_array, beside
from claret.array._functions._creation import arange
from claret.array._functions._elementwise import rint
from claret.array._functions._grids import linspace
from claret.array._functions._quantiles import median
from claret.array._functions._searching import where
from claret.array._functions._shapes import flip
from claret.array._functions._statistics import max, mean, min
from claret.array._semantics import _gathering, _views
from claret.array._semantics._joining import join, padded
from claret.programs.types._dtypes import DType

_STATISTICS: dict[str, Callable[..., Array]] = {
    "maximum": max,
    "minimum": min,
    "mean": mean,
    "median": median,
}
_OPTIONS = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    "reflect": "reflect_type",
    "symmetric": "reflect_type",
    "edge": None,
    "wrap": None,
    "empty": None,
} | dict.fromkeys(_STATISTICS, "stat_length")
"""Each mode, and the keyword that it takes."""


def pad(array: Operand, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Array:
    """A copy with elements added before and after each axis, in any of NumPy's modes."""
    x = as_array(array)
    if isinstance(pad_width, dict):
        given = {_views.as_axis(axis, x.ndim): np.broadcast_to(width, 2) for axis, width in pad_width.items()}
        pad_width = [given.get(axis, (0, 0)) for axis in range(x.ndim)]
    if np.asarray(pad_width).dtype.kind not in "iu":
        raise TypeError("pad_width holds integers")
    widths = _pairs(pad_width, x.ndim)
    if any(width < 0 for pair in widths for width in pair):
        raise ValueError("pad_width cannot be negative")
    if callable(mode):
        return _by_function(padded(x, widths, "constant"), widths, mode, kwargs)
    if mode not in _OPTIONS:
        raise ValueError(f"mode is a function or one of {', '.join(_OPTIONS)}, not {mode!r}")
    if unknown := set(kwargs) - {_OPTIONS[mode]}:
        raise ValueError(
            f"mode {mode!r} takes {_OPTIONS[mode] or 'no keyword'}, not {', '.join(sorted(unknown))}"
        )
    option: Any = kwargs.get(_OPTIONS[mode] or "")
    if mode == "empty" or (mode == "constant" and not isinstance(option, Array) and not np.ndim(option)):
        value = _constant(0 if option is None else option, x.dtype)[()]
        if x.dtype.kind != "V":
            return padded(x, widths, "constant", value)
        mode, option = "constant", 0 if option is None else option
    if mode != "constant" and any(
        any(pair) and not length for pair, length in zip(widths, x.shape, strict=True)
    ):
        raise ValueError(
            f"an empty axis can only be padded in the modes 'constant' and 'empty', not {mode!r}"
        )
    if mode in ("edge", "wrap") or (mode in ("reflect", "symmetric") and option != "odd"):
        return padded(x, widths, mode)
    result = x
    for axis, (pair, settings) in enumerate(zip(widths, _pairs(option, x.ndim), strict=True)):
        if any(pair):
            before = flip(_extension(flip(result, axis), axis, pair[0], mode, settings[0]), axis)
            result = join(
                [before, result, _extension(result, axis, pair[1], mode, settings[1])], axis, x.dtype
            )
    return x.copy() if result is x else result


def _pairs(value: Any, ndim: int) -> list[tuple[Any, Any]]:
    return [(before, after) for before, after in np.broadcast_to(np.asarray(value), (ndim, 2)).tolist()]


def _constant(value: Any, dtype: DType) -> Any:
    """NumPy makes the value one of its scalars first, so -1 pads an unsigned array with its largest number."""
    return np.array(as_element(np.array(value)[()], dtype), dtype)


def _extension(x: Array, axis: int, width: int, mode: str, setting: Any) -> Array:
    """What follows the end of an axis."""
    shape, edge = _views.replaced(x.shape, axis, width), _views.part(x, axis, -1, None)
    if mode == "constant":
        return _views.broadcast(beside(x, _constant(setting, x.dtype)), shape)
    if mode == "linear_ramp":
        ramp: Array = linspace(setting or 0, edge.squeeze(axis), width, False, dtype=x.dtype, axis=axis)
        return flip(ramp, axis)
    if mode in _STATISTICS:
        if setting is not None and setting < (mode in ("maximum", "minimum")):
            raise ValueError(f"a stat_length of {setting} gives no value to pad with")
        start = 0 if setting is None else x.shape[axis] - round(setting)
        value = _STATISTICS[mode](_views.part(x, axis, start * (start > 0), None), axis, keepdims=True)
        return _views.broadcast(
            rint(value) if x.dtype.kind in "iu" and value.dtype.kind == "f" else value, shape
        )
    # Odd reflections about both ends add up to a shift by two spans, and a rise by twice that between the ends.
    length = x.shape[axis]
    if length == 1:
        return _views.broadcast(edge, shape)
    span = length - (mode == "reflect")
    steps = arange(length, length + width, like=x)
    turns, place = (_views.with_trailing_axes(each, x.ndim - 1 - axis) for each in divmod(steps, 2 * span))
    is_mirrored = place >= length
    sources = where(is_mirrored, span + length - 1 - place, place)
    values = _gathering.take(x, _views.flat(sources), axis)
    rise = (edge - _views.part(x, axis, 0, 1)) * 2
    extension: Array = where(is_mirrored, 2 * edge - values, values) + rise * turns.astype(x.dtype)
    return extension


def _by_function(
    x: Array, widths: list[tuple[int, int]], function: Callable[..., Any], options: Any
) -> Array:
    for axis, pair in enumerate(widths):
        lines = _views.move_axis(x, axis, -1)
        for index in np.ndindex(lines.shape[:-1]):
            function(lines[(*index, ...)], pair, axis, options)
    return x
