"""OpenGL's buffers, textures and renderbuffers as OpenCL memory: shared where the driver can, and else copied."""

from __future__ import annotations

import contextlib
import ctypes
import math
import operator
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from claret._native.core import Handle
from claret._registry import constants as c
from claret.errors import Error, InvalidImageFormatDescriptorError
from claret.runtime.base._flags import MemFlags
from claret.runtime.base._queries import query
from claret.runtime.commands._context import Context, property_list, resolve_context
from claret.runtime.commands._event import After, Event
from claret.runtime.commands._queue import Queue
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device
from claret.runtime.images._image import Image
from claret.runtime.memory import _values
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._mem_object import checked_flags
from claret.runtime.opengl import _current_gl, _enums
from claret.runtime.opengl._buffers import GLBuffer
from claret.runtime.opengl._pixels import GLRenderbuffer, GLTexture

M = TypeVar("M", Buffer, Image)
Original = GLBuffer | GLTexture | GLRenderbuffer
_NOT_ACQUIRED = "this memory belongs to OpenGL: use it inside `with cl.gl.acquire(...)`"
_ACCESS = (0, c.CL_MEM_READ_WRITE, c.CL_MEM_READ_ONLY, c.CL_MEM_WRITE_ONLY)


@dataclass
class _Link:
    original: Original | None  # None if the driver shares the memory.
    is_acquired: bool = False


_sharing: weakref.WeakSet[Context] = weakref.WeakSet()
_links: weakref.WeakKeyDictionary[Buffer | Image, _Link] = weakref.WeakKeyDictionary()


def context(device: Device | str | None = None) -> Context:
    """A new context that shares with this thread's current GLX, EGL, WGL or CGL context, if a driver can.

    By default it is on the device that draws for that context. Where none can share, it is an ordinary
    context on the current device, and `acquire` copies.
    """
    candidates = _selection.devices() if device is None else [_selection.device(device)]
    properties = _current_gl.current().sharing_properties()
    able = [found for found in candidates if found.has_gl_sharing]
    for found in sorted(able, key=lambda one: (_draws(one, properties), _selection.rank(one)), reverse=True):
        with contextlib.suppress(Error):  # A driver shares only with its own vendor's OpenGL, if with that.
            shared = Context(found, properties=properties)
            _sharing.add(shared)
            return shared
    return Context(device)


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
    context, name = resolve_context(None, context), operator.index(name)
    if shared := _share(context, "clCreateFromGLBuffer", flags, name):
        return _linked(Buffer.from_int_ptr(shared.address, shape, dtype), None)
    original, element = GLBuffer(_gl_for_copies(), name), _values.device_dtype(dtype)
    sizes, element = _values.layout(original.nbytes // element.itemsize if shape is None else shape, element)
    if not 0 < (needed := math.prod(sizes) * element.itemsize) <= original.nbytes:
        raise ValueError(
            f"shape {sizes} of {element} takes {needed} bytes, but OpenGL buffer {name} allows 1 to {original.nbytes}"
        )
    return _linked(Buffer.empty(sizes, element, context=context, flags=flags), original)


def texture(
    name: int,
    *,
    target: int = _enums.TEXTURE_2D,
    level: int = 0,
    context: Context | None = None,
    flags: MemFlags | int = 0,
) -> Image:
    """One mipmap level of the OpenGL texture of this name. `target` is `GL_TEXTURE_2D` unless given."""
    context, function = resolve_context(None, context), "clCreateFromGLTexture"
    name, target, level = map(operator.index, (name, target, level))
    if context.platform.version < (1, 2):
        function += "3D" if target == _enums.TEXTURE_3D else "2D"
    if shared := _share(context, function, flags, target, level, name):
        return _linked(Image.from_int_ptr(shared.address), None)
    return _image_for(GLTexture(_gl_for_copies(), name, target, level), context, flags)


def renderbuffer(name: int, *, context: Context | None = None, flags: MemFlags | int = 0) -> Image:
    """The OpenGL renderbuffer of this name."""
    context, name = resolve_context(None, context), operator.index(name)
    if shared := _share(context, "clCreateFromGLRenderbuffer", flags, name):
        return _linked(Image.from_int_ptr(shared.address), None)
    return _image_for(GLRenderbuffer(_gl_for_copies(), name), context, flags)


def is_shared(memory: Buffer | Image) -> bool:
    """Whether OpenGL and OpenCL use the same memory. If not, `acquire` copies it in and out."""
    return _link_of(memory, "is_shared").original is None


def _share(context: Context, function: str, flags: MemFlags | int, *numbers: int) -> Handle | None:
    """The driver's object for OpenGL's, or None if it has to be copied."""
    if (access := checked_flags(flags, False)) not in _ACCESS:
        raise ValueError("OpenGL's memory takes no flag but READ_WRITE, READ_ONLY or WRITE_ONLY")
    keys = (c.CL_GL_CONTEXT_KHR, _current_gl.CGL_SHAREGROUP_APPLE)
    if context not in _sharing and not any(key in context.info("CL_CONTEXT_PROPERTIES") for key in keys):
        return None
    try:
        pointer = context._call(function, context._handle, access or c.CL_MEM_READ_WRITE, *numbers)
    except InvalidImageFormatDescriptorError:  # Such as GL_RGB8.
        return None
    return context._own(pointer, "clReleaseMemObject")


def _gl_for_copies() -> _current_gl.GL:
    gl = _current_gl.current()
    gl.check_version()
    return gl


def _image_for(original: GLTexture | GLRenderbuffer, context: Context, flags: MemFlags | int) -> Image:
    layout = original.layout
    image = Image.empty(
        layout.shape,
        layout.dtype,
        kind=original.kind,
        normalized=layout.normalized,
        context=context,
        flags=flags,
    )
    return _linked(image, original)


def _linked(memory: M, original: Original | None) -> M:
    _links[memory] = _Link(original)
    if memory._usage is not None:
        memory._usage.withhold(1, _NOT_ACQUIRED)
    return memory


def _link_of(memory: object, function: str) -> _Link:
    if not isinstance(memory, Buffer | Image) or memory not in _links:
        raise TypeError(f"{function} takes what cl.gl.buffer, texture and renderbuffer make, not {memory!r}")
    return _links[memory]


@contextlib.contextmanager
def acquire(*objects: Buffer | Image, queue: Queue | None = None, after: After = None) -> Iterator[None]:
    """Let commands use OpenGL's objects inside a `with`.

    OpenGL's work on them is finished at the start, and OpenCL's at the end. Those that the driver cannot
    share are copied in at the start and out at the end, for which their OpenGL context must be current.
    """
    links = [_link_of(memory, "acquire") for memory in objects]
    if not objects:
        raise TypeError("acquire needs at least one shared object")
    chosen, events = objects[0]._order(queue, after)
    for memory, link in zip(objects, links, strict=True):
        memory._check_usable(chosen.context)
        if link.is_acquired or objects.count(memory) > 1:
            raise ValueError(f"{memory!r} is already acquired")
    with contextlib.ExitStack() as stack:
        for memory, link in zip(objects, links, strict=True):
            stack.enter_context(_usable(memory, link))
        if shared := tuple(filter(is_shared, objects)):
            stack.enter_context(_handed_over(shared, chosen, events))
        for memory, link in zip(objects, links, strict=True):
            if link.original is not None:
                stack.enter_context(_copied(memory, link.original, chosen, events))
        yield


@contextlib.contextmanager
def _usable(memory: Buffer | Image, link: _Link) -> Iterator[None]:
    usage = memory._usage
    assert usage is not None
    link.is_acquired = True
    usage.withhold(-1, _NOT_ACQUIRED)
    try:
        yield
    finally:
        link.is_acquired = False
        usage.withhold(1, _NOT_ACQUIRED)


@contextlib.contextmanager
def _handed_over(
    objects: tuple[Buffer | Image, ...], queue: Queue, after: tuple[Event, ...]
) -> Iterator[None]:
    handles = [memory._handle for memory in objects]  # They outlive a `release()` inside the `with`.
    arguments = len(handles), (ctypes.c_void_p * len(handles))(*(handle.address for handle in handles))
    if gl := _current_gl.find():
        gl("Finish")
    taken = queue._command(
        "clEnqueueAcquireGLObjects", *arguments, writes=objects, after=after, name="acquire"
    )
    if queue.out_of_order:
        queue.barrier(after=taken)
    try:
        yield
    finally:
        live = tuple(memory for memory in objects if memory._live)
        last = (queue.marker(),) if queue.out_of_order else ()
        queue._command(
            "clEnqueueReleaseGLObjects", *arguments, writes=live, after=last, name="release"
        ).wait()


@contextlib.contextmanager
def _copied(
    memory: Buffer | Image, original: Original, queue: Queue, after: tuple[Event, ...]
) -> Iterator[None]:
    host = np.empty(memory.shape, memory.dtype)
    original.gl.check_current()
    original.read(host)
    # Not waited for, since `after` may hold a user event that is completed inside the `with`.
    written = memory.write_async(host, queue=queue, after=after)
    if queue.out_of_order:
        queue.barrier(after=written)
    try:
        yield
    finally:
        if memory._live:
            memory.read(host, queue=queue, after=queue.marker() if queue.out_of_order else None)
            original.gl.check_current()
            original.write(host)
