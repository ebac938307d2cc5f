"""Answers, for the sizes of one launch, which checks, atomics and wide integers its kernel needs."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from claret.programs.python.analysis import _intervals, _sharing
from claret.programs.python.analysis._intervals import OPERATIONS, Interval
from claret.programs.python.analysis._knowledge import Term
from claret.programs.python.analysis._walk import Access, Span, Walk
from claret.programs.python.common._tree import INT, Counter, Element, Expression, Parameter, Require, Routine

_MOST_LOOPS_SEARCHED = 8
_DEEPEST_INDEX = 32
_ANYTHING = 3


class LaunchAxis(NamedTuple):
    start: Parameter
    stop: Parameter
    step: Parameter
    length: Parameter


class Analysis:
    """`parameters` are the integers that the answers depend on."""

    def __init__(self, routine: Routine, check_bounds: bool, results: Sequence[Expression] = ()) -> None:
        self.routine, self.check_bounds = routine, check_bounds
        walk = self._walk = Walk(self.checks)
        self.axes = [
            LaunchAxis(
                *(Parameter(INT, f"{index.name}_{part}") for part in ("start", "stop", "step", "count"))
            )
            for index in routine.indices
        ]
        launched = []
        for index, axis in zip(routine.indices, self.axes, strict=True):
            launched.append(walk.count(Counter(index, *axis[:3])))
            walk.term(axis.length)
            walk.ask(index, _intervals.width, walk.inputs[axis.length].bounds, important=True)
            walk.ask((axis.step, "unit"), lambda step, _: int(step != (1, 1)), walk.inputs[axis.step].bounds)
        walk.block(routine.body)
        for result in (*results, *(reduction.total for reduction in routine.reductions)):
            walk.term(result)
        walk.accumulate(routine.reductions)
        aliased = walk.tape.input(0)
        _sharing.ask_which_are_shared(walk, launched, aliased)
        self.private_scratch = _sharing.private_scratch(walk)
        self.item_counts = walk.item_counts
        self.minds_aliases = routine.in_groups or len(walk.updates) > 1

        needed = walk.tape.needed_for(walk.important)
        # An element-wise function is written once, whatever its arguments are.
        self.parameters = [p for p, term in walk.inputs.items() if term.bounds in needed and routine.indices]
        self._slots = sorted(set(walk.questions.values()))
        inputs = [*(walk.inputs[parameter].bounds for parameter in self.parameters), aliased]
        self._run = walk.tape.program(inputs, self._slots)
        self._searched = [
            (walk.questions[access.element, position], access, position)
            for access in walk.certain
            for position in range(len(access.indices))
            if check_bounds and len(access.spans) <= _MOST_LOOPS_SEARCHED
        ]

    def checks(self, requirement: Require) -> bool:
        return self.check_bounds or requirement.error is AssertionError

    def answer(self, numbers: Sequence[int], is_aliased: bool, raises: bool = True) -> tuple[int, ...]:
        """Raises `IndexError` if it finds an index that the launch is certain to get wrong."""
        values = self._run([*zip(numbers, numbers, strict=True), int(is_aliased)])
        for slot, access, position in self._searched:
            if values[slot] & _intervals.MAY_BE_OUTSIDE and raises:
                _search(access, position, values)
        return tuple([values[slot] for slot in self._slots])

    def facts(self, answers: Sequence[int]) -> Facts:
        by_slot = dict(zip(self._slots, answers, strict=True))
        return Facts({question: by_slot[slot] for question, slot in self._walk.questions.items()})


class Facts(dict[Hashable, int]):
    """What was never asked gets the answer that is always safe."""

    def __missing__(self, question: Hashable) -> int:
        return _ANYTHING


def index_message(element: Element, position: int, index: object, length: object) -> str:
    axis, name = element.subscripts[position][0], element.memory.name
    whose = name if axis.field_stride is None else f"a field of {name}"
    return element.place.describe(
        f"index {index} is out of range for axis {axis.number} of {whose}, which has length {length}"
    )


def _search(access: Access, position: int, values: list[Any]) -> None:
    """A linear index is lowest and highest where each loop is in its first or last round."""
    length = values[access.lengths[position]][0]
    for corner in _corners(access.spans, {}, values):
        index = _exact(access.indices[position], corner, values)
        if index is None:
            return
        if not -length <= index < length:
            raise IndexError(index_message(access.element, position, index, length))


def _corners(spans: tuple[Span, ...], known: dict[Term, Any], values: list[Any]) -> Iterator[dict[Term, Any]]:
    if not spans:
        yield known
        return
    start, stop, step = (_exact(limit, known, values) for limit in spans[0][1:])
    if start is not None and stop is not None and step and (indices := range(start, stop, step)):
        for index in dict.fromkeys((indices[0], indices[-1])):
            yield from _corners(spans[1:], known | {spans[0].counter: (index, index)}, values)


def _exact(term: Term, known: dict[Term, Any], values: list[Any]) -> int | None:
    """Its value, if the loops' counters and the host's numbers decide it."""

    def interval(term: Term, depth: int) -> Interval:
        if term not in known:
            if term.operands and depth:
                first, second = (interval(operand, depth - 1) for operand in term.operands)
                known[term] = OPERATIONS[term.operation](first, second, term.limits)
            else:
                known[term] = values[term.bounds] if term.is_uniform and not term.operands else term.limits
        result: Interval = known[term]
        return result

    low, high = interval(term, _DEEPEST_INDEX)
    return low if low == high else None
