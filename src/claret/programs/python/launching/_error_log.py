"""Errors that kernels find on the device. They are raised by the next read in that context."""

from __future__ import annotations

import threading
import weakref

import numpy as np

from claret.programs.python.analysis._analysis import index_message
from claret.programs.python.common._tree import Require
from claret.programs.python.emission._memory import Site
from claret.runtime.base._capturing import replayed, unrecorded
from claret.runtime.commands._context import Context
from claret.runtime.commands._queue import Queue
from claret.runtime.memory._buffer import Buffer


class ErrorLog:
    """One for each context. Each queue has a buffer of its own, so that queues do not wait for each other."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._buffers: dict[weakref.ref[Queue], Buffer] = {}
        self._sites: list[Site | None] = [None]  # 0 means no error.
        self._lock = threading.RLock()

    def register(self, sites: list[Site]) -> int:
        """The number of the first."""
        with self._lock:
            self._sites += sites
            return len(self._sites) - len(sites)

    def buffer_for(self, queue: Queue) -> Buffer:
        key = weakref.ref(queue)
        if key not in self._buffers:
            with unrecorded():
                self._buffers.setdefault(key, Buffer(_no_error(), context=self._context))
        return self._buffers[key]

    @replayed
    def check_at_next_read(self) -> None:
        self._context._read_check = self.check

    @replayed
    def check(self) -> None:
        with self._lock:
            self._context._read_check = None
            try:
                errors = list(filter(None, [self._take(*each) for each in list(self._buffers.items())]))
            except BaseException:
                self._context._read_check = self.check
                raise
        if errors:
            # Kept in this frame, it would form a cycle with its traceback, which holds the caller's arrays.
            raise errors.pop(0)

    def _take(self, key: weakref.ref[Queue], buffer: Buffer) -> Exception | None:
        queue, record = key(), _no_error()
        if queue is None or queue._live is None:
            del self._buffers[key]
            queue = self._context.queue
        elif queue._gated:  # Its kernels may be waiting for this very thread.
            self._context._read_check = self.check
            return None
        buffer._copy_and_wait(record, 0, False, queue, ())
        site = self._sites[record.view(np.int32)[0]]
        if site is None:
            return None
        buffer._upload(_no_error(), 0, queue)
        if isinstance(site, Require):
            return site.error(site.place.describe(site.message))
        return IndexError(index_message(site[0], site[1], record[1], record[2]))


def error_log(context: Context) -> ErrorLog:
    return context._kept("kernel errors", lambda: ErrorLog(context))


def _no_error() -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    """A site, an index and a length."""
    return np.zeros(3, np.int64)
