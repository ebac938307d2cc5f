"""What buffers and shared virtual memory have in common: views, slices and fills."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from claret._native import core
from claret._registry import constants as c
from claret.errors import MemObjectAllocationFailureError
from claret.runtime.base._capturing import replayed
from claret.runtime.commands import _failures
from claret.runtime.commands._context import Context
from claret.runtime.commands._event import After, Event
from claret.runtime.commands._queue import Queue
from claret.runtime.memory import _regions, _values
from claret.runtime.memory._memory import Memory

# One fill of 2 GiB or more hangs NVIDIA's driver.
LARGEST_FILL = 1 << 30
_WIDEST_VECTOR = 128
_PATTERN_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)


class LinearMemory(Memory):
    _is_untyped = False  # Another library's bytes, which any pointer takes.
    _offset = 0  # Bytes from the start of the allocation.

    def view(self, dtype: Any = None, *, shape: _values.Shape | None = None) -> Self:
        """The same bytes as another dtype, which changes the last axis as in NumPy, or with another shape."""
        element = self._dtype if dtype is None else _values.device_dtype(dtype)
        if shape is None:
            *outer, last = self._shape or (1,)
            count, rest = divmod(last * self._dtype.itemsize, element.itemsize)
            if rest:
                raise ValueError(
                    f"the last axis has {last * self._dtype.itemsize} bytes, which is no whole number of "
                    f"{element} ({element.itemsize} bytes each)"
                )
            shape = () if not self._shape and count == 1 else (*outer, count)
        sizes, element = _values.layout(shape, element)
        if (nbytes := math.prod(sizes) * element.itemsize) != self.nbytes:
            raise ValueError(f"shape {sizes} of {element} has {nbytes} bytes, but this has {self.nbytes}")
        view = self._window(0, sizes, element)
        view._is_untyped &= dtype is None
        return view

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._shape)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError(f"a 0-d {type(self).__name__} has no length")
        return self._shape[0]

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, rows: slice) -> Self:
        """A range of the first axis, which shares this memory."""
        if not isinstance(rows, slice):
            raise TypeError(
                f"a {type(self).__name__} takes one slice of its first axis, not {rows!r}: "
                "use read(region=...) for values, or claret.array"
            )
        part = _regions.box(self._shape, rows)
        row_bytes = math.prod(self._shape[1:]) * self._dtype.itemsize
        if part.shape == self._shape or not math.prod(part.shape):
            return self._window(0, part.shape, self._dtype)
        return self._slice(part.start[0] * row_bytes, part.shape, self._dtype)

    @replayed
    def fill(self, value: Any, *, queue: Queue | None = None, after: After = None) -> Event:
        """Set every element to a number or record, or every row of the last axis to a sequence."""
        chosen, events = self._order(queue, after)
        element = self._dtype
        if element.names is None and np.ndim(value):
            element = np.dtype((element, self._shape[-np.ndim(value) :]))
        if element.names is not None and isinstance(value, int) and value == 0:
            pattern = b"\0"
        else:
            pattern = _values.pack(value, element, "the fill value")
        self._check_usable(chosen._context)
        total = self.nbytes
        if not total:
            return chosen._no_work(events)
        if self._can_fill_with(pattern) and chosen.device.version >= (1, 2):
            for start in range(0, total, LARGEST_FILL):
                events = (self._fill_bytes(pattern, start, min(LARGEST_FILL, total - start), chosen, events),)
            return events[0]
        # OpenCL cannot fill with this pattern, so write some of it and keep doubling that.
        seed = np.frombuffer(pattern * (min(total, max(65536, len(pattern))) // len(pattern)), np.uint8)
        done = seed.size
        event = self._window(0, (done,), seed.dtype).write_async(seed, queue=chosen, after=events)
        while done < total:
            event = self._copy_bytes(self, 0, done, min(done, total - done), chosen, (event,))
            done *= 2
        return event

    def _window(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Self:
        if offset:
            return self._slice(offset, shape, dtype)
        usage, handle = self._usage, self._handle
        return self._derived(handle, usage or core.Usage(), 0, shape, dtype)

    def _derived(
        self,
        handle: core.Handle,
        usage: core.Usage,
        offset: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
    ) -> Self:
        derived = type(self).__new__(type(self))
        derived.__dict__.update(self.__dict__)
        derived._is_svm, derived._offset = self._is_svm, self._offset + offset
        derived._setup(self._context, handle, usage, shape, dtype)
        derived._note_address()
        return derived

    @property
    def _address(self) -> int | None:
        """Where a kernel may see it, unless the driver chose that."""
        raise NotImplementedError

    def _note_address(self) -> None:
        if (self._address or 0) % _WIDEST_VECTOR:
            self._type_key = object()  # Each parameter has to check its alignment anew.

    def _part_usage(self, offset: int, nbytes: int) -> core.Usage:
        start = self._offset + offset
        return (self._usage or core.Usage()).part(start, start + nbytes)

    def _can_fill_with(self, pattern: bytes) -> bool:
        return len(pattern) in _PATTERN_SIZES

    @contextlib.contextmanager
    def _mapped_in_place(self, readonly: bool, queue: Queue, after: tuple[Event, ...]) -> Iterator[None]:
        if not self.nbytes:
            yield
            return
        # A reference of its own, so that it can be unmapped after a release.
        own = self._window(0, self._shape, self._dtype)
        pointers: list[int] = []
        handle, flags = own._handle, c.CL_MAP_READ | (0 if readonly else c.CL_MAP_WRITE)
        command = functools.partial(queue._command, writes=(own,), results=pointers)
        if self._is_svm:
            mapped = command("clEnqueueSVMMap", False, flags, handle, self.nbytes, after=after, name="map")
        else:
            mapped = command(
                "clEnqueueMapBuffer", handle, False, flags, 0, self.nbytes, after=after, name="map"
            )
        try:
            mapped.wait()
            yield
        finally:
            if own._live is not None and self._is_svm:
                command("clEnqueueSVMUnmap", handle, after=(mapped,), name="unmap")
            elif own._live is not None:
                command("clEnqueueUnmapMemObject", handle, pointers[0], after=(mapped,), name="unmap")

    def _slice(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Self:
        raise NotImplementedError

    def _fill_bytes(
        self, pattern: bytes, start: int, size: int, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        raise NotImplementedError

    def _copy_bytes(
        self, source: Self, source_start: int, start: int, size: int, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        raise NotImplementedError


def request(context: Context, nbytes: int) -> None:
    """Note an allocation for later errors, and refuse one that no device of the context could hold."""
    context._last_request = nbytes
    if context._deferred_frees.is_full:
        context._drain(math.inf)
        context._deferred_frees.clear()
    if nbytes > max(device.global_mem_size for device in context.devices):
        raise too_large(context)


def too_large(context: Context) -> Exception:
    return MemObjectAllocationFailureError(
        "The device cannot hold this much memory.",
        code=c.CL_MEM_OBJECT_ALLOCATION_FAILURE,
        device=context._device_names(),
        advice=_failures.memory_figures(context),
    )
