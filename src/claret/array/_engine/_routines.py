"""Routines of the host, such as LAPACK's, that work on the memory of arrays."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claret._registry import constants as c
from claret.array._codegen import _shapes
from claret.array._engine._evaluation import evaluate
from claret.array._engine._memory import download
from claret.array._engine._storage import View
from claret.runtime.base._capturing import replayed
from claret.runtime.commands._profile import span
from claret.runtime.memory._pinned import byte_interface

if TYPE_CHECKING:
    from claret.runtime.commands._event import Event
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

_WORTH_MAPPING = 1 << 18
"""Fewer bytes are copied in less time than it takes to map and unmap them."""


def host_can_work_in_place(view: View) -> bool:
    """Whether NumPy can work on the elements where they lie, with the processor that a kernel would use."""
    device = view._layout.workspace.device
    return device._kind.runs_on_host and not device._kind.is_simulator and not _shapes.is_gpu_shaped(device)


def is_mapped(view: View) -> bool:
    """Whether a routine gets the view's own memory, and so finds in a target what a kernel wrote to it."""
    return view._layout.nbytes >= _WORTH_MAPPING and host_can_work_in_place(view)


@replayed
def run_on_host(routine: Callable[..., object], sources: Sequence[View], targets: Sequence[View]) -> None:
    """Wait for the device, and call `routine(*sources, *targets)` with each as a NumPy array.

    The routine only reads the sources, and fills the targets, which are new. It has no other effect than that or
    an error, so it can be run again on new values. Where the memory is small or not shared, it gets copies.
    """
    queue = sources[0]._layout.workspace.queue()
    evaluate(*[view._storage for view in sources])
    with contextlib.ExitStack() as unmapping:
        maps: list[tuple[Event, Buffer]] = []
        read = [_map(x, False, queue, unmapping, maps) if is_mapped(x) else download(x) for x in sources]
        written = [
            _map(x, True, queue, unmapping, maps) if is_mapped(x) else np.empty(x.shape, x.dtype)
            for x in targets
        ]
        # The last first, so that this thread sleeps only once.
        for mapped, buffer in reversed(maps):
            mapped.wait()
            buffer._raise_kernel_errors()
        with np.errstate(all="ignore"), span("host", getattr(routine, "__name__", "routine")):
            routine(*read, *written)
    for view, host in zip(targets, written, strict=True):
        if not is_mapped(view):
            view._storage.buffer._upload(host, 0, queue)


def _map(
    view: View, writes: bool, queue: Queue, unmapping: contextlib.ExitStack, maps: list[tuple[Event, Buffer]]
) -> NDArray[Any]:
    """The array may be used once the event that is added to `maps` is done."""
    buffer: Buffer = view._storage.buffer
    pointers, size = list[int](), view.dtype.itemsize
    use: dict[str, Any] = {"writes" if writes else "reads": (buffer,)}
    arguments = buffer._handle, False, c.CL_MAP_WRITE if writes else c.CL_MAP_READ, 0, buffer.nbytes
    mapped = queue._command("clEnqueueMapBuffer", *arguments, **use, name="map", results=pointers)
    unmapping.callback(
        queue._command, "clEnqueueUnmapMemObject", buffer._handle, pointers[0], **use, name="unmap"
    )
    maps.append((mapped, buffer))
    # A traceback may outlive the call, and its arrays must not point at freed memory.
    owner = SimpleNamespace(__array_interface__=byte_interface(pointers[0], buffer.nbytes), buffer=buffer)
    strides = [stride * size for stride in view._layout.strides]
    return np.ndarray(view.shape, view.dtype, np.asarray(owner), view._offset * size, strides)
