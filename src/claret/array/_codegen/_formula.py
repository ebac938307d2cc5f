"""What a generated kernel computes: steps and their operands, in postfix order."""

from __future__ import annotations

import enum
from typing import NamedTuple

from claret.programs.scalars._operation import Step
from claret.programs.types._dtypes import DType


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
