"""What buffers and images have in common as `cl_mem` objects."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable
from typing import Any

from claret._native import core
from claret._registry import constants as c
from claret.errors import Error
from claret.runtime.base import _callbacks
from claret.runtime.base._capturing import HANDLE_GIVEN_OUT, refuse, replayed
from claret.runtime.base._flags import MemFlags
from claret.runtime.commands._context import Context, Foreign
from claret.runtime.commands._event import After, Event
from claret.runtime.commands._queue import Queue
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._regions import Box

_ACCESS = (c.CL_MEM_READ_WRITE, c.CL_MEM_READ_ONLY, c.CL_MEM_WRITE_ONLY)
_HOST_ACCESS = (c.CL_MEM_HOST_READ_ONLY, c.CL_MEM_HOST_WRITE_ONLY, c.CL_MEM_HOST_NO_ACCESS)
_PLACEMENT = (c.CL_MEM_USE_HOST_PTR, c.CL_MEM_ALLOC_HOST_PTR)

# So that a handle that comes back from another library keeps its place in the order between queues.
_exported: weakref.WeakValueDictionary[int, MemObject] = weakref.WeakValueDictionary()


class MemObject(Memory):
    _INFO_FUNCTION = "clGetMemObjectInfo"

    @property
    def int_ptr(self) -> int:
        """The handle as an integer, for `claret.raw` and other libraries. It stays owned by this object."""
        refuse(*HANDLE_GIVEN_OUT)
        address = super().int_ptr
        _exported.setdefault(address, self)
        return address

    @property
    def flags(self) -> MemFlags:
        """The flags that the driver has for it."""
        return MemFlags(self.info("CL_MEM_FLAGS"))

    @replayed
    def migrate(
        self, *, to_host: bool = False, discard: bool = False, queue: Queue | None = None, after: After = None
    ) -> Event:
        """Move it to the queue's device, or to the host, ahead of need. `discard` gives up the contents."""
        chosen, events = self._order(queue, after)
        handle = self._handle
        handles = (ctypes.c_void_p * 1)(handle.address)
        flags = migration_flags(to_host, discard)
        return chosen._command(
            "clEnqueueMigrateMemObjects", 1, handles, flags, writes=(self,), after=events, name="migrate"
        )

    def add_destructor_callback(self, callback: Callable[[], object]) -> None:
        """Call `callback()`, on Claret's callback thread, once the driver has freed the memory."""
        on_destruction(self.context, self._handle, _callbacks.checked(callback))

    def _copy_with_buffer(
        self, buffer: Any, buffer_part: Box, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        """Only an image has this."""
        raise NotImplementedError


def migration_flags(to_host: bool, discard: bool) -> int:
    return c.CL_MIGRATE_MEM_OBJECT_HOST * to_host | c.CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED * discard


def on_destruction(
    context: Context, handle: core.Handle, callback: Callable[[], object] | None, keep: object = None
) -> None:
    token = _callbacks.expect(callback, keep=keep)
    try:
        context._call("clSetMemObjectDestructorCallback", handle, core.ON_DESTROYED, token)
    except Error:
        _callbacks.forget(token)
        raise


def checked_flags(flags: MemFlags | int, has_data: bool) -> int:
    if not isinstance(flags, int):
        raise TypeError(f"flags= takes cl.MemFlags, such as cl.MemFlags.READ_ONLY, not {flags!r}")
    flags = int(flags)
    if flags:
        for group in (_ACCESS, _HOST_ACCESS, _PLACEMENT, (c.CL_MEM_USE_HOST_PTR, c.CL_MEM_COPY_HOST_PTR)):
            if len(given := [MemFlags(flag).name or "" for flag in group if flags & flag]) > 1:
                raise ValueError(f"the flags {' and '.join(given)} exclude each other")
        if not has_data and flags & (c.CL_MEM_USE_HOST_PTR | c.CL_MEM_COPY_HOST_PTR):
            raise ValueError("USE_HOST_PTR and COPY_HOST_PTR need an array, and empty memory has none")
    return flags


def take_memory(foreign: Foreign, retain: bool) -> tuple[core.Handle, core.Usage]:
    known = _exported.get(foreign.address)
    handle = foreign.context._own(foreign.take(retain, "MemObject"), "clReleaseMemObject")
    return handle, (known and known._usage) or core.Usage()
