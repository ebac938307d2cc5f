"""Python's expressions."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from claret.programs.python.common._tree import INT, TRUTH, Apply, Branch, Constant, Expression, If, Parameter
from claret.programs.python.inference._builder import NeedsAttribute
from claret.programs.python.inference._memory import Indexing
from claret.programs.python.inference._values import (
    Fields,
    Opaque,
    Range,
    Refusal,
    Static,
    Value,
    View,
    describe,
)

UFUNCS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.remainder,
    ast.Pow: np.power,
    ast.LShift: np.left_shift,
    ast.RShift: np.right_shift,
    ast.BitAnd: np.bitwise_and,
    ast.BitOr: np.bitwise_or,
    ast.BitXor: np.bitwise_xor,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Invert: np.invert,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}

_LONGEST_CHAIN = 32


class Expressions(Indexing):
    def call(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def evaluate(self, node: ast.expr) -> Value:
        with self.at(node):
            if (text := self.frame.body.captured.get(node)) is not None:
                value = self.frame.captured[text]
                if isinstance(value, Static) and isinstance(indices := value.value, range):
                    return Range(*map(self.constant, (indices.start, indices.stop, indices.step)))
                return value
            return self._evaluate(node)

    def number(self, node: ast.expr) -> Expression:
        if isinstance(value := self.evaluate(node), Expression):
            return value
        with self.at(node):
            return self.scalar(value)

    def evaluate_all(self, nodes: Iterable[ast.expr]) -> tuple[Value, ...]:
        values: tuple[Value, ...] = ()
        for node in nodes:
            inner = node.value if isinstance(node, ast.Starred) else node
            values, value = self.after(values, functools.partial(self.evaluate, inner))
            if inner is node:
                values += (value,)
            else:
                with self.at(node):
                    values += self.items(value)
        return values

    def condition(self, node: ast.expr) -> Expression:
        """Its truth."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return self._logical(node.op, node.values, self.condition)
            return self.truth(self.evaluate(node))

    def truth(self, value: Value) -> Expression:
        if isinstance(value, Static | tuple):
            return self.constant(bool(value.value if isinstance(value, Static) else value))
        return self.convert(self.scalar(value), TRUTH)

    def operate(self, ufunc: np.ufunc, left: Expression, right: Expression) -> Expression:
        """A binary operator, with the errors that Python raises for integers."""
        are_pythons = {left.type, right.type} <= {INT, TRUTH}
        if are_pythons and ufunc in (np.left_shift, np.right_shift):
            right = self.freeze(right, "count")
            self.require(self.compute(np.greater_equal, right, 0), ValueError, "negative shift count")
        if are_pythons and ufunc in (np.divide, np.floor_divide, np.remainder):
            right = self.freeze(right, "divisor")
            self.require(self.compute(np.not_equal, right, 0), ZeroDivisionError, "integer division by zero")
        is_integer_power = (
            ufunc is np.power and left.type.dtype.kind in "biu" and right.type.dtype.kind == "i"
        )
        if is_integer_power and left.type.weak and right.type == INT:
            # In Python, the sign of the exponent decides the type.
            if isinstance(right, Parameter):
                self.exponents.add(right)
            elif isinstance(right, Apply) and right.name == "negative":
                return self.apply(ufunc, self.arithmetic.as_float(left), right)
        if is_integer_power and not isinstance(right, Constant):
            right = self.freeze(right, "exponent")
            problem = "an integer cannot be raised to a negative power in a kernel: make the base a float"
            self.require(self.compute(np.greater_equal, right, 0), ValueError, problem)
        if ufunc is not np.divide:
            left, right = self.fitted(left, right.type), self.fitted(right, left.type)
        return self.apply(ufunc, left, right)

    def ufunc_of(self, operator: ast.AST) -> np.ufunc:
        if type(operator) not in UFUNCS:
            raise Refusal("`@` is not supported in a kernel: write the sum as a loop")
        return UFUNCS[type(operator)]

    def read(self, node: ast.Name) -> Value:
        frame = self.frame
        variable = frame.body.flow.read_variable(node)
        if variable not in frame.variables:
            raise Refusal(f"{node.id} is read before it is set: give it a value on every path")
        for loop in frame.body.flow.loops_needed_by(node):
            if loop in frame.has_run:
                problem = (
                    f"{node.id} is not set, since the loop on line {loop.lineno} had nothing to run over"
                )
                self.require(frame.has_run[loop], UnboundLocalError, problem)
        return frame.variables[variable]

    def reference(self, node: ast.Subscript | ast.Attribute) -> Value:
        """An item or attribute, which is not loaded yet if it is in memory."""
        if (text := self.frame.body.captured.get(node)) is not None:
            return self.frame.captured[text]
        if isinstance(node, ast.Attribute):
            return self.attribute(self.evaluate(node.value), node.attr)
        return self.subscript(*self.evaluate_all([node.value, node.slice]))

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=value):
                return self.constant(value) if isinstance(value, int | float | complex) else Static(value)
            case ast.Name():
                return self.read(node)
            case ast.Tuple():
                return self.evaluate_all(node.elts)
            case ast.Subscript() | ast.Attribute():
                return self.loaded(self.reference(node))
            case ast.Call():
                return self.call(node)
            case ast.BinOp():
                return self._binary(node)
            case ast.UnaryOp(op=ast.Not()):
                return self._not(self.condition(node.operand))
            case ast.UnaryOp():
                return self.apply(UFUNCS[type(node.op)], self.number(node.operand))
            case ast.BoolOp():
                return self._logical(node.op, node.values, self.number)
            case ast.Compare():
                return self._chain(self.evaluate(node.left), node.ops, node.comparators)
            case ast.IfExp():
                return self._conditional(node)
        raise Refusal("a string can only be given to print in a kernel: pass the f-string to it directly")

    def _binary(self, node: ast.expr) -> Expression:
        """Without recursion along `a + b + c`, since generated formulas have hundreds of terms."""
        chain = []
        while isinstance(node, ast.BinOp):
            chain.append(node)
            node = node.left
        value = self.number(node)
        for count, link in enumerate(reversed(chain), 1):
            with self.at(link):
                operands = self.after(value, functools.partial(self.number, link.right))
                value = self.operate(self.ufunc_of(link.op), *operands)
                value = value if count % _LONGEST_CHAIN else self.freeze(value)
        return value

    def _not(self, truth: Expression) -> Expression:
        return self.convert(self.apply(np.logical_not, self.convert(truth, TRUTH)), TRUTH)

    def _logical(self, operator: ast.boolop, nodes: list[ast.expr], evaluate: Any) -> Expression:
        """As in Python, the result is one of the operands."""
        first: Expression = evaluate(nodes[0])
        is_and = isinstance(operator, ast.And)
        if len(nodes) == 1 or (isinstance(first, Constant) and bool(first.value) != is_and):
            return first
        if first.type.dtype.kind == "b":
            itself = self.convert(self.constant(not is_and), first.type)
        else:
            first = itself = self.freeze(first)
        rest, own = self.branch(lambda: self._logical(operator, nodes[1:], evaluate)), Branch([], itself)
        return self.choice(self.truth(first), *((rest, own) if is_and else (own, rest)))

    def _chain(self, left: Value, operators: list[ast.cmpop], nodes: list[ast.expr]) -> Expression:
        left, right = self.after(left, lambda: self.evaluate(nodes[0]))
        if len(nodes) == 1:
            return self._compare(operators[0], left, right)
        right = self.freeze(right, "middle")
        first = self._compare(operators[0], left, right)
        rest = self.branch(lambda: self._chain(right, operators[1:], nodes[1:]))
        return self.choice(
            self.truth(first), rest, Branch([], self.convert(self.constant(False), first.type))
        )

    def _compare(self, operator: ast.cmpop, left: Value, right: Value) -> Expression:
        is_negated = isinstance(operator, ast.IsNot | ast.NotIn | ast.NotEq)
        if isinstance(operator, ast.Is | ast.IsNot):
            if not isinstance(left, Static) and not isinstance(right, Static):
                raise Refusal("`is` compares with None in a kernel: use == for numbers")
            return self.constant((left == right) != is_negated)
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, Range):
            result = self._is_in_range(self.freeze(self.scalar(left)), self.freeze(right))
        elif isinstance(operator, ast.In | ast.NotIn):
            left, result = self.freeze(left), self.convert(self.constant(False), TRUTH)
            for item in reversed(self.items(right)):
                result = self.select(
                    self.truth(self._compare(ast.Eq(), left, item)), self.constant(True), result
                )
        elif isinstance(operator, ast.Eq | ast.NotEq) and Static in (type(left), type(right)):
            return self.constant((left == right) != is_negated)
        elif (
            isinstance(operator, ast.Eq | ast.NotEq) and isinstance(left, tuple) and isinstance(right, tuple)
        ):
            result = self.constant(len(left) == len(right))
            for pair in zip(left, right, strict=False):
                result = self.select(result, self.truth(self._compare(ast.Eq(), *pair)), self.constant(False))
        else:
            return self.apply(UFUNCS[type(operator)], self.scalar(left), self.scalar(right))
        return self._not(result) if is_negated else result

    def _is_in_range(self, value: Expression, indices: Range) -> Expression:
        distance = self.freeze(
            self.apply(np.subtract, self.as_index(value, "a member of a range"), indices.start)
        )
        position = self.freeze(self.apply(np.floor_divide, distance, indices.step))
        tests = (
            self.compute(np.equal, self.apply(np.remainder, distance, indices.step), 0),
            self.compute(np.greater_equal, position, 0),
            self.apply(np.less, position, self.range_length(indices)),
        )
        return functools.reduce(functools.partial(self.apply, np.bitwise_and), tests)

    def _conditional(self, node: ast.IfExp) -> Value:
        condition = self.condition(node.test)
        if isinstance(condition, Constant):
            return self.evaluate(node.body if condition.value else node.orelse)
        arms = [
            self.branch(lambda: self.loaded(self.evaluate(node.body))),
            self.branch(lambda: self.loaded(self.evaluate(node.orelse))),
        ]
        if all(isinstance(arm.value, Expression) for arm in arms):
            return self.choice(condition, *arms)
        for arm in arms:
            with self.nested() as assignments:
                self.bind(node, "choice", arm.value)
            arm.statements.extend(assignments)
        self.block.append(If(self.place, condition, arms[0].statements, arms[1].statements))
        return self.frame.variables[node]

    def attribute(self, value: Value, name: str) -> Value:
        if isinstance(value, Opaque | Fields) and value.kind and name not in getattr(value, "names", ()):
            raise NeedsAttribute(value.kind, name)
        if isinstance(value, Fields) or (isinstance(value, View) and name in (value.dtype.names or ())):
            return self.field(value, name)
        if isinstance(value, View):
            shape = tuple(self.length(value, axis) for axis in range(len(value.axes)))
            size = functools.reduce(functools.partial(self.apply, np.multiply), shape or [self.constant(1)])
            known = {
                "shape": shape,
                "size": size,
                "ndim": self.constant(len(shape)),
                "dtype": Static(value.dtype),
            }
            if name in known:
                return known[name]
        elif isinstance(value, Expression) and name in ("real", "imag"):
            return self.arithmetic.part(value, name)
        elif isinstance(value, Expression) and name == "dtype" and not value.type.weak:
            return Static(value.type.dtype)
        elif isinstance(value, Static) and isinstance(value.value, np.dtype) and name == "type":
            return Static(value.value.type)
        elif isinstance(value, Static) and isinstance(value.value, np.finfo | np.iinfo):
            limit = getattr(value.value, name, None)
            if isinstance(limit, int | np.floating):
                return self.constant(limit)
        if isinstance(value, Opaque):
            raise Refusal(f"a kernel cannot use {describe(value)}")
        cure = "loop over its elements, or " * isinstance(value, View) + "work it out before the loop"
        if name == "astype" and isinstance(value, Expression):
            cure = "call the type, as in np.float32(x)"
        raise Refusal(f"{describe(value)} has no attribute {name} in a kernel: {cure}")
