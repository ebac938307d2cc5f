"""Norms of vectors, scaled so that no power of an element overflows or vanishes."""

from __future__ import annotations

import math

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._workspace import Shape
from claret.array._functions._arguments import scalar_if_0d
from claret.array._functions._elementwise import isfinite, maximum, sqrt
from claret.array._functions._searching import where
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import c_type


def euclidean(x: Array, axes: Shape, keepdims: bool) -> Array:
    sizes = maximum(abs(x.real), abs(x.imag)) if x.dtype.kind == "c" else abs(x)
    largest = sizes.max(axes, keepdims=True, initial=0)
    template = f"real_scale_for_squares_{c_type(largest.dtype)}({{0}})"
    scale = Array(defer(fixed("norm_scale", template, (largest.dtype,), largest.dtype), (largest,)))
    scaled = [part * scale for part in ((x.real, x.imag) if x.dtype.kind == "c" else (x,))]
    first, *second = (part * part for part in scaled)
    lengths = sqrt(sum(second, first).sum(axes, keepdims=True)) / scale
    return lengths if keepdims else scalar_if_0d(lengths.squeeze(axes))


def p_norm(x: Array, p: float, axes: Shape, keepdims: bool) -> Array:
    if p == 2:
        return euclidean(x, axes, keepdims)
    sizes = abs(x)
    if p in (0, 1):
        return (sizes if p else sizes != 0).sum(axes, sizes.dtype, keepdims=keepdims)
    if p == -math.inf:
        return sizes.min(axes, keepdims=keepdims)
    if p == math.inf:
        return sizes.max(axes, keepdims=keepdims, initial=0)
    extreme = (
        sizes.max(axes, keepdims=True, initial=0)
        if p > 0
        else sizes.min(axes, keepdims=True, initial=math.inf)
    )
    scale = where(isfinite(extreme) & (extreme != 0), extreme, 1)
    lengths = ((sizes / scale) ** p).sum(axes, keepdims=True) ** (1 / p) * scale
    return lengths if keepdims else scalar_if_0d(lengths.squeeze(axes))
