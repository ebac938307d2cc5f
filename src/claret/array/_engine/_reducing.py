"""Reductions, which are deferred like element-wise work."""

from __future__ import annotations

from typing import Any

from claret._native.core import Storage, View, defer
from claret.array._planning._steps import Reducer, Reduction, Shape
from claret.programs.scalars._operation import Operation


def reduce(
    reducer: Reducer, operation: Operation, operands: tuple[Any, ...], axes: Shape, keepdims: bool
) -> Storage:
    """Fold `operation(*operands)` over `axes`, which are in rising order."""
    elements = View(defer(operation, operands))
    return defer(Reduction(reducer, elements.dtype, axes, keepdims), (elements,))
