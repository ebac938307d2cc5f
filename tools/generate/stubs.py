"""Writes the type stubs of `claret.raw`."""

from __future__ import annotations

from collections.abc import Iterator

from .registry import Registry
from .tables import CTYPES, exports

_PREAMBLE = """\
import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
from typing_extensions import Buffer

from claret.raw import unchecked as unchecked
from claret.raw._handles import Handle as _Handle

class _Wrapper(Protocol):
    @property
    def int_ptr(self) -> int: ...

_Memory: TypeAlias = Buffer | ctypes._CArgObject | np.ndarray[Any, Any] | np.generic
_Data: TypeAlias = _Memory | int | _Wrapper | Sequence[Any] | None
_Output: TypeAlias = list[Any] | _Memory | None
_Properties: TypeAlias = Mapping[int, Any] | Sequence[Any] | _Memory | None

def name_of(c_type: str, value: int, /) -> str: ...
"""


def _annotation(registry: Registry, function: str, c_type: str, name: str) -> str:
    element = c_type.removeprefix("const ").removesuffix("*")
    if c_type.endswith(")"):
        return "Callable[..., object] | int | None"
    if name == "user_data":
        return "object"
    if c_type in registry.handles:
        optional = name.endswith(("device", "content_size_buffer")) or function.startswith("clCommand")
        return f"{c_type} | _Wrapper | int" + (" | None" if optional else "")
    if not c_type.endswith("*"):
        return "_Data" if registry.base_types(c_type)[-1] in ("void*", "HANDLE") else "SupportsIndex"
    if "propert" in element and name != "old_properties":
        return "_Properties"
    if element.endswith("char*"):
        return "Sequence[str | Buffer] | _Memory | None"
    if element == "char":
        return "str | bytes" + (" | None" if name == "options" else "")
    if element in registry.structs:
        return f"{element} | _Memory" if c_type.startswith("const") else "_Output"
    if element in registry.handles and (c_type.startswith("const") or name in ("mem_objects", "queues")):
        return f"Sequence[{element} | _Wrapper | int] | _Memory | None"
    if element not in (*registry.handles, *registry.typedefs, *CTYPES) or element == "void*":
        return "_Data"
    return "Sequence[SupportsIndex] | _Memory | None" if c_type.startswith("const") else "_Output"


def raw(registry: Registry) -> Iterator[str]:
    """The C API: every function, constant and type of OpenCL, under its C name."""
    yield _PREAMBLE
    scalars = [name for name in registry.typedefs if name.startswith(("cl_", "CLegl"))]
    yield from (f"class {name}(_Handle): ..." for name in registry.handles)
    yield from (f"{name} = ctypes.{CTYPES[registry.base_types(name)[-1]]}" for name in scalars)
    for name, members in registry.structs.items():
        yield from ["", f"class {name}(ctypes.Structure):"]
        for c_type, names in members:
            plain = c_type in registry.typedefs or c_type in ("size_t", "int")
            annotation = "bytes" if "[" in c_type else c_type if c_type in registry.structs else "Any"
            yield from (f"    {member}: {'int' if plain else annotation}" for member in names)
    yield ""
    yield from (f"{name}: {type(value).__name__}" for name, value in registry.constants.items())
    yield ""
    for name, (result, parameters) in registry.commands.items():
        declared = ", ".join(
            f"{one}: {_annotation(registry, name, c_type, one)}" + (" = None" if one == "errcode_ret" else "")
            for c_type, one in parameters
        )
        returned = result if result in registry.handles else "None" if result == "void" else "int"
        yield f"def {name}({declared}) -> {returned}: ..."
    yield ""
    types = [*registry.handles, *scalars, *registry.structs]
    yield from exports(["name_of", "unchecked", *types, *registry.constants, *registry.commands])


def unchecked(registry: Registry) -> Iterator[str]:
    """The functions of `claret.raw`, returning codes."""
    yield from (f"from claret.raw import {name} as {name}" for name in registry.commands)
