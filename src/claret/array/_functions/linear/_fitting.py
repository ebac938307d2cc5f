"""Least squares, and the statistics and polynomials that rest on linear algebra."""

from __future__ import annotations

import operator
import warnings
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_arrays, as_floats, beside, default_float
from claret.array._functions._creation import arange
from claret.array._functions._elementwise import sqrt
from claret.array._functions._manipulation import concatenate
from claret.array._functions._numbers import clip
from claret.array._functions._searching import where
from claret.array._functions._shapes import at_least, diagonal
from claret.array._functions.linear import _host
from claret.array._functions.linear._lengths import euclidean
from claret.array._functions.linear._norms import cutoff
from claret.array._functions.linear._products import matmul, outer
from claret.array._functions.linear._solving import inv
from claret.array._functions.linear._spectra import suits_lapack, svd
from claret.array._functions.linear._stacks import adjoint, as_matrices, float_operands, new_like
from claret.array._semantics import _views
from claret.programs.types._dtypes import INT32, as_dtype

_NOT_GIVEN: Any = ...


def pinv(a: Operand, rcond: Any = None, hermitian: bool = False, *, rtol: Any = _NOT_GIVEN) -> Array:
    """The pseudo-inverse of each matrix. Singular values up to `rcond` or `rtol` times the largest count as 0.

    The default is NumPy's 1e-15, but no less than the rounding of single precision. `rtol=None` is the
    standard's: the longer side times the dtype's epsilon.
    """
    if rcond is not None and rtol is not _NOT_GIVEN:
        raise ValueError("give rcond or rtol, not both")
    a = as_matrices(a)
    if rcond is None:
        rcond = rtol if rtol is not _NOT_GIVEN else 1e-15 if np.finfo(a.dtype).bits == 64 else None
    u, values, vh = svd(a, full_matrices=False, hermitian=hermitian)
    inverses = where(values > cutoff(values, max(a.shape[-2:]), rcond), 1 / values, 0)
    return matmul(adjoint(vh), inverses[..., None] * adjoint(u))


def lstsq(a: Operand, b: Operand, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The shortest `x` that brings `a @ x` closest to `b`, the squared residuals, the rank and the singular values.

    Singular values up to `rcond` times the largest count as 0. There are residuals only for a tall matrix of
    full rank. Waits for the device.
    """
    a, b = float_operands(a, b)
    if a.ndim != 2 or b.ndim not in (1, 2) or a.shape[0] != b.shape[0]:
        raise np.linalg.LinAlgError(
            f"a matrix of shape {a.shape} does not fit right-hand sides of shape {b.shape}"
        )
    (m, n), epsilon = a.shape, float(np.finfo(a.dtype).eps)
    rcond = epsilon * max(m, n) if rcond is None else epsilon if rcond < 0 else float(rcond)
    if suits_lapack(a):
        found: tuple[Array, Array, Array, Array] = _host.on_copies(np.linalg.lstsq, a, b, rcond=rcond)
        return found
    columns = b[:, None] if b.ndim == 1 else b
    u, values, vh = svd(a, full_matrices=False)
    counts = values > cutoff(values, m, rcond)
    x = matmul(adjoint(vh), where(counts, 1 / values, 0)[:, None] * matmul(adjoint(u), columns))
    rank = counts.sum(dtype=INT32)
    has_residuals = m > n and int(rank) == n
    residuals = (
        euclidean(columns - matmul(a, x), (0,), False) ** 2 if has_residuals else new_like(values, (0,))
    )
    return _views.reshape(x, (n, *b.shape[1:])), residuals, rank, values


def polyfit(
    x: Operand,
    y: Operand,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: Operand | None = None,
    cov: bool | str = False,
) -> Any:
    """The coefficients, highest first, of the polynomial that fits each column of `y` best. Waits for the device.

    `w` weighs the residuals. `full` adds what `lstsq` found and `rcond`, or `cov` the coefficients' covariance.
    """
    x, y = map(as_floats, as_arrays(x, y))
    count = int(deg) + 1
    if count < 1:
        raise ValueError(f"the degree of a polynomial cannot be {deg}")
    if x.ndim != 1 or not x.size or y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(f"polyfit takes a vector x and as many rows of y, not shapes {x.shape} and {y.shape}")
    if rcond is None:
        rcond = len(x) * float(np.finfo(x.dtype).eps)
    exponents = arange(count - 1, -1, -1, dtype=default_float(x), context=x._context)
    powers = x[:, None] ** exponents
    if w is not None:
        weights = as_floats(beside(x, w))
        if weights.shape != x.shape:
            raise TypeError(
                f"there must be a weight for each of {len(x)} points, but the shape is {weights.shape}"
            )
        powers, y = powers * weights[:, None], (y.T * weights).T
    # Columns of one length make the problem far better conditioned.
    scales = euclidean(powers, (0,), False)
    scaled = powers / scales
    solution, residuals, rank, values = lstsq(scaled, y, rcond)
    coefficients = solution / _views.with_trailing_axes(scales, y.ndim - 1)
    if full:
        return coefficients, residuals, rank, values, rcond
    if int(rank) != count:
        warnings.warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    if not cov:
        return coefficients
    if cov != "unscaled" and len(x) <= count:
        raise ValueError("scaling the covariance takes more points than coefficients")
    unscaled = _views.with_trailing_axes(inv(matmul(scaled.T, scaled)) / outer(scales, scales), y.ndim - 1)
    return coefficients, unscaled if cov == "unscaled" else unscaled * (residuals / (len(x) - count))


def roots(p: Operand) -> Array:
    """The roots of a polynomial, whose highest coefficient comes first, by LAPACK on the host."""
    return as_array(_host.on_copies(np.roots, as_floats(as_array(p))))


def cov(
    m: Operand,
    y: Operand | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Operand | None = None,
    aweights: Operand | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariances of the rows of `m` and `y`, or without `rowvar` of their columns.

    `fweights` count observations and `aweights` weigh them. Checking either waits for the device.
    """
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"ddof is an integer, not {ddof}")
    given = as_arrays(m, *([] if y is None else [y]))
    if any(x.ndim > 2 for x in given):
        raise ValueError(f"cov takes one or two axes, not shapes {[x.shape for x in given]}")
    common = np.result_type(*(x.dtype for x in given), default_float(given[0]))
    wanted = given[0]._layout.workspace.default(common) if dtype is None else as_dtype(dtype)
    parts = [at_least(x.astype(wanted, copy=False), 2) for x in given]
    # NumPy takes a `y` of one row as one variable, whatever `rowvar` says.
    turned = [not rowvar and given[0].ndim != 1, not rowvar and len(parts[-1]) != 1]
    parts = [x.T if is_turned else x for x, is_turned in zip(parts, turned, strict=False)]
    if not len(parts[0]):
        return new_like(parts[0], (0, 0))
    x = parts[0] if y is None else concatenate(parts)
    ddof = int(not bias) if ddof is None else int(ddof)

    counts, importance = _weights(x, fweights, "fweights"), _weights(x, aweights, "aweights")
    if counts is None and importance is None:
        centred = weighted = x - x.mean(1, keepdims=True)
        freedom: Any = max(x.shape[1] - ddof, 0)
    else:
        weights = operator.mul(1 if counts is None else counts, 1 if importance is None else importance)
        total = weights.sum()
        centred = x - (x * weights).sum(1, keepdims=True) / total
        weighted = centred * weights
        freedom = clip(total - ddof * (1 if importance is None else (weights * importance).sum() / total), 0)
    return as_array((matmul(centred, adjoint(weighted)) / freedom).squeeze())


def _weights(x: Array, given: Operand | None, name: str) -> Array | None:
    if given is None:
        return None
    weights = beside(x, given, x.real.dtype)
    if name == "fweights" and (weights != weights.round()).any():
        raise TypeError("fweights are whole numbers")
    if weights.shape != x.shape[1:]:
        raise RuntimeError(f"{name} of shape {weights.shape} do not fit {x.shape[1]} observations")
    if (weights < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return weights


def corrcoef(
    x: Operand, y: Operand | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Array:
    """Pearson's correlations of the variables that `cov` takes."""
    covariances = cov(x, y, rowvar, dtype=dtype)
    if not covariances.ndim:
        return covariances / covariances
    deviations = sqrt(diagonal(covariances).real)
    result = covariances / deviations[:, None] / deviations
    return (
        clip(result.real, -1, 1) + 1j * clip(result.imag, -1, 1)
        if result.dtype.kind == "c"
        else clip(result, -1, 1)
    )
