"""QR factorisation by Householder's reflections, which are applied a panel at a time."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from claret.array._algorithms.factors import _blocked, _orthogonal
from claret.array._algorithms.factors._teams import LARGEST_SIDE
from claret.array._algorithms.products import _matmul
from claret.array._array import Array
from claret.array._engine._memory import scratch
from claret.array._functions._conversion import Operand
from claret.array._functions._creation import tril, triu
from claret.array._functions._elementwise import copysign, hypot
from claret.array._functions._searching import where
from claret.array._functions.linear import _host
from claret.array._functions.linear._lengths import euclidean
from claret.array._functions.linear._products import matmul
from claret.array._functions.linear._solving import identity_like
from claret.array._functions.linear._stacks import (
    adjoint,
    as_matrices,
    conjugate,
    new_like,
    stored,
    working_copy,
)
from claret.array._semantics import _views

_LARGEST_FOR_CPU_KERNELS = 8


class QRResult(NamedTuple):
    Q: Array
    R: Array


def qr(a: Operand, mode: str = "reduced") -> Any:
    """An orthonormal `Q` and an upper triangular `R` with `Q @ R == a`.

    `mode` "complete" makes `Q` square, "r" gives only `R`, and "raw" gives LAPACK's reflections and factors.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"the mode of qr is 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    a = as_matrices(a)
    batch, (m, n) = a.shape[:-2], a.shape[-2:]
    inner = m if mode == "complete" else min(m, n)
    if max(m, n) > _LARGEST_FOR_CPU_KERNELS and _host.host_can_work_in_place(a):
        unusual: dict[str, list[tuple[int, ...]]] = {"r": [(inner, n)], "raw": [(n, m), (inner,)]}
        shapes = unusual.get(mode, [(m, inner), (inner, n)])
        found = _host.by_numpy(np.linalg.qr, [a], *(new_like(a, batch + each) for each in shapes), mode=mode)
        return found[0] if mode == "r" else found if mode == "raw" else QRResult(*found)
    reflections = Reflections(a)
    if mode == "raw":
        return _views.reshape(reflections.vectors.mT, (*batch, n, m)), _views.reshape(
            reflections.taus, (*batch, min(m, n))
        )
    r = _views.reshape(reflections.r(inner), (*batch, inner, n))
    return r if mode == "r" else QRResult(_views.reshape(reflections.q(inner), (*batch, m, inner)), r)


class Reflections:
    """A factorisation in LAPACK's form. All its arrays have one axis for the stack."""

    def __init__(self, a: Array) -> None:
        m, n = a.shape[-2:]
        self.vectors = working_copy(a, by_columns=m > LARGEST_SIDE // 4)
        self.taus = new_like(a, (self.vectors.shape[0], 1, min(m, n)))
        self._firsts = range(0, min(m, n) if a.size else 0, LARGEST_SIDE)
        for first in self._firsts:
            panel, taus = self._panel(first)
            if m - first > _orthogonal.TALLEST_PANEL:
                _reflect_tall_panel(panel, taus)
            else:
                _orthogonal.reflect_panel(a._layout.workspace.queue(), stored(panel), stored(taus))
            _reflect(panel, taus, self.vectors[:, first:, first + LARGEST_SIDE :], backwards=True)

    def _panel(self, first: int) -> tuple[Array, Array]:
        columns = slice(first, first + LARGEST_SIDE)
        return self.vectors[:, first:, columns], self.taus[:, :, columns]

    def r(self, rows: int) -> Array:
        return triu(self.vectors[:, :rows])

    def q(self, columns: int, corner: Array | None = None) -> Array:
        """The first columns of Q, or of Q times the identity with that stack of squares in its top left corner."""
        count, m, _ = self.vectors.shape
        q = working_copy(_views.broadcast(identity_like(self.vectors, m, columns), (count, m, columns)))
        if corner is not None:
            q[:, : corner.shape[-1], : corner.shape[-1]] = corner
        for first in reversed(self._firsts):
            _reflect(*self._panel(first), q[:, first:, first if corner is None else 0 :], backwards=False)
        return q


def _reflect(panel: Array, taus: Array, target: Array, *, backwards: bool) -> None:
    """Multiply the target in place by a panel's Q, or `backwards` by its inverse.

    Q is `1 - V T V^H`, where the inverse of T has `1 / taus` on its diagonal and `V^H V` above it.
    """
    if not target.size:
        return
    width, workspace = taus.shape[-1], target._layout.workspace
    vectors = working_copy(tril(panel[..., :width], -1) + identity_like(panel, panel.shape[1], width))
    factors, rows = (conjugate(taus) if backwards else taus).mT, adjoint(vectors)
    system, weights = factors * matmul(rows, vectors), working_copy(factors * matmul(rows, target))
    _blocked.solve_triangular(
        workspace.queue(), stored(system), stored(weights), is_lower=backwards, is_unit=True
    )
    operands = stored(vectors), stored(weights), stored(target)
    _matmul.matmul(workspace.queue(), *operands, scratch(workspace), _matmul.Action.SUBTRACT)


def _reflect_tall_panel(panel: Array, taus: Array) -> None:
    """A column at a time, with the whole device on each."""
    for j in range(panel.shape[-1]):
        column, tau = panel[:, j:, j : j + 1], taus[:, :, j : j + 1]
        alpha, below = column[:, :1], column[:, 1:]
        rest = euclidean(below, (1,), True)
        reflects = (rest != 0) | (alpha != alpha.real)
        beta = -copysign(hypot(abs(alpha), rest), alpha.real)
        tau[...] = where(reflects, (beta - alpha) / beta, 0)
        below[...] = where(reflects, below / (alpha - beta), 0)
        alpha[...] = where(reflects, beta, alpha)
        _reflect(column, tau, panel[:, j:, j + 1 :], backwards=True)
