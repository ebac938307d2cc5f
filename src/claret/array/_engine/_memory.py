"""A view's elements as plain memory: in a buffer of their own, or on the host."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._storage import Storage, View, allocate
from claret.array._engine._workspace import Layout, Workspace
from claret.array._planning._steps import Role
from claret.programs.scalars._operation import copy_as
from claret.programs.types._dtypes import UINT8, DType

if TYPE_CHECKING:
    from claret.runtime.memory._buffer import Buffer

_CHEAP_DOWNLOAD = 1 << 16
_NEIGHBOURHOOD = 1 << 10
"""Downloading so many bytes takes no longer than downloading one."""
_MOST_STORED_UNASKED = 1 << 26


def copied(view: View, dtype: DType | None = None) -> Storage:
    """A contiguous copy, evaluated."""
    storage = defer(copy_as(view.dtype if dtype is None else dtype), (view,))
    evaluate(storage)
    return storage


def packed(view: View, dtype: DType | None = None) -> Storage:
    """A storage whose buffer starts with the view's elements, in C order: its own, if possible."""
    is_packed = not view._offset and view._layout.contiguous and view._layout.role == Role.ELEMENT
    if not is_packed or (dtype is not None and dtype != view.dtype):
        return copied(view, dtype)
    evaluate(view._storage)
    return view._storage


def scratch(workspace: Workspace) -> Callable[[int], Buffer]:
    """Gives out pooled memory, which goes back when the function is dropped."""
    held = []

    def take(nbytes: int) -> Buffer:
        held.append(allocate(workspace.layout(UINT8, (nbytes,))))
        buffer: Buffer = held[-1].buffer
        return buffer

    return take


def download(view: View) -> NDArray[Any]:
    """A new NumPy array, in C order."""
    storage, layout = view._storage, view._layout
    if layout.size == 1 and storage.is_pending and layout.dtype == storage.layout.dtype:
        if (known := storage.constant) is not None:
            return np.frombuffer(bytes(known), layout.dtype).reshape(layout.shape).copy()
        if (source := storage.copied_element) is not None:
            # This spares `float(x[i])` a kernel. Had another thread written to x since, the copy would have run.
            host = _element(*source, layout)
            with layout.workspace.lock:
                if storage.is_pending:
                    return host
    if not layout.size:
        return np.empty(layout.shape, layout.dtype)
    itemsize = layout.dtype.itemsize
    span = layout.last - layout.first + 1
    is_small_part = storage.is_pending and storage.layout.nbytes > _MOST_STORED_UNASKED + 4 * layout.nbytes
    if is_small_part or (not layout.contiguous and span * itemsize > _CHEAP_DOWNLOAD):
        return download(View(copied(view)))
    evaluate(view._storage)
    host = np.empty(layout.shape if layout.contiguous else span, layout.dtype)
    view._storage.buffer._download(host, (view._offset + layout.first) * itemsize, layout.workspace.queue())
    if layout.contiguous:
        return host
    strides = tuple(stride * itemsize for stride in layout.strides)
    return np.ndarray(layout.shape, layout.dtype, host, -layout.first * itemsize, strides).copy()


def _element(buffer: Buffer, offset: int, known: dict[str, Any], layout: Layout) -> NDArray[Any]:
    """Its neighbours come with it and are kept, so that a loop over elements seldom waits for the device."""
    size = layout.dtype.itemsize
    first = offset * size
    start, near = known.get("bytes", (0, b""))
    if not start <= first <= start + len(near) - size:
        start = first - first % _NEIGHBOURHOOD
        near = np.empty(min(max(start + _NEIGHBOURHOOD, first + size), buffer.nbytes) - start, np.uint8)
        buffer._download(near, start, layout.workspace.queue())
        known["bytes"] = start, near
    return np.ndarray(layout.shape, layout.dtype, near, first - start).copy()
