"""Writes a formula into a skeleton: the `.cl` file that says which work-item visits which element.

A skeleton sets the coordinates `x`, `y` and `z`, where `z` counts through all further axes. Its gaps are:

- `$parameters` and `$geometry`, which names the sizes and strides as constants;
- `$locate`, which works out where each operand is at `z`;
- `$compute`, which leaves the value at `x` and `y` in `result`, and `$store`, which writes `result` there;
- `$declare` and `$fetch`, if it loads item `k` of every operand ahead of `$compute`.
"""

from __future__ import annotations

import re
from pathlib import Path
from string import Template
from typing import NamedTuple

from claret.array._codegen._formula import TARGET, Formula, Leaf, Reducer, Role
from claret.programs.scalars._conversions import convert
from claret.programs.scalars._helpers import helpers_for, read
from claret.programs.scalars._operation import Step
from claret.programs.types._dtypes import DType, c_type

GEOMETRY_WIDTH = 8
"""Sizes and strides travel in vectors of this many, since every argument costs a call."""

_MACRO = re.compile(r"^\s*#\s*define\s+(\w+)", re.MULTILINE)


class Form(NamedTuple):
    """The class of layouts that a kernel serves."""

    skeleton: str
    depth: int
    """How many axes `z` counts through."""
    constants: tuple[tuple[str, int], ...]
    variables: tuple[str, ...]


class _Value(NamedTuple):
    variable: str
    dtype: DType | None
    """None for a scalar argument, which takes the type that its step wants."""


def _index(operand: int) -> str:
    return f"base{operand} + x * x_stride{operand} + y * y_stride{operand}"


class _Body:
    """The statements and parameters of one formula. Operand 0 is the output, and the leaves follow."""

    def __init__(self, formula: Formula, prefetch: bool) -> None:
        self.prefetch = prefetch
        self.parameters: dict[str, str] = {}
        self.casts: list[str] = []
        self.declare: list[str] = []
        self.fetch: list[str] = []
        self.compute: list[str] = []
        self.operands = 0
        self._add_pointer("out", formula.output, "")

        values: dict[int, _Value] = {}
        stack: list[_Value] = []
        if TARGET in formula.tokens:
            values[TARGET] = self._load("old", "out", 0, formula.output)
        for number, token in enumerate(formula.tokens):
            name = f"v{number}"
            if token is None:
                self.parameters[name] = ""
                value = _Value(name, None)
            elif isinstance(token, int):
                value = values[token]
            elif isinstance(token, Leaf):
                value = self._leaf(name, token)
            else:
                first = len(stack) - len(token.inputs)
                value = self._step(name, token, stack[first:])
                del stack[first:]
            values[number] = value
            stack.append(value)

        [last] = stack
        self.store = ""
        if last.dtype is not None:
            result = convert(last.variable, last.dtype, formula.output)
            self.compute.append(f"const {c_type(formula.output)} result = {result};")
            self.store = f"out[{_index(0)}] = result;"

    def _add_pointer(self, name: str, dtype: DType, qualifier: str) -> None:
        pointer = f"global {qualifier}{c_type(dtype)} *"
        if dtype.kind == "V":
            # A parameter of a type of our own would cost a build to learn its size.
            self.parameters[name] = f"global {qualifier}uchar *restrict {name}_bytes"
            self.casts.append(f"{pointer}{name} = ({pointer}){name}_bytes;")
        else:
            self.parameters[name] = f"{pointer}restrict {name}"
        self.parameters[f"offset{self.operands}"] = f"long offset{self.operands}"
        self.operands += 1

    def _leaf(self, name: str, leaf: Leaf) -> _Value:
        operand = self.operands
        pointer = f"in{operand}"
        self._add_pointer(pointer, leaf.dtype, "const ")
        if leaf.role is Role.ELEMENT:
            return self._load(name, pointer, operand, leaf.dtype)
        if leaf.role is Role.POSITION:
            self.compute.append(f"const long {name} = {_index(operand)};")
        else:
            self.compute.append(f"global const {c_type(leaf.dtype)} *{name} = {pointer} + offset{operand};")
        return _Value(name, leaf.dtype)

    def _load(self, name: str, pointer: str, operand: int, dtype: DType) -> _Value:
        element = f"{pointer}[{_index(operand)}]"
        if self.prefetch:
            self.declare.append(f"{c_type(dtype)} {name}_items[ITEMS];")
            self.fetch.append(f"{name}_items[k] = {element};")
            element = f"{name}_items[k]"
        if dtype.kind == "b":
            # A user's kernel may have written any byte for true.
            element += " != 0"
        self.compute.append(f"const {c_type(dtype)} {name} = {element};")
        return _Value(name, dtype)

    def _step(self, name: str, step: Step, operands: list[_Value]) -> _Value:
        variables = []
        for number, ((variable, dtype), wanted) in enumerate(zip(operands, step.inputs, strict=True)):
            if dtype is None:
                self.parameters[variable] = f"{c_type(wanted)} {variable}"
            elif dtype != wanted:
                converted = convert(variable, dtype, wanted)
                variable = f"{name}_{number}"
                self.compute.append(f"const {c_type(wanted)} {variable} = {converted};")
            variables.append(variable)
        code = step.template.format(*variables)
        self.compute.append(
            f"{code};" if step.output is None else f"const {c_type(step.output)} {name} = {code};"
        )
        return _Value(name, step.output)


def kernel_name(formula: Formula) -> str:
    """A name that tells the reader of a profile which expression this was."""
    names = [token.name for token in formula.tokens if isinstance(token, Step) and token.name != "copy"]
    if formula.reducer:
        names.append(formula.reducer.name)
    return "_".join(["xp", *list(dict.fromkeys(names or ["copy"]))[-4:]])


def kernel_source(formula: Formula, form: Form) -> str:
    """The whole program."""
    skeleton = read(Path(__file__).with_name(form.skeleton))
    body = _Body(formula, prefetch="$fetch" in skeleton)
    vectors = range(-(-len(form.variables) // GEOMETRY_WIDTH))
    parameters = [*body.parameters.values(), *(f"long{GEOMETRY_WIDTH} sizes{number}" for number in vectors)]
    geometry = [f"const long {name} = {value};" for name, value in form.constants if not name.isupper()]
    for number, name in enumerate(form.variables):
        geometry.append(f"const long {name} = sizes{number // GEOMETRY_WIDTH}.s{number % GEOMETRY_WIDTH};")

    gaps = {
        "geometry": geometry + body.casts,
        "locate": _locate(body.operands, form.depth),
        "declare": body.declare,
        "fetch": body.fetch,
        "compute": body.compute,
        "store": [body.store],
    }
    kernel = Template(skeleton).substitute(
        {gap: "\n    ".join(lines) for gap, lines in gaps.items()},
        name=kernel_name(formula),
        parameters=", ".join(parameters),
        type=c_type(formula.output),
    )
    macros = [f"#define {name} {value}" for name, value in form.constants if name.isupper()]
    definitions = [token.definition for token in formula.tokens if isinstance(token, Step)]
    if formula.reducer:
        definitions += reducer_definitions(formula.reducer, formula.output)
        macros.append(f"#define COMPENSATED {int(formula.reducer.compensated)}")
        macros.append(
            Template(read(Path(__file__).with_name("accumulate.cl"))).substitute(type=c_type(formula.output))
        )
    return program_source(formula.preambles(), definitions, "\n".join([*macros, kernel]))


def reducer_definitions(reducer: Reducer, dtype: DType) -> list[str]:
    """The functions `claret_combine(a, b)` and `claret_identity()`."""
    name = c_type(dtype)
    return [
        f"static {name} claret_combine({name} a, {name} b) {{ return (\n{reducer.operator}\n); }}",
        f"static {name} claret_identity(void) {{ return (\n{reducer.identity}\n); }}",
    ]


def program_source(preambles: list[str], definitions: list[str], kernel: str) -> str:
    """Put users' code and the helpers before a kernel. Users' macros end before it."""
    own = [*dict.fromkeys(filter(None, definitions))]
    undefine = [f"#undef {name}" for preamble in preambles for name in _MACRO.findall(preamble)]
    helpers = helpers_for("\n".join([*own, kernel]), "\n".join(preambles))
    return "\n".join([read("prelude.cl"), helpers, *preambles, *own, *undefine, kernel])


def _locate(operands: int, depth: int) -> list[str]:
    lines = ["long further = z;"] if depth else []
    for axis in reversed(range(1, depth)):
        lines.append(f"const long z{axis} = further % z{axis}_length;")
        lines.append(f"further /= z{axis}_length;")
    if depth:
        lines.append("const long z0 = further;")
    for operand in range(operands):
        terms = "".join(f" + z{axis} * z{axis}_stride{operand}" for axis in range(depth))
        lines.append(f"const long base{operand} = offset{operand}{terms};")
    return lines
