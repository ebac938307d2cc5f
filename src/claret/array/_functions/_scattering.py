"""Updates at indices that may repeat: `ufunc.at`, and the sums by key that histograms rest on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from claret.array._algorithms.counting import _atomics, _tally
from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._host import scalar_kind
from claret.array._engine._memory import packed
from claret.array._engine._storage import View, allocate
from claret.array._engine._writing import check_writable, scatter
from claret.array._functions._arguments import check_cast
from claret.array._functions._conversion import beside, from_parts
from claret.array._functions._creation import arange, zeros_like
from claret.array._semantics import _folds, _gathering, _segments, _summing_at, _views
from claret.array._semantics._bounds import check_indices
from claret.array._semantics._joining import filled, padded
from claret.programs.scalars._operation import Operation, fixed
from claret.programs.scalars._operations import BY_UFUNC
from claret.programs.types._dtypes import INT64, UINT32


def sums_by_key(keys: Array, weights: Array | None, bins: int) -> Array:
    """For each bin, the sum of the weights of its keys, or their number. Keys out of range are skipped.

    `keys` is a vector. `weights` is as long, or is 0-d, and has a dtype of 32 or 64 bits.
    """
    if weights is not None and weights.dtype.kind == "c":
        return from_parts(sums_by_key(keys, weights.real, bins), sums_by_key(keys, weights.imag, bins))
    workspace = keys._layout.workspace
    partial, dtype = (UINT32, INT64) if weights is None else (weights.dtype,) * 2
    rows = _tally.rows_for(workspace.device, partial, keys.size, bins) if keys.size and bins else 0
    if rows:
        sums, source = Array(allocate(workspace.layout(partial, (rows, bins)))), packed(keys)
        addends = None if weights is None else packed(weights)
        stride = 0 if weights is None else weights.ndim
        _tally.tally(
            workspace.queue(),
            source.buffer,
            keys.dtype,
            None if addends is None else addends.buffer,
            stride,
            sums._storage.buffer,
            partial,
            keys.size,
            rows,
            bins,
        )
        return sums.sum(0, dtype)
    # One more bin takes what is out of range.
    totals = zeros_like(keys, dtype, shape=bins + 1)
    places = Array(defer(fixed("bin", "min((ulong){0}, (ulong){1})", (INT64, INT64), INT64), (keys, bins)))
    _update(np.add, totals, places, beside(keys, 1) if weights is None else weights)
    return totals[:bins]


def apply_at(ufunc: np.ufunc, a: Array, indices: Any, b: Any) -> None:
    check_writable(a)
    if isinstance(indices, tuple) and len(indices) == 1 and isinstance(indices[0], Array):
        indices = indices[0]
    if ufunc is np.add and _summing_at.add_as_before(a, indices, b):
        return
    if not a._layout.contiguous:
        dense = a.copy()
        apply_at(ufunc, dense, indices, b)
        a[...] = dense
        return
    ufunc, operand, is_sum = _second_operand(ufunc, a, b)
    if is_sum and _summing_at.suits(a, indices, operand) and not _suits_tally(a, indices.size):
        return _summing_at.add(a, indices, operand)
    places, check = _flat_indices(a, indices)
    if operand.ndim:
        operand = _views.flat(_views.broadcast(operand, places.shape))
    flat, places = _views.flat(a), _views.flat(places)
    if is_sum and _suits_tally(a, places.size):
        check()
        flat += sums_by_key(places, operand, a.size)
    else:
        _update(ufunc, flat, places, operand, check)


def _second_operand(ufunc: np.ufunc, a: Array, b: Any) -> tuple[np.ufunc, Array, bool]:
    """The function to apply, its operand, and whether that is an addition which devices can do atomically."""
    workspace, can_add = a._layout.workspace, _atomics.can_add(a.dtype)
    if (
        can_add
        and ufunc is np.add
        and isinstance(b, Array)
        and (b.dtype, b._context) == (a.dtype, a._context)
    ):
        return ufunc, b, True  # The usual call has no types to work out, and the device waits for that work.
    operand = a if b is None else b if scalar_kind(b) else beside(a, b)
    kinds = (a.dtype, operand.dtype if isinstance(operand, Array) else scalar_kind(operand))
    step = BY_UFUNC[ufunc].step(kinds[: ufunc.nin], workspace)
    assert step.output is not None
    if step.output.kind == "c":
        check_cast(step.output, a.dtype, "same_kind", "the result")
    if b is None or not isinstance(operand, Array):
        operand = Array(filled(workspace.layout(step.inputs[-1], ()), False if b is None else b))
    if ufunc is np.subtract and a.dtype.kind in "if" and step.output == a.dtype:
        ufunc, operand = np.add, -operand.astype(a.dtype, copy=False)
    is_sum = can_add and ufunc is np.add and step.output.kind == a.dtype.kind
    return ufunc, operand.astype(a.dtype, copy=False) if is_sum else operand, is_sum


def _suits_tally(target: Array, count: int) -> bool:
    return 4 * target.size <= count and _tally.rows_for(target.device, target.dtype, count, target.size) > 0


def _update(
    ufunc: np.ufunc, target: Array, places: Array, operand: Array, check: Callable[[], None] = lambda: None
) -> None:
    """`ufunc.at` for a contiguous vector. `check` raises unless the indices are valid."""
    if ufunc is np.add and operand.dtype == target.dtype and (adder := _atomic_adder(target)) and places.size:
        # The device idles from the end of the check until the next launch, so all else comes first.
        addends_and_places = operand, places + target._offset
        evaluate(target)
        check()
        return scatter(target, adder, addends_and_places)
    check()
    if not places.size:
        return
    keys, order = _folds.sort(places, 0, values=True, indices=True)
    operands = _gathering.take(operand, order) if operand.ndim else _views.broadcast(operand, keys.shape)
    results = _segments.applied(BY_UFUNC[ufunc], ufunc.nin, _gathering.take(target, keys), operands, keys)
    is_first = padded(keys[1:] != keys[:-1], [(1, 0)], "constant", True)
    _gathering.put(target, keys + target._offset, results, is_first)


def _atomic_adder(target: Array) -> Operation | None:
    adder = _atomics.global_adder(target.device, target.dtype)
    return fixed("add_at", f"{adder}(out + {{1}}, {{0}})", (target.dtype, INT64), None) if adder else None


def _flat_indices(a: Array, indices: Any) -> tuple[Array, Callable[[], None]]:
    """The index into the flattened array of each element of `a[indices]`, and what to call before using those."""
    items = indices if isinstance(indices, tuple) else (indices,)
    if not 0 < len(items) <= a.ndim or not all(
        isinstance(item, Array) and item.dtype.kind in "iu" for item in items
    ):
        return arange(a.size, like=a).reshape(a.shape)[indices], lambda: None
    # The common case, which needs no array as large as `a`.
    strides, count = a._layout.strides, len(items)

    def check() -> None:
        for axis, item in enumerate(items):
            check_indices(item, a.shape[axis], axis)

    picks = [_gathering.Pick(*each) for each in zip(items, a.shape, strides, strict=False)]
    rest: View = a._view(a.shape[count:], strides[count:], 0)
    return Array(_views.copy(_gathering.Selection(rest, picks, 0, 0).locations())._storage), check
