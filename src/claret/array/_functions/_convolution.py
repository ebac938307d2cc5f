"""Convolution and correlation of vectors."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from claret.array._algorithms.filters import _slide
from claret.array._algorithms.fourier._factors import quick_length
from claret.array._array import Array
from claret.array._codegen._building import ceil_div, ceil_log2
from claret.array._engine._deferring import defer
from claret.array._engine._memory import packed
from claret.array._engine._storage import positions
from claret.array._functions import _fourier
from claret.array._functions._conversion import Operand, as_arrays, as_floats, common_dtype
from claret.array._functions._creation import empty_like
from claret.array._functions._elementwise import rint
from claret.array._functions._shapes import at_least
from claret.array._functions._strides import sliding_window_view
from claret.array._semantics import _views
from claret.array._semantics._joining import padded
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import FLOAT16, FLOAT32, FLOAT64, INT64, UINT64, c_type
from claret.runtime.base._capturing import replayed

_MODES = ("valid", "same", "full")
_FEW_TAPS = 8
MOST_DIRECT_TAPS = 1024
MOST_DIRECT_TERMS = 1 << 28
"""Beyond both, Fourier transforms are used, whose error is relative to the largest results and not to each."""
_LONGEST_IN_ONE_BLOCK = 20
"""In lengths of the taps. Up to there, the overlap of blocks costs about what their shorter transforms save."""
_EXACT_NORMS = 2.0**44
"""While the product of two vectors' norms is below this, transforms in float64 err by far less than a half."""


def convolve(a: Operand, v: Operand, mode: str = "full") -> Array:
    """The discrete convolution of two vectors: all of it, the length of the longer, or where they overlap fully."""
    a, v = _vectors(a, v)
    a, v = (v, a) if v.size > a.size else (a, v)
    return _correlated(a, v[::-1], mode)


def correlate(a: Operand, v: Operand, mode: str = "valid") -> Array:
    """The sums of `a[n + k] * conj(v[n])`, in the modes of `convolve`."""
    a, v = _vectors(a, v)
    return _correlated(v.conj(), a, mode)[::-1].copy() if v.size > a.size else _correlated(a, v.conj(), mode)


def _vectors(a: Operand, v: Operand) -> list[Array]:
    vectors = [at_least(x, 1) for x in as_arrays(a, v)]
    if any(x.ndim > 1 or not x.size for x in vectors):
        raise ValueError(
            f"two vectors that are not empty are needed, not the shapes {[x.shape for x in vectors]}"
        )
    return [x.astype(common_dtype(vectors), copy=False) for x in vectors]


def _correlated(signal: Array, taps: Array, mode: Any) -> Array:
    """The dot product of the taps with each window of the signal, which is at least as long."""
    mode = _MODES[mode] if mode in (0, 1, 2) else mode
    if mode not in _MODES:
        raise ValueError(f"mode is one of {_MODES}, not {mode!r}")
    if signal.dtype == FLOAT16:
        return _correlated(signal.astype(FLOAT32), taps.astype(FLOAT32), mode).astype(FLOAT16)
    count = taps.size
    widths = {"valid": (0, 0), "same": (count // 2, (count - 1) // 2), "full": (count - 1, count - 1)}[mode]
    results = signal.size + sum(widths) - count + 1
    is_long = min(count, results) > MOST_DIRECT_TAPS and count * results > MOST_DIRECT_TERMS
    return (_by_values if is_long else _directly)(signal, taps, widths, results)


@replayed
def _by_values(signal: Array, taps: Array, widths: tuple[int, int], results: int) -> Array:
    """The way that suits these numbers. Either gives the same layout, as a replay needs."""
    if not _suits_transforms(signal, taps):
        return _directly(signal, taps, widths, results)
    sums = _by_transforms(signal, taps, widths[0], results)
    return sums.copy() if sums._offset else sums


def _directly(signal: Array, taps: Array, widths: tuple[int, int], results: int) -> Array:
    count = taps.size
    if count <= _FEW_TAPS or not _slide.suits(signal.device, signal.dtype, results):
        return _by_windows(signal, taps, widths)
    target, first, second = empty_like(signal, shape=results), packed(signal), packed(taps)
    buffers = (first.buffer, second.buffer, target._storage.buffer)
    _slide.slide(
        signal._layout.workspace.queue(), *buffers, signal.dtype, signal.size, count, widths[0], results
    )
    return target


def _by_windows(signal: Array, taps: Array, widths: tuple[int, int]) -> Array:
    count = taps.size
    windows = sliding_window_view(padded(signal, [widths], "constant") if any(widths) else signal, count)
    places = positions(signal._layout.workspace, windows.shape, (1, 1), -widths[0])
    # The padding must add nothing, even where a tap is NaN or infinite.
    inside = fixed(
        "inside",
        f"(ulong){{0}} < {{1}} ? {{2}} : ({c_type(taps.dtype)})0",
        (INT64, UINT64, taps.dtype),
        taps.dtype,
    )

    def products(key: slice) -> Array:
        terms = windows[:, key] * taps[key]
        if not any(widths) or taps.dtype.kind not in "fc":
            return terms
        return Array(defer(inside, (_views.sliced(places, 1, key), signal.size, terms)))

    if count > _FEW_TAPS:
        return products(slice(None)).sum(-1, taps.dtype)
    return functools.reduce(operator.add, (products(slice(n, n + 1)) for n in range(count)))[:, 0]


def _suits_transforms(signal: Array, taps: Array) -> bool:
    """They would spread a NaN or an infinity, and round large integers. Waits for the device."""
    first, second = (abs(as_floats(x)) for x in (signal, taps))
    if signal.dtype.kind in "fc":
        longest = _LONGEST_IN_ONE_BLOCK * taps.size
        return float(first.sum() * second.sum()) < float(np.finfo(signal.dtype).max) / longest
    return first.dtype == FLOAT64 and bool((first * first).sum() * (second * second).sum() < _EXACT_NORMS**2)


def _by_transforms(signal: Array, taps: Array, before: int, count: int) -> Array:
    """Of a circular convolution, the part that did not wrap around. A long signal is cut into blocks (overlap-save)."""
    first = taps.size - 1 - before
    length = quick_length(max(first + count, signal.size + before))
    if length > _LONGEST_IN_ONE_BLOCK * taps.size:
        length = 1 << ceil_log2(4 * taps.size)
        step, first = length - taps.size + 1, taps.size - 1
        after = ceil_div(count, step) * step + first - before - signal.size
        signal = sliding_window_view(padded(signal, [(before, after)], "constant"), length)[::step]
    forward, back = (
        (_fourier.fft, _fourier.ifft) if signal.dtype.kind == "c" else (_fourier.rfft, _fourier.irfft)
    )
    sums = back(forward(signal, length) * forward(taps[::-1], length), length)[..., first:].ravel()[:count]
    return sums if signal.dtype.kind in "fc" else rint(sums).astype(INT64).astype(signal.dtype)
