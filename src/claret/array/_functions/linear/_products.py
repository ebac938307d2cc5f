"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._algorithms.products import _matmul
from claret.array._array import Array
from claret.array._codegen._shapes import is_gpu_shaped
from claret.array._engine._deferring import broadcast_shapes
from claret.array._engine._memory import scratch
from claret.array._engine._routines import run_on_host
from claret.array._functions._arguments import Order, check_cast, deliver, in_order, scalar_if_0d
from claret.array._functions._conversion import Operand, as_array, as_arrays, common_dtype
from claret.array._functions._folding import reduce_by
from claret.array._functions._manipulation import stack
from claret.array._functions._shapes import moveaxis
from claret.array._functions.linear import _host
from claret.array._functions.linear._stacks import conjugate, new_like, stacked, stored
from claret.array._semantics import _views
from claret.programs.types._dtypes import FLOAT16, FLOAT32, DType, as_dtype

TINY = 4
"""Matrices with no longer side are multiplied element-wise and summed, which fuses with the work around it."""
_WORTH_BLAS = 1 << 24
"""So many multiply-adds make up for waiting until the queue is empty."""
_WORTH_BLAS_BESIDE_FAST_KERNELS = 1 << 28
_WORTH_BLAS_WITH_VECTOR = 1 << 21
_LARGEST_FOR_KERNEL = 16**3
_FUSED_ON_GPU = 1 << 21
"""So many multiply-adds take a GPU less time than a launch, so they had better share one with other work."""


def matmul(
    x1: Operand,
    x2: Operand,
    /,
    out: Any = None,
    *,
    casting: str = "same_kind",
    order: Order = "K",
    dtype: DTypeLike | None = None,
) -> Array:
    """The matrix product. Further axes are a batch, and broadcast."""
    a, b = _of_one_dtype(x1, x2, dtype, casting)
    left, right = a.shape, b.shape
    if not (left and right) or left[-1] != right[-2 if len(right) > 1 else 0]:
        raise ValueError(f"there is no matrix product of shapes {left} and {right}")
    if len(left) + len(right) == 3 and _suits_blas(a if len(left) == 2 else b):
        product = new_like(a, left[:-1] + right[1:])
        run_on_host(np.matmul, [a, b], [product])
    # With a vector, memory sets the pace, and a reduction reads it best.
    elif len(right) == 1:
        product = _dots(a, b, -1)
    elif len(left) == 1:
        product = _dots(a[:, None], b, -2)
    else:
        product = _multiply_matrices(a, b)
    return deliver(product if order == "K" else in_order(product, order), out, casting)


def _suits_blas(matrix: Array) -> bool:
    """For a product with a vector. A matrix that is still pending is better never stored."""
    is_large = matrix.size >= _WORTH_BLAS_WITH_VECTOR and matrix.dtype.char in "fdFD"
    return (
        is_large
        and 1 in matrix._layout.strides
        and not matrix._storage.is_pending
        and _host.host_can_work_in_place(matrix)
    )


def _multiply_matrices(a: Array, b: Array) -> Array:
    left, right = a._layout, b._layout
    (m, k), n = left.shape[-2:], right.shape[-1]
    # Rows that share a matrix are one large product.
    if m == 1 and a.ndim > 2 == b.ndim and max(k, n) > TINY:
        rows = _views.reshape(a, (math.prod(a.shape[:-1]), k))
        return _views.reshape(_multiply_matrices(rows, b), (*a.shape[:-1], n))
    batch = () if left.ndim == right.ndim == 2 else broadcast_shapes(a.shape[:-2], b.shape[:-2])
    terms, workspace = math.prod(batch) * m * k * n, left.workspace
    if max(m, k, n) <= TINY or 1 in (m, n) or (terms <= _FUSED_ON_GPU and is_gpu_shaped(workspace.device)):
        return _dots(a[..., None], b[..., None, :, :], -2)
    if left.dtype == FLOAT16:
        return _multiply_matrices(a.astype(FLOAT32), b.astype(FLOAT32)).astype(FLOAT16)
    result = new_like(a, (*batch, m, n))
    # Each element is read many times, so a copy costs less than reading scattered memory.
    a = a if 1 in left.strides[-2:] else _views.copy(a)
    b = b if 1 in right.strides[-2:] else _views.copy(b)
    has_fast_kernels = workspace.context._quirks.products_rival_blas
    is_large = (
        terms >= (_WORTH_BLAS_BESIDE_FAST_KERNELS if has_fast_kernels else _WORTH_BLAS)
        and m * k * n > _LARGEST_FOR_KERNEL
    )
    if is_large and a.dtype.kind in "fc" and _host.host_can_work_in_place(a):
        run_on_host(np.matmul, [a, b], [result])
    elif result.size:
        a, b, out3 = (stacked(a, batch), stacked(b, batch), stacked(result)) if batch else (a, b, result)
        _matmul.matmul(workspace.queue(), stored(a), stored(b), stored(out3), scratch(workspace))
    return result


def _dots(a: Array, b: Array, axis: int) -> Array:
    if a.dtype == FLOAT16:
        return _dots(a.astype(FLOAT32), b.astype(FLOAT32), axis).astype(FLOAT16)
    return summed(a * b, axis)


def summed(products: Array, axis: _views.Axes) -> Array:
    """Unlike `sum`, it keeps the dtype."""
    return reduce_by(np.add, products, axis, products.dtype)


def _of_one_dtype(
    x1: Any, x2: Any, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> tuple[Array, Array]:
    if x1.__class__ is x2.__class__ is Array and dtype is None:
        first, second = x1._layout, x2._layout
        if first.dtype is second.dtype and first.workspace is second.workspace and first.dtype.kind != "V":
            return x1, x2
    arrays = as_arrays(x1, x2)
    wanted: DType = common_dtype(arrays) if dtype is None else as_dtype(dtype)
    if wanted.kind == "V":
        raise TypeError("a product is not defined for records")
    for x in arrays:
        check_cast(x.dtype, wanted, casting, "an operand")
    a, b = (x if x.dtype == wanted else _views.copy(x, wanted) for x in arrays)
    return a, b


def matrix_transpose(x: Operand, /) -> Array:
    """A view with the last two axes swapped."""
    return as_array(x).mT


def tensordot(a: Operand, b: Operand, axes: int | Sequence[int | Sequence[int]] = 2) -> Array:
    """The sum of products over pairs of axes. A number pairs the last axes of `a` with the first of `b`."""
    a, b = as_arrays(a, b)
    if not np.iterable(axes):
        count = operator.index(axes)
        axes = (range(-count, 0), range(count))
    pairs: Any = axes
    first, second = (_views.as_axes(each, x.ndim) for each, x in zip(pairs, (a, b), strict=True))
    lengths = [a.shape[axis] for axis in first]
    if lengths != [b.shape[axis] for axis in second]:
        raise ValueError(f"axes {first} of shape {a.shape} do not match axes {second} of shape {b.shape}")
    if not first:
        return _views.with_trailing_axes(a, b.ndim) * b
    left = _views.permute(a, [axis for axis in range(a.ndim) if axis not in first] + list(first))
    right = _views.permute(b, list(second) + [axis for axis in range(b.ndim) if axis not in second])
    rows, columns, inner = left.shape[: a.ndim - len(first)], right.shape[len(second) :], math.prod(lengths)
    left = _views.reshape(left, (math.prod(rows), inner) if rows else (inner,))
    right = _views.reshape(right, (inner, math.prod(columns)) if columns else (inner,))
    return scalar_if_0d(_views.reshape(matmul(left, right), rows + columns))


def dot(a: Operand, b: Operand, out: Any = None) -> Array:
    """The sum of products over the last axis of `a` and the last but one of `b`, or the only one."""
    a, b = _of_one_dtype(a, b)
    if not (a.ndim and b.ndim):
        return deliver(a * b, out, "same_kind")
    return matmul(a, b, out) if b.ndim <= 2 else deliver(tensordot(a, b, (-1, -2)), out, "same_kind")


def inner(a: Operand, b: Operand, /) -> Array:
    """The sum of products over the last axes of both."""
    a, b = as_arrays(a, b)
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


def outer(a: Operand, b: Operand, out: Any = None) -> Array:
    """The product of each element of `a` with each of `b`, as a matrix."""
    a, b = as_arrays(a, b)
    return deliver(_views.flat(a)[:, None] * _views.flat(b), out, "same_kind")


def vdot(a: Operand, b: Operand, /) -> Array:
    """The dot product of the flattened arrays. `a` is conjugated."""
    return vecdot(*map(_views.flat, as_arrays(a, b)))


def vecdot(
    x1: Operand,
    x2: Operand,
    /,
    out: Any = None,
    *,
    axis: int = -1,
    keepdims: bool = False,
    casting: str = "same_kind",
    dtype: DTypeLike | None = None,
) -> Array:
    """The dot product of the vectors along an axis. Those of `x1` are conjugated."""
    a, b = (moveaxis(x, axis, -1) for x in _of_one_dtype(x1, x2, dtype, casting))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vectors of lengths {a.shape[-1]} and {b.shape[-1]} have no dot product")
    result = _dots(conjugate(a), b, -1)
    return deliver(moveaxis(result[..., None], -1, axis) if keepdims else result, out, casting)


def matvec(
    x1: Operand,
    x2: Operand,
    /,
    out: Any = None,
    *,
    casting: str = "same_kind",
    dtype: DTypeLike | None = None,
) -> Array:
    """Each matrix of `x1` times a vector of `x2`. Further axes broadcast."""
    a, b = _of_one_dtype(x1, x2, dtype, casting)
    if a.ndim < 2 or b.shape[-1:] != a.shape[-1:]:
        raise ValueError(f"there is no product of matrices of shape {a.shape} and vectors of shape {b.shape}")
    return deliver(matmul(b, a.mT) if a.ndim == 2 else _dots(a, b[..., None, :], -1), out, casting)


def vecmat(
    x1: Operand,
    x2: Operand,
    /,
    out: Any = None,
    *,
    casting: str = "same_kind",
    dtype: DTypeLike | None = None,
) -> Array:
    """Each vector of `x1`, conjugated, times a matrix of `x2`. Further axes broadcast."""
    a, b = as_arrays(x1, x2)
    return matvec(matrix_transpose(b), conjugate(a), out, casting=casting, dtype=dtype)


def kron(a: Operand, b: Operand) -> Array:
    """The Kronecker product: a copy of `b` in the place of each element of `a`, times that element."""
    a, b = as_arrays(a, b)
    ndim = max(a.ndim, b.ndim)
    blocks, block = ((1,) * (ndim - x.ndim) + x.shape for x in (a, b))
    a = _views.reshape(a, tuple(side for length in blocks for side in (length, 1)))
    b = _views.reshape(b, tuple(side for length in block for side in (1, length)))
    return scalar_if_0d(_views.reshape(a * b, tuple(map(operator.mul, blocks, block))))


def cross(
    a: Operand, b: Operand, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross product of vectors of 3 elements, or of 2, where the third is 0. Two of 2 give only the third."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = _of_one_dtype(a, b)
    a, b = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    if not {a.shape[-1], b.shape[-1]} <= {2, 3}:
        raise ValueError(
            f"a cross product takes vectors of 2 or 3 elements, not of {a.shape[-1]} and {b.shape[-1]}"
        )
    (ax, ay, az), (bx, by, bz) = ([x[..., i] if i < x.shape[-1] else 0 for i in range(3)] for x in (a, b))
    third: Any = ax * by - ay * bx
    if a.shape[-1] == b.shape[-1] == 2:
        return as_array(third)
    return moveaxis(stack([ay * bz - az * by, az * bx - ax * bz, third], -1), -1, axisc)
