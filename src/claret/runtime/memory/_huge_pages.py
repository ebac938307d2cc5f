"""Asks Linux for huge pages behind a large buffer of a CPU device, as NumPy does for its own arrays.

Each small page costs a fault when it is first written, and a miss in the address cache on every later pass.
"""

from __future__ import annotations

import ctypes
import mmap
import sys
from typing import TYPE_CHECKING

from claret._registry import constants as c

if TYPE_CHECKING:
    from claret._native.core import Handle
    from claret.runtime.memory._buffer import Buffer

SMALLEST = 4 << 20


def advise(buffer: Buffer) -> None:
    """For a new buffer. Only mapping it tells its address, but that needs no wait."""
    context, size = buffer.context, buffer.nbytes
    if sys.platform != "linux" or size < SMALLEST or context.devices[0]._kind.is_gpu_shaped:
        return
    queue, address = context._current_queue(), 0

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
    ctypes.CDLL(None).madvise(start, length, getattr(mmap, "MADV_HUGEPAGE", mmap.MADV_NORMAL))
    queue._submit(unmap, (), (buffer,), (mapped,), None, "unmap", 0)
