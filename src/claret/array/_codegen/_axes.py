"""The axes that a kernel walks, and which of their strides are compiled in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from claret.array._codegen._source import Form

SMALL = 1 << 14
"""Up to this many elements a launch costs more than the work, and all layouts share one kernel."""

_SHARED_DEPTH = 2

Grid = int | tuple[int, ...]


class Axis(NamedTuple):
    length: int
    strides: tuple[int, ...]
    """In elements, for each operand. The output comes first."""


class Pass(NamedTuple):
    """One launch."""

    grid: Grid
    local: Grid
    variables: dict[str, int]


class Walk(NamedTuple):
    """How a kernel covers an array."""

    form: Form
    passes: list[Pass]


def merged(axes: Iterable[Axis]) -> list[Axis]:
    """The fewest axes that visit the same elements in the same order."""
    result: list[Axis] = []
    for axis in axes:
        if axis.length == 1:
            continue
        if result and result[-1].strides == tuple(stride * axis.length for stride in axis.strides):
            result[-1] = Axis(result[-1].length * axis.length, axis.strides)
        else:
            result.append(axis)
    return result


def single(operands: int, stride: int = 0) -> Axis:
    """An axis to stand in where there is none."""
    return Axis(1, (stride,) * operands)


def power_of_two(count: int) -> int:
    """The smallest that is at least `count`."""
    return 1 << max(count - 1, 0).bit_length()


class Geometry:
    """Collects a kernel's sizes and strides, as constants or as arguments."""

    def __init__(self, x: Axis, y: Axis, further: Sequence[Axis], *, compiled: str, shared: bool) -> None:
        """`compiled` names the axes whose strides of 0 and 1 become constants, so that loops can be
        vectorised.

        A `shared` kernel has none, and takes up to four axes whatever their number.
        """
        self.constants: dict[str, int] = {}
        self.variables = {"width": x.length, "height": y.length}
        if shared:
            compiled = ""
            further = [single(len(x.strides))] * (_SHARED_DEPTH - len(further)) + list(further)
        self.depth = len(further)
        self.planes = 1
        for number, axis in enumerate(further):
            self.planes *= axis.length
            if number:
                self.variables[f"z{number}_length"] = axis.length
        for name, axis in [
            ("x", x),
            ("y", y),
            *((f"z{number}", axis) for number, axis in enumerate(further)),
        ]:
            for operand, stride in enumerate(axis.strides):
                is_constant = name in compiled and stride in (0, 1)
                (self.constants if is_constant else self.variables)[f"{name}_stride{operand}"] = stride

    def fix(self, *names: str) -> None:
        """Turn arguments into constants."""
        for name in names:
            self.constants[name] = self.variables.pop(name)

    def walk(self, skeleton: str, *passes: Pass) -> Walk:
        """`passes` hold the variables that differ between them."""
        complete = [each._replace(variables=self.variables | each.variables) for each in passes]
        form = Form(skeleton, self.depth, tuple(self.constants.items()), tuple(complete[0].variables))
        return Walk(form, complete)
