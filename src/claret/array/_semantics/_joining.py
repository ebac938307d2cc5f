"""Arrays that are put together from others, or from one number: the arguments are already checked."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from claret.array._engine._deferring import defer
from claret.array._engine._storage import Storage, allocate
from claret.array._engine._workspace import Layout
from claret.array._engine._writing import assign
from claret.array._planning._steps import Fill, Join, Shift
from claret.array._semantics._views import AnyView, part, replaced
from claret.programs.scalars._operation import copy_as
from claret.programs.types._dtypes import DType

_MOST_FUSED_PARTS = 12


def filled(layout: Layout, value: Any) -> Storage:
    """One number everywhere."""
    return defer(Fill(layout.dtype, layout.shape), (value,), layout.workspace)


def join(parts: Sequence[AnyView], axis: int, dtype: DType) -> AnyView:
    """The parts, converted to `dtype`, one after the other along the only axis in which they may differ."""
    first, parts = parts[0], [each for each in parts if each.shape[axis]] or parts[:1]
    starts = [0, *itertools.accumulate(each.shape[axis] for each in parts)]
    shape = replaced(first.shape, axis, starts.pop())
    if len(parts) <= _MOST_FUSED_PARTS:
        corners = tuple(replaced((0,) * len(shape), axis, start) for start in starts)
        return first.__class__(defer(Join(dtype, corners, shape), tuple(parts)))
    result = first.__class__(allocate(first._layout.workspace.layout(dtype, shape)))
    for start, each in zip(starts, parts, strict=True):
        assign(part(result, axis, start, start + each.shape[axis]), copy_as(dtype), (each,))
    return result


def rolled(view: AnyView, shifts: Sequence[int]) -> AnyView:
    """A copy, moved around the ends of each axis by its shift, which is any integer."""
    starts = tuple([-shift % (length or 1) for shift, length in zip(shifts, view.shape, strict=True)])
    return view.__class__(defer(Shift("wrap", starts, view.shape, "roll"), (view,)))


def padded(view: AnyView, widths: Sequence[tuple[int, int]], mode: str, value: Any = 0) -> AnyView:
    """A copy with so many elements before and after each axis, as `numpy.pad` makes them.

    `mode` is "constant" (the number `value`), "edge", "wrap", "reflect" or "symmetric". Only the first can
    extend an empty axis.
    """
    corner = tuple(before for before, _ in widths)
    shape = tuple(length + sum(width) for length, width in zip(view.shape, widths, strict=True))
    if mode != "constant":
        return view.__class__(defer(Shift(mode, tuple(-before for before in corner), shape, "pad"), (view,)))
    if not view.size:
        return view.__class__(filled(view._layout.workspace.layout(view.dtype, shape), value))
    return view.__class__(defer(Join(view.dtype, (corner, corner), shape, "pad"), (view, value)))
