"""What is known of each integer at one point of a kernel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from claret.programs.python.analysis import _intervals
from claret.programs.python.analysis._intervals import OPERATIONS, Interval
from claret.programs.python.analysis._tape import Slot, Tape
from claret.programs.python.common._tree import Variable
from claret.programs.types._dtypes import DType

_REVISED_DEPTH = 2


@dataclass(eq=False)
class Term:
    """An integer or boolean. Equal calculations give one term, so a condition on it holds wherever it recurs."""

    bounds: Slot
    """Those that hold everywhere."""
    is_uniform: bool = False
    """Whether the host's numbers alone decide it."""
    operation: str = ""
    operands: tuple[Term, ...] = ()
    limits: Interval = _intervals.INT64
    conditions: tuple[Term, ...] = ()
    """The operands of Python's `and` or `or`. The second has no bounds where it is not evaluated."""


class State(NamedTuple):
    variables: dict[Variable, Term]
    facts: dict[Term, Slot]

    def copy(self) -> State:
        return State(dict(self.variables), dict(self.facts))


class Knowledge:
    def __init__(self) -> None:
        self.tape = Tape()
        self.state = State({}, {})
        self._terms: dict[object, Term] = {}
        self._met: dict[Slot, frozenset[Slot]] = {}

    def constant(self, value: int) -> Term:
        if value not in self._terms:
            self._terms[value] = Term(self.tape.constant((value, value)), True)
        return self._terms[value]

    def unknown(self, dtype: DType) -> Term:
        return Term(self.tape.constant(limits_of(dtype)))

    def combine(
        self, operation: str, first: Term, second: Term, limits: Interval = _intervals.BOOLEAN
    ) -> Term:
        key = operation, first, second, limits
        if (term := self._terms.get(key)) is None:
            bounds = self.tape.compute(
                OPERATIONS[operation], first.bounds, second.bounds, self.tape.constant(limits)
            )
            is_uniform = first.is_uniform and second.is_uniform
            term = self._terms[key] = Term(bounds, is_uniform, operation, (first, second), limits)
        self.restrict(term, self.bounds(term, 1))
        return term

    def bounds(self, term: Term, depth: int = _REVISED_DEPTH, state: State | None = None) -> Slot:
        """Those that hold here. The operands are looked at again, since a condition may have narrowed them."""
        bounds = self.from_operands(term, depth - 1, state) if depth else term.bounds
        fact = (state or self.state).facts.get(term)
        return bounds if fact is None else self._meet(bounds, fact)

    def from_operands(self, term: Term, depth: int, state: State | None = None) -> Slot:
        if not term.operands or term.is_uniform:
            return term.bounds
        operands = [self.bounds(operand, depth, state) for operand in term.operands]
        return self.tape.compute(OPERATIONS[term.operation], *operands, self.tape.constant(term.limits))

    def restrict(self, term: Term, bounds: Slot) -> None:
        if bounds != term.bounds:
            fact = self.state.facts.get(term)
            self.state.facts[term] = bounds if fact is None else self._meet(bounds, fact)

    def assume(self, condition: Term, truth: bool) -> None:
        operation, tape = condition.operation, self.tape
        if not operation:
            return
        first, second = condition.operands or condition.conditions
        if operation == "not":
            self.assume(first, not truth)
        elif operation == ("and" if truth else "or"):
            self.assume(first, truth)
            self.assume(second, truth)
        elif operation in ("less", "less_equal"):
            low, high = (first, second) if truth else (second, first)
            gap = tape.constant(int((operation == "less") == truth))
            low_bounds, high_bounds = self.bounds(low), self.bounds(high)
            self._narrow(low, tape.compute(_intervals.below, high_bounds, gap))
            self._narrow(high, tape.compute(_intervals.above, low_bounds, gap))
        elif operation == "equal":
            rule = _intervals.meet if truth else _intervals.without
            for one, other in (first, second), (second, first):
                self._narrow(one, tape.compute(rule, self.bounds(one), self.bounds(other)))

    def merge(self, states: list[State]) -> State:
        """What holds whichever of them came before."""
        first, *others = states
        for other in others:
            variables = {}
            for variable, term in first.variables.items():
                if (rival := other.variables.get(variable)) is not None:
                    variables[variable] = term if rival is term else self.either(term, first, rival, other)
            facts = {
                term: self._hull(fact, other.facts[term])
                for term, fact in first.facts.items()
                if term in other.facts
            }
            first = State(variables, facts)
        return first

    def either(self, one: Term, state: State, other: Term, other_state: State) -> Term:
        return Term(self._hull(self.bounds(one, state=state), self.bounds(other, state=other_state)))

    def _narrow(self, term: Term, bounds: Slot) -> None:
        # The host knows these exactly, and narrowing them would only lengthen its work.
        if not term.is_uniform:
            self.restrict(term, bounds)

    def _hull(self, one: Slot, other: Slot) -> Slot:
        return one if one == other else self.tape.compute(_intervals.hull, one, other)

    def _meet(self, one: Slot, other: Slot) -> Slot:
        first, second = (self._met.get(slot, frozenset([slot])) for slot in (one, other))
        if first <= second or second <= first:
            return other if first <= second else one
        slot = self.tape.compute(_intervals.meet, one, other)
        if self.tape.known(slot) is None:
            self._met[slot] = first | second
        return slot


def limits_of(dtype: DType) -> Interval:
    return _intervals.BOOLEAN if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))
