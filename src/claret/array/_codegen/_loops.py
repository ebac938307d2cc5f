"""A kernel's loops: which are merged, unrolled or split at an edge, and indices as C text."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from claret.array._codegen._lowering import Body, Mark, Symbols
from claret.array._planning._indices import ZERO, Index, Loop, of

SMALL = 1 << 14
"""Up to this many elements a launch costs more than the work, and all layouts share one kernel."""

_SHARED_DEPTH = 2
_MOST_SHARED_ADDRESSES = 8
_SMALL_STRIDE = 4
_SHORT_AXIS = 4
_MOST_UNROLLED_STATEMENTS = 600
_MARK = re.compile(r"#(\d+)#")

Bounds = dict[int, tuple[int, int]]
"""For some loops, the start and end of a range."""


class Axis(NamedTuple):
    """Loops that run as one."""

    loops: tuple[int, ...]
    """The innermost last."""
    length: int


NO_AXIS = Axis((-1,), 1)


class Region(NamedTuple):
    """The statements for any element, and simpler ones for those within `bounds`, where nothing wraps around."""

    general: Body
    interior: Body | None
    bounds: Bounds


def points(shape: Sequence[int], unrolled: Iterable[int], bounds: Bounds) -> list[list[Index]]:
    """The value of each loop, once for each copy of the statements."""
    choices = [
        [ZERO + step for step in range(length)]
        if number in unrolled
        else [
            of(
                Loop(number, bounds[number][0], bounds[number][1] - 1)
                if number in bounds
                else Loop(number, 0, length - 1)
            )
        ]
        for number, length in enumerate(shape)
    ]
    return [list(point) for point in itertools.product(*choices)]


def region(symbols: Symbols, lower: Callable[[Bounds], Body], splits_edges: bool) -> Region:
    first = len(symbols.marks)
    general = lower({})
    edges: dict[int, set[int]] = {}
    for mark in symbols.marks[first:] if splits_edges else ():
        if mark.is_test and len(mark.position.terms) == 1:
            [(term, factor)] = mark.position.terms.items()
            if isinstance(term, Loop) and term.number < len(symbols.kernel.shape):
                # The first value of the loop at which the test comes out the other way.
                edge = (
                    -(mark.position.constant // factor)
                    if factor > 0
                    else mark.position.constant // -factor + 1
                )
                edges.setdefault(term.number, {0, term.high + 1}).add(edge)
    bounds = {
        number: max(itertools.pairwise(sorted(found)), key=lambda pair: pair[1] - pair[0])
        for number, found in edges.items()
    }
    bounds = {
        n: (start, end) for n, (start, end) in bounds.items() if 2 * (end - start) >= symbols.kernel.shape[n]
    }
    return Region(general, lower(bounds) if bounds else None, bounds)


def merged(symbols: Symbols, loops: Iterable[int]) -> list[Axis]:
    """The fewest axes that visit the same elements in the same order."""
    shape, axes = symbols.kernel.shape, list[Axis]()
    factors = [
        {term.number: factor for term, factor in index.terms.items() if isinstance(term, Loop)}
        for index in {mark.position for mark in symbols.marks}
    ]
    for number in loops:
        if axes and all(
            each.get(axes[-1].loops[-1], 0) == each.get(number, 0) * shape[number] for each in factors
        ):
            axes[-1] = Axis((*axes[-1].loops, number), axes[-1].length * shape[number])
        else:
            axes.append(Axis((number,), shape[number]))
    return axes


def short_loops(axes: list[Axis], statements: int) -> set[int]:
    """Those worth unrolling, such as the one over the 3 of a coordinate."""
    found: set[int] = set()
    for axis in sorted(axes, key=lambda axis: axis.length)[:-1]:
        if axis.length <= _SHORT_AXIS and statements * axis.length <= _MOST_UNROLLED_STATEMENTS:
            found.update(axis.loops)
            statements *= axis.length
    return found


def addresses(symbols: Symbols) -> list[Mark]:
    return [mark for mark in symbols.marks if mark.itemsize]


class Names:
    """Gives each axis a variable, and writes indices in terms of those.

    A skeleton sets `x` and `y`. It sets `z` to count through `further` axes, and `w` through `outer` ones.
    Small strides of the variable `inner` are written as numbers. If it is empty, as many as can be are arguments.
    An axis that stands for none of the array's has a negative number.
    """

    def __init__(
        self, symbols: Symbols, x: Axis, y: Axis, further: list[Axis], outer: list[Axis], inner: str
    ) -> None:
        """The strides along `inner` are compiled in if they are small, so that loops can be vectorised."""
        self._symbols = symbols
        self.x, self.y, self._inner = x, y, inner
        strides = {frozenset(mark.position.terms.items()) for mark in addresses(symbols)}
        self.is_shared = not inner and len(strides) <= _MOST_SHARED_ADDRESSES
        if self.is_shared:
            further = [Axis((-2 - count,), 1) for count in range(_SHARED_DEPTH - len(further))] + further
        self.planes, self.layers = (math.prod(axis.length for axis in axes) for axes in (further, outer))
        self.has_planes = bool(further)
        self._counted = {"z": further, "w": outer}
        self._variables = {x.loops[-1]: "x", y.loops[-1]: "y"} if x != y else {-1: "x"}
        for stem, axes in self._counted.items():
            self._variables |= {axis.loops[-1]: f"{stem}{number}" for number, axis in enumerate(axes)}

    def locate(self, stem: str) -> str:
        """The statements that take `z` or `w` apart."""
        axes, lines, rest = self._counted[stem], [], f"(unsigned_index_t){stem}"
        for number in reversed(range(1, len(axes))):
            length = self._symbols.size(axes[number].length)
            lines.append(f"const index_t {stem}{number} = {rest} % {length};")
            rest += f" / {length}"
        return "\n".join([*lines, f"const index_t {stem}0 = {rest};"]) if axes else ""

    def within(self, bounds: Bounds, lowest: dict[str, str], highest: dict[str, str]) -> str:
        """A test that the variables, or the ranges that stand for some of them, lie within the bounds."""
        tests = []
        for number, (start, end) in bounds.items():
            name = self._variables[number]
            if lowest.get(name, name):
                tests.append(f"{lowest.get(name, name)} >= {self._symbols.size(start)}")
                tests.append(f"{highest.get(name, name)} < {self._symbols.size(end)}")
        return " && ".join(tests) or "1"

    def text(self, code: str) -> str:
        return _MARK.sub(lambda match: self._index(self._symbols.marks[int(match[1])]), code)

    def _index(self, mark: Mark) -> str:
        symbols, terms = self._symbols, mark.position.terms
        factors: dict[str, int] = {}
        is_uniform = self.is_shared and bool(mark.itemsize)
        if is_uniform:
            factors = dict.fromkeys([name for name in self._variables.values() if name[0] != "w"], 0)
        elif mark.itemsize and not symbols.kernel.shape:
            # So that one element takes the kernel of many.
            factors = {"x": 1}
        for term, factor in terms.items():
            if not isinstance(term, Loop):
                factors[mark.names[term]] = factor
            elif term.number >= len(symbols.kernel.shape):
                factors[symbols.named("j", term.number)] = factor
            elif term.number in self._variables:
                factors[self._variables[term.number]] = factor
        parts = []
        for name, factor in factors.items():
            if is_uniform and name[-1] != "_":
                parts.append(
                    f"{name} * {symbols.size(factor, (name, *[*factors.values()][: len(self._variables)], factor))}"
                )
            elif abs(factor) <= (_SMALL_STRIDE if name == self._inner else 1):
                parts.append(name if factor == 1 else f"{name} * {factor}")
            else:
                parts.append(f"{name} * {symbols.size(factor, factor if name[0] == 'v' else (name, factor))}")
        if mark.position.constant or mark.is_test:
            # In a large kernel the place in a coordinate, or a neighbour's, is worth knowing beforehand.
            is_literal = (
                self._inner
                and mark.itemsize
                and not mark.is_test
                and symbols.unrolled
                and 0 < mark.position.constant < 16
            )
            parts.append(
                str(mark.position.constant)
                if is_literal
                else symbols.size(mark.position.constant, mark.position)
            )
        return " + ".join(parts) or "0"
