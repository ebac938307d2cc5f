"""The statements of one work-item in OpenCL C."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from claret.programs.python.common import _tree as tree
from claret.programs.python.emission._expressions import binary, indented
from claret.programs.python.emission._memory import MemoryWriter
from claret.programs.python.emission._text import Binding, Code, comment, string
from claret.programs.types._dtypes import INT64, c_type

# Each doubles the code. A line with more is printed in parts, between which other work-items may print.
_MOST_CHOICES = 5
_MOST_TRIED_ROUNDS = 1 << 16


class _Piece(NamedTuple):
    """Part of a call of `printf`."""

    format: str
    arguments: list[str]
    condition: str = ""
    format_if_true: str = ""


class StatementWriter(MemoryWriter):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.escape: tree.Label | None = None
        """The end of the iteration."""
        self.keywords: dict[tree.Label | None, str] = {}
        """The labels that C can reach without a `goto` from here."""
        self._reached: set[tree.Label] = set()
        self._commented: object = None
        self._written: list[tree.Statement] = []

    def leave(self) -> str:
        return self.jump(self.escape)

    def load(self, element: tree.Element) -> Code:
        address = self.address(element)
        if self.outside_flag:
            return Code(f"{self.outside_flag} ? ({c_type(element.dtype)})0 : {address}", Binding.CHOICE)
        return Code(address)

    def jump(self, label: Any) -> str:
        if label in self.keywords:
            return f"{self.keywords[label]};"
        self._reached.add(label)
        return f"goto {self.names.of(label, label.name)};"

    def label(self, label: tree.Label) -> None:
        if label in self._reached:
            self.lines.append(f"{self.names.of(label, label.name)}:;")

    def statements(self, block: list[tree.Statement], tail: tuple[tree.Label, ...] = ()) -> None:
        """`tail` are the labels that follow the block directly."""
        for statement in block:
            place = statement.place
            self._written.append(statement)
            with self.apart() as lines:
                is_new_line = self._commented != (place.listing.filename, place.node.lineno)
                self._commented = place.listing.filename, place.node.lineno
                self.statement(statement, tail if statement is block[-1] else ())
            if is_new_line and not lines:
                self._commented = None
            self.lines += [comment(place.line), *lines] if is_new_line and lines else lines

    def statement(self, node: tree.Statement, tail: tuple[tree.Label, ...]) -> None:
        match node:
            case tree.Assign():
                code, variable = self.expression(node.value), self.expression(node.variable)
                if self.calls_widen and not variable.is_int and node.variable.type.dtype == INT64:
                    code = self.exact(code, INT64)
                self.effect(f"{variable.text} = {code.text};", node)
            case tree.Store():
                value = self.expression(node.value).text
                self.effect(f"{self.address(node.element)} = {value};", node)
            case tree.Update():
                self._update(node)
            case tree.Clear():
                self.clear(node.memory, "0", "1")
            case tree.Require() if self.check_bounds or node.error is AssertionError:
                with self.apart() as lines:
                    sites, condition = len(self.sites), self.expression(node.condition)
                if self.facts[node] or len(self.sites) > sites:
                    self.lines += lines
                    self.fail_if(f"!{condition.within(Binding.ATOM)}", node)
            case tree.Print():
                self._print(node)
            case tree.If():
                self._if(node, tail)
            case tree.Jump() if node.label not in tail:
                self.lines.append(self.jump(node.label))
            case tree.Block():
                with self.braces(""):
                    self.statements(node.body, (*tail, node.end))
                self.label(node.end)
            case tree.Loop():
                self._loop(node)

    def effect(self, line: str, node: tree.Statement) -> None:
        self.lines.append(line)

    def clear(self, memory: tree.Memory, first: str, step: str) -> None:
        count = math.prod(self.own_shape(memory))
        unit, count = (
            ("uchar", count * memory.dtype.itemsize) if memory.dtype.names else (c_type(memory.dtype), count)
        )
        pointer, n = (
            f"(({self.space_of(memory)} {unit} *){self.names.of(memory, memory.name)})",
            self.names.fresh("n"),
        )
        self.lines.append(f"for (int {n} = {first}; {n} < {count}; {n} += {step}) {pointer}[{n}] = 0;")

    def own_shape(self, memory: tree.Memory) -> list[int]:
        return [length.value for length in memory.lengths[self.private_axes.get(memory, 0) :]]  # type: ignore[attr-defined]

    def scratch_declaration(self, memory: tree.Memory) -> str:
        shape, suffix = [max(length, 1) for length in self.own_shape(memory)] or [1], ""
        if memory in self.updated_by_words:
            shape[0], suffix = shape[0] + -shape[0] % 4, " __attribute__((aligned(4)))"
        elif memory.dtype.names or self.space_of(memory) == "local":  # Neighbours can then be loaded as one.
            suffix = " __attribute__((aligned(16)))"
        space = "local " * (self.space_of(memory) == "local")
        lengths = "".join(f"[{length}]" for length in shape)
        return f"{space}{c_type(memory.dtype)} {self.names.of(memory, memory.name)}{lengths}{suffix};"

    def declarations(self) -> list[str]:
        """Of the variables that were used since the last call."""
        by_type: dict[str, list[str]] = {}
        for variable, name in self.variables.items():
            by_type.setdefault(self.declared_type(variable), []).append(name)
        self.variables = {}
        return [f"{kind} {', '.join(names)};" for kind, names in by_type.items()]

    def loop_start(self) -> None:
        """What each round of a `while` does first."""

    def _update(self, node: tree.Update) -> None:
        operand = self.expression(node.operand)
        address, old = self.address(node.element), node.old and self.expression(node.old).text
        if self.space_of(node.element.memory) != "private" and (old or self.facts[node]):
            call = self.atomic(node, address, operand)
            self.effect(f"{old} = {call};" if old else f"{call};", node)
            return
        with self.apart() as lines:
            lines += [f"{old} = {address};"] * bool(old)
            lines.append(f"{address} = {self.applied(node.formula, Code(address), operand).text};")
        self.effect(lines[0] if len(lines) == 1 else f"{{ {' '.join(lines)} }}", node)

    def _print(self, node: tree.Print) -> None:
        """`%s` takes only a literal, so where the text depends on a value, that chooses between calls."""
        calls: list[list[_Piece]] = [[]]
        for piece in map(self._piece, node.pieces):
            if piece.condition and sum(bool(each.condition) for each in calls[-1]) == _MOST_CHOICES:
                calls.append([])
            calls[-1].append(piece)
        self.effect(f"{', '.join(map(_printf, calls))};", node)

    def _piece(self, piece: str | tuple[tree.Expression, str]) -> _Piece:
        if isinstance(piece, str):  # rusticl prints both signs of `%%`.
            return _Piece(piece.replace("%", "%c"), ["'%'"] * piece.count("%"))
        dtype, format = piece[0].type.dtype, piece[1]
        value = self.expression(piece[0]).within(Binding.UNARY)
        if dtype.kind == "b" and not format:
            return _Piece("False", [], value, "True")
        if dtype.kind != "f":
            letter = format[-1:] or "d"
            letter = "u" if letter == "d" and dtype.kind == "u" else letter
            return _Piece(f"%{format[:-1]}l{letter}", [f"(long){value}"])
        if format:
            return _Piece(f"%{format}", [value])
        digits = 7 if dtype.itemsize == 4 else 15
        is_whole = f"{value} == trunc({value}) && fabs({value}) < 1e{digits}f"
        return _Piece(f"%.{digits}g", [value], is_whole, "%.1f")

    def _if(self, node: tree.If, tail: tuple[tree.Label, ...]) -> None:
        with self.braces(f"if ({self.expression(node.condition).text})"):
            self.statements(node.then, tail)
        with self.apart() as otherwise:
            self.statements(node.otherwise, tail)
        if otherwise:
            self.lines[-1:] = ["} else {", *indented(otherwise), "}"]

    def _loop(self, node: tree.Loop) -> None:
        with self.apart() as start:
            if isinstance(node, tree.While):
                self.loop_start()
                self.statements(node.condition.statements)
                condition = self.expression(node.condition.value)
                start += [f"if (!{condition.within(Binding.ATOM)}) break;"] * bool(start)
        if isinstance(node, tree.For):
            heading = self._counting(node.counter)
        else:
            heading = f"while ({'1' if start else condition.text})"
        outer = self.keywords
        self.keywords = {label: word for label, word in outer.items() if word == "return"}
        self.keywords |= {node.next: "continue", node.end: "break"}
        sites, written = len(self.sites), len(self._written)
        with self.apart() as loop, self.braces(heading):
            self.lines += start
            self.statements(node.body, (node.next,))
        if (
            isinstance(node, tree.For)
            and len(self.sites) > sites
            and self.may_try(node, self._written[written:])
        ):
            self._try_first(node, heading, self._written[written:], loop)
        else:
            self.lines += loop
        self.keywords = outer
        self.label(node.end)

    def may_try(self, node: tree.For, statements: list[tree.Statement]) -> bool:
        """Whether the loop only sets variables, so that it can be run again. A CPU might trap on the way."""
        is_pure = all(isinstance(each, tree.Assign | tree.If) for each in statements)
        return self.target.is_gpu and is_pure and getattr(node.counter.step, "value", None) == 1

    def _try_first(
        self, node: tree.For, heading: str, statements: list[tree.Statement], checked: list[str]
    ) -> None:
        """A GPU starts no load before the exits that precede it, so the loop first runs without any."""
        start, stop = (self.expression(each).within(Binding.UNARY) for each in node.counter[1:3])
        again, restoring = self.names.fresh("again"), []
        self.lines.append(
            "// Without exits first, and again with them if an index was negative or out of range."
        )
        for variable in dict.fromkeys(each.variable for each in statements if isinstance(each, tree.Assign)):
            name = self.expression(variable).text
            kept = self.names.fresh(f"{name}_before")
            self.lines.append(f"const {self.declared_type(variable)} {kept} = {name};")
            restoring.append(f"{name} = {kept};")
        self.lines.append(f"int {again} = (ulong){stop} - (ulong){start} > {_MOST_TRIED_ROUNDS};")
        self.outside_flag, self._commented = self.names.fresh("outside"), None
        with self.braces(f"if (!{again}) {heading}"):
            self.lines.append(f"int {self.outside_flag} = 0;")
            self.statements(node.body)
            self.lines.append(f"{again} |= {self.outside_flag};")
        self.outside_flag = ""
        self.lines += [f"if ({again}) {{", *indented(restoring + checked), "}"]

    def _counting(self, counter: tree.Counter) -> str:
        variable, start, stop, step = map(self.expression, counter)
        up, down = (binary(variable, symbol, stop).text for symbol in "<>")
        if isinstance(counter.step, tree.Constant):
            goes_on = up if counter.step.value > 0 else down
        else:
            goes_on = f"{step.text} > 0 ? {up} : {step.text} < 0 && {down}"
        advance = {"1": "++", "-1": "--"}.get(step.text, f" += {step.text}")
        return f"for ({variable.text} = {start.text}; {goes_on}; {variable.text}{advance})"


def _printf(pieces: list[_Piece]) -> str:
    for position, piece in enumerate(pieces):
        if piece.condition:
            then, otherwise = (
                _printf([*pieces[:position], _Piece(format, piece.arguments), *pieces[position + 1 :]])
                for format in (piece.format_if_true, piece.format)
            )
            return f"({piece.condition} ? {then} : {otherwise})"
    arguments = [argument for piece in pieces for argument in piece.arguments]
    return f"printf({', '.join([string(''.join(piece.format for piece in pieces)), *arguments])})"
