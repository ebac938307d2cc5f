"""The C API's structs as ctypes structures, made when first needed."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

from claret._registry.types import STRUCTS
from claret.loader._prototypes import plain_type


def _member_type(c_type: str) -> Any:
    element, bracket, length = c_type.removesuffix("]").partition("[")
    if bracket:
        return plain_type(element) * int(length)
    return struct_type(c_type) if c_type in STRUCTS else plain_type(c_type)


@cache
def struct_type(name: str) -> Any:
    """Pointers and handles among the members are `c_void_p`."""
    fields = [(names[0], _member_type(c_type)) for c_type, names in STRUCTS[name]]
    every_name = {member for _, names in STRUCTS[name] for member in names}

    def initialise(self: ctypes.Structure, *values: object, **members: object) -> None:
        # ctypes would take a misspelt member as a new attribute, and leave the real one at 0.
        if unknown := members.keys() - every_name:
            raise TypeError(f"{name} has no member {min(unknown)}; it has {', '.join(dict(fields))}.")
        ctypes.Structure.__init__(self, *values, **members)

    def show(self: ctypes.Structure) -> str:
        return f"{name}({', '.join(f'{member}={getattr(self, member)!r}' for member, _ in fields)})"

    namespace = {"_fields_": fields, "__init__": initialise, "__repr__": show, "__module__": "claret.raw"}
    structure = type(name, (ctypes.Structure,), {**namespace, "__doc__": f"The C struct {name}."})
    for _, (first, *others) in STRUCTS[name]:
        for other in others:  # A union's members all have one type.
            setattr(structure, other, getattr(structure, first))
    return structure
