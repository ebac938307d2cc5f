"""From the values of enumerations and bit fields back to their names."""

from __future__ import annotations

from functools import cache

from claret._registry import constants
from claret._registry.commands import COMMANDS
from claret._registry.groups import BIT_FIELDS, GROUPS
from claret._registry.queries import QUERIES


@cache
def names_of(c_type: str) -> dict[int, str]:
    """The named values of a type. The first name of a value wins, and the core names come first."""
    names = list(GROUPS.get(c_type, ()))
    for function, queries in QUERIES.items():
        if (c_type, "param_name") in COMMANDS[function][1]:
            names += queries
    return {getattr(constants, name): name for name in reversed(names)}


def describe(c_type: str, value: int) -> str:
    """`CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR`. What has no name stays a number."""
    names = names_of(c_type)
    if value in names:
        return names[value]
    if c_type not in BIT_FIELDS or value <= 0:
        return hex(value) if names and value > 9 else str(value)
    bits = [1 << index for index in range(value.bit_length()) if value >> index & 1]
    unnamed = sum(bit for bit in bits if bit not in names)
    return " | ".join([names[bit] for bit in bits if bit in names] + ([hex(unnamed)] if unnamed else []))
