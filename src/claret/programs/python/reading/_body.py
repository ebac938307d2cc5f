"""Code that runs on the device: the body of a launched loop, or of a helper function."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterable
from types import CodeType, FunctionType, MethodType
from typing import Any

from claret.programs.python.common._language import grid, groups
from claret.programs.python.reading import _subset
from claret.programs.python.reading._flow import Flow, assigned_names
from claret.programs.python.reading._source import Source, compiled, look_up, source_of

_MISSING = object()
_MOST_HELPERS = 4096
_NUMBER_METHODS = ("conjugate", "item", "bit_count", "bit_length", "is_integer")
_helpers: dict[tuple[ast.FunctionDef, bool], Helper] = {}


class Body:
    """Checked statements, and what they take from the host.

    That is each name that they do not set, with the attributes that follow it: `n`, `math.pi`, `self.data`. The
    host evaluates these `captures` for each launch.
    """

    def __init__(
        self, source: Source, function: FunctionType, given: dict[str, ast.AST], statements: list[ast.stmt]
    ) -> None:
        _subset.check(source, statements)
        self.source, self.given, self.statements = source, given, statements
        self.names = assigned_names(statements) | set(given)
        self.flow = Flow(source, self.names, lambda loop: parallel_kind(loop, function) is not None)
        self.flow.analyse(given, statements)
        self.captures: dict[str, ast.expr] = {}
        self.captured: dict[ast.AST, str] = {}

    def capture(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            path = dotted(node)
            if is_number_method(node):
                self.capture([node.func.value])
            elif path and path[0] not in self.names:
                self.captured[node] = text = ".".join(path)
                self.captures.setdefault(text, _unless_none(node))
            else:
                self.capture(_subset.children(node))

    def check_defined(self, is_defined: Callable[[str], bool]) -> None:
        for text, node in self.captures.items():
            if not is_defined(name := text.partition(".")[0]):
                raise self.source.place(node).error(
                    f"{name} is read before it is set: give it a value"
                ) from None


class Helper(Body):
    """A plain function that a kernel calls. A bound method captures the attributes that it uses of its object."""

    def __init__(self, source: Source, function: FunctionType) -> None:
        tree, arguments = source.tree, source.tree.args
        if rest := arguments.vararg or arguments.kwarg:
            raise source.place(rest).error(
                "a function that a kernel calls cannot take * or ** parameters: name each one, or pass a tuple"
            )
        given = {each.arg: each for each in arguments.posonlyargs + arguments.args + arguments.kwonlyargs}
        self.receiver = next(iter(given), "_") if isinstance(function, MethodType) else ""
        given.pop(self.receiver, None)
        super().__init__(source, function, dict(given), tree.body)
        self.capture(tree.body)
        reader: Any = ast.copy_location(ast.parse(f"def read({self.receiver}): pass").body[0], tree)
        for parameter in reader.args.args:
            ast.copy_location(parameter, tree)
        reader.body = [ast.Return(ast.Tuple([*self.captures.values()], ast.Load()))]
        free_names = function.__code__.co_freevars
        self._reader = compiled(ast.fix_missing_locations(reader), free_names, source.listing.filename)
        self._cells = [free_names.index(name) for name in self._reader.co_freevars]

    def read_captures(self, function: Any) -> tuple[Any, ...]:
        """Their present values, for one of the functions that have this code."""
        cells = tuple([function.__closure__[n] for n in self._cells]) if self._cells else None
        read = FunctionType(self._reader, function.__globals__, None, None, cells)
        values: tuple[Any, ...] = read(function.__self__) if self.receiver else read()
        return values


def helper_for(function: FunctionType) -> Helper:
    source = source_of(function)
    key = source.tree, isinstance(function, MethodType)
    if key not in _helpers:
        if len(_helpers) >= _MOST_HELPERS:
            _helpers.clear()
        _helpers[key] = Helper(source, function)
    helper = _helpers[key]
    helper.check_defined(
        lambda name: name == helper.receiver or look_up(function, name, _MISSING) is not _MISSING
    )
    return helper


def is_number_method(node: ast.AST) -> bool:
    """Whether it is a call such as `z.conjugate()`."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name), args=[], keywords=[]):
            return name in _NUMBER_METHODS
    return False


def dotted(node: ast.AST) -> list[str] | None:
    """The names in `a.b.c`."""
    if isinstance(node, ast.Attribute):
        start = dotted(node.value)
        return start and [*start, node.attr]
    return [node.id] if isinstance(node, ast.Name) else None


def _unless_none(node: ast.expr) -> ast.expr:
    """The host reads `w.size` even where the loop has it behind `w is not None`, so None gives None."""
    if not isinstance(node, ast.Attribute):
        return node
    is_none = ast.Compare(_unless_none(node.value), [ast.Is()], [ast.Constant(None)])
    return ast.fix_missing_locations(ast.copy_location(ast.IfExp(is_none, ast.Constant(None), node), node))


def parallel_kind(loop: ast.For, function: FunctionType) -> Callable[..., Any] | None:
    """`grid` or `groups`, if the loop runs over a call of one."""
    path = dotted(loop.iter.func) if isinstance(loop.iter, ast.Call) else None
    if not path:
        return None
    root = _MISSING if _is_local(path[0], function.__code__) else look_up(function, path[0], _MISSING)
    if root is _MISSING:  # It is imported later, or inside the function.
        return {"grid": grid, "groups": groups}.get(path[-1])
    called = functools.reduce(lambda value, name: getattr(value, name, None), path[1:], root)
    return called if called is grid or called is groups else None


def _is_local(name: str, code: CodeType) -> bool:
    return name in code.co_varnames or name in code.co_cellvars
