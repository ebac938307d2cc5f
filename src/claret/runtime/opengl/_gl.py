"""Sharing buffers, textures and renderbuffers with OpenGL."""

from __future__ import annotations

import contextlib
import ctypes
import operator
import weakref
from collections.abc import Iterator
from typing import Any, TypeVar

from claret._registry import constants as c
from claret.errors import Error, UnsupportedError
from claret.runtime.base._flags import MemFlags
from claret.runtime.base._queries import query
from claret.runtime.commands._context import Context, property_list, resolve_context
from claret.runtime.commands._event import After
from claret.runtime.commands._queue import Queue
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device
from claret.runtime.devices._selection import rank
from claret.runtime.images._image import Image
from claret.runtime.memory import _values
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._mem_object import checked_flags
from claret.runtime.opengl import _current_gl

Shared = TypeVar("Shared", Buffer, Image)
_GL_TEXTURE_2D, _GL_TEXTURE_3D = 0x0DE1, 0x806F
_NOT_ACQUIRED = "this memory belongs to OpenGL: use it inside `with cl.gl.acquire(...)`"
_sharing: weakref.WeakSet[Context] = weakref.WeakSet()
_acquired: weakref.WeakKeyDictionary[Buffer | Image, bool] = weakref.WeakKeyDictionary()


def context(device: Device | str | None = None) -> Context:
    """A context that shares with this thread's current GLX, EGL, WGL or CGL context.

    By default it is on the device that draws for that context.
    """
    candidates = _selection.devices() if device is None else [_selection.device(device)]
    able = sorted((found for found in candidates if found.has_gl_sharing), key=rank, reverse=True)
    if not able:
        raise UnsupportedError(
            f"{', '.join(found.name for found in candidates) or 'This machine'} lacks GL sharing (cl_khr_gl_sharing)",
            advice="Copy through the host instead: read() the result, and upload it to OpenGL.",
        )
    properties = _current_gl.sharing_properties()
    if not properties:
        raise ValueError("no OpenGL context is current on this thread: make one current first")
    drawing = next((found for found in able if _draws(found, properties)), able[0])
    shared = Context(drawing, properties=properties)
    _sharing.add(shared)
    return shared


def _draws(device: Device, properties: dict[int, int]) -> bool:
    terminated = property_list(device.platform, properties)
    try:
        current = query(
            device._api, "clGetGLContextInfoKHR", (terminated,), "CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR"
        )
    except Error:
        return False
    return bool(current == device.int_ptr)


def buffer(
    name: int,
    dtype: Any,
    shape: _values.Shape | None = None,
    *,
    context: Context | None = None,
    flags: MemFlags | int = 0,
) -> Buffer:
    """The OpenGL buffer object of this name, by default flat."""
    with _created(context, "clCreateFromGLBuffer", flags, name) as address:
        return _lent(Buffer.from_int_ptr(address, shape, dtype))


def texture(
    name: int,
    *,
    target: int = _GL_TEXTURE_2D,
    level: int = 0,
    context: Context | None = None,
    flags: MemFlags | int = 0,
) -> Image:
    """One mipmap level of the OpenGL texture of this name. `target` is `GL_TEXTURE_2D` unless given."""
    context, function = resolve_context(None, context), "clCreateFromGLTexture"
    if context.platform.version < (1, 2):
        function += "3D" if target == _GL_TEXTURE_3D else "2D"
    with _created(context, function, flags, target, level, name) as address:
        return _lent(Image.from_int_ptr(address))


def renderbuffer(name: int, *, context: Context | None = None, flags: MemFlags | int = 0) -> Image:
    """The OpenGL renderbuffer of this name."""
    with _created(context, "clCreateFromGLRenderbuffer", flags, name) as address:
        return _lent(Image.from_int_ptr(address))


@contextlib.contextmanager
def _created(given: Context | None, function: str, flags: MemFlags | int, *numbers: int) -> Iterator[int]:
    shared = resolve_context(None, given)
    if not all(device.has_gl_sharing for device in shared.devices):
        raise UnsupportedError(f"{shared._device_names()} lacks GL sharing (cl_khr_gl_sharing)")
    if shared not in _sharing and c.CL_GL_CONTEXT_KHR not in shared.info("CL_CONTEXT_PROPERTIES"):
        raise ValueError("this context does not share with OpenGL: pass context=cl.gl.context()")
    access = checked_flags(flags, False) or c.CL_MEM_READ_WRITE
    pointer = shared._call(function, shared._handle, access, *map(operator.index, numbers))
    handle = shared._own(pointer, "clReleaseMemObject")
    yield handle.address


def _lent(memory: Shared) -> Shared:
    _acquired[memory] = False
    if memory._usage is not None:
        memory._usage.withhold(1, _NOT_ACQUIRED)
    return memory


@contextlib.contextmanager
def acquire(*objects: Buffer | Image, queue: Queue | None = None, after: After = None) -> Iterator[None]:
    """Let commands use shared objects inside a `with`.

    OpenGL's work on them is finished at the start, and OpenCL's at the end.
    """
    for memory in objects:
        if not isinstance(memory, Buffer | Image) or memory not in _acquired:
            raise TypeError(f"acquire takes what cl.gl.buffer, texture and renderbuffer make, not {memory!r}")
        if _acquired[memory] or objects.count(memory) > 1:
            raise ValueError(f"{memory!r} is already acquired")
    if not objects:
        raise TypeError("acquire needs at least one shared object")
    chosen, events = objects[0]._order(queue, after)
    held = [(memory._handle, memory._usage) for memory in objects]
    arguments = len(objects), (ctypes.c_void_p * len(objects))(*(handle.address for handle, _ in held))

    def mark(acquired: bool) -> None:
        for memory, (_, usage) in zip(objects, held, strict=True):
            _acquired[memory] = acquired
            if usage is not None:
                usage.withhold(-1 if acquired else 1, _NOT_ACQUIRED)

    _current_gl.finish()
    mark(True)
    try:
        taken = chosen._command(
            "clEnqueueAcquireGLObjects", *arguments, writes=objects, after=events, name="acquire"
        )
        if chosen.out_of_order:
            chosen.barrier(after=taken)
        try:
            yield
        finally:
            live = tuple(memory for memory in objects if memory._live)
            last = (chosen.marker(),) if chosen.out_of_order else ()
            chosen._command(
                "clEnqueueReleaseGLObjects", *arguments, writes=live, after=last, name="release"
            ).wait()
    finally:
        mark(False)
