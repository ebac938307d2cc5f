"""Householder's reflections of a panel, and Jacobi's rotations of small matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claret.array._algorithms._launching import WORK_PER_ACCESS, Launcher, planned
from claret.array._algorithms._matrices import Matrices
from claret.array._algorithms.factors import _teams

if TYPE_CHECKING:
    from claret.programs.types._dtypes import DType
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

TALLEST_PANEL = 1 << 14
"""One work-group has a whole panel, which would leave most of a device idle for a taller one."""


def reflect_panel(queue: Queue, a: Matrices, taus: Matrices) -> None:
    """QR factorisation in place, in LAPACK's form. `taus` is one row for each matrix."""
    planned(queue, _plan_reflections, a.dtype, a.batch, a.rows, a.columns)(queue, *a[:5], *taus[:5], *a[6:])


def _plan_reflections(queue: Queue, dtype: DType, batch: int, rows: int, columns: int) -> Launcher:
    work = rows * columns * columns * WORK_PER_ACCESS
    return _teams.for_matrices(queue, "householder.cl", "reflect_panel", dtype, batch, rows, 1, work)


def rotate_to_diagonal(queue: Queue, a: Matrices, failed: Buffer, *outputs: Buffer) -> None:
    """With two outputs, the eigenvalues and eigenvectors. With three, the singular ones: see `jacobi.cl`.

    The int in `failed` becomes 1 for a matrix that is not finite, or that does not converge.
    """
    run = planned(queue, _plan_rotations, a.dtype, a.batch, a.rows, len(outputs) == 2)
    run(queue, *a[:5], failed, a.batch, a.rows, *outputs)


def _plan_rotations(queue: Queue, dtype: DType, batch: int, n: int, is_eigenproblem: bool) -> Launcher:
    side, work = _teams.side_for(n), 1024 * n**3
    return _teams.for_matrices(
        queue, "jacobi.cl", "decompose", dtype, batch, n, side, work, IS_EIGENPROBLEM=int(is_eigenproblem)
    )
