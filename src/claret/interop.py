"""Exchanging objects with PyOpenCL. Nothing is copied, and the two libraries' commands stay in order."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from claret.programs._kernel import Kernel
from claret.programs._program import Program
from claret.runtime.commands._context import Context
from claret.runtime.commands._event import Event
from claret.runtime.commands._queue import Queue
from claret.runtime.devices._device import Device, Platform
from claret.runtime.images._image import Image
from claret.runtime.images._sampler import Sampler
from claret.runtime.memory import _pyopencl
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._sharing import share, share_queue
from claret.runtime.memory._values import describe

__all__ = ["from_pyopencl", "to_pyopencl"]

# Those that are nothing but a handle, by their names in both libraries.
_PLAIN: dict[str, Any] = {kind.__name__: kind for kind in (Platform, Device, Event, Sampler, Kernel)}


def from_pyopencl(theirs: Any, /) -> Any:
    """Claret's object for a PyOpenCL array, buffer, image, sampler, event, queue, context, device, platform, program
    or kernel.

    An array becomes a `claret.array.Array` with the same shape, strides and offset. A buffer has no dtype: any
    pointer takes it, and `.view(dtype)` gives it one. A queue becomes [known](pyopencl.md#order), as does an array's.
    """
    if _pyopencl.is_array(theirs):
        from claret.array import asarray

        return asarray(theirs)
    if _pyopencl.is_buffer(theirs):
        return _pyopencl.as_buffer(theirs)
    if _pyopencl.is_a(theirs, "Image"):
        return _pyopencl.adopted(Image.from_int_ptr(theirs.int_ptr), theirs)
    if _pyopencl.is_a(theirs, "CommandQueue"):
        queue = share_queue(theirs)
        _pyopencl.kept(queue.context)
        return queue
    if _pyopencl.is_a(theirs, "Context"):
        return _pyopencl.kept(Context.from_int_ptr(theirs.int_ptr))
    for name, kind in {**_PLAIN, "Program": Program}.items():
        if _pyopencl.is_a(theirs, name):
            return kind.from_int_ptr(theirs.int_ptr)
    raise TypeError(
        f"from_pyopencl takes a PyOpenCL object such as an array or a queue, not {describe(theirs)}"
    )


def to_pyopencl(ours: Any, /) -> Any:
    """PyOpenCL's object for an array, buffer, image, sampler, event, queue, context, device, platform or kernel.

    An array keeps its shape, strides and offset, and gets the current queue. A queue becomes
    [known](pyopencl.md#order).
    """
    from claret.array import Array

    pyopencl = importlib.import_module("pyopencl")
    if isinstance(ours, Array):
        return _their_array(ours, pyopencl)
    if isinstance(ours, Buffer | Image):
        share(ours, queues_are_known=False)
        return (pyopencl.Buffer if isinstance(ours, Buffer) else pyopencl.Image).from_int_ptr(ours.int_ptr)
    if isinstance(ours, Queue):
        return pyopencl.CommandQueue.from_int_ptr(share_queue(ours).int_ptr)
    for name, kind in {**_PLAIN, "Context": Context}.items():
        if isinstance(ours, kind):
            return getattr(pyopencl, name).from_int_ptr(ours.int_ptr)
    raise TypeError(f"to_pyopencl takes a Claret object such as an array or a queue, not {describe(ours)}")


def _their_array(ours: Any, pyopencl: Any) -> Any:
    buffer = ours._view((ours._storage.layout.nbytes,), None, 0, np.dtype(np.uint8)).buffer
    size = ours.dtype.itemsize
    queue = share_queue(buffer.context._current_queue())
    theirs = importlib.import_module("pyopencl.array").Array(
        pyopencl.CommandQueue.from_int_ptr(queue.int_ptr),
        ours.shape,
        ours.dtype,
        data=pyopencl.Buffer.from_int_ptr(buffer.int_ptr),
        offset=ours._offset * size,
        strides=None if ours._layout.contiguous else tuple(step * size for step in ours._layout.strides),
    )
    _pyopencl.follow_events(buffer, theirs)
    theirs.events.append(to_pyopencl(queue.marker()))
    return theirs
