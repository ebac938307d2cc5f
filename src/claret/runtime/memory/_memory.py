"""What buffers, shared virtual memory and images have in common: reading, writing and mapping."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from claret._native import core
from claret.runtime.base._capturing import replayed
from claret.runtime.base._resource import Resource
from claret.runtime.commands._context import Context
from claret.runtime.commands._event import After, Event, as_events
from claret.runtime.commands._queue import Queue, checked_queue
from claret.runtime.memory import _regions, _values
from claret.runtime.memory._regions import Box, Region
from claret.runtime.memory._values import HostArray

_MAPPED = "this memory is mapped: use it on the device after the `with ... .map()` ends"


class Argument(core.ArgumentBase, Resource):
    """An object that a kernel takes as it is."""

    @property
    def context(self) -> Context:
        """The context that it belongs to."""
        context: Context = self._context
        return context

    def release(self) -> None:
        """Free it as soon as no command, view or slice needs it."""
        self._close()

    def _close(self) -> None:
        self._live = self._usage = None

    def _check_usable(self, context: Context, what: str = "") -> None:
        self._handle  # noqa: B018  (raises if released)
        if context is not self._context:
            cure = "make everything with the same device= or context=, or copy through the host"
            if "pyopencl" in sys.modules:
                cure += ". To make memory in PyOpenCL's context, work inside `with cl.interop.from_pyopencl(queue):`"
            raise ValueError(
                f"{what or 'this ' + type(self).__name__} belongs to another context ({self._context!r}) than the "
                f"command ({context!r}): {cure}"
            )


class Memory(Argument):
    """Device memory with a NumPy shape and dtype.

    Every command takes `queue=` and `after=`. Where there is a `region=`, it is made of slices and integers
    in NumPy's order, such as `np.s_[10:20, 5:8]`.
    """

    def _setup(
        self,
        context: Context,
        handle: core.Handle,
        usage: core.Usage,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
    ) -> None:
        self._context, self._live, self._usage, self._shape = context, handle, usage, shape
        self._dtype, self._type_key = dtype, dtype if self._type_key is None else self._type_key
        context._adopt(self)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array that `read()` returns."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the array that `read()` returns."""
        return self._dtype

    @property
    def nbytes(self) -> int:
        """The size of the array that `read()` returns, in bytes."""
        return math.prod(self._shape) * self._dtype.itemsize

    def read(
        self,
        out: HostArray | None = None,
        *,
        region: Region = None,
        queue: Queue | None = None,
        after: After = None,
    ) -> HostArray:
        """Copy to a new NumPy array, or into `out`, and return that once the data has arrived."""
        chosen, events = self._order(queue, after)
        part = _regions.box(self._shape, region)
        direct = out is not None and self._check_out(out, part)
        host = out if out is not None and direct else np.empty(part.shape, self._dtype)
        self._move_and_wait(host, part, False, chosen, events)
        self._raise_kernel_errors()
        if out is None or direct:
            return host
        _values.assign(out, host.reshape(out.shape))
        return out

    def read_async(
        self, out: HostArray, *, region: Region = None, queue: Queue | None = None, after: After = None
    ) -> Event:
        """Start copying into `out`, which must be C-contiguous, and is kept alive until the event is done."""
        part = _regions.box(self._shape, region)
        if not self._check_out(out, part):
            raise ValueError(
                f"read_async needs an `out` that is C-contiguous and exactly of dtype {self._dtype}: "
                "use read(out), which takes any"
            )
        self._raise_kernel_errors()
        return self._start(out, part, False, *self._order(queue, after))

    @replayed
    def write(
        self, array: Any, *, region: Region = None, queue: Queue | None = None, after: After = None
    ) -> None:
        """Copy from an array of the same dtype, or from a list, and return once the data has arrived."""
        part = _regions.box(self._shape, region)
        self._move_and_wait(self._source(array, part), part, True, *self._order(queue, after))

    @replayed
    def write_async(
        self, array: Any, *, region: Region = None, queue: Queue | None = None, after: After = None
    ) -> Event:
        """Start copying from `array`, which is kept alive, and must stay unchanged, until the event is done."""
        part = _regions.box(self._shape, region)
        return self._start(self._source(array, part), part, True, *self._order(queue, after))

    @contextlib.contextmanager
    def map(
        self, *, readonly: bool = False, queue: Queue | None = None, after: After = None
    ) -> Iterator[HostArray]:
        """A NumPy array of the contents for the length of a `with`, during which no command may use them.

        Host-pointer buffers and SVM map in place. Otherwise the array is a copy, written back at the end.
        """
        chosen, events = self._order(queue, after)
        usage = self._usage or core.Usage()
        with self._mapping(readonly, chosen, events) as host:
            self._raise_kernel_errors()
            view = host.view()
            view.flags.writeable = not readonly
            usage.withhold(1, _MAPPED)
            try:
                yield view
            finally:
                usage.withhold(-1, _MAPPED)
                view.flags.writeable = False  # A later write would be lost, or would race.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError(f"a {type(self).__name__} cannot become a NumPy array without a copy: use map()")
        return np.asarray(self.read(), dtype)

    def __repr__(self) -> str:
        state = "" if self._live else ", released"
        return f"<claret.{type(self).__name__} {self._shape} {self._dtype} on {self._context._device_names()}{state}>"

    def _raise_kernel_errors(self) -> None:
        """Kernels written in Python report errors through device memory. No result is handed out unchecked."""
        if (check := self._context._read_check) is not None:
            check()

    def _move(self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]) -> Event:
        """Enqueue a copy between a non-empty part and contiguous host memory."""
        raise NotImplementedError

    def _transfer_command(
        self,
        queue: Queue,
        function: str,
        arguments: tuple[object, ...],
        write: bool,
        after: tuple[Event, ...],
        nbytes: int,
    ) -> Event:
        use: dict[str, Any] = {"writes" if write else "reads": (self,), "name": "write" if write else "read"}
        return queue._command(function, *arguments, after=after, nbytes=nbytes, **use)

    def _start(
        self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        self._check_usable(queue._context)
        if not host.size:
            return queue._no_work(after)
        try:
            event = self._move(host, part, write, queue, after)
        except BaseException:
            queue._keep_for_pending(host)
            raise
        event._keep(host)
        return event

    def _move_and_wait(
        self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> None:
        self._prepare_to_block(write, queue, after)
        self._start(host, part, write, queue, after).wait()

    def _prepare_to_block(self, write: bool, queue: Queue, after: tuple[Event, ...]) -> None:
        if not write and not queue._idle and queue._context._quirks.reads_block:
            queue._wait_for_dependencies(self, write, after)

    @contextlib.contextmanager
    def _mapping(self, readonly: bool, queue: Queue, after: tuple[Event, ...]) -> Iterator[HostArray]:
        host = self.read(queue=queue, after=after)
        try:
            yield host
        finally:
            if not readonly and self._live is not None:
                self.write(host, queue=queue)

    def _order(self, queue: Queue | None, after: After) -> tuple[Queue, tuple[Event, ...]]:
        if self._live is None:
            self._check_usable(self._context)
        return self._context._current_queue() if queue is None else checked_queue(queue), as_events(after)

    def _check_out(self, out: HostArray, part: Box) -> bool:
        """Whether the driver can write straight into it."""
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not {_values.describe(out)}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        self._check_fit(out.dtype, out.shape, part, "out")
        return out.flags.c_contiguous and out.dtype == self._dtype

    def _source(self, data: Any, part: Box) -> HostArray:
        if isinstance(data, list | tuple | int | float | complex):
            data = _values.convert_list(data, self._dtype, f"this {type(self).__name__}")
        array = _values.as_array(data)
        self._check_fit(array.dtype, array.shape, part, "the array")
        return _values.contiguous(array, self._dtype)

    def _check_fit(self, dtype: np.dtype[Any], shape: tuple[int, ...], part: Box, what: str) -> None:
        if dtype != self._dtype and not _values.same_fields(dtype, self._dtype):
            raise TypeError(
                f"{what} is {dtype}, but this {type(self).__name__} holds {self._dtype}: "
                "convert with .astype(), or reinterpret with .view()"
            )
        either_flat = min(len(shape), len(part.shape)) <= 1
        if shape != part.shape and not (either_flat and math.prod(shape) == math.prod(part.shape)):
            whose = f"this {type(self).__name__}" if part.shape == self._shape else "the region"
            raise ValueError(f"{what} has shape {shape}, but {whose} has shape {part.shape}")
