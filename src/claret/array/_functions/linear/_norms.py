"""Norms, and the other measures of a matrix."""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy as np

from claret.array._algorithms.factors._teams import LARGEST_SIDE
from claret.array._array import Array
from claret.array._functions._arguments import scalar_if_0d
from claret.array._functions._conversion import Operand, as_array, beside
from claret.array._functions._elementwise import isnan
from claret.array._functions._searching import where
from claret.array._functions._shapes import expand_dims, moveaxis
from claret.array._functions.linear import _host
from claret.array._functions.linear._lengths import euclidean, p_norm
from claret.array._functions.linear._solving import identity_like, solve_unchecked
from claret.array._functions.linear._spectra import svd, svdvals
from claret.array._functions.linear._stacks import as_matrices, check_matrices, float_operands, new_like
from claret.array._semantics._views import Axes, as_axes
from claret.programs.types._dtypes import real_part


def norm(x: Operand, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """The norm of vectors along one axis, or of matrices along two. By default, the Euclidean one of everything."""
    [x] = float_operands(x)
    axes = as_axes(axis, x.ndim)
    if len(axes) == 1 or (ord is None and axis is None):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError(f"a norm is taken over one axis or two, not over {len(axes)}")
    if ord in (None, "fro", "f"):
        return euclidean(x, axes, keepdims)
    if ord not in (1, -1, 2, -2, math.inf, -math.inf, "nuc"):
        raise ValueError(
            f"the order of a matrix norm is 'fro', 'nuc', or plus or minus 1, 2 or inf, not {ord!r}"
        )
    x = moveaxis(x, axes, (-2, -1))
    sizes = svdvals(x) if ord in (2, -2, "nuc") else abs(x).sum(-2 if ord in (1, -1) else -1)
    result = sizes.sum(-1) if ord == "nuc" else sizes.max(-1, initial=0) if ord > 0 else sizes.min(-1)
    return expand_dims(result, axes) if keepdims else result


def vector_norm(x: Operand, /, *, axis: Axes = None, keepdims: bool = False, ord: Any = 2) -> Array:
    """The norm of the elements along any axes, or along all."""
    [x] = float_operands(x)
    if np.ndim(ord) or not isinstance(ord, numbers.Real | Array | np.ndarray):
        raise ValueError(f"the order of a vector norm is a number, not {ord!r}")
    return p_norm(x, float(ord), as_axes(axis, x.ndim), keepdims)


def matrix_norm(x: Operand, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    """The norm of each matrix."""
    return norm(x, ord, (-2, -1), keepdims)


def cond(x: Operand, p: Any = None) -> Array:
    """The condition number of each matrix under the norm `p`, by default 2. That of a singular one is inf."""
    x = as_matrices(x)
    if 0 in x.shape[-2:]:
        raise np.linalg.LinAlgError("an empty matrix has no condition number")
    if p in (None, 2, -2):
        values = svdvals(x)
        ratios = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    elif x.shape[-1] > LARGEST_SIDE and _host.host_can_work_in_place(x):
        result = new_like(x, x.shape[:-2], real_part(x.dtype))
        return scalar_if_0d(_host.by_numpy(np.linalg.cond, [check_matrices(x, square=True)], result, p=p)[0])
    else:
        inverse, _ = solve_unchecked(check_matrices(x, square=True), identity_like(x, x.shape[-1]))
        ratios = matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p)
    return scalar_if_0d(where(isnan(ratios) & ~isnan(x).any((-2, -1)), math.inf, ratios))


def matrix_rank(A: Operand, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Array:
    """How many singular values are above `tol`, or above `rtol` times the largest: by default, above rounding."""
    if tol is not None and rtol is not None:
        raise ValueError("give tol or rtol, not both")
    A = as_array(A)
    if A.ndim < 2:
        return (A != 0).any().astype(np.int64)
    values = svd(A, compute_uv=False, hermitian=hermitian)
    limit = cutoff(values, max(A.shape[-2:]), rtol) if tol is None else beside(values, tol)[..., None]
    return as_array((values > limit).sum(-1))


def cutoff(values: Array, side: int, ratio: Any) -> Array:
    """`ratio` times the largest of each row of singular values. None stands for the rounding of a matrix."""
    if ratio is None:
        ratio = side * float(np.finfo(values.dtype).eps)
    largest = values.max(-1, keepdims=True, initial=0)
    return largest * (ratio if isinstance(ratio, int | float) else beside(values, ratio)[..., None])
