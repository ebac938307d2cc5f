"""Types as JSON values, for binaries, pickles and the cache."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.programs.types._signature import CType


def encode_dtype(dtype: np.dtype[Any]) -> Any:
    """A dtype as strings, lists and dicts, offsets and padding included."""
    if dtype.subdtype is not None:
        return [encode_dtype(dtype.subdtype[0]), list(dtype.shape)]
    if dtype.names is None or dtype.fields is None:
        return dtype.str
    return {
        "names": list(dtype.names),
        "formats": [encode_dtype(dtype[name]) for name in dtype.names],
        "offsets": [dtype.fields[name][1] for name in dtype.names],
        "itemsize": dtype.itemsize,
    }


def decode_dtype(data: Any) -> np.dtype[Any]:
    """The inverse of `encode_dtype`."""
    if isinstance(data, list):
        data = (decode_dtype(data[0]), tuple(data[1]))
    elif isinstance(data, dict):
        data = {**data, "formats": [decode_dtype(field) for field in data["formats"]]}
    dtype: np.dtype[Any] = np.dtype(data)
    if dtype.hasobject:
        raise ValueError("a C type cannot hold Python objects")
    return dtype


def encode_type(ctype: CType) -> list[Any]:
    dtype = None if ctype.dtype is None else encode_dtype(ctype.dtype)
    return [ctype.name, ctype.kind, dtype, ctype.width, ctype.size, ctype.shape]


def decode_type(data: list[Any]) -> CType:
    name, kind, dtype, width, size, shape = data
    return CType(name, kind, None if dtype is None else decode_dtype(dtype), width, size, tuple(shape))
