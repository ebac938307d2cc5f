"""The typed tree of a kernel. Expressions have no effects, and every conversion is explicit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from claret.programs.python.common._errors import Place
from claret.programs.types._dtypes import BOOL, INT64, DType


class Number(NamedTuple):
    """The type of a scalar."""

    dtype: DType
    weak: bool = False
    """Whether it is a Python number, which adapts to a NumPy operand. It is then only stored as `dtype`."""

    def __str__(self) -> str:
        python_names = {"b": "bool", "i": "int", "f": "float", "c": "complex"}
        return python_names[self.dtype.kind] if self.weak else str(self.dtype)


INT, TRUTH = Number(INT64, True), Number(BOOL, True)


@dataclass(eq=False)
class Expression:
    type: Number


@dataclass(eq=False)
class Constant(Expression):
    value: Any


@dataclass(eq=False)
class Parameter(Expression):
    """A number from the host."""

    name: str
    limits: tuple[int, int] | None = None
    """For an integer, what its value is known to lie within."""


@dataclass(eq=False)
class Variable(Expression):
    name: str
    definition: Expression | None = None
    """Its value, if it is assigned in one place only."""


@dataclass(eq=False)
class Apply(Expression):
    name: str
    template: str
    operands: tuple[Expression, ...]


@dataclass(eq=False)
class Convert(Expression):
    operand: Expression


class Branch(NamedTuple):
    statements: list[Statement]
    value: Expression


@dataclass(eq=False)
class Choice(Expression):
    """Evaluates one of two branches. `and` and `or` are choices too."""

    condition: Expression
    then: Branch
    otherwise: Branch


@dataclass(eq=False)
class Memory:
    """An array from the host, or a scratch array, whose lengths are constants."""

    name: str
    dtype: DType
    space: Literal["global", "local", "private"]
    lengths: tuple[Expression, ...]
    place: Place | None = None
    written: bool = False


class Axis(NamedTuple):
    length: Expression
    number: int
    field_stride: int | None = None
    """In bytes, for an axis of a field within a record."""


@dataclass(eq=False)
class Element:
    """One use of one number in memory."""

    memory: Memory
    subscripts: tuple[tuple[Axis, Expression], ...]
    dtype: DType
    field_offset: int
    place: Place

    @property
    def is_aligned(self) -> bool:
        steps = [self.field_offset, self.memory.dtype.itemsize]
        steps += [axis.field_stride or 0 for axis, _ in self.subscripts]
        return not any(step % self.dtype.itemsize for step in steps)


@dataclass(eq=False)
class Load(Expression):
    element: Element


@dataclass(eq=False)
class Statement:
    place: Place


@dataclass(eq=False)
class Assign(Statement):
    variable: Variable
    value: Expression


@dataclass(eq=False)
class Store(Statement):
    element: Element
    value: Expression


class Formula(NamedTuple):
    """An expression of two variables, such as the `left + right` of a sum."""

    name: str
    left: Variable
    right: Variable
    value: Expression


@dataclass(eq=False)
class Update(Statement):
    """`element = formula(element, operand)`."""

    element: Element
    formula: Formula
    operand: Expression
    old: Variable | None = None
    """Takes the old value. With it, the update is atomic whatever the index."""


@dataclass(eq=False)
class Clear(Statement):
    memory: Memory


@dataclass(eq=False)
class Require(Statement):
    """Ends the iteration with an error unless the condition holds."""

    condition: Expression
    error: type[Exception]
    message: str


@dataclass(eq=False)
class Print(Statement):
    pieces: list[str | tuple[Expression, str]]
    """Text, and numbers with a C format or an empty string."""


@dataclass(eq=False)
class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]


@dataclass(eq=False)
class Label:
    """The end of a loop, of one round of it, or of a `Block`."""

    name: str


@dataclass(eq=False)
class Jump(Statement):
    label: Label


@dataclass(eq=False)
class Block(Statement):
    body: list[Statement]
    end: Label


@dataclass(eq=False)
class Loop(Statement):
    body: list[Statement]
    next: Label
    end: Label


@dataclass(eq=False)
class While(Loop):
    condition: Branch


class Counter(NamedTuple):
    """A variable that runs through `range(start, stop, step)`."""

    variable: Variable
    start: Expression
    stop: Expression
    step: Expression


@dataclass(eq=False)
class For(Loop):
    counter: Counter


class Reduction(NamedTuple):
    """Each work-item folds its values into a `partial`, which starts as `identity`."""

    partial: Variable
    identity: Constant
    formula: Formula
    total: Expression
    """What the partial results are folded into: a variable of the group, or the value before the launch."""


@dataclass(eq=False)
class Items(Statement):
    """A loop over the work-items of a group. Its variables count from 0."""

    variables: list[Variable]
    counts: list[Expression]
    body: list[Statement]
    next: Label
    reductions: list[Reduction]


@dataclass(eq=False)
class Routine:
    """A whole kernel, or the body of an element-wise function."""

    place: Place
    body: list[Statement]
    memories: list[Memory]
    parameters: list[Parameter]
    indices: list[Variable] = field(default_factory=list)
    in_groups: bool = False
    next: Label = field(default_factory=lambda: Label("done"))
    reductions: list[Reduction] = field(default_factory=list)


def statements_in(block: list[Statement]) -> Iterator[Statement]:
    """All of them, at any depth, apart from those within expressions."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, Block | Loop | Items):
            yield from statements_in(statement.body)


def parts_of(expression: Expression) -> tuple[Expression, ...]:
    """What its value is computed from. The index of a load does not count."""
    match expression:
        case Apply():
            return expression.operands
        case Convert():
            return (expression.operand,)
        case Choice():
            return expression.condition, expression.then.value, expression.otherwise.value
        case Variable(definition=Expression() as definition):
            return (definition,)
    return ()


def origins_of(expression: Expression) -> set[Expression]:
    """The constants, parameters, loads and changing variables that it is computed from."""
    seen, waiting = {expression}, [expression]
    while waiting:
        new = set(parts_of(waiting.pop())) - seen
        seen |= new
        waiting += new
    return {each for each in seen if not parts_of(each)}
