"""Checks arrays of indices. Each check waits for the device, so what is known or can be worked out is used first."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._memory import download
from claret.array._engine._storage import Storage, View
from claret.array._semantics import _folds
from claret.array._semantics._views import AnyView
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import Step, copy_as, fixed
from claret.programs.types._dtypes import BOOL, INT64, UINT64, DType, Precision
from claret.runtime.base._capturing import replayed

if TYPE_CHECKING:
    from claret.runtime.memory._buffer import Buffer

_Range = tuple[int, int]
"""No element is below the first, or above the second."""
Guarded = Callable[["Buffer"], None]
"""Enqueues work before each wait. It must do nothing unless the 64-bit number in the buffer is below the length."""

_FROM_NEARER_END = fixed("check", "{0} < 0 ? ~{0} : {0}", (INT64,), INT64)
_ELEMENTS_PER_WAIT = 1 << 16
"""A device reads about so many in the time that one more check takes to start and to finish."""
_DEEPEST_ARITHMETIC = 5


def with_range(indices: AnyView, low: int, high: int, *, distinct: bool = False) -> AnyView:
    """Note the bounds of all of a new array, and whether no two of its elements are equal."""
    # A negative index can name the same element as a positive one.
    indices._storage.known.update(range=(low, high), distinct=distinct and low >= 0)
    return indices


def are_distinct(indices: View) -> bool:
    """Whether it is known that no two of them name the same element."""
    layout, storage = indices._layout, indices._storage
    has_no_repeats = layout.contiguous or (layout.ndim == 1 and not layout.broadcast)
    return has_no_repeats and layout.dtype == storage.layout.dtype and storage.known.get("distinct", False)


def learn_if_distinct(indices: View, is_last: View) -> None:
    """`is_last` says of each index whether no later one names its element.

    Looking at that takes a wait, so it is done once, when all of an unchanged array comes for the second time.
    """
    layout, storage = indices._layout, indices._storage
    known = storage.known
    if not layout.contiguous or (layout.size, layout.dtype) != (storage.layout.size, storage.layout.dtype):
        return
    known["writes"] = known.get("writes", 0) + 1
    if known["writes"] == 2:
        is_plain = View(defer(ops.LOGICAL_AND, (is_last, View(defer(ops.GREATER_EQUAL, (indices, 0))))))
        known["distinct"] = bool(
            download(View(_folds.fold(is_plain, _folds.reducer(ops.LOGICAL_AND, BOOL, True), BOOL)))
        )


@replayed
def check_indices(
    indices: View, length: int, axis: int, stored: View | None = None, meanwhile: Guarded | None = None
) -> None:
    """May read them and wait for that. The same pass stores pending indices, or else `stored`, a copy of them."""
    if indices.dtype.kind not in "iu":
        raise IndexError(f"an array of indices holds integers or booleans, not {indices.dtype}")
    measure = functools.partial(_measured, (indices if stored is None else stored)._storage, meanwhile)
    if not indices.size or _is_storage_valid(indices, length, measure) or _fits(measure(indices), length):
        return
    host = download(indices)
    raise out_of_bounds(int(host[(host < -length) | (host >= length)][0]), axis, length)


def out_of_bounds(index: int, axis: int, length: int) -> IndexError:
    return IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")


def _fits(bounds: _Range, length: int) -> bool:
    return -length <= bounds[0] and bounds[1] < length


def _is_storage_valid(indices: View, length: int, measure: Callable[[View], _Range]) -> bool:
    """False if that is not proved. All of a storage is read once the checks of its parts have cost as much."""
    storage = indices._storage
    known, expression = storage.known, storage.expression(_DEEPEST_ARITHMETIC)
    if not indices.dtype == storage.layout.dtype == expression[0]:
        return False
    if _fits(_inferred(expression, indices.dtype), length):
        return True
    known["checked"] = known.get("checked", 0) + indices.size + _ELEMENTS_PER_WAIT
    if "range" in known or known["checked"] < storage.layout.size:
        return False
    known["range"] = measure(View(storage))
    return _fits(known["range"], length)


def _measured(kept: Storage, meanwhile: Guarded | None, indices: View) -> _Range:
    """A range that reaches as far below zero as above, which takes one reduction and is as good for a check."""
    dtype = UINT64 if indices.dtype == UINT64 else INT64
    distances = indices if dtype == UINT64 else View(defer(_FROM_NEARER_END, (indices,)))
    maximum = _folds.fold(distances, _folds.reducer(ops.MAXIMUM, dtype, 0), dtype)
    del distances  # Or else it might be stored too.
    evaluate(kept, maximum)
    if meanwhile is None:
        farthest = int(download(View(maximum)))
    else:
        host, buffer = np.empty(1, dtype), maximum.buffer
        buffer._download_during(functools.partial(meanwhile, buffer), host, maximum.layout.workspace.queue())
        farthest = int(host[0])
    return (~farthest if indices.dtype.kind == "i" else 0), farthest


def _inferred(expression: Any, dtype: DType) -> _Range:
    """The range of a `Storage.expression`, once it is converted to an integer dtype."""
    if isinstance(expression, bytes):
        number = int(np.frombuffer(expression, dtype)[0])
        return number, number
    found = lowest, highest = _limits(dtype)
    if expression is not None and expression[0].kind in "iu":
        own, known, step, operands = expression
        if (function := _arithmetic(own).get(step)) and "range" not in known:
            found = function(*[_inferred(operand, own) for operand in operands])
        else:
            found = known.get("range") or _limits(own)
        # What may have wrapped around can be anything.
        if found[0] < _limits(own)[0] or found[1] > _limits(own)[1]:
            found = _limits(own)
    return found if lowest <= found[0] and found[1] <= highest else (lowest, highest)


@functools.cache
def _limits(dtype: DType) -> _Range:
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


@functools.cache
def _arithmetic(dtype: DType) -> dict[Step | None, Any]:
    """For some steps on integers of that dtype, how the range of the result follows from those of the operands."""

    def at_corners(function: Any, first: _Range, second: _Range) -> _Range:
        corners = [function(a, b) for a in first for b in second]
        return min(corners), max(corners)

    monotonic = {
        ops.ADD: operator.add,
        ops.SUBTRACT: operator.sub,
        ops.MULTIPLY: operator.mul,
        ops.MINIMUM: min,
        ops.MAXIMUM: max,
    }
    rules: dict[Any, Any] = {key: functools.partial(at_corners, each) for key, each in monotonic.items()}
    rules[ops.REMAINDER] = lambda _, divisor: (min(divisor[0] + 1, 0), max(divisor[1] - 1, 0))
    precision = Precision(False, "")
    steps = {operation.step((dtype, dtype), precision): rule for operation, rule in rules.items()}
    return {**steps, copy_as(dtype).step((dtype,), precision): lambda operand: operand}
