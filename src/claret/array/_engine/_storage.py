"""Storages, the views that lay elements out on them, and how two views lie to each other."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING

from claret._native.core import Layout, overlap
from claret._native.core import Storage as Storage
from claret._native.core import View as View
from claret._native.core import allocate as allocate
from claret.array._planning._steps import Overlap, Role, Shape
from claret.programs.types._dtypes import INT64

if TYPE_CHECKING:
    from claret.array._engine._workspace import Workspace
    from claret.runtime.memory._buffer import Buffer


def positions(workspace: Workspace, shape: Shape, strides: Shape | None = None, offset: int = 0) -> View:
    """An int64 operand whose elements are their own indices under these strides."""
    layout = workspace.layout(INT64, shape, strides, Role.POSITION)
    return View(Storage(workspace.layout(INT64, (0,))), layout, offset)


def table(view: View, offset: int) -> View:
    """An operand that a step sees as a pointer, `offset` elements into the view's storage."""
    return View(view._storage, view._layout.workspace.layout(view.dtype, (), None, Role.TABLE), offset)


def window(layout: Layout, buffer: Buffer) -> Buffer:
    """A storage's buffer with a shape and a dtype, for users' kernels."""
    if layout.windows is None:
        layout.windows = weakref.WeakKeyDictionary()
    found: Buffer | None = layout.windows.get(buffer)
    if found is None:
        found = layout.windows[buffer] = buffer._window(0, layout.shape, layout.dtype)
    return found


def may_overlap(one: View, other: View) -> bool:
    first, second = one._storage, other._storage
    if first is not second:
        return first.exported and second.exported and bool(first.buffer._overlaps(second.buffer))
    return overlap(one._layout, one._offset, other._layout, other._offset) != Overlap.DISJOINT


def is_same(one: View, other: View) -> bool:
    """Whether both lead to the same elements, in the same order."""
    return (
        one._storage is other._storage
        and overlap(one._layout, one._offset, other._layout, other._offset) == Overlap.SAME
    )
