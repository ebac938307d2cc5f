"""Values from the host: Python numbers as kernel arguments, and anything else as NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret._native.core import defer
from claret.array._engine._storage import Storage, allocate
from claret.array._engine._workspace import Workspace
from claret.programs.scalars._operation import Kind, copy_as
from claret.programs.types._dtypes import BOOL, SINGLE, DType, as_dtype
from claret.runtime.base._capturing import derived


def scalar_kind(value: object) -> Kind | None:
    """What a number counts as in type promotion, or None if `value` is no number."""
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, np.generic):
        return value.dtype if value.dtype.kind in "biufc" else None
    return next((kind for kind in (int, float, complex) if isinstance(value, kind)), None)


def as_element(value: Any, dtype: DType) -> Any:
    """For `a[0] = value`, where NumPy refuses even its own scalars if a signed integer cannot hold them."""
    is_checked = dtype.kind == "i" and isinstance(value, np.generic) and value.dtype.kind in "iuf"
    return value.item() if is_checked else value


def packer(dtype: DType) -> Callable[[Any], bytes]:
    """Converts numbers as NumPy's assignment does, with its errors and warnings."""

    def convert(value: Any) -> bytes:
        return np.array(value, dtype).tobytes()

    return convert


@derived
def host_array(data: Any, workspace: Workspace, dtype: DType | None = None) -> NDArray[Any]:
    """`data` in C order, with a dtype that arrays can have. Python's floats take the device's default."""
    if isinstance(data, np.ndarray) and hasattr(data, "filled") and np.ma.is_masked(data):
        raise TypeError("a masked array would lose its mask: pass data.filled(value) or data.compressed()")
    host = np.asarray(data, dtype, order="C")
    if host.dtype.kind == "O" and isinstance(data, int):
        raise OverflowError(f"{data} does not fit a 64-bit integer")
    dtype = as_dtype(host.dtype) if dtype is None else dtype
    if not workspace.has_fp64 and dtype in SINGLE and _is_untyped(data):
        dtype = SINGLE[dtype]
    return host.astype(dtype, copy=False)


def _is_untyped(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return all(map(_is_untyped, data))
    return getattr(data, "dtype", None) not in SINGLE and isinstance(data, int | float | complex | np.generic)


def upload(data: Any, workspace: Workspace, dtype: DType | None = None) -> Storage:
    """A copy of `data`. The host's memory is free again on return."""
    if dtype is not None:
        workspace.check(dtype)
    host = host_array(data, workspace, dtype)
    dtype = as_dtype(host.dtype)
    if not host.ndim and dtype.kind != "V":
        return defer(copy_as(dtype), (host[()],), workspace)
    storage = allocate(workspace.layout(dtype, host.shape))
    if host.size:
        storage.buffer._upload(host, 0, workspace.queue())
    return storage
