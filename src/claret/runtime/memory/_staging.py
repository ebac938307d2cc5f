"""Large transfers to and from a discrete GPU, through pinned chunks and on several threads.

The bus is several times faster than one core copies memory, and a driver copies ordinary memory on one.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Iterator

import numpy as np

from claret.errors import Error
from claret.runtime.base._flags import DeviceType
from claret.runtime.commands._event import Event
from claret.runtime.commands._queue import Queue
from claret.runtime.memory import _values
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._pinned import is_pinned, pinned_empty
from claret.runtime.memory._values import HostArray

SMALLEST = 16 << 20
CHUNK = 4 << 20
THREADS = min(8, os.cpu_count() or 1)
_CHUNKS_A_THREAD = 2


def pays(host: HostArray, queue: Queue) -> bool:
    return host.nbytes >= SMALLEST and is_discrete(queue) and not is_pinned(host)


def is_discrete(queue: Queue) -> bool:
    return bool(queue.device.type == DeviceType.GPU and not queue.device.host_unified_memory)


def transfer(
    buffer: Memory, host: HostArray, offset: int, write: bool, queue: Queue, after: tuple[Event, ...]
) -> None:
    """Enqueue the chunks on `queue`, so that its order holds, and return when all have arrived."""
    from concurrent.futures import ThreadPoolExecutor

    data = _values.raw_bytes(host)
    queue._await_turn(buffer, write, after)
    context = queue.context
    spare: deque[HostArray] = context._kept("staging", deque)
    shape = THREADS, _CHUNKS_A_THREAD, CHUNK
    try:
        chunks = spare.pop()
    except IndexError:
        try:
            chunks = pinned_empty(shape, np.uint8, context=context)
        except Error:
            chunks = np.empty(shape, np.uint8)  # Pinned memory is scarce, and only makes this faster.
    starts, stop = iter(range(0, data.size, CHUNK)), threading.Event()

    def work(own: HostArray) -> None:
        try:
            _pump(buffer, data, offset, write, queue, own, starts, stop)
        except BaseException:
            stop.set()
            queue._keep_for_pending(chunks)
            raise

    with ThreadPoolExecutor(len(chunks), "claret-transfer") as pool:
        try:
            for _ in pool.map(work, chunks):
                pass
        finally:
            stop.set()
    if not spare:
        spare.append(chunks)


def _pump(
    buffer: Memory,
    data: HostArray,
    offset: int,
    write: bool,
    queue: Queue,
    chunks: HostArray,
    starts: Iterator[int],
    stop: threading.Event,
) -> None:
    """One thread's share: it copies one chunk while the bus moves its other."""
    moving: deque[tuple[Event, HostArray, HostArray]] = deque()

    def land() -> None:
        event, piece, chunk = moving.popleft()
        event.wait()
        if not write:
            piece[:] = chunk

    for turn, start in enumerate(starts):
        if stop.is_set():
            break
        if len(moving) == len(chunks):
            land()
        piece = data[start : start + chunks.shape[1]]
        chunk = chunks[turn % len(chunks), : piece.size]
        if write:
            chunk[:] = piece
        moving.append((queue._transfer(buffer, chunk, offset + start, write, (), False), piece, chunk))
        queue.flush()
    while moving:
        land()
