"""Memory that was dropped while the device was busy, on a driver whose release would wait for it."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING

from claret._native import core
from claret.errors import Error
from claret.runtime.base import _callbacks

if TYPE_CHECKING:
    from claret.runtime.commands._event import Event
    from claret.runtime.commands._queue import Queue

_MOST_HANDLES = 1024


class DeferredFrees:
    """Frees it when the context is next idle, or when an allocation finds too much of it."""

    def __init__(self, queues: weakref.WeakSet[Queue], most_bytes: int) -> None:
        self._queues, self._most_bytes = queues, most_bytes
        self._handles: list[core.Handle] = []
        self._nbytes = 0
        self._markers: list[Event] = []

    def add(self, handle: core.Handle, nbytes: int) -> None:
        if self._busy_queues():
            self._handles.append(handle)
            self._nbytes += nbytes
            _callbacks.repeat(self._free_if_idle)

    @property
    def is_full(self) -> bool:
        return self._nbytes > self._most_bytes or len(self._handles) > _MOST_HANDLES

    def clear(self) -> None:
        self._handles, self._nbytes, self._markers = [], 0, []

    def _busy_queues(self) -> list[Queue]:
        return [queue for queue in list(self._queues) if queue._live and queue._busy]

    def _free_if_idle(self) -> bool:
        """Returns whether it is done."""
        try:
            if all(marker.done for marker in self._markers):
                self._markers = [queue.marker() for queue in self._busy_queues()] if self._handles else []
        except Error:
            self._markers = []
        if not self._markers:
            self.clear()
        return not self._handles
