"""Checks arrays of indices, and remembers what it finds, since each check waits for the device.

The *reach* of some indices is the length of the shortest axis that they are all valid for.
"""

from __future__ import annotations

from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._memory import download
from claret.array._engine._storage import View
from claret.array._semantics import _folds
from claret.array._semantics._views import AnyView
from claret.programs.scalars._operation import fixed
from claret.programs.scalars._operations import MAXIMUM
from claret.programs.types._dtypes import INT64, UINT64
from claret.runtime.base._capturing import replayed

_FROM_NEARER_END = fixed("check", "{0} < 0 ? ~{0} : {0}", (INT64,), INT64)
_ELEMENTS_PER_WAIT = 1 << 16
"""A device reads about so many in the time that one more check takes to start and to finish."""


def with_reach(indices: AnyView, reach: int) -> AnyView:
    """Note that all of a new array is valid for an axis of that length."""
    indices._storage.known["reach"] = reach
    return indices


@replayed
def check_indices(indices: View, length: int, axis: int) -> None:
    """Waits for the device, unless all of their storage is known to be within bounds."""
    dtype, storage = indices.dtype, indices._storage
    if dtype.kind not in "iu":
        raise IndexError(f"an array of indices holds integers or booleans, not {dtype}")
    if not indices.size or length >= 1 << 8 * dtype.itemsize:
        return
    known = storage.known if dtype == storage.layout.dtype else None
    if known is not None:
        if "reach" not in known:
            # All of the storage is read once the checks of its parts have cost as much.
            known["checked"] = known.get("checked", 0) + indices.size + _ELEMENTS_PER_WAIT
            if known["checked"] >= storage.layout.size:
                known["reach"] = _reach(View(storage))
        if known.get("reach", length + 1) <= length:
            return
    if _reach(indices) > length:
        host = download(indices)
        raise out_of_bounds(int(host[(host < -length) | (host >= length)][0]), axis, length)


def out_of_bounds(index: int, axis: int, length: int) -> IndexError:
    return IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")


def _reach(indices: View) -> int:
    evaluate(indices._storage)
    dtype = UINT64 if indices.dtype == UINT64 else INT64
    distances = indices if dtype == UINT64 else View(defer(_FROM_NEARER_END, (indices,)))
    return int(download(View(_folds.fold(distances, _folds.reducer(MAXIMUM, dtype, 0), dtype)))) + 1
