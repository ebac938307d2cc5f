"""Converts the parameters that a C function writes. A Python list is filled after the call."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

from claret._registry import constants as c
from claret._registry.queries import QUERIES
from claret._registry.types import HANDLES, STRUCTS
from claret.loader._prototypes import plain_type
from claret.loader._structs import struct_type
from claret.raw._call import Call, Parameter
from claret.raw._handles import Handle, make_handle
from claret.raw._host import check_size, find_memory

_TEXT = ("char[]", "version", "words", "names")
# No driver has more of anything, and room for a mistaken count would exhaust memory.
_MOST_ENTRIES = 1 << 20


def _storage_type(element: str) -> Any:
    return struct_type(element) if element in STRUCTS else plain_type(element)


def _python_values(call: Call, element: str, storage: Any) -> list[Any]:
    if element in HANDLES:
        return [make_handle(element, address, call.table) for address in storage]
    if element == "char*":
        return [ctypes.string_at(address).decode(errors="replace") for address in storage]
    return [0 if value is None else value for value in storage]


def _own_storage(call: Call, name: str, c_type: Any) -> Any:
    """The number behind an output parameter, which is given a place if the caller passed None."""
    if not call.arguments.get(name):
        call.temporaries.append(number := c_type())
        call.arguments[name] = ctypes.addressof(number)
    return c_type.from_address(call.arguments[name])


def output(call: Call, parameter: Parameter, value: Any) -> int | None:
    """The parameter that counts the entries has been converted before."""
    if value is None:
        return None
    name, element, length = parameter.name, parameter.element, call.length(parameter)
    storage_type = _storage_type(element)
    if isinstance(value, list):
        if length > _MOST_ENTRIES:
            raise call.wrong_value(str(parameter.length), f"is {length}, which is over {_MOST_ENTRIES}")
        storage = (storage_type * max(length, 1))()
        count = _own_storage(call, parameter.counter, ctypes.c_uint) if parameter.counter else None

        def fill(result: int | None, code: int) -> None:
            if not code or name in ("errcode_ret", "binary_status") or name.startswith("num_"):
                filled = length if count is None else min(length, count.value)
                value[:] = _python_values(call, element, storage[:filled])

        call.afterwards.append(fill)
        return ctypes.addressof(storage)
    memory = find_memory(call, name, value, writable=True)
    size = ctypes.sizeof(storage_type)
    if isinstance(value, Handle):
        value._table = None  # It is about to stand for another object.
    if (
        memory is None
        or (issubclass(memory.element or object, Handle) and memory.element.__name__ != element)
        or (memory.itemsize not in (1, size) and (memory.element or element not in STRUCTS))
    ):
        ctypes_name = "ctypes.c_size_t" if element == "size_t" else f"raw.{element}"
        raise call.wrong_type(name, f"a list to fill, or memory for {element} such as {ctypes_name}()", value)
    check_size(call, name, memory, length * size, f"{call.reason(parameter)} of {size} bytes each")
    call.temporaries.append(memory.owner)
    return memory.address


@cache
def _answer_types(function: str) -> dict[int, str]:
    queries = QUERIES.get(function) or QUERIES.get(function.removesuffix("KHR"), {})
    return {getattr(c, name): c_type for name, (c_type, _) in queries.items()}


def answer(call: Call, parameter: Parameter, value: Any) -> int | None:
    """The `param_value` of a query. A list gets the elements of the answer; text is one element."""
    if value is None:
        return None
    if isinstance(value, list):
        return _answer_into(call, value)
    memory = find_memory(call, parameter.name, value, writable=True)
    if memory is None:
        raise call.wrong_type(parameter.name, "a list to fill, a ctypes object or a writable buffer", value)
    size = call.arguments["param_value_size"]
    check_size(call, parameter.name, memory, size, f"param_value_size is {size}")
    call.temporaries.append(memory.owner)
    return memory.address


def _answer_into(call: Call, target: list[Any]) -> int:
    c_type = _answer_types(call.function).get(call.arguments["param_name"], "bytes")
    before = [call.arguments[name] for name in call.given if not name.startswith("param_value")]
    needed = ctypes.c_size_t()
    call.api.unchecked(call.function)(*before, 0, None, ctypes.byref(needed))
    # A list has room for any answer, so a size of 0 means as much as it takes.
    stated = call.arguments["param_value_size"]
    size = call.arguments["param_value_size"] = min(stated, needed.value) if stated else needed.value
    storage = ctypes.create_string_buffer(size)
    binaries = []
    if c_type == "binaries" and size:
        sizes = memoryview(call.api.read(call.function, before[0], c.CL_PROGRAM_BINARY_SIZES)).cast("P")
        binaries = [ctypes.create_string_buffer(length) for length in sizes]
        pointers = (ctypes.c_void_p * len(binaries))(*map(ctypes.addressof, binaries))
        ctypes.memmove(storage, pointers, min(size, ctypes.sizeof(pointers)))

    def fill(result: int | None, code: int) -> None:
        if not code:
            target[:] = [one.raw for one in binaries] if binaries else _decoded(call, c_type, storage)

    call.afterwards.append(fill)
    return ctypes.addressof(storage) if size else 0


def _decoded(call: Call, c_type: str, storage: ctypes.Array[ctypes.c_char]) -> list[Any]:
    if c_type in _TEXT:
        return [storage.raw.rstrip(b"\0").decode(errors="replace")]
    if c_type in ("bytes", "binaries"):
        return [storage.raw]
    element = "intptr_t" if c_type == "partitions" else c_type.removesuffix("[]")
    storage_type = _storage_type(element)
    count = len(storage) // ctypes.sizeof(storage_type)
    return _python_values(call, element, (storage_type * count).from_buffer(storage))


def error_code(call: Call) -> ctypes.c_int:
    code: ctypes.c_int = _own_storage(call, "errcode_ret", ctypes.c_int)
    return code


def event(call: Call) -> ctypes.c_void_p:
    """Where the command's event will be."""
    place: ctypes.c_void_p = _own_storage(call, "event", ctypes.c_void_p)
    return place
