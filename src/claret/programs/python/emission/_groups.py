"""What a whole work-group does.

Every work-item runs the code between the inner loops, so all have the same variables and reach the same barriers.
The first alone writes to memory there.
"""

from __future__ import annotations

import math
from typing import Any

from claret.programs.python.analysis._analysis import Analysis
from claret.programs.python.common import _tree as tree
from claret.programs.python.emission._expressions import binary
from claret.programs.python.emission._memory import support
from claret.programs.python.emission._statements import StatementWriter
from claret.programs.python.emission._text import Code
from claret.programs.types._dtypes import DType, c_type

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
_FEW_ITEMS = 32


class GroupWriter(StatementWriter):
    def __init__(self, analysis: Analysis, *arguments: Any) -> None:
        super().__init__(*arguments, analysis.check_bounds)
        self.analysis, self.routine = analysis, analysis.routine
        self.acts_for_group = self.routine.in_groups
        self.shape = self._choose_shape() if self.routine.in_groups else ()
        """Of a work-group, in Python's order of axes."""
        self.size = math.prod(self.shape) if self.shape else self.target.usual_group
        self.private_axes = {
            m: len(shape) for m, shape in analysis.private_scratch.items() if shape == self.shape
        }
        self.shared: dict[str, tuple[DType, int]] = {}
        """Local arrays of our own."""
        self._partials = {reduction.partial for reduction in self.routine.reductions}
        self._may_repeat_for_ever = self.routine.in_groups and any(
            isinstance(each, tree.While)
            and any(isinstance(inner, tree.Items) for inner in tree.statements_in(each.body))
            for each in tree.statements_in(self.routine.body)
        )
        self.stops = False
        """Whether a work-item's error has to end the group's `while` loops."""

    def leave(self) -> str:
        if self._may_repeat_for_ever and not self.acts_for_group:
            self.stops = True
            return f"stopped = 1; {super().leave()}"
        return super().leave()

    def loop_start(self) -> None:
        if self.acts_for_group and self.stops:
            seen = self.names.fresh("has_failed")
            self.lines += [f"const int {seen} = stopped;", BARRIER, f"if ({seen}) {self.leave()}"]

    def may_try(self, node: tree.For, statements: list[tree.Statement]) -> bool:
        return not self.acts_for_group and super().may_try(node, statements)

    def load(self, element: tree.Element) -> Code:
        code, memory = super().load(element), element.memory
        if not self.acts_for_group or not (
            memory.written or (memory.space == "global" and self.facts["aliased"])
        ):
            return code
        if memory.space == "global":  # Another group may be writing it, and our work-items have to agree.
            return self._broadcast(code.text, element.dtype)
        held = self.hold(code, element.dtype)
        self.lines.append(BARRIER)
        return held

    def statement(self, node: tree.Statement, tail: tuple[tree.Label, ...]) -> None:
        if isinstance(node, tree.Items):
            self._items(node)
        elif isinstance(node, tree.Clear) and self.space_of(node.memory) == "local":
            self.clear(node.memory, "lane", str(self.size))
            self.lines.append(BARRIER)
        elif not (self.acts_for_group and self._is_done_once(node) and self._by_first_item(node)):
            super().statement(node, tail)

    def effect(self, line: str, node: tree.Statement) -> None:
        if not self.acts_for_group or not self._is_done_once(node):
            self.lines.append(line)
            return
        self.lines.append(f"if (lane == 0) {line}")
        if isinstance(node, tree.Update) and node.old:
            old = self.expression(node.old).text
            self.lines.append(f"{old} = {self._broadcast(old, node.element.dtype).text};")
        else:
            self.lines.append(BARRIER)

    def combined(self, reduction: tree.Reduction, value: str) -> Code:
        """The fold of a value of each work-item."""
        dtype, formula = reduction.partial.type.dtype, self.formula(reduction.formula)
        name, half = (
            self.names.of(reduction, f"group_{reduction.formula.name}"),
            1 << (self.size - 1).bit_length() >> 1,
        )
        self.definitions[reduction] = support(
            "combine", T=c_type(dtype), name=name, formula=formula, half=half
        )
        return self.hold(Code(f"{name}({value}, {self._lanes(dtype, self.size)})"), dtype, "combined")

    def _choose_shape(self) -> tuple[int, ...]:
        """That of the largest inner loop with a known size, if the device allows it."""
        target, counts = self.target, self.analysis.item_counts.values()
        shapes = [tuple(max(high, 1) for _, high in each) for each in counts if None not in each]
        fitting = [
            shape
            for shape in shapes
            if len(shape) <= 3
            and math.prod(shape) <= target.largest_group
            and all(length <= limit for length, limit in zip(shape[::-1], target.group_limits, strict=False))
        ]
        best = max(fitting, key=math.prod, default=(1,))
        return best if len(fitting) == len(counts) or math.prod(best) >= _FEW_ITEMS else (target.usual_group,)

    def _is_done_once(self, node: tree.Statement) -> bool:
        is_reduced = isinstance(node, tree.Assign) and node.variable in self._partials
        return is_reduced or isinstance(node, tree.Store | tree.Update | tree.Print)

    def _by_first_item(self, node: tree.Statement) -> bool:
        """Leave all of a statement to one work-item, unless the others need its outcome."""
        if isinstance(node, tree.Update) and node.old:
            return False
        sites, stops, self.acts_for_group = len(self.sites), self.stops, False
        with self.apart() as lines, self.braces("if (lane == 0)"):
            needs_everyone = any(map(_has_statements, _operands(node)))
            if not needs_everyone:
                super().statement(node, ())
        self.acts_for_group, self.stops = True, stops
        if needs_everyone or len(self.sites) > sites:
            del self.sites[sites:]
            return False
        self.lines += [*lines, BARRIER]
        return True

    def _lanes(self, dtype: DType, count: int) -> str:
        name = self.names.of(("lanes", dtype), "lanes")
        self.shared[name] = dtype, max(count, self.shared.get(name, (dtype, 0))[1])
        return name

    def _broadcast(self, value: str, dtype: DType) -> Code:
        slot = f"{self._lanes(dtype, 1)}[0]"
        self.lines += [f"if (lane == 0) {slot} = {value};", BARRIER]
        held = self.hold(Code(slot), dtype)
        self.lines.append(BARRIER)
        return held

    def _items(self, node: tree.Items) -> None:
        for reduction in node.reductions:
            self.lines.append(
                f"{self.expression(reduction.partial).text} = {self.expression(reduction.identity).text};"
            )
        outer, self.escape, self.acts_for_group = self.escape, node.next, False
        heading, positions = self._item_positions(node)
        with self.braces(heading):
            for variable, position in zip(node.variables, positions, strict=True):
                self.lines.append(f"{self.expression(variable).text} = {position};")
            self.statements(node.body, (node.next,))
            self.label(node.next)
        self.lines.append(BARRIER)
        self.escape, self.acts_for_group = outer, True
        for reduction in node.reductions:
            total, combined = (
                self.expression(reduction.total),
                self.combined(reduction, self.expression(reduction.partial).text),
            )
            self.lines.append(f"{total.text} = {self.applied(reduction.formula, total, combined).text};")

    def _item_positions(self, node: tree.Items) -> tuple[str, list[str]]:
        """The heading of the loop's block, and the value of each of its variables."""
        counts, bounds = [*map(self.expression, node.counts)], self.analysis.item_counts[node]
        is_bounded = None not in bounds
        for shape, positions in (
            (self.shape, [f"(int)get_local_id({n})" for n in reversed(range(len(self.shape)))]),
            ((self.size,), ["lane"]),
        ):
            if (
                is_bounded
                and len(shape) == len(counts)
                and all(b[1] <= n for b, n in zip(bounds, shape, strict=True))
            ):
                guards = [
                    f"{position} < {count.text}"
                    for position, count, (least, _), length in zip(
                        positions, counts, bounds, shape, strict=True
                    )
                    if least < length
                ]
                return f"if ({' && '.join(guards)})" if guards else "", positions
        is_small = is_bounded and math.prod(high for _, high in bounds) < 2**30
        item, total = (
            self.names.fresh("item"),
            counts[0] if is_small else self.exact(counts[0], tree.INT.dtype),
        )
        for count in counts[1:]:
            total = binary(total, "*", count)
        heading = f"for ({'int' if is_small else 'long'} {item} = lane; {item} < {total.text}; {item} += {self.size})"
        return heading, unravel(item, [count.text for count in counts])


def unravel(flat: str, counts: list[str]) -> list[str]:
    """The indices that a position in C order stands for."""
    quotients = [" / ".join([flat, *counts[:axis:-1]]) for axis in range(len(counts))]
    return [quotient + f" % {counts[axis]}" * bool(axis) for axis, quotient in enumerate(quotients)]


def _operands(node: Any) -> list[tree.Expression]:
    if isinstance(node, tree.Print):
        return [piece[0] for piece in node.pieces if not isinstance(piece, str)]
    indices = [] if isinstance(node, tree.Assign) else [index for _, index in node.element.subscripts]
    return [*indices, node.operand if isinstance(node, tree.Update) else node.value]


def _has_statements(node: tree.Expression) -> bool:
    if isinstance(node, tree.Choice) and (node.then.statements or node.otherwise.statements):
        return True
    if isinstance(node, tree.Load):
        return any(_has_statements(index) for _, index in node.element.subscripts)
    return not isinstance(node, tree.Variable) and any(map(_has_statements, tree.parts_of(node)))
