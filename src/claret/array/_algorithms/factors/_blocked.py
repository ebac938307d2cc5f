"""LU and Cholesky factorisations and triangular solves, in place.

Each works through narrow blocks, within wide ones. Nearly all the arithmetic is then in matrix products.
A matrix of up to 32 rows is a single block. `failed` is an int that kernels set to 1.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NoReturn

from claret.array._algorithms._launching import WORK_PER_ACCESS, Launcher, planned
from claret.array._algorithms._matrices import Matrices
from claret.array._algorithms.factors import _teams
from claret.array._algorithms.products._matmul import Action, matmul
from claret.array._codegen import _shapes
from claret.array._codegen._building import ceil_div
from claret.array._codegen._shapes import power_of_two

if TYPE_CHECKING:
    from claret.programs.types._dtypes import DType
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

_NARROW = _teams.LARGEST_SIDE
_WIDE = 256
_PANEL_BYTES = 256
"""Of a panel in one work-item's registers."""
_WIDEST_STRIP = 8
_EXCHANGED_COLUMNS = 8
_TINY_COLUMNS = 16
"""The right-hand sides for which one work-item factors a tiny matrix."""


def _blocks(start: int, stop: int) -> Iterator[tuple[int, int]]:
    step = _WIDE if stop - start > _WIDE else _NARROW
    return ((first, min(first + step, stop)) for first in range(start, stop, step))


def _no_scratch(nbytes: int) -> NoReturn:
    raise AssertionError("an update is never cut into parts")


def _subtract(
    queue: Queue, a: Matrices, b: Matrices, out: Matrices, action: Action = Action.SUBTRACT
) -> None:
    matmul(queue, a, b, out, _no_scratch, action)


def solve_triangular(
    queue: Queue, a: Matrices, b: Matrices, *, is_lower: bool, is_unit: bool = False
) -> None:
    """Replace `b` with `inv(a) @ b`, where only one triangle of `a` counts."""
    n, columns = b.rows, b.columns
    if n <= _NARROW:
        if not is_lower:
            a, b = a.upside_down().transposed().upside_down().transposed(), b.upside_down()
        return _substitute(queue, a, b, is_unit, False)
    blocks = list(_blocks(0, n))
    for first, last in blocks if is_lower else reversed(blocks):
        solved = b.part(first, last, 0, columns)
        solve_triangular(queue, a.part(first, last, first, last), solved, is_lower=is_lower, is_unit=is_unit)
        top, bottom = (last, n) if is_lower else (0, first)
        _subtract(queue, a.part(top, bottom, first, last), solved, b.part(top, bottom, 0, columns))


def _substitute(queue: Queue, a: Matrices, b: Matrices, is_unit: bool, mirrors: bool) -> None:
    run = planned(queue, _plan_substitution, b.dtype, b.batch, b.rows, b.columns)
    run(queue, *a[:5], *b[:5], b.batch, b.rows, b.columns, is_unit, mirrors)


def _plan_substitution(queue: Queue, dtype: DType, batch: int, n: int, columns: int) -> Launcher:
    side, work = _teams.side_for(n), n * (n + 2 * WORK_PER_ACCESS)
    if _shapes.is_gpu_shaped(queue.device) and side > 8:
        variant = _teams.variant("substitute.cl", dtype, side, 1, 64, side * side * dtype.itemsize, STAGES=1)
        if variant.fits(queue, ["substitute"]):
            return Launcher(queue, variant, "substitute", batch * ceil_div(columns, 64), 64 * work)
    return _teams.for_items(
        queue, "substitute.cl", "substitute", dtype, side, batch * columns, work, STAGES=0
    )


def factor_lu(
    queue: Queue, a: Matrices, pivots: Buffer, failed: Buffer, start: int = 0, stop: int | None = None
) -> None:
    """Replace square matrices with L, less its unit diagonal, and U. Their columns are contiguous.

    `pivots` takes an int for each row: the one that it was exchanged with in its turn. A singular matrix fails.
    """
    n = a.rows
    stop = n if stop is None else stop
    width = stop - start
    if width <= _NARROW:
        panel, exchange = planned(queue, _plan_panels, a.dtype, a.batch, n)
        panel(queue, *a[:5], pivots, failed, a.batch, n, start, width)
        exchange(queue, *a[:5], pivots, a.batch, n, start, width)
        return
    for first, last in _blocks(start, stop):
        factor_lu(queue, a, pivots, failed, first, last)
        if last < stop:
            rows = a.part(first, last, last, stop)
            solve_triangular(queue, a.part(first, last, first, last), rows, is_lower=True, is_unit=True)
            _subtract(queue, a.part(last, n, first, last), rows, a.part(last, n, last, stop))


def _plan_panels(queue: Queue, dtype: DType, batch: int, n: int) -> tuple[Launcher, Launcher]:
    """All the panels of a matrix share one build."""
    side = _teams.side_for(n)
    work = n * side * side * WORK_PER_ACCESS // 4

    def sizes(team: int) -> dict[str, int]:
        own = n if n <= 4 else power_of_two(ceil_div(n, team))
        strip = _PANEL_BYTES // (own * dtype.itemsize * (2 if team > 512 else 1))
        return {"OWN": own, "STRIP": max(1, min(side, _WIDEST_STRIP, strip))}

    panel = _teams.for_matrices(queue, "lu.cl", "factor_panel", dtype, batch, n, side, work, sizes)
    teams, work = batch * ceil_div(n, _EXCHANGED_COLUMNS), 4 * side * _EXCHANGED_COLUMNS * WORK_PER_ACCESS
    exchange = _teams.for_matrices(
        queue, "exchange.cl", "exchange_rows", dtype, teams, side, side, work, COLUMNS=_EXCHANGED_COLUMNS
    )
    return panel, exchange


def _plan_columns(queue: Queue, kernel: str, dtype: DType, count: int, accesses: int) -> Launcher:
    return _teams.for_items(queue, "columns.cl", kernel, dtype, _NARROW, count, accesses * WORK_PER_ACCESS)


def solve_lu(queue: Queue, factors: Matrices, pivots: Buffer, b: Matrices, out: Matrices) -> None:
    """Solve for the right-hand sides `b`, which stay as they are."""
    batch, n, columns = out[6:]
    sharers = min(columns, max(32, columns // 1024)) if _shapes.is_gpu_shaped(queue.device) else 1
    copy = planned(
        queue, _plan_columns, "copy_pivoted", out.dtype, batch * n * sharers, n // 16 + columns // sharers
    )
    copy(queue, *out[:5], *b[:5], pivots, batch, n, columns, sharers)
    solve_triangular(queue, factors, out, is_lower=True, is_unit=True)
    solve_triangular(queue, factors, out, is_lower=False)


def solve_tiny(queue: Queue, a: Matrices, b: Matrices | None, out: Matrices, failed: Buffer) -> None:
    """In one launch, for matrices that fit one work-item. Without `b`, it gives the inverses."""
    batch, n, columns = out[6:]
    sharers = ceil_div(max(columns, 1), _TINY_COLUMNS)
    run = planned(queue, _plan_tiny, a.dtype, n, batch * sharers)
    run(queue, *a[:5], *(b or a)[:5], *out[:5], failed, batch, n, columns, sharers, b is None)


def _plan_tiny(queue: Queue, dtype: DType, n: int, count: int) -> Launcher:
    work = n * (n + 2 * _TINY_COLUMNS) * WORK_PER_ACCESS
    return _teams.for_items(queue, "tiny.cl", "solve_tiny", dtype, _teams.side_for(n), count, work)


def determinants(queue: Queue, factors: Matrices, pivots: Buffer, *outputs: Buffer) -> None:
    """From LU factors: the signs, the logarithms of the sizes, and the values."""
    run = planned(queue, _plan_columns, "determinant", factors.dtype, factors.batch, factors.rows)
    run(queue, *factors[:5], pivots, factors.batch, factors.rows, *outputs)


def factor_cholesky(
    queue: Queue, a: Matrices, failed: Buffer, start: int = 0, stop: int | None = None
) -> None:
    """Replace the upper triangle with U, where `U^H @ U` was there. The lower one becomes rubbish.

    The rows are contiguous. A matrix that is not positive definite fails.
    """
    n, is_complex = a.rows, a.dtype.kind == "c"
    stop = n if stop is None else stop
    if stop - start <= _NARROW:
        block = a.part(start, stop, start, stop)
        run = planned(queue, _plan_block, a.dtype, a.batch, block.rows)
        run(queue, *block[:5], failed, a.batch, block.rows)
        if stop < n:
            _substitute(queue, block, a.part(start, stop, stop, n), False, True)
        return
    for first, last in _blocks(start, stop):
        factor_cholesky(queue, a, failed, first, last)
        # The conjugates of complex rows were written across the diagonal.
        left = a.part(last, stop, first, last) if is_complex else a.part(first, last, last, stop).transposed()
        _subtract(
            queue, left, a.part(first, last, last, n), a.part(last, stop, last, n), Action.SUBTRACT_ABOVE
        )


def _plan_block(queue: Queue, dtype: DType, batch: int, n: int) -> Launcher:
    return _teams.for_matrices(
        queue, "cholesky.cl", "factor_block", dtype, batch, n, _teams.side_for(n), 16 * n**3
    )
