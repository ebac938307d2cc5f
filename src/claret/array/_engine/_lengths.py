"""Spares the planner where a loop works on vectors whose length keeps changing, as `x[:i] @ y[:i]` does.

Such a graph is planned once for each range of lengths, with its vectors made longer by the same number of spare
elements. Its kernels test every index against a length, so they run on the real vectors when told the real length.
"""

from __future__ import annotations

from typing import Any

from claret._native.core import Layout, Recipe
from claret.array._codegen import _loops
from claret.array._codegen._lowering import LONGEST_UNROLLED
from claret.array._codegen._shapes import power_of_two
from claret.array._planning._graph import Graph, Read
from claret.array._planning._steps import Reduction, Write
from claret.programs.scalars._operation import Step

_RANGES_PER_DOUBLING = 4
_STEPS_OF_ANY_LENGTH = (Step, Reduction, Write)


def without_length(key: tuple[Any, ...]) -> tuple[tuple[Any, ...], int] | None:
    """The key of a graph of vectors and scalars with all lengths counted from the first, and that length."""
    words: list[Any] = []
    first = 0
    for word in key:
        if word.__class__ is Layout:  # That of a stored value, whose size only guides the planner.
            words += word.dtype, max(word.size, _loops.SMALL).bit_length()
        elif word.__class__ is not Recipe:
            words.append(word)
        elif not isinstance(word.step, _STEPS_OF_ANY_LENGTH):
            return None
        else:
            words.append(word.step)
            for layout in (word.layout, *word.operands):
                if callable(layout):
                    words.append(None)
                elif layout.size == 1 and layout.ndim <= 1:
                    words.append(layout)
                elif layout.ndim == 1 and layout.size > LONGEST_UNROLLED:
                    first = first or layout.size
                    words += layout.dtype, layout.strides, layout.role, layout.size - first
                else:
                    return None
    return (tuple(words), first) if first else None


def spare_elements(length: int) -> int:
    """How many it takes to reach the end of its range. In a small kernel, idle work-items cost nothing."""
    whole = power_of_two(length)
    return -length % (whole if length <= _loops.SMALL else whole // (2 * _RANGES_PER_DOUBLING))


def lengthen(graph: Graph, spare: int) -> bool:
    """Make the vectors longer. False if a view would then reach outside a pending value."""
    for value in graph.values[: graph.pending]:
        for read in value.operands:
            if isinstance(read, Read) and read.shape not in ((), (1,)):
                steps = (0, 2) if read.is_complex_part else (0, 1) if read.dtype == read.source.dtype else ()
                if read.source.step is not None and read.strides[0] not in steps:
                    return False
                read.shape = (read.shape[0] + spare,)
        if value.size > 1:
            value.resize((value.size + spare,))
    return True
