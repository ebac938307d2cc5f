"""Splits a kernel function into its launched loops and the ordinary Python around them."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from claret.programs.python.common._language import groups
from claret.programs.python.reading._body import Body, parallel_kind
from claret.programs.python.reading._flow import assigned_names
from claret.programs.python.reading._source import Source, compiled, source_of

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


class LaunchedLoop(Body):
    """Its captures end with the variables that it reduces."""

    def __init__(self, source: Source, function: FunctionType, loop: ast.For, outside: set[str]) -> None:
        self.in_groups = parallel_kind(loop, function) is groups
        # The host evaluates the axes, so the device's copy of the loop has none.
        call: Any = copy.copy(loop.iter)
        self.loop = copy.copy(loop)
        self.loop.iter, call.args = call, []
        changed = sorted(outside & assigned_names([loop.target, *loop.body]))
        super().__init__(source, function, {name: ast.arg(name) for name in changed}, [self.loop])
        self.capture(loop.body)
        self.reductions = self.flow.reductions[self.loop]
        for name, fold in self.reductions.items():
            self.captures[name] = ast.copy_location(ast.Name(name, ast.Load()), fold.target)


class HostFunction:
    """The function's code, with a call of the closure variable `loop_name(n)` in place of each launched loop."""

    def __init__(self, function: FunctionType) -> None:
        self.source, self._function = source_of(function), function
        self.loops: list[LaunchedLoop] = []
        tree = copy.copy(self.source.tree)
        self._arguments = {node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)}
        self._set_so_far = set(self._arguments)
        self._updated_arguments: set[str] = set()
        tree.body = self._block(tree.body)
        if not self.loops:
            cure = "write its loop as `for i in cl.grid(n):`"
            if hasattr(function, "__wrapped__"):
                cure = f"put @cl.kernel directly above the def of {function.__name__}"
            raise self.source.place(tree).error(f"{tree.name} has nothing to launch: {cure}")
        self._check_private_names(tree)
        for name in sorted(self._updated_arguments):
            tree.body[:0] = _statements(f"_claret_given_{name} = {name}", tree)
        free_names = [*function.__code__.co_freevars, *map(loop_name, range(len(self.loops)))]
        code = compiled(tree, free_names, self.source.listing.filename)
        self.code = code.replace(co_qualname=function.__code__.co_qualname)

    def _block(self, statements: list[Any]) -> list[Any]:
        """A copy with the loops replaced."""
        result = []
        for statement in statements:
            if isinstance(statement, ast.For) and parallel_kind(statement, self._function):
                result += self._launch(statement)
                continue
            self._set_so_far.update(_bound_by(statement))
            if not isinstance(statement, _SCOPES):
                statement = copy.copy(statement)
                for field in _BLOCK_FIELDS:
                    if hasattr(statement, field):
                        setattr(statement, field, self._block(getattr(statement, field)))
            result.append(statement)
        return result

    def _launch(self, node: Any) -> list[ast.stmt]:
        if node.iter.keywords:
            raise self.source.place(node.iter.keywords[0]).error(
                "cl.grid and cl.groups take no keywords: give a count or a range for each axis"
            )
        loop, name = (
            LaunchedLoop(self.source, self._function, node, self._set_so_far),
            loop_name(len(self.loops)),
        )
        self.loops.append(loop)
        results = "".join(f"_claret_new_{each}, " for each in loop.reductions)
        statements: list[Any] = _statements(
            f"try: {results}{' = ' if results else ''}{name}.launch(())\n"
            f"except NameError as _claret_error: {name}.explain(_claret_error); raise",
            node.iter,
        )
        call = statements[0].body[0].value
        call.args[0].elts = node.iter.args
        call.args += loop.captures.values()
        for each, fold in loop.reductions.items():
            value = f"_claret_new_{each}"
            if each in self._arguments and fold.operation in ("add", "multiply"):
                self._updated_arguments.add(each)
                value = f"{name}.update(_claret_given_{each}, {each}, {value})"
            statements += _statements(f"{each} = {value}", fold.target)
        # Python would leave the last index in a loop variable. It must not be read with an older value.
        for each in sorted(set(loop.given) - set(loop.reductions)):
            statements += _statements(f"{each} = None; del {each}", node.iter)
        return statements

    def _check_private_names(self, tree: ast.FunctionDef) -> None:
        """Such a name would otherwise be looked for among the globals."""
        nodes = list(ast.walk(tree))
        on_host = {name for node in nodes for name in _names_bound_at(node)}
        private = {name for loop in self.loops for name in loop.names} - on_host
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in private:
                raise self.source.place(node).error(
                    f"{node.id} is set inside a launched loop, where each iteration has its own: "
                    "store it in an array, or set it before the loop and reduce it"
                )


_BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")


def loop_name(number: int) -> str:
    return f"_claret_loop{number}"


def _statements(text: str, location: ast.AST) -> list[ast.stmt]:
    module = ast.parse(text)
    for node in ast.walk(module):
        ast.copy_location(node, location)
    return module.body


def _bound_by(node: ast.AST) -> Iterator[str]:
    """The names of the function that a statement sets, apart from those that its blocks set."""
    yield from _names_bound_at(node)
    if not isinstance(node, _SCOPES):
        blocks = [getattr(node, field, None) for field in _BLOCK_FIELDS]
        for child in ast.iter_child_nodes(node):
            if not any(isinstance(block, list) and child in block for block in blocks):
                yield from _bound_by(child)


def _names_bound_at(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return [name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.Global() | ast.Nonlocal():
            return node.names
    bound = getattr(node, "name", None)  # Of a definition, a pattern or an exception.
    return [bound] if bound else []
