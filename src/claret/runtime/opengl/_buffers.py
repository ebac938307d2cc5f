"""Copies to and from an OpenGL buffer object, for a driver that cannot share it.

They pass through a temporary buffer, since one with immutable storage can be neither mapped nor written.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from ctypes import c_ssize_t, c_ubyte, c_void_p, memmove

from claret.runtime.memory._values import HostArray
from claret.runtime.opengl import _enums as e
from claret.runtime.opengl._current_gl import GL

# Each is also the query for what is bound to it.
_OBJECT, _TEMPORARY = e.COPY_READ_BUFFER, e.COPY_WRITE_BUFFER


class GLBuffer:
    def __init__(self, gl: GL, name: int) -> None:
        self.gl, self.name = gl, name
        with self._bound("looking at") as nbytes:
            self.nbytes = nbytes

    def read(self, host: HostArray) -> None:
        gl, size = self.gl, c_ssize_t(host.nbytes)
        with self._staged("reading"):
            gl("BufferData", _TEMPORARY, size, c_void_p(), e.STREAM_READ)
            gl("CopyBufferSubData", _OBJECT, _TEMPORARY, c_ssize_t(0), c_ssize_t(0), size)
            if address := gl(
                "MapBufferRange", _TEMPORARY, c_ssize_t(0), size, e.MAP_READ_BIT, returns=c_void_p
            ):
                memmove(host.ctypes.data, address, host.nbytes)
                gl("UnmapBuffer", _TEMPORARY, returns=c_ubyte)

    def write(self, host: HostArray) -> None:
        gl, size = self.gl, c_ssize_t(host.nbytes)
        with self._staged("writing"):
            gl("BufferData", _TEMPORARY, size, c_void_p(host.ctypes.data), e.STREAM_DRAW)
            gl("CopyBufferSubData", _TEMPORARY, _OBJECT, c_ssize_t(0), c_ssize_t(0), size)

    @contextlib.contextmanager
    def _bound(self, task: str) -> Iterator[int]:
        gl = self.gl
        gl.check_exists("Buffer", self.name)
        with gl.checked(f"{task} buffer {self.name}"), gl.changed("BindBuffer", _OBJECT, _OBJECT, self.name):
            yield gl.integer("GetBufferParameteriv", _OBJECT, e.BUFFER_SIZE)

    @contextlib.contextmanager
    def _staged(self, task: str) -> Iterator[None]:
        with self._bound(task) as nbytes, self.gl.temporary("Buffer", _TEMPORARY, _TEMPORARY):
            if nbytes != self.nbytes:
                raise ValueError(
                    f"OpenGL buffer {self.name} had {self.nbytes} bytes and now has {nbytes}: call cl.gl.buffer again"
                )
            mapping = self.gl.integer("GetBufferParameteriv", _OBJECT, e.BUFFER_ACCESS_FLAGS)
            if mapping and not mapping & e.MAP_PERSISTENT_BIT:
                raise ValueError(f"OpenGL buffer {self.name} is mapped: unmap it first")
            yield
