"""Kernels in which a team of work-items has one matrix, or a work-item one column."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from claret.array._algorithms._launching import Launcher
from claret.array._codegen import _shapes
from claret.array._codegen._building import Variant, any_group, ceil_div, ceil_log2
from claret.programs.types._dtypes import DType, c_type, real_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue

LARGEST_SIDE = 32
"""Of a matrix that is worked on in fast memory."""
LARGEST_FOR_ONE = 8
_TEAMS = ((1024, 2048), (256, 64), (32, 0))
"""Sizes of teams, each with the number of rows above which it is the fastest."""


def side_for(n: int) -> int:
    """Tiny matrices have a build for each size, and the others one for each power of two."""
    return n if n <= 4 else min(LARGEST_SIDE, 1 << ceil_log2(n))


def variant(
    file: str, dtype: DType, side: int, team: int, group: int, local_bytes: int = 0, **more: int | str
) -> Variant:
    is_double = real_type(dtype) == "double"
    defines = {
        "VALUE": c_type(dtype),
        "REAL": real_type(dtype),
        "IS_COMPLEX": int(dtype.kind == "c"),
        "EPSILON": "DBL_EPSILON" if is_double else "FLT_EPSILON",
        "LN2": "M_LN2" if is_double else "M_LN2_F",
        "SIDE": side,
        "TEAM": team,
        **more,
    }
    return Variant(("factors/team.cl", f"factors/{file}"), tuple(defines.items()), group, local_bytes)


def for_items(
    queue: Queue, file: str, kernel: str, dtype: DType, side: int, count: int, work: int, **more: int | str
) -> Launcher:
    """A launch of `count` independent work-items, each of which does `work`."""
    built = any_group(queue, variant(file, dtype, side, 1, 64, 0, **more), kernel)
    return Launcher(queue, built, kernel, ceil_div(count, built.group), work * built.group)


def for_matrices(
    queue: Queue,
    file: str,
    kernel: str,
    dtype: DType,
    batch: int,
    rows: int,
    side: int,
    work: int,
    by_team: Callable[[int], dict[str, int]] = lambda team: {},
    **more: int,
) -> Launcher:
    """A launch with a team for each matrix, whose size suits the number of `rows`. `by_team` adds to the macros."""
    device = queue.device
    if _shapes.is_gpu_shaped(device) and rows > LARGEST_FOR_ONE:
        # Jacobi's kernels keep two matrices; the others at most one, and a few sums for each member.
        squares = 2 if "IS_EIGENPROBLEM" in more else int(kernel != "reflect_panel")
        per_member = 5 * dtype.itemsize if kernel == "reflect_panel" else 16
        # The largest team has too few registers for complex numbers.
        for team, least in _TEAMS[dtype.kind == "c" :]:
            local_bytes = squares * side * (side + 3) * dtype.itemsize + (team + 8) * per_member
            built = variant(file, dtype, side, team, team, local_bytes, **more, **by_team(team))
            if rows > least and built.fits(queue, [kernel]):
                return Launcher(queue, built, kernel, batch, work)
    return for_items(queue, file, kernel, dtype, side, batch, work, **more, **by_team(1))
