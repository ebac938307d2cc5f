"""Element-wise functions from a user's own Python."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Collection, Sequence
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._engine._workspace import workspace_for
from claret.array._functions._conversion import asarray
from claret.errors._base import check_pickle_version
from claret.programs.types._dtypes import as_dtype


def vectorize(
    pyfunc: Callable[..., Any] | None = None,
    otypes: str | Sequence[DTypeLike] | None = None,
    doc: str | None = None,
    excluded: Collection[str | int] | None = None,
    cache: bool = False,
    signature: str | None = None,
) -> Callable[..., Any]:
    """`elementwise` of a Python function, with NumPy's signature. The function is compiled for the device.

    It may return a tuple, and `otypes` has a dtype for each result. Arguments in `excluded` are passed whole.
    """
    if signature is not None:
        raise TypeError("vectorize takes functions of numbers, so no signature=: write a @cl.kernel")
    if pyfunc is None:
        return functools.partial(vectorize, otypes=otypes, doc=doc, excluded=excluded)
    if not callable(pyfunc):
        raise TypeError(f"vectorize takes a function, not {type(pyfunc).__name__}")
    function = PythonFunction(pyfunc, otypes and tuple(map(as_dtype, otypes)), frozenset(excluded or ()))
    function.__doc__ = doc or function.__doc__
    return function


class PythonFunction:
    def __init__(self, function: Any, otypes: Any, excluded: frozenset[str | int] = frozenset()) -> None:
        functools.update_wrapper(self, function, updated=())
        self.pyfunc, self.otypes, self._excluded = function, otypes, excluded
        is_plain = isinstance(function, FunctionType)
        self._signature = inspect.signature(function, follow_wrapped=False) if is_plain else None

    def __call__(self, /, *operands: Any, **named: Any) -> Any:
        # The compiler is imported on first use: it is a fifth of the package.
        from claret.programs.python._elementwise import operations_for

        if self._signature is not None:
            given = dict(self._signature.bind(*operands, **named).arguments)
        elif named:
            raise TypeError(f"{self!r} takes its arguments by position")
        else:
            given = {f"x{position}": operand for position, operand in enumerate(operands)}
        on_device = next((value for value in given.values() if isinstance(value, Array)), None)
        workspace = workspace_for(context=None if on_device is None else on_device._context)
        for position, (name, value) in enumerate(given.items()):
            if isinstance(value, np.ndarray | list | tuple | range) and self._excluded.isdisjoint(
                (position, name)
            ):
                given[name] = asarray(value, context=workspace.context)
        dtypes = {name: value.dtype for name, value in given.items() if isinstance(value, Array)}
        if any(dtype.names for dtype in dtypes.values()):
            raise TypeError("your own code cannot take records here: pass their fields, or write a kernel")
        translation, numbers = operations_for(self.pyfunc, given, dtypes, workspace)
        results = [Array(defer(operation, numbers)) for operation in translation.operations]
        if self.otypes:
            if len(self.otypes) != len(results):
                raise ValueError(
                    f"{self!r} has {len(results)} results, but {len(self.otypes)} dtypes for them"
                )
            results = [
                result.astype(dtype, copy=False) for result, dtype in zip(results, self.otypes, strict=True)
            ]
        return tuple(results) if translation.gives_tuple else results[0]

    def __reduce__(self) -> str | tuple[Any, ...]:
        from claret.programs.python.reading._source import source_texts

        function, state = self.pyfunc, (self.otypes, self._excluded)
        if not isinstance(function, FunctionType):
            return _restore_python_function, (1, {}, function, *state)
        if getattr(sys.modules.get(function.__module__), function.__qualname__, None) is self:
            # As a decorator, this has taken the name under which pickle would look for the function.
            function.__qualname__ += ".pyfunc"
        return _restore_python_function, (1, source_texts([function]), function, *state)

    def __repr__(self) -> str:
        return f"elementwise({getattr(self, '__name__', self.pyfunc)})"


def _restore_python_function(version: int, texts: Any, *state: Any) -> PythonFunction:
    from claret.programs.python.reading._source import receive

    """Every pickle names this function, so it keeps its name and its module."""
    check_pickle_version("element-wise function", version)
    receive(texts)
    return PythonFunction(*state)
