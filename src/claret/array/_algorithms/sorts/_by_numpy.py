"""Sorts on a CPU by NumPy, whose routines use vector instructions that OpenCL C cannot name."""

from __future__ import annotations

import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret.programs.types._dtypes import DType

_ELEMENTS_PER_THREAD = 1 << 17


def is_faster(dtype: DType, rows: int, length: int) -> bool:
    """Whether NumPy sorts these values, without their indices, faster than the kernels do."""
    is_long = length > 256 or (length > 16 and rows * length >= 1 << 14)
    return is_long and dtype.kind in "iuf" and dtype.itemsize >= 4


def sort_rows(source: NDArray[Any], target: NDArray[Any], *, descending: bool, threads: int) -> None:
    """Stably, along the last axis of contiguous arrays."""
    source, target = (x.reshape(-1, x.shape[-1]) for x in (source, target))
    threads = max(1, min(threads, source.size // _ELEMENTS_PER_THREAD))
    sort_blocks = functools.partial(_sort_blocks, descending=descending)
    if threads == 1:
        sort_blocks(source, target)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads, "claret-sort") as pool:
        if len(source) >= threads:
            list(pool.map(sort_blocks, *(np.array_split(x, threads) for x in (source, target))))
            return
        list(pool.map(np.copyto, *(np.array_split(x, threads, 1) for x in (target, source))))
        parts = list(target)
        while len(parts) < threads:
            parts = list(itertools.chain(*pool.map(_halve, parts)))
        list(pool.map(np.ndarray.sort, parts))
    _make_stable(source, target, descending)


def _sort_blocks(source: NDArray[Any], target: NDArray[Any], descending: bool) -> None:
    """All passes over some rows are made while those are in the cache."""
    rows = max(_ELEMENTS_PER_THREAD // source.shape[1], 1)
    for first in range(0, len(source), rows):
        given, block = source[first : first + rows], target[first : first + rows]
        block[...] = given
        block.sort()
        _make_stable(given, block, descending)


def _make_stable(source: NDArray[Any], target: NDArray[Any], descending: bool) -> None:
    """NumPy's quick sort is not stable, but equal values differ only if they are NaNs or zeros."""
    has_nan = target.dtype.kind == "f" and np.isnan(target[:, -1]).any()
    if descending:
        target[...] = target[:, ::-1]
    if has_nan:
        target[np.isnan(target)] = source[np.isnan(source)]
    if target.dtype.kind == "f" and _has_negative_zero(source):
        target[target == 0] = source[source == 0]


def _halve(part: NDArray[Any]) -> list[NDArray[Any]]:
    """Into the smaller and the larger elements, in place."""
    part.partition(len(part) // 2)
    return np.split(part, [len(part) // 2])


def _has_negative_zero(floats: NDArray[Any]) -> bool:
    """Its bits are those of the smallest integer."""
    bits = floats.view(f"i{floats.itemsize}")
    return bool(bits.min() == np.iinfo(bits.dtype).min)
