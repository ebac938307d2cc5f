"""`add.at` of millions of numbers into a vector, and what is kept of indices that come back, as a mesh's do."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from claret._native.core import current_capture
from claret.array._algorithms.counting import _add_at
from claret.array._algorithms.counting._add_at import Adder, Vector
from claret.array._engine._deferring import common_workspace
from claret.array._engine._evaluation import evaluate
from claret.array._engine._memory import copied, scratch
from claret.array._engine._storage import View, allocate, may_overlap
from claret.array._engine._workspace import Layout
from claret.array._engine._writing import barrier
from claret.array._planning._steps import Role
from claret.array._semantics import _views
from claret.array._semantics._bounds import check_indices
from claret.programs.types._dtypes import INT32

if TYPE_CHECKING:
    from claret.runtime.memory._buffer import Buffer

USES_BEFORE_KEEPING = 2


class _Kept:
    """Of one view of indices, until their storage is written."""

    def __init__(self) -> None:
        self.uses = 0
        self.narrow: View | None = None
        """A contiguous copy in 32 bits, if that is less to read or to compute."""
        self.adders: dict[Layout, Adder] = {}
        """For each layout of target that the indices are valid for."""


def suits(target: View, indices: Any, addends: View) -> bool:
    return (
        isinstance(indices, View)
        and _add_at.pays(target._layout.workspace.device, indices.size, target.size)
        and target.ndim == 1
        and indices.dtype.kind in "iu"
        and (indices._storage.is_pending or _is_readable(indices, target))
        and (not addends.ndim or (addends.shape == indices.shape and not _is_better_fused(addends, target)))
    )


def _is_better_fused(addends: View, target: View) -> bool:
    """Storing wide addends costs more than the tiles save on additions to the cache."""
    is_cheap = target.dtype.itemsize == 8 and target._layout.nbytes <= _add_at.CACHED_BYTES
    return is_cheap and not _is_readable(addends, target) and not _is_one_number(addends)


def _is_one_number(view: View) -> bool:
    """As `ones` gives, which is never stored."""
    _, _, step, operands = view._storage.expression(1)
    is_fill = step is not None and step.name == "copy" and [*map(type, operands)] == [bytes]
    return is_fill and view.dtype == view._storage.layout.dtype


def _is_readable(source: View, target: View) -> bool:
    """Whether a kernel can step through it in its buffer while the target is written."""
    layout = source._layout
    return (
        (layout.contiguous or (layout.ndim == 1 and abs(layout.strides[0]) <= _add_at.WIDEST_STRIDE))
        and layout.role == Role.ELEMENT
        and not source._storage.is_pending
        and not may_overlap(source, target)
    )


def add(target: View, indices: View, addends: View) -> None:
    """Raises, with nothing added, unless the indices are valid."""
    common_workspace([target, indices])
    evaluate(target._storage)
    # If the check has to compute the indices, it stores them in half the bytes.
    keys = _views.copy(indices, INT32) if indices._storage.is_pending else indices
    weights = addends
    if not _is_readable(addends, target):
        weights = View(copied(addends._view((), (), 0) if _is_one_number(addends) else addends))
    kept = _kept_of(indices)
    kept.uses += 1
    if kept.uses > USES_BEFORE_KEEPING:
        check_indices(indices, target.size, 0, keys)
        if kept.narrow is None and keys is not indices:
            evaluate(keys._storage)
            kept.narrow = keys
        elif kept.narrow is None and keys.dtype.itemsize * abs(_stride(keys)) > 4:
            kept.narrow = _narrowed(target, keys)
        return _add_kept(kept, target, keys if kept.narrow is None else kept.narrow, weights)
    adder, is_enqueued = _adder(target, keys), False

    def enqueue(guard: Buffer) -> None:
        nonlocal is_enqueued
        _launch(adder, target, keys, weights, guard)
        is_enqueued = True

    # A replay checks other indices, for which it could not call this function.
    check_indices(indices, target.size, 0, keys, enqueue if current_capture() is None else None)
    if not is_enqueued:
        evaluate(keys._storage)
        _launch(adder, target, keys, weights)


def _adder(target: View, keys: View) -> Adder:
    return Adder(target._layout.workspace.queue(), target.dtype, target.size, keys.dtype, keys.size)


def _narrowed(target: View, keys: View) -> View:
    workspace = target._layout.workspace
    narrow = allocate(workspace.layout(INT32, keys.shape))
    _adder(target, keys).copy_keys(workspace.queue(), _vector(keys), narrow.buffer)
    return View(narrow)


def _add_kept(kept: _Kept, target: View, keys: View, weights: View) -> None:
    workspace = target._layout.workspace
    if (adder := kept.adders.get(target._layout)) is None:
        adder = _adder(target, keys)
        adder.fit(workspace.queue(), _vector(keys), scratch(workspace))
        kept.adders[target._layout] = adder
    _launch(adder, target, keys, weights)


def add_as_before(target: View, indices: Any, addends: Any) -> bool:
    """Add, if these indices are kept for such a target. The device would idle while all was worked out again."""
    if not (isinstance(indices, View) and isinstance(addends, View)):
        return False
    layout, given = target._layout, addends._layout
    views = indices._storage.known.get("added at")
    kept: _Kept | None = views and views.get((indices._layout, indices._offset))
    if (
        not kept
        or (adder := kept.adders.get(layout)) is None
        or target._storage is indices._storage
        or (given.workspace, given.dtype, given.shape)
        != (layout.workspace, layout.dtype, indices._layout.shape)
        or not _is_readable(addends, target)
    ):
        return False
    _launch(adder, target, indices if kept.narrow is None else kept.narrow, addends)
    return True


def _kept_of(keys: View) -> _Kept:
    """The views that are kept have no more elements than their storage."""
    views: dict[tuple[Layout, int], _Kept] = keys._storage.known.setdefault("added at", {})
    name = keys._layout, keys._offset
    if name not in views:
        if sum(layout.size for layout, _ in views) + keys.size > keys._storage.layout.size:
            views.clear()
        views[name] = _Kept()
    return views[name]


def _stride(view: View) -> int:
    layout = view._layout
    return layout.strides[-1] if layout.ndim == 1 else min(layout.ndim, 1)


def _vector(view: View) -> Vector:
    return Vector(view._storage.buffer, view._offset, _stride(view))


def _launch(adder: Adder, target: View, keys: View, weights: View, guard: Buffer | None = None) -> None:
    workspace = target._layout.workspace
    with workspace.lock:
        barrier(target._storage)
        adder(workspace.queue(), _vector(target), _vector(keys), _vector(weights), scratch(workspace), guard)
