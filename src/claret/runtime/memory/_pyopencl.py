"""PyOpenCL's memory as Claret's. Nothing here imports PyOpenCL: whoever has such an object has done that."""

from __future__ import annotations

import sys
from collections import deque
from typing import Any, TypeVar

from claret.runtime.commands._context import Context
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._sharing import EventList, share, share_queue

M = TypeVar("M", bound=Memory)
# An argument's wrapper goes with its launch. These keep their built programs and shared queues meanwhile.
_recent_contexts: deque[Context] = deque(maxlen=4)


def is_a(value: object, name: str, module: str = "pyopencl") -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_array(value: object) -> bool:
    return is_a(value, "Array", "pyopencl.array")


def is_buffer(value: object) -> bool:
    return is_a(value, "MemoryObjectHolder") and not is_a(value, "Image") and not is_a(value, "Pipe")


def kept(context: Context) -> Context:
    if context not in _recent_contexts:
        _recent_contexts.append(context)
    return context


def adopted(ours: M, theirs: Any, *, queues_are_known: bool = False) -> M:
    """`ours`, ordered with the other library's queues, and holding the object that owns its memory."""
    kept(ours.context)
    sharing = share(ours, queues_are_known=queues_are_known)
    # A pool would hand its buffer out again, and host memory would be freed.
    if is_a(theirs, "PooledBuffer", "pyopencl.tools") or getattr(theirs, "hostbuf", None) is not None:
        sharing.kept[id(theirs)] = theirs
    return ours


def as_buffer(theirs: Any) -> Buffer:
    buffer = adopted(Buffer.from_int_ptr(theirs.int_ptr), theirs)
    buffer._is_untyped = True
    return buffer


def memory_of(array: Any) -> Buffer:
    """The bytes in which an array has its `offset` and `strides`."""
    if array.queue is not None:
        kept(share_queue(array.queue).context)
    if array.base_data is None:
        return Buffer.empty(0, "u1", context=kept(Context.from_int_ptr(array.context.int_ptr)))
    if not is_buffer(array.base_data):
        raise TypeError(
            "this PyOpenCL array lies in shared virtual memory: only one in a buffer can be shared"
        )
    buffer = adopted(Buffer.from_int_ptr(array.base_data.int_ptr), array.base_data, queues_are_known=True)
    follow_events(buffer, array)
    return buffer


def follow_events(buffer: Buffer, array: Any) -> None:
    """An array's list of events orders it on queues that Claret has not been shown."""
    events = EventList(array.events, sys.modules["pyopencl"].Event.from_int_ptr)
    share(buffer, queues_are_known=True).event_lists.setdefault(id(array.events), events)
