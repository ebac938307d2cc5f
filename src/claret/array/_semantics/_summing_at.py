"""`add.at` of millions of numbers into a vector, and what is kept of indices that come back, as a mesh's do."""

from __future__ import annotations

from typing import Any

from claret.array._algorithms.counting import _add_at
from claret.array._algorithms.counting._add_at import Adder, Vector
from claret.array._engine._memory import copied, scratch
from claret.array._engine._storage import View, may_overlap
from claret.array._engine._workspace import Layout
from claret.array._engine._writing import barrier
from claret.array._planning._steps import Role
from claret.programs.types._dtypes import INT32

USES_BEFORE_KEEPING = 2


class _Kept:
    """Of one view of indices, until their storage is written."""

    def __init__(self) -> None:
        self.uses = 0
        self.narrow: View | None = None
        """A contiguous copy in 32 bits, if that is less to read."""
        self.adders: dict[Layout, Adder] = {}
        """For each layout of target that the indices are valid for."""


def suits(target: View, indices: Any, addends: View) -> bool:
    """Pending addends are better fused with plain additions than stored."""
    return (
        isinstance(indices, View)
        and _add_at.pays(target._layout.workspace.device, indices.size, target.size)
        and target.ndim == 1
        and indices.dtype.kind in "iu"
        and (not addends.ndim or (addends.shape == indices.shape and is_readable(addends, target)))
    )


def is_readable(source: View, target: View) -> bool:
    """Whether a kernel can step through it in its buffer while the target is written."""
    layout = source._layout
    return (
        (layout.contiguous or (layout.ndim == 1 and abs(layout.strides[0]) <= _add_at.WIDEST_STRIDE))
        and layout.role == Role.ELEMENT
        and not source._storage.is_pending
        and not may_overlap(source, target)
    )


def add(target: View, keys: View, addends: View) -> None:
    """The keys are readable, and have been checked."""
    workspace = target._layout.workspace
    with workspace.lock:
        weights = addends if is_readable(addends, target) else View(copied(addends))
        kept = _kept_of(keys)
        kept.uses += 1
        if (
            kept.uses > USES_BEFORE_KEEPING
            and kept.narrow is None
            and keys.dtype.itemsize * abs(_stride(keys)) > 4
        ):
            kept.narrow = View(copied(keys, INT32))
        source = keys if kept.narrow is None else kept.narrow
        adder = kept.adders.get(target._layout)
        if adder is None:
            adder = Adder(workspace.queue(), target.dtype, target.size, source.dtype, keys.size)
            if kept.uses > USES_BEFORE_KEEPING:
                adder.fit(workspace.queue(), _vector(source), scratch(workspace))
                kept.adders[target._layout] = adder
        _launch(adder, target, source, weights)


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
        or not is_readable(addends, target)
    ):
        return False
    with layout.workspace.lock:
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


def _launch(adder: Adder, target: View, keys: View, weights: View) -> None:
    workspace = target._layout.workspace
    barrier(target._storage)
    adder(workspace.queue(), _vector(target), _vector(keys), _vector(weights), scratch(workspace))
