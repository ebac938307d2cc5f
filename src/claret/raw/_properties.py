"""Property lists, from a dict or a list, with their terminators added."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from claret._registry import constants as c
from claret.loader._names import describe
from claret.loader._prototypes import plain_type
from claret.raw._call import Call, Parameter
from claret.raw._handles import address_in
from claret.raw._inputs import checked_handle

# The keys that are followed by a list, and what ends it.
_LIST_ENDS = {
    c.CL_DEVICE_PARTITION_BY_COUNTS: 0,
    c.CL_DEVICE_PARTITION_BY_COUNTS_EXT: 0,
    c.CL_DEVICE_PARTITION_BY_NAMES_EXT: c.CL_PARTITION_BY_NAMES_LIST_END_EXT,
    c.CL_MEM_DEVICE_HANDLE_LIST_KHR: 0,
    c.CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: 0,
    c.CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: 0,
}


def properties(call: Call, parameter: Parameter, value: Any) -> object:
    if value is None:
        return None
    flat = _flattened(call, parameter, value)
    numbers = [_number(call, parameter, flat, index) for index in range(len(flat))]
    index = 0
    while index < len(numbers) and (key := numbers[index]):
        if key in _LIST_ENDS:
            if _LIST_ENDS[key] not in numbers[index:]:
                numbers.append(_LIST_ENDS[key])
            index = numbers.index(_LIST_ENDS[key], index) + 1
            continue
        label = f"{parameter.name}[{describe(parameter.element, key)}]"
        if index + 1 == len(numbers):
            raise call.wrong_value(label, "has no value: pass {key: value} or [key, value]")
        if key == c.CL_CONTEXT_PLATFORM and parameter.element == "cl_context_properties":
            checked_handle(call, label, "cl_platform_id", flat[index + 1])
        index += 2
    if any(numbers[index:]):
        raise call.wrong_value(parameter.name, "goes on after a key of 0, which ends the list")
    return (plain_type(parameter.element) * (len(numbers) + 1))(*numbers)


def _flattened(call: Call, parameter: Parameter, value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        flat = []
        for key, item in value.items():
            if isinstance(item, list | tuple) and key in _LIST_ENDS:
                flat += [key, *item, _LIST_ENDS[key]]
            else:
                flat += [key, item, _LIST_ENDS[key]] if key in _LIST_ENDS else [key, item]
        return flat
    listed = isinstance(value, Sequence | ctypes.Array) or getattr(value, "ndim", 0) == 1
    if not listed or isinstance(value, str | bytes):
        raise call.wrong_type(parameter.name, "a dict {key: value}, a list [key, value], or None", value)
    return list(value)


def _number(call: Call, parameter: Parameter, flat: list[Any], index: int) -> int:
    item = flat[index]
    number = int(item) if isinstance(item, bool) else address_in(item)
    if number is None or (number == 0 and hasattr(item, "int_ptr")):
        before = address_in(flat[index - 1]) if index % 2 else None
        name = f"{parameter.name}[{describe(parameter.element, before) if before else index}]"
        raise call.wrong_type(name, "an integer or a handle that was filled (the final 0 is added)", item)
    bits = 8 * ctypes.sizeof(plain_type(parameter.element))
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise OverflowError(f"{call.function}: {parameter.name} cannot hold {number}.")
    return number % (1 << bits)
