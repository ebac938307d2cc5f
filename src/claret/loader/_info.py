"""The few queries that the loader itself needs, on bare C functions."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable

from claret._registry import constants as c
from claret.errors import _from_code

CFunction = Callable[..., int]


def read(function: CFunction, name: str, *arguments: object) -> bytes:
    """Ask the cl*Info function `name` for the size of an answer, then for the answer."""
    size = ctypes.c_size_t()
    code = function(*arguments, 0, None, ctypes.byref(size))
    answer = ctypes.create_string_buffer(0 if code else size.value)
    if len(answer):
        code = function(*arguments, len(answer), answer, None)
    if code:
        raise _from_code(code, name)
    return answer.raw


def as_text(answer: bytes) -> str:
    return answer.partition(b"\0")[0].decode(errors="replace").strip()


def list_handles(function: CFunction, name: str, *arguments: object) -> list[int]:
    """Call clGetPlatformIDs or clGetDeviceIDs. Finding none is no error."""
    count = ctypes.c_uint()
    code = function(*arguments, 0, None, ctypes.byref(count))
    handles = (ctypes.c_void_p * (0 if code else count.value))()
    if len(handles):
        code = function(*arguments, len(handles), handles, None)
    if code not in (c.CL_SUCCESS, c.CL_DEVICE_NOT_FOUND, c.CL_PLATFORM_NOT_FOUND_KHR):
        raise _from_code(code, name)
    return list(dict.fromkeys(handle for handle in handles if handle))


def parse_version(text: str) -> tuple[int, int] | None:
    """The version in `OpenCL 1.2 vendor's text`, however loosely the driver keeps to that form."""
    match = re.match(r"\s*(?:OpenCL\W*(?:C\W*)?)?v?([1-9])\.(\d)(?!\d)", text, re.IGNORECASE)
    return (int(match[1]), int(match[2])) if match else None


def unpack_version(number: int) -> tuple[int, int, int]:
    """The parts of a `cl_version`."""
    return (
        number >> (c.CL_VERSION_MINOR_BITS + c.CL_VERSION_PATCH_BITS),
        (number >> c.CL_VERSION_PATCH_BITS) & c.CL_VERSION_MINOR_MASK,
        number & c.CL_VERSION_PATCH_MASK,
    )


def read_version(function: CFunction, handle: int, text: str, numeric_query: int) -> tuple[int, int]:
    """The version in `text`; if that is malformed, the numeric one; failing that, the oldest."""
    if version := parse_version(text):
        return version
    number = ctypes.c_uint()
    code = function(handle, numeric_query, ctypes.sizeof(number), ctypes.byref(number), None)
    return (1, 0) if code else max((1, 0), unpack_version(number.value)[:2])
