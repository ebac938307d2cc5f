"""`add.at` of millions of numbers into a vector, and what is kept of indices that come back, as a mesh's do."""

from __future__ import annotations

from typing import Any

from claret.array._algorithms.counting import _add_at
from claret.array._engine._memory import copied, is_packed, packed, scratch
from claret.array._engine._storage import Storage, View, may_overlap
from claret.array._engine._writing import barrier
from claret.programs.types._dtypes import INT32

USES_BEFORE_KEEPING = 2


def suits(target: View, indices: Any, addends: View) -> bool:
    """Pending addends are better fused with plain additions than stored."""
    return (
        isinstance(indices, View)
        and _add_at.pays(target._layout.workspace.device, indices.size, target.size)
        and (target.ndim, target._offset) == (1, 0)
        and indices.dtype.kind in "iu"
        and (not addends.ndim or (addends.shape == indices.shape and is_plain(addends, target)))
    )


def is_plain(source: View, target: View) -> bool:
    """Whether a kernel can read it from the start of its buffer while the target is written."""
    return is_packed(source) and not source._storage.is_pending and not may_overlap(source, target)


def add(target: View, keys: View, addends: View) -> None:
    """The keys are plain, and have been checked."""
    workspace, storage = target._layout.workspace, keys._storage
    with workspace.lock:
        weights = copied(addends) if may_overlap(addends, target) else packed(addends)
        is_whole = (keys.size, keys.dtype) == (storage.layout.size, storage.layout.dtype)
        known = storage.known if is_whole else {}
        known["additions"] = known.get("additions", 0) + 1
        is_kept = known["additions"] > USES_BEFORE_KEEPING
        if is_kept and keys.dtype.itemsize == 8 and "narrow" not in known:
            known["narrow"] = copied(keys, INT32)
        source = known.get("narrow", storage)
        adder = known.get((target._layout, keys._layout))
        if adder is None:
            key = keys.dtype if source is storage else INT32
            adder = _add_at.Adder(workspace.queue(), target.dtype, target.size, key, keys.size)
            if is_kept:
                adder.fit(workspace.queue(), source.buffer, scratch(workspace))
                known[target._layout, keys._layout] = adder
        _launch(adder, target, source, weights, min(addends.ndim, 1))


def add_as_before(target: View, indices: Any, addends: Any) -> bool:
    """Add, if these indices are kept for such a target. The device would idle while all was worked out again."""
    if not (isinstance(indices, View) and isinstance(addends, View)):
        return False
    layout, storage, given = target._layout, indices._storage, addends._layout
    known = storage.known
    adder = known.get((layout, indices._layout))
    if (
        adder is None
        or target._offset
        or target._storage is storage
        or (given.workspace, given.dtype, given.shape)
        != (layout.workspace, layout.dtype, indices._layout.shape)
        or not is_plain(addends, target)
    ):
        return False
    with layout.workspace.lock:
        _launch(adder, target, known.get("narrow", storage), addends._storage, 1)
    return True


def _launch(adder: _add_at.Adder, target: View, keys: Storage, weights: Storage, weight_stride: int) -> None:
    workspace, storage = target._layout.workspace, target._storage
    barrier(storage)
    adder(workspace.queue(), storage.buffer, keys.buffer, weights.buffer, weight_stride, scratch(workspace))
