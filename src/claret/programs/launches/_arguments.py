"""The rules for what each kind of parameter accepts, and what to say when it gets something else."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np

from claret._native import core
from claret.programs.types._signature import CType, Parameter
from claret.runtime.base._capturing import derived
from claret.runtime.memory import _values

POINTER_KINDS = ("global", "constant")
_UNRESOLVED = (
    "its type could not be resolved, so a Python number cannot be converted: "
    "pass a NumPy scalar of exactly that type, such as np.float32(x)"
)


class Local(core.LocalBase):
    """Local memory for each work-group: `count` elements of the parameter's type, or bytes for `void`."""

    __slots__ = ()

    def __init__(self, count: int) -> None:
        try:
            count = operator.index(count)
        except TypeError:
            raise TypeError(
                f"Local() takes a whole number of elements, not {_values.describe(count)}"
            ) from None
        if not 0 <= count < 1 << 40:
            raise ValueError(f"Local() cannot hold {count} elements")
        self._count = count

    @property
    def count(self) -> int:
        """The number of elements."""
        return self._count

    def __repr__(self) -> str:
        return f"claret.Local({self._count})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Local, (self._count,)


def declaration(parameter: Parameter) -> str:
    """The parameter as C spells it."""
    name, kind, type_name = parameter.name, parameter.kind, parameter.type.name
    if kind in (*POINTER_KINDS, "local"):
        const = "const " if kind == "global" and not parameter.writable else ""
        return f"{kind} {const}{type_name} *{name}"
    return f"{type_name} {name}".strip()


def prototype(name: str, parameters: tuple[Parameter, ...]) -> str:
    return f"{name}({', '.join(map(declaration, parameters))})"


def make_slot(parameter: Parameter) -> core.Slot:
    ctype, kind, low, high, numpy_type = parameter.type, "other", 0, 0, None
    size = ctype.size
    if parameter.kind in POINTER_KINDS:
        kind = "pointer"
    elif parameter.kind in ("image", "sampler"):
        kind = "object"
    elif parameter.kind == "local":
        kind, size = "local", size or 1
    elif parameter.kind == "value" and ctype.kind == "scalar" and (dtype := ctype.dtype) is not None:
        numpy_type, size = dtype.type, dtype.itemsize
        if dtype.kind in "iu":
            kind, low, high = "integer", np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**63 - 1)
        elif dtype.kind == "f":
            kind = {4: "float", 8: "double"}.get(size, "other")
    return core.Slot(kind, size, parameter.writable or parameter.kind == "unknown", numpy_type, low, high)


@derived
def pack_value(value: Any, ctype: CType, what: str) -> bytes:
    if ctype.dtype is None:
        if isinstance(value, bytes):
            return value
        if isinstance(value, np.generic | np.ndarray) and not value.dtype.hasobject:
            return np.asarray(value, _values.device_dtype(value.dtype)).tobytes()
        raise TypeError(f"{what} got {_values.describe(value)}, but {_UNRESOLVED}")
    if getattr(value, "shape", ())[:1] == (1,) and (math.prod(value.shape) == 1 or ctype.kind == "vector"):
        # PyOpenCL's hosts pass such arrays.
        value = np.asarray(value).reshape(-1 if math.prod(value.shape) > 1 else ())[()]
    if ctype.kind == "struct" and (number := _as_complex(value, ctype.dtype)) is not None:
        part, count = _components(ctype)
        if count == 2 and part.kind == "f":
            return _values.pack(number, np.dtype((part, (2,))), what)
    if ctype.kind == "vector" and getattr(getattr(value, "dtype", None), "names", None) and value.shape == ():
        value = value.item()[: ctype.width]  # Another library's vector, as a record with its padding.
    dtype = np.dtype((ctype.dtype, (ctype.width,))) if ctype.kind == "vector" else ctype.dtype
    return _values.pack(value, dtype, what).ljust(ctype.size, b"\0")


def element_dtype(ctype: CType, dtype: np.dtype[Any], on_host: bool, what: str) -> np.dtype[Any]:
    """The dtype in which memory of `dtype` reaches a pointer to `ctype`. Raises if it cannot."""
    given, wanted = _values.device_dtype(dtype), ctype.dtype
    if wanted is None or given == wanted or _is_complex_pair(ctype, given):
        return given
    if ctype.kind == "scalar" and wanted.itemsize == given.itemsize == 1:
        return given
    if ctype.kind == "struct":
        scalar, count = _components(ctype)
        if count and given == scalar:
            return given
        if not _values.same_fields(given, wanted):
            problem = f"takes records {_fields(wanted)}, but got {_fields(given)}"
        elif on_host:
            return wanted
        else:
            problem = f"takes records of {wanted.itemsize} bytes, but got {given.itemsize} bytes laid out differently"
        name = ctype.name.removeprefix("struct ")
        raise TypeError(f"{what} {problem}: make the data with dtype=program.dtype({name!r})")
    if ctype.kind == "vector" and given.itemsize == ctype.size and _is_vector_record(given, wanted):
        return given
    cure = f"convert it with .astype(np.{wanted})" if on_host else f"make it with dtype=np.{wanted}"
    raise TypeError(
        f"{what} takes {wanted} elements, but got {given}: {cure}, or reinterpret it with .view(dtype)"
    )


def needs_shape_check(ctype: CType, dtype: np.dtype[Any]) -> bool:
    is_split = ctype.kind == "vector" or (ctype.kind == "struct" and dtype.names is None)
    return is_split and dtype.itemsize != ctype.size


def check_shape(ctype: CType, dtype: np.dtype[Any], shape: tuple[int, ...], what: str) -> None:
    if not needs_shape_check(ctype, dtype) or 0 in shape:
        return
    last = shape[-1] if shape else 1
    if ctype.width == 3:
        if last % 4 or (len(shape) > 1 and last != 4):
            raise TypeError(
                f"{what} got shape {shape}, but a 3-vector is padded to 4 values: give it a last axis of 4, "
                "as np.pad(array, ((0, 0), (0, 1))) does, or take a pointer to scalars and use vload3"
            )
    elif dtype.kind != "c" and last % (count := _components(ctype)[1]):
        raise TypeError(f"{what} needs a last axis that is a multiple of {count}, but got shape {shape}")


def check_alignment(ctype: CType, address: int, what: str) -> None:
    # A struct's alignment divides its size, and is rarely more than that of a float4.
    needed = math.gcd(ctype.size, 128 if ctype.kind == "vector" else 16) if ctype.size else 1
    if ctype.kind == "scalar" and ctype.dtype is not None:
        needed = ctype.dtype.itemsize
    if address % needed:
        raise ValueError(
            f"{what} needs memory aligned to {needed} bytes, but this starts {address % needed} bytes past that: "
            "use an ordinary Buffer, host memory from cl.pinned_empty, or a slice that starts at a whole element"
        )


def _as_complex(value: Any, record: np.dtype[Any]) -> Any:
    """A real number stands for a complex one only where the struct says that it is one."""
    kind = "f" if isinstance(value, int | float) else getattr(getattr(value, "dtype", None), "kind", "O")
    is_complex = isinstance(value, complex) or kind == "c"
    takes_real = kind in "iuf" and "imag" in (record.names or ())
    return complex(value) if (is_complex or takes_real) and not getattr(value, "shape", ()) else None


def _is_complex_pair(ctype: CType, given: np.dtype[Any]) -> bool:
    return given.kind == "c" and _components(ctype) == (np.finfo(given).dtype, 2)


def _components(ctype: CType) -> tuple[np.dtype[Any], int]:
    """The scalar type and count of a vector, or of a struct that is nothing but such scalars. Else the count is 0."""
    assert ctype.dtype is not None
    if ctype.kind != "struct":
        return ctype.dtype, ctype.width
    return _scalars_of(ctype.dtype)


@functools.lru_cache(maxsize=256)
def _scalars_of(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], int]:
    if dtype.base.fields is None:
        return dtype.base, math.prod(dtype.shape)
    fields = sorted(dtype.base.fields.values(), key=lambda field: field[1])
    members = [(offset, field.itemsize, *_scalars_of(field)) for field, offset, *_ in fields]
    end, scalar = 0, members[0][2] if members else dtype
    for offset, size, part, count in members:  # Those of a union overlap.
        if offset > end or part != scalar or not count:
            return dtype, 0
        end = max(end, offset + size)
    return scalar, dtype.itemsize // scalar.itemsize if members and end == dtype.base.itemsize else 0


def _is_vector_record(given: np.dtype[Any], component: np.dtype[Any]) -> bool:
    """Such as PyOpenCL's `float4`, with the fields x, y, z and w."""
    return given.names is not None and all(given[name].base == component for name in given.names)


def _fields(dtype: np.dtype[Any]) -> str:
    if dtype.base.names is None:
        return f"{dtype.base}{list(dtype.shape) or ''}"
    return "{" + ", ".join(f"{name}: {_fields(dtype.base[name])}" for name in dtype.base.names) + "}"
