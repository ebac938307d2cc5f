"""Image kinds and formats, and how NumPy arrays and Pillow pictures map onto them."""

from __future__ import annotations

import ctypes
import functools
import os
from typing import Any, Literal, NamedTuple

import numpy as np

from claret._registry import constants as c
from claret.errors import UnsupportedError
from claret.runtime.commands._context import Context
from claret.runtime.memory import _values
from claret.runtime.memory._values import HostArray

ImageKind = Literal["1d", "1d_array", "1d_buffer", "2d", "2d_array", "3d"]


class Kind(NamedTuple):
    code: int
    fields: tuple[str, ...]  # Of cl_image_desc and the CL_IMAGE_ queries, fastest axis first.
    limits: tuple[str, ...]  # The device's attribute for each.


KINDS = {
    "1d": Kind(c.CL_MEM_OBJECT_IMAGE1D, ("width",), ("image2d_max_width",)),
    "1d_buffer": Kind(c.CL_MEM_OBJECT_IMAGE1D_BUFFER, ("width",), ("image_max_buffer_size",)),
    "1d_array": Kind(
        c.CL_MEM_OBJECT_IMAGE1D_ARRAY, ("width", "array_size"), ("image2d_max_width", "image_max_array_size")
    ),
    "2d": Kind(c.CL_MEM_OBJECT_IMAGE2D, ("width", "height"), ("image2d_max_width", "image2d_max_height")),
    "2d_array": Kind(
        c.CL_MEM_OBJECT_IMAGE2D_ARRAY,
        ("width", "height", "array_size"),
        ("image2d_max_width", "image2d_max_height", "image_max_array_size"),
    ),
    "3d": Kind(
        c.CL_MEM_OBJECT_IMAGE3D,
        ("width", "height", "depth"),
        ("image3d_max_width", "image3d_max_height", "image3d_max_depth"),
    ),
}
_CHANNELS = {
    **dict.fromkeys(("R", "A", "INTENSITY", "LUMINANCE", "DEPTH"), 1),
    **dict.fromkeys(("RG", "RA", "Rx"), 2),
    **dict.fromkeys(("RGB", "RGx", "sRGB"), 3),
    **dict.fromkeys(("RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "sRGBA", "sBGRA", "sRGBx"), 4),
}
# The normalised form of a dtype comes first.
_DTYPES = {
    "UNORM_INT8": "u1",
    "UNORM_INT16": "u2",
    "SNORM_INT8": "i1",
    "SNORM_INT16": "i2",
    **{f"UNSIGNED_INT{8 * size}": f"u{size}" for size in (1, 2, 4)},
    **{f"SIGNED_INT{8 * size}": f"i{size}" for size in (1, 2, 4)},
    "HALF_FLOAT": "f2",
    "FLOAT": "f4",
}
# A whole pixel in one integer.
_PACKED = {
    "UNORM_SHORT_565": "u2",
    "UNORM_SHORT_555": "u2",
    "UNORM_INT_101010": "u4",
    "UNORM_INT_101010_2": "u4",
}


class ImageFormat(NamedTuple):
    """A channel order and data type, spelt as in OpenCL without `CL_`: `ImageFormat("RGBA", "UNORM_INT8")`."""

    order: str
    data_type: str


def pixel(format: ImageFormat) -> tuple[np.dtype[Any], int]:
    """The dtype and number of the values that one pixel is stored as."""
    if format.order not in _CHANNELS or format.data_type not in _DTYPES | _PACKED:
        raise ValueError(
            f"{format} is not an order of {', '.join(_CHANNELS)} with a data type of {', '.join(_DTYPES | _PACKED)}"
        )
    if format.data_type in _PACKED:
        return np.dtype(_PACKED[format.data_type]), 1
    return np.dtype(_DTYPES[format.data_type]), _CHANNELS[format.order]


def encode(format: ImageFormat) -> ctypes.Array[ctypes.c_uint32]:
    return (ctypes.c_uint32 * 2)(*(getattr(c, f"CL_{name}") for name in format))


def decode(order: int, data_type: int) -> ImageFormat | None:
    """None for a vendor's format that has no NumPy form."""
    names = _names()
    return ImageFormat(names[order], names[data_type]) if order in names and data_type in names else None


@functools.cache
def _names() -> dict[int, str]:
    return {getattr(c, f"CL_{name}"): name for name in (*_CHANNELS, *_DTYPES, *_PACKED)}


def checked_kind(kind: str) -> Kind:
    if kind not in KINDS:
        raise ValueError(f"kind is one of {', '.join(map(repr, KINDS))}, not {kind!r}")
    return KINDS[kind]


def require_images(context: Context) -> None:
    for device in context.devices:
        if not device.image_support:
            raise UnsupportedError(
                f"{device.name} lacks images and samplers", advice="A cl.Buffer works everywhere."
            )


def supported(context: Context, kind: str, flags: int) -> list[ImageFormat]:
    require_images(context)
    access = (
        flags & (c.CL_MEM_READ_ONLY | c.CL_MEM_WRITE_ONLY | c.CL_MEM_KERNEL_READ_AND_WRITE)
        or c.CL_MEM_READ_WRITE
    )
    ask = functools.partial(
        context._call, "clGetSupportedImageFormats", context._handle, access, checked_kind(kind).code
    )

    def fetch() -> list[ImageFormat]:
        count = ctypes.c_uint32()
        ask(0, None, ctypes.byref(count))
        codes = (ctypes.c_uint32 * 2 * count.value)()
        if count.value:
            ask(count.value, codes, None)
        return list(dict.fromkeys(filter(None, (decode(*pair) for pair in codes))))

    return context._kept(f"formats {kind} {access}", fetch)


def split_shape(shape: tuple[int, ...], kind: str | None) -> tuple[str, int]:
    """The kind of image that an array of this shape is, and its channels."""
    if kind is None:
        has_channels = len(shape) >= 3 and shape[-1] <= 4
        kind = f"{min(max(len(shape) - has_channels, 1), 3)}d"
    axes = len(checked_kind(kind).fields)
    if len(shape) not in (axes, axes + 1) or (len(shape) > axes and not 1 <= shape[-1] <= 4):
        raise ValueError(
            f"a {kind} image has {axes} axes, and one more for 1 to 4 channels, but the shape is {shape}"
        )
    if 0 in shape:
        raise ValueError(f"an image cannot be empty, but the shape is {shape}")
    return kind, shape[-1] if len(shape) > axes else 1


def choose(
    available: list[ImageFormat],
    dtype: np.dtype[Any],
    channels: int,
    normalized: bool,
    given: ImageFormat | None,
) -> ImageFormat:
    """A supported format with at least these channels. Devices have no plain three-channel ones."""
    if given is not None:
        if not isinstance(given, tuple) or len(given) != 2:
            raise TypeError(f'format= takes a cl.ImageFormat such as ("RGBA", "UNORM_INT8"), not {given!r}')
        candidates = [ImageFormat(*given)]
        stored, count = pixel(candidates[0])
        if (
            stored != dtype
            or (count != channels and (channels, candidates[0].order[-1]) != (3, "A"))
            or count < channels
        ):
            raise TypeError(
                f"{candidates[0]} has {count} channels of {stored}, but the data has {channels} of {dtype}"
            )
    else:
        types = [name for name, code in _DTYPES.items() if dtype == code]
        if not types:
            raise TypeError(
                f"an image cannot hold {dtype}: convert with .astype() to float32, float16, or integers up to 32 bits"
            )
        orders = [order for order in ("R", "RG", "RGBA") if len(order) >= channels]
        candidates = [ImageFormat(order, types[0 if normalized else -1]) for order in orders]
    if found := next((format for format in candidates if format in available), None):
        return found
    raise UnsupportedError(
        f"the device lacks the image format {candidates[0].order} {candidates[0].data_type}",
        advice="cl.Image.supported_formats() lists those that it has.",
    )


def opaque(format: ImageFormat) -> int:
    """The stored value that a kernel reads as 1."""
    return int(np.iinfo(pixel(format)[0]).max) if "NORM" in format.data_type else 1


def pixels_of(data: Any) -> HostArray:
    """An array, or a Pillow picture as the grey or RGB(A) values that it shows."""
    if isinstance(data, str | os.PathLike):
        raise TypeError("an Image is made from pixels, not from a file name: pass PIL.Image.open(name)")
    if (
        hasattr(data, "getbands")
        and data.mode not in ("L", "RGB", "RGBA", "I", "F")
        and "I;" not in data.mode
    ):
        data = data.convert("L" if data.mode == "1" else "RGBA" if data.has_transparency_data else "RGB")
    return _values.as_array(data)
