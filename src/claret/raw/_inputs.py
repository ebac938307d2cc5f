"""Converts the parameters that a C function reads."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from claret._registry import constants as c
from claret.loader._exported import owner_at
from claret.loader._prototypes import plain_type
from claret.loader._structs import struct_type
from claret.raw._call import Call, Parameter
from claret.raw._extents import extent
from claret.raw._handles import Handle, address_in, kind_of
from claret.raw._host import check_size, find_memory, is_pointer

# Their handles are no objects of an ICD, so they cannot be looked into.
_OPAQUE = "cl_mutable_command_khr"
# These `void *` lead to one value, so a number is never meant as their address.
_VALUES = {
    "pattern",
    "fill_color",
    "spec_value",
    "param_value",
    "input_value",
    "il",
    "buffer_create_info",
    "descriptor",
    "handle_ptr",
}
_MAY_BE_NULL = {
    ("clGetKernelWorkGroupInfo", "device"),
    ("clGetKernelSubGroupInfo", "device"),
    ("clGetKernelSubGroupInfoKHR", "in_device"),
    ("clGetSVMPointerInfoKHR", "device"),
    ("clSharedMemAllocINTEL", "device"),
    ("clSetContentSizeBufferPoCL", "content_size_buffer"),
}
_LOWEST_ADDRESS = 0x10000


def may_be_null(function: str, name: str) -> bool:
    return (function, name) in _MAY_BE_NULL or (function.startswith("clCommand") and name == "command_queue")


def integer(call: Call, name: str, c_type: str, value: Any) -> int:
    plain = value.value if isinstance(value, ctypes._SimpleCData) else value
    try:
        if isinstance(value, Handle):
            raise TypeError
        number = int(plain) if isinstance(plain, np.bool_) else operator.index(plain)
    except TypeError:
        raise call.wrong_type(name, f"an integer ({c_type})", value) from None
    if (plain_type(c_type)(number).value or 0) != number:
        raise OverflowError(f"{call.function}: {name} is a {c_type}, which cannot hold {number}.")
    return number


def scalar(call: Call, parameter: Parameter, value: Any) -> int:
    return integer(call, parameter.name, parameter.c_type, value)


def checked_handle(call: Call, name: str, kind: str, value: Any) -> int:
    """The address of a handle that must not be null. Its platform becomes the call's."""
    expected = f"a {kind}: a raw.{kind}, an object that wraps one, or its int_ptr"
    address = address_in(value)
    if value is None or address == 0:
        raise TypeError(
            f"{call.function}: {name} is {value!r}, a handle that was never filled. It takes {expected}."
        )
    if address is None:
        raise call.wrong_type(name, expected, value)
    found = kind_of(value) or _known_kind(call, address)
    if found not in (None, kind):
        raise TypeError(f"{call.function}: {name} takes {expected}, but got a {found}.")
    table = value._table if isinstance(value, Handle) else None
    if table:
        table.check_open()
    if not table or table not in call.session.tables:
        if kind == _OPAQUE:
            return address
        try:
            table = call.session.owner(address)
        except ValueError as error:
            raise call.wrong_value(name, f"takes a {kind}, but {str(error).rstrip('.')}") from None
    if call.table is None:
        call.table = table
    elif table.name != call.table.name:  # One driver's platforms cannot be told apart by their objects.
        raise call.wrong_value(name, f"belongs to {table.name}, but the other handles to {call.table.name}")
    return address


def _known_kind(call: Call, address: int) -> str | None:
    for table in call.session.tables:
        if address == table.platform:
            return "cl_platform_id"
        if address in table.listed_devices:
            return "cl_device_id"
    return kind_of(owner_at(address))


def handle(call: Call, parameter: Parameter, value: Any) -> int | None:
    if (value is None or address_in(value) == 0) and may_be_null(call.function, parameter.name):
        return None
    return checked_handle(call, parameter.name, parameter.c_type, value)


def _elements(call: Call, parameter: Parameter, value: Any, what: str, example: str) -> Sequence[Any]:
    """As many elements of an input array as the function will read."""
    length = call.length(parameter)
    if is_pointer(value):
        memory = find_memory(call, parameter.name, value, writable=False)
        assert memory and memory.element
        if not memory.address:
            raise call.wrong_value(parameter.name, "is a null pointer: pass a list, or None")
        available = length if memory.nbytes is None else memory.nbytes // memory.itemsize
        value = (memory.element * available).from_address(memory.address)
    listed = isinstance(value, Sequence | ctypes.Array) or getattr(value, "ndim", 0) == 1
    if not listed or isinstance(value, str | bytes | bytearray):
        raise call.wrong_type(parameter.name, f"a list of {what}, also for one: [{example}]", value)
    if len(value) < length or (len(value) and not length and isinstance(value, list | tuple)):
        raise call.wrong_value(parameter.name, f"has {len(value)} of {what}, but {call.reason(parameter)}")
    return [value[index] for index in range(length)]


def handles(call: Call, parameter: Parameter, value: Any) -> object:
    kind, name = parameter.element, parameter.name
    if value is None:
        if call.length(parameter):
            raise call.wrong_type(name, f"a list of {kind}, since {call.reason(parameter)}", value)
        return None
    example = kind.removeprefix("cl_").removesuffix("_id")
    addresses = [
        checked_handle(call, f"{name}[{index}]", kind, element)
        for index, element in enumerate(_elements(call, parameter, value, kind, example))
    ]
    return (ctypes.c_void_p * len(addresses))(*addresses) if addresses else None


def numbers(call: Call, parameter: Parameter, value: Any) -> object:
    if value is None:
        if parameter.length == 3:
            raise call.wrong_type(parameter.name, "a list of three integers", value)
        return None
    values = [
        integer(call, f"{parameter.name}[{index}]", parameter.element, element)
        for index, element in enumerate(_elements(call, parameter, value, "integers", "n"))
    ]
    return (plain_type(parameter.element) * len(values))(*values) if values else None


def _encoded(call: Call, name: str, value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, ctypes.c_char_p) and value.value is not None:
        return value.value
    try:
        return bytes(memoryview(value))
    except TypeError:
        raise call.wrong_type(name, "a str or bytes", value) from None


def text(call: Call, parameter: Parameter, value: Any) -> bytes | None:
    if value is None and parameter.name == "options":
        return None
    encoded = _encoded(call, parameter.name, value).rstrip(b"\0")
    if b"\0" in encoded:
        raise call.wrong_value(parameter.name, "has a NUL inside, where C would end it")
    return encoded


def texts(call: Call, parameter: Parameter, value: Any) -> object:
    """Sources, binaries or names of headers. `lengths` has been converted before."""
    if value is None and not call.length(parameter):
        return None
    elements = _elements(call, parameter, value, "str or bytes", "source")
    encoded = [_encoded(call, f"{parameter.name}[{index}]", one) for index, one in enumerate(elements)]
    for index, length in enumerate(call.arguments.get("lengths") or ()):
        size = len(encoded[index])
        in_characters = isinstance(elements[index], str) and length == len(elements[index]) != size
        if length > size or in_characters:
            unit = ", which counts characters" if in_characters else ""
            raise call.wrong_value(
                f"lengths[{index}]", f"is {length}{unit}, but {parameter.name}[{index}] has {size} bytes"
            )
    return (ctypes.c_char_p * len(encoded))(*encoded) if encoded else None


def structure(call: Call, parameter: Parameter, value: Any) -> int | None:
    if value is None and call.function == "clGetImageRequirementsInfoEXT":
        return None
    expected = struct_type(parameter.element)
    memory = find_memory(call, parameter.name, value, writable=False)
    if memory is None or memory.element not in (None, expected):
        raise call.wrong_type(parameter.name, f"a raw.{parameter.element}", value)
    check_size(call, parameter.name, memory, ctypes.sizeof(expected), f"a {parameter.element} is larger")
    call.temporaries.append(memory.owner)
    return memory.address


def pointers(call: Call, parameter: Parameter, value: Any) -> object:
    if value is None:
        return None
    addresses = [
        address(call, f"{parameter.name}[{index}]", element, writable=False)
        for index, element in enumerate(_elements(call, parameter, value, "addresses", "pointer"))
    ]
    return (ctypes.c_void_p * len(addresses))(*addresses) if addresses else None


def address(call: Call, name: str, value: Any, *, writable: bool) -> int | None:
    """Where the user's data is: in a buffer or ctypes object, or at an address given as a number."""
    if value is None:
        return None
    if kind_of(value) not in (None, "SVM pointer"):
        raise call.wrong_type(name, "host memory or an address, not an OpenCL object", value)
    number = address_in(value)
    if number is not None and (type(value) is not np.ndarray):
        if number and not _LOWEST_ADDRESS <= number <= ctypes.c_size_t(-1).value and _holds_data(name):
            raise call.wrong_type(name, "host memory such as a NumPy array, or an address", value)
        return number
    memory = find_memory(call, name, value, writable=writable)
    if memory is None:
        raise call.wrong_type(name, "a NumPy array, a bytearray, a ctypes object or an address", value)
    check_size(call, name, memory, *extent(call, name))
    call.lent.append(memory.owner)
    return memory.address


def _holds_data(name: str) -> bool:
    """Other untyped pointers belong to graphics APIs, whose handles can be small numbers."""
    return name.partition("[")[0].endswith(("ptr", "pointer", "pointers", "arg_value", "args", "memory"))


def untyped(call: Call, parameter: Parameter, value: Any) -> int | None:
    name = parameter.name
    if name in _VALUES or (call.function, name) == ("clSetKernelArg", "arg_value"):
        return _value(call, parameter, value)
    if name == "host_ptr":
        flags = call.arguments["flags"]
        writable = bool(flags & c.CL_MEM_USE_HOST_PTR and not flags & c.CL_MEM_READ_ONLY)
    else:
        writable = name in ("dst_ptr", "svm_ptr") or (name == "ptr" and "Read" in call.function)
    return address(call, name, value, writable=writable)


def _value(call: Call, parameter: Parameter, value: Any) -> int | None:
    name = parameter.name
    if value is None:
        return None
    listed = list(value) if isinstance(value, list | tuple) else [value]
    takes_pointers = call.function.startswith("clSetKernelExecInfo") and isinstance(value, list | tuple)
    addresses = [address_in(one) for one in listed if takes_pointers or hasattr(one, "int_ptr")]
    if listed and len(addresses) == len(listed) and None not in addresses:
        for one in listed:
            if (kind := kind_of(one)) and kind != "SVM pointer" and address_in(one):
                checked_handle(call, name, kind, one)
        value = (ctypes.c_void_p * len(addresses))(*addresses)
    memory = find_memory(call, name, value, writable=name == "handle_ptr")
    if memory is None:
        example = "np.float32(2), ctypes.c_int(5) or raw.cl_mem(int_ptr)"
        raise call.wrong_type(name, f"a value whose C type is known, such as {example}", value)
    check_size(call, name, memory, *extent(call, name))
    call.temporaries.append(memory.owner)
    return memory.address
