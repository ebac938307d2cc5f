"""Asks Linux for huge pages behind a large buffer of a CPU device, as NumPy does for its own arrays.

Each small page costs a fault when it is first written, and a miss in the address cache on every later pass.
"""

from __future__ import annotations

import ctypes
import mmap
from typing import TYPE_CHECKING

from claret._registry import constants as c
from claret.runtime.commands._queue import Queue

if TYPE_CHECKING:
    from claret._native.core import Handle
    from claret.runtime.memory._buffer import Buffer

_SMALLEST = 4 << 20


def advise(buffer: Buffer) -> None:
    """For a new buffer. Only mapping it tells its address, but that needs no wait."""
    context, size = buffer.context, buffer.nbytes
    advice = getattr(mmap, "MADV_HUGEPAGE", None)
    if advice is None or size < _SMALLEST or context.devices[0]._kind.is_gpu_shaped:
        return
    # A queue of its own, so that the buffer's first user waits for nobody's kernel.
    queue, address = context._kept("queue for huge pages", lambda: Queue(context=context)), 0

    def map_buffer(handle: Handle, *order: int | None) -> None:
        nonlocal address
        address = context._call(
            "clEnqueueMapBuffer", handle, buffer._handle, False, c.CL_MAP_READ, 0, size, *order
        )

    def unmap(handle: Handle, *order: int | None) -> None:
        context._call("clEnqueueUnmapMemObject", handle, buffer._handle, address, *order)

    mapped = queue._submit(map_buffer, (), (buffer,), (), None, "map", 0)
    skipped = -address % mmap.PAGESIZE
    start, length = ctypes.c_void_p(address + skipped), ctypes.c_size_t(size - skipped)
    ctypes.CDLL(None).madvise(start, length, advice)
    queue._submit(unmap, (), (buffer,), (mapped,), None, "unmap", 0)
