"""Storages, and the views that lay elements out on them."""

from __future__ import annotations

import itertools
import weakref
from typing import TYPE_CHECKING, Any, Self

from claret.array._codegen._formula import Role
from claret.array._engine._workspace import Layout, Shape, Workspace
from claret.programs.scalars._operation import Step
from claret.programs.types._dtypes import INT64, DType

if TYPE_CHECKING:
    from claret.runtime.memory._buffer import Buffer

URGENT = 1 << 40
"""A weight above every limit. It marks a storage that the next step on it has to take a closer look at."""

_next_serial = itertools.count().__next__


class Storage:
    """Contiguous device memory, which is *pending* while it has `operands`.

    An operand is a `View`, or the bytes of a scalar. A pending storage is among the `readers` of the storage
    of each of its operands.
    """

    __slots__ = (
        "__weakref__", "buffer", "exported", "layout", "operands", "readers", "serial", "step", "weight",
    )  # fmt: skip

    def __init__(self, layout: Layout, step: Any, operands: tuple[Any, ...] | None, weight: int) -> None:
        self.buffer: Any = None
        self.layout = layout
        self.step: Step = step
        self.operands = operands
        # At least the size of the tree that a new step would take over from it, in the unit of
        # `Layout.weight`.
        self.weight = weight
        # Oldest first. Any thread may append, so the list is changed only in place, and only at its start.
        self.readers: list[weakref.ref[Storage]] = []
        self.serial = _next_serial()
        # Whether others hold the handle, and so may write without our knowing.
        self.exported = False

    def export(self) -> None:
        self.exported = True
        self.weight = URGENT

    def prune_readers(self) -> None:
        """Drop those that are done or gone. Trying only at powers of two keeps the cost for each constant."""
        with self.layout.workspace.lock:
            count = len(self.readers)
            if count.bit_count() == 1:
                waiting = [link for link in self.readers[:count] if (node := link()) and node.operands]
                if len(waiting) <= count // 2:
                    self.readers[:count] = waiting

    def __del__(self) -> None:
        if self.buffer is not None:
            if self.exported:
                self.layout.bin.forget()
            else:
                self.layout.bin.put(self.buffer)


class Foreign(Storage):
    """A user's buffer, which is not the pool's to take."""

    __slots__ = ()

    def __init__(self, layout: Layout, buffer: Buffer) -> None:
        super().__init__(layout, None, None, URGENT)
        self.buffer = buffer
        self.exported = True

    def __del__(self) -> None:
        pass


class Snapshot(Storage):
    """A copy that stands in where a view is impossible. It is read-only, since a write would be lost."""

    __slots__ = ()


def allocate(layout: Layout, kind: type[Storage] = Storage) -> Storage:
    """Uninitialised memory for a contiguous layout."""
    storage = kind(layout, None, None, layout.weight)
    storage.buffer = layout.bin.take()
    return storage


class View:
    """Elements of a storage. What a view refers to never changes, though the elements may."""

    __slots__ = ("__weakref__", "_layout", "_offset", "_storage")

    def __init__(self, storage: Storage, layout: Layout | None = None, offset: int = 0) -> None:
        self._storage = storage
        try:
            self._layout = layout or storage.layout
        except AttributeError:
            raise TypeError("an Array is made by xp.asarray, xp.zeros and the like") from None
        # In elements of the view's dtype, like its strides.
        self._offset = offset

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._layout.shape

    @property
    def dtype(self) -> DType:
        """The type of its elements, as a NumPy dtype."""
        return self._layout.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._layout.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._layout.size

    def _view(self, shape: Shape, strides: Shape | None, offset: int, dtype: DType | None = None) -> Self:
        layout = self._layout
        layout = layout.workspace.layout(
            layout.dtype if dtype is None else dtype, shape, strides, layout.role
        )
        return self.__class__(self._storage, layout, offset if layout.size else 0)


def positions(workspace: Workspace, shape: Shape, strides: Shape | None = None, offset: int = 0) -> View:
    """An int64 operand whose elements are their own indices under these strides."""
    layout = workspace.layout(INT64, shape, strides, Role.POSITION)
    return View(allocate(workspace.layout(INT64, ())), layout, offset)


def table(view: View, offset: int) -> View:
    """An operand that a step sees as a pointer, `offset` elements into the view's storage."""
    return View(view._storage, view._layout.workspace.layout(view.dtype, (), None, Role.TABLE), offset)


def byte_range(view: View) -> tuple[int, int]:
    """The part of its storage that the view may touch."""
    layout = view._layout
    if layout.role is Role.TABLE:
        return 0, view._storage.layout.nbytes
    itemsize = layout.dtype.itemsize
    return (view._offset + layout.first) * itemsize, (view._offset + layout.last + 1) * itemsize


def may_overlap(one: View, other: View) -> bool:
    if one._storage is not other._storage:
        first, second = one._storage, other._storage
        return first.exported and second.exported and bool(first.buffer._overlaps(second.buffer))
    (start, stop), (other_start, other_stop) = byte_range(one), byte_range(other)
    return start < other_stop and other_start < stop


def is_same(one: View, other: View) -> bool:
    """Whether both lead to the same elements, in the same order."""
    first, second = one._layout, other._layout
    if one._storage is not other._storage or one._offset != other._offset or first.role is not second.role:
        return False
    return (first.dtype, first.shape, first.strides) == (second.dtype, second.shape, second.strides)


def is_whole(view: View) -> bool:
    """Whether it covers its storage, in order."""
    return view._layout.contiguous and view._layout.nbytes == view._storage.layout.nbytes


def is_broadcast(view: View) -> bool:
    """Whether several of its indices lead to one element, which makes it read-only."""
    layout = view._layout
    axes = zip(layout.shape, layout.strides, strict=True)
    return (
        layout.size > 0
        and not layout.contiguous
        and any(length > 1 and not stride for length, stride in axes)
    )
