"""Typed handles, and what else can stand for one."""

from __future__ import annotations

import ctypes
import operator
from typing import Any

from claret._registry.types import HANDLES
from claret.loader._table import FunctionTable

# The classes of Claret and of PyOpenCL, by name: both lie above this layer.
_KINDS_BY_CLASS = {
    "Platform": "cl_platform_id",
    "Device": "cl_device_id",
    "Context": "cl_context",
    **dict.fromkeys(("Queue", "CommandQueue"), "cl_command_queue"),
    **dict.fromkeys(("Buffer", "Image", "MemoryObjectHolder"), "cl_mem"),
    **dict.fromkeys(("Build", "Program", "_Program"), "cl_program"),
    "Kernel": "cl_kernel",
    "Event": "cl_event",
    "Sampler": "cl_sampler",
    "SVM": "SVM pointer",
}


class Handle(ctypes.c_void_p):
    """The address of an OpenCL object. As in C, it owns nothing."""

    # The platform's functions, if the handle came from one of them.
    _table: FunctionTable | None = None

    def __init__(self, int_ptr: int | None = None) -> None:
        super().__init__(None if int_ptr is None else operator.index(int_ptr))

    @property
    def int_ptr(self) -> int:
        """The address as an integer, for the objects' `from_int_ptr`."""
        return self.value or 0

    def __index__(self) -> int:
        return self.value or 0

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self) or isinstance(other, int):
            return self.int_ptr == operator.index(other)
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self.int_ptr)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({hex(self.value) if self.value else ''})"


HANDLE_TYPES: dict[str, type[Handle]] = {
    name: type(name, (Handle,), {"__module__": "claret.raw", "__doc__": f"A handle of the C type {name}."})
    for name in HANDLES
}


def make_handle(kind: str, address: int | None, table: FunctionTable | None) -> Handle:
    handle = HANDLE_TYPES[kind](address)
    # The loader's own table lists the platforms, but is not theirs.
    handle._table = table if table and table.platform else None
    return handle


def kind_of(value: object) -> str | None:
    """The C type of a typed handle, or of the handle inside an object. None if it does not say."""
    if isinstance(value, Handle):
        return type(value).__name__
    if hasattr(type(value), "int_ptr"):
        for base in type(value).__mro__:
            if base.__name__ in _KINDS_BY_CLASS:
                return _KINDS_BY_CLASS[base.__name__]
    return None


def address_in(value: Any) -> int | None:
    """The address in a handle, an object with `int_ptr`, or an integer. None for anything else."""
    if isinstance(value, ctypes.c_void_p):
        return value.value or 0
    if hasattr(value, "int_ptr"):
        return operator.index(value.int_ptr)
    if isinstance(value, bool) or getattr(value, "ndim", None) or not hasattr(value, "__index__"):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None
