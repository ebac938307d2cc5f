"""Checking a SPIR-V module, and giving its specialisation constants the types that it declares."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

_MAGIC = 0x07230203
_HEADER_WORDS = 5
_TYPE_BOOL, _TYPE_INT, _TYPE_FLOAT = 20, 21, 22
_SPEC_CONSTANTS = (48, 49, 50)
_FUNCTION_END = 56
_CAPABILITY, _KERNEL = 17, 6
_DECORATE, _SPEC_ID = 71, 1


def specialization(module: bytes, constants: Mapping[int, object]) -> dict[int, bytes]:
    """The bytes of each constant. Raises ValueError for a module that would crash a driver."""
    types: dict[int, np.dtype[Any]] = {}
    result_types: dict[int, int] = {}
    results: dict[int, int] = {}
    capabilities = set()
    last = 0
    for last, operands in _instructions(module):
        match last, operands:
            case opcode, (capability,) if opcode == _CAPABILITY:
                capabilities.add(capability)
            case opcode, (result,) if opcode == _TYPE_BOOL:
                types[result] = np.dtype(np.bool_)
            case opcode, (result, 8 | 16 | 32 | 64 as bits, _) if opcode == _TYPE_INT:
                types[result] = np.dtype(f"u{bits // 8}")
            case opcode, (result, 16 | 32 | 64 as bits) if opcode == _TYPE_FLOAT:
                types[result] = np.dtype(f"f{bits // 8}")
            case opcode, (result_type, result, *_) if opcode in _SPEC_CONSTANTS:
                result_types[result] = result_type
            case opcode, (target, decoration, identifier) if (opcode, decoration) == (_DECORATE, _SPEC_ID):
                results[identifier] = target
    if last != _FUNCTION_END:
        raise ValueError("the SPIR-V module is truncated: it does not end with a function")
    if _KERNEL not in capabilities:
        raise ValueError("the SPIR-V module is not for OpenCL: it lacks the Kernel capability")
    declared = {i: types[result_types[r]] for i, r in results.items() if result_types.get(r) in types}
    if unknown := [identifier for identifier in constants if identifier not in declared]:
        raise ValueError(
            f"the module has no specialisation constant {unknown[0]!r}; it has {sorted(declared)}"
        )
    return {int(i): _converted(i, value, declared[i]) for i, value in constants.items()}


def _instructions(module: bytes) -> Iterator[tuple[int, tuple[int, ...]]]:
    order = next((mark for mark in "<>" if module[:4] == struct.pack(f"{mark}I", _MAGIC)), None)
    if order is None:
        raise ValueError("the data is not a SPIR-V module: it does not start with SPIR-V's magic number")
    words = struct.unpack_from(f"{order}{len(module) // 4}I", module)
    position = _HEADER_WORDS
    while position < len(words):
        count, opcode = divmod(words[position], 1 << 16)
        if count == 0 or position + count > len(words) or len(module) % 4:
            raise ValueError(f"the SPIR-V module is truncated or damaged at byte {4 * position}")
        yield opcode, words[position + 1 : position + count]
        position += count


def _converted(identifier: int, value: Any, dtype: np.dtype[Any]) -> bytes:
    if not isinstance(value, int | float | np.integer | np.floating | np.bool_):
        raise TypeError(f"specialisation constant {identifier} must be a number, not {type(value).__name__}")
    if dtype.kind == "f":
        return np.array(value, dtype).tobytes()
    if isinstance(value, float | np.floating):
        raise TypeError(
            f"specialisation constant {identifier} is an integer or bool, but {value!r} is a float"
        )
    number, bits = int(value), 1 if dtype.kind == "b" else 8 * dtype.itemsize
    # OpenCL's modules do not say whether an integer has a sign.
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise OverflowError(f"specialisation constant {identifier} has {bits} bits, too few for {number}")
    return np.array(number % (1 << bits), dtype).tobytes()
