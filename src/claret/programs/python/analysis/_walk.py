"""Goes through a kernel once, and notes a question for the host wherever the answer can make the code simpler."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from claret.programs.python.analysis import _intervals
from claret.programs.python.analysis._intervals import OPERATIONS
from claret.programs.python.analysis._knowledge import Knowledge, State, Term, limits_of
from claret.programs.python.analysis._tape import Slot
from claret.programs.python.common import _tree as tree
from claret.programs.types._dtypes import INT64

_SYNONYMS = {
    "minimum": "min",
    "maximum": "max",
    "logical_not": "not",
    "logical_and": "and",
    "logical_or": "or",
}
_MIRRORED = {"greater": "less", "greater_equal": "less_equal"}
# A 64-bit counter that takes such steps does not wrap around in any real run.
_SMALL_STEP = 1 << 10


class Span(NamedTuple):
    """A loop's counter, and its range."""

    counter: Term
    start: Term
    stop: Term
    step: Term


class Access(NamedTuple):
    element: tree.Element
    indices: list[Term]
    bounds: list[Slot]
    lengths: list[Slot]
    spans: tuple[Span, ...]
    """The loops around it."""
    items: tree.Items | None
    state: State | None
    """Of an update."""


class Walk(Knowledge):
    def __init__(self, checks: Callable[[tree.Require], bool]) -> None:
        super().__init__()
        self.questions: dict[Hashable, Slot] = {}
        self.important: set[Slot] = set()
        """The questions that are worth looking at a call's integers for."""
        self.inputs: dict[tree.Parameter, Term] = {}
        self.accesses: list[Access] = []
        self.certain: list[Access] = []
        """Those that happen in every round of the loops around them."""
        self.updates: dict[tree.Update, Access] = {}
        self.item_counters: dict[tree.Items, list[Term]] = {}
        self.item_counts: dict[tree.Items, list[Any]] = {}
        """The bounds of each count, where they are the same for every launch."""
        self.spans: tuple[Span, ...] = ()
        self._checks = checks
        self._items: tree.Items | None = None
        self._jumps: dict[tree.Label, list[State]] = {}
        self._assigned: list[tuple[tree.Variable, Slot]] = []
        """The bounds of each value that a variable is given."""
        self._conditions = 0
        self._reachable, self._in_while = True, False

    def ask(
        self, key: Hashable, question: Callable[..., int], *operands: Slot, important: bool = False
    ) -> None:
        slot = self.tape.compute(question, *operands, *operands[: len(operands) == 1])
        if important:
            self.important.add(slot)
        if key in self.questions:
            slot = self.tape.compute(operator.or_, slot, self.questions[key])
        self.questions[key] = slot

    def count(self, counter: tree.Counter) -> Term:
        """Start the body of a loop."""
        start, stop, step = limits = [self._integer(each) for each in counter[1:]]
        bounds = [self.bounds(each) for each in limits]
        term = Term(self.tape.compute(_intervals.counted, *bounds))
        self._assign(counter.variable, term)
        self.ask(counter.variable, _intervals.counter_width, *bounds, important=True)
        self.spans += (Span(term, start, stop, step),)
        return term

    def block(self, statements: list[tree.Statement]) -> None:
        for statement in statements:
            self._statement(statement)

    def term(self, node: tree.Expression) -> Term | None:
        """None for a float or a complex number."""
        term, dtype = self._term(node), node.type.dtype
        if dtype.kind not in "biu":
            return None
        term = term or self.unknown(dtype)
        if dtype == INT64 and isinstance(node, tree.Apply | tree.Parameter):
            # A condition on the result does not count: it may hold only because the result wrapped around.
            self.ask(node, _intervals.width, self.from_operands(term, 0))
        return term

    def _assign(self, variable: tree.Variable, term: Term) -> None:
        self.state.variables[variable] = term
        self._assigned.append((variable, self.bounds(term)))

    def _integer(self, node: tree.Expression) -> Term:
        term = self.term(node)
        assert term is not None
        return term

    def _term(self, node: tree.Expression) -> Term | None:
        is_integer = node.type.dtype.kind in "biu"
        match node:
            case tree.Constant() if is_integer:
                return self.constant(int(node.value))
            case tree.Parameter() if is_integer:
                if node not in self.inputs:
                    self.inputs[node] = Term(self.tape.input(limits_of(node.type.dtype)), True)
                return self.inputs[node]
            case tree.Variable() if is_integer:
                if node not in self.state.variables:
                    self.state.variables[node] = self.unknown(node.type.dtype)
                return self.state.variables[node]
            case tree.Load():
                self._access(node.element)
            case tree.Convert():
                operand = self.term(node.operand)
                return self._convert(operand, node) if operand and is_integer else None
            case tree.Apply():
                operands: list[Any] = [self.term(operand) for operand in node.operands]
                return self._apply(node, operands[0], operands[-1]) if is_integer and all(operands) else None
            case tree.Choice():
                return self._choice(node)
        return None

    def _convert(self, operand: Term, node: tree.Convert) -> Term:
        source, target = limits_of(node.operand.type.dtype), limits_of(node.type.dtype)
        if _intervals.meet(source, target) == source:
            return operand
        if node.type.dtype.kind == "b":
            return self._not(self.combine("equal", operand, self.constant(0)))
        return self.combine("convert", operand, operand, target)

    def _not(self, truth: Term) -> Term:
        return self.combine("not", truth, truth)

    def _apply(self, node: tree.Apply, first: Term, second: Term) -> Term | None:
        name = _SYNONYMS.get(node.name, node.name)
        if name in ("floor_divide", "remainder"):
            self.ask(
                (node, "sign"), _intervals.may_round_differently, self.bounds(first), self.bounds(second)
            )
        if name in _MIRRORED:
            name, first, second = _MIRRORED[name], second, first
        if name == "not_equal":
            return self._not(self.combine("equal", first, second))
        if node.type.dtype.kind == "b":
            name = {"bitwise_and": "and", "bitwise_or": "or"}.get(name, name)
        return self.combine(name, first, second, limits_of(node.type.dtype)) if name in OPERATIONS else None

    def _choice(self, node: tree.Choice) -> Term | None:
        condition, before, arms = self._integer(node.condition), self.state, []
        self._conditions += 1
        for truth, branch in (True, node.then), (False, node.otherwise):
            self.state = before.copy()
            self.assume(condition, truth)
            self.block(branch.statements)
            arms.append((self.term(branch.value), self.state))
        self._conditions -= 1
        self.state = before
        (then, then_state), (otherwise, other_state) = arms
        if then is None or otherwise is None:
            return None
        if node.type.dtype.kind == "b" and otherwise is self.constant(0):
            return Term(self.tape.constant(_intervals.BOOLEAN), False, "and", conditions=(condition, then))
        if node.type.dtype.kind == "b" and then is self.constant(1):
            return Term(
                self.tape.constant(_intervals.BOOLEAN), False, "or", conditions=(condition, otherwise)
            )
        return self.either(then, then_state, otherwise, other_state)

    def _access(self, element: tree.Element, is_update: bool = False) -> Access:
        indices, bounds, lengths = [], [], []
        for position, (axis, index) in enumerate(element.subscripts):
            indices.append(self._integer(index))
            bounds.append(self.bounds(indices[-1]))
            lengths.append(self._integer(axis.length).bounds)
            self.ask((element, position), _intervals.index_risks, bounds[-1], lengths[-1], important=True)
            # The iteration ends here otherwise.
            self._narrow(indices[-1], self.tape.compute(_intervals.valid_indices, lengths[-1], lengths[-1]))
        state = self.state.copy() if is_update else None
        access = Access(element, indices, bounds, lengths, self.spans, self._items, state)
        self.accesses.append(access)
        if not self._conditions and not self._jumps:
            self.certain.append(access)
        return access

    def _statement(self, node: tree.Statement) -> None:
        match node:
            case tree.Assign(variable=variable):
                if term := self.term(node.value):
                    self._assign(variable, term)
                    is_counter = self._in_while and _direction(node) != "any"
                    self.ask(variable, _intervals.width, self.bounds(term), important=is_counter)
            case tree.Store():
                self.term(node.value)
                self._access(node.element)
            case tree.Update():
                self.term(node.operand)
                self.updates[node] = self._access(node.element, is_update=True)
            case tree.Require() if self._checks(node):
                condition = self._integer(node.condition)
                is_assertion = node.error is AssertionError
                # Such a check is cheaper than a new analysis whenever a seed or a counter changes.
                is_important = node.error not in (AssertionError, OverflowError)
                self.ask(node, _intervals.may_be_false, self.bounds(condition), important=is_important)
                self.assume(condition, True)
                self._conditions += is_assertion  # Its message is the one that the user wants.
            case tree.Print():
                for piece in node.pieces:
                    if not isinstance(piece, str):
                        self.term(piece[0])
            case tree.If():
                self._if(node)
            case tree.Jump():
                self._jumps.setdefault(node.label, []).append(self.state.copy())
                self._reachable = False
            case tree.Block():
                self.block(node.body)
                self._arrive(node.end)
            case tree.Loop():
                self._loop(node)
            case tree.Items():
                self._item_loop(node)

    def _if(self, node: tree.If) -> None:
        condition, before, ends = self._integer(node.condition), self.state, []
        self._conditions += 1
        for truth, statements in (True, node.then), (False, node.otherwise):
            self.state, self._reachable = before.copy(), True
            self.assume(condition, truth)
            self.block(statements)
            ends += [self.state] * self._reachable
        self._conditions -= 1
        self.state, self._reachable = self.merge(ends or [before]), bool(ends)

    def _arrive(self, label: tree.Label) -> None:
        states = self._jumps.pop(label, []) + [self.state] * self._reachable
        self.state, self._reachable = self.merge(states or [self.state]), True

    def _loop(self, node: tree.Loop) -> None:
        spans, certain, in_while = self.spans, len(self.certain), self._in_while
        entry, assigned = self.state.copy(), len(self._assigned)
        changing = self._forget(node.body)
        leaving = self.state.copy()
        if isinstance(node, tree.For):
            self.count(node.counter)
        elif isinstance(node, tree.While):
            self.block(node.condition.statements)
            condition = self._integer(node.condition.value)
            leaving, self._in_while = self.state.copy(), True
            self.assume(condition, True)
        self.block(node.body)
        # A variable is left with what it had before the loop, or with one of the values that a round gives it.
        for variable in changing:
            if variable in entry.variables:
                given = [bounds for each, bounds in self._assigned[assigned:] if each is variable]
                before = self.bounds(entry.variables[variable], state=entry)
                leaving.variables[variable] = Term(functools.reduce(self._hull, given, before))
        self._jumps.pop(node.next, None)
        if self._jumps or isinstance(node, tree.While):
            del self.certain[certain:]
        self.state, self.spans, self._reachable, self._in_while = leaving, spans, True, in_while
        self._arrive(node.end)

    def _item_loop(self, node: tree.Items) -> None:
        before, spans, zero, one = (
            self.state,
            self.spans,
            tree.Constant(tree.INT, 0),
            tree.Constant(tree.INT, 1),
        )
        self.state, self._items = before.copy(), node
        pairs = zip(node.variables, node.counts, strict=True)
        self.item_counters[node] = [
            self.count(tree.Counter(variable, zero, count, one)) for variable, count in pairs
        ]
        self.item_counts[node] = [
            self.tape.known(self.bounds(span.stop)) for span in self.spans[len(spans) :]
        ]
        self.block(node.body)
        self._jumps.pop(node.next, None)
        self.state, self.spans, self._items, self._reachable = before, spans, None, True
        self.accumulate(node.reductions)

    def accumulate(self, reductions: list[tree.Reduction]) -> None:
        for reduction in reductions:
            for variable in reduction.partial, reduction.total:
                if isinstance(variable, tree.Variable):
                    self.state.variables.pop(variable, None)
                    self._assigned.append((variable, self.tape.constant(_intervals.INT64)))
                    self.questions[variable] = self.tape.constant(_intervals.MAY_OVERFLOW)

    def _forget(self, body: list[tree.Statement]) -> list[tree.Variable]:
        """Keep of each variable only what no round of the loop can change. Returns those that it assigns."""
        changes: dict[Any, set[str]] = {}
        for statement in tree.statements_in(body):
            if isinstance(statement, tree.Assign):
                changes.setdefault(statement.variable, set()).add(_direction(statement))
            elif isinstance(statement, tree.Items):
                changes.update({reduction.total: {"any"} for reduction in statement.reductions})
        for variable, directions in changes.items():
            term = self.state.variables.pop(variable, None)
            if term and len(directions) == 1 and (rule := _WIDENINGS.get(directions.pop())):
                bounds = self.bounds(term)
                self.state.variables[variable] = Term(self.tape.compute(rule, bounds, bounds))
        return [*changes]


_WIDENINGS: dict[str, Callable[[Any, Any], _intervals.Interval]] = {
    "up": lambda first, _: (first[0], 2**63 - 1 - _SMALL_STEP) if first[1] < 2**62 else _intervals.INT64,
    "down": lambda first, _: (-(2**63) + _SMALL_STEP, first[1]) if first[0] > -(2**62) else _intervals.INT64,
    "to zero": lambda first, _: (min(first[0], 0), max(first[1], 0)),
}


def _direction(assignment: tree.Assign) -> str:
    """Which way `k += 1`, `k -= 1` or `k //= 2` moves a variable."""
    value = assignment.value
    while isinstance(value, tree.Convert) and value.type.dtype == value.operand.type.dtype:
        value = value.operand
    if not isinstance(value, tree.Apply) or value.type.dtype != INT64:
        return "any"
    first, step = getattr(value.operands[0], "operand", value.operands[0]), value.operands[-1]
    if (
        first is not assignment.variable
        or not isinstance(step, tree.Constant)
        or not 0 < step.value <= _SMALL_STEP
    ):
        return "any"
    return {"add": "up", "subtract": "down", "floor_divide": "to zero", "right_shift": "to zero"}.get(
        value.name, "any"
    )
