"""Spares the planner where a loop works on arrays whose lengths keep changing, as `x[:i] @ a[:, :i]` does.

The axes that change are those that differed the last time, if all by the same amount. Such a graph is planned once
for each range of lengths, with those axes made longer by the same number of spare elements. Its kernels test every
index against a length, so they run on the real arrays when told the real lengths.
"""

from __future__ import annotations

from typing import Any

from claret._native.core import Layout, Recipe
from claret.array._codegen import _loops
from claret.array._codegen._lowering import LONGEST_UNROLLED
from claret.array._codegen._shapes import power_of_two
from claret.array._codegen._source import Launch
from claret.array._planning._access import dense_strides, reduced_lengths, squeezed
from claret.array._planning._graph import Graph, Read, Value
from claret.array._planning._grouping import Kernel
from claret.array._planning._steps import Reduction, Role, Shape, Write
from claret.programs.scalars._operation import Step

_RANGES_PER_DOUBLING = 4
_STEPS_OF_ANY_LENGTH = (Step, Reduction, Write)


class History:
    """The lengths with which one outline has come."""

    def __init__(self, lengths: list[int]) -> None:
        self._last = lengths
        self.changes = 0
        self.changing: list[bool] = []

    def add(self, lengths: list[int]) -> None:
        amounts = [new - old for new, old in zip(lengths, self._last, strict=True)]
        if distinct := {*amounts} - {0}:
            self._last, self.changes = lengths, self.changes + 1
            self.changing = [*map(bool, amounts)] if len(distinct) == 1 else []


def outline(key: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[int]] | None:
    """The key without the lengths of its axes, and those. None if a step depends on them."""
    words: list[Any] = []
    lengths: list[int] = []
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
                if layout.__class__ is not Layout:
                    words.append(None)
                elif layout.size <= LONGEST_UNROLLED:
                    words.append(layout)
                else:
                    words += layout.dtype, layout.ndim, layout.role, layout.contiguous or layout.strides
                    lengths += layout.shape
    return tuple(words), lengths


def lengthened(lengths: list[int], changing: list[bool]) -> tuple[tuple[int, ...], int] | None:
    """The lengths at the end of their range, and the spare elements. No changing length then equals a fixed one."""
    own = [length for length, changes in zip(lengths, changing, strict=False) if changes]
    fixed = {length for length, changes in zip(lengths, changing, strict=False) if not changes}
    if not own or min(own) <= LONGEST_UNROLLED or not fixed.isdisjoint(own):
        return None
    # There is always a spare element, or `lengthen` could not see which strides depend on a length.
    whole = power_of_two(own[0] + 1)
    # In a small kernel, idle work-items cost nothing.
    is_small = max(lengths) <= _loops.SMALL and len({*lengths}) == 1
    step = whole if is_small else whole // (2 * _RANGES_PER_DOUBLING)
    spare = step - own[0] % step
    while not fixed.isdisjoint(length + spare for length in own):
        spare += 1
    return tuple([length + spare * changes for length, changes in zip(lengths, changing, strict=True)]), spare


def lengthen(graph: Graph, key: tuple[Any, ...], lengths: tuple[int, ...]) -> bool:
    """Give the graph of a key these lengths. False if some strides would then be wrong."""
    remaining = iter(lengths)

    def longer(layout: Layout) -> Shape:
        return (
            layout.shape if layout.size <= LONGEST_UNROLLED else tuple(next(remaining) for _ in layout.shape)
        )

    recipes = [word for word in key if word.__class__ is Recipe]
    for value, recipe in zip(graph.values, recipes, strict=False):
        if not recipe.layout.size or len(value.operands) != len(recipe.operands):
            return False
        value.resize(longer(recipe.layout))
        for read, layout in zip(value.operands, recipe.operands, strict=True):
            if isinstance(read, Read) and not _lengthen_read(read, longer(layout), layout, recipes):
                return False
    return True


def _lengthen_read(read: Read, shape: Shape, layout: Layout, recipes: list[Recipe]) -> bool:
    source = read.source
    old = source.shape if source.step is None else recipes[source.number].layout.shape
    if dense_strides(source.shape) != dense_strides(old):
        # Only a view of all of such a value is the same view whatever the lengths.
        is_whole = squeezed(read.shape) == squeezed(old) and squeezed(shape) == squeezed(source.shape)
        read.shape, read.strides = shape, dense_strides(shape)
        return is_whole and layout.contiguous and read.dtype == source.dtype and read.role == Role.ELEMENT
    if layout.contiguous and dense_strides(shape) != read.strides:
        return False
    strides = [stride for stride, new, own in zip(read.strides, shape, read.shape, strict=True) if new != own]
    read.shape = shape
    if source.step is None:
        return True
    # With other steps the longer view would reach far outside a pending value.
    unit = 2 if read.is_complex_part else 1 if read.dtype == source.dtype else 0
    return all(unit and stride in (0, *(unit * each for each in dense_strides(old))) for stride in strides)


def places_to_shorten(
    kernel: Kernel, launches: list[Launch], graph: Graph, changing: set[int]
) -> list[list[int]] | None:
    """For each launch, which of its sizes are `changing` lengths. None if more than those depends on them."""

    def has_own_loop(value: Value) -> bool:
        is_inside = kernel.footprint.computed >> value.number & 1 and value not in kernel.members
        return bool(is_inside and isinstance(value.step, Reduction) and changing & {*reduced_lengths(value)})

    has_changing_strides = (
        not out.is_write and changing & {*squeezed(out.shape)[1:]} for out in kernel.outputs
    )
    if any(has_changing_strides) or any(map(has_own_loop, graph.values[: graph.pending])):
        return None
    loops = {number for number, length in enumerate(kernel.shape) if length in changing}
    for launch in launches:
        # A later kernel folds the results of the first, so it has none of the reduced loops.
        needed = loops if launch.text is launches[0].text else loops.difference(kernel.reduced)
        if not needed <= {loop for loop, _ in launch.ends}:
            return None
    return [[place for loop, place in launch.ends if loop in loops] for launch in launches]
