"""Which assignments reach each use of a name. Those that reach a common use are one variable."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from claret.programs.python.reading._source import Source
from claret.programs.python.reading._subset import children

# For each name, the nodes that may have set it. None stands for no assignment at all, and a `for` loop for none
# unless that loop runs. The whole state is None where no path leads.
_State = dict[str, frozenset[ast.AST | None]] | None
_UNSET = frozenset[ast.AST | None]([None])


class Fold(NamedTuple):
    """A statement of a reduction."""

    target: ast.Name
    operation: str
    operands: list[ast.expr]


class Flow:
    def __init__(self, source: Source, names: set[str], is_parallel: Callable[[ast.For], bool]) -> None:
        self.source, self._names, self._is_parallel = source, names, is_parallel
        self.reached: set[ast.stmt] = set()
        self.folds: dict[ast.stmt, Fold] = {}
        self.reductions: dict[ast.For, dict[str, Fold]] = {}
        self._reaching: dict[ast.Name, frozenset[Any]] = {}
        self._parent: dict[ast.AST, ast.AST] = {}
        self._merged: set[ast.AST] = set()
        self._exits: list[tuple[ast.stmt, list[_State], list[_State]]] = []
        self._state: _State = {}

    def analyse(self, given: dict[str, ast.AST], statements: list[ast.stmt]) -> None:
        """`given` are the names that are set at the start, each with a node that stands for that."""
        self._state = {name: frozenset([node]) for name, node in given.items()}
        self._block(statements)
        self.reaches_end = self._state is not None
        for use, reaching in self._reaching.items():
            definitions = [each for each in reaching if each is not None and not isinstance(each, ast.For)]
            if None in reaching:
                problem = "may be read here before it is set" if definitions else "is read before it is set"
                raise self.source.place(use).error(
                    f"{use.id} {problem}: give it a value earlier in the same iteration, on every path"
                )
            for other in definitions[1:]:
                self._unite(definitions[0], other)
        for fold in self.folds.values():
            if fold.target in self._reaching:
                self._unite(fold.target, self.read_variable(fold.target))
        self.needed_loops = {loop for use in self._reaching for loop in self.loops_needed_by(use)}

    def written_variable(self, definition: ast.AST) -> ast.AST:
        while definition in self._parent:
            definition = self._parent[definition]
        return definition

    def read_variable(self, use: ast.Name) -> ast.AST:
        return self.written_variable(next(d for d in self._reaching[use] if not isinstance(d, ast.For)))

    def is_set_once(self, definition: ast.AST) -> bool:
        return definition not in self._merged

    def loops_needed_by(self, use: ast.Name) -> list[ast.For]:
        """The loops that have to run for the name to be set here."""
        return sorted(
            (d for d in self._reaching[use] if isinstance(d, ast.For)), key=lambda loop: loop.lineno
        )

    def _unite(self, one: ast.AST, other: ast.AST) -> None:
        self._merged |= {one, other}
        if (first := self.written_variable(one)) is not (second := self.written_variable(other)):
            self._parent[second] = first

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if self._state is not None:
                self.reached.add(statement)
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                if node in self.folds:
                    self._read(self.folds[node].target)
                self._visit(value, *targets)
            case ast.AnnAssign(target=target, value=value):
                self._visit(*([value, target] if value else []))
            case ast.AugAssign(target=target, value=value):
                if isinstance(target, ast.Name):
                    self._read(target)
                self._visit(value, target)
            case ast.If():
                self._visit(node.test)
                before = self._state
                self._block(node.body)
                taken, self._state = self._state, before
                self._block(node.orelse)
                self._state = _merge([taken, self._state])
            case ast.For() if self._is_parallel(node):
                self._parallel_loop(node)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue() | ast.Return():
                self._visit(*children(node))
                self._jump(node)
            case _:
                self._visit(*children(node))

    def _jump(self, node: ast.Break | ast.Continue | ast.Return) -> None:
        left = self._exits if isinstance(node, ast.Return) else self._exits[-1:]
        if not isinstance(node, ast.Continue) and any(loop in self.reductions for loop, _, _ in left):
            raise self.source.place(node).error(
                f"`{type(node).__name__.lower()}` cannot leave a loop whose iterations run in any order: "
                "use `continue` to end this iteration"
            )
        if not isinstance(node, ast.Return):
            _, breaks, continues = self._exits[-1]
            (breaks if isinstance(node, ast.Break) else continues).append(self._state)
        self._state = None

    def _visit(self, *nodes: ast.AST) -> None:
        for node in nodes:
            if not isinstance(node, ast.Name):
                self._visit(*children(node))
            elif isinstance(node.ctx, ast.Load):
                self._read(node)
            else:
                self._state = {**(self._state or {}), node.id: frozenset([node])}

    def _read(self, node: ast.Name) -> None:
        if node.id in self._names and self._state is not None:
            self._reaching[node] = self._state.get(node.id, _UNSET)

    def _round(self, loop: ast.For | ast.While) -> tuple[_State, _State]:
        """The states at the end of the body, and at its breaks."""
        self._exits.append((loop, [], []))
        if isinstance(loop, ast.For):
            self._visit(loop.target)
        self._block(loop.body)
        _, breaks, continues = self._exits.pop()
        return _merge([self._state, *continues]), _merge(breaks)

    def _loop(self, loop: ast.For | ast.While) -> None:
        if isinstance(loop, ast.For):
            self._visit(loop.iter)
        entry = head = self._state
        for _ in range(2):  # The second round sees what the first has set.
            if isinstance(loop, ast.While):
                self._visit(loop.test)
            repeated, broken = self._round(loop)
            self._state = head = _merge([head, repeated])
        if isinstance(loop, ast.While):
            self._state = None if isinstance(loop.test, ast.Constant) and loop.test.value else head
        else:
            # As in Python, what each round sets can be used afterwards. The kernel checks that there was a round.
            skipped = dict(entry or {})
            for name, reaching in (_merge([repeated, broken]) or {}).items():
                if None not in reaching and None in skipped.get(name, _UNSET):
                    skipped[name] = skipped.get(name, _UNSET) - _UNSET | {loop} | reaching
            self._state = _merge([skipped, repeated])
        self._block(loop.orelse)
        self._state = _merge([self._state, broken])

    def _parallel_loop(self, loop: ast.For) -> None:
        if loop.orelse:
            raise self.source.place(loop.orelse[0]).error(
                "a cl.grid or cl.groups loop has no `else`: put this after the loop"
            )
        self._visit(loop.iter)
        before = self._state or {}
        inside = assigned_names([loop.target, *loop.body])
        counters = assigned_names(each.target for each in _nodes_within(loop) if isinstance(each, ast.For))
        shared = {name for name in inside - counters if before.get(name, _UNSET) != _UNSET}
        self.reductions[loop] = self._find_reductions(loop, shared)
        self._state = kept = {name: value for name, value in before.items() if name not in inside - shared}
        self._round(loop)
        self._state = kept

    def _find_reductions(self, loop: ast.For, shared: set[str]) -> dict[str, Fold]:
        found: dict[str, Fold] = {}
        allowed: set[ast.AST] = set()
        nodes = [node for statement in loop.body for node in _nodes_within(statement)]
        for node in nodes:
            if isinstance(node, ast.stmt) and (fold := _as_fold(node)) and fold.target.id in shared:
                if found.setdefault(fold.target.id, fold).operation != fold.operation:
                    raise self.source.place(node).error(
                        f"{fold.target.id} is reduced in two different ways in one loop: use a variable for each"
                    )
                self.folds[node] = fold
                allowed |= set(ast.walk(node)) - {n for each in fold.operands for n in ast.walk(each)}
        others = [n for n in nodes if isinstance(n, ast.Name) and n.id in shared and n not in allowed]
        for node in sorted(others, key=lambda node: isinstance(node.ctx, ast.Load)):
            name = node.id
            if isinstance(node.ctx, ast.Load):
                problem = f"{name} is a reduction, so it has no value until the loop ends: read it afterwards"
            else:
                problem = (
                    f"{name} is set outside this loop, whose iterations run in any order: use another name, or "
                    f"reduce with `{name} += v`, `{name} *= v`, `{name} = min({name}, v)` or `max`"
                )
            raise self.source.place(node).error(problem)
        return found


def assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    everything = (each for node in nodes for each in _nodes_within(node))
    return {each.id for each in everything if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}


@functools.lru_cache(maxsize=256)
def _nodes_within(node: ast.AST) -> tuple[ast.AST, ...]:
    """Each loop looks through all those inside it, in each of its rounds."""
    return tuple(ast.walk(node))


def _as_fold(node: ast.stmt) -> Fold | None:
    match node:
        case ast.AugAssign(target=ast.Name() as target, op=ast.Add() | ast.Mult()):
            return Fold(target, "add" if isinstance(node.op, ast.Add) else "multiply", [node.value])
        case ast.Assign(
            targets=[ast.Name() as target],
            value=ast.Call(func=ast.Name(id="min" | "max" as name), args=arguments, keywords=[]),
        ):
            others = [each for each in arguments if getattr(each, "id", None) != target.id]
            if 0 < len(others) < len(arguments):
                return Fold(target, name, others)
    return None


def _merge(states: list[_State]) -> _State:
    reached = [state for state in states if state is not None]
    if len(reached) < 2:
        return reached[0] if reached else None
    names = {name for state in reached for name in state}
    return {name: frozenset().union(*(state.get(name, _UNSET) for state in reached)) for name in names}
