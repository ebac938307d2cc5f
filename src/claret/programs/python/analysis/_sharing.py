"""Which elements belong to one iteration alone. Updating those needs no atomic operation."""

from __future__ import annotations

import collections
import functools
from collections.abc import Sequence
from typing import Any

from claret.programs.python.analysis import _intervals
from claret.programs.python.analysis._intervals import OPERATIONS, Interval
from claret.programs.python.analysis._knowledge import Term
from claret.programs.python.analysis._tape import Slot
from claret.programs.python.analysis._walk import Access, Walk
from claret.programs.python.common._tree import Constant, Memory

_DEEPEST_SUM = 8


def ask_which_are_shared(walk: Walk, launched: list[Term], aliased: Slot) -> None:
    """For each update: may another iteration update that element? `launched` are the launch's own counters."""
    by_key: dict[Any, list[Access]] = collections.defaultdict(list)
    for access in walk.updates.values():
        by_key[_collision_key(access)].append(access)
    updated_arrays = {a.element.memory for a in walk.updates.values() if a.element.memory.space == "global"}
    for update, access in walk.updates.items():
        space = access.element.memory.space
        own_items = walk.item_counters[access.items] if access.items else []
        counters = {"global": launched + own_items, "local": own_items, "private": []}[space]
        # An axis keeps iterations apart only if every update has the same index there.
        others = by_key[_collision_key(access)]
        axes = [
            n for n, index in enumerate(access.indices) if all(other.indices[n] is index for other in others)
        ]
        operands, layout = [counter.bounds for counter in counters], []
        for axis in axes:
            parts = _linear_parts(walk, access.indices[axis], _DEEPEST_SUM)
            layout.append([counters.index(term) if term in counters else None for term in parts])
            operands.append(access.bounds[axis])
            for term, factor in parts.items():
                operands += factor, walk.bounds(term, state=access.state)
        question = functools.partial(_may_be_shared, len(counters), layout)
        walk.ask(update, question, *operands, aliased, aliased, important=True)
        if space == "global" and len(updated_arrays) > 1:
            walk.ask(update, lambda is_aliased, _: is_aliased, aliased)


def private_scratch(walk: Walk) -> dict[Memory, tuple[int, ...]]:
    """Local arrays of which each work-item uses only its own part, with the shape of the loops that do so."""
    shapes: dict[Memory, set[tuple[int, ...] | None]] = collections.defaultdict(set)
    for access in walk.accesses:
        memory, items, shape = access.element.memory, access.items, None
        if memory.space != "local":
            continue
        if items and all(isinstance(count, Constant) for count in items.counts):
            counters, counts = walk.item_counters[items], _values(items.counts)
            if access.indices[: len(counts)] == counters and _values(memory.lengths[: len(counts)]) == counts:
                shape = counts
        shapes[memory].add(shape)
    return {memory: shape for memory, (shape, *others) in shapes.items() if shape and not others}


def _values(constants: Sequence[Any]) -> tuple[int, ...]:
    return tuple(constant.value for constant in constants)


def _collision_key(access: Access) -> object:
    """Updates can collide only within one of these. Barriers separate the loops that use local memory."""
    element = access.element
    return element.memory, element.field_offset, access.items if element.memory.space == "local" else None


def _linear_parts(walk: Walk, term: Term, depth: int) -> dict[Term, Slot]:
    """The term as a sum of others, each with a factor that the host knows. What is uniform is left out."""
    tape = walk.tape

    def compute(operation: str, first: Slot, second: Slot) -> Slot:
        return tape.compute(OPERATIONS[operation], first, second, tape.constant(_intervals.INT64))

    def scaled(operand: Term, factor: Slot) -> dict[Term, Slot]:
        return {
            t: compute("multiply", own, factor) for t, own in _linear_parts(walk, operand, depth - 1).items()
        }

    one, minus_one = tape.constant((1, 1)), tape.constant((-1, -1))
    if term.is_uniform:
        return {}
    if not depth or not term.operands or term.limits != _intervals.INT64:
        return {term: one}
    first, second = term.operands
    if term.operation == "negative":
        return scaled(first, minus_one)
    if term.operation == "multiply" and (first.is_uniform or second.is_uniform):
        return scaled(second, first.bounds) if first.is_uniform else scaled(first, second.bounds)
    if term.operation not in ("add", "subtract"):
        return {term: one}
    parts = scaled(first, one)
    for other, factor in scaled(second, one if term.operation == "add" else minus_one).items():
        parts[other] = compute("add", parts[other], factor) if other in parts else factor
    return parts


def _may_be_shared(count: int, layout: list[list[int | None]], *values: Interval) -> int:
    """False if the index tells the value of every counter, as the digits of a number do."""
    unknown = {number for number, (low, high) in enumerate(values[:count]) if low < high}
    rest = iter(values[count:])
    for counters in layout:
        lowest, highest = next(rest)
        parts = []
        for counter in counters:
            factor, (low, high) = next(rest), next(rest)
            least = abs(factor[0]) if factor[0] == factor[1] else 0
            parts.append((least, max(-factor[0], factor[1]) * max(high - low, 0), counter))
        if lowest < 0 <= highest:  # A negative index may meet a positive one.
            continue
        spread = sum(part[1] for part in parts)
        for least, own_spread, counter in sorted(parts, key=lambda part: -part[0]):
            if least > spread - own_spread or not own_spread:
                spread -= own_spread
                if least:
                    unknown.discard(counter)
    return int(bool(unknown))
