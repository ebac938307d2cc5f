"""Host memory that a GPU can reach directly."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np

from claret._registry import constants as c
from claret.errors import ClaretWarning, Error, InvalidBufferSizeError
from claret.runtime.base import _callbacks
from claret.runtime.commands._context import Context, resolve_context
from claret.runtime.commands._queue import create_queue
from claret.runtime.devices._device import Device
from claret.runtime.memory import _values
from claret.runtime.memory._linear import request, too_large
from claret.runtime.memory._values import HostArray


class _Pinned:
    """The base of a pinned array. It holds references of its own, so releasing the context cannot unmap it."""

    address = 0

    def __init__(self, context: Context, nbytes: int) -> None:
        request(context, nbytes)
        self.api = context._api
        # A queue of its own, so that mapping waits for nobody's kernel.
        self.queue = context._kept("pinning queue", lambda: create_queue(context, context.devices[0], 0))
        try:
            pointer = context._call("clCreateBuffer", context._handle, c.CL_MEM_ALLOC_HOST_PTR, nbytes, None)
        except InvalidBufferSizeError as error:
            raise too_large(context) from error
        self.buffer = context._own(pointer, "clReleaseMemObject")
        self.buffer.count(context._tally, 0)
        access = c.CL_MAP_READ | c.CL_MAP_WRITE
        self.address = context._call(
            "clEnqueueMapBuffer", self.queue, self.buffer, True, access, 0, nbytes, 0, None, None
        )
        self.__array_interface__ = byte_interface(self.address, nbytes)

    def __del__(self) -> None:
        if self.address and not _callbacks.stopped() and not self.api.closed_error():
            try:
                self.api.clEnqueueUnmapMemObject(self.queue, self.buffer, self.address, 0, None, None)
                self.api.clFlush(self.queue)
            except Error as error:
                warnings.warn(f"pinned memory could not be freed: {error}", ClaretWarning, stacklevel=1)


def byte_interface(address: int, nbytes: int) -> dict[str, object]:
    return {"version": 3, "data": (address, False), "shape": (nbytes,), "typestr": "|u1"}


def pinned_empty(
    shape: _values.Shape, dtype: Any, *, device: Device | str | None = None, context: Context | None = None
) -> HostArray:
    """An uninitialised NumPy array in page-locked memory, which a GPU transfers at the full speed of its bus."""
    sizes, element = _values.layout(shape, dtype)
    nbytes = math.prod(sizes) * element.itemsize
    context = resolve_context(device, context)
    return np.asarray(_Pinned(context, nbytes or 1))[:nbytes].view(element).reshape(sizes)


def is_pinned(array: Any) -> bool:
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(array, _Pinned)
