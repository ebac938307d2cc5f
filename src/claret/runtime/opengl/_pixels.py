"""Copies to and from an OpenGL texture or renderbuffer, for a driver that cannot share it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from ctypes import c_uint32, c_void_p
from typing import Any, NamedTuple

import numpy as np

from claret.errors import UnsupportedError
from claret.runtime.images._image_format import KINDS, ImageKind
from claret.runtime.memory._values import HostArray
from claret.runtime.opengl import _enums as e
from claret.runtime.opengl._current_gl import GL


class Target(NamedTuple):
    kind: ImageKind
    binding: int  # The query for what is bound to it.


_CUBE_FACES = range(e.TEXTURE_CUBE_MAP_POSITIVE_X, e.TEXTURE_CUBE_MAP_POSITIVE_X + 6)
_TARGETS = {
    e.TEXTURE_1D: Target("1d", e.TEXTURE_BINDING_1D),
    e.TEXTURE_1D_ARRAY: Target("1d_array", e.TEXTURE_BINDING_1D_ARRAY),
    e.TEXTURE_2D: Target("2d", e.TEXTURE_BINDING_2D),
    e.TEXTURE_RECTANGLE: Target("2d", e.TEXTURE_BINDING_RECTANGLE),
    e.TEXTURE_2D_ARRAY: Target("2d_array", e.TEXTURE_BINDING_2D_ARRAY),
    e.TEXTURE_3D: Target("3d", e.TEXTURE_BINDING_3D),
    **dict.fromkeys(_CUBE_FACES, Target("2d", e.TEXTURE_BINDING_CUBE_MAP)),
}
# By a component's type: NumPy's kind, and whether kernels see it normalised.
_COMPONENTS = {
    e.UNSIGNED_NORMALIZED: ("u", True),
    e.SIGNED_NORMALIZED: ("i", True),
    e.UNSIGNED_INT: ("u", False),
    e.INT: ("i", False),
    e.FLOAT: ("f", False),
}
_TYPES = {
    "u1": e.UNSIGNED_BYTE,
    "i1": e.BYTE,
    "u2": e.UNSIGNED_SHORT,
    "i2": e.SHORT,
    "u4": e.UNSIGNED_INT,
    "i4": e.INT,
    "f2": e.HALF_FLOAT,
    "f4": e.FLOAT,
}
_FORMATS = (e.RED, e.RG, e.RGB, e.RGBA)
_INTEGER_FORMATS = (e.RED_INTEGER, e.RG_INTEGER, e.RGB_INTEGER, e.RGBA_INTEGER)
# The settings that are 0 when pixels lie in memory as in a C-contiguous array.
_STORAGE = (
    *(e.PACK_ROW_LENGTH, e.PACK_SKIP_ROWS, e.PACK_SKIP_PIXELS),
    *(e.UNPACK_ROW_LENGTH, e.UNPACK_SKIP_ROWS, e.UNPACK_SKIP_PIXELS),
    *(e.UNPACK_IMAGE_HEIGHT, e.UNPACK_SKIP_IMAGES),
)
_DESKTOP_STORAGE = (e.PACK_IMAGE_HEIGHT, e.PACK_SKIP_IMAGES, e.PACK_SWAP_BYTES, e.UNPACK_SWAP_BYTES)
_READ = e.READ_FRAMEBUFFER, e.READ_FRAMEBUFFER_BINDING
_DRAW = e.DRAW_FRAMEBUFFER, e.DRAW_FRAMEBUFFER_BINDING


class Layout(NamedTuple):
    size: tuple[int, ...]  # Width first.
    channels: int
    dtype: np.dtype[Any]
    normalized: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.size[::-1], *[self.channels] * (self.channels > 1))

    @property
    def transfer_format(self) -> tuple[int, int]:
        """The `format` and `type` of OpenGL's functions."""
        formats = _FORMATS if self.normalized or self.dtype.kind == "f" else _INTEGER_FORMATS
        return formats[self.channels - 1], _TYPES[self.dtype.str[1:]]


def _layout(what: str, size: tuple[int, ...], bits: list[int], component: int, internal: int) -> Layout:
    """`bits` are those of red, green, blue and alpha."""
    kind, normalized = _COMPONENTS.get(component, ("", False))
    channels, code = np.count_nonzero(bits), f"{kind}{bits[0] / 8:g}"
    if code not in _TYPES or bits[:channels] != [bits[0]] * channels:
        raise UnsupportedError(
            f"{what} has the internal format {internal:#x}, which cannot be copied to an Image",
            advice="Use an uncompressed colour format with 8, 16 or 32 bits in each channel, such as GL_RGBA8.",
        )
    return Layout(size, int(channels), np.dtype(code), normalized)


class _Pixels:
    """What textures and renderbuffers have in common."""

    kind: ImageKind = "2d"

    def __init__(self, gl: GL, what: str) -> None:
        self.gl, self._what = gl, what
        with self._bound("looking at") as layout:
            self.layout = layout

    def _bound(self, task: str) -> contextlib.AbstractContextManager[Layout]:
        raise NotImplementedError

    @contextlib.contextmanager
    def _transferring(self, task: str) -> Iterator[None]:
        """Bind it, and set aside all of the application's state that bears on a transfer."""
        gl = self.gl
        settings = dict.fromkeys((*_STORAGE, *(() if gl.is_embedded else _DESKTOP_STORAGE)), 0)
        with self._bound(task) as layout, contextlib.ExitStack() as stack:
            if layout != self.layout:
                raise ValueError(f"{self._what} has another size or format now: make a new Image from it")
            for setting, value in (settings | {e.PACK_ALIGNMENT: 1, e.UNPACK_ALIGNMENT: 1}).items():
                if gl.integer("GetIntegerv", setting) != value:
                    stack.enter_context(gl.changed("PixelStorei", setting, setting, value))
            stack.enter_context(gl.changed("BindBuffer", e.PIXEL_PACK_BUFFER, e.PIXEL_PACK_BUFFER_BINDING, 0))
            stack.enter_context(
                gl.changed("BindBuffer", e.PIXEL_UNPACK_BUFFER, e.PIXEL_UNPACK_BUFFER_BINDING, 0)
            )
            yield

    def _read_attached(self, host: HostArray, attach: Callable[[int], object]) -> None:
        """Read through a framebuffer, to which `attach(layer)` attaches each layer in turn."""
        gl, (width, height, *_) = self.gl, self.layout.size
        if gl.is_embedded and self.layout.normalized and host.dtype.kind == "i":
            raise UnsupportedError(
                f"{self._what} is signed and normalised, and OpenGL ES may read negative values as 0"
            )
        # OpenGL ES promises only four channels, and unless they are normalised, only of 32 bits.
        dtype = host.dtype if self.layout.normalized else np.dtype(f"{host.dtype.kind}4")
        wide = np.empty((height, width, 4), dtype)
        wide_format = self.layout._replace(channels=4, dtype=dtype).transfer_format
        with gl.temporary("Framebuffer", *_READ), contextlib.ExitStack() as stack:
            if not gl.is_embedded:
                stack.enter_context(gl.changed("ClampColor", e.CLAMP_READ_COLOR, e.CLAMP_READ_COLOR, 0))
            for index, layer in enumerate(host.reshape(-1, height, width, self.layout.channels)):
                attach(index)
                if (
                    gl("CheckFramebufferStatus", e.READ_FRAMEBUFFER, returns=c_uint32)
                    != e.FRAMEBUFFER_COMPLETE
                ):
                    raise UnsupportedError(
                        f"{self._what} has a format that this OpenGL context cannot read back"
                    )
                gl("ReadPixels", 0, 0, width, height, *wide_format, c_void_p(wide.ctypes.data))
                layer[...] = wide[..., : self.layout.channels]


class GLTexture(_Pixels):
    def __init__(self, gl: GL, name: int, target: int, level: int) -> None:
        if target not in _TARGETS:
            raise UnsupportedError(
                f"a texture with the target {target:#x} cannot be copied to an Image",
                advice="Name one face of a cube map, resolve a multisampled texture, and give the buffer of a "
                "buffer texture to cl.gl.buffer.",
            )
        self._name, self._target, self._level, self.kind = name, target, level, _TARGETS[target].kind
        super().__init__(gl, f"OpenGL texture {name}")

    def read(self, host: HostArray) -> None:
        gl, attachment = self.gl, (e.READ_FRAMEBUFFER, e.COLOR_ATTACHMENT0)

        def attach(layer: int) -> None:
            if self.kind == "2d":
                gl("FramebufferTexture2D", *attachment, self._target, self._name, self._level)
            else:
                gl("FramebufferTextureLayer", *attachment, self._name, self._level, layer)

        with self._transferring("reading"):
            if gl.is_embedded:
                self._read_attached(host, attach)
            else:
                pixels = c_void_p(host.ctypes.data)
                gl("GetTexImage", self._target, self._level, *self.layout.transfer_format, pixels)

    def write(self, host: HostArray) -> None:
        size, pixels = self.layout.size, c_void_p(host.ctypes.data)
        region = self._target, self._level, *[0] * len(size), *size
        with self._transferring("writing"):
            self.gl(f"TexSubImage{len(size)}D", *region, *self.layout.transfer_format, pixels)

    @contextlib.contextmanager
    def _bound(self, task: str) -> Iterator[Layout]:
        gl, binding = self.gl, _TARGETS[self._target].binding
        bound_to = e.TEXTURE_CUBE_MAP if self._target in _CUBE_FACES else self._target

        def ask(query: int) -> int:
            return gl.integer("GetTexLevelParameteriv", self._target, self._level, query)

        gl.check_exists("Texture", self._name)
        with gl.checked(f"{task} {self._what}"), gl.changed("BindTexture", bound_to, binding, self._name):
            if gl.integer("GetIntegerv", binding) != self._name:
                raise ValueError(
                    f"{self._what} does not have the target {self._target:#x}: give its own as target="
                )
            size = tuple(
                map(ask, (e.TEXTURE_WIDTH, e.TEXTURE_HEIGHT, e.TEXTURE_DEPTH)[: len(KINDS[self.kind].fields)])
            )
            if 0 in size:
                raise ValueError(f"{self._what} has no pixels at level {self._level}")
            bits = [ask(e.TEXTURE_RED_SIZE + channel) for channel in range(4)]
            component = 0 if ask(e.TEXTURE_COMPRESSED) else ask(e.TEXTURE_RED_TYPE)
            yield _layout(self._what, size, bits, component, ask(e.TEXTURE_INTERNAL_FORMAT))


class GLRenderbuffer(_Pixels):
    def __init__(self, gl: GL, name: int) -> None:
        self._name = name
        super().__init__(gl, f"OpenGL renderbuffer {name}")

    def read(self, host: HostArray) -> None:
        with self._transferring("reading"):
            self._read_attached(host, lambda _: self._attach(e.READ_FRAMEBUFFER))

    def write(self, host: HostArray) -> None:
        """Only drawing can change a renderbuffer, so the pixels are blitted from a texture."""
        gl, size = self.gl, self.layout.size
        with (
            self._transferring("writing"),
            gl.temporary("Texture", e.TEXTURE_2D, e.TEXTURE_BINDING_2D) as texture,
            gl.temporary("Framebuffer", *_READ),
            gl.temporary("Framebuffer", *_DRAW),
            gl.disabled(e.SCISSOR_TEST),
            gl.disabled(e.RASTERIZER_DISCARD),
        ):
            internal, pixels = self._ask(e.RENDERBUFFER_INTERNAL_FORMAT), c_void_p(host.ctypes.data)
            gl("TexImage2D", e.TEXTURE_2D, 0, internal, *size, 0, *self.layout.transfer_format, pixels)
            gl("FramebufferTexture2D", e.READ_FRAMEBUFFER, e.COLOR_ATTACHMENT0, e.TEXTURE_2D, texture, 0)
            self._attach(e.DRAW_FRAMEBUFFER)
            gl("BlitFramebuffer", 0, 0, *size, 0, 0, *size, e.COLOR_BUFFER_BIT, e.NEAREST)

    def _ask(self, query: int) -> int:
        return self.gl.integer("GetRenderbufferParameteriv", e.RENDERBUFFER, query)

    def _attach(self, framebuffer: int) -> None:
        self.gl("FramebufferRenderbuffer", framebuffer, e.COLOR_ATTACHMENT0, e.RENDERBUFFER, self._name)

    @contextlib.contextmanager
    def _bound(self, task: str) -> Iterator[Layout]:
        gl = self.gl
        gl.check_exists("Renderbuffer", self._name)
        with (
            gl.checked(f"{task} {self._what}"),
            gl.changed("BindRenderbuffer", e.RENDERBUFFER, e.RENDERBUFFER_BINDING, self._name),
        ):
            size = self._ask(e.RENDERBUFFER_WIDTH), self._ask(e.RENDERBUFFER_HEIGHT)
            if 0 in size:
                raise ValueError(f"{self._what} has no storage")
            if self._ask(e.RENDERBUFFER_SAMPLES):
                raise UnsupportedError(f"{self._what} is multisampled", advice="Blit it to one that is not.")
            with gl.temporary("Framebuffer", *_READ):
                self._attach(e.READ_FRAMEBUFFER)
                attachment = e.READ_FRAMEBUFFER, e.COLOR_ATTACHMENT0, e.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE
                component = gl.integer("GetFramebufferAttachmentParameteriv", *attachment)
            bits = [self._ask(e.RENDERBUFFER_RED_SIZE + channel) for channel in range(4)]
            yield _layout(self._what, size, bits, component, self._ask(e.RENDERBUFFER_INTERNAL_FORMAT))
