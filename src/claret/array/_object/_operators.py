"""Python's operators and conversions."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar

import numpy as np

from claret._native.core import binary_operator, in_place_operator, unary_operator
from claret.array._engine._deferring import OperandError, defer
from claret.array._engine._memory import download
from claret.array._engine._storage import View
from claret.array._engine._writing import assign, may_rebind
from claret.array._semantics import _subscripts
from claret.array._semantics._joining import filled
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import Operation
from claret.programs.types._dtypes import BOOL

_Array = TypeVar("_Array", bound=View)


def _reflected(operation: Operation) -> Callable[[_Array, Any], _Array]:
    return binary_operator(operation, True)


class Operators(View):
    __slots__ = ()

    __abs__ = unary_operator(ops.ABS)
    __invert__ = unary_operator(ops.INVERT)
    __neg__ = unary_operator(ops.NEGATIVE)
    __pos__ = unary_operator(ops.POSITIVE)

    __eq__ = binary_operator(ops.EQUAL)  # type: ignore[assignment]
    __ne__ = binary_operator(ops.NOT_EQUAL)  # type: ignore[assignment]
    __lt__ = binary_operator(ops.LESS)
    __le__ = binary_operator(ops.LESS_EQUAL)
    __gt__ = binary_operator(ops.GREATER)
    __ge__ = binary_operator(ops.GREATER_EQUAL)

    __add__ = binary_operator(ops.ADD)
    __sub__ = binary_operator(ops.SUBTRACT)
    __mul__ = binary_operator(ops.MULTIPLY)
    __truediv__ = binary_operator(ops.DIVIDE)
    __floordiv__ = binary_operator(ops.FLOOR_DIVIDE)
    __mod__ = binary_operator(ops.REMAINDER)
    __and__ = binary_operator(ops.BITWISE_AND)
    __or__ = binary_operator(ops.BITWISE_OR)
    __xor__ = binary_operator(ops.BITWISE_XOR)
    __lshift__ = binary_operator(ops.LEFT_SHIFT)
    __rshift__ = binary_operator(ops.RIGHT_SHIFT)

    __radd__ = _reflected(ops.ADD)
    __rsub__ = _reflected(ops.SUBTRACT)
    __rmul__ = _reflected(ops.MULTIPLY)
    __rtruediv__ = _reflected(ops.DIVIDE)
    __rfloordiv__ = _reflected(ops.FLOOR_DIVIDE)
    __rmod__ = _reflected(ops.REMAINDER)
    __rpow__ = _reflected(ops.POW)
    __rand__ = _reflected(ops.BITWISE_AND)
    __ror__ = _reflected(ops.BITWISE_OR)
    __rxor__ = _reflected(ops.BITWISE_XOR)
    __rlshift__ = _reflected(ops.LEFT_SHIFT)
    __rrshift__ = _reflected(ops.RIGHT_SHIFT)

    __iadd__ = in_place_operator(ops.ADD)
    __isub__ = in_place_operator(ops.SUBTRACT)
    __imul__ = in_place_operator(ops.MULTIPLY)
    __itruediv__ = in_place_operator(ops.DIVIDE)
    __ifloordiv__ = in_place_operator(ops.FLOOR_DIVIDE)
    __imod__ = in_place_operator(ops.REMAINDER)
    __iand__ = in_place_operator(ops.BITWISE_AND)
    __ior__ = in_place_operator(ops.BITWISE_OR)
    __ixor__ = in_place_operator(ops.BITWISE_XOR)
    __ilshift__ = in_place_operator(ops.LEFT_SHIFT)
    __irshift__ = in_place_operator(ops.RIGHT_SHIFT)

    def _with_unusual(self, operation: Operation, other: Any) -> Any:
        """An operator's result where NumPy does not treat the other operand as an array of numbers, or else None."""
        if operation in (ops.EQUAL, ops.NOT_EQUAL) and (other is None or isinstance(other, str | bytes)):
            layout = self._layout.workspace.layout(BOOL, self.shape)
            return self.__class__(filled(layout, operation is ops.NOT_EQUAL))
        if operation is ops.MULTIPLY:
            if isinstance(other, list | tuple) and self._is_scalar and self.dtype.kind in "iu":
                return other * int(self)
            if isinstance(other, np.matrix) and self.ndim:
                raise TypeError(
                    "a numpy.matrix makes * a product of matrices: use @, or numpy.asarray(matrix)"
                )
        return None

    def __pow__(self, other: Any, /) -> Self:
        try:
            return self.__class__(defer(*ops.power(self, other)))
        except OperandError:
            return NotImplemented

    def __ipow__(self, other: Any, /) -> Self:
        if self._is_scalar:
            return NotImplemented
        try:
            assign(self, *ops.power(self, other))
        except (TypeError, ValueError):
            if not may_rebind(self):
                raise
            return NotImplemented
        return self

    def __divmod__(self, other: Any, /) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: Any, /) -> tuple[Self, Self]:
        return other // self, other % self

    _read_elements = _subscripts.read
    _write_elements = _subscripts.write

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self, /) -> bool:
        if self.size != 1:
            is_assertion = sys._getframe(1).f_globals.get("__name__", "").startswith("numpy.testing")
            cure = "use claret.array.testing, not numpy.testing" if is_assertion else "use .any() or .all()"
            raise ValueError(f"the truth of an array of {self.size} elements is ambiguous: {cure}")
        return bool(download(self))

    def __int__(self, /) -> int:
        return int(self._number())

    def __float__(self, /) -> float:
        return float(self._number())

    def __complex__(self, /) -> complex:
        return complex(self._number())

    def __index__(self, /) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(
                f"only an array of integers can stand for an integer, and this one is of {self.dtype}"
            )
        return int(self._number())

    def __round__(self, digits: int | None = None, /) -> Any:
        return round(self._number(), digits)

    def __trunc__(self, /) -> int:
        return math.trunc(self._number())  # type: ignore[no-any-return]

    def __hash__(self, /) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'Array'. Use .item() or tuple(array.tolist()) as the key")
        return hash(self._number())

    def is_integer(self) -> bool:
        """Whether a 0-d array holds a whole number, as for NumPy's scalars."""
        return float(self).is_integer()

    def _number(self) -> Any:
        if self.ndim:
            raise TypeError(
                f"only a 0-d array converts to a Python number, and this one has shape {self.shape}"
            )
        return download(self).item()
