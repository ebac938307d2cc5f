"""Whole programs: a loop's kernel with the one that ends its reductions, or an element-wise function."""

from __future__ import annotations

import hashlib
import math
import re
from typing import Any, NamedTuple

from claret.programs.python.analysis._analysis import Analysis, Facts
from claret.programs.python.common import _tree as tree
from claret.programs.python.emission._expressions import indented
from claret.programs.python.emission._groups import BARRIER, GroupWriter, unravel
from claret.programs.python.emission._memory import Site, Target
from claret.programs.python.emission._statements import StatementWriter
from claret.programs.python.emission._text import Code, without_text
from claret.programs.scalars._helpers import helpers_for, read
from claret.programs.types._dtypes import c_type

MOST_PRIVATE_BYTES = 1 << 16


class Emitted(NamedTuple):
    """The kernels take the arrays, the routine's parameters, a partial and a final result for each reduction, the
    error log with the number of the first site if there are `sites`, and then `sizes`."""

    source: str
    kernel: str
    finisher: str | None
    sizes: list[Any]
    """Each is a parameter, `(array, axis)` for a stride, `(array, "offset")`, "rounds" or "partial_count"."""
    sites: list[Site]
    group: tuple[int, ...]
    """The local size of a `cl.groups` loop, in OpenCL's order."""
    private_bytes: int
    updated_by_words: set[tree.Memory]


def emit_kernel(name: str, analysis: Analysis, facts: Facts, target: Target) -> Emitted:
    writer = _KernelWriter(analysis, facts, target)
    emitted = writer.program(name)
    if writer.stops:  # Loops that were written before the first check have to know of it.
        writer = _KernelWriter(analysis, facts, target)
        writer.stops = True
        emitted = writer.program(name)
    return emitted


def emit_function(
    analysis: Analysis, parameters: list[tree.Parameter], result: tree.Expression
) -> tuple[str, str]:
    """The name and the definition of a function of numbers."""
    routine = analysis.routine
    writer = StatementWriter(analysis.facts(analysis.answer((), False)), Target(), False)
    writer.escape, writer.keywords = routine.next, {routine.next: "return"}
    writer.clamps = True
    listed = ", ".join(
        f"const {c_type(each.type.dtype)} {writer.expression(each).text}" for each in parameters
    )
    writer.statements(routine.body)
    value = writer.expression(result)
    for site in writer.sites:
        assert isinstance(site, tree.Require)
        raise site.place.error(
            "an element-wise function cannot `assert`: check the result, or write a @cl.kernel"
        )
    _private_bytes(writer, routine)
    lines = [*map(writer.scratch_declaration, routine.memories), *writer.declarations(), *writer.lines]
    text = "\n".join([f"({listed}) {{", *indented([*lines, f"return {value.text};"]), "}"])
    # Users' comments could pass for calls of helpers, or for macros, in the kernel that this becomes part of.
    text, kind = re.sub(r"(?m)^ *//.*\n", "", text), c_type(result.type.dtype)
    name = "claret_" + hashlib.sha256(f"{kind}{text}".encode()).hexdigest()[:16]
    return name, f"static {kind} {name}{text}"


class _KernelWriter(GroupWriter):
    def program(self, wanted_name: str) -> Emitted:
        routine, name = self.routine, self.names.fresh(wanted_name)
        self.arrays = [memory for memory in routine.memories if memory.space == "global"]
        for memory in self.arrays:  # These get first choice of names.
            self.names.of(memory, memory.name)
        bodies, finisher = {name: self._main()}, None
        if routine.reductions:
            finisher = self.names.fresh(f"{wanted_name}_finish")
            bodies[finisher] = self._finish()
        sizes, parameters = self._signature()
        group = self.shape[::-1]
        attribute = (
            f"__attribute__((reqd_work_group_size({', '.join(map(str, (*group, 1, 1)[:3]))})))\n"
            * bool(group)
        )
        listed = ",\n".join(indented(parameters))
        kernels = [
            "\n".join([f"{attribute}kernel void {each}(\n{listed}\n) {{", *indented(body), "}\n"])
            for each, body in bodies.items()
        ]
        code = "\n\n".join([*self.definitions.values(), *kernels])
        source = "\n".join(filter(None, [read("prelude.cl"), helpers_for(without_text(code), ""), code]))
        return Emitted(
            source,
            name,
            finisher,
            sizes,
            self.sites,
            group,
            _private_bytes(self, routine),
            self.updated_by_words,
        )

    def _main(self) -> list[str]:
        routine = self.routine
        self.escape = routine.next
        self.keywords = {} if routine.reductions else {routine.next: "return"}
        with self.apart() as lines:
            for reduction in routine.reductions:
                lines.append(
                    f"{self.expression(reduction.partial).text} = {self.expression(reduction.identity).text};"
                )
            if routine.in_groups:
                self._iteration([f"get_group_id({n})" for n in range(3)])
            elif routine.reductions:
                self._several_iterations()
            else:
                positions = [f"get_global_id({n})" for n in range(3)]
                lines += [f"if ({outside}) return;" for outside in self._beyond(positions, ">=")]
                self._iteration(positions)
            while self.lines[-1:] == [BARRIER] and not routine.reductions:
                self.lines.pop()
            group = "(get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)"
            for reduction in routine.reductions:
                combined = self.combined(reduction, self.expression(reduction.partial).text)
                self.lines.append(f"if (lane == 0) {self._results(reduction)[0]}[{group}] = {combined.text};")
        scratch = [memory for memory in routine.memories if memory.space != "global"]
        self._check_local_memory(scratch)
        stopping = ["local int stopped;", "if (lane == 0) stopped = 0;", BARRIER] * self.stops
        return [*map(self.scratch_declaration, scratch), *self._opening(), *stopping, *lines]

    def _several_iterations(self) -> None:
        """Each work-item folds several values by itself, since folding a group's takes barriers."""
        turn, position = self.names.fresh("turn"), self.names.fresh("position")
        positions = [position, "get_global_id(1)", "get_global_id(2)"]
        with self.braces(f"for (int {turn} = 0; {turn} < rounds; {turn}++)"):
            self.lines.append(
                f"const size_t {position} = (get_group_id(0) * rounds + {turn}) * get_local_size(0) + get_local_id(0);"
            )
            with self.braces(f"if ({' && '.join(self._beyond(positions, '<'))})"):
                self._iteration(positions)

    def _counts(self) -> list[list[str]]:
        """For each of OpenCL's dimensions, the lengths of the axes that it covers."""
        counts = [self.expression(axis.length).text for axis in self.analysis.axes]
        return [each for each in (counts[-1:], counts[-2:-1], counts[:-2]) if each]

    def _beyond(self, positions: list[str], symbol: str) -> list[str]:
        totals = ["(size_t)" + " * ".join(counts) for counts in self._counts()]
        return [f"{position} {symbol} {total}" for position, total in zip(positions, totals, strict=False)]

    def _iteration(self, positions: list[str]) -> None:
        routine, pairs = self.routine, [*zip(positions, self._counts(), strict=False)]
        steps = [step for position, counts in reversed(pairs) for step in unravel(position, counts)]
        for index, axis, step in zip(routine.indices, self.analysis.axes, steps, strict=True):
            step = step if " " not in step else f"({step})"
            if self.facts[axis.step, "unit"]:
                distance = f"(long){step} * {self.expression(axis.step).text}"
            else:
                distance = f"({self.declared_type(index)}){step}"
            self.lines.append(
                f"{self.expression(index).text} = {self.expression(axis.start).text} + {distance};"
            )
        self.statements(routine.body, (routine.next,))
        self.label(routine.next)

    def _finish(self) -> list[str]:
        """One group folds the partial results, and the value from before the loop."""
        self.acts_for_group, self.keywords = False, {}
        with self.apart() as lines:
            for reduction in self.routine.reductions:
                partials, result = self._results(reduction)
                own, formula, n = (
                    self.expression(reduction.partial).text,
                    self.formula(reduction.formula),
                    self.names.fresh("n"),
                )
                lines.append(f"{own} = {self.expression(reduction.identity).text};")
                with self.braces(f"for (long {n} = lane; {n} < partial_count; {n} += {self.size})"):
                    self.lines.append(f"{own} = {formula}({own}, {partials}[{n}]);")
                combined = self.combined(reduction, own)
                total: Code = self.expression(reduction.total)
                lines.append(f"if (lane == 0) *{result} = {formula}({total.text}, {combined.text});")
        return [*self._opening(), *lines]

    def _results(self, reduction: tree.Reduction) -> list[str]:
        return [
            self.names.of((reduction, role), f"{reduction.partial.name}_{role}")
            for role in ("partials", "result")
        ]

    def _opening(self) -> list[str]:
        lines = [f"local {c_type(dtype)} {name}[{count}];" for name, (dtype, count) in self.shared.items()]
        if self.routine.in_groups or self.routine.reductions:
            lane = "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)"
            lines.append(f"const int lane = {'get_local_id(0)' if len(self.shape) == 1 else lane};")
        lines += self.declarations()
        return lines + [f"{self.names.of(each, each.name)} += {self._offset(each)};" for each in self.arrays]

    def _offset(self, memory: tree.Memory) -> str:
        return self.names.of((memory, "offset"), f"{memory.name}_offset")

    def _signature(self) -> tuple[list[Any], list[str]]:
        routine, index_type = self.routine, "long" if self.facts["large"] else "int"
        lines = [
            f"global {'const ' * (not each.written)}{c_type(each.dtype)} *{self.names.of(each, each.name)}"
            for each in self.arrays
        ]
        lines += [
            f"const {self.declared_type(each)} {self.names.of(each, each.name)}"
            for each in routine.parameters
        ]
        for reduction in routine.reductions:
            lines += [
                f"global {c_type(reduction.partial.type.dtype)} *{name}" for name in self._results(reduction)
            ]
        lines += ["global long *errors", "const int first_site"] * bool(self.sites)
        sizes: dict[Any, str] = {(each, "offset"): f"long {self._offset(each)}" for each in self.arrays}
        sizes |= {key: f"{index_type} {name}" for key, name in self.strides.items()}
        own = set(routine.parameters)
        sizes |= {p: f"{self.declared_type(p)} {self.names.of(p, p.name)}" for p in self.used if p not in own}
        if routine.reductions:
            sizes |= {"rounds": "int rounds", "partial_count": "long partial_count"}
        return [*sizes], lines + [f"const {each}" for each in sizes.values()]

    def _check_local_memory(self, scratch: list[tree.Memory]) -> None:
        used = sum(dtype.itemsize * count for dtype, count in self.shared.values())
        for memory in scratch:
            used += (
                math.prod(self.own_shape(memory)) * memory.dtype.itemsize * (self.space_of(memory) == "local")
            )
            if used > self.target.local_bytes and memory.place:
                raise memory.place.error(
                    f"with this, a group needs {used} bytes of local memory, but {self.target.name} has "
                    f"{self.target.local_bytes}: use smaller tiles"
                )


def _private_bytes(writer: StatementWriter, routine: tree.Routine) -> int:
    used = 0
    for memory in routine.memories:
        if writer.space_of(memory) == "private" and memory.place:
            used += math.prod(writer.own_shape(memory)) * memory.dtype.itemsize
            if used > MOST_PRIVATE_BYTES:
                raise memory.place.error(
                    f"with this, each iteration needs {used} bytes of scratch memory, but the limit is "
                    f"{MOST_PRIVATE_BYTES}: pass an array with a row for each iteration"
                )
    return used
