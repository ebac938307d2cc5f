"""Command queues."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import os
import weakref
from collections import deque
from typing import Any

from claret._native import core
from claret._registry import constants as c
from claret.errors import Error, UnsupportedError
from claret.runtime.base import _callbacks, _scope
from claret.runtime.base._resource import Resource
from claret.runtime.commands._context import Context, Foreign, keys, resolve_context
from claret.runtime.commands._event import After, Event, UserEvent, as_events
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device

# A checkpoint comes every 1,024 commands or 128 MiB allocated; the host stays this many ahead at most.
_CHECKPOINTS_AHEAD = 8


class Queue(core.QueueBase, Resource, _scope.Scoped):
    """Runs commands on one device. `with queue:` makes it current.

    `device` defaults to the current one, or to the first of `context`. With `profiling`, events have times.
    With `out_of_order`, nothing but `after=` and barriers orders its commands among themselves.
    """

    _INFO_FUNCTION = "clGetCommandQueueInfo"
    _is_foreign = False  # Another library made it.

    def __init__(
        self,
        device: Device | str | None = None,
        *,
        context: Context | None = None,
        profiling: bool = False,
        out_of_order: bool = False,
    ) -> None:
        if isinstance(device, Context):
            raise TypeError("the first argument is a device: write cl.Queue(context=context)")
        named = device is not None or context is None
        context = resolve_context(device, context)
        device = _selection.device(device) if named else context.devices[0]
        properties = c.CL_QUEUE_PROFILING_ENABLE if profiling else 0
        if out_of_order:
            properties |= c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
            if not device.queue_properties & c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE:
                raise UnsupportedError(
                    f"{device.name} lacks out-of-order queues", advice="Use several ordinary queues."
                )
        self._take(context, device, create_queue(context, device, properties), properties)

    def _take(self, context: Context, device: Device, handle: core.Handle, properties: int) -> None:
        quirks = context._quirks
        self._bind(
            context,
            device,
            context._targets[device],
            out_of_order=bool(properties & c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
            synchronous=wants_synchronous(),
            shares_cores=device._kind.runs_on_host,
            flush_runs_commands=quirks.flush_runs_commands,
            needs_flushing=not (quirks.starts_unflushed or quirks.flush_runs_commands),
            needs_watching=not (quirks.status_shows_faults or quirks.flush_runs_commands),
            works_while_waiting=quirks.works_while_waiting,
        )
        self._properties, self._key = properties, next(keys)
        self._checkpoints: deque[Event] = deque()
        self._other_handle: core.Handle | None = None
        self._timed = self.profiling
        self._live = handle
        context._adopt(self)
        context._queues.add(self)

    @classmethod
    def from_int_ptr(cls, int_ptr: int, /, *, retain: bool = True) -> Queue:
        """Another library's queue. With `retain=False`, the caller's reference is taken over."""
        foreign, queue = Foreign(int_ptr, cls._INFO_FUNCTION, "Queue"), cls.__new__(cls)
        device, properties = Device._wrap(foreign.api, foreign.info("device")), foreign.info("properties")
        handle = _own(foreign.context, foreign.take(retain, "CommandQueue"), properties)
        queue._take(foreign.context, device, handle, properties)
        queue._shared = queue._is_foreign = True
        return queue

    @property
    def int_ptr(self) -> int:
        """The handle as an integer, for `claret.raw` and other libraries. It stays owned by this object."""
        self._shared = True
        self._mark_pending()
        self._use_profiling_handle(False)
        return super().int_ptr

    @property
    def context(self) -> Context:
        """The context that it belongs to."""
        context: Context = self._context
        return context

    @property
    def device(self) -> Device:
        """The device that runs its commands."""
        device: Device = self._device
        return device

    @property
    def profiling(self) -> bool:
        """Whether it was made to time its commands."""
        return bool(self._properties & c.CL_QUEUE_PROFILING_ENABLE)

    @property
    def out_of_order(self) -> bool:
        """Whether its commands may overtake each other."""
        return self._out_of_order

    def marker(self, *, after: After = None) -> Event:
        """An event that is done when those in `after` are; with none, when all commands so far are."""
        return self._mark("Marker", as_events(after))

    def barrier(self, *, after: After = None) -> Event:
        """A marker that also holds back all later commands of this queue."""
        return self._mark("Barrier", as_events(after))

    def flush(self) -> None:
        """Start the commands so far, without waiting for them."""
        self._handle  # noqa: B018  (raises if released)
        self._flush()

    def finish(self, timeout: float | None = None) -> None:
        """Block until all commands so far are done. Raises `TimeoutError` after `timeout` seconds."""
        # clFinish ignores Ctrl-C, spins on NVIDIA, and can return early on rusticl.
        self.marker().wait(timeout)

    def release(self) -> None:
        """Free the queue. Commands already enqueued still finish."""
        if self.context._default_queues.get(self._device) is self:
            raise ValueError("a default queue is shared, so it cannot be released: use cl.Queue(device)")
        self._close()

    def _close(self) -> None:
        with contextlib.suppress(Error):
            self._mark_pending()
        if self._live is not None and self._busy:
            # Releasing a busy queue blocks on some drivers.
            with contextlib.suppress(Error):
                marker = self.marker()
                if marker._poll(True) > 0:
                    _callbacks.keep_until(marker._retained(), (self._live, self._other_handle))
        self._live = self._other_handle = None
        self._checkpoints.clear()

    def __del__(self) -> None:
        if self._live is not None and not _callbacks.stopped():
            self._close()

    def __repr__(self) -> str:
        traits = [", profiling"] * self.profiling + [", out of order"] * self.out_of_order
        return f"<claret.Queue on {self.device.name}{''.join(traits)}{'' if self._live else ', released'}>"

    def _scope_device(self) -> Device:
        return self.device

    def _command(
        self,
        function: str,
        *arguments: object,
        reads: tuple[core.ArgumentBase, ...] = (),
        writes: tuple[core.ArgumentBase, ...] = (),
        after: tuple[Event, ...] = (),
        name: str,
        nbytes: int = 0,
        results: list[Any] | None = None,
    ) -> Event:
        """Call an enqueueing function with the `arguments` that stand between its queue and its wait list."""

        def enqueue(queue: core.Handle, *order: int | None) -> None:
            result = self.context._call(function, queue, *arguments, *order)
            if results is not None:
                results.append(result)

        event: Event = self._submit(enqueue, reads, writes, after, "transfer", name, nbytes)
        return event

    def _copy(
        self, function: str, given: tuple[Any, ...], source: Any, to: Any, after: tuple[Event, ...], size: int
    ) -> Event:
        use: dict[str, Any] = {"reads": (source,), "writes": (to,)}
        return self._command(function, *given, **use, after=after, name="copy", nbytes=size)

    def _no_work(self, after: tuple[Event, ...]) -> Event:
        """The event of a command that has nothing to do."""
        if not self._out_of_order or after:
            return self.marker(after=after)
        done = UserEvent(context=self._context)  # A marker would wait for all other commands.
        done.complete()
        return done

    def _mark(self, kind: str, after: tuple[Event, ...]) -> Event:
        event: Event = self._submit(functools.partial(self._enqueue_mark, kind), (), (), after, None, kind, 0)
        event._ends_queue = not after
        return event

    def _enqueue_mark(
        self, kind: str, queue: core.Handle, count: int, waits: object, event: int | None
    ) -> None:
        call = self.context._call
        if self._device.version >= (1, 2):
            call(f"clEnqueue{kind}WithWaitList", queue, count, waits, event)
            return
        if count:
            call("clEnqueueWaitForEvents", queue, count, waits)
        elif kind == "Barrier":
            call("clEnqueueBarrier", queue)
        if event:
            call("clEnqueueMarker", queue, event)

    def _wait_for_dependencies(
        self, memory: core.ArgumentBase, write: bool, after: tuple[Event, ...]
    ) -> None:
        """Wait here, where Ctrl-C works, for all that a transfer of this memory would wait for."""
        reads, writes = ((), (memory,)) if write else ((memory,), ())
        self._submit(
            functools.partial(self._enqueue_mark, "Marker"), reads, writes, after, None, "wait", 0
        ).wait()

    def _keep_for_pending(self, thing: object) -> None:
        """After a failure part-way, keep host memory alive for the commands that did get enqueued."""
        with contextlib.suppress(Error):
            self.marker()._keep(thing)

    def _drain(self, seconds: float) -> None:
        if self._live is not None and not self._idle and not self._gated:
            with contextlib.suppress(Error):
                self.marker()._wait(seconds)

    def _flush_later(self) -> None:
        """Start the last commands of a burst, in case the host now turns to other work."""
        reference = weakref.ref(self)

        def flush() -> bool:
            if (queue := reference()) is not None:
                queue._flush_is_due = False
                with contextlib.suppress(Error):  # The next wait raises it.
                    queue._flush()
            return True

        self._flush_is_due = True
        _callbacks.repeat(flush)

    def _checkpoint(self, event: Event) -> None:
        """Keep the host from running so far ahead that waiting commands fill the memory."""
        self._flush()
        self._checkpoints.append(event._retained())
        if len(self._checkpoints) > _CHECKPOINTS_AHEAD:
            oldest = self._checkpoints.popleft()
            if not self._gated:
                # Another library may hold a shared queue back with a user event of its own.
                oldest._wait(1 if self._shared else math.inf)

    def _use_profiling_handle(self, wanted: bool) -> None:
        """Profiling is fixed when a queue is made, so switch to or from a second handle that has it, in order."""
        if self.profiling or self._timed == wanted or self._live is None:
            return
        other = self._other_handle or create_queue(
            self.context, self.device, self._properties | c.CL_QUEUE_PROFILING_ENABLE
        )

        def enter(old: core.Handle, count: int, waits: int | None, event: int) -> None:
            self._enqueue_mark("Barrier", other, count, waits, event)
            self._live, self._other_handle, self._timed = other, old, wanted

        def swap() -> None:
            if self._timed != wanted:
                marker = self.marker()
                self._flush()
                self._submit(enter, (), (), (marker,), None, "swap", 0)

        self.context._between_commands(swap)


Context._queue_class = Queue


def create_queue(context: Context, device: Device, properties: int) -> core.Handle:
    if device.version >= (2, 0) and context._api.address("clCreateCommandQueueWithProperties"):
        listed = (ctypes.c_uint64 * 3)(c.CL_QUEUE_PROPERTIES, properties) if properties else None
        pointer = context._call("clCreateCommandQueueWithProperties", context._handle, device.int_ptr, listed)
    else:
        pointer = context._call("clCreateCommandQueue", context._handle, device.int_ptr, properties)
    return _own(context, pointer, properties)


def _own(context: Context, pointer: int, properties: int) -> core.Handle:
    stays = (
        properties & c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and context._quirks.hangs_freeing_out_of_order
    )
    return context._own(pointer, None if stays else "clReleaseCommandQueue")


def checked_queue(queue: object) -> Queue:
    if not isinstance(queue, Queue):
        cure = ": convert PyOpenCL's with cl.interop.from_pyopencl" if hasattr(queue, "int_ptr") else ""
        raise TypeError(f"queue= takes a claret.Queue, not {type(queue).__name__}{cure}")
    return queue


def wants_synchronous() -> bool:
    return os.environ.get("CLARET_SYNC", "") not in ("", "0")
