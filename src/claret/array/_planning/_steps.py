"""What a node of the graph can do, besides the element-wise `Step`."""

from __future__ import annotations

import enum
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from claret.programs.types._dtypes import DType

Shape = tuple[int, ...]


class Role(enum.IntEnum):
    """How a kernel uses an operand that has strides."""

    ELEMENT = 0
    """The element that the strides lead to."""
    POSITION = 1
    """The index that the strides lead to, with no memory behind it."""
    TABLE = 2
    """A pointer, for the step to index as it likes."""


class Overlap(enum.IntEnum):
    """How the elements of two views lie to each other."""

    DISJOINT = 0
    SAME = 1
    OVERLAPPING = 2


class Reducer(NamedTuple):
    """How a reduction folds its elements."""

    name: str
    operator: str
    """A C expression of `a` and `b`."""
    identity: str
    compensated: bool = False
    """It adds floats, and rounding errors are carried along."""
    ordered: bool = False
    """It may not be commutative."""
    preamble: str = ""


class Reduction(NamedTuple):
    """Converts its operand to `dtype`, and folds it over `axes`, which are in rising order."""

    reducer: Reducer
    dtype: DType
    axes: Shape
    keepdims: bool
    name: str = "reduction"


class Shift(NamedTuple):
    """Element `i` is the operand's `i + start`. `mode` says, as in `numpy.pad`, what lies beyond its ends."""

    mode: str
    starts: Shape
    shape: Shape
    name: str = "shift"


class Join(NamedTuple):
    """Each operand but the last fills the box that begins at its corner. The last fills what is left."""

    dtype: DType
    corners: tuple[Shape, ...]
    shape: Shape
    name: str = "join"


class Fill(NamedTuple):
    """One number everywhere."""

    dtype: DType
    shape: Shape
    name: str = "fill"


class Fusing(enum.Enum):
    """Which element-wise work an algorithm takes into its own kernels, each of which is then a new build."""

    NONE = enum.auto()
    CHEAP = enum.auto()
    ALL = enum.auto()


class Algorithm(NamedTuple):
    """The library's kernels along one axis. They read any of the operand, and write each result once."""

    name: str
    passes: Callable[..., Any]
    """Of a `Target` and the job: the kernels, as `_codegen._algorithm_kernels` takes them."""
    job: Hashable
    dtype: DType
    shape: Shape
    axis: int
    fusing: Fusing


class Write(NamedTuple):
    """Puts its operand into memory that exists, at these strides."""

    strides: Shape
    name: str = "copy"
