"""Writes the tables of `claret._registry` and the error classes."""

from __future__ import annotations

import json
import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from .registry import Registry

CTYPES = {
    "int": "c_int",
    "unsigned int": "c_uint",
    "intptr_t": "c_ssize_t",
    "size_t": "c_size_t",
    "float": "c_float",
    "double": "c_double",
    "void*": "c_void_p",
    "char": "c_char",
    "unsigned char": "c_ubyte",
    **{f"{sign}int{bits}_t": f"c_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    # From the headers of Windows and VA-API, which the registry only names.
    "HANDLE": "c_void_p",
    **dict.fromkeys(("UINT", "D3DFORMAT", "DXGI_FORMAT", "VASurfaceID"), "c_uint"),
}
_OUT_OF_MEMORY = {"CL_MEM_OBJECT_ALLOCATION_FAILURE", "CL_OUT_OF_RESOURCES", "CL_OUT_OF_HOST_MEMORY"}


def query_types() -> dict[str, dict[str, list[str]]]:
    """For each query function, each query's type and perhaps its description."""
    return tomllib.loads(Path(__file__).with_name("queries.toml").read_text(encoding="utf-8"))


def literal(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
    return json.dumps(value)


def _table(declaration: str, rows: Mapping[str, object]) -> Iterator[str]:
    yield f"{declaration} = {{"
    yield from (f"    {literal(key)}: {literal(value)}," for key, value in rows.items())
    yield "}"


def exports(names: Iterable[str]) -> Iterator[str]:
    yield "__all__ = ["
    yield from (f"    {literal(name)}," for name in sorted(names))
    yield "]"


def constants(registry: Registry) -> Iterator[str]:
    """Every CL_ constant."""
    for name, value in registry.constants.items():
        if isinstance(value, float):
            yield f"{name} = {value!r}" if math.isfinite(value) else f'{name} = float("{value}")'
        else:
            yield f"{name} = 0x{value:X}" if value >= 0x900 else f"{name} = {value}"


def commands(registry: Registry) -> Iterator[str]:
    """The prototype of every C function."""
    yield "# Result, parameters as (type, name), and the versions or extensions that bring the function."
    yield from _table(
        "COMMANDS: dict[str, tuple[str, tuple[tuple[str, str], ...], tuple[str, ...]]]",
        {name: (*command, registry.origins[name]) for name, command in registry.commands.items()},
    )
    yield ""
    yield "# The functions that an extension always has."
    yield from _table("EXTENSIONS: dict[str, tuple[str, ...]]", registry.extensions)


def types(registry: Registry) -> Iterator[str]:
    """The C types."""

    def sized(c_type: str) -> str:
        return re.sub(r"\[(\w+)\]", lambda size: f"[{registry.constants[size[1]]}]", c_type)

    yield from ["HANDLES = (", *(f"    {literal(name)}," for name in registry.handles), ")", ""]
    yield "# The name in ctypes of each scalar type."
    scalars = {name: CTYPES[registry.base_types(name)[-1]] for name in [*CTYPES, *registry.typedefs]}
    yield from _table("SCALARS: dict[str, str]", scalars)
    yield ""
    yield "# Members as (type, names). Only a union has several names."
    yield from _table(
        "STRUCTS: dict[str, tuple[tuple[str, tuple[str, ...]], ...]]",
        {
            name: [(sized(c_type), names) for c_type, names in members]
            for name, members in registry.structs.items()
        },
    )


def groups(registry: Registry) -> Iterator[str]:
    """The constants that belong to each enumeration and bit field."""
    yield from _table("GROUPS: dict[str, tuple[str, ...]]", registry.groups)
    yield from ["", "BIT_FIELDS = {"]
    for name in registry.typedefs:
        if "cl_bitfield" in registry.base_types(name):
            yield f"    {literal(name)},"
    yield "}"


def queries(registry: Registry) -> Iterator[str]:
    """The queries of each cl*Info function."""
    yield "# The type of the answer, and the versions or extensions that bring the query."
    yield "QUERIES: dict[str, dict[str, tuple[str, tuple[str, ...]]]] = {"
    for function, rows in query_types().items():
        yield f"    {literal(function)}: {{"
        for name, (c_type, *_) in rows.items():
            if name not in registry.constants:
                raise ValueError(f"queries.toml has {name}, which is not in the registry")
            yield f"        {literal(name)}: {literal((c_type, registry.origins[name]))},"
        yield "    },"
    yield "}"


def errors(registry: Registry) -> Iterator[str]:
    """One exception for each error code."""
    classes: dict[int | float, tuple[str, str]] = {}
    for name in registry.errors:
        words = name.removeprefix("CL_").removesuffix("_ERROR").split("_")
        classes.setdefault(registry.constants[name], ("".join(map(str.capitalize, words)) + "Error", name))
    yield from ["from claret.errors._base import Error", ""]
    yield from exports(class_name for class_name, _ in classes.values())
    for code, (class_name, name) in classes.items():
        bases = "Error, MemoryError" if name in _OUT_OF_MEMORY else "Error"
        yield from ["", "", f"class {class_name}({bases}):", f'    """The driver returned {name}."""', ""]
        yield f"    code, _constant = {code}, {literal(name)}"
