"""From other things to arrays, and from one dtype or device to another."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret.array._array import Array
from claret.array._engine._deferring import common_workspace
from claret.array._engine._host import upload
from claret.array._engine._memory import download
from claret.array._engine._storage import Foreign, allocate
from claret.array._engine._workspace import Placement, Workspace, workspace_for
from claret.array._engine._writing import assign
from claret.array._semantics._subscripts import converted, warn_if_imaginary_lost
from claret.programs.scalars._operation import copy_as, promoted
from claret.programs.types._dtypes import DType, as_dtype
from claret.runtime.commands._context import Context
from claret.runtime.devices import _selection
from claret.runtime.memory._buffer import Buffer

Operand = Array | NDArray[Any] | np.generic | complex
"""An array, or a number or NumPy array, which is copied at the call."""


def asarray(
    obj: Any,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: Placement = None,
    copy: bool | None = None,
    context: Context | None = None,
) -> Array:
    """An array from an array, a `Buffer`, a NumPy array, a number or nested sequences.

    Data on the host is copied at the call. A `Buffer` shares its memory, as does an array that needs no
    conversion, unless `copy` is true. With `copy=False`, needing a copy raises `ValueError`.
    """
    wanted = None if dtype is None else as_dtype(dtype)
    if isinstance(obj, Buffer):
        obj = _from_buffer(obj)
    if not isinstance(obj, Array):
        if copy is False:
            raise ValueError("data on the host cannot reach a device without a copy")
        first = _first_item(obj)
        if isinstance(first, Array):
            return _from_nested(obj, wanted, workspace_of(first, device, context))
        return Array(upload(obj, workspace_for(device, context), wanted))

    workspace = workspace_of(obj, device, context)
    wanted = obj.dtype if wanted is None else wanted
    is_there = workspace is obj._layout.workspace
    if is_there and wanted == obj.dtype and not copy:
        return obj
    if copy is False:
        raise ValueError("converting an array to another dtype or device takes a copy, but copy=False")
    if not is_there:
        return Array(upload(download(obj), workspace, wanted))
    warn_if_imaginary_lost(obj.dtype, wanted)
    return converted(obj, wanted)


def from_dlpack(x: Any, /, *, device: Placement = None, copy: bool | None = None) -> Array:
    """An array from any object that can give its data to the host through DLPack."""
    if not isinstance(x, Array):
        if not hasattr(x, "__dlpack__"):
            raise AttributeError(f"{type(x).__name__} has no __dlpack__: use asarray")
        if copy is False:
            raise BufferError("data from another library cannot reach an OpenCL device without a copy")
        is_on_host = x.__dlpack_device__()[0] == 1
        x = np.from_dlpack(x) if is_on_host else np.from_dlpack(x, device="cpu")
    return asarray(x, device=device, copy=copy)


def astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True, device: Placement = None) -> Array:
    """A copy with another dtype. Without `copy`, the array itself if it has that dtype."""
    return asarray(x, dtype=as_dtype(dtype), device=device, copy=copy or None)


def as_array(x: Any) -> Array:
    return x if isinstance(x, Array) else asarray(x)


def as_arrays(*items: Any) -> list[Array]:
    """All in one context: that of the arrays among them, or else the current one."""
    arrays = [item for item in items if isinstance(item, Array)]
    context = common_workspace([*arrays]).context if arrays else None
    return [item if isinstance(item, Array) else asarray(item, context=context) for item in items]


def workspace_of(array: Array, device: Placement, context: Context | None = None) -> Workspace:
    """The array's own, unless another place is named."""
    if context is None and (device is None or _selection.device(device) == array.device):
        return array._layout.workspace
    return workspace_for(device, context)


def _from_buffer(buffer: Buffer) -> Array:
    if not buffer.dtype.isnative:
        raise TypeError(f"a buffer of {buffer.dtype} is in the wrong byte order to be an array")
    layout = workspace_for(context=buffer.context).layout(as_dtype(buffer.dtype), buffer.shape)
    return Array(Foreign(layout, buffer._window(0, buffer.shape, buffer.dtype)))


def _first_item(data: Any) -> Any:
    # NumPy refuses anything deeper, a list that contains itself included.
    for _ in range(64):
        if isinstance(data, list | tuple) and data:
            data = data[0]
    return data


def _from_nested(items: Any, dtype: DType | None, workspace: Workspace) -> Array:
    arrays = [asarray(item, dtype=dtype, context=workspace.context) for item in items]
    if len(shapes := {array.shape for array in arrays}) > 1:
        raise ValueError(f"the items of a sequence must have one shape, but these have {sorted(shapes)}")
    dtype = common_dtype(arrays)
    result = Array(allocate(workspace.layout(dtype, (len(arrays), *arrays[0].shape))))
    for number, array in enumerate(arrays):
        assign(result[number, ...], copy_as(dtype), (array,))
    return result


def common_dtype(arrays: list[Array]) -> DType:
    """NumPy's promotion, except that it does not bring in double precision on a device without it."""
    dtypes = {array.dtype for array in arrays}
    return dtypes.pop() if len(dtypes) == 1 else arrays[0]._layout.workspace.default(promoted((*dtypes,)))
