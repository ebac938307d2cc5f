"""Discrete Fourier transforms, and their frequencies."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._algorithms.fourier._fft import LONGEST, Kind, Transform, passes
from claret.array._array import Array
from claret.array._codegen._shapes import is_gpu_shaped
from claret.array._engine._deferring import defer
from claret.array._engine._workspace import Placement, workspace_for
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand, as_array, as_floats
from claret.array._functions._creation import arange, dtype_or_float, zeros
from claret.array._functions._manipulation import roll
from claret.array._functions._searching import where
from claret.array._planning._steps import Algorithm, Fusing
from claret.array._semantics import _views
from claret.array._semantics._views import Axes
from claret.programs.types._dtypes import COMPLEX64, FLOAT16, FLOAT32, real_part

Lengths = Sequence[int] | None
Norm = str | None

_WORTH_FUSING = 1 << 16
"""Each expression that is fused with a transform costs a long build, which fewer elements would not repay."""


def fft(a: Operand, n: int | None = None, axis: int = -1, norm: Norm = None, out: Any = None) -> Array:
    """The transform along an axis, which is cut or padded with zeros to `n` terms.

    `norm` says which direction divides by `n`: "backward" (the default), "forward", or "ortho" for both by its root.
    """
    return deliver(_along(a, n, axis, norm, Kind.COMPLEX, False), out, "same_kind")


def ifft(a: Operand, n: int | None = None, axis: int = -1, norm: Norm = None, out: Any = None) -> Array:
    """The inverse of `fft`."""
    return deliver(_along(a, n, axis, norm, Kind.COMPLEX, True), out, "same_kind")


def rfft(a: Operand, n: int | None = None, axis: int = -1, norm: Norm = None, out: Any = None) -> Array:
    """The first `n // 2 + 1` terms of the `fft` of real numbers. The others are their conjugates."""
    return deliver(_along(a, n, axis, norm, Kind.FROM_REAL, False), out, "same_kind")


def irfft(a: Operand, n: int | None = None, axis: int = -1, norm: Norm = None, out: Any = None) -> Array:
    """The inverse of `rfft`: `n` real numbers, by default an even number of them."""
    return deliver(_along(a, n, axis, norm, Kind.TO_REAL, True), out, "same_kind")


def hfft(a: Operand, n: int | None = None, axis: int = -1, norm: Norm = None, out: Any = None) -> Array:
    """The real transform of a Hermitian signal of `n` terms, from its first half."""
    return deliver(_along(a, n, axis, norm, Kind.TO_REAL, False), out, "same_kind")


def ihfft(a: Operand, n: int | None = None, axis: int = -1, norm: Norm = None, out: Any = None) -> Array:
    """The inverse of `hfft`."""
    return deliver(_along(a, n, axis, norm, Kind.FROM_REAL, True), out, "same_kind")


def fftn(a: Operand, s: Lengths = None, axes: Lengths = None, norm: Norm = None, out: Any = None) -> Array:
    """`fft` along several axes, by default all, with the lengths `s`."""
    return deliver(_along_each(a, s, axes, norm, Kind.COMPLEX, False), out, "same_kind")


def ifftn(a: Operand, s: Lengths = None, axes: Lengths = None, norm: Norm = None, out: Any = None) -> Array:
    """The inverse of `fftn`."""
    return deliver(_along_each(a, s, axes, norm, Kind.COMPLEX, True), out, "same_kind")


def rfftn(a: Operand, s: Lengths = None, axes: Lengths = None, norm: Norm = None, out: Any = None) -> Array:
    """`rfft` along the last of the axes, and `fft` along the others."""
    return deliver(_along_each(a, s, axes, norm, Kind.FROM_REAL, False), out, "same_kind")


def irfftn(a: Operand, s: Lengths = None, axes: Lengths = None, norm: Norm = None, out: Any = None) -> Array:
    """The inverse of `rfftn`."""
    return deliver(_along_each(a, s, axes, norm, Kind.TO_REAL, True), out, "same_kind")


def fft2(
    a: Operand, s: Lengths = None, axes: Lengths = (-2, -1), norm: Norm = None, out: Any = None
) -> Array:
    """`fftn`, by default along the last two axes."""
    return fftn(a, s, axes, norm, out)


def ifft2(
    a: Operand, s: Lengths = None, axes: Lengths = (-2, -1), norm: Norm = None, out: Any = None
) -> Array:
    """The inverse of `fft2`."""
    return ifftn(a, s, axes, norm, out)


def rfft2(
    a: Operand, s: Lengths = None, axes: Lengths = (-2, -1), norm: Norm = None, out: Any = None
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return rfftn(a, s, axes, norm, out)


def irfft2(
    a: Operand, s: Lengths = None, axes: Lengths = (-2, -1), norm: Norm = None, out: Any = None
) -> Array:
    """The inverse of `rfft2`."""
    return irfftn(a, s, axes, norm, out)


def fftfreq(n: int, d: Any = 1.0, device: Placement = None, *, dtype: DTypeLike | None = None) -> Array:
    """The frequency of each term of `fft`, for `n` samples that are `d` apart."""
    n = _sample_count(n)
    counts = _counts(n, d, device)
    return _frequencies(where(counts < (n + 1) // 2, counts, counts - n), n, d, dtype)


def rfftfreq(n: int, d: Any = 1.0, device: Placement = None, *, dtype: DTypeLike | None = None) -> Array:
    """The frequency of each term of `rfft`."""
    n = _sample_count(n)
    return _frequencies(_counts(n // 2 + 1, d, device), n, d, dtype)


def fftshift(x: Operand, axes: Axes = None) -> Array:
    """With the term of frequency 0 moved to the middle of some axes, or of all."""
    return _shifted(as_array(x), axes, 1)


def ifftshift(x: Operand, axes: Axes = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted(as_array(x), axes, -1)


def _shifted(x: Array, axes: Axes, direction: int) -> Array:
    chosen = [
        _views.as_axis(axis, x.ndim) for axis in _views.integers(range(x.ndim) if axes is None else axes)
    ]
    return roll(x, [direction * (x.shape[axis] // 2) for axis in chosen], chosen) if chosen else x.copy()


def _sample_count(n: Any) -> int:
    if not hasattr(n, "__index__") or operator.index(n) < 1:
        raise ValueError(f"the number of samples is a positive integer, not {n!r}")
    return operator.index(n)


def _counts(count: int, d: Any, device: Placement) -> Array:
    return arange(
        count,
        context=d._context if isinstance(d, Array) and device is None else workspace_for(device).context,
    )


def _frequencies(counts: Array, n: int, d: Any, dtype: DTypeLike | None) -> Array:
    wanted = dtype_or_float(dtype, counts._layout.workspace)
    if wanted.kind != "f":
        raise ValueError(f"frequencies are real floats, not {wanted}")
    step = 1.0 / (int(n) * (d if isinstance(d, Array) else float(d)))
    return (as_floats(counts) * step).astype(wanted, copy=False)


def _along_each(a: Operand, s: Lengths, axes: Lengths, norm: Norm, kind: Kind, is_inverse: bool) -> Array:
    x = as_array(a)
    if axes is None:
        axes = range(x.ndim) if s is None else range(-len(s), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"there are {len(s)} lengths for {len(axes)} axes")
    chosen = [_views.as_axis(axis, x.ndim) for axis in axes]
    if not chosen and kind is not Kind.COMPLEX:
        raise ValueError("a real transform needs at least one axis")
    lengths: list[int | None] = [x.shape[axis] for axis in chosen]
    if s is not None:
        lengths = [whole if n == -1 else n for n, whole in zip(s, lengths, strict=True)]
    elif kind is Kind.TO_REAL:
        lengths[-1] = None
    steps = [
        (n, axis, kind if number == len(chosen) else Kind.COMPLEX)
        for number, (n, axis) in enumerate(zip(lengths, chosen, strict=True), 1)
    ]
    for n, axis, each in steps if kind is Kind.TO_REAL else reversed(steps):
        x = _along(x, n, axis, norm, each, is_inverse)
    return x if steps else x.copy()


def _along(a: Operand, n: int | None, axis: int, norm: Norm, kind: Kind, is_inverse: bool) -> Array:
    x = as_floats(as_array(a))
    if x.dtype.kind == "V" or (kind is Kind.FROM_REAL and x.dtype.kind == "c"):
        raise TypeError(f"this transform takes {'real ' * (kind is Kind.FROM_REAL)}numbers, not {x.dtype}")
    if x.dtype == FLOAT16:
        wider = _along(x.astype(FLOAT32), n, axis, norm, kind, is_inverse)
        return wider.astype(FLOAT16) if kind is Kind.TO_REAL else wider
    if norm not in (None, "backward", "forward", "ortho"):
        raise ValueError(f"norm is 'backward', 'ortho' or 'forward', not {norm!r}")
    shape, axis = x.shape, _views.as_axis(axis, x.ndim)
    n = operator.index(n) if n is not None else 2 * (shape[axis] - 1) if kind is Kind.TO_REAL else shape[axis]
    if not 1 <= n <= LONGEST:
        raise ValueError(f"a transform has from 1 to {LONGEST} terms, not {n}")
    if shape[axis] > LONGEST:
        return _along(_views.part(x, axis, 0, n), n, axis, norm, kind, is_inverse)

    workspace, dtype = x._layout.workspace, np.promote_types(x.dtype, COMPLEX64)
    result_shape = _views.replaced(shape, axis, n // 2 + 1 if kind is Kind.FROM_REAL else n)
    result_dtype = real_part(dtype) if kind is Kind.TO_REAL else dtype
    if not x.size:
        return zeros(result_shape, result_dtype, context=workspace.context)
    scale = n**-0.5 if norm == "ortho" else 1 / n if is_inverse != (norm == "forward") else 1.0
    sizes = math.prod(shape[:axis]), shape[axis], n, math.prod(shape[axis + 1 :])
    job = Transform(kind, dtype, *sizes, x.dtype.kind != "c", is_inverse, scale, workspace.context)
    if x.size < _WORTH_FUSING:
        x, fusing = x if x._layout.contiguous else _views.copy(x), Fusing.NONE
    else:
        # A CPU needs loops of their own to vectorise the mathematical functions.
        fusing = Fusing.ALL if is_gpu_shaped(workspace.device) else Fusing.CHEAP
    return Array(defer(Algorithm("transform", passes, job, result_dtype, result_shape, axis, fusing), (x,)))
