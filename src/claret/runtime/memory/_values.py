"""Host data on its way to a device: numbers by value, records by name, arrays in logical order."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from claret.runtime.base._capturing import derived

HostArray = np.ndarray[Any, np.dtype[Any]]
Shape = int | Sequence[int]


def checked_shape(shape: Shape) -> tuple[int, ...]:
    try:
        sizes = tuple(map(operator.index, shape)) if np.iterable(shape) else (operator.index(shape),)
    except TypeError:
        raise TypeError(f"a shape is an integer or a tuple of integers, not {shape!r}") from None
    if any(size < 0 for size in sizes):
        raise ValueError(f"a shape cannot have a negative size: {sizes}")
    return sizes


def device_dtype(dtype: Any) -> np.dtype[Any]:
    """The form in which a device holds a dtype."""
    result: np.dtype[Any] = np.dtype(dtype)
    if result.hasobject or not result.itemsize or result.kind == "T":
        raise TypeError(f"a device cannot hold dtype {result}: use numbers, or records of numbers")
    return result if result.isnative else result.newbyteorder("=")


def layout(shape: Shape, dtype: Any) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """As in NumPy, the axes of a dtype such as `(float32, 4)` move to the shape."""
    element = device_dtype(dtype)
    return checked_shape(shape) + element.shape, device_dtype(element.base)


@derived
def as_array(data: object) -> HostArray:
    if isinstance(data, bytes):
        return np.frombuffer(data, np.uint8)
    if type(data).__name__ == "MaskedArray" and np.ma.is_masked(data):
        raise TypeError("a device cannot hold a mask: pass array.filled(value)")
    return np.asarray(data)


def convert_list(values: Any, dtype: np.dtype[Any], what: str) -> HostArray:
    """Python's values as an array, provided that they fit."""
    if dtype.kind not in "biufc":
        return np.array(values, dtype)
    exact = np.array(values)
    if exact.size and exact.dtype.kind in "fcSU" and not np.can_cast(exact.dtype, dtype, "same_kind"):
        # NumPy takes integers on both sides of 2**63 for floats.
        if not all(isinstance(value, numbers.Integral) for value in np.array(values, object).flat):
            raise TypeError(f"{what} holds {dtype}, but the values are {exact.dtype}")
        exact = np.array(values, object)
    if exact.dtype.kind == "O":
        return np.frombuffer(b"".join(pack(value, dtype, what) for value in exact.flat), dtype).reshape(
            exact.shape
        )
    with np.errstate(over="ignore"):
        converted = exact.astype(dtype)
    lost = converted != exact if dtype.kind in "biu" else np.isinf(converted) & ~np.isinf(exact)
    if lost.any():
        raise OverflowError(f"{what} holds {dtype}, which {exact[lost][0]} does not fit")
    return converted


def same_fields(one: np.dtype[Any], other: np.dtype[Any]) -> bool:
    """Whether two dtypes differ at most in byte order, and in the offsets and order of their fields."""
    if one.shape != other.shape:
        return False
    one, other = one.base, other.base
    if one.names is None or other.names is None:
        return one.newbyteorder("=") == other.newbyteorder("=")
    return set(one.names) == set(other.names) and all(
        same_fields(one[name], other[name]) for name in one.names
    )


def assign(target: HostArray, source: HostArray) -> None:
    """`target[...] = source`, but by field name, where NumPy goes by position."""
    if target.dtype.names is None:
        target[...] = source
        return
    for name in target.dtype.names:
        assign(target[name], source[name])


@derived
def contiguous(array: HostArray, dtype: np.dtype[Any]) -> HostArray:
    """The array itself if a driver can take it as it is, else a copy in C order with `same_fields`."""
    if array.dtype == dtype and array.flags.c_contiguous:
        return array
    packed = (np.empty if dtype.names is None else np.zeros)(array.shape, dtype)
    assign(packed, array)
    return packed


def raw_bytes(array: HostArray) -> HostArray:
    """A contiguous array as a flat view of its bytes, padding included."""
    return array.reshape(-1).view(np.uint8)


def pack(value: Any, dtype: np.dtype[Any], what: str) -> bytes:
    """The bytes of a number, a sequence or a record, converted by value. `what` names it in errors."""
    if dtype.shape:
        return _pack_sequence(value, dtype, what)
    if dtype.names is not None:
        return _pack_record(value, dtype, what)
    if getattr(value, "shape", None) == () and not isinstance(value, np.generic):
        value = np.asarray(value)[()]
    if dtype.kind not in "biufc":
        return np.array(value, dtype).tobytes()
    if not isinstance(value, numbers.Number | np.bool_) or isinstance(value, np.timedelta64):
        raise TypeError(f"{what} takes a number, not {describe(value)}")
    if dtype.kind in "biu":
        return np.array(_integer(value, dtype, what), dtype).tobytes()
    if dtype.kind == "f" and isinstance(value, complex | np.complexfloating):
        raise TypeError(f"{what} is real ({dtype}), but got the complex number {value}")
    try:
        number = complex(value)  # type: ignore[arg-type]
        with np.errstate(over="ignore"):
            converted = np.array(number.real if dtype.kind == "f" else number, dtype)
        if np.isinf(converted) and not math.isinf(max(abs(number.real), abs(number.imag))):
            raise OverflowError
    except OverflowError:
        raise OverflowError(f"{what} is {dtype}, which holds at most {np.finfo(dtype).max:.4g}") from None
    return converted.tobytes()


def _integer(value: Any, dtype: np.dtype[Any], what: str) -> int:
    if not isinstance(value, numbers.Integral | np.bool_):
        raise TypeError(f"{what} is an integer ({dtype}), but got {describe(value)}: convert it with int()")
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    integer = int(value)
    if not low <= integer <= high:
        shown = integer if integer.bit_length() < 200 else f"a number of {integer.bit_length()} bits"
        raise OverflowError(f"{what} is {dtype}, which holds {low} to {high}, but got {shown}")
    return integer


def _pack_sequence(value: Any, dtype: np.dtype[Any], what: str) -> bytes:
    length, *rest = dtype.shape
    if isinstance(value, complex | np.complexfloating) and dtype.shape == (2,) and dtype.base.kind == "f":
        value = value.real, value.imag
    if isinstance(value, str) or not (isinstance(value, Sequence | np.void) or _has_axes(value)):
        raise TypeError(f"{what} takes a sequence of {length} values, not {describe(value)}")
    if len(value) != length:
        raise ValueError(f"{what} takes {length} values, but got {len(value)}")
    element = np.dtype((dtype.base, tuple(rest)))
    return b"".join(pack(value[index], element, f"{what}[{index}]") for index in range(length))


def _pack_record(value: Any, dtype: np.dtype[Any], what: str) -> bytes:
    names = dtype.names or ()
    fields: Mapping[str, Any] = dtype.fields or {}
    if getattr(getattr(value, "dtype", None), "names", None) and value.shape == ():
        value = {name: value[name] for name in value.dtype.names}
    elif isinstance(value, tuple) and set(getattr(value, "_fields", ())) == set(names):
        value = value._asdict()  # type: ignore[attr-defined]
    elif isinstance(value, tuple | list):
        if len(value) != len(names):
            raise ValueError(
                f"{what} has the {len(names)} fields {', '.join(names)}, but got {len(value)} values"
            )
        value = dict(zip(names, value, strict=True))
    elif not isinstance(value, Mapping):
        raise TypeError(f"{what} takes a record, tuple or dict of {', '.join(names)}, not {describe(value)}")
    # Of fields that share an offset, as a union's do, one is enough.
    if set(value) - set(names) or {fields[name][1] for name in value} != {fields[name][1] for name in names}:
        raise TypeError(f"{what} has the fields {', '.join(names)}, but got {', '.join(map(str, value))}")
    record = bytearray(dtype.itemsize)
    for name in value:
        field, offset = fields[name][:2]
        record[offset : offset + field.itemsize] = pack(value[name], field, f"{what}.{name}")
    return bytes(record)


def _has_axes(value: object) -> bool:
    return getattr(value, "shape", ()) != ()


def describe(value: object) -> str:
    kind = type(value).__name__
    if type(value).__module__.startswith("pyopencl"):
        cure = "" if "SVM" in kind or kind == "LocalMemory" else ", which cl.interop.from_pyopencl converts"
        return f"PyOpenCL's {kind}{cure}"
    if isinstance(value, float | complex | np.number):
        return f"the {kind} {value}"
    if hasattr(value, "dtype") and _has_axes(value):
        return f"{'a NumPy array' if kind == 'ndarray' else kind} of {value.dtype} with shape {value.shape}"  # type: ignore[attr-defined]
    return "None" if value is None else kind
