"""NumPy's own functions and ufuncs, when they are given device arrays. None of them downloads by itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.array._engine._dtypes import as_dtype
from claret.array._engine._memory import download
from claret.array._engine._recording import record
from claret.array._engine._storage import View
from claret.array._object._methods import Methods, check_order
from claret.array._semantics import _operations as ops

RENAMED = {
    "concatenate": "concat", "transpose": "permute_dims", "cumsum": "cumulative_sum",
    "cumprod": "cumulative_prod", "unique": "unique_values", "absolute": "abs", "power": "pow",
    "arccos": "acos", "arccosh": "acosh", "arcsin": "asin", "arcsinh": "asinh", "arctan": "atan",
    "arctan2": "atan2", "arctanh": "atanh", "conjugate": "conj", "invert": "bitwise_invert", "mod": "remainder",
    "left_shift": "bitwise_left_shift", "right_shift": "bitwise_right_shift", "array": "asarray",
    "ndarray": "Array", "dot": "matmul", "bool_": "bool",
}  # fmt: skip
"""What the standard calls the things that NumPy has an older name for."""

_METHODS = (
    "sum", "prod", "mean", "var", "std", "max", "min", "argmax", "argmin", "all", "any", "cumsum", "cumprod",
    "take", "argsort", "repeat", "nonzero", "round", "dot", "ravel", "squeeze", "swapaxes", "copy",
)  # fmt: skip
_STANDARD = (
    "astype", "broadcast_arrays", "broadcast_to", "can_cast", "cumulative_prod", "cumulative_sum", "expand_dims",
    "imag", "isin", "matrix_transpose", "meshgrid", "moveaxis", "real", "result_type", "unique_all",
    "unique_counts", "unique_inverse", "unique_values", "unstack", "arange", "asarray", "empty", "eye", "full",
    "ones", "zeros",
)  # fmt: skip
_POSITIONAL = {
    "concatenate": ["axis"], "stack": ["axis"], "flip": ["axis"], "count_nonzero": ["axis"], "tril": ["k"],
    "triu": ["k"], "roll": ["shift", "axis"], "tile": ["reps"], "diff": ["n", "axis", "prepend", "append"],
}  # fmt: skip
_REDUCTIONS = {
    np.add: "sum", np.multiply: "prod", np.maximum: "max", np.minimum: "min", np.logical_and: "all",
    np.logical_or: "any",
}  # fmt: skip
_ACCUMULATIONS = {np.add: "cumsum", np.multiply: "cumprod"}


def call_ufunc(
    array: Methods, ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    [out, *others] = options.pop("out", (None,))
    for operand in (*inputs, out):
        if hasattr(operand, "__array_ufunc__") and not isinstance(operand, View | np.ndarray):
            return NotImplemented
    xp = array.__array_namespace__()
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    fold = {"reduce": _REDUCTIONS, "accumulate": _ACCUMULATIONS}.get(method, {}).get(ufunc)
    if fold:
        if options.get("dtype") is None:
            options.pop("dtype", None)
        return _deliver(getattr(xp.asarray(inputs[0]), fold)(**{"axis": 0} | options), out)
    if method == "outer":
        first, second = (xp.asarray(operand, context=array._layout.workspace.context) for operand in inputs)
        inputs = (first.reshape(first.shape + (1,) * second.ndim), second)
    elif method != "__call__" or others:
        raise _missing(name)

    dtype, where = options.pop("dtype", None), options.pop("where", True)
    casting = options.pop("casting", "same_kind")
    if dtype is not None and as_dtype(dtype).kind != "b":
        context = array._layout.workspace.context
        inputs = tuple(xp.asarray(operand, dtype=dtype, context=context) for operand in inputs)
    if ufunc in (np.matmul, np.vecdot, np.power):
        result = getattr(xp, RENAMED.get(ufunc.__name__, ufunc.__name__))(*inputs, **options)
    elif options:
        raise _missing(f"{name} with {', '.join(options)}")
    elif ufunc is np.divmod:
        return xp.floor_divide(*inputs), xp.remainder(*inputs)
    elif ufunc in ops.BY_UFUNC:
        result = array.__class__(record(ops.BY_UFUNC[ufunc], inputs))
    else:
        raise _missing(name)
    if out is not None and not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(f"the result of {name} is {result.dtype}, which cannot be written into {out.dtype}")
    if where is not True and out is not None:
        result = xp.where(where, result.astype(out.dtype), out)
    return _deliver(result, out)


def call_function(array: Methods, function: Any, types: Any, arguments: tuple[Any, ...], options: Any) -> Any:
    if not all(issubclass(kind, View | np.ndarray) for kind in types):
        return NotImplemented
    name = function.__name__
    implementation = (
        _functions(array.__array_namespace__()).get(name) if function.__module__ == "numpy" else None
    )
    if implementation is None:
        raise _missing(f"{function.__module__}.{name}".removeprefix("numpy."))
    options = {key: value for key, value in options.items() if value is not np._NoValue}  # type: ignore[attr-defined]
    out = options.pop("out", None)
    check_order(options.pop("order", None))
    options.pop("subok", None)
    return _deliver(implementation(*arguments, **options), out)


def _missing(name: str) -> TypeError:
    return TypeError(
        f"numpy.{name} does not run on the device: download the array with np.asarray(array) first"
    )


def _deliver(result: Any, out: Any) -> Any:
    if out is None:
        return result
    out[...] = result if isinstance(out, View) else download(result)
    return out


@functools.cache
def _functions(xp: Any) -> dict[str, Callable[..., Any]]:
    """Each takes the parameters of NumPy's function of that name."""

    def method(name: str) -> Callable[..., Any]:
        def call(a: Any, *arguments: Any, **options: Any) -> Any:
            if "correction" in options:
                options["ddof"] = options.pop("correction")
            return getattr(xp.asarray(a), name)(*arguments, **options)

        return call

    def by_keyword(name: str, parameters: list[str]) -> Callable[..., Any]:
        def call(a: Any, *arguments: Any, **options: Any) -> Any:
            options = dict(zip(parameters, arguments, strict=False)) | options
            positional = [options.pop("reps")] if "reps" in options else []
            return getattr(xp, RENAMED.get(name, name))(a, *positional, **options)

        return call

    def like(make: Callable[..., Any], values: int) -> Callable[..., Any]:
        def call(a: Any, *arguments: Any, shape: Any = None, dtype: Any = None, **options: Any) -> Any:
            dtype = next((each for each in (*arguments[values:], dtype) if each is not None), a.dtype)
            options["context"] = a._layout.workspace.context
            return make(a.shape if shape is None else shape, *arguments[:values], dtype=dtype, **options)

        return call

    def without_nan(name: str, stand_in: float) -> Callable[..., Any]:
        return lambda a, *arguments, **options: getattr(_fill_nan(xp, a, stand_in), name)(
            *arguments, **options
        )

    def joining(axis: int, ndim: int) -> Callable[..., Any]:
        def call(tup: Any) -> Any:
            arrays = [a if np.ndim(a) >= ndim else np.reshape(a, (1,) * (ndim - 1) + (-1,)) for a in tup]
            return xp.concat(arrays, axis=min(axis, np.ndim(arrays[0]) - 1))

        return call

    return {
        **{name: method(name) for name in _METHODS},
        **{name: getattr(xp, name) for name in _STANDARD},
        **{name: by_keyword(name, parameters) for name, parameters in _POSITIONAL.items()},
        **{
            f"{name}_like": like(getattr(xp, name), name == "full")
            for name in ("empty", "zeros", "ones", "full")
        },
        "amax": method("max"),
        "amin": method("min"),
        "around": method("round"),
        "shape": lambda a: a.shape,
        "ndim": lambda a: a.ndim,
        "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
        "iscomplexobj": lambda x: x.dtype.kind == "c",
        "isrealobj": lambda x: x.dtype.kind != "c",
        "reshape": lambda a, shape, copy=None: xp.reshape(a, shape, copy=copy),
        "transpose": lambda a, axes=None: a.transpose(axes),
        "hstack": joining(1, 1),
        "vstack": joining(0, 2),
        "sort": lambda a, axis=-1, kind=None, stable=None: a._along(axis, "sort"),
        "clip": lambda a, a_min=None, a_max=None, min=None, max=None: xp.clip(
            a, _given(a_min, min), _given(a_max, max)
        ),
        "where": lambda condition, *choices: (
            xp.where(condition, *choices) if choices else xp.nonzero(condition)
        ),
        "flatnonzero": lambda a: xp.nonzero(a.ravel())[0],
        "searchsorted": lambda a, v, side="left", sorter=None: xp.searchsorted(
            a, v, side=side, sorter=sorter
        ),
        "take_along_axis": lambda arr, indices, axis=-1: xp.take_along_axis(arr, indices, axis=axis),
        "tensordot": lambda a, b, axes=2: xp.tensordot(a, b, axes=axes),
        "outer": lambda a, b: np.multiply.outer(np.ravel(a), np.ravel(b)),
        "unique": functools.partial(_unique, xp),
        "nansum": without_nan("sum", 0),
        "nanprod": without_nan("prod", 1),
        "nanmean": lambda a, axis=None, dtype=None, keepdims=False: (
            _fill_nan(xp, a, 0).sum(axis, dtype, keepdims=keepdims)
            / (a == a).sum(axis, keepdims=keepdims).astype(dtype or (a / 1).dtype)
        ),
        "isclose": functools.partial(_isclose, xp),
        "allclose": lambda *arguments, **options: bool(_isclose(xp, *arguments, **options).all()),
        "array_equal": lambda a1, a2: np.shape(a1) == np.shape(a2) and bool(xp.equal(a1, a2).all()),
        "copyto": _copy_to,
    }


def _copy_to(dst: Any, src: Any) -> None:
    _deliver(src, dst)


def _given(first: Any, second: Any) -> Any:
    return second if first is None else first


def _fill_nan(xp: Any, array: Any, value: float) -> Any:
    return xp.where(xp.isnan(array), value, array) if array.dtype.kind in "fc" else array


def _isclose(xp: Any, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    b = np.multiply(b, 1.0) if isinstance(b, View | np.ndarray | list | tuple) else b
    close = (abs(xp.subtract(a, b)) <= atol + rtol * abs(b)) & np.isfinite(b) | xp.equal(a, b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _unique(
    xp: Any, ar: Any, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    wanted = (True, return_index, return_inverse, return_counts)
    if sum(wanted) == 1:
        return xp.unique_values(ar)
    return tuple(each for each, is_wanted in zip(xp.unique_all(ar), wanted, strict=True) if is_wanted)
