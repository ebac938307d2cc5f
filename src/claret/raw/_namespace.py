"""The names of `claret.raw`, each made when it is first asked for."""

from __future__ import annotations

import operator
from typing import Any

from claret._registry import constants
from claret._registry.commands import COMMANDS
from claret._registry.groups import BIT_FIELDS, GROUPS
from claret._registry.types import HANDLES, SCALARS, STRUCTS
from claret.errors._base import _BY_CODE
from claret.loader._names import describe
from claret.loader._prototypes import plain_type
from claret.loader._structs import struct_type
from claret.raw._binding import bind
from claret.raw._handles import HANDLE_TYPES

FUNCTIONS = list(COMMANDS)
NAMES = [
    *FUNCTIONS,
    *(name for name in vars(constants) if name.startswith("CL_")),
    *HANDLES,
    *STRUCTS,
    *(name for name in SCALARS if name.startswith(("cl_", "CLegl"))),
]


def look_up(module: dict[str, Any], name: str, *, checked: bool) -> Any:
    """Make one of a module's names, and keep it there."""
    if name not in module["__all__"]:
        raise AttributeError(f"module {module['__name__']!r} has no attribute {name!r}", name=name)
    if name in COMMANDS:
        value = bind(name, checked=checked)
    elif name in HANDLES:
        value = HANDLE_TYPES[name]
    elif name in STRUCTS:
        value = struct_type(name)
    else:
        value = plain_type(name) if name in SCALARS else getattr(constants, name)
    return module.setdefault(name, value)


def name_of(c_type: str, value: int, /) -> str:
    """The name of an enumeration's value, or the names of a bit field's bits.

    `name_of("cl_mem_flags", 0x24)` is "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR". Error codes have the
    type "cl_int". What has no name is given as a number.
    """
    number = operator.index(value)
    if c_type == "cl_int":
        return (
            "CL_SUCCESS" if number == 0 else str(_BY_CODE[number]._constant if number in _BY_CODE else number)
        )
    if not isinstance(c_type, str) or (c_type not in GROUPS and c_type not in BIT_FIELDS):
        raise ValueError(
            f"{c_type!r} is not the name of an enumeration or bit field, such as 'cl_mem_flags'."
        )
    return describe(c_type, number)


name_of.__module__ = "claret.raw"
