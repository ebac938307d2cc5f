"""The types that OpenCL C has by itself."""

from __future__ import annotations

import re

import numpy as np

from claret.programs.types._signature import CType

SCALARS = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
C_NAMES = {code: name for name, code in SCALARS.items()} | {"b1": "uchar", "c8": "float2", "c16": "double2"}
"""The type that holds one element, by a dtype's kind and size."""
WIDTHS = (2, 3, 4, 8, 16)
_POINTER_SIZED = {"size_t": "u", "uintptr_t": "u", "ptrdiff_t": "i", "intptr_t": "i"}
_LONG_FORMS = {"unsigned": "uint", "signed char": "char", "atomic_flag": "int"}
QUALIFIERS = frozenset(
    prefix + word
    for word in ("global", "local", "constant", "private", "generic", "const", "volatile", "restrict")
    for prefix in ("", "__")
)


def builtin_type(name: str, address_bits: int = 64) -> CType | None:
    """The scalar, vector or `void` called `name`, or None if the source must have defined it."""
    if name == "void":
        return CType(name, "void")
    if name == "bool":
        return CType(name, "scalar", np.dtype(np.bool_), 1, 1)
    plain = _LONG_FORMS.get(name, name).replace("unsigned ", "u").removeprefix("atomic_")
    if plain in _POINTER_SIZED:
        size = address_bits // 8
        return CType(name, "scalar", np.dtype(f"{_POINTER_SIZED[plain]}{size}"), 1, size)
    match = re.fullmatch(r"([a-z]+)(2|3|4|8|16)?", plain)
    if not match or match[1] not in SCALARS:
        return None
    dtype, width = np.dtype(SCALARS[match[1]]), int(match[2] or 1)
    return CType(name, "vector" if width > 1 else "scalar", dtype, width, padded(width) * dtype.itemsize)


def padded(width: int) -> int:
    """How many components a vector takes up in memory."""
    return 4 if width == 3 else width
