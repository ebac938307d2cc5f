"""Asks any cl*Info function, and decodes the answer by the query's type."""

from __future__ import annotations

import ctypes
import operator
import sys
from functools import cache
from typing import Any

from claret._registry import constants as c
from claret._registry.queries import QUERIES
from claret._registry.types import STRUCTS
from claret.errors._base import did_you_mean
from claret.loader._info import as_text, parse_version, unpack_version
from claret.loader._prototypes import plain_type
from claret.loader._structs import struct_type
from claret.loader._table import FunctionTable
from claret.runtime.base._flags import BY_C_TYPE
from claret.runtime.base._version import Version

# Their text is a label. Other text, such as a build log, is passed on whole.
_LABELLED = ("clGetPlatformInfo", "clGetDeviceInfo")


def query(api: FunctionTable, function: str, handles: tuple[object, ...], name: str | int) -> Any:
    """The answer to one query. `handles` are the parameters before `param_name`.

    For clGetKernelSubGroupInfo, the two parameters that follow `param_name` may follow in `handles` too.
    """
    number, c_type = resolve(function, name)
    if c_type == "binaries":
        return _binaries(api, handles)
    if function.startswith("clGetKernelSubGroupInfo"):
        answer = api.read(function, *handles[:2], number, *(handles[2:] or (0, None)))
    else:
        answer = api.read(function, *handles, number)
    if c_type == "char[]" and function not in _LABELLED:
        return answer.rstrip(b"\0").decode(errors="replace")
    return decode(c_type, answer)


def resolve(function: str, name: str | int) -> tuple[int, str]:
    """The number and type of a query given as "CL_MEM_SIZE", "mem_size", "size" or a number."""
    spellings = _spellings(function)
    if isinstance(name, str):
        key: str | int = name.lower()
    elif isinstance(name, bool) or not hasattr(name, "__index__"):
        raise TypeError(f"A query is a name or a CL_ constant, not {name!r}.")
    else:
        key = operator.index(name)
    if key in spellings:
        return spellings[key]
    for other in QUERIES:
        if key in _spellings(other):
            shown = repr(name) if isinstance(name, str) else hex(name)
            raise ValueError(f"{shown} is a query of {other}, not of {function}.")
    # A vendor's query whose type is not known.
    if isinstance(key, int):
        if not 0 <= key < 2**32:
            raise ValueError(f"{key} is not the number of a query.")
        return key, "bytes"
    from claret._registry.commands import COMMANDS
    from claret.loader._names import names_of

    kind = next(c_type for c_type, parameter in COMMANDS[function][1] if parameter == "param_name")
    for number, known in names_of(kind).items():
        if known.lower() == key:
            return number, "bytes"
    near = did_you_mean(key, (spelling for spelling in spellings if isinstance(spelling, str)))
    raise ValueError(f"{function} has no query {name!r}{near or '.'}")


@cache
def _spellings(function: str) -> dict[str | int, tuple[int, str]]:
    queries = QUERIES.get(function) or QUERIES[function.removesuffix("KHR")]
    # The words that begin the function's first query, such as "mem_", "kernel_arg_" or "program_build_".
    first = next(iter(queries)).lower().split("_")
    prefixes = ["cl_", f"cl_{first[1]}_"]
    if first[2] in ("arg", "build", "command", "alloc"):
        prefixes.append(f"cl_{first[1]}_{first[2]}_")
    spellings: dict[str | int, tuple[int, str]] = {}
    for name, (c_type, _) in queries.items():
        number = getattr(c, name)
        for spelling in (number, name.lower(), *(name.lower().removeprefix(prefix) for prefix in prefixes)):
            spellings.setdefault(spelling, (number, c_type))
    return spellings


def decode(c_type: str, answer: bytes) -> Any:
    """The Python value of an answer. The types that are not C's are explained in the generator's table."""
    match c_type:
        case "bytes":
            return answer
        case "char[]":
            return as_text(answer)
        case "words":
            return frozenset(as_text(answer).split())
        case "names":
            return tuple(filter(None, map(str.strip, as_text(answer).split(";"))))
        case "version":
            return Version(parse_version(as_text(answer)) or (1, 0), as_text(answer))
        case "partitions":
            numbers = decode("cl_device_partition_property[]", answer)
            return tuple(_named(c_type, number) for number in numbers if number)
    if c_type.endswith("[]"):
        element = c_type[:-2]
        size = ctypes.sizeof(struct_type(element) if element in STRUCTS else plain_type(element))
        starts = range(0, len(answer) - size + 1, size)
        return tuple(decode(element, answer[start : start + size]) for start in starts)
    if c_type in STRUCTS:
        return _decode_struct(c_type, answer)
    return _decode_scalar(c_type, answer)


def _decode_scalar(c_type: str, answer: bytes) -> Any:
    if c_type == "cl_float":
        return ctypes.c_float.from_buffer_copy(answer).value
    # By the answer's own length, since drivers do not all agree with the specification on the width.
    number = int.from_bytes(answer, sys.byteorder, signed=c_type in ("cl_int", "cl_build_status", "cl_GLint"))
    match c_type:
        case "cl_bool":
            return bool(number)
        case "cl_version":
            return Version(unpack_version(number))
        case "char*":
            return as_text(ctypes.string_at(number)) if number else ""
    return _named(c_type, number)


def _named(c_type: str, number: int) -> int:
    try:
        return BY_C_TYPE[c_type](number)
    except (KeyError, ValueError):  # A plain number, or a vendor's addition to an enumeration.
        return number


def _decode_struct(c_type: str, answer: bytes) -> Any:
    structure = struct_type(c_type)
    members = {}
    for member_type, (name, *_) in STRUCTS[c_type]:
        field = getattr(structure, name)
        part = answer[field.offset : field.offset + field.size]
        members[name] = decode("char[]" if member_type.startswith("char[") else member_type, part)
    return (members["name"], members["version"]) if c_type == "cl_name_version" else members


def _binaries(api: FunctionTable, handles: tuple[object, ...]) -> tuple[bytes, ...]:
    sizes = query(api, "clGetProgramInfo", handles, c.CL_PROGRAM_BINARY_SIZES)
    binaries = [ctypes.create_string_buffer(size) for size in sizes]
    pointers = (ctypes.c_void_p * len(binaries))(*map(ctypes.addressof, binaries))
    api.clGetProgramInfo(*handles, c.CL_PROGRAM_BINARIES, ctypes.sizeof(pointers), pointers, None)
    return tuple(binary.raw for binary in binaries)
