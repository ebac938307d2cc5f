"""An array's memory as a buffer: for one launch of a user's kernel, or for good."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from claret.array._engine._deferring import defer
from claret.array._engine._memory import copied
from claret.array._engine._storage import (
    Storage,
    View,
    is_same,
    may_overlap,
)
from claret.array._engine._writing import assign, barrier, check_writable
from claret.array._semantics._folds import fold, holds_anywhere, reducer
from claret.array._semantics._views import as_bytes
from claret.programs.scalars._operation import copy_as
from claret.programs.scalars._operations import LOGICAL_OR, NOT_EQUAL, WHERE
from claret.programs.types._dtypes import BOOL
from claret.runtime.memory._buffer import Buffer


class _Loan:
    """A part of a storage, for the length of one call."""

    def __init__(self, view: View, arguments: tuple[object, ...]) -> None:
        self.view = view
        self.written = False
        self.overlaps = any(_overlaps(view, argument) for argument in arguments)
        self.copy: View | None = None
        self.before: View | None = None
        if _obstacle(view) or self.overlaps or view._is_element:
            self.copy = View(copied(view))
        self.buffer = _window(view if self.copy is None else self.copy)

    def will_write(self) -> None:
        self.written = True
        if self.copy is not None and self.before is None and (self.overlaps or _is_read_only(self.view)):
            self.before = View(copied(self.copy))

    def finish(self) -> None:
        """Write the copy back, if there is one."""
        written, self.written = self.written, False
        if not written or self.copy is None:
            return
        if self.before is None:
            return assign(self.view, copy_as(self.view.dtype), (self.copy,))
        differing = defer(NOT_EQUAL, (as_bytes(self.copy), as_bytes(self.before)))
        if not _is_read_only(self.view):
            # Only what the kernel changed here, so that what it wrote through the other argument stays.
            changed = View(fold(View(differing), reducer(LOGICAL_OR, BOOL, False), BOOL, -1))
            assign(self.view, WHERE, (changed, self.copy, self.view))
        elif holds_anywhere(differing):
            check_writable(self.view)
            raise ValueError(
                "the kernel changed an element such as x[1], but that is a copy, so x would not see it: "
                "pass x[1:2] to change x, or x[1].copy() for a variable of its own"
            )


# So that a view that is given twice is one buffer. A loan lasts while the launch holds its `finish`.
_loans: weakref.WeakValueDictionary[tuple[Any, ...], _Loan] = weakref.WeakValueDictionary()


def lend(view: View, write: bool, arguments: tuple[object, ...]) -> tuple[Buffer, Callable[[], None] | None]:
    buffer, _, _ = view._lend(write)
    if buffer._shape is view.shape:
        return buffer, None
    key = (id(arguments), view._storage, view._offset, view._layout)
    loan = _loans.get(key) or _loans.setdefault(key, _Loan(view, arguments))
    if write:
        loan.will_write()
    return loan.buffer, loan.finish


def export(view: View) -> Buffer:
    """A buffer that shares the view's memory from now on."""
    if obstacle := _obstacle(view):
        raise ValueError(
            f"this view cannot share its memory as a buffer, since {obstacle}: use .copy().buffer"
        )
    storage: Storage = view._storage
    with storage.layout.workspace.lock:
        barrier(storage)
        storage.export()
    return _window(view)


def _obstacle(view: View) -> str:
    """Why no buffer can hold just the view's elements, if none can."""
    if not view._layout.contiguous:
        return "its elements are not contiguous"
    if view._storage.read_only:
        return "it is a copy of a field that is not aligned"
    alignment = view._layout.workspace.context._alignment
    if (start := view._offset * view.dtype.itemsize) % alignment:
        return f"it starts {start} bytes into its memory, and this device needs a multiple of {alignment}"
    return ""


def _window(view: View) -> Buffer:
    layout = view._layout
    buffer: Buffer = view._storage.buffer._window(
        view._offset * layout.dtype.itemsize, layout.shape, layout.dtype
    )
    return buffer


def _overlaps(view: View, argument: object) -> bool:
    if isinstance(argument, View):
        return not is_same(view, argument) and may_overlap(view, argument)
    return (
        view._storage.exported and isinstance(argument, Buffer) and argument._overlaps(view._storage.buffer)
    )


def _is_read_only(view: View) -> bool:
    return view._layout.broadcast or view._storage.read_only or view._is_element or view._is_locked
