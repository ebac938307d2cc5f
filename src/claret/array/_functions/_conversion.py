"""From other things to arrays, and from one dtype or device to another."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from claret.array._array import Array
from claret.array._engine._deferring import OperandError, common_workspace, defer
from claret.array._engine._host import upload
from claret.array._engine._memory import download
from claret.array._engine._storage import Storage
from claret.array._engine._workspace import MOST_AXES, Placement, Workspace, workspace_for
from claret.array._functions._arguments import Order, in_order, is_by_columns
from claret.array._semantics import _views
from claret.array._semantics._joining import join
from claret.array._semantics._subscripts import converted, warn_if_imaginary_lost
from claret.programs.scalars._operation import Operation, fixed, promoted
from claret.programs.scalars._operations import ISFINITE
from claret.programs.types._dtypes import FLOAT64, DType, as_dtype, c_type
from claret.runtime.commands._context import Context
from claret.runtime.devices import _selection
from claret.runtime.memory import _pyopencl
from claret.runtime.memory._buffer import Buffer

Operand = Array | ArrayLike
"""An array, or a number, a NumPy array or nested sequences, which are copied at the call."""


def asarray(
    a: Any,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: Placement = None,
    copy: bool | None = None,
    like: Any = None,
    context: Context | None = None,
) -> Array:
    """An array from an array, a `Buffer`, a NumPy array, a number or nested sequences.

    Data on the host is copied at the call. A `Buffer` or a PyOpenCL array shares its memory, as does an
    array that needs no conversion, unless `copy` is true. With `copy=False`, needing a copy raises `ValueError`.
    """
    wanted = None if dtype is None else as_dtype(dtype)
    if isinstance(a, Buffer):
        a = _from_buffer(a)
    elif not isinstance(a, Array) and _pyopencl.is_array(a):
        a = _from_pyopencl(a)
    if not isinstance(a, Array):
        if copy is False:
            raise ValueError("data on the host cannot reach a device without a copy")
        inner = None if wanted is not None and wanted.names else _array_within(a)
        workspace = workspace_of(like if inner is None else inner, device, context)
        result = Array(upload(a, workspace, wanted)) if inner is None else _from_nested(a, wanted, workspace)
        return result if order is None else in_order(result, order)

    workspace = workspace_of(a, device, context)
    wanted = a.dtype if wanted is None else wanted
    is_there = workspace is a._layout.workspace
    # A sum or an element becomes a real 0-d array, which `+=` changes in place.
    copy = a._is_scalar or None if copy is None else copy
    if is_there and wanted == a.dtype and not copy and (order is None or in_order(a, order) is a):
        return a
    if copy is False:
        raise ValueError("converting an array to another dtype, order or device takes a copy, but copy=False")
    if not is_there:
        return in_order(Array(upload(download(a), workspace, wanted)), order, a)
    warn_if_imaginary_lost(a.dtype, wanted)
    result = converted(a, wanted)
    result._is_scalar = False
    return in_order(result, order, a)


asanyarray = asarray


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Order = "K",
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int = 0,
    like: Any = None,
    device: Placement = None,
    context: Context | None = None,
) -> Array:
    """`asarray`, but a copy by default, with leading axes added until there are `ndmin`."""
    x = asarray(object, dtype, order, device=device, copy=copy, like=like, context=context)
    if 0 < ndmax < max(x.ndim, ndmin):
        raise ValueError(f"the array would have {max(x.ndim, ndmin)} axes, but ndmax is {ndmax}")
    return _views.reshape(x, (1,) * (ndmin - x.ndim) + x.shape) if ndmin > x.ndim else x


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> Array:
    """An array in C order, with at least one axis."""
    return array(a, dtype, copy=None, order="C", ndmin=1, like=like)


def asfortranarray(a: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> Array:
    """An array in Fortran order, with at least one axis."""
    return array(a, dtype, copy=None, order="F", ndmin=1, like=like)


def asarray_chkfinite(a: Any, dtype: DTypeLike | None = None, order: Order = None) -> Array:
    """`asarray`, but an infinity or NaN raises `ValueError`. Waits for the device."""
    x = asarray(a, dtype, order)
    if x.dtype.kind in "fc" and not Array(defer(ISFINITE, (x,))).all():
        raise ValueError("array must not contain infs or NaNs")
    return x


def require(a: Any, dtype: DTypeLike | None = None, requirements: Any = None, *, like: Any = None) -> Array:
    """An array that has the flags named in `requirements`, such as "C", "F", "W" and "O"."""
    letters = {word[0].upper() for word in requirements or ()}
    if letters - set("CFAWOE") or letters >= set("CF"):
        raise ValueError(f"{requirements!r} are not flags that an array can have together")
    x = asarray(a, dtype, next(iter(letters & set("CF")), None), like=like)
    lacks_one = any(not x.flags[letter] for letter in letters & set("WO"))
    return x.copy("A") if lacks_one else x


def copy(a: Operand, order: Order = "K", subok: bool = False) -> Array:
    """A copy. It is in C order, unless `order` asks for Fortran's."""
    a = as_array(a)
    return _views.copy(a.T).T if order != "K" and is_by_columns(order, a) else _views.copy(a)


def asnumpy(a: Any, order: Order = "C") -> NDArray[Any]:
    """A NumPy array with the same elements, as in CuPy."""
    return np.asarray(a, order="F" if is_by_columns(order) else "C")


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


def astype(x: Operand, dtype: DTypeLike, /, *, copy: bool = True, device: Placement = None) -> Array:
    """A copy with another dtype. Without `copy`, the array itself if it has that dtype."""
    result = asarray(x, as_dtype(dtype), device=device, copy=copy or None)
    result._is_scalar = x._is_scalar if isinstance(x, Array) else isinstance(x, np.generic)
    return result


def applied(operation: Operation, operands: tuple[Any, ...]) -> Array:
    """Unlike an operator, it takes whatever NumPy can convert, such as a column of pandas."""
    try:
        return Array(defer(operation, operands))
    except OperandError:
        hosts = (
            np.asarray(x) if hasattr(x, "__array__") and not isinstance(x, Array) else x for x in operands
        )
        return Array(defer(operation, (*hosts,)))


def as_array(x: Any) -> Array:
    return x if isinstance(x, Array) else asarray(x)


def as_arrays(*items: Any) -> list[Array]:
    """All in one context: that of the arrays among them, or else the current one."""
    arrays = [item for item in items if isinstance(item, Array)]
    context = common_workspace([*arrays]).context if arrays else None
    return [item if isinstance(item, Array) else asarray(item, context=context) for item in items]


def beside(x: Array, data: Any, dtype: DTypeLike | None = None) -> Array:
    """`data` as an array in the context of `x`."""
    return asarray(data, dtype, context=x._context)


def default_float(x: Array) -> DType:
    """What NumPy's float64 is on the device of `x`."""
    return x._layout.workspace.default(FLOAT64)


def as_floats(x: Array) -> Array:
    """`x`, with booleans and integers converted to the default float."""
    return _views.copy(x, default_float(x)) if x.dtype.kind in "biu" else x


def from_parts(real: Array, imaginary: Array) -> Array:
    """Unlike `real + 1j * imaginary`, an infinite part leaves the other alone."""
    dtype = np.result_type(real.dtype, np.complex64)
    pair = fixed("complex", f"({c_type(dtype)})({{0}}, {{1}})", (real.dtype,) * 2, dtype)
    return Array(defer(pair, (real, imaginary)))


def workspace_of(model: Any, device: Placement, context: Context | None = None) -> Workspace:
    """That of `model` if it is an array, unless another place is named."""
    if isinstance(model, Array) and context is None:
        workspace = model._layout.workspace
        if device is None or _selection.device(device) == workspace.device:
            return workspace
    return workspace_for(device, context)


def _from_buffer(buffer: Buffer) -> Array:
    if not buffer.dtype.isnative:
        raise TypeError(f"a buffer of {buffer.dtype} is in the wrong byte order to be an array")
    layout = workspace_for(context=buffer.context).layout(as_dtype(buffer.dtype), buffer.shape)
    return Array(Storage(layout, buffer._window(0, buffer.shape, buffer.dtype)))


def _from_pyopencl(theirs: Any) -> Array:
    dtype, memory = as_dtype(theirs.dtype), _pyopencl.memory_of(theirs)
    offset, *strides = (place // dtype.itemsize for place in (theirs.offset, *theirs.strides))
    if not theirs.dtype.isnative or any(place % dtype.itemsize for place in (theirs.offset, *theirs.strides)):
        raise ValueError("this PyOpenCL array is in another byte order, or not aligned to whole elements")
    flat = _from_buffer(memory._window(0, (memory.nbytes // dtype.itemsize,), dtype))
    return flat._view(tuple(map(int, theirs.shape)), tuple(map(int, strides)), int(offset))


def _array_within(data: Any) -> Array | None:
    """An array among nested sequences, if there is one."""
    first, depth = data, 0
    while isinstance(first, list | tuple) and first:
        first, depth = first[0], depth + 1
        if depth > MOST_AXES:
            return None  # NumPy refuses it, as it does a list that contains itself.
    level = [data]
    for _ in range(depth):
        level = list(itertools.chain.from_iterable(level))
        kinds = set(map(type, level))
        if Array in kinds:
            return next(item for item in level if isinstance(item, Array))
        if not kinds <= {list, tuple}:
            level = (
                [item for item in level if isinstance(item, list | tuple)] if kinds & {list, tuple} else []
            )
    return None


def _from_nested(items: Any, dtype: DType | None, workspace: Workspace) -> Array:
    arrays = [asarray(item, dtype, context=workspace.context) for item in items]
    if len(shapes := {each.shape for each in arrays}) > 1:
        raise ValueError(f"the items of a sequence must have one shape, but these have {sorted(shapes)}")
    return join([_views.reshape(each, (1, *each.shape)) for each in arrays], 0, common_dtype(arrays))


def common_dtype(arrays: list[Array]) -> DType:
    """NumPy's promotion, except that it does not bring in double precision on a device without it."""
    dtypes = {each.dtype for each in arrays}
    return dtypes.pop() if len(dtypes) == 1 else arrays[0]._layout.workspace.default(promoted((*dtypes,)))
