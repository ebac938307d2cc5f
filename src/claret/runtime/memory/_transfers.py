"""Transfers that are faster than the driver's own.

A driver copies ordinary memory on one core, which is slower than a bus, so large ones take several threads.
"""

from __future__ import annotations

import contextlib
import functools
import os
from collections import deque
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np

from claret._registry import constants as c
from claret.errors import Error
from claret.runtime.commands._event import Event
from claret.runtime.commands._profile import span
from claret.runtime.commands._queue import Queue
from claret.runtime.memory import _values
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._pinned import byte_interface, is_pinned, pinned_empty
from claret.runtime.memory._values import HostArray

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

SMALLEST = 16 << 20
LARGEST_QUICK_READ = 1 << 14
CHUNK = 4 << 20
THREADS = min(8, os.cpu_count() or 1)
_CHUNKS_A_THREAD = 2


def is_staged(host: HostArray, queue: Queue) -> bool:
    """Whether it goes to or from a discrete GPU through pinned chunks."""
    return host.nbytes >= SMALLEST and queue.device._kind.is_discrete_gpu and not is_pinned(host)


def transfer(
    buffer: Memory, host: HostArray, offset: int, write: bool, queue: Queue, after: tuple[Event, ...]
) -> bool:
    """Move the data and wait for it, unless the driver's own transfer is as fast. Says whether it did."""
    kind, staged = queue.device._kind, is_staged(host, queue)
    if not staged and not (kind.runs_on_host and not kind.is_simulator and THREADS > 1):
        return False
    # The wait comes first, so that Ctrl-C leaves nothing mapped or half sent.
    queue._wait_for_dependencies(buffer, write, after)
    (_stage if staged else _copy_mapped)(buffer, _values.raw_bytes(host), offset, write, queue)
    return True


def read_behind_others(
    buffer: Memory,
    host: HostArray,
    offset: int,
    queue: Queue,
    after: tuple[Event, ...],
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """For a driver whose reads into ordinary memory block. Waiting first would add a second trip to the device."""
    spare: deque[HostArray] = queue._context._kept("memory for quick reads", deque)
    try:
        pinned = spare.pop()
    except IndexError:
        # Here Ctrl-C works, which it might not while pinning.
        queue._wait_for_dependencies(buffer, False, after)
        pinned = _pinned_if_possible(LARGEST_QUICK_READ, queue)
    part = pinned[: host.nbytes]
    event = queue._transfer(buffer, part, offset, False, after, False)
    try:
        meanwhile()
    finally:
        event._wait_for_transfer(part)
    _values.raw_bytes(host)[:] = part
    spare.append(pinned)


def _pinned_if_possible(shape: _values.Shape, queue: Queue) -> HostArray:
    try:
        return pinned_empty(shape, np.uint8, context=queue.context)
    except Error:
        return np.empty(shape, np.uint8)  # Pinned memory is scarce, and only makes a transfer faster.


@functools.cache
def _threads() -> Executor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(8 * THREADS, "claret-transfer")


def _in_parallel(work: Callable[[int, Iterator[int]], None], nbytes: int) -> None:
    """Call `work(thread, starts)` on each thread. They take the starts of the chunks from one iterator."""
    starts = iter(range(0, nbytes, CHUNK))
    futures: list[Future[None]] = []

    def share(thread: int) -> None:
        try:
            work(thread, starts)
        finally:
            deque(starts, 0)  # After a failure, the others find nothing more to do.

    try:
        with contextlib.suppress(RuntimeError):  # At exit there are no new threads, and this one does it all.
            futures.extend(_threads().submit(share, thread) for thread in range(1, THREADS))
        share(0)
    finally:
        failures = [future.exception() for future in futures if not future.cancel()]
    for failure in filter(None, failures):
        raise failure


def _copy_mapped(buffer: Memory, data: HostArray, offset: int, write: bool, queue: Queue) -> None:
    """On a CPU, where mapping costs nothing."""
    handle, pointers = buffer._handle, list[int]()
    arguments = handle, False, c.CL_MAP_WRITE if write else c.CL_MAP_READ, offset, data.size
    reads, writes = ((), (buffer,)) if write else ((buffer,), ())
    mapped = queue._command(
        "clEnqueueMapBuffer", *arguments, reads=reads, writes=writes, name="map", results=pointers
    )

    def copy(_: int, starts: Iterator[int]) -> None:
        for start in starts:
            target[start : start + CHUNK] = source[start : start + CHUNK]

    try:
        mapped.wait()
        there = np.asarray(SimpleNamespace(__array_interface__=byte_interface(pointers[0], data.size)))
        target, source = (there, data) if write else (data, there)
        with span("transfer", "write" if write else "read", data.size):
            _in_parallel(copy, data.size)
    finally:
        unmapped = queue._command(
            "clEnqueueUnmapMemObject", handle, pointers[0], after=(mapped,), name="unmap"
        )
    unmapped.wait()


def _stage(buffer: Memory, data: HostArray, offset: int, write: bool, queue: Queue) -> None:
    """Enqueue the chunks on `queue`, so that its order holds, and return when all have arrived."""
    spare: deque[HostArray] = queue.context._kept("staging", deque)
    shape = THREADS, _CHUNKS_A_THREAD, CHUNK
    try:
        chunks = spare.pop()
    except IndexError:
        chunks = _pinned_if_possible(shape, queue)

    def work(thread: int, starts: Iterator[int]) -> None:
        """Copies one of its chunks while the bus moves the other."""
        moving: deque[tuple[Event, HostArray, HostArray]] = deque()

        def finish_oldest() -> None:
            event, piece, chunk = moving.popleft()
            event.wait()
            if not write:
                piece[:] = chunk

        for turn, start in enumerate(starts):
            if len(moving) == _CHUNKS_A_THREAD:
                finish_oldest()
            piece = data[start : start + CHUNK]
            chunk = chunks[thread, turn % _CHUNKS_A_THREAD, : piece.size]
            if write:
                chunk[:] = piece
            moving.append((queue._transfer(buffer, chunk, offset + start, write, (), False), piece, chunk))
            queue.flush()
        while moving:
            finish_oldest()

    try:
        _in_parallel(work, data.size)
    except BaseException:
        queue._keep_for_pending(chunks)
        raise
    if not spare:
        spare.append(chunks)
