"""Recording builds, transfers and kernels."""

from __future__ import annotations

import contextlib
import os
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from claret._native import core
from claret.errors import Error
from claret.runtime.base._pressure import format_bytes
from claret.runtime.base._tables import Rows, as_html, as_text
from claret.runtime.commands._event import Event
from claret.runtime.commands._queue import Queue

_lock = threading.RLock()
_active: list[Profile] = []
_timed_queues: weakref.WeakSet[Queue] = weakref.WeakSet()


class ProfileRecord(NamedTuple):
    """One build, transfer, kernel or routine of the host."""

    kind: str
    """`"build"`, `"transfer"`, `"kernel"`, or `"host"` for one of NumPy's routines that worked on arrays."""
    name: str
    device: str
    """The device's name, or `"host"`."""
    track: int
    """Which of the queues and host threads it ran on, from 1."""
    start: float
    """Seconds since the profile began."""
    duration: float
    """Seconds."""
    nbytes: int


class Profile:
    """What ran, in all threads, inside a `with cl.profile()`. `print()` it for a table."""

    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._records: list[ProfileRecord] = []
        self._pending: list[tuple[Event, ProfileRecord]] = []
        self._tracks: dict[object, int] = {}
        self._clock_offsets: dict[object, float] = {}
        self._collect_at = 1024

    @property
    def records(self) -> list[ProfileRecord]:
        """All that was recorded, by start. Waits for commands that are still running."""
        for event, _ in self._pending.copy():
            event._wait(float("inf"))
        self._collect()
        return sorted(self._records, key=lambda record: record.start)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a trace in Chrome's JSON format, which Perfetto opens."""
        import json

        records = self.records
        tracks = {record.track: record.device for record in records}
        events: list[dict[str, Any]] = [
            {"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": device}}
            for track, device in tracks.items()
        ]
        for kind, name, _, track, start, duration, nbytes in records:
            where = {"pid": 1, "tid": track, "ts": start * 1e6, "dur": duration * 1e6}
            events.append({"ph": "X", "cat": kind, "name": name, **where, "args": {"bytes": nbytes}})
        with open(path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": events, "otherData": {"format": "claret-trace", "version": 1}}, file)

    def __str__(self) -> str:
        return as_text(self._rows(), "<<>>>>")

    def _repr_html_(self) -> str:
        return as_html(self._rows(), "<<>>>>")

    def _rows(self) -> Rows:
        groups = defaultdict(list)
        for record in self.records:
            groups[record.kind, record.name].append(record)
        rows = [("kind", "name", "calls", "total ms", "mean ms", "bytes")]
        for (kind, name), group in sorted(groups.items(), key=lambda item: -sum(r.duration for r in item[1])):
            total, nbytes = 1e3 * sum(r.duration for r in group), sum(r.nbytes for r in group)
            figures = str(len(group)), f"{total:.3f}", f"{total / len(group):.3f}"
            rows.append((kind, name, *figures, format_bytes(nbytes) if nbytes else ""))
        return rows

    def _record(
        self, kind: str, name: str, device: str, source: object, start: float, nbytes: int
    ) -> ProfileRecord:
        track = self._tracks.setdefault(source, len(self._tracks) + 1)
        return ProfileRecord(kind, name, device, track, start - self._began, 0.0, nbytes)

    def _collect(self) -> None:
        """Turn finished commands into records, so that a long profile does not hold all their events."""
        with _lock:
            pending, self._pending = self._pending, []
            for event, record in pending:
                with contextlib.suppress(Error):  # A command that failed has no times.
                    if not event.done:
                        self._pending.append((event, record))
                        continue
                    times = event.times
                    # A device has a clock of its own. Its first command ties that to the host's.
                    offset = self._clock_offsets.setdefault(record.device, record.start - times.queued * 1e-9)
                    duration = (times.ended - times.started) * 1e-9
                    self._records.append(
                        record._replace(start=times.started * 1e-9 + offset, duration=duration)
                    )
            self._collect_at = 2 * len(self._pending) + 1024


class _Recorder:
    """What the compiled module calls around each command while a profile is active."""

    @staticmethod
    def attach(queue: Queue) -> None:
        _timed_queues.add(queue)
        queue._use_profiling_handle(True)

    @staticmethod
    def record(event: Event, kind: str, name: str, nbytes: int) -> None:
        queue, retained, now = event._queue, event._retained(), time.perf_counter()
        retained._queue = queue
        if queue._shared or not _active:
            queue._use_profiling_handle(False)  # Another library goes on using the handle that it has.
        with _lock:
            for active in _active:
                active._pending.append(
                    (retained, active._record(kind, name, queue.device.name, queue._key, now, nbytes))
                )
                if len(active._pending) >= active._collect_at:
                    active._collect()


@contextlib.contextmanager
def profile() -> Iterator[Profile]:
    """Record the builds, transfers and kernels of a `with` block. Their events have a `duration`."""
    result = Profile()
    with _lock:
        _active.append(result)
        core.set_recorder(_Recorder)
    try:
        yield result
    finally:
        with _lock:
            _active.remove(result)
            if not _active:
                core.set_recorder(None)
        if not _active:
            for queue in list(_timed_queues):
                with contextlib.suppress(Error):
                    queue._use_profiling_handle(False)


@contextlib.contextmanager
def span(kind: str, name: str, nbytes: int = 0) -> Iterator[None]:
    """Record work on the host in the active profiles."""
    start = time.perf_counter()
    try:
        yield
    finally:
        duration, thread = time.perf_counter() - start, ("thread", threading.get_ident())
        for active in _active.copy():
            with _lock:
                active._records.append(
                    active._record(kind, name, "host", thread, start, nbytes)._replace(duration=duration)
                )
