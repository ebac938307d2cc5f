"""Loops, and the reductions of parallel ones."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.programs.python.common import _language
from claret.programs.python.common._tree import (
    INT,
    Assign,
    Block,
    Counter,
    Expression,
    For,
    Formula,
    Items,
    Label,
    Reduction,
    Statement,
    Variable,
    While,
)
from claret.programs.python.inference._statements import Statements
from claret.programs.python.inference._values import Range, Refusal, Static, Value, counted
from claret.programs.python.reading._flow import Fold


class Loops(Statements):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.partials: dict[Variable, Variable] = {}
        """For each variable that is being reduced, the one that this work-item adds to."""

    def loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For) and node in self.frame.body.flow.reductions:
            self._grid(node)
            return
        following, end = Label("next"), Label("end")
        # `break` skips the `else`.
        after_else = Label("after_else") if node.orelse else end
        with self.nested() as statements:
            if isinstance(node, ast.While):
                condition = self.branch(lambda: self.condition(node.test))
                body = self.loop_body(node, following, after_else)
                self.block.append(While(self.place, body, following, end, condition))
            else:
                counter, item = self._counter(node)
                body = self.loop_body(node, following, after_else, item)
                self.block.append(For(self.place, body, following, end, counter))
            self.statements(node.orelse)
        self.reachable = True
        self.block += [Block(self.place, statements, after_else)] if node.orelse else statements

    def loop_body(
        self, node: Any, following: Label, end: Label, item: Callable[[], Value] | None = None
    ) -> list[Statement]:
        self.frame.loops.append((following, end))
        outer = self.round
        self.round = outer if node is getattr(self.frame.body, "loop", None) else following
        with self.nested() as body:
            if item is not None:
                self.assign_to(node.target, item())
            self.statements(node.body)
        self.frame.loops.pop()
        self.round = outer
        self.reachable = True
        return body

    def index_variables(self, node: Any, count: int) -> list[Variable]:
        """One for each axis of a parallel loop, named after its target."""
        targets = getattr(node.target, "elts", [node.target] * count)
        if len(targets) != count or (count == 1 and isinstance(node.target, ast.Tuple)):
            with self.at(node.target):
                raise Refusal(f"this loop has {counted(count)}: give it a name for each")
        return [Variable(INT, getattr(target, "id", "index")) for target in targets]

    def fold(self, fold: Fold) -> None:
        variable = self.scalar(self.read(fold.target))
        assert isinstance(variable, Variable)
        partial = self.partials.get(variable, variable)
        for operand in self.evaluate_all(fold.operands):
            value = self.scalar(operand)
            if fold.operation in ("min", "max"):  # The result is one of the values, so their type will do.
                chosen = self._combine(fold.operation, partial, self.assigned(partial, value))
                self.block.append(Assign(self.place, partial, chosen))
            else:
                self.assign(partial, self._combine(fold.operation, partial, value))

    def reduction(self, operation: str, partial: Variable, total: Expression) -> Reduction:
        dtype = partial.type.dtype
        if operation in ("add", "multiply"):
            identity: Any = operation == "multiply"
        elif dtype.kind in "iu":
            identity = np.iinfo(dtype).max if operation == "min" else np.iinfo(dtype).min
        else:
            identity = (
                operation == "min" if dtype.kind == "b" else math.inf if operation == "min" else -math.inf
            )
        left, right = Variable(partial.type, "left"), Variable(partial.type, "right")
        formula = Formula(
            operation, left, right, self.convert(self._combine(operation, left, right), partial.type)
        )
        return Reduction(partial, self.convert(self.constant(identity), partial.type), formula, total)  # type: ignore[arg-type]

    def _combine(self, operation: str, left: Expression, right: Expression) -> Expression:
        if operation in ("min", "max"):
            return self.arithmetic.extreme(operation, left, right)
        return self.apply(getattr(np, operation), left, right)

    def _counter(self, node: ast.For) -> tuple[Counter, Callable[[], Value]]:
        with self.at(node.iter):
            source = self.evaluate(node.iter)
            series = None if isinstance(source, Range) else self.series(source)
            if series is not None:
                source = Range(self.constant(0), series.length, self.constant(1))
            indices, name = (
                self.freeze(source, "limit", variables_too=True),
                getattr(node.target, "id", "index"),
            )
            variable = Variable(INT, "index" if series else name)
            is_read_afterwards = node in self.frame.body.flow.needed_loops
            if is_read_afterwards:
                has_run = self.compute(np.greater, self.range_length(indices), 0)
                self.frame.has_run[node] = self.freeze(has_run, "has_run")

        def item() -> Value:
            # C's counter goes one step past Python's last value.
            index = self.copy(variable, variable.name) if is_read_afterwards else variable
            return series.item(index) if series else index

        return Counter(variable, indices.start, indices.stop, indices.step), item

    def _grid(self, node: Any) -> None:
        with self.at(node.iter):
            if self.evaluate(node.iter.func) != Static(_language.grid):
                raise Refusal(
                    "cl.groups can only be the outermost loop of a launch: use cl.grid or range here"
                )
            axes = [self._axis(axis) for axis in self.evaluate_all(node.iter.args)]
            if not axes or node.iter.keywords:
                raise Refusal("cl.grid takes a count or a range for each axis, and no keywords")
        variables, following = self.index_variables(node, len(axes)), Label("next_item")
        if self.level != "group":
            # Within one work-item, any order includes this one.
            body = self.loop_body(node, following, following, lambda: as_target(variables))
            for variable, axis in reversed(list(zip(variables, axes, strict=True))):
                counter = Counter(variable, axis.start, axis.stop, axis.step)
                body, following = [For(self.place, body, following, Label("end"), counter)], Label("next")
            self.block += body
            return
        counts = [self.freeze(self.range_length(axis), "count") for axis in axes]
        folds = self.frame.body.flow.reductions[node].values()
        totals = {self.read(fold.target): fold.operation for fold in folds}
        outer = self.partials
        own = {total: self.twin(total, f"{total.name}_part") for total in totals if total not in outer}
        self.partials, self.level = outer | own, "item"
        body = self.loop_body(
            node, following, following, lambda: as_target([*map(self.range_item, axes, variables)])
        )
        self.partials, self.level = outer, "group"
        reductions = [self.reduction(totals[total], partial, total) for total, partial in own.items()]
        self.block.append(Items(self.place, variables, counts, body, following, reductions))

    def _axis(self, value: Value) -> Range:
        if not isinstance(value, Range):
            value = Range(self.constant(0), self.as_index(self.scalar(value), "a count"), self.constant(1))
        frozen: Range = self.freeze(value, "limit", variables_too=True)
        return frozen


def as_target(indices: list[Any]) -> Value:
    return indices[0] if len(indices) == 1 else tuple(indices)
