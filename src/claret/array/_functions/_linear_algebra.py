"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence

from claret.array._algorithms.products import _matmul
from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes
from claret.array._engine._memory import packed, scratch
from claret.array._engine._storage import Storage, allocate
from claret.array._engine._workspace import Shape
from claret.array._functions._conversion import as_array, as_arrays, common_dtype
from claret.array._functions._statistics import sum
from claret.array._semantics import _views
from claret.programs.types._dtypes import FLOAT16, FLOAT32, DType


def matmul(x1: Array, x2: Array, /) -> Array:
    """The matrix product. Further axes are a batch, and broadcast."""
    x1, x2 = as_arrays(x1, x2)
    if not (x1.ndim and x2.ndim) or x1.shape[-1] != x2.shape[-min(x2.ndim, 2)]:
        raise ValueError(f"there is no matrix product of shapes {x1.shape} and {x2.shape}")
    dtype = common_dtype([x1, x2])
    if dtype.kind == "V":
        raise TypeError("matmul is not defined for records")
    if dtype == FLOAT16:
        return matmul(x1.astype(FLOAT32), x2.astype(FLOAT32)).astype(dtype)
    # With a vector, memory sets the pace, and a reduction reads it best.
    if x2.ndim == 1:
        return sum(x1 * x2, axis=-1, dtype=dtype)
    if x1.ndim == 1:
        return sum(x1[:, None] * x2, axis=-2, dtype=dtype)

    batch = broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
    (m, k), n = x1.shape[-2:], x2.shape[-1]
    workspace = x1._layout.workspace
    result = allocate(workspace.layout(dtype, (*batch, m, n)))
    (a, a_stride, a_transposed), (b, b_stride, b_transposed) = (_matrices(x, batch, dtype) for x in (x1, x2))
    _matmul.matmul(
        workspace.queue(),
        a.buffer,
        b.buffer,
        result.buffer,
        dtype,
        math.prod(batch),
        m,
        k,
        n,
        scratch(workspace),
        a_batch_stride=a_stride,
        b_batch_stride=b_stride,
        a_transposed=a_transposed,
        b_transposed=b_transposed,
    )
    return Array(result)


def _matrices(x: Array, batch: Shape, dtype: DType) -> tuple[Storage, int, bool]:
    """Its memory, the elements from one matrix to the next, and whether each is stored by columns."""
    is_single = math.prod(x.shape[:-2]) == 1
    if not is_single:
        x = _views.broadcast(x, batch + x.shape[-2:])
    is_transposed = not x._layout.contiguous and x.mT._layout.contiguous
    return (
        packed(x.mT if is_transposed else x, dtype),
        0 if is_single else math.prod(x.shape[-2:]),
        is_transposed,
    )


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes swapped."""
    x = as_array(x)
    if x.ndim < 2:
        raise ValueError(f"a matrix has at least two axes, but the shape is {x.shape}")
    return _views.move_axis(x, x.ndim - 1, -2)


def tensordot(x1: Array, x2: Array, /, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """The sum of products over pairs of axes. A number pairs the last axes of `x1` with the first of `x2`."""
    x1, x2 = as_arrays(x1, x2)
    if not isinstance(axes, Sequence):
        axes = (range(-axes, 0), range(axes))
    first, second = (_views.as_axes(each, x.ndim) for each, x in zip(axes, (x1, x2), strict=True))
    lengths = [x1.shape[axis] for axis in first]
    if lengths != [x2.shape[axis] for axis in second]:
        raise ValueError(f"axes {first} of shape {x1.shape} do not match axes {second} of shape {x2.shape}")
    left = _views.permute(x1, [axis for axis in range(x1.ndim) if axis not in first] + list(first))
    right = _views.permute(x2, list(second) + [axis for axis in range(x2.ndim) if axis not in second])
    rows, columns, inner = left.shape[: x1.ndim - len(first)], right.shape[len(second) :], math.prod(lengths)
    left = _views.reshape(left, (math.prod(rows), inner) if rows else (inner,))
    right = _views.reshape(right, (inner, math.prod(columns)) if columns else (inner,))
    return _views.reshape(matmul(left, right), rows + columns)


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The dot product of the vectors along an axis. Those of `x1` are conjugated."""
    x1, x2 = (_views.move_axis(x, _views.as_axis(axis, x.ndim), -1) for x in as_arrays(x1, x2))
    if x1.shape[-1] != x2.shape[-1]:
        raise ValueError(f"vectors of lengths {x1.shape[-1]} and {x2.shape[-1]} have no dot product")
    products = (x1.conj() if x1.dtype.kind == "c" else x1) * x2
    return sum(products, axis=-1, dtype=products.dtype)


def dot(a: Array, b: Array) -> Array:
    """The sum of products over the last axis of `a` and the last but one of `b`, or the only one."""
    a, b = as_arrays(a, b)
    return tensordot(a, b, ([-1], [-min(b.ndim, 2)])) if a.ndim and b.ndim else a * b


def outer(a: Array, b: Array) -> Array:
    """The product of each element of `a` with each of `b`, as a matrix."""
    a, b = as_arrays(a, b)
    return a.reshape(-1, 1) * b.reshape(-1)
