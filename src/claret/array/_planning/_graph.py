"""Pending work as the planner sees it: shapes, dtypes and steps, with neither memory nor numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from claret.array._planning._steps import Overlap, Reduction, Role, Shape, Write
from claret.programs.scalars._operation import Step
from claret.programs.types._dtypes import DType, real_part

_WANTED, _HELD, _ASSIGNED, _COMPUTED = 1, 2, 4, 8
GATHER = "{0}[{1}]"
"""The template of the one step that can index a table which is still pending."""


class Number(NamedTuple):
    """An operand that is a kernel argument."""

    argument: int


@dataclass(eq=False, slots=True)
class Read:
    """An operand that is a view of a value."""

    source: Value
    dtype: DType
    shape: Shape
    strides: Shape
    offset: int = 0
    """Into a pending value."""
    argument: int | None = None
    """The kernel argument that holds the offset into a stored value, so that one schedule serves all."""
    role: int = Role.ELEMENT
    overlap: int = Overlap.DISJOINT
    """With what the schedule writes in place."""

    @property
    def is_complex_part(self) -> bool:
        whole = self.source.dtype
        return (
            whole.kind == "c"
            and self.dtype == real_part(whole)
            and self.role == Role.ELEMENT
            and not any(stride % 2 for stride in self.strides)
        )


@dataclass(eq=False, slots=True)
class Value:
    """A contiguous array. It is pending if it has a step."""

    number: int
    shape: Shape
    dtype: DType
    step: Any = None
    # Shown in full, as in a traceback, a graph would grow exponentially.
    operands: Sequence[Read | Number] = field(default=(), repr=False)
    wanted: bool = False
    held: bool = False
    """The program can still use it."""
    assigned: bool = False
    """It is the right-hand side of the assignment under way, which holds it only for now."""
    times_computed: int = 0
    size: int = field(init=False)
    nbytes: int = field(init=False)
    reads: list[Read] = field(init=False, repr=False)
    """Its operands that have elements behind them."""

    def __post_init__(self) -> None:
        self.resize(self.shape)
        self.reads = [each for each in self.operands if isinstance(each, Read) and each.role != Role.POSITION]

    def resize(self, shape: Shape) -> None:
        self.shape, self.size = shape, math.prod(shape)
        self.nbytes = self.size * self.dtype.itemsize

    @property
    def is_write(self) -> bool:
        return isinstance(self.step, Write) or (isinstance(self.step, Step) and self.step.output is None)

    @property
    def reduced_length(self) -> int:
        """How many elements are folded into each of its own."""
        if not isinstance(self.step, Reduction) or not self.operands:
            return 1
        return math.prod(self.reads_shape[axis] for axis in self.step.axes)

    @property
    def reads_shape(self) -> Shape:
        """That of its first operand."""
        first = self.operands[0]
        return first.shape if isinstance(first, Read) else ()

    def needs_memory(self, read: Read) -> bool:
        """Whether the operand can only be loaded, and not computed on the spot."""
        if read.role == Role.TABLE and self.step.template != GATHER:
            return True
        return read.dtype != read.source.dtype and not read.is_complex_part


class Graph(NamedTuple):
    values: list[Value]
    """The pending ones in the program's order, then the stored ones."""
    pending: int
    only_oldest: bool = False
    """It has outgrown its bound, and only its oldest part is to run."""


def parse(key: tuple[Any, ...]) -> Graph:
    """The graph that the compiled module has described."""
    _, only_oldest, arguments, count, *rest = key
    words: Iterator[Any] = iter(rest)
    values: list[Value] = []
    stored: list[Value] = []
    overlaps: dict[int, int] = {}
    for number in range(count):
        recipe, flags = next(words), next(words)
        operands: list[Read | Number] = []
        for layout in recipe.operands:
            if callable(layout):
                operands.append(Number(arguments))
                arguments += 1
                continue
            source, view = next(words), (layout.dtype, layout.shape, layout.strides)
            if source < count:
                operands.append(Read(values[source], *view, next(words), None, layout.role))
                continue
            if source == count + len(stored):
                whole = next(words)
                stored.append(Value(source, whole.shape, whole.dtype, held=next(words)))
            if (argument := next(words)) == arguments:
                overlaps[argument] = next(words)
                arguments += 1
            operands.append(Read(stored[source - count], *view, 0, argument, layout.role, overlaps[argument]))
        layout = recipe.layout
        if not layout.size or (isinstance(recipe.step, Reduction) and not recipe.operands[0].size):
            operands = []
        value = Value(number, layout.shape, layout.dtype, recipe.step, operands)
        value.wanted, value.held, value.assigned = (bool(flags & bit) for bit in (_WANTED, _HELD, _ASSIGNED))
        value.times_computed = flags // _COMPUTED
        values.append(value)
    return Graph(values + stored, count, only_oldest)


def behind(roots: Sequence[Value], stop: set[Value] | frozenset[Value] = frozenset()) -> list[Value]:
    """The roots and the pending values that they need, short of those in `stop`, in the program's order."""
    found, stack = set(roots), list(roots)
    while stack:
        for read in stack.pop().reads:
            if read.source.step is not None and read.source not in found and read.source not in stop:
                found.add(read.source)
                stack.append(read.source)
    return sorted(found, key=lambda value: value.number)
