"""Buffers."""

from __future__ import annotations

import contextlib
import ctypes
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from claret._native import core
from claret._registry import constants as c
from claret.errors import InvalidBufferSizeError
from claret.runtime.base._capturing import replayed
from claret.runtime.base._flags import MemFlags
from claret.runtime.commands._context import Context, Foreign, resolve_context
from claret.runtime.commands._event import After, Event
from claret.runtime.commands._profile import span
from claret.runtime.commands._queue import Queue
from claret.runtime.devices._device import Device
from claret.runtime.memory import _regions, _transfers, _values
from claret.runtime.memory._linear import LinearMemory, request, too_large
from claret.runtime.memory._mem_object import MemObject, checked_flags, on_destruction, take_memory
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._regions import Box, Region, Triple
from claret.runtime.memory._sharing import share, share_queue
from claret.runtime.memory._values import HostArray

# Below this size, copying an upload costs less than waiting for a busy queue.
_SNAPSHOT_BYTES = 1 << 16


class Buffer(LinearMemory, MemObject):
    """Device memory with a shape and a dtype, made as a copy of `array`.

    With `flags=cl.MemFlags.USE_HOST_PTR` it uses the array's own memory instead, and keeps it alive.
    """

    _root: core.Handle | None = None  # Of a sub-buffer, since those do not nest.
    # The sub-buffers whose handles were given out, by start and size. A buffer and its views and slices share it.
    _exported_parts: dict[tuple[int, int], core.Handle] | None = None
    _extent = 0, 0  # Of a sub-buffer.
    _host: HostArray | None = None  # The bytes of a host-pointer buffer.

    @replayed
    def __init__(
        self,
        array: Any,
        *,
        device: Device | str | None = None,
        context: Context | None = None,
        flags: MemFlags | int = 0,
    ) -> None:
        if isinstance(array, int | Context):
            raise TypeError(
                f"Buffer() takes an array, not {array!r}: Buffer.empty(shape, dtype) takes a size"
            )
        flags = checked_flags(flags, True)
        source = _values.as_array(array)
        host = _values.contiguous(source, _values.device_dtype(source.dtype))
        context = resolve_context(device, context)
        if not host.size:
            self._allocate(
                context, host.shape, host.dtype, flags & ~(c.CL_MEM_USE_HOST_PTR | c.CL_MEM_COPY_HOST_PTR)
            )
        elif flags & c.CL_MEM_USE_HOST_PTR:
            if host is not source or isinstance(array, list | tuple) or not host.flags.writeable:
                raise ValueError(
                    "USE_HOST_PTR needs a writable, C-contiguous NumPy array in native byte order"
                )
            self._allocate(context, host.shape, host.dtype, flags, host)
            on_destruction(context, self._handle, None, keep=host)
            self._host = _values.raw_bytes(host)
            self._note_address()
        elif (
            flags <= c.CL_MEM_READ_ONLY
            and _transfers.is_staged(host, queue := context._current_queue())
            and queue._idle
        ):
            self._allocate(context, host.shape, host.dtype, flags)
            self._copy_and_wait(host, 0, True, queue, ())
        else:
            with span("transfer", "upload", host.nbytes):
                self._allocate(context, host.shape, host.dtype, flags | c.CL_MEM_COPY_HOST_PTR, host)

    @classmethod
    @replayed
    def empty(
        cls,
        shape: _values.Shape,
        dtype: Any,
        *,
        device: Device | str | None = None,
        context: Context | None = None,
        flags: MemFlags | int = 0,
    ) -> Self:
        """A buffer whose contents are undefined."""
        buffer = cls.__new__(cls)
        buffer._allocate(
            resolve_context(device, context), *_values.layout(shape, dtype), checked_flags(flags, False)
        )
        return buffer

    @classmethod
    def from_int_ptr(
        cls,
        int_ptr: int,
        /,
        shape: _values.Shape | None = None,
        dtype: Any = np.uint8,
        *,
        retain: bool = True,
        queue: Any = None,
    ) -> Self:
        """Another library's buffer, by default flat. With `retain=False`, the caller's reference is taken over.

        `queue` is the one on which that library uses the buffer: a `Queue`, a handle, or an object with an
        `int_ptr`. Commands on the buffer then stay in order with those of that queue.
        """
        foreign = Foreign(int_ptr, cls._INFO_FUNCTION, "Buffer", "Image")
        if foreign.info("CL_MEM_TYPE") != c.CL_MEM_OBJECT_BUFFER:
            raise TypeError("this cl_mem is no buffer: for an image, use cl.Image.from_int_ptr")
        nbytes, element = foreign.info("CL_MEM_SIZE"), _values.device_dtype(dtype)
        sizes, element = _values.layout(nbytes // element.itemsize if shape is None else shape, element)
        if (needed := math.prod(sizes) * element.itemsize) > nbytes:
            raise ValueError(f"shape {sizes} of {element} needs {needed} bytes, but the buffer has {nbytes}")
        if queue is not None and share_queue(queue).context is not foreign.context:
            raise ValueError("queue= belongs to another context than the buffer")
        parent, offset = foreign.info("CL_MEM_ASSOCIATED_MEMOBJECT"), foreign.info("CL_MEM_OFFSET")
        buffer = cls.__new__(cls)
        if parent:
            buffer._root, buffer._offset = (
                take_memory(Foreign(parent, cls._INFO_FUNCTION, "Buffer"), True)[0],
                offset,
            )
        buffer._setup(foreign.context, *take_memory(foreign, retain), sizes, element)
        if queue is not None:
            share(buffer, queues_are_known=True)
        return buffer

    def _allocate(
        self,
        context: Context,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        flags: int,
        host: HostArray | None = None,
    ) -> None:
        nbytes = math.prod(shape) * dtype.itemsize
        request(context, nbytes)
        address = None if host is None else host.ctypes.data
        try:
            # OpenCL has no empty buffers.
            pointer = context._call("clCreateBuffer", context._handle, flags, nbytes or 16, address)
        except InvalidBufferSizeError as error:
            raise too_large(context) from error
        handle = context._own(pointer, "clReleaseMemObject")
        handle.count(context._tally, nbytes)
        self._setup(context, handle, core.Usage(), shape, dtype)

    @property
    def int_ptr(self) -> int:
        """The handle as an integer, for `claret.raw` and other libraries. It stays owned by this object.

        That of a slice is valid while the buffer or array that it was cut from lives.
        """
        if self._exported_parts is not None and self._extent[1]:
            self._live = self._exported_parts.setdefault(self._extent, self._handle)
        return super().int_ptr

    _read = Memory.read
    if not TYPE_CHECKING:
        read = core.ArgumentBase._read_buffer  # It leaves all but a small, whole read to `_read`.

    @replayed
    def copy_from(
        self,
        source: Memory,
        *,
        region: Region = None,
        source_region: Region = None,
        queue: Queue | None = None,
        after: After = None,
    ) -> Event:
        """Copy on the device from a buffer of the same dtype and shape, or from an image's pixels."""
        chosen, events = self._order(queue, after)
        if not isinstance(source, MemObject):
            cure = "use write()" if isinstance(source, np.ndarray | list) else "use write(np.asarray(source))"
            raise TypeError(f"copy_from takes a Buffer or an Image, not {_values.describe(source)}: {cure}")
        source._check_usable(chosen._context, "the source")
        part, source_part = _regions.box(self._shape, region), _regions.box(source._shape, source_region)
        if not isinstance(source, Buffer):
            return source._copy_with_buffer(self, part, source_part, False, chosen, events)
        if source._dtype != self._dtype:
            raise TypeError(f"the source holds {source._dtype}, but this Buffer {self._dtype}: see .view()")
        self._check_fit(source._dtype, source_part.shape, part, "the source")
        if not math.prod(part.shape):
            return chosen._no_work(events)
        whole = region is None and source_region is None
        if self._overlaps(source) or (part.shape != source_part.shape and not whole):
            return self._copy_through_temporary(source, part, source_part, chosen, events)
        if whole:
            return self._copy_bytes(source, 0, 0, self.nbytes, chosen, events)
        return self._copy_box(source, part, source_part, chosen, events)

    def _overlaps(self, other: Buffer) -> bool:
        return (self._root or self._handle).address == (other._root or other._handle).address and (
            self._offset < other._offset + other.nbytes and other._offset < self._offset + self.nbytes
        )

    def _copy_through_temporary(
        self, source: Buffer, part: Box, source_part: Box, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        temporary = Buffer.empty(source_part.shape, self._dtype, context=self._context)
        filled = temporary._copy_box(source, _regions.box(source_part.shape), source_part, queue, after)
        return self._copy_box(temporary, part, _regions.box(part.shape), queue, (filled,))

    def _copy_box(
        self, source: Buffer, part: Box, source_part: Box, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        by_rows = self._context._quirks.rectangles_crash
        for extent, there, here in _regions.rectangles(source_part, part, self._dtype.itemsize, by_rows):
            if extent[1] == 1:
                event = self._copy_bytes(source, there.offset, here.offset, extent[0], queue, after)
            else:
                place = there.origin, here.origin, Triple(*extent), *there[1:], *here[1:]
                arguments = source._handle, self._handle, *place
                event = queue._copy(
                    "clEnqueueCopyBufferRect", arguments, source, self, after, math.prod(extent)
                )
            after = (event,)
        return event

    @replayed
    def _copy_bytes(
        self, source: Buffer, source_start: int, start: int, size: int, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        arguments = source._handle, self._handle, source_start, start, size
        return queue._copy("clEnqueueCopyBuffer", arguments, source, self, after, size)

    def _fill_bytes(
        self, pattern: bytes, start: int, size: int, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        arguments = self._handle, pattern, len(pattern), start, size
        return queue._command(
            "clEnqueueFillBuffer", *arguments, writes=(self,), after=after, name="fill", nbytes=size
        )

    @replayed
    def _slice(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Self:
        context, nbytes = self.context, math.prod(shape) * dtype.itemsize
        if (start := self._offset + offset) % context._alignment:
            row_bytes = math.prod(shape[1:]) * dtype.itemsize
            raise ValueError(
                f"this slice starts at byte {start}, but on {context._device_names()} a sub-buffer needs an alignment "
                f"of {context._alignment} bytes: start at a multiple of "
                f"{context._alignment // math.gcd(context._alignment, row_bytes)}, or use region= or claret.array"
            )
        root, extent = self._root or self._handle, (ctypes.c_size_t * 2)(start, nbytes)
        pointer = context._call("clCreateSubBuffer", root, 0, c.CL_BUFFER_CREATE_TYPE_REGION, extent)
        handle = context._own(pointer, "clReleaseMemObject", root)
        part = self._derived(handle, self._part_usage(offset, nbytes), offset, shape, dtype)
        part._root, part._extent = root, (start, nbytes)
        return part

    def _derived(self, *arguments: Any) -> Self:
        if self._exported_parts is None:
            self._exported_parts = {}
        return super()._derived(*arguments)

    def _move(self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]) -> Event:
        whole, by_rows = _regions.box(part.shape), self._context._quirks.rectangles_crash
        for extent, here, there in _regions.rectangles(part, whole, self._dtype.itemsize, by_rows):
            event: Event
            if extent[1] == 1:
                row = _values.raw_bytes(host)[there.offset : there.offset + extent[0]] if by_rows else host
                event = queue._transfer(self, row, here.offset, write, after, False)
            else:
                function = f"clEnqueue{'Write' if write else 'Read'}BufferRect"
                place = here.origin, there.origin, Triple(*extent), *here[1:], *there[1:]
                arguments = self._handle, False, *place, host.ctypes.data
                event = self._transfer_command(queue, function, arguments, write, after, math.prod(extent))
            after = (event,)
        return event

    def _move_and_wait(
        self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> None:
        if host.size and part.extent == self._shape:
            self._copy_and_wait(host, 0, write, queue, after)
        else:
            super()._move_and_wait(host, part, write, queue, after)

    def _copy_and_wait(
        self, host: HostArray, offset: int, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> None:
        large = host.nbytes >= _transfers.SMALLEST and self._host is None
        if large and _transfers.transfer(self, host, offset, write, queue, after):
            return
        is_quick = not write and host.nbytes <= _transfers.LARGEST_QUICK_READ and self._host is None
        if is_quick and queue._busy and self._context._quirks.reads_block:
            return _transfers.read_behind_others(self, host, offset, queue, after)
        self._prepare_to_block(write, queue, after)
        if (event := queue._transfer(self, host, offset, write, after, True)) is not None:
            event._wait_for_transfer(host)

    def _download(self, out: HostArray, byte_offset: int = 0, queue: Queue | None = None) -> None:
        if out.size:
            self._copy_and_wait(out, byte_offset, False, queue or self._context._current_queue(), ())
            self._raise_kernel_errors()

    def _download_during(self, enqueue: Callable[[], None], out: HostArray, queue: Queue) -> None:
        """For a few bytes. `enqueue` gives the device more to do, so that it does not idle after the wait."""
        if self._context._quirks.reads_block and self._host is None:
            _transfers.read_behind_others(self, out, 0, queue, (), enqueue)
            self._raise_kernel_errors()
        else:
            enqueue()
            self._download(out, 0, queue)

    @replayed
    def _upload(self, host: HostArray, byte_offset: int = 0, queue: Queue | None = None) -> None:
        """Later commands see the data, and `host` may be changed as soon as this returns."""
        queue = queue or self._context._current_queue()
        if 0 < host.nbytes <= _SNAPSHOT_BYTES and not queue._idle and not queue._out_of_order:
            snapshot = _values.raw_bytes(host).copy()
            queue._transfer(self, snapshot, byte_offset, True, (), False)._keep(snapshot)
        elif host.size:
            self._copy_and_wait(host, byte_offset, True, queue, ())

    @contextlib.contextmanager
    def _mapping(self, readonly: bool, queue: Queue, after: tuple[Event, ...]) -> Iterator[HostArray]:
        if self._host is None:
            with super()._mapping(readonly, queue, after) as copy:
                yield copy
            return
        view = self._host[self._offset : self._offset + self.nbytes].view(self._dtype).reshape(self._shape)
        with self._mapped_in_place(readonly, queue, after):
            yield view

    @property
    def _address(self) -> int | None:
        return None if self._host is None else self._host.ctypes.data + self._offset

    def _close(self) -> None:
        self._root = self._host = self._exported_parts = None
        super()._close()
