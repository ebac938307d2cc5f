"""NumPy's own ufuncs and functions, given device arrays: each reaches the namespace's function of its name."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from claret.array._array import Array

_OPERATORS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: Array.__radd__,
    np.subtract: Array.__rsub__,
    np.multiply: Array.__rmul__,
    np.true_divide: Array.__rtruediv__,
}
"""A NumPy scalar to the left of an operator calls the ufunc, where a Python number leaves it to the array."""


def call_ufunc(
    namespace: ModuleType, ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if isinstance(inputs[0], np.generic) and not options and method == "__call__" and ufunc in _OPERATORS:
        return _OPERATORS[ufunc](inputs[1], inputs[0])
    outputs = options.get("out", ())
    for operand in (*inputs, *outputs):
        if hasattr(operand, "__array_ufunc__") and not isinstance(operand, Array | np.ndarray):
            return NotImplemented
    name = ufunc.__name__
    # Another library's ufunc may share a name with one of NumPy's, and mean something else.
    is_numpys = getattr(np, name, None) is ufunc or (name, ufunc.nin) == ("clip", 3)
    ours = getattr(namespace, name, None) if is_numpys else None
    if method != "__call__":
        name, ours = f"{name}.{method}", getattr(ours, method, None)
    if len(outputs) == 1:
        options["out"] = outputs[0]
    return _call(name, ours, inputs, options)


def call_function(
    namespace: ModuleType, function: Any, types: Any, arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if not all(issubclass(kind, Array | np.ndarray) for kind in types):
        return NotImplemented
    package, *path = f"{function.__module__}.{function.__name__}".split(".")
    ours: Any = namespace if package == "numpy" else None
    for name in path:
        ours = getattr(ours, name, None)
    return _call(".".join(path), None if ours is function else ours, arguments, options)


def _call(name: str, ours: Callable[..., Any] | None, arguments: tuple[Any, ...], options: Any) -> Any:
    if ours is None:
        raise _missing(name)
    try:
        return ours(*arguments, **options)
    except TypeError:
        # Binding is slow, so it is only tried once the call has failed.
        try:
            inspect.signature(ours).bind(*arguments, **options)
        except TypeError as mismatch:
            raise _missing(f"{name} with these arguments ({mismatch})") from None
        raise


def _missing(name: str) -> TypeError:
    return TypeError(f"{name} does not run on the device: download the array with np.asarray(array) first")
