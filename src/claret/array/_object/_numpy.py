"""NumPy's own ufuncs and functions, when they are given device arrays. None of them downloads by itself."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.array._engine._deferring import defer
from claret.array._engine._storage import View
from claret.array._object._methods import Methods, check_order
from claret.array._object._numpy_functions import RENAMED, deliver, functions
from claret.programs.scalars._operations import BY_UFUNC
from claret.programs.types._dtypes import as_dtype

_FOLDS: dict[tuple[np.ufunc, str], str] = {
    (np.add, "reduce"): "sum",
    (np.multiply, "reduce"): "prod",
    (np.maximum, "reduce"): "max",
    (np.minimum, "reduce"): "min",
    (np.logical_and, "reduce"): "all",
    (np.logical_or, "reduce"): "any",
    (np.add, "accumulate"): "cumsum",
    (np.multiply, "accumulate"): "cumprod",
}
_WITH_OWN_ORDER = ("reshape", "ravel", "sort", "argsort")
"""Functions whose `order` changes their values, and not only their place in memory."""


def call_ufunc(
    array: Methods, ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    [out, *others] = options.pop("out", (None,))
    for operand in (*inputs, out):
        if hasattr(operand, "__array_ufunc__") and not isinstance(operand, View | np.ndarray):
            return NotImplemented
    xp, context = array.__array_namespace__(), array._layout.workspace.context
    name: str = ufunc.__name__
    dtype = options.pop("dtype", None)
    if (ufunc, method) in _FOLDS:
        options = {"axis": 0} | options | ({} if dtype is None else {"dtype": dtype})
        folded = getattr(xp.asarray(inputs[0], context=context), _FOLDS[ufunc, method])(**options)
        return _deliver_exactly(folded, out)
    if method == "outer":
        first, second = (xp.asarray(operand, context=context) for operand in inputs)
        inputs = (first.reshape(first.shape + (1,) * second.ndim), second)
    elif method != "__call__":
        raise _missing(f"{name}.{method}")

    where, casting = options.pop("where", True), options.pop("casting", "same_kind")
    if dtype is not None and as_dtype(dtype).kind != "b":
        inputs = tuple(xp.asarray(operand, dtype=dtype, context=context) for operand in inputs)
    if name in ("matmul", "vecdot", "power"):
        result = getattr(xp, RENAMED.get(name, name))(*inputs, **options)
    elif options or others:
        raise _missing(f"{name} with {', '.join(options) or 'out'}")
    elif name == "divmod":
        return xp.floor_divide(*inputs), xp.remainder(*inputs)
    elif ufunc in BY_UFUNC:
        result = array.__class__(defer(BY_UFUNC[ufunc], inputs))
    else:
        raise _missing(name)
    if out is not None and not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(f"the result of {name} is {result.dtype}, which cannot be written into {out.dtype}")
    if where is not True and out is not None:
        result = xp.where(where, result.astype(out.dtype), out)
    return deliver(result, out)


def call_function(array: Methods, function: Any, types: Any, arguments: tuple[Any, ...], options: Any) -> Any:
    if not all(issubclass(kind, View | np.ndarray) for kind in types):
        return NotImplemented
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    implementation = functions(array.__array_namespace__()).get(name)
    if implementation is None:
        raise _missing(name)
    options = dict(options)
    out = options.pop("out", None)
    if name not in _WITH_OWN_ORDER:
        check_order(options.pop("order", None))
    elif options.get("order") is None:
        options.pop("order", None)
    options.pop("subok", None)
    try:
        return (deliver if name == "clip" else _deliver_exactly)(implementation(*arguments, **options), out)
    except TypeError as error:
        if "keyword argument" in str(error) or "positional argument" in str(error):
            raise _missing(f"{name} with these arguments") from error
        raise


def _deliver_exactly(result: Any, out: Any) -> Any:
    """Only element-wise functions broadcast to their `out`."""
    if out is not None and out.shape != result.shape:
        raise ValueError(f"the result has shape {result.shape}, but out has shape {out.shape}")
    return deliver(result, out)


def _missing(name: str) -> TypeError:
    return TypeError(f"{name} does not run on the device: download the array with np.asarray(array) first")
