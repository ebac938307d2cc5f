"""The dtypes that generated code computes with, and their types in OpenCL C."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from claret.errors import PrecisionError
from claret.programs.types._builtin_types import C_NAMES

DType = np.dtype[Any]

BOOL, UINT8, INT32, UINT32, INT64, UINT64 = map(np.dtype, ("?", "u1", "i4", "u4", "i8", "u8"))
FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 = map(np.dtype, ("f2", "f4", "f8", "c8", "c16"))

NUMBERS: dict[DType, DType] = {
    np.dtype(code): np.dtype(code)
    for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16")
}
"""The standard's dtypes, each of which has a C type of its own."""
SINGLE: dict[Any, DType] = {FLOAT64: FLOAT32, COMPLEX128: COMPLEX64}
"""For each dtype that needs fp64, the one that does not."""
RANKED = np.dtype([("claret_rank", np.uint64), ("claret_index", np.int64)])
"""An element's place in the order of its dtype, and where it was found."""


class Precision:
    """Which dtypes a device can compute with."""

    def __init__(self, has_fp64: bool, device_name: str) -> None:
        self.has_fp64, self.device_name = has_fp64, device_name

    def check(self, dtype: DType) -> None:
        if not self.has_fp64 and dtype in SINGLE:
            raise PrecisionError(
                f"{self.device_name} lacks double precision, so it cannot hold or compute {dtype}",
                advice=f"Convert the data with dtype=xp.{SINGLE[dtype]}, and NumPy scalars with float().",
            )

    def default(self, dtype: DType) -> DType:
        """`dtype`, or its single precision twin where the choice was ours and the device has no other."""
        return dtype if self.has_fp64 else SINGLE.get(dtype, dtype)


def as_dtype(dtype: Any) -> DType:
    """Anything that NumPy takes for a dtype, in the host's byte order."""
    if dtype is None:
        raise TypeError("a dtype is needed here, not None")
    found: DType = np.dtype(dtype)
    if not found.isnative:
        found = found.newbyteorder("=")
    if found in NUMBERS:
        return NUMBERS[found]
    if found == FLOAT16:
        return FLOAT16
    if found.names and found.itemsize and not found.hasobject:
        return found
    cure = ": convert the data with .astype(np.float64)" if found.kind == "f" else ""
    raise TypeError(
        f"arrays hold booleans, integers, floats of up to 64 bits, complex or records, not {found}{cure}"
    )


def computed_as(dtype: DType) -> DType:
    """The dtype itself, unless it is float16, which is only stored."""
    return FLOAT32 if dtype == FLOAT16 else dtype


def real_part(dtype: DType) -> DType:
    """The dtype itself, unless it is complex."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def c_type(dtype: DType) -> str:
    """The type of one element. A record is a block of words, which kernels only move. A float16 is its bits."""
    if dtype == FLOAT16:
        return "ushort"
    if dtype.kind != "V":
        return C_NAMES[f"{dtype.kind}{dtype.itemsize}"]
    if dtype == RANKED:
        return "ulong2"
    word = math.gcd(dtype.itemsize, 8)
    return f"record_{dtype.itemsize // word}_{C_NAMES[f'u{word}']}"


def real_type(dtype: DType) -> str:
    """The type of an element, or of either part of a complex one."""
    return c_type(dtype).removesuffix("2")
