"""Python's statements, and calls of a user's functions, which are inlined."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable
from typing import Any

from claret.errors import TranslationError
from claret.programs.python.common._tree import Block, Constant, Expression, If, Jump, Label, Require
from claret.programs.python.inference._builder import Frame
from claret.programs.python.inference._expressions import Expressions
from claret.programs.python.inference._values import Function, Refusal, Static, Value, View
from claret.programs.python.reading._flow import Fold

_MOST_STATEMENTS = 20_000


class Statements(Expressions):
    reachable = True
    _statement_count = 0
    _calling: tuple[Function, ...] = ()

    def loop(self, node: ast.For | ast.While) -> None:
        raise NotImplementedError

    def fold(self, fold: Fold) -> None:
        raise NotImplementedError

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            if self.reachable and node in self.frame.body.flow.reached:
                with self.at(node):
                    self._statement(node)

    def jump(self, label: Label) -> None:
        self.block.append(Jump(self.place, label))
        self.reachable = False

    def assign_to(self, target: ast.expr, value: Value) -> None:
        with self.at(target):
            if isinstance(target, ast.Name):
                self.set_name(target, target.id, value)
            elif isinstance(target, ast.Tuple):
                if any(isinstance(each, ast.Starred) for each in target.elts):
                    raise Refusal("a starred target is not supported in a kernel: name each value")
                values = self.items(value, len(target.elts))
                is_set_once = self.frame.body.flow.is_set_once
                if not all(isinstance(each, ast.Name) and is_set_once(each) for each in target.elts):
                    # In `a, b = b, a + b`, the second value needs the old a.
                    values = self.freeze(values, variables_too=True)
                for each, item in zip(target.elts, values, strict=True):
                    self.assign_to(each, item)
            else:
                assert isinstance(target, ast.Subscript | ast.Attribute)
                value, destination = self.after(value, lambda: self._destination(target))
                self.store(destination, value)

    def set_name(self, node: ast.AST, name: str, value: Value, is_stable: bool = False) -> None:
        """`is_stable` says that no variable in the value changes while the name is in use."""
        flow = self.frame.body.flow
        if (
            isinstance(value, View)
            and value.memory in self.scratch
            and value.memory.name == "scratch"
            and not value.others
        ):
            value.memory.name = name
        if flow.is_set_once(node):
            self.frame.variables[node] = self.freeze(value, name, variables_too=not is_stable)
            return
        value = self.loaded(value)
        if not isinstance(value, Expression):
            value = self.freeze(value, variables_too=True)
        self.bind(flow.written_variable(node), name, value)

    def inline(
        self,
        function: Function,
        node: ast.AST,
        arguments: Any,
        keywords: dict[str, Value],
        is_outermost: bool = False,
    ) -> Value:
        if function.body in (each.body for each in self._calling):
            raise Refusal(
                f"{function.name} calls itself, and a device has no recursion: "
                "write a while loop, with a cl.scratch array for a stack"
            )
        if isinstance(helper := function.body, TranslationError):
            raise TranslationError(f"{helper}\n{self.place.describe('It is called here:')}")
        try:
            bound = function.signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise Refusal(f"{function.name}{function.signature}: {error}") from None
        given = {name: self.freeze(value, name) for name, value in {**function.defaults, **bound}.items()}
        outer, calling = self.frame, self._calling
        self.frame = Frame(
            helper, function.captured, None if is_outermost else self.place, (*outer.path, node)
        )
        self._calling += (function,)
        try:
            for name, value in given.items():
                self.set_name(helper.given[name], name, value, is_stable=True)
            return self._function_body(function.name)
        finally:
            self.frame, self._calling, self.reachable = outer, calling, True

    def _function_body(self, name: str) -> Value:
        body, tree = self.frame.body, self.frame.body.source.tree
        *first, last = body.statements
        returns = [node for node in body.flow.reached if isinstance(node, ast.Return)]
        if returns == [last] and isinstance(last, ast.Return) and last.value:
            self.statements(first)
            return self.evaluate(last.value)
        self.frame.end.name = f"end_of_{name}"
        with self.nested() as statements:
            self.statements(body.statements)
            returns_a_value = self.frame.variables.get(tree) not in (None, Static(None))
            if returns_a_value and self.reachable and body.flow.reaches_end:
                with self.at(last):
                    raise Refusal(
                        f"{name} can reach its end without returning a value: end it with a `return`"
                    )
        self.block.append(Block(self.place, statements, self.frame.end))
        return self.frame.variables.get(tree, Static(None))

    def _statement(self, node: ast.stmt) -> None:
        self._statement_count += 1
        if self._statement_count > _MOST_STATEMENTS:
            raise Refusal(
                f"with its calls expanded, this kernel is over {_MOST_STATEMENTS} statements: use loops"
            )
        match node:
            case _ if node in self.frame.body.flow.folds:
                self.fold(self.frame.body.flow.folds[node])
            case ast.Assign(targets=targets):
                value = self.evaluate(node.value)
                value = self.freeze(value, variables_too=True) if len(targets) > 1 else value
                for target in targets:
                    self.assign_to(target, value)
            case ast.AnnAssign(value=ast.expr() as source):
                self.assign_to(node.target, self.evaluate(source))
            case ast.AugAssign():
                self._augmented(node)
            case ast.Expr():
                self.freeze(self.evaluate(node.value), "unused")
            case ast.If():
                self._if(node)
            case ast.For() | ast.While():
                self.loop(node)
            case ast.Break() | ast.Continue():
                self.jump(self.frame.loops[-1][isinstance(node, ast.Break)])
            case ast.Return():
                result = self.loaded(self.evaluate(node.value)) if node.value else Static(None)
                self.bind(self.frame.body.source.tree, "the result", result)
                self.jump(self.frame.end)
            case ast.Assert() if __debug__:
                self._assert(node)

    def _destination(self, target: ast.Subscript | ast.Attribute) -> Value:
        destination = self.reference(target)
        is_whole_array = isinstance(destination, View) and target in self.frame.body.captured
        if is_whole_array or not isinstance(destination, View):
            raise Refusal("only elements of arrays can be assigned in a kernel: use an array, or cl.scratch")
        return destination

    def _augmented(self, node: ast.AugAssign) -> None:
        ufunc, target = self.ufunc_of(node.op), node.target
        if isinstance(target, ast.Name):
            with self.at(target):
                old = self.scalar(self.read(target))
            self.assign_to(target, self.operate(ufunc, *self.after(old, lambda: self.number(node.value))))
            return
        with self.at(target):
            destination, operand = self.after(self._destination(target), lambda: self.number(node.value))
            combine: Callable[..., Expression] = functools.partial(self.apply, ufunc)
            self.update(destination, ufunc.__name__, combine, operand)

    def _if(self, node: ast.If) -> None:
        condition = self.condition(node.test)
        if isinstance(condition, Constant):
            self.statements(node.body if condition.value else node.orelse)
            return
        with self.nested() as then:
            self.statements(node.body)
        first_goes_on, self.reachable = self.reachable, True
        with self.nested() as otherwise:
            self.statements(node.orelse)
        self.reachable |= first_goes_on
        self.block.append(If(self.place, condition, then, otherwise))

    def _assert(self, node: ast.Assert) -> None:
        # Any other message is shown as it was written, in the line under this one.
        text = node.msg.value if isinstance(node.msg, ast.Constant) else "assertion failed"
        self.block.append(Require(self.place, self.condition(node.test), AssertionError, str(text)))
