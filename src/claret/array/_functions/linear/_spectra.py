"""Eigenvalues and singular values. Small matrices stay on the device, and the others go to LAPACK."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from claret.array._algorithms.factors import _orthogonal
from claret.array._algorithms.factors._teams import LARGEST_SIDE
from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array
from claret.array._functions._creation import tril, triu
from claret.array._functions._manipulation import concatenate
from claret.array._functions._searching import where
from claret.array._functions._shapes import diagonal
from claret.array._functions.linear import _host
from claret.array._functions.linear._qr import Reflections
from claret.array._functions.linear._stacks import adjoint, as_matrices, new_flag, new_like, stacked, stored
from claret.array._semantics import _views
from claret.programs.types._dtypes import real_part

_LARGEST_FOR_CPU_KERNELS = 4
_BLOCK_ROWS = 1024
_TALL = 4
"""A matrix with so many times more rows than columns is made square on the device before LAPACK gets it."""


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def eig(a: Operand) -> EigResult:
    """The eigenvalues and right eigenvectors of each matrix, by LAPACK on the host."""
    return EigResult(*_host.on_copies(np.linalg.eig, as_matrices(a, square=True)))


def eigvals(a: Operand) -> Array:
    """The eigenvalues of each matrix, by LAPACK on the host."""
    return as_array(_host.on_copies(np.linalg.eigvals, as_matrices(a, square=True)))


def eigh(a: Operand, UPLO: str = "L") -> EighResult:
    """The eigenvalues of each Hermitian matrix, smallest first, and its eigenvectors as columns.

    Only the lower triangle is read, or the upper one if `UPLO` is "U". Waits for the device.
    """
    a = as_matrices(a, square=True)
    if suits_lapack(a):
        results = _new_values(a), new_like(a, a.shape)
        return EighResult(*_host.by_numpy(np.linalg.eigh, [a], *results, UPLO=UPLO))
    if UPLO.upper() not in ("L", "U"):
        raise ValueError(f"UPLO is 'L' or 'U', not {UPLO!r}")
    return EighResult(*_rotate(a if UPLO.upper() == "L" else adjoint(a), 1, "Eigenvalues did not converge"))


def eigvalsh(a: Operand, UPLO: str = "L") -> Array:
    """The eigenvalues of `eigh`."""
    a = as_matrices(a, square=True)
    if suits_lapack(a):
        return _host.by_numpy(np.linalg.eigvalsh, [a], _new_values(a), UPLO=UPLO)[0]
    return eigh(a, UPLO)[0]


def svd(a: Operand, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """`U`, `S` and `Vh`, with `(U * S[..., None, :]) @ Vh == a` and the largest of `S` first. Waits for the device.

    `U` and `Vh` are square with `full_matrices`. Without `compute_uv`, only `S`. With `hermitian`, only the
    lower triangle is read.
    """
    a = as_matrices(a, square=hermitian)
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    if suits_lapack(a):
        options = {"full_matrices": full_matrices, "compute_uv": compute_uv, "hermitian": hermitian}
        if not compute_uv:
            return _host.by_numpy(np.linalg.svd, [a], _new_values(a), **options)[0]
        columns, rows = (m, n) if full_matrices else (min(m, n),) * 2
        results = new_like(a, (*batch, m, columns)), _new_values(a), new_like(a, (*batch, rows, n))
        return SVDResult(*_host.by_numpy(np.linalg.svd, [a], *results, **options))
    if hermitian:
        a = tril(a) + triu(adjoint(a), 1)
    if m < n:
        found = svd(a.mT, full_matrices, compute_uv)
        return SVDResult(_views.copy(found.Vh.mT), found.S, _views.copy(found.U.mT)) if compute_uv else found
    if not batch and m >= 4 * _BLOCK_ROWS and 0 < 8 * n <= _BLOCK_ROWS and not (full_matrices and compute_uv):
        return _by_blocks(a, compute_uv)
    if m > n:
        reflections, columns = Reflections(a), m if full_matrices else n
        found = svd(_views.reshape(reflections.r(n), (*batch, n, n)), compute_uv=compute_uv)
        if not compute_uv:
            return found
        return found._replace(
            U=_views.reshape(reflections.q(columns, stacked(found.U)), (*batch, m, columns))
        )

    values, right, left = _rotate(a, 2, "SVD did not converge")
    if not compute_uv:
        return values
    # Scaling the left vectors would leave those of tiny values short of orthogonal, and those of zeros undefined.
    reflections = Reflections(left)
    signs = where(diagonal(reflections.vectors, 0, 1, 2).real < 0, -1, 1).astype(a.dtype)
    u = _views.reshape(reflections.q(n) * signs[:, None, :], a.shape)
    return SVDResult(u, values, _views.copy(adjoint(right)))


def _by_blocks(a: Array, compute_uv: bool) -> Any:
    """The reduced SVD of a tall matrix. Blocks of its rows are factored side by side, and their R take their place."""
    n, count = a.shape[1], len(a) // _BLOCK_ROWS
    reflections = Reflections(_views.reshape(a[: count * _BLOCK_ROWS], (count, _BLOCK_ROWS, n)))
    shorter = concatenate([_views.reshape(reflections.r(n), (count * n, n)), a[count * _BLOCK_ROWS :]])
    found = svd(shorter, False, compute_uv)
    if not compute_uv:
        return found
    blocks = reflections.q(n, _views.reshape(found.U[: count * n], (count, n, n)))
    return found._replace(
        U=concatenate([_views.reshape(blocks, (count * _BLOCK_ROWS, n)), found.U[count * n :]])
    )


def svdvals(x: Operand, /) -> Array:
    """The singular values of each matrix, largest first."""
    return as_array(svd(x, compute_uv=False))


def suits_lapack(a: Array) -> bool:
    short, long = sorted(a.shape[-2:])
    if _host.host_can_work_in_place(a):
        return long > _LARGEST_FOR_CPU_KERNELS
    return short > LARGEST_SIDE and long < _TALL * short


def _new_values(a: Array) -> Array:
    return new_like(a, (*a.shape[:-2], min(a.shape[-2:])), real_part(a.dtype))


def _rotate(a: Array, vector_count: int, failure: str) -> list[Array]:
    results = [_new_values(a), *(new_like(a, a.shape) for _ in range(vector_count))]
    if a.size:
        matrices, failed = stacked(a), new_flag(a)
        buffers = (x._storage.buffer for x in (failed, *results))
        _orthogonal.rotate_to_diagonal(a._layout.workspace.queue(), stored(matrices), *buffers)
        _host.raise_if(failed, failure)
    return results
