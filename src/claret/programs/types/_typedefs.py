"""NumPy dtypes written as OpenCL C typedefs, for `types=`."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.programs.types._builtin_types import C_NAMES, QUALIFIERS, WIDTHS, builtin_type, padded
from claret.programs.types._signature import CType

PADDING = "claret_padding_"


def checked_dtype(name: str, given: DTypeLike) -> np.dtype[Any]:
    """What the user gave for the type `name`, as a dtype in native byte order."""
    _check_identifier(name, "a name in types=")
    # To NumPy "float" is 64 bits wide, which nobody who writes kernels means by it.
    builtin = builtin_type(given) if isinstance(given, str) else None
    if builtin is not None and builtin.dtype is not None:
        return np.dtype((builtin.dtype, (builtin.width,))) if builtin.width > 1 else builtin.dtype
    if given is None:
        raise TypeError(f"types[{name!r}] must be a NumPy dtype, not None")
    try:
        return np.dtype(given).newbyteorder("=")
    except TypeError as error:
        raise TypeError(f"types[{name!r}] must be a NumPy dtype: {error}") from None


def declare(types: Mapping[str, np.dtype[Any]]) -> str:
    """The typedefs, each laid out exactly as its dtype."""
    lines: list[str] = []
    structs: dict[np.dtype[Any], str] = {}
    # A struct that holds another is at least as large and has the longer description.
    for name, dtype in sorted(types.items(), key=lambda item: len(str(item[1]))):
        if dtype.names is None:
            vector = dtype.ndim == 1 and _can_be_vector(dtype)
            lines.append(f"typedef {_declaration(name, dtype, vector, structs)};")
        else:
            lines.append(f"typedef {_struct(dtype, name, structs)} {name};")
            lines.append(f"typedef char claret_size_of_{name}[sizeof({name}) == {dtype.itemsize} ? 1 : -1];")
            structs[dtype] = name
    # A source may have a default under `#ifndef name`, which would otherwise win without a word.
    lines += [f"#define {name} {name}" for name in types]
    if any(re.search(r"\bhalf\d*\b", line) for line in lines):
        lines[:0] = ["#ifdef cl_khr_fp16", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable", "#endif"]
    return "".join(f"{line}\n" for line in lines)


def declared_type(name: str, dtype: np.dtype[Any]) -> CType | None:
    """What `declare` makes of a scalar, vector or struct, so that the compiler need not be asked."""
    if dtype.names is not None:
        return CType(name, "struct", dtype, 1, dtype.itemsize)
    if dtype.ndim == 0:
        builtin = builtin_type(_scalar(name, dtype))
    elif dtype.ndim == 1 and _can_be_vector(dtype):
        builtin = builtin_type(f"{_scalar(name, dtype.base)}{dtype.shape[0]}")
    else:
        return None
    return builtin and builtin._replace(name=name)


def _check_identifier(name: object, role: str) -> None:
    valid = isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    if not valid or name in QUALIFIERS or builtin_type(str(name)):
        raise ValueError(f"{name!r} cannot be {role}: it must be a C identifier that OpenCL C does not use")


def _scalar(name: str, dtype: np.dtype[Any]) -> str:
    try:
        return C_NAMES[f"{dtype.kind}{dtype.itemsize}"]
    except KeyError:
        raise TypeError(f"{name!r} in types= has the dtype {dtype}, which OpenCL C has no type for") from None


def _can_be_vector(dtype: np.dtype[Any]) -> bool:
    return dtype.ndim > 0 and dtype.shape[-1] in WIDTHS and dtype.base.kind in "iuf"


def _declaration(name: str, dtype: np.dtype[Any], vector: bool, structs: Mapping[np.dtype[Any], str]) -> str:
    base, shape = dtype.base, dtype.shape
    if 0 in shape:
        raise ValueError(f"{name!r} in types= has no elements, which C does not allow")
    if base.names is not None:
        element = structs.get(base) or _struct(base, "", structs)
    elif base.kind in "SV" and base.itemsize:
        element, shape = "char" if base.kind == "S" else "uchar", (*shape, base.itemsize)
    elif base.subdtype is not None:
        return _declaration(name + "".join(f"[{extent}]" for extent in shape), base, False, structs)
    elif vector:
        element, shape = f"{_scalar(name, base)}{shape[-1]}", shape[:-1]
    else:
        element = _scalar(name, base)
    return f"{element} {name}" + "".join(f"[{extent}]" for extent in shape)


def _struct(dtype: np.dtype[Any], tag: str, structs: Mapping[np.dtype[Any], str]) -> str:
    """A packed struct with its padding spelt out, so that no compiler can choose another layout."""
    assert dtype.names is not None and dtype.fields is not None
    fields = sorted((dtype.fields[name][1], name) for name in dtype.names)
    if not fields:
        raise ValueError(f"{tag or dtype!r} in types= has no fields, which C does not allow")
    members = []
    position, alignment = 0, 1
    limits = [*(offset for offset, _ in fields[1:]), dtype.itemsize]
    for (offset, name), limit in zip(fields, limits, strict=True):
        _check_identifier(name, "a field in types=")
        field = dtype[name]
        if offset + field.itemsize > limit:
            raise ValueError(f"the field {name!r} in types= overlaps the next; write the union in the source")
        if offset > position:
            members.append(f"uchar {PADDING}{position}[{offset - position}];")
        vector_size = padded(field.shape[-1]) * field.base.itemsize if _can_be_vector(field) else 0
        aligned = vector_size and math.gcd(offset, dtype.itemsize) % vector_size == 0
        # In an array there is no room for the padding of each 3-vector.
        vector = bool(aligned and offset + vector_size <= limit and (field.ndim == 1 or field.shape[-1] != 3))
        members.append(f"{_declaration(name, field, vector, structs)};")
        position = offset + max(field.itemsize, vector_size if vector else 0)
        alignment = max(alignment, vector_size if vector else _natural_alignment(field.base))
    if position < dtype.itemsize:
        members.append(f"uchar {PADDING}{position}[{dtype.itemsize - position}];")
    attribute = f"__attribute__((packed, aligned({math.gcd(alignment, dtype.itemsize)})))"
    return f"struct {attribute} {tag} {{ {' '.join(members)} }}"


def _natural_alignment(dtype: np.dtype[Any]) -> int:
    if dtype.names is not None:
        return max(_natural_alignment(dtype[name].base) for name in dtype.names)
    return dtype.itemsize if dtype.kind in "iufc" else 1
