"""Sorts on a CPU by NumPy, whose routines use vector instructions that OpenCL C cannot name."""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claret.array._codegen._building import Variant
from claret.programs.types._dtypes import DType, c_type

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

_ELEMENTS_PER_THREAD = 1 << 17
_UNEVENNESS = 1.3
"""A part is halved while it is so many times a thread's share. A little waiting costs less than that."""


def is_faster(dtype: DType, rows: int, length: int) -> bool:
    """Whether NumPy sorts these values, without their indices, faster than the kernels do."""
    is_long = length > 256 or (length > 16 and rows * length >= 1 << 14)
    return is_long and dtype.kind in "iuf" and dtype.itemsize >= 4


def threads_for(device: Device, size: int) -> int:
    return max(1, min(device.max_compute_units, size // _ELEMENTS_PER_THREAD))


def sort_rows(source: NDArray[Any], target: NDArray[Any], *, descending: bool, threads: int) -> None:
    """Stably, along the last axis of contiguous matrices. Each thread takes whole rows."""
    sort_blocks = functools.partial(_sort_blocks, descending=descending)
    if threads == 1:
        sort_blocks(source, target)
        return
    with _pool(threads) as pool:
        list(pool.map(sort_blocks, *(np.array_split(x, threads) for x in (source, target))))


def split(
    queue: Queue,
    source: Buffer,
    counts: Buffer,
    target: Buffer,
    dtype: DType,
    shape: tuple[int, ...],
    chunks: int,
) -> None:
    """For fewer rows than threads: copy each with about its smaller half first. `counts` adds up to that part."""
    variant, (rows, length) = Variant(("sorts/split.cl",), (("T", c_type(dtype)),)), shape
    variant.run(queue, "count_low", rows * chunks, source, counts, length, chunks)
    variant.run(queue, "split", rows * chunks, source, counts, length, chunks, target)


def sort_split_rows(
    source: NDArray[Any], counts: NDArray[Any], target: NDArray[Any], *, descending: bool, threads: int
) -> None:
    """Finish what `split` began."""
    parts = [part for row, low in zip(target, counts.sum(1), strict=True) for part in np.split(row, [low])]
    with _pool(threads) as pool:
        most = _UNEVENNESS * target.size / threads
        while large := [part for part in parts if len(part) > most]:
            parts = [part for part in parts if len(part) <= most]
            parts += itertools.chain(*pool.map(_halve, large))
        list(pool.map(np.ndarray.sort, sorted(parts, key=len, reverse=True)))
        for given, row in zip(source, target, strict=True) if target.dtype.kind == "f" else ():
            _restore_ties(pool, given, row, descending)
    if descending:
        target[...] = target[:, ::-1]


def _pool(threads: int) -> Executor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, "claret-sort")


def _restore_ties(pool: Executor, given: NDArray[Any], row: NDArray[Any], will_reverse: bool) -> None:
    """As `_make_stable` for one long row, but on all threads and without a pass over the result."""
    zero, nan = row.dtype.type(0), row.dtype.type("nan")
    zeros, nans = row[row.searchsorted(zero) : row.searchsorted(zero, "right")], row[row.searchsorted(nan) :]
    blocks = np.array_split(given, len(given) // _ELEMENTS_PER_THREAD + 1)
    for ties, select in (zeros, lambda x: x[x == 0]), (nans, lambda x: x[np.isnan(x)]):
        if ties.size:
            np.concatenate([*pool.map(select, blocks)], out=ties[::-1] if will_reverse else ties)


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
