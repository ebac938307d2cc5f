"""How many bytes a function touches behind each `void *`. The registry does not say."""

from __future__ import annotations

import ctypes
import re
import sys

from claret._registry import constants as c
from claret.loader._names import names_of
from claret.loader._structs import struct_type
from claret.raw._call import Call

# The parameter that gives the size of each.
_SIZES = {
    **dict.fromkeys(("ptr", "host_ptr", "dst_ptr", "src_ptr", "svm_ptr", "memory"), "size"),
    "pattern": "pattern_size",
    "arg_value": "arg_size",
    "param_value": "param_value_size",
    "input_value": "input_value_size",
    "spec_value": "spec_size",
    "descriptor": "descriptor_size",
    "handle_ptr": "handle_size",
    "il": "length",
    "args": "cb_args",
    "private_info": "cb",
}


def extent(call: Call, name: str) -> tuple[int, str]:
    """The least size of a parameter's memory, and the reason for it."""
    if _SIZES.get(name) in call.arguments:
        size = call.arguments[_SIZES[name]]
        return size, f"{_SIZES[name]} is {size}"
    if name == "fill_color":
        return 16, "a colour is four values of 32 bits"
    if name == "buffer_create_info":
        return ctypes.sizeof(struct_type("cl_buffer_region")), "it must be a raw.cl_buffer_region"
    if name == "ptr" and call.function.endswith("BufferRect"):
        return _rectangle(call), "host_origin, region and the pitches reach further"
    if name == "ptr" and call.function.endswith("Image"):
        return _image_region(call), "the region and the pitches reach further"
    if name == "host_ptr" and "image_format" in call.arguments:
        return _new_image(call), "the image is larger"
    return 0, ""


def _span(
    row: int, height: int, depth: int, row_pitch: int, slice_pitch: int, origin: tuple[int, ...]
) -> int:
    """The offset just past the last byte of a box whose rows have `row` bytes."""
    row_pitch = row_pitch or row
    slice_pitch = slice_pitch or row_pitch * height
    return (origin[2] + depth - 1) * slice_pitch + (origin[1] + height - 1) * row_pitch + origin[0] + row


def _rectangle(call: Call) -> int:
    given = call.arguments
    row, height, depth = given["region"][:3]
    return _span(row, height, depth, given["host_row_pitch"], given["host_slice_pitch"], given["host_origin"])


def _image_region(call: Call) -> int:
    def ask(query: int) -> int:
        return int.from_bytes(call.api.read("clGetImageInfo", call.arguments["image"], query), sys.byteorder)

    row_pitch, slice_pitch = (value for name, value in call.arguments.items() if name.endswith("_pitch"))
    width, height, depth = call.arguments["region"][:3]
    if depth == 1 and slice_pitch and ask(c.CL_IMAGE_HEIGHT) == 0:  # The rows of a 1D array are slices.
        height, depth = 1, height
    return _span(width * ask(c.CL_IMAGE_ELEMENT_SIZE), height, depth, row_pitch, slice_pitch, (0, 0, 0))


def _new_image(call: Call) -> int:
    given = call.arguments
    if not given["image_format"] or not given.get("image_desc", True):
        return 0
    pixel = _pixel_size(struct_type("cl_image_format").from_address(given["image_format"]))
    if "image_desc" in given:
        shape = struct_type("cl_image_desc").from_address(given["image_desc"])
        kind = names_of("cl_mem_object_type").get(shape.image_type, "")
        width, height = shape.image_width, 1 if "1D" in kind else shape.image_height
        depth = shape.image_array_size if "ARRAY" in kind else shape.image_depth if "3D" in kind else 1
        pitches = shape.image_row_pitch, shape.image_slice_pitch
    else:
        width, height, depth = given["image_width"], given["image_height"], given.get("image_depth", 1)
        pitches = given["image_row_pitch"], given.get("image_slice_pitch", 0)
    # A driver may copy the padding of the last row and slice too.
    return int(depth * (pitches[1] or height * (pitches[0] or width * pixel)))


def _pixel_size(image_format: ctypes.Structure) -> int:
    """From the names of the channel order and type. It is 0 for a vendor's format, which goes unchecked."""
    order = names_of("cl_channel_order").get(image_format.image_channel_order, "").removeprefix("CL_")
    data_type = names_of("cl_channel_type").get(image_format.image_channel_data_type, "")
    if "_SHORT_" in data_type or "101010" in data_type:  # All channels are packed into one number.
        return 2 if "_SHORT_" in data_type else 4
    channels = 1 if order in ("INTENSITY", "LUMINANCE", "DEPTH") else len(re.findall("[RGBA]", order))
    bits = re.search(r"INT(8|16|32)$", data_type)
    size = int(bits[1]) // 8 if bits else {"CL_HALF_FLOAT": 2, "CL_FLOAT": 4}.get(data_type, 0)
    return 0 if "_" in order else channels * size
