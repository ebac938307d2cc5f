"""Loads, stores and atomic updates in OpenCL C, with the checks of their indices."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from string import Template
from typing import NamedTuple

from claret.programs.python.analysis._analysis import Facts
from claret.programs.python.analysis._intervals import MAY_BE_NEGATIVE, MAY_BE_OUTSIDE
from claret.programs.python.common import _tree as tree
from claret.programs.python.emission._expressions import ExpressionWriter, binary, indented, promotes_to_int
from claret.programs.python.emission._text import Binding, Code
from claret.programs.scalars._helpers import read
from claret.programs.types._dtypes import INT64, DType, c_type, real_part

Site = tree.Require | tuple[tree.Element, int]
"""What can fail in a kernel: a requirement, or one index of an element."""

_NATIVE = {"add": "add", "subtract": "sub", "bitwise_and": "and", "bitwise_or": "or", "bitwise_xor": "xor"}
_NATIVE |= {"exchange": "xchg", "min": "min", "max": "max"}


class Target(NamedTuple):
    """What the code depends on of a device."""

    name: str = ""
    extensions: frozenset[str] = frozenset()
    has_ptx: bool = False
    reports_races: bool = False
    local_bytes: int = 0
    group_limits: tuple[int, ...] = (1, 1, 1)
    largest_group: int = 1
    usual_group: int = 1
    is_gpu: bool = False
    calls_widen: bool = True


class MemoryWriter(ExpressionWriter):
    def __init__(self, facts: Facts, target: Target, check_bounds: bool) -> None:
        super().__init__(facts)
        self.target, self.check_bounds, self.calls_widen = target, check_bounds, target.calls_widen
        self.definitions: dict[Hashable, str] = {}
        self.sites: list[Site] = []
        self.strides: dict[tuple[tree.Memory, int], str] = {}
        self.private_axes: dict[tree.Memory, int] = {}
        """For a local array that each work-item keeps its own part of, how many axes choose the work-item."""
        self.updated_by_words: set[tree.Memory] = set()
        self.clamps = False
        """In a function of numbers, which cannot report an error: whether to keep indices in range."""
        self.outside_flag = ""
        """In a loop that is being tried without its exits: the variable that notes an index out of range."""

    def leave(self) -> str:
        """The statement that ends the iteration after an error."""
        raise NotImplementedError

    def fail_if(self, condition: str, site: Site, index: str = "0", length: str = "0") -> None:
        self.definitions["report"] = support("report")
        report = f"claret_report(errors, first_site + {len(self.sites)}, {index}, {length});"
        self.lines.append(f"if ({condition}) {{ {report} {self.leave()} }}")
        self.sites.append(site)

    def space_of(self, memory: tree.Memory) -> str:
        return "private" if memory in self.private_axes else memory.space

    def address(self, element: tree.Element) -> str:
        """An expression that can be assigned to."""
        memory, within_record = element.memory, [str(element.field_offset)] * bool(element.field_offset)
        indices = []
        for position, (axis, _) in enumerate(element.subscripts):
            if position >= self.private_axes.get(memory, 0):
                index = self._index(element, position)
                if axis.field_stride is None:
                    indices.append(index)
                else:
                    within_record.append(f"{index.within(Binding.PRODUCT)} * {axis.field_stride}")
        text = self.names.of(memory, memory.name)
        if memory.space == "global":
            text += f"[{self._flat(memory, indices)}]"
        else:
            text += "".join(f"[{index.text}]" for index in indices or [Code("0")])
        if not memory.dtype.names:
            return text
        space, name = self.space_of(memory), c_type(element.dtype)
        pointer = " + ".join([f"({space} uchar *)&{text}", *within_record])
        if element.is_aligned:
            return f"(*({space} {name} *)({pointer}))"
        self.definitions[name] = (
            f"typedef struct __attribute__((packed)) {{ {name} value; }} unaligned_{name};"
        )
        return f"(({space} unaligned_{name} *)({pointer}))->value"

    def _flat(self, memory: tree.Memory, indices: list[Code]) -> str:
        terms = []
        for axis, index in enumerate(indices):
            if axis < len(indices) - 1 or self.facts[memory, "strided"]:
                stride = self.names.of((memory, axis), f"{memory.name}_stride{axis}")
                index = binary(index, "*", Code(self.strides.setdefault((memory, axis), stride)))
            terms.append(index)
        return functools.reduce(lambda left, right: binary(left, "+", right), terms or [Code("0")]).text

    def _index(self, element: tree.Element, position: int) -> Code:
        axis, node = element.subscripts[position]
        risks = self.facts[element, position] & (
            MAY_BE_NEGATIVE | MAY_BE_OUTSIDE * (self.check_bounds or self.clamps)
        )
        given = self.expression(node)
        if not risks:
            return given
        length, index = self.expression(axis.length), self.hold(given, INT64, "index")
        given = index
        if self.outside_flag:
            unsigned = "uint" if index.is_int and length.is_int else "ulong"
            self.lines.append(
                f"{self.outside_flag} |= ({unsigned}){index.text} >= ({unsigned}){length.within(Binding.UNARY)};"
            )
            return index
        if risks & MAY_BE_NEGATIVE:
            from_end = binary(length, "+", given)
            if isinstance(node, tree.Constant):
                index = from_end
            else:
                index = Code(
                    f"{given.text} < 0 ? {from_end.text} : {given.text}", Binding.CHOICE, from_end.is_int
                )
        if risks & MAY_BE_OUTSIDE and self.clamps:
            return Code(f"clamp((long)({index.text}), 0L, (long)({length.text}) - 1)")
        if risks & MAY_BE_OUTSIDE:
            index, unsigned = (
                self.hold(index, INT64, "index"),
                "uint" if index.is_int and length.is_int else "ulong",
            )
            is_outside = f"({unsigned}){index.text} >= ({unsigned}){length.text}"
            self.fail_if(is_outside, (element, position), given.text, length.text)
        return index

    def formula(self, formula: tree.Formula) -> str:
        """Defines it as a function."""
        name = self.names.of(formula, f"fold_{formula.name}")
        if formula not in self.definitions:
            with self.apart() as lines:
                lines.append(f"return {self.applied(formula, Code('left'), Code('right')).text};")
            left, right = (c_type(each.type.dtype) for each in (formula.left, formula.right))
            heading = f"static {left} {name}(const {left} left, const {right} right) {{"
            self.definitions[formula] = "\n".join([heading, *indented(lines), "}"])
        return name

    def applied(self, formula: tree.Formula, left: Code, right: Code) -> Code:
        for variable, code in (formula.left, left), (formula.right, right):
            self.bound[variable] = code._replace(is_int=code.is_int or promotes_to_int(variable.type.dtype))
        return self.expression(formula.value)

    def atomic(self, update: tree.Update, address: str, operand: Code) -> str:
        """A call that makes the update, and gives the old value."""
        element, formula, dtype = update.element, update.formula, update.element.dtype
        right, space = formula.right.type.dtype, element.memory.space
        if not element.is_aligned:
            raise element.place.error(
                "this field cannot be updated atomically: make its dtype with align=True"
            )
        if dtype.kind == "c" and formula.name in ("add", "subtract"):
            return self._complex_atomic(update, address, operand)
        keeps_dtype = not isinstance(formula.value, tree.Convert) or formula.value.operand.type.dtype == dtype
        is_modular = formula.name not in ("min", "max") and right.kind in "biu"
        is_native = (
            dtype.kind in "iu"
            and dtype.itemsize >= 4
            and formula.name in _NATIVE
            and (keeps_dtype or is_modular)
        )
        has_long_atomics = {
            "cl_khr_int64_base_atomics",
            "cl_khr_int64_extended_atomics",
        } <= self.target.extensions
        if (
            dtype.itemsize == 8
            and not has_long_atomics
            and is_native
            and formula.name == "add"
            and not update.old
        ):
            name = self._define("add_by_halves", dtype, space=space)
            return f"{name}(&{address}, {self.converted(operand, right, dtype).text})"
        if dtype.itemsize > (8 if has_long_atomics else 4):
            raise element.place.error(
                f"{self.target.name} cannot update {dtype} atomically in this way, and iterations may share this "
                "element: use a narrower dtype, or give each iteration an element of its own"
            )
        if is_native:
            value = self.exact(self.converted(operand, right, dtype), dtype)
            return f"{self._prefix(dtype)}_{_NATIVE[formula.name]}(&{address}, {value.text})"
        if (
            self.target.has_ptx
            and space == "global"
            and dtype.char in "fd"
            and formula.name == "add"
            and keeps_dtype
        ):
            name = self._define("add_in_ptx", dtype, kind=f"f{8 * dtype.itemsize}", register=c_type(dtype)[0])
            return f"{name}(&{address}, {self.converted(operand, right, dtype).text})"
        if dtype.itemsize < 4:
            self.updated_by_words.add(element.memory)
        word = "ulong" if dtype.itemsize == 8 else "uint"
        name = self._define(
            "swap" if dtype.itemsize >= 4 else "swap_in_word",
            dtype,
            space=space,
            W=word,
            R=c_type(right),
            atomic=self._prefix(dtype),
            formula=self.formula(formula),
            # A stale first read costs one more round, but a race detector would report it.
            first_read=f"{self._prefix(dtype)}_or(word, ({word})0)" if self.target.reports_races else "*word",
        )
        return f"{name}(&{address}, {operand.text})"

    def _complex_atomic(self, update: tree.Update, address: str, operand: Code) -> str:
        element, dtype = update.element, update.element.dtype
        part = tree.Number(real_part(dtype))
        value = self.hold(self.converted(operand, update.formula.right.type.dtype, dtype), dtype)
        left, right, sign = (
            tree.Variable(part, "left"),
            tree.Variable(part, "right"),
            "-" * (update.formula.name != "add"),
        )
        formula = tree.Formula("add", left, right, tree.Apply(part, "add", "{0} + {1}", (left, right)))
        half = tree.Element(
            element.memory, element.subscripts, part.dtype, element.field_offset, element.place
        )
        parts = f"(({element.memory.space} {c_type(part.dtype)} *)&{address})"
        calls = [
            self.atomic(
                tree.Update(update.place, half, formula, right),
                f"{parts}[{n}]",
                Code(f"{sign}{value.text}.{xy}"),
            )
            for n, xy in enumerate("xy")
        ]
        return f"({c_type(dtype)})({', '.join(calls)})"

    def _prefix(self, dtype: DType) -> str:
        if dtype.itemsize < 8:
            return "atomic"
        extensions = (
            f"#pragma OPENCL EXTENSION cl_khr_int64_{kind}_atomics : enable" for kind in ("base", "extended")
        )
        self.definitions["long atomics"] = "\n".join(extensions)
        return "atom"

    def _define(self, piece: str, dtype: DType, **words: str) -> str:
        key = (piece, dtype, *words.values())
        name = self.names.of(key, "update")
        self.definitions[key] = support(piece, T=c_type(dtype), name=name, **words)
        return name


def support(piece: str, /, **words: object) -> str:
    """A paragraph of support.cl."""
    paragraphs = read("support.cl", __file__).strip().split("\n\n")
    text = next(each for each in paragraphs if each.startswith(f"// {piece}\n"))
    return Template(text.partition("\n")[2]).substitute(words)
