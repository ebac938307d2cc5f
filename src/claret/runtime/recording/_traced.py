"""What a function gets in place of its floats and NumPy arrays while it is recorded.

They behave as their values do. Arithmetic on them is noted, so that a replay can repeat it with other values. A
comparison ties the recording to its outcome, and any other use ties it to the value.
"""

from __future__ import annotations

import copy
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from claret._native.core import Lender, TracedBase, current_capture, untraced

_ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]
_BITWISE = ["and", "or", "xor", "lshift", "rshift"]
_LAYOUT = frozenset({"shape", "dtype", "ndim", "size", "itemsize", "nbytes", "flags"})
_WRITING_METHODS = frozenset({"fill", "sort", "put", "partition", "resize", "setfield", "byteswap"})
_OPERANDS = (TracedBase, int, float, complex, np.generic, np.ndarray, list, tuple)


def found_in(kind: type, value: Any) -> list[Any]:
    """The objects of that class in nested tuples, lists and dicts."""
    if type(value) in (tuple, list, dict):
        items = value.values() if type(value) is dict else value
        return [found for each in items for found in found_in(kind, each)]
    return [value] if issubclass(type(value), kind) else []


def plain(value: Any) -> Any:
    """The value, with those of its traced parts in their places."""
    if type(value) is dict:
        return {name: plain(each) for name, each in value.items()}
    if type(value) in (list, tuple) and found_in(Traced, value):
        return type(value)(map(plain, value))
    return untraced(value)


def _apply(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return function(*arguments, **keywords)


def _derive(function: Callable[..., Any], *arguments: Any) -> Any:
    capture = current_capture()
    return function(*plain(arguments)) if capture is None else capture.derive(function, arguments)


def _write(function: Callable[..., Any], *arguments: Any) -> Any:
    if (capture := current_capture()) is not None:
        capture.give_up("it writes to a NumPy array")
    return function(*plain(arguments))


def _pinned(traced: Traced) -> Any:
    if (capture := current_capture()) is not None:
        capture.pin(traced)
    return traced._traced_value


def _call_method(value: Any, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return getattr(value, name)(*arguments, **keywords)


class Traced(TracedBase):
    __slots__ = ("_capture_token", "_source")

    def __init__(self, value: Any, token: object, source: int) -> None:
        super().__init__(value)
        self._capture_token, self._source = token, source

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # For `isinstance`.
        return type(self._traced_value)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._traced_value, name)
        if name in _LAYOUT:
            return found
        if not callable(found):
            return _derive(getattr, self, name)

        def method(*arguments: Any, **keywords: Any) -> Any:
            run = _write if name in _WRITING_METHODS or "out" in keywords else _derive
            return run(_call_method, self, name, arguments, keywords)

        return method

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if any(isinstance(each, Lender) for each in (*inputs, *keywords.get("out", ()))):
            return NotImplemented
        run = _write if method == "at" or "out" in keywords else _derive
        return run(_apply, getattr(ufunc, method), inputs, keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if any(issubclass(each, Lender) for each in types):
            return NotImplemented
        return (_write if "out" in keywords else _derive)(_apply, function, arguments, keywords)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(_pinned(self), dtype, copy=copy or None)

    def __bool__(self) -> bool:
        return bool(_derive(bool, self))

    def __int__(self) -> int:
        return int(_pinned(self) if isinstance(self._traced_value, int) else _derive(int, self))

    def __round__(self, *digits: int) -> Any:
        return _derive(round, self, *digits)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return copy.copy, (_pinned(self),)


class TracedInteger(Traced):
    """An offset or a counter of Claret's own. Users' integers choose the recording."""

    __slots__ = ()

    def __index__(self) -> int:
        return operator.index(_pinned(self))


class TracedArray(Traced):
    __slots__ = ()
    __index__ = TracedInteger.__index__

    def __len__(self) -> int:
        return len(self._traced_value)

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return _derive(operator.getitem, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _write(operator.setitem, self, key, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Traced.__slots__:
            return super().__setattr__(name, value)
        _write(setattr, self, name, value)


def traced(value: Any, token: object, source: int) -> Traced:
    kind = TracedArray if type(value) is np.ndarray else TracedInteger if type(value) is int else Traced
    return kind(value, token, source)


def _binary(function: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Traced, other: Any) -> Any:
        if isinstance(other, Lender):
            return NotImplemented
        if not isinstance(other, _OPERANDS):
            return function(other, _pinned(self)) if is_reflected else function(_pinned(self), other)
        return _derive(function, other, self) if is_reflected else _derive(function, self, other)

    return method


def _bound(run: Callable[..., Any], function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: run(function, *arguments)


def _of_value(function: Callable[..., Any], value: Traced, *arguments: Any) -> Any:
    return function(_pinned(value), *arguments)


for _name in _ARITHMETIC + _BITWISE:
    setattr(Traced, f"__{_name}__", _binary(getattr(operator, f"__{_name}__")))
    setattr(Traced, f"__r{_name}__", _binary(getattr(operator, f"__{_name}__"), True))
    setattr(TracedArray, f"__i{_name}__", _bound(_write, getattr(operator, f"__i{_name}__")))
for _name in ("lt", "le", "eq", "ne", "gt", "ge"):
    setattr(Traced, f"__{_name}__", _binary(getattr(operator, _name)))
for _function in (operator.neg, operator.pos, operator.invert, abs, math.floor, math.ceil, math.trunc):
    setattr(Traced, f"__{_function.__name__}__", _bound(_derive, _function))
for _conversion in (float, complex, bytes, hash, str, repr, format):
    setattr(Traced, f"__{_conversion.__name__}__", _bound(_of_value, _conversion))
for _name in ("divmod", "rdivmod"):
    setattr(Traced, f"__{_name}__", _binary(divmod, _name == "rdivmod"))
