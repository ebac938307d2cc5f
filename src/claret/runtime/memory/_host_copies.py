"""Large transfers to and from a CPU device, whose memory is the host's. Its driver may copy on one core."""

from __future__ import annotations

import numpy as np

from claret._registry import constants as c
from claret.runtime.base._flags import DeviceType
from claret.runtime.commands._event import Event
from claret.runtime.commands._profile import span
from claret.runtime.commands._queue import Queue
from claret.runtime.memory import _staging, _values
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._pinned import byte_interface
from claret.runtime.memory._values import HostArray


class _Mapped:
    def __init__(self, address: int, nbytes: int) -> None:
        self.__array_interface__ = byte_interface(address, nbytes)


def pays(host: HostArray, queue: Queue) -> bool:
    return host.nbytes >= _staging.SMALLEST and queue.device.type == DeviceType.CPU and _staging.THREADS > 1


def transfer(
    buffer: Memory, host: HostArray, offset: int, write: bool, queue: Queue, after: tuple[Event, ...]
) -> None:
    """Map the buffer, which costs nothing there, and copy on several threads."""
    from concurrent.futures import ThreadPoolExecutor

    data, handle, pointers = _values.raw_bytes(host), buffer._handle, list[int]()
    arguments = handle, False, c.CL_MAP_WRITE if write else c.CL_MAP_READ, offset, data.size
    reads, writes = ((), (buffer,)) if write else ((buffer,), ())
    # The wait comes first, so that Ctrl-C leaves nothing mapped.
    queue._await_turn(buffer, write, after)
    mapped = queue._command(
        "clEnqueueMapBuffer", *arguments, reads=reads, writes=writes, name="map", results=pointers
    )
    try:
        mapped.wait()
        there = np.asarray(_Mapped(pointers[0], data.size))
        targets, sources = (
            np.array_split(side, _staging.THREADS) for side in ((there, data) if write else (data, there))
        )
        with (
            span("transfer", "write" if write else "read", data.size),
            ThreadPoolExecutor(len(targets) - 1) as pool,
        ):
            others = pool.map(np.copyto, targets[1:], sources[1:])
            np.copyto(targets[0], sources[0])
            list(others)
    finally:
        unmapped = queue._command(
            "clEnqueueUnmapMemObject", handle, pointers[0], after=(mapped,), name="unmap"
        )
    unmapped.wait()
