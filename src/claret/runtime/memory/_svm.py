"""Shared virtual memory."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from claret._native import core
from claret._registry import constants as c
from claret.errors import Error, UnsupportedError
from claret.runtime.base import _callbacks
from claret.runtime.base._capturing import HANDLE_GIVEN_OUT, refuse, replayed
from claret.runtime.commands._context import Context, resolve_context
from claret.runtime.commands._event import After, Event
from claret.runtime.commands._queue import Queue
from claret.runtime.devices._device import Device
from claret.runtime.memory import _regions, _values
from claret.runtime.memory._linear import LinearMemory, request, too_large
from claret.runtime.memory._mem_object import migration_flags
from claret.runtime.memory._pinned import byte_interface
from claret.runtime.memory._regions import Box
from claret.runtime.memory._values import HostArray


class _Allocation:
    """The base of every NumPy view. Unlike a `cl_mem`, SVM is not kept by the commands that use it."""

    handle: core.Handle | None = None

    def __init__(self, context: Context, nbytes: int, flags: int) -> None:
        request(context, nbytes)
        allocate = functools.partial(context._call, "clSVMAlloc", context._handle, flags, nbytes or 16, 0)
        address = allocate() or (context._relieve(c.CL_MEM_OBJECT_ALLOCATION_FAILURE) and allocate())
        if not address:
            raise too_large(context)
        self.usage = core.Usage()
        self.handle = context._own(address, None, _Freeing(context, address))
        self.handle.count(context._tally, nbytes)
        self.__array_interface__ = byte_interface(address, nbytes or 16)

    def __del__(self) -> None:
        for event in self.usage.events() if self.handle and not _callbacks.stopped() else ():
            with contextlib.suppress(Error):
                event._poll(True)
            event._keep(self.handle)
        _callbacks.release_finished()


class _Freeing:
    """Frees the memory when dropped. A Handle owns it, and knows when that is safe."""

    def __init__(self, context: Context, address: int) -> None:
        self.api, self.context, self.address = context._api, context._handle, address

    def __del__(self) -> None:
        self.api.clSVMFree(self.context, self.address)


class SVM(LinearMemory):
    """Memory that has the same address on the host and on the device, made as a copy of `array`.

    The host reaches coarse-grained memory inside `with svm.map()`. With `fine=True` it may use `svm.array`
    whenever no command is writing; with `atomics=True`, even then, through atomic operations.
    """

    @replayed
    def __init__(
        self,
        array: Any,
        *,
        fine: bool = False,
        atomics: bool = False,
        device: Device | str | None = None,
        context: Context | None = None,
    ) -> None:
        host = _values.as_array(array)
        self._allocate(
            resolve_context(device, context), *_values.layout(host.shape, host.dtype), fine, atomics
        )
        self.write(host)

    @classmethod
    @replayed
    def empty(
        cls,
        shape: _values.Shape,
        dtype: Any,
        *,
        fine: bool = False,
        atomics: bool = False,
        device: Device | str | None = None,
        context: Context | None = None,
    ) -> Self:
        """Shared memory whose contents are undefined."""
        svm = cls.__new__(cls)
        svm._allocate(resolve_context(device, context), *_values.layout(shape, dtype), fine, atomics)
        return svm

    def _allocate(
        self, context: Context, shape: tuple[int, ...], dtype: np.dtype[Any], fine: bool, atomics: bool
    ) -> None:
        self._fine = fine or atomics
        flags = c.CL_MEM_READ_WRITE
        for wanted, capability, flag, name in (
            (True, c.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 0, "shared virtual memory (SVM)"),
            (
                self._fine,
                c.CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
                c.CL_MEM_SVM_FINE_GRAIN_BUFFER,
                "fine-grained SVM",
            ),
            (atomics, c.CL_DEVICE_SVM_ATOMICS, c.CL_MEM_SVM_ATOMICS, "SVM atomics"),
        ):
            for device in context.devices if wanted else ():
                if not (device.svm_capabilities or 0) & capability:
                    raise UnsupportedError(
                        f"{device.name} lacks {name}", advice="A cl.Buffer works everywhere."
                    )
                flags |= flag
        allocation = _Allocation(context, math.prod(shape) * dtype.itemsize, flags)
        address = np.asarray(allocation).ctypes.data
        self._is_svm = True
        self._setup(
            context, core.Handle(context._table, address, None, allocation), allocation.usage, shape, dtype
        )

    @property
    def fine(self) -> bool:
        """Whether it is fine-grained."""
        return self._fine

    @property
    def array(self) -> HostArray:
        """Fine-grained memory as a NumPy view, once the commands enqueued on it so far are done."""
        refuse(*HANDLE_GIVEN_OUT)
        view, usage = self._host_view(), self._usage
        if not self._fine:
            raise UnsupportedError(
                "the host reaches coarse-grained SVM only inside `with svm.map() as view:`"
            )
        for event in usage.events() if usage else ():
            event._wait(math.inf)
        return view

    @property
    def int_ptr(self) -> int:
        """Its address, on the host and on the device."""
        return self._handle.address

    def info(self, name: str | int) -> Any:
        """OpenCL has no queries for shared virtual memory."""
        raise ValueError(f"SVM is only an address, and has no query {name!r}")

    @replayed
    def copy_from(self, source: SVM, *, queue: Queue | None = None, after: After = None) -> Event:
        """Copy on the device from shared memory of the same dtype and shape."""
        chosen, events = self._order(queue, after)
        if not isinstance(source, SVM):
            raise TypeError(
                f"copy_from takes an SVM, not {_values.describe(source)}: use write(np.asarray(source))"
            )
        self._check_fit(source._dtype, source._shape, _regions.box(self._shape), "the source")
        if not self.nbytes:
            return chosen._no_work(events)
        if abs(source._handle.address - self._handle.address) < self.nbytes:
            overlapping, source = source, SVM.empty(self._shape, self._dtype, context=self._context)
            events = (source._copy_bytes(overlapping, 0, 0, self.nbytes, chosen, events),)
        return self._copy_bytes(source, 0, 0, self.nbytes, chosen, events)

    @replayed
    def migrate(
        self, *, to_host: bool = False, discard: bool = False, queue: Queue | None = None, after: After = None
    ) -> Event:
        """Move it to the queue's device, or to the host, ahead of need. `discard` gives up the contents."""
        chosen, events = self._order(queue, after)
        pointers, sizes = (ctypes.c_void_p * 1)(self._handle.address), (ctypes.c_size_t * 1)(self.nbytes)
        arguments = 1, pointers, sizes, migration_flags(to_host, discard)
        return chosen._command(
            "clEnqueueSVMMigrateMem", *arguments, writes=(self,), after=events, name="migrate"
        )

    @property
    def _address(self) -> int:
        return self._handle.address

    def _host_view(self) -> HostArray:
        whole = np.asarray(self._handle.owner)
        return whole[self._offset : self._offset + self.nbytes].view(self._dtype).reshape(self._shape)

    @replayed
    def _slice(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Self:
        handle = core.Handle(self._context._table, self._handle.address + offset, None, self._handle.owner)
        return self._derived(
            handle, self._part_usage(offset, math.prod(shape) * dtype.itemsize), offset, shape, dtype
        )

    def _fill_bytes(
        self, pattern: bytes, start: int, size: int, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        arguments = self._handle.address + start, pattern, len(pattern), size
        return queue._command(
            "clEnqueueSVMMemFill", *arguments, writes=(self,), after=after, name="fill", nbytes=size
        )

    def _can_fill_with(self, pattern: bytes) -> bool:
        return super()._can_fill_with(pattern) and self._handle.address % len(pattern) == 0

    @replayed
    def _copy_bytes(
        self, source: SVM, source_start: int, start: int, size: int, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        arguments = False, self._handle.address + start, source._handle.address + source_start, size
        return queue._copy("clEnqueueSVMMemcpy", arguments, source, self, after, size)

    def _move(self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]) -> Event:
        # There is no rectangular copy for SVM, so each row is a command.
        for (width, rows, layers), *sides in _regions.rectangles(
            part, _regions.box(part.shape), host.itemsize
        ):
            for layer, row in np.ndindex(layers, rows):
                here, there = (
                    base + side.offset + row * side.row_pitch + layer * side.slice_pitch
                    for base, side in zip((self._handle.address, host.ctypes.data), sides, strict=True)
                )
                ends = (here, there) if write else (there, here)
                event = self._transfer_command(
                    queue, "clEnqueueSVMMemcpy", (False, *ends, width), write, after, width
                )
                after = (event,)
        return event

    @contextlib.contextmanager
    def _mapping(self, readonly: bool, queue: Queue, after: tuple[Event, ...]) -> Iterator[HostArray]:
        with self._mapped_in_place(readonly, queue, after):
            yield self._host_view()
