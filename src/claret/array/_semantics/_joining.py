"""Arrays that are put together from others, or from one number: the arguments are already checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from claret.array._engine._host import packer, scalar_kind, upload
from claret.array._engine._storage import Storage, View, allocate
from claret.array._engine._workspace import Layout
from claret.array._engine._writing import assign
from claret.array._semantics import _gathering
from claret.array._semantics._views import AnyView, copy, part, replaced
from claret.programs.scalars._operation import copy_as
from claret.programs.types._dtypes import DType


def filled(layout: Layout, value: Any) -> Storage:
    """One number everywhere."""
    kind = scalar_kind(value)
    step = copy_as(layout.dtype).step((kind,), layout.workspace)
    return Storage(layout, step, (packer(kind, layout.dtype)(value),), 2)


def join(parts: Sequence[AnyView], axis: int, dtype: DType) -> AnyView:
    """The parts, converted to `dtype`, one after the other along the only axis in which they may differ."""
    first = parts[0]
    shape = replaced(first.shape, axis, sum(each.shape[axis] for each in parts))
    result = first.__class__(allocate(first._layout.workspace.layout(dtype, shape)))
    start = 0
    for each in parts:
        assign(part(result, axis, start, start + each.shape[axis]), copy_as(dtype), (each,))
        start += each.shape[axis]
    return result


def rolled(view: AnyView, shifts: Sequence[int]) -> AnyView:
    """A copy, moved around the ends of each axis by its shift, which is any integer."""
    result = view
    for axis, shift in enumerate(shifts):
        if split := -shift % max(view.shape[axis], 1):
            result = join([part(result, axis, split, None), part(result, axis, 0, split)], axis, view.dtype)
    return copy(view) if result is view else result


def padded(view: AnyView, widths: Sequence[tuple[int, int]], mode: str, value: Any = 0) -> AnyView:
    """A copy with so many elements before and after each axis, as `numpy.pad` makes them.

    `mode` is "constant" (the number `value`), "edge", "wrap", "reflect" or "symmetric". Only the first can
    extend an empty axis.
    """
    workspace, result = view._layout.workspace, view
    for axis, width in enumerate(widths):
        if any(width) and mode == "constant":
            layouts = (workspace.layout(view.dtype, replaced(result.shape, axis, count)) for count in width)
            before, after = (view.__class__(filled(layout, value)) for layout in layouts)
            result = join([before, result, after], axis, view.dtype)
        elif any(width):
            sources = np.pad(np.arange(view.shape[axis]), width, mode)  # type: ignore[call-overload]
            result = _gathering.take(result, View(upload(sources, workspace)), axis)
    return copy(view) if result is view else result
