"""Python's operators and conversions."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar

import numpy as np

from claret.array._engine._deferring import OperandError, defer, defer_pair
from claret.array._engine._memory import download
from claret.array._engine._storage import View
from claret.array._engine._writing import assign
from claret.array._semantics import _subscripts
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import Operation

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

_Array = TypeVar("_Array", bound=View)


def _unary(operation: Operation) -> Callable[[_Array], _Array]:
    def method(self: _Array, /) -> _Array:
        return self.__class__(defer(operation, (self,)))

    return method


def _binary(operation: Operation) -> Callable[[_Array, Any], _Array]:
    def method(self: _Array, other: Any, /) -> Any:
        kind = self.__class__
        if other.__class__ is kind:
            return kind(defer_pair(operation, self, other))
        try:
            return kind(defer(operation, (self, other)))
        except OperandError:
            return NotImplemented

    return method


def _reflected(operation: Operation) -> Callable[[_Array, Any], _Array]:
    def method(self: _Array, other: Any, /) -> Any:
        try:
            return self.__class__(defer(operation, (other, self)))
        except OperandError:
            return NotImplemented

    return method


def _in_place(operation: Operation) -> Callable[[_Array, Any], _Array]:
    def method(self: _Array, other: Any, /) -> Any:
        try:
            assign(self, operation, (self, other))
        except (TypeError, ValueError):
            if not _stands_for_scalar(self):
                raise
            return NotImplemented
        return self

    return method


def _stands_for_scalar(view: View) -> bool:
    """Where NumPy has a scalar, `hits /= count` makes a new one, so a result that does not fit is no error."""
    return not (view.ndim or view._storage.layout.shape or view._storage.exported)


class Operators(View):
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """The module `claret.array`."""
        if api_version not in (None, *API_VERSIONS):
            raise ValueError(f"version {api_version!r} of the Array API standard is not among {API_VERSIONS}")
        return sys.modules["claret.array"]

    __abs__ = _unary(ops.ABS)
    __invert__ = _unary(ops.INVERT)
    __neg__ = _unary(ops.NEGATIVE)
    __pos__ = _unary(ops.POSITIVE)

    __eq__ = _binary(ops.EQUAL)  # type: ignore[assignment]
    __ne__ = _binary(ops.NOT_EQUAL)  # type: ignore[assignment]
    __lt__ = _binary(ops.LESS)
    __le__ = _binary(ops.LESS_EQUAL)
    __gt__ = _binary(ops.GREATER)
    __ge__ = _binary(ops.GREATER_EQUAL)

    __add__ = _binary(ops.ADD)
    __sub__ = _binary(ops.SUBTRACT)
    __mul__ = _binary(ops.MULTIPLY)
    __truediv__ = _binary(ops.DIVIDE)
    __floordiv__ = _binary(ops.FLOOR_DIVIDE)
    __mod__ = _binary(ops.REMAINDER)
    __and__ = _binary(ops.BITWISE_AND)
    __or__ = _binary(ops.BITWISE_OR)
    __xor__ = _binary(ops.BITWISE_XOR)
    __lshift__ = _binary(ops.LEFT_SHIFT)
    __rshift__ = _binary(ops.RIGHT_SHIFT)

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

    __iadd__ = _in_place(ops.ADD)
    __isub__ = _in_place(ops.SUBTRACT)
    __imul__ = _in_place(ops.MULTIPLY)
    __itruediv__ = _in_place(ops.DIVIDE)
    __ifloordiv__ = _in_place(ops.FLOOR_DIVIDE)
    __imod__ = _in_place(ops.REMAINDER)
    __iand__ = _in_place(ops.BITWISE_AND)
    __ior__ = _in_place(ops.BITWISE_OR)
    __ixor__ = _in_place(ops.BITWISE_XOR)
    __ilshift__ = _in_place(ops.LEFT_SHIFT)
    __irshift__ = _in_place(ops.RIGHT_SHIFT)

    def __pow__(self, other: Any, /) -> Self:
        try:
            return self.__class__(defer(*ops.power(self, other)))
        except OperandError:
            return NotImplemented

    def __ipow__(self, other: Any, /) -> Self:
        try:
            assign(self, *ops.power(self, other))
        except (TypeError, ValueError):
            if not _stands_for_scalar(self):
                raise
            return NotImplemented
        return self

    def __divmod__(self, other: Any, /) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: Any, /) -> tuple[Self, Self]:
        return other // self, other % self

    def __matmul__(self, other: Any, /) -> Self:
        if not isinstance(other, View | np.ndarray | list | tuple):
            return NotImplemented
        product: Self = self.__array_namespace__().matmul(self, other)
        return product

    def __rmatmul__(self, other: Any, /) -> Self:
        product: Self = self.__array_namespace__().matmul(other, self)
        return product

    def __imatmul__(self, other: Any, /) -> Self:
        product = self @ other
        if product.shape != self.shape:
            raise ValueError(
                f"cannot write a product of shape {product.shape} into an array of shape {self.shape}"
            )
        assign(self, ops.POSITIVE if product.dtype.kind != "b" else ops.ABS, (product,))
        return self

    def __getitem__(self, key: Any, /) -> Self:
        return _subscripts.read(self, key)

    def __setitem__(self, key: Any, value: Any, /) -> None:
        _subscripts.write(self, key, value)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(self.__array_namespace__().any(self == value))

    def __bool__(self, /) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth of an array of {self.size} elements is ambiguous: use .any() or .all()"
            )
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

    def _number(self) -> Any:
        if self.ndim:
            raise TypeError(
                f"only a 0-d array converts to a Python number, and this one has shape {self.shape}"
            )
        return download(self).item()
