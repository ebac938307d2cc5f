"""Host memory, in all the forms in which Python can hand it over."""

from __future__ import annotations

import ctypes
from typing import Any, NamedTuple

import numpy as np

from claret.loader._prototypes import address_of
from claret.raw._call import Call

_REFERENCE: Any = type(ctypes.byref(ctypes.c_int()))


class Memory(NamedTuple):
    address: int
    # None behind a bare pointer.
    nbytes: int | None
    # Holding this keeps the memory where it is.
    owner: object
    # Its ctypes type without any array around it, if it has one.
    element: Any = None
    itemsize: int = 1


def _element_of(c_type: Any) -> Any:
    while issubclass(c_type, ctypes.Array):
        c_type = c_type._type_
    return c_type


def is_pointer(value: object) -> bool:
    return isinstance(value, _REFERENCE | ctypes._Pointer)


def find_memory(call: Call, name: str, value: Any, *, writable: bool) -> Memory | None:
    """The memory of a ctypes object or buffer, or behind `byref` or a pointer. None for other values."""
    if isinstance(value, ctypes._Pointer):
        element = _element_of(value._type_)
        target = (value._objects or {}).get("1") if isinstance(value._objects, dict) else None
        # `ctypes.pointer(x)` remembers x. A pointer that was cast may lead to any amount.
        whole = isinstance(target, value._type_) and ctypes.addressof(target) == address_of(value)
        nbytes = ctypes.sizeof(value._type_) if whole and not target._b_base_ else None  # type: ignore[union-attr]
        return Memory(address_of(value), nbytes, value, element, ctypes.sizeof(element))
    if isinstance(value, _REFERENCE):
        target, element = value._obj, _element_of(type(value._obj))
        left = ctypes.addressof(target) + ctypes.sizeof(target) - address_of(value)
        return Memory(address_of(value), left, value, element, ctypes.sizeof(element))
    if isinstance(value, ctypes.Array | ctypes.Structure | ctypes.Union | ctypes._SimpleCData):
        element = _element_of(type(value))
        return Memory(ctypes.addressof(value), ctypes.sizeof(value), value, element, ctypes.sizeof(element))
    try:
        view = memoryview(value)
    except TypeError:
        return None
    if not view.c_contiguous:
        raise call.wrong_value(name, "is not contiguous in C order: pass np.ascontiguousarray(...)")
    if writable and view.readonly:
        raise call.wrong_type(name, "memory that can be written, such as an array or a bytearray", value)
    if view.format == "O":
        raise call.wrong_type(name, "plain data, not Python objects", value)
    address = np.frombuffer(view, np.uint8).ctypes.data if view.nbytes else 0
    return Memory(address, view.nbytes, view, None, view.itemsize)


def check_size(call: Call, name: str, memory: Memory, needed: int, reason: str) -> None:
    if memory.nbytes is not None and memory.nbytes < needed:
        raise call.wrong_value(name, f"has {memory.nbytes} bytes, but {reason}: pass at least {needed} bytes")
