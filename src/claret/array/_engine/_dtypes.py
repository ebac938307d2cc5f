"""The dtypes that arrays can have."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.array._kernels._formula import DType
from claret.errors import UnsupportedError

BOOL, UINT8, INT32, UINT32, INT64, UINT64 = map(np.dtype, ("?", "u1", "i4", "u4", "i8", "u8"))
FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 = map(np.dtype, ("f4", "f8", "c8", "c16"))

NUMBERS: dict[DType, DType] = {
    np.dtype(code): np.dtype(code)
    for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16")
}
SINGLE: dict[Any, DType] = {FLOAT64: FLOAT32, COMPLEX128: COMPLEX64}
"""For each dtype that needs fp64, the one that does not."""


class PrecisionError(UnsupportedError, TypeError):
    """Double precision was asked of a device that lacks it."""


def as_dtype(dtype: Any) -> DType:
    """Anything that NumPy takes for a dtype, in the host's byte order."""
    if dtype is None:
        raise TypeError("a dtype is needed here, not None")
    found: DType = np.dtype(dtype)
    if not found.isnative:
        found = found.newbyteorder("=")
    if found in NUMBERS:
        return NUMBERS[found]
    if found.names and found.itemsize and not found.hasobject:
        return found
    cure = ": convert the data with .astype(np.float32)" if found.kind == "f" else ""
    raise TypeError(
        f"arrays hold booleans, integers, float32, float64, complex or records, not {found}{cure}"
    )


def real_part(dtype: DType) -> DType:
    """The dtype itself, unless it is complex."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype
