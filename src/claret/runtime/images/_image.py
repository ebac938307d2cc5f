"""Images."""

from __future__ import annotations

import contextlib
import ctypes
import math
import sys
from typing import Any, Self

import numpy as np

from claret._native import core
from claret._registry import constants as c
from claret.errors import Error, UnsupportedError
from claret.loader._structs import struct_type
from claret.runtime.base._capturing import replayed
from claret.runtime.base._flags import MemFlags
from claret.runtime.base._queries import query
from claret.runtime.commands._context import Context, Foreign, resolve_context
from claret.runtime.commands._event import After, Event, UserEvent
from claret.runtime.commands._profile import span
from claret.runtime.commands._queue import Queue
from claret.runtime.devices._device import Device
from claret.runtime.images import _image_format
from claret.runtime.images._image_format import KINDS, ImageFormat, ImageKind
from claret.runtime.images._picture import as_png
from claret.runtime.memory import _regions, _values
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._linear import request
from claret.runtime.memory._mem_object import MemObject, checked_flags, take_memory
from claret.runtime.memory._regions import Box, Region, Triple
from claret.runtime.memory._values import HostArray


class Image(MemObject):
    """Pixels that kernels read through samplers, made as a copy of a NumPy array or a Pillow picture.

    The array's axes are `(height, width)` or `(height, width, channels)`, with depth or layers in front; `kind`
    says which where the shape cannot. With `normalized`, kernels see 8- and 16-bit integers through
    `read_imagef`, from 0 to 1; without, through `read_imageui` or `read_imagei`. RGB is stored with an opaque
    alpha channel, and reads back as RGB.
    """

    @replayed
    def __init__(
        self,
        array: Any,
        *,
        kind: ImageKind | None = None,
        normalized: bool = True,
        format: ImageFormat | None = None,
        device: Device | str | None = None,
        context: Context | None = None,
        flags: MemFlags | int = 0,
    ) -> None:
        pixels = _image_format.pixels_of(array)
        if checked_flags(flags, True) & c.CL_MEM_USE_HOST_PTR:
            raise ValueError(
                "an Image cannot use host memory: make it with Image.from_buffer, over a Buffer that does"
            )
        context = resolve_context(device, context)
        self._create(context, pixels.shape, pixels.dtype, kind, normalized, format, flags, pixels)

    @classmethod
    @replayed
    def empty(
        cls,
        shape: _values.Shape,
        dtype: Any,
        *,
        kind: ImageKind | None = None,
        normalized: bool = True,
        format: ImageFormat | None = None,
        device: Device | str | None = None,
        context: Context | None = None,
        flags: MemFlags | int = 0,
    ) -> Self:
        """An image whose contents are undefined. `shape` is in NumPy's order: `(height, width, 4)`."""
        image = cls.__new__(cls)
        context, flags = resolve_context(device, context), checked_flags(flags, False)
        image._create(context, *_values.layout(shape, dtype), kind, normalized, format, flags, None)
        return image

    @classmethod
    @replayed
    def from_buffer(
        cls,
        buffer: Buffer,
        *,
        kind: ImageKind | None = None,
        normalized: bool = True,
        format: ImageFormat | None = None,
    ) -> Self:
        """A `"1d_buffer"` or `"2d"` image that shares a buffer's memory, shape and dtype."""
        if not isinstance(buffer, Buffer):
            raise TypeError(f"from_buffer takes a Buffer, not {_values.describe(buffer)}")
        image, kind = cls.__new__(cls), kind or ("1d_buffer" if len(buffer.shape) == 1 else "2d")
        if kind not in ("1d_buffer", "2d"):
            raise ValueError(f"an image over a buffer is '1d_buffer' or '2d', not {kind!r}")
        image._create(buffer.context, buffer.shape, buffer.dtype, kind, normalized, format, 0, buffer)
        return image

    @classmethod
    def from_int_ptr(cls, int_ptr: int, /, *, retain: bool = True) -> Self:
        """Another library's image. With `retain=False`, the caller's reference is taken over."""
        foreign = Foreign(int_ptr, cls._INFO_FUNCTION, "Buffer", "Image")
        kind = next((name for name, kind in KINDS.items() if kind.code == foreign.info("CL_MEM_TYPE")), None)
        if kind is None:
            raise TypeError("this cl_mem is no image: for a buffer, use cl.Buffer.from_int_ptr")
        codes = np.frombuffer(
            foreign.api.read("clGetImageInfo", foreign.address, c.CL_IMAGE_FORMAT), np.uint32
        )
        if (format := _image_format.decode(*codes.tolist())) is None:
            raise UnsupportedError("this image has a vendor's format, which only claret.raw can use")
        dtype, channels = _image_format.pixel(format)
        size = [
            query(foreign.api, "clGetImageInfo", (foreign.address,), field) for field in KINDS[kind].fields
        ]
        image = cls.__new__(cls)
        shape = (*size[::-1], *[channels] * (channels > 1))
        image._describe(kind, format, shape, foreign.info("CL_MEM_FLAGS"))
        image._setup(foreign.context, *take_memory(foreign, retain), shape, dtype)
        return image

    @staticmethod
    def supported_formats(
        kind: ImageKind = "2d",
        *,
        device: Device | str | None = None,
        context: Context | None = None,
        flags: MemFlags | int = 0,
    ) -> list[ImageFormat]:
        """The formats that images of this kind can have, with these access flags."""
        return list(
            _image_format.supported(resolve_context(device, context), kind, checked_flags(flags, False))
        )

    @property
    def size(self) -> tuple[int, ...]:
        """Pixels along each axis in OpenCL's order, `(width, height)`: the grid that covers it."""
        return self._size

    @property
    def kind(self) -> str:
        """Such as `"2d"`, for `image2d_t`."""
        return self._kind

    @property
    def format(self) -> ImageFormat:
        """How the device stores a pixel."""
        return self._format

    def info(self, name: str | int) -> Any:
        """The answer to any query of `clGetImageInfo` or `clGetMemObjectInfo`, by name or number."""
        try:
            return query(self._context._api, "clGetImageInfo", (self._handle,), name)
        except ValueError:
            return super().info(name)

    @replayed
    def fill(
        self, color: Any, *, region: Region = None, queue: Queue | None = None, after: After = None
    ) -> Event:
        """Set pixels to one value, or one for each channel.

        Integers are stored as they are. For a normalised image, floats are what a kernel sees, from 0 to 1.
        """
        chosen, events = self._order(queue, after)
        part, unit = _regions.box(self._shape, region), _image_format.opaque(self._format)
        values = color if np.ndim(color) else [color] * self._channels
        if unit > 1 and np.asarray(values).dtype.kind == "f":
            values = [round(float(value) * unit) for value in values]
        element = np.dtype((self._dtype, (self._channels,)))
        pixel = np.frombuffer(_values.pack(values, element, "the colour"), self._dtype)
        if (
            self._format.order not in ("R", "RG", "RGBA")
            or chosen.device.version < (1, 2)
            or 0 in part.extent
        ):
            pixels = np.tile(pixel, math.prod(part.shape) // self._channels)
            return self._start(pixels, part, True, chosen, events)
        seen = np.array([*pixel.tolist(), *(0, 0, 0, unit)[self._channels :]])
        rgba = (
            (seen / unit).astype("f4")
            if unit > 1 or self._dtype.kind == "f"
            else seen.astype(f"{self._dtype.kind}4")
        )
        arguments = self._handle, rgba.tobytes(), *self._rectangle(part)
        return chosen._command("clEnqueueFillImage", *arguments, writes=(self,), after=events, name="fill")

    @replayed
    def copy_from(
        self,
        source: Image | Buffer,
        *,
        region: Region = None,
        source_region: Region = None,
        queue: Queue | None = None,
        after: After = None,
    ) -> Event:
        """Copy on the device from an image of the same format, or from a buffer that holds the stored pixels."""
        chosen, events = self._order(queue, after)
        if not isinstance(source, Image | Buffer):
            raise TypeError(
                f"copy_from takes an Image or a Buffer, not {_values.describe(source)}: use write()"
            )
        part, source_part = _regions.box(self._shape, region), _regions.box(source._shape, source_region)
        if isinstance(source, Buffer):
            return self._copy_with_buffer(source, source_part, part, True, chosen, events)
        (there, extent), (here, own_extent) = source._rectangle(source_part), self._rectangle(part)
        if source._format != self._format:
            raise TypeError(f"the source has {source._format}, but this Image has {self._format}")
        if list(extent) != list(own_extent):
            raise ValueError(
                f"the source has shape {source_part.shape}, but the target has shape {part.shape}"
            )
        if 0 in part.extent:
            return chosen._no_work(events)
        if source._handle.address == self._handle.address:
            stored = Buffer.empty(
                math.prod(extent) * self._stored_channels, self._dtype, context=self._context
            )
            filled = self._copy_with_buffer(
                stored, _regions.box(stored.shape), source_part, False, chosen, events
            )
            return self._copy_with_buffer(stored, _regions.box(stored.shape), part, True, chosen, (filled,))
        arguments = source._handle, self._handle, there, here, extent
        return chosen._copy("clEnqueueCopyImage", arguments, source, self, events, 0)

    def _repr_png_(self) -> bytes | None:
        """Of layers or slices, the middle one."""
        try:
            pixels = self.read(region=self._shape[0] // 2 if len(self._size) == 3 else None)
        except (Error, ValueError):  # It is released, mapped or closed to the host.
            return None
        rows = pixels.reshape(-1, self._size[0], self._channels)
        return as_png(rows, self._format.order, _image_format.opaque(self._format))

    def _describe(self, kind: str, format: ImageFormat, shape: tuple[int, ...], flags: int) -> None:
        axes = len(KINDS[kind].fields)
        self._kind, self._format, self._size = kind, format, shape[:axes][::-1]
        self._channels, self._stored_channels = math.prod(shape[axes:]), _image_format.pixel(format)[1]
        self._access = flags & (c.CL_MEM_READ_ONLY | c.CL_MEM_WRITE_ONLY)
        self._type_key = sys.intern(f"{kind} {self._access} {format.data_type}")

    def _create(
        self,
        context: Context,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        given_kind: str | None,
        normalized: bool,
        format: ImageFormat | None,
        flags: int,
        contents: HostArray | Buffer | None,
    ) -> None:
        kind, channels = _image_format.split_shape(shape, given_kind)
        dtype, available = _values.device_dtype(dtype), _image_format.supported(context, kind, flags)
        self._describe(
            kind, _image_format.choose(available, dtype, channels, normalized, format), shape, flags
        )
        _check_size(context, kind, self._size)
        nbytes = math.prod(self._size) * self._stored_channels * dtype.itemsize
        request(context, nbytes)
        if isinstance(contents, Buffer):
            self._check_shareable(contents)
            usage, pointer = contents._usage, self._create_handle(context, flags, None, contents._handle)
            handle = context._own(pointer, "clReleaseMemObject", contents._handle)
        elif kind == "1d_buffer":
            raise ValueError("a '1d_buffer' image is made with Image.from_buffer")
        else:
            host = None if contents is None else self._padded(_values.contiguous(contents, dtype))
            copying = 0 if host is None else c.CL_MEM_COPY_HOST_PTR
            with span("transfer", "upload", nbytes) if copying else contextlib.nullcontext():
                pointer = self._create_handle(context, flags | copying, host, None)
            usage, handle = None, context._own(pointer, "clReleaseMemObject")
            handle.count(context._tally, nbytes)
        self._setup(context, handle, usage or core.Usage(), shape, dtype)

    def _create_handle(
        self, context: Context, flags: int, host: HostArray | None, buffer: core.Handle | None
    ) -> Any:
        start = context._handle, int(flags), _image_format.encode(self._format)
        address, kind = None if host is None else host.ctypes.data, KINDS[self._kind]
        if self._kind in ("2d", "3d") and context.platform.version < (1, 2):
            pitches = [0] * (len(self._size) - 1)
            return context._call(f"clCreateImage{self._kind.upper()}", *start, *self._size, *pitches, address)
        sizes = {f"image_{field}": size for field, size in zip(kind.fields, self._size, strict=True)}
        description = struct_type("cl_image_desc")(image_type=kind.code, **sizes)
        description.buffer = buffer and buffer.address
        return context._call("clCreateImage", *start, ctypes.byref(description), address)

    def _check_shareable(self, buffer: Buffer) -> None:
        if self._stored_channels != self._channels:
            raise UnsupportedError(
                f"the device lacks a format with {self._channels} channels of {buffer.dtype}"
            )
        for device in buffer.context.devices if self._kind == "2d" else ():
            if not (alignment := device.image_pitch_alignment):
                raise UnsupportedError(
                    f"{device.name} lacks 2d images over buffers", advice="Use image.copy_from()."
                )
            if self._size[0] % alignment:
                raise ValueError(
                    f"an image over a buffer needs a width that is a multiple of {alignment} on this device"
                )

    def _source(self, data: Any, part: Box) -> HostArray:
        return super()._source(_image_format.pixels_of(data) if hasattr(data, "getbands") else data, part)

    def _padded(self, pixels: HostArray) -> HostArray:
        if self._stored_channels == self._channels:
            return pixels
        stored = np.zeros((pixels.size // self._channels, self._stored_channels), pixels.dtype)
        stored[:, : self._channels] = pixels.reshape(-1, self._channels)
        stored[:, 3:] = _image_format.opaque(self._format)
        return stored

    def _rectangle(self, part: Box) -> tuple[ctypes.Array[ctypes.c_size_t], ctypes.Array[ctypes.c_size_t]]:
        axes = len(self._size)
        if part.extent[axes:] != self._shape[axes:]:
            raise ValueError("a region of an image has whole pixels: it cannot pick channels")
        return Triple(*part.start[:axes][::-1]), Triple(*(*part.extent[:axes][::-1], 1, 1)[:3])

    def _move(self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]) -> Event:
        # A blocking read brings an array that already has the stored channels.
        stored = host if host.size != math.prod(part.shape) else self._padded(host)
        arguments = self._handle, False, *self._rectangle(part), 0, 0, stored.ctypes.data
        function = f"clEnqueue{'Write' if write else 'Read'}Image"
        event = self._transfer_command(queue, function, arguments, write, after, stored.nbytes)
        if stored is not host:
            event._keep(stored)
        if write or stored is host:
            return event
        unpadded = UserEvent(context=self._context)

        def unpad(_: Event) -> None:
            host.reshape(-1, self._channels)[:] = stored[:, : self._channels]
            unpadded._set(event._poll(False))

        event.add_done_callback(unpad)
        return unpadded

    def _move_and_wait(
        self, host: HostArray, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> None:
        if write or self._stored_channels == self._channels:
            super()._move_and_wait(host, part, write, queue, after)
            return
        # Unpadded here, so that a read from inside a callback does not wait for the callback thread.
        stored = np.empty((host.size // self._channels, self._stored_channels), self._dtype)
        super()._move_and_wait(stored, part, False, queue, after)
        host.reshape(-1, self._channels)[:] = stored[:, : self._channels]

    def _copy_with_buffer(
        self, buffer: Buffer, buffer_part: Box, part: Box, write: bool, queue: Queue, after: tuple[Event, ...]
    ) -> Event:
        origin, extent = self._rectangle(part)
        count = math.prod(extent) * self._stored_channels
        if buffer.dtype != self._dtype:
            raise TypeError(f"the Buffer holds {buffer.dtype}, but the Image {self._dtype}: see .view()")
        if math.prod(buffer_part.shape) != count:
            raise ValueError(
                f"the Buffer has shape {buffer_part.shape}, but the Image has {tuple(extent)[: len(self._size)]} "
                f"pixels of {self._stored_channels} stored channels, which is {count} values"
            )
        if not count:
            return queue._no_work(after)
        (_, rows, _), side, _ = next(_regions.rectangles(buffer_part, buffer_part, self._dtype.itemsize))
        if rows > 1:
            raise ValueError("the Buffer's region must be contiguous to be copied to or from an Image")
        source, target = (buffer, self) if write else (self, buffer)
        function = "clEnqueueCopyBufferToImage" if write else "clEnqueueCopyImageToBuffer"
        place = (side.offset, origin, extent) if write else (origin, extent, side.offset)
        arguments = source._handle, target._handle, *place
        return queue._copy(function, arguments, source, target, after, count * self._dtype.itemsize)

    def _check_parameter(self, kind: str, type_name: str, writable: bool, what: str) -> None:
        own = f"image{self._kind}_t"
        if kind != "image" or (type_name.startswith("image") and type_name.replace("_depth", "") != own):
            raise TypeError(f"{what} cannot take an Image that is an {own}: see kind= of cl.Image")
        if self._access == (c.CL_MEM_READ_ONLY if writable else c.CL_MEM_WRITE_ONLY):
            raise TypeError(f"{what} cannot take an Image with the flag {MemFlags(self._access).name}")


def _check_size(context: Context, kind: str, size: tuple[int, ...]) -> None:
    for device in context.devices:
        limits = tuple(getattr(device, name) or 0 for name in KINDS[kind].limits)
        if any(extent > limit for extent, limit in zip(size, limits, strict=True)):
            raise ValueError(f"a {kind} image of size {size} is over the limit of {limits} on {device.name}")
