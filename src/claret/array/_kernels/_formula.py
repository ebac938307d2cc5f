"""What a generated kernel computes: steps and their operands, in postfix order."""

from __future__ import annotations

import enum
from typing import Any, NamedTuple

import numpy as np

DType = np.dtype[Any]


class Step:
    """One operation on given dtypes. Steps are made once, and compare by identity."""

    __slots__ = ("costly", "definition", "inputs", "name", "output", "preamble", "template")

    def __init__(
        self,
        name: str,
        template: str,
        inputs: tuple[DType, ...],
        output: DType | None,
        *,
        costly: bool = False,
        preamble: str = "",
        definition: str = "",
    ) -> None:
        self.name = name
        # A C expression of {0}, {1}..., which stand for variables of the input types. A step without an
        # output is a statement, and writes to `out` by itself.
        self.template = template
        self.inputs = inputs
        self.output = output
        # Whether it takes longer to compute than to load.
        self.costly = costly
        # A user's own code, and the function around their expression.
        self.preamble = preamble
        self.definition = definition


class Role(enum.Enum):
    """How a kernel uses an operand that has strides."""

    ELEMENT = "the element that the strides lead to"
    POSITION = "the index that the strides lead to, with no memory behind it"
    TABLE = "a pointer, for the step to index as it likes"


class Leaf(NamedTuple):
    """An operand that is passed as a buffer and an offset."""

    dtype: DType
    role: Role


Token = Step | Leaf | int | None
"""None is a scalar argument. A number repeats the value of the token at that index, or is `TARGET`."""

TARGET = -1
"""The element that is about to be overwritten."""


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


class Formula(NamedTuple):
    """All that a kernel computes, apart from the walk over the elements."""

    tokens: tuple[Token, ...]
    output: DType
    reducer: Reducer | None = None

    def is_costly(self) -> bool:
        return any(isinstance(token, Step) and token.costly for token in self.tokens)

    def preambles(self) -> list[str]:
        """The distinct pieces of users' code in it."""
        texts = [token.preamble for token in self.tokens if isinstance(token, Step)]
        texts.append(self.reducer.preamble if self.reducer else "")
        return list(dict.fromkeys(filter(None, texts)))
