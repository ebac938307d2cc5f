"""Linear systems, inverses and determinants, by LU and Cholesky factors."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from claret.array._algorithms.factors import _blocked
from claret.array._algorithms.factors._teams import LARGEST_FOR_ONE
from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes
from claret.array._functions._arguments import scalar_if_0d
from claret.array._functions._conversion import Operand, as_array, as_arrays
from claret.array._functions._creation import eye, tril, triu
from claret.array._functions._shapes import moveaxis
from claret.array._functions.linear import _host
from claret.array._functions.linear._products import matmul
from claret.array._functions.linear._stacks import (
    as_matrices,
    check_matrices,
    float_operands,
    new_flag,
    new_like,
    stacked,
    stored,
    working_copy,
)
from claret.array._semantics import _views
from claret.programs.types._dtypes import INT32, real_part

_LARGEST_FOR_CPU_KERNELS = 16


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _suits_lapack(a: Array) -> bool:
    return a.shape[-1] > _LARGEST_FOR_CPU_KERNELS and _host.host_can_work_in_place(a)


def identity_like(a: Array, rows: int, columns: int | None = None) -> Array:
    return eye(rows, columns, dtype=a.dtype, context=a._context)


def _factor(a: Array) -> tuple[Array, Array, Array]:
    """A stack of LU factors, its pivots, and whether any matrix was singular."""
    factors = working_copy(a, by_columns=True)
    pivots, failed = new_like(a, factors.shape[:2], INT32), new_flag(a)
    if a.size:
        _blocked.factor_lu(
            a._layout.workspace.queue(), stored(factors), pivots._storage.buffer, failed._storage.buffer
        )
    return factors, pivots, failed


def solve_unchecked(a: Array, b: Array) -> tuple[Array, Array]:
    """The solutions for stacks of matrices of one dtype, and whether any was singular."""
    batch = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if batch and math.prod(a.shape[:-2]) == 1 and math.prod(batch) > 1:
        # One matrix is factored once, for all the right-hand sides side by side.
        columns = moveaxis(_views.broadcast(b, batch + b.shape[-2:]), -2, 0)
        wide = _views.reshape(columns, (columns.shape[0], math.prod(columns.shape[1:])))
        x, failed = solve_unchecked(_views.reshape(a, a.shape[-2:]), wide)
        return _views.copy(moveaxis(_views.reshape(x, columns.shape), 0, -2)), failed
    x, b = new_like(a, batch + b.shape[-2:]), stacked(b, batch)
    queue = a._layout.workspace.queue()
    if x.size and a.shape[-1] <= LARGEST_FOR_ONE:
        a, failed = stacked(a, batch), new_flag(a)
        _blocked.solve_tiny(queue, stored(a), stored(b), stored(stacked(x)), failed._storage.buffer)
        return x, failed
    factors, pivots, failed = _factor(_views.broadcast(a, batch + a.shape[-2:]))
    if x.size:
        _blocked.solve_lu(queue, stored(factors), pivots._storage.buffer, stored(b), stored(stacked(x)))
    return x, failed


def solve(a: Operand, b: Operand) -> Array:
    """The `x` for which `a @ x` is `b`, which is one vector or a stack of matrices. Waits for the device."""
    a, b = float_operands(a, b)
    check_matrices(a, square=True)
    if not b.ndim or b.shape[-min(b.ndim, 2)] != a.shape[-1]:
        raise ValueError(
            f"matrices of shape {a.shape} cannot be solved for right-hand sides of shape {b.shape}"
        )
    if _suits_lapack(a):
        shape = broadcast_shapes(a.shape[:-2], b.shape[:-2]) + b.shape[-2:]
        return _host.by_numpy(np.linalg.solve, [a, b], new_like(a, shape))[0]
    x, failed = solve_unchecked(a, b[:, None] if b.ndim == 1 else b)
    _host.raise_if(failed, "Singular matrix")
    return _views.reshape(x, x.shape[:-1]) if b.ndim == 1 else x


def inv(a: Operand) -> Array:
    """The inverse of each matrix. Waits for the device."""
    a = as_matrices(a, square=True)
    if _suits_lapack(a):
        return _host.by_numpy(np.linalg.inv, [a], new_like(a, a.shape))[0]
    if not a.size or a.shape[-1] > LARGEST_FOR_ONE:
        return solve(a, identity_like(a, a.shape[-1]))
    x, a, failed = new_like(a, a.shape), stacked(a), new_flag(a)
    _blocked.solve_tiny(
        a._layout.workspace.queue(), stored(a), None, stored(stacked(x)), failed._storage.buffer
    )
    _host.raise_if(failed, "Singular matrix")
    return x


def _determinants(a: Array) -> list[Array]:
    factors, pivots, _ = _factor(a)
    results = [new_like(a, a.shape[:-2], dtype) for dtype in (a.dtype, real_part(a.dtype), a.dtype)]
    buffers = (x._storage.buffer for x in (pivots, *results))
    _blocked.determinants(a._layout.workspace.queue(), stored(factors), *buffers)
    return results


def det(a: Operand) -> Array:
    """The determinant of each matrix."""
    a = as_matrices(a, square=True)
    if _suits_lapack(a):
        return scalar_if_0d(_host.by_numpy(np.linalg.det, [a], new_like(a, a.shape[:-2]))[0])
    return scalar_if_0d(_determinants(a)[2])


def slogdet(a: Operand) -> SlogdetResult:
    """The sign of each determinant and the logarithm of its size, which does not overflow."""
    a = as_matrices(a, square=True)
    if _suits_lapack(a):
        results = new_like(a, a.shape[:-2]), new_like(a, a.shape[:-2], real_part(a.dtype))
        return SlogdetResult(*map(scalar_if_0d, _host.by_numpy(np.linalg.slogdet, [a], *results)))
    return SlogdetResult(*map(scalar_if_0d, _determinants(a)[:2]))


def cholesky(a: Operand, /, *, upper: bool = False) -> Array:
    """The lower triangular `L` with `L @ L.mT.conj() == a`, from the lower triangle of `a`. Waits for the device.

    With `upper`, its conjugate transpose, from the upper triangle.
    """
    a = as_matrices(a, square=True)
    if _suits_lapack(a):
        return _host.by_numpy(np.linalg.cholesky, [a], new_like(a, a.shape), upper=upper)[0]
    factors, failed = working_copy(a if upper else a.mT), new_flag(a)
    if a.size:
        _blocked.factor_cholesky(a._layout.workspace.queue(), stored(factors), failed._storage.buffer)
    _host.raise_if(failed, "Matrix is not positive definite")
    factors = _views.reshape(factors, a.shape)
    return triu(factors) if upper else tril(factors.mT)


def matrix_power(a: Operand, n: int) -> Array:
    """Each matrix to an integer power, by repeated squaring. A negative one needs an inverse."""
    a, n = check_matrices(as_array(a), square=True), operator.index(n)
    if n == 0:
        return _views.copy(_views.broadcast(identity_like(a, a.shape[-1]), a.shape))
    base = result = inv(a) if n < 0 else a
    for digit in f"{abs(n):b}"[1:]:
        result = matmul(result, result)
        if digit == "1":
            result = matmul(result, base)
    return _views.copy(a) if result is a else result


def tensorsolve(a: Operand, b: Operand, axes: Sequence[int] | None = None) -> Array:
    """The `x` for which `tensordot(a, x, x.ndim)` is `b`. The `axes` of `a` are first moved to its end."""
    a, b = as_arrays(a, b)
    if axes is not None:
        a = moveaxis(a, axes, range(-len(axes), 0))
    shape = a.shape[b.ndim :]
    if a.size != math.prod(shape) ** 2:
        raise np.linalg.LinAlgError(f"a tensor of shape {a.shape} is no square matrix after {b.ndim} axes")
    return _views.reshape(solve(_views.reshape(a, (math.prod(shape),) * 2), _views.flat(b)), shape)


def tensorinv(a: Operand, ind: int = 2) -> Array:
    """The inverse under `tensordot` over the first `ind` axes of `a`."""
    a = as_array(a)
    if ind <= 0:
        raise ValueError(f"ind is a positive number of axes, not {ind}")
    rows, columns = a.shape[:ind], a.shape[ind:]
    return _views.reshape(inv(_views.reshape(a, (math.prod(rows), math.prod(columns)))), columns + rows)
