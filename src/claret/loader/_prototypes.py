"""The ctypes prototype of each C function, made when first needed."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

from claret._registry.commands import COMMANDS
from claret._registry.types import HANDLES, SCALARS

# OpenCL uses stdcall, which differs from C's convention on 32-bit Windows alone.
function_type: Any = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)


def plain_type(c_type: str) -> Any:
    """The ctypes type of a C type, with every pointer, handle and callback as `c_void_p`."""
    if c_type == "void":
        return None
    if c_type in HANDLES or c_type.endswith(("*", ")")):
        return ctypes.c_void_p
    return getattr(ctypes, SCALARS[c_type])


@cache
def prototype(name: str) -> Any:
    """Call the result with an address to get a function, or with a Python function to get a thunk."""
    result, parameters, _ = COMMANDS[name]
    return function_type(plain_type(result), *(plain_type(c_type) for c_type, _ in parameters))


def address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def has_errcode(name: str) -> bool:
    """Whether the function reports failure through its last parameter."""
    parameters = COMMANDS[name][1]
    return bool(parameters) and parameters[-1][1] == "errcode_ret"


@cache
def core_version(name: str) -> tuple[int, int] | None:
    """The version that brought a function, or None for that of an extension."""
    origin = COMMANDS[name][2][0] if name in COMMANDS else ""
    major, dot, minor = origin.partition(".")
    return (int(major), int(minor)) if dot else None
