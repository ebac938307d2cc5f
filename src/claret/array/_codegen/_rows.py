"""The statements of each pass over a kernel's rows, before they are shaped for a device.

A row runs along `y`, and through the layers `w` if its axes cannot be merged.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from claret.array._codegen import _loops
from claret.array._codegen._loops import NO_AXIS, Axis, Bounds, Names, Region
from claret.array._codegen._lowering import Body, Symbols
from claret.array._codegen._shapes import Target
from claret.array._planning._access import spread
from claret.array._planning._graph import Value
from claret.array._planning._grouping import Kernel

_WORTHWHILE_LENGTH = 64
SIMPLE_STATEMENTS = 6
CACHE_LINE = 64


class Pass(NamedTuple):
    region: Region
    folds: list[tuple[Value, int]]
    """Each reduction, once for each copy of the unrolled loops."""


class Rows(NamedTuple):
    """One kernel, before it is shaped for a device."""

    symbols: Symbols
    names: Names
    passes: list[Pass]
    lie_along: bool
    """Memory is densest along the rows."""
    is_ordered: bool
    is_small: bool
    is_kept: bool
    """Later passes take from registers what earlier ones have loaded or computed."""

    @property
    def total(self) -> int:
        return self.names.x.length * self.names.planes

    @property
    def length(self) -> int:
        return self.names.y.length * self.names.layers

    @property
    def work(self) -> int:
        return sum(each.region.general.work for each in self.passes)

    @property
    def loads(self) -> int:
        return max(sum(one.is_load for one in each.region.general.statements) for each in self.passes)

    @property
    def is_simple(self) -> bool:
        """Whether the statements are few enough to be written out many times."""
        return self.work <= SIMPLE_STATEMENTS and not self.symbols.has_costly and self.names.layers == 1


class Form(NamedTuple):
    """How a device walks the rows."""

    skeleton: str
    chunk: int
    width: int
    """The rows that a work-item takes on a CPU, or the lanes that share one on a GPU."""
    gaps: dict[str, int]


def pass_gaps(rows: Rows, form: Form, number: int) -> dict[str, object]:
    return {
        "locate": rows.names.locate("w"),
        "layered": int(rows.names.layers > 1),
        "has_folds": len(rows.passes[number].folds),
        "is_followed": int(number + 1 < len(rows.passes)),
        **form.gaps,
    }


def lower_rows(
    kernel: Kernel, unrolled: set[int], target: Target, is_kept: bool = False
) -> tuple[Rows, Body, list[Axis]]:
    symbols, is_small = Symbols(kernel), math.prod(kernel.shape) <= _loops.SMALL
    symbols.unrolled = unrolled
    folded = [value for value in kernel.members if kernel.is_folded(value)]
    whole = [value for value in kernel.outputs if kernel.is_whole(value)]
    # On a CPU, a costly value that a later pass needs again waits in that pass's output. A GPU keeps it in a
    # register, or computes it again.
    candidates = [] if target.is_gpu else [(out, each) for out in whole for each in _costly_sources(out)]
    kept: dict[Value, tuple[Value, int]] = {}
    bodies: list[Body] = []

    def lower(bounds: Bounds, number: int | None) -> Body:
        """One pass, or with None, what follows the last."""
        body = Body(symbols, {}, not is_small)
        if is_kept and number:
            body.continue_from(bodies[-1])
        bodies.append(body)
        for copy, point in enumerate(_loops.points(kernel.shape, unrolled, bounds)):
            stems = {value: symbols.named("r", (value, copy)) for value in folded}
            body.totals = {value: f"{stem}total$column" for value, stem in stems.items()}
            for out, (costly, since) in kept.items():
                if number is not None and since < number <= kernel.members[out]:
                    body.reload(out, kernel.index(out, point), costly)
            for value in folded:
                if kernel.members[value] == number:
                    body.fold(value, spread(value.reads_shape, point), f"{stems[value]}part$lane")
            for out, costly in candidates:
                index, is_first = kernel.index(out, point), not (copy or bounds or out in kept)
                if (
                    is_first
                    and number is not None
                    and number < kernel.members[out]
                    and body.has_computed(costly, index)
                ):
                    kept[out] = costly, number
                if kept.get(out) == (costly, number):
                    body.store(out, index, costly)
            for value in kernel.outputs:
                if kernel.members[value] == number if value in whole else number is None:
                    body.store(value, kernel.index(value, point))
        body.statements.sort(key=lambda statement: not statement.name)
        return body

    copies = range(math.prod(kernel.shape[number] for number in unrolled))
    passes = [
        Pass(
            _loops.region(symbols, lambda bounds: lower(bounds, number), not (is_small or target.is_gpu)),  # noqa: B023
            [(value, copy) for copy in copies for value in folded if kernel.members[value] == number],
        )
        for number in range(max(kernel.members[value] for value in folded + whole) + 1)
    ]
    distances = _distances(symbols)
    finish = lower({}, None)
    is_ordered = any(value.step.reducer.ordered for value in folded)
    loops = sorted(
        set(range(len(kernel.shape))) - unrolled, key=lambda number: (-distances[number][1], number)
    )
    further = _loops.merged(symbols, [number for number in loops if number not in kernel.reduced])
    layers = _loops.merged(
        symbols, kernel.reduced if is_ordered else [n for n in loops if n in kernel.reduced]
    )
    is_short = not is_ordered and layers[-1].length < _WORTHWHILE_LENGTH
    y = layers.pop(layers.index(max(layers, key=lambda axis: axis.length)) if is_short else -1)
    x = further.pop() if further else NO_AXIS
    lie_along = x is NO_AXIS or distances[y.loops[-1]][0] <= distances[x.loops[-1]][0]
    names = Names(symbols, x, y, further, layers, "" if is_small else "y" if lie_along else "x")
    return Rows(symbols, names, passes, lie_along, is_ordered, is_small, is_kept), finish, further


def _costly_sources(out: Value) -> list[Value]:
    """The operands of a new array, and theirs, that are costly and that would fit in its place."""
    near = [read.source for read in out.reads] if not out.is_write else []
    near += [read.source for each in near for read in each.reads]
    return [
        each
        for each in dict.fromkeys(near)
        if getattr(each.step, "costly", False) and (each.shape, each.dtype) == (out.shape, out.dtype)
    ]


def _distances(symbols: Symbols) -> list[tuple[float, float]]:
    """For each loop, the bytes that a step fetches and those that it moves by. Large operands count for more."""
    whole, found = math.prod(symbols.kernel.shape), list[tuple[float, float]]()
    for number in range(len(symbols.kernel.shape)):
        moves = [
            (abs(mark.position.slope(number)) * mark.itemsize, whole if mark.extent < 0 else mark.extent)
            for mark in _loops.addresses(symbols)
        ]
        fetched = sum(min(move, CACHE_LINE) * weight for move, weight in moves)
        found.append((fetched, sum(move * weight for move, weight in moves)))
    return found
