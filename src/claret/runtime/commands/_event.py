"""Events: the progress of a command."""

from __future__ import annotations

import contextlib
import enum
import functools
import math
import threading
import time
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self

from claret._native import core
from claret._registry import constants as c
from claret.errors import Error, ReleasedError, UnsupportedError, _from_code
from claret.loader._exported import exported
from claret.runtime.base import _callbacks
from claret.runtime.base._queries import query
from claret.runtime.base._resource import Resource
from claret.runtime.commands._context import Context, Foreign, resolve_context
from claret.runtime.devices._device import Device


class EventStatus(enum.IntEnum):
    """How far a command has come. The values fall as it advances."""

    QUEUED = c.CL_QUEUED
    SUBMITTED = c.CL_SUBMITTED
    RUNNING = c.CL_RUNNING
    COMPLETE = c.CL_COMPLETE
    FAILED = -1


class EventTimes(NamedTuple):
    """When a command passed each stage, in nanoseconds on the device's clock."""

    queued: int
    submitted: int
    started: int
    ended: int


class Event(core.EventBase):
    """A command that was enqueued. It can be waited for, awaited, and given to `after=`."""

    __slots__ = ()
    __reduce__ = Resource.__reduce__

    def __init__(self) -> None:
        raise TypeError("an Event comes from a command; cl.UserEvent() makes one that the host completes")

    @staticmethod
    def from_int_ptr(int_ptr: int, /, *, retain: bool = True) -> Event:
        """Another library's event. With `retain=False`, the caller's reference is taken over."""
        foreign, event = Foreign(int_ptr, "clGetEventInfo", "Event"), Event.__new__(Event)
        event._own(foreign.context, foreign.take(retain, "Event"))
        if event._poll(False) > 0:
            _expect_failures(foreign.context)
            if queue := event.info("CL_EVENT_COMMAND_QUEUE"):
                foreign.api.clFlush(queue)
        return event

    @property
    def int_ptr(self) -> int:
        """The handle as an integer, for `claret.raw` and other libraries. It stays owned by this object."""
        # Whoever waits for it there cannot flush its queue here.
        self._check()._poll(True)
        return exported(self, self._as_parameter_)

    @property
    def context(self) -> Context:
        """The context that it belongs to."""
        context: Context = self._context
        return context

    @property
    def status(self) -> EventStatus:
        """How far the command has come. `wait()` raises the error of one that failed."""
        return EventStatus(max(self._check()._poll(True), -1))

    @property
    def done(self) -> bool:
        """Whether the command has completed or failed."""
        return self._check()._poll(True) <= 0

    if TYPE_CHECKING:

        def wait(self, timeout: float | None = None) -> None:
            """Block until the command is done. Raises its error if it failed, or `TimeoutError` after `timeout` s."""

    def _wait_and_tidy(self, timeout: float | None) -> None:
        self._check()
        status = self._wait(math.inf if timeout is None else _checked_timeout(timeout))
        if status > 0:
            raise TimeoutError(f"the command is still {EventStatus(status).name.lower()} after {timeout:g} s")
        _callbacks.release_finished()
        if status:
            self._raise_failure(status)

    @property
    def times(self) -> EventTimes:
        """The profiling times. Waits for the command, whose queue must have been profiling."""
        if self._untimed:
            advice = (
                "Only commands on a profiling queue are timed: run this one inside `with cl.profile():`, "
                "or on a cl.Queue(device, profiling=True)."
            )
            raise _from_code(c.CL_PROFILING_INFO_NOT_AVAILABLE, "clGetEventProfilingInfo", advice=advice)
        self.wait()
        ask = functools.partial(query, self.context._api, "clGetEventProfilingInfo", (self,))
        times = [ask(f"CL_PROFILING_COMMAND_{stage}") for stage in ("QUEUED", "SUBMIT", "START", "END")]
        device = self._queue._device if self._queue else self.context.devices[0]
        prefix = self.context._quirks.timed_in_ticks
        if prefix and device.name.startswith(prefix) and device.type & c.CL_DEVICE_TYPE_GPU:
            times = [ticks * 1000 // 24 for ticks in times]
        return EventTimes(*times)

    @property
    def duration(self) -> float:
        """Seconds that the command ran on the device. Waits for it; see `times`."""
        times = self.times
        return (times.ended - times.started) * 1e-9

    def add_done_callback(self, callback: Callable[[Self], object]) -> None:
        """Call `callback(event)` once the command has completed or failed, on Claret's callback thread."""
        call = functools.partial(_callbacks.checked(callback), self)
        if self.done:
            _callbacks.call_soon(call)
            return
        token = _callbacks.expect(call, self)
        try:
            self.context._call("clSetEventCallback", self, c.CL_COMPLETE, core.ON_EVENT, token)
        except Error:
            _callbacks.forget(token)
            raise

    def __await__(self) -> Generator[Any, None, None]:
        import asyncio

        if not self.done:
            loop = asyncio.get_running_loop()
            finished = asyncio.Event()

            def wake(_: Event) -> None:
                with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                    loop.call_soon_threadsafe(finished.set)

            self.add_done_callback(wake)
            yield from finished.wait().__await__()
        self.wait()

    def info(self, name: str | int) -> Any:
        """The answer to any `clGetEventInfo` query, by name or number."""
        return query(self.context._api, "clGetEventInfo", (self._check(),), name)

    def release(self) -> None:
        """Give the event up. Its command goes on."""
        self._disown()

    def __repr__(self) -> str:
        try:
            state = self.status.name.lower()
        except Error:
            state = "released"
        return f"<claret.{type(self).__name__} {state}>"

    def _check(self) -> Self:
        if self._released:
            raise ReleasedError("this Event was released")
        return self

    def _retained(self) -> Event:
        """A second reference, which outlives `release()` and does not keep the queue alive."""
        self.context._api.clRetainEvent(self)
        other = Event.__new__(Event)
        other._own(self._context, self._as_parameter_)
        return other

    def _keep(self, thing: object) -> None:
        _callbacks.keep_until(self, thing)

    def _wait_for_transfer(self, host: object) -> None:
        try:
            self.wait()
        except BaseException:
            self._keep(host)  # Ctrl-C ends the wait, not the transfer.
            raise

    def _raise_failure(self, status: int) -> NoReturn:
        # PoCL's status for a command that was abandoned is a plain -1, which as a code means something else.
        code = c.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST if status == -1 else status
        raise self.context._failure(code, "clWaitForEvents")


core.set_event_class(Event, _callbacks.kept)


class UserEvent(Event):
    """An event that the host completes, to hold back the commands that have it in `after=`."""

    __slots__ = ("_setting",)

    def __init__(self, device: Device | str | None = None, *, context: Context | None = None) -> None:
        context = resolve_context(device, context)
        self._own(context, context._call("clCreateUserEvent", context._handle))
        self._setting = threading.RLock()
        if context._quirks.starts_abandoned_commands:
            latch = Event.__new__(Event)
            latch._own(context, context._call("clCreateUserEvent", context._handle))
            self._latches = [latch]

    @property
    def int_ptr(self) -> int:
        """The handle as an integer, for `claret.raw` and other libraries. It stays owned by this object."""
        # Whoever gets it may set it, unseen.
        _expect_failures(self.context)
        with self._setting:
            self._drop_latch(complete=True)
        return super().int_ptr

    def complete(self) -> None:
        """Let the commands that wait for it run."""
        self._set(c.CL_COMPLETE)

    def fail(self) -> None:
        """Abandon the commands that wait for it. Waiting for them raises."""
        self._set(c.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)

    def _set(self, status: int) -> None:
        with self._setting:
            if self.done:
                raise ValueError("this UserEvent has already been completed or failed")
            context = self.context
            if status == c.CL_COMPLETE:
                context._call("clSetUserEventStatus", self, status)
                self._drop_latch(complete=True)
            elif context._holds_gated or context._joins_gated:
                # The workarounds would miss a command that another thread enqueues meanwhile.
                context._between_commands(lambda: self._abandon(status))
            else:
                self._abandon(status)
            self._poll(False)

    def _abandon(self, status: int) -> None:
        context = self.context
        _expect_failures(context)
        if self._holds_out_of_order and context._quirks.abandons_only_in_order:
            raise UnsupportedError(
                f"{context.platform.name} crashes if commands of an out-of-order queue are abandoned",
                advice="This event is still unset: complete() it, or put them on an ordinary queue.",
            )
        context._call("clSetUserEventStatus", self, status)
        self._drop_latch(complete=False)

    def _drop_latch(self, complete: bool) -> None:
        for latch in self._latches or ():
            if complete:
                self.context._call("clSetUserEventStatus", latch, c.CL_COMPLETE)
            latch.release()
        self._latches = None


def _expect_failures(context: Context) -> None:
    context._may_abandon = True


def _checked_timeout(timeout: float) -> float:
    if not timeout >= 0:
        raise ValueError(f"timeout must be None or a number of seconds from 0 up, not {timeout!r}")
    return timeout


After = Event | Iterable[Event] | None


def as_events(events: After, parameter: str = "after=") -> tuple[Event, ...]:
    if events is None:
        return ()
    listed = tuple(events) if isinstance(events, Iterable) else (events,)
    for event in listed:
        if not isinstance(event, Event):
            cure = ": wrap it with cl.Event.from_int_ptr(event.int_ptr)" if hasattr(event, "int_ptr") else ""
            kind = "another library's Event" if type(event).__name__ == "Event" else type(event).__name__
            raise TypeError(f"{parameter} takes claret Events, not {kind}{cure}")
        event._check()
    return listed


def wait(events: Event | Iterable[Event], timeout: float | None = None) -> None:
    """Block until all the events, of any contexts, are done. `timeout` is for all of them together."""
    listed = as_events(events, "wait()")
    deadline = time.monotonic() + (math.inf if timeout is None else _checked_timeout(timeout))
    for event in listed:
        event._poll(True)
    for event in listed:
        if event._wait(max(deadline - time.monotonic(), 0)) > 0:
            left = sum(not event.done for event in listed)
            raise TimeoutError(f"{left} of {len(listed)} events are not done after {timeout:g} s")
    for event in listed:
        event.wait()
