"""Ordering commands with those of another library, which Claret cannot see.

A context knows the queues that the other library uses. A command on shared memory waits for a marker in each
of them, and a barrier then makes each of them wait for the command. Where the memory may be used on other queues
too, the host waits for the command.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

from claret.runtime.base._queries import query
from claret.runtime.commands._context import Context, Foreign
from claret.runtime.commands._event import Event
from claret.runtime.commands._queue import Queue
from claret.runtime.memory._memory import Memory

_QUEUES_ALWAYS_KEPT = 8
_MARKER_SECONDS = 2
"""A marker may be behind long work, and on NVIDIA's driver even behind that of another queue."""


class Sharing:
    """Called by the compiled module around each command on one piece of shared memory."""

    def __init__(self) -> None:
        self.kept: dict[int, object] = {}
        """The other library's objects that own the memory."""
        self.event_lists: dict[int, EventList] = {}
        self.may_be_on_any_queue = False
        self._markers: list[Event] = []

    def before(self, queue: Queue, waits: list[Event] | None) -> list[Event] | None:
        events = [event for theirs in list(self.event_lists.values()) for event in theirs.scan(queue.context)]
        self._markers = [other.marker() for other in _others(queue)]
        # The same memory may be wrapped twice, and then neither wrapper knows the other's commands.
        events += [*self._markers, *(event for event in _pending(queue.context) if event._queue is not queue)]
        return [*(waits or ()), *events] if events else waits

    def after(self, event: Event) -> None:
        queue = event._queue
        _announce(queue.context, [event])
        for theirs in list(self.event_lists.values()):
            theirs.add(event)
        if self.kept:
            event._keep(list(self.kept.values()))
        if self.may_be_on_any_queue and not queue._is_foreign:
            queue._after_command = functools.partial(wait_if_possible, [event], self._markers)
        self._markers = []


class EventList:
    """A list in which the other library keeps the events that its next command on some memory waits for."""

    def __init__(self, events: list[Any], from_int_ptr: Callable[[int], Any]) -> None:
        self._events, self._from_int_ptr = events, from_int_ptr
        self._ours: Any = None

    def scan(self, context: Context) -> Iterator[Event]:
        """Make the queues of its pending events known, and give those that have no queue."""
        for event in [event for event in self._events if event is not self._ours]:
            ask = functools.partial(query, context._api, "clGetEventInfo", (event.int_ptr,))
            if ask("command_execution_status") <= 0:
                self._events[:] = [other for other in self._events if other is not event]
            elif not (address := ask("command_queue")):
                yield Event.from_int_ptr(event.int_ptr)
            elif address not in _known(context):
                share_queue(address)

    def add(self, event: Event) -> None:
        """It replaces our previous one, for which it has waited."""
        previous, self._ours = self._ours, self._from_int_ptr(event.int_ptr)
        self._events[:] = [*(other for other in self._events if other is not previous), self._ours]


def share(memory: Memory, *, queues_are_known: bool) -> Sharing:
    """From now on, order the memory's commands with the known queues of its context, or else wait for them."""
    usage, context = memory._usage, memory.context
    memory._check_usable(context)
    assert usage is not None
    sharing: Sharing = usage.shared(Sharing)
    pending = [event for event in usage.events() if event._poll(False) > 0]
    markers = [other.marker() for other in _others(context.queue)] if pending else []
    context._between_commands(lambda: _announce(context, pending))
    if not queues_are_known:
        sharing.may_be_on_any_queue = context.queue._shared = True  # Its launches need events to wait for.
        wait_if_possible(pending, markers)
    return sharing


def share_queue(queue: Any) -> Queue:
    """Make a queue known to its context. It is a `Queue`, a handle, or an object with an `int_ptr`."""
    address = getattr(queue, "int_ptr", queue)
    if not isinstance(address, int):
        raise TypeError(f"queue= takes a Queue, or another library's queue or its handle, not {queue!r}")
    context = (
        queue.context if isinstance(queue, Queue) else Foreign(address, Queue._INFO_FUNCTION, "Queue").context
    )
    known = _known(context)
    if address not in known or known[address]._live is None:
        _forget_unused(known)
        known[address] = new = queue if isinstance(queue, Queue) else Queue.from_int_ptr(address)
        if pending := _pending(context):
            new._mark("Barrier", tuple(pending))
    return known[address]


def wait_if_possible(events: list[Event], markers: list[Event]) -> None:
    """Wait, unless the events may depend on something that only this thread can do, such as setting a user event."""
    events = [event for event in events if not event._queue._gated]
    if events and all(map(_is_reached, markers)):
        for event in events:
            event._wait(math.inf)


def _is_reached(marker: Event) -> bool:
    """While a marker that was given up on is pending, no time is spent on others."""
    overdue = marker._queue.context._kept("overdue marker", list[Event])
    overdue[:] = [earlier for earlier in overdue if earlier._poll(False) > 0]
    if not overdue and marker._wait(_MARKER_SECONDS) > 0:
        overdue.append(marker)
    return not overdue


def _announce(context: Context, events: list[Event]) -> None:
    """Have the known queues, and those that become known, wait for these commands."""
    for event in events:
        for other in _others(event._queue):
            other._mark("Barrier", (event,))
        queue = event._queue
        earlier = [
            e for e in _pending(context) if e._queue is not queue or queue._out_of_order or len(events) > 1
        ]
        context._kept("shared commands", list[Event])[:] = [*earlier, event]


def _pending(context: Context) -> list[Event]:
    commands = context._kept("shared commands", list[Event])
    return [event for event in commands if event._poll(False) > 0]


def _known(context: Context) -> dict[int, Queue]:
    return context._kept("shared queues", dict)


def _others(queue: Queue) -> list[Queue]:
    known = list(_known(queue.context).values())
    return [
        other for other in known if other._live is not None and (other is not queue or other._out_of_order)
    ]


def _forget_unused(known: dict[int, Queue]) -> None:
    for address, queue in list(known.items())[:-_QUEUES_ALWAYS_KEPT]:
        if queue._live is None or (queue.info("reference_count") == 1 and queue.marker()._wait(0.01) <= 0):
            known.pop(address, None)
