"""Arrays as stacks of matrices, for the algorithms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from claret.array._algorithms._matrices import Matrices
from claret.array._array import Array
from claret.array._engine._evaluation import evaluate
from claret.array._engine._storage import allocate
from claret.array._engine._workspace import Shape
from claret.array._functions._conversion import as_arrays, as_floats, common_dtype
from claret.array._semantics import _views
from claret.programs.types._dtypes import INT32, DType, computed_as


def float_operands(*operands: Any) -> list[Array]:
    """In one context and of one dtype. Integers count as the default float, and float16 as float32."""
    arrays = [as_floats(x) for x in as_arrays(*operands)]
    dtype = computed_as(common_dtype(arrays))
    if dtype.kind == "V":
        raise TypeError("linear algebra is not defined for records")
    return [x if x.dtype == dtype else _views.copy(x, dtype) for x in arrays]


def check_matrices(x: Array, *, square: bool = False) -> Array:
    if x.ndim < 2:
        raise np.linalg.LinAlgError(f"a matrix has at least two axes, but the shape is {x.shape}")
    if square and x.shape[-1] != x.shape[-2]:
        raise np.linalg.LinAlgError(f"the last two axes must be square, but the shape is {x.shape}")
    return x


def as_matrices(a: Any, *, square: bool = False) -> Array:
    return check_matrices(float_operands(a)[0], square=square)


def stacked(x: Array, batch: Shape | None = None) -> Array:
    """With three axes, after broadcasting to `batch`. It is a view, if the matrices are evenly spaced."""
    if batch is not None and batch != x.shape[:-2]:
        x = _views.broadcast(x, batch + x.shape[-2:])
    return x if x.ndim == 3 else _views.reshape(x, (math.prod(x.shape[:-2]), *x.shape[-2:]))


def stored(x: Array) -> Matrices:
    """Where an array of two or three axes lies. The caller keeps the array for as long as it uses this."""
    storage, layout = x._storage, x._layout
    evaluate(storage)
    strides, shape = layout.strides, layout.shape
    if len(shape) == 2:
        strides, shape = (0, *strides), (1, *shape)
    return tuple.__new__(Matrices, (storage.buffer, x._offset, *strides, layout.dtype, *shape))


def new_like(x: Array, shape: Shape, dtype: DType | None = None) -> Array:
    """Uninitialised, and in the context of `x`."""
    return Array(allocate(x._layout.workspace.layout(x.dtype if dtype is None else dtype, shape)))


def working_copy(x: Array, *, by_columns: bool = False) -> Array:
    """A stack with three axes in memory of its own, for an algorithm that works in place."""
    source = x.mT if by_columns else x
    copy = new_like(x, source.shape)
    copy[...] = source
    return stacked(copy).mT if by_columns else stacked(copy)


def new_flag(x: Array) -> Array:
    """A zero, for kernels to set when they fail."""
    flag = new_like(x, (), INT32)
    flag[...] = 0
    evaluate(flag._storage)
    return flag


def conjugate(x: Array) -> Array:
    """Not a copy, unless it is complex."""
    return x.conj() if x.dtype.kind == "c" else x


def adjoint(x: Array) -> Array:
    return conjugate(x).mT
