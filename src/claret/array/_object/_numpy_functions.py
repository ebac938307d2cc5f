"""NumPy's functions in terms of the namespace `xp`, each with the parameters that NumPy gives it."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.array._engine._memory import download
from claret.array._engine._storage import View
from claret.array._semantics._views import as_axes, as_shape

RENAMED = {
    "concatenate": "concat", "transpose": "permute_dims", "cumsum": "cumulative_sum",
    "cumprod": "cumulative_prod", "unique": "unique_values", "absolute": "abs", "power": "pow",
    "arccos": "acos", "arccosh": "acosh", "arcsin": "asin", "arcsinh": "asinh", "arctan": "atan",
    "arctan2": "atan2", "arctanh": "atanh", "conjugate": "conj", "invert": "bitwise_invert",
    "mod": "remainder", "left_shift": "bitwise_left_shift", "right_shift": "bitwise_right_shift",
    "array": "asarray", "ndarray": "Array", "dot": "matmul", "bool_": "bool",
}  # fmt: skip
"""What the standard calls the things that NumPy has an older name for."""

_METHODS = (
    "sum", "prod", "mean", "var", "std", "max", "min", "argmax", "argmin", "all", "any", "cumsum", "cumprod",
    "take", "argsort", "repeat", "nonzero", "round", "ravel", "squeeze", "swapaxes", "copy",
    "diagonal",
)  # fmt: skip
_STANDARD = (
    "arange", "asarray", "astype", "broadcast_arrays", "broadcast_to", "can_cast", "cumulative_prod",
    "cumulative_sum", "empty", "expand_dims", "eye", "full", "imag", "isin", "matrix_transpose", "meshgrid",
    "ones", "real", "result_type", "unique_all", "unique_counts", "unique_inverse",
    "unique_values", "unstack", "zeros",
)  # fmt: skip
_KEYWORDS = {
    "concatenate": ["axis"], "stack": ["axis"], "flip": ["axis"], "count_nonzero": ["axis"], "tril": ["k"],
    "triu": ["k"], "roll": ["shift", "axis"], "diff": ["n", "axis", "prepend", "append"],
}  # fmt: skip
"""Standard functions, with the parameters that NumPy also takes by position."""


@functools.cache
def functions(xp: Any) -> dict[str, Callable[..., Any]]:
    bound = functools.partial
    return {
        **{name: bound(_method, xp, name) for name in _METHODS},
        **{name: getattr(xp, name) for name in _STANDARD},
        **{name: bound(_by_keyword, xp, name) for name in _KEYWORDS},
        **{f"{name}_like": bound(_like, xp, name) for name in ("empty", "zeros", "ones", "full")},
        **{f"nan{name}": bound(_without_nan, xp, name) for name in ("sum", "prod", "mean", "max", "min")},
        **{f"a{name}": bound(_method, xp, name) for name in ("max", "min", "round")},
        "shape": lambda a: a.shape,
        "ndim": lambda a: a.ndim,
        "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
        "iscomplexobj": lambda x: x.dtype.kind == "c",
        "isrealobj": lambda x: x.dtype.kind != "c",
        "reshape": lambda a, shape, order="C", *, copy=None: a.reshape(shape, order=order, copy=copy),
        "moveaxis": lambda a, source, destination: xp.moveaxis(a, source, destination),
        "transpose": lambda a, axes=None: a.transpose(axes),
        "tile": lambda A, reps: xp.tile(A, reps),
        "hstack": bound(_join, xp, 1, 1),
        "vstack": bound(_join, xp, 0, 2),
        "sort": lambda a, axis=-1, kind=None, stable=None: a._along(axis, "sort"),
        "where": lambda condition, *pair: xp.where(condition, *pair) if pair else xp.nonzero(condition),
        "flatnonzero": lambda a: xp.nonzero(a.ravel())[0],
        "searchsorted": lambda a, v, side="left", sorter=None: xp.searchsorted(
            a, v, side=side, sorter=sorter
        ),
        "take_along_axis": lambda arr, indices, axis=-1: xp.take_along_axis(arr, indices, axis=axis),
        "tensordot": lambda a, b, axes=2: xp.tensordot(a, b, axes=axes),
        "dot": lambda a, b: _beside(xp, a, b).dot(b),
        "outer": lambda a, b: _beside(xp, a, b).reshape(-1, 1) * _beside(xp, b, a).reshape(-1),
        "trace": lambda a, offset=0, axis1=0, axis2=1: a.diagonal(offset, axis1, axis2).sum(-1),
        "argwhere": lambda a: xp.stack(xp.nonzero(a), axis=1),
        "atleast_1d": bound(_at_least, 1),
        "atleast_2d": bound(_at_least, 2),
        "linalg.norm": bound(_norm, xp),
        "clip": bound(_clip, xp),
        "unique": bound(_unique, xp),
        "nan_to_num": bound(_nan_to_num, xp),
        "isclose": bound(_isclose, xp),
        "allclose": lambda *arguments, **options: bool(_isclose(xp, *arguments, **options).all()),
        "array_equal": lambda a1, a2: np.shape(a1) == np.shape(a2) and bool(xp.equal(a1, a2).all()),
        "unravel_index": _unravel_index,
        "ravel_multi_index": _ravel_multi_index,
        "copyto": _copyto,
    }


def deliver(result: Any, out: Any) -> Any:
    """Honour an `out=`, which may be on the host."""
    if out is None:
        return result
    out[...] = result if isinstance(out, View) else download(result)
    return out


def _beside(xp: Any, operand: Any, /, *others: Any) -> Any:
    """The operand as an array. One from the host goes where the others are, and takes that device's floats."""
    if isinstance(operand, View):
        return operand
    contexts = (other._layout.workspace.context for other in others if isinstance(other, View))
    return xp.asarray(operand, context=next(contexts, None))


def _method(xp: Any, name: str, /, a: Any, *arguments: Any, **options: Any) -> Any:
    if "correction" in options:
        options["ddof"] = options.pop("correction")
    return getattr(xp.asarray(a), name)(*arguments, **options)


def _by_keyword(xp: Any, name: str, /, a: Any, *arguments: Any, **options: Any) -> Any:
    if len(arguments) > len(_KEYWORDS[name]):
        raise TypeError(f"on the device, {name} takes only {', '.join(_KEYWORDS[name])} by position")
    named = dict(zip(_KEYWORDS[name], arguments, strict=False))
    return getattr(xp, RENAMED.get(name, name))(a, **named, **options)


def _like(
    xp: Any, name: str, /, a: Any, *arguments: Any, shape: Any = None, dtype: Any = None, **options: Any
) -> Any:
    values = int(name == "full")
    dtype = next((each for each in (*arguments[values : values + 1], dtype) if each is not None), a.dtype)
    shape = a.shape if shape is None else shape
    return getattr(xp, name)(shape, *arguments[:values], dtype=dtype, context=a._context, **options)


def _without_nan(
    xp: Any, name: str, /, a: Any, axis: Any = None, *, keepdims: bool = False, **options: Any
) -> Any:
    if a.dtype.kind not in "fc":
        return getattr(a, name)(axis, keepdims=keepdims, **options)
    filled = xp.where(a == a, a, {"prod": 1, "max": -math.inf, "min": math.inf}.get(name, 0))
    result = getattr(filled, "sum" if name == "mean" else name)(axis, keepdims=keepdims, **options)
    if name in ("sum", "prod"):
        return result
    counts = (a == a).sum(axis, keepdims=keepdims)
    return result / counts.astype(result.dtype) if name == "mean" else xp.where(counts, result, math.nan)


def _at_least(ndim: int, /, a: Any) -> Any:
    return a if np.ndim(a) >= ndim else np.reshape(a, (1,) * (ndim - 1) + (-1,))


def _norm(xp: Any, /, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    sizes = abs(x if x.dtype.kind in "fc" else x / 1)
    count = len(as_axes(axis, x.ndim))
    if ord is None or (ord, count) in ((2, 1), ("fro", 2)):
        return xp.sqrt((sizes * sizes).sum(axis, keepdims=keepdims))
    if count != 1 or ord not in (1, math.inf):
        raise TypeError(
            f"the norm {ord!r} over {count} axes does not run on the device: "
            "download the array with np.asarray(array) first"
        )
    return (sizes.sum if ord == 1 or not x.size else sizes.max)(axis, keepdims=keepdims)


def _join(xp: Any, axis: int, ndim: int, /, tup: Any) -> Any:
    arrays = [_at_least(ndim, _beside(xp, a, *tup)) for a in tup]
    return xp.concat(arrays, axis=min(axis, np.ndim(arrays[0]) - 1))


def _clip(
    xp: Any, /, a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    bounds = (min if a_min is None else a_min, max if a_max is None else a_max)
    return xp.clip(_beside(xp, a, *bounds), *bounds)


def _unique(
    xp: Any, /, ar: Any, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    wanted = (True, return_index, return_inverse, return_counts)
    values = xp.unique_values(ar) if sum(wanted) == 1 else (found := xp.unique_all(ar)).values
    # NumPy counts all NaNs as one, and the standard does not. They come last.
    repeats = max(int(xp.isnan(values).sum()) - 1, 0) if values.dtype.kind in "fc" else 0
    count = values.size - repeats
    if sum(wanted) == 1:
        return values[:count]
    found.counts[count - 1 : count] += repeats
    parts = (
        values[:count],
        found.indices[:count],
        found.inverse_indices.clip(max=count - 1),
        found.counts[:count],
    )
    return tuple(each for each, is_wanted in zip(parts, wanted, strict=True) if is_wanted)


def _nan_to_num(xp: Any, /, x: Any, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    if x.dtype.kind != "f":
        result = x.copy()
        for part in (result.real, result.imag) if x.dtype.kind == "c" else ():
            part[...] = _nan_to_num(xp, part, nan=nan, posinf=posinf, neginf=neginf)
        return result
    limits, scalar = xp.finfo(x), x.dtype.type
    highest, lowest = limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    infinite = xp.where(x > 0, scalar(highest), scalar(lowest))
    return xp.where(xp.isfinite(x), x, xp.where(x == x, infinite, nan))


def _isclose(
    xp: Any, /, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Any:
    # As floats, so that the difference of integers cannot wrap.
    b = (b if isinstance(b, int | float | complex) else _beside(xp, b, a)) * 1.0
    close = (abs(xp.subtract(a, b)) <= atol + rtol * abs(b)) & np.isfinite(b) | xp.equal(a, b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _check_within(indices: Any, length: int) -> None:
    if indices.dtype.kind not in "iu":
        raise TypeError(f"indices are integers, not {indices.dtype}")
    if ((indices < 0) | (indices >= length)).any():
        raise ValueError(f"an index is out of bounds for a length of {length}")


def _unravel_index(indices: Any, shape: Any) -> tuple[Any, ...]:
    lengths = as_shape(shape)
    _check_within(indices, math.prod(lengths))
    wide = indices.astype(np.int64, copy=False)
    return tuple(wide // math.prod(lengths[axis + 1 :]) % length for axis, length in enumerate(lengths))


def _ravel_multi_index(multi_index: Any, dims: Any) -> Any:
    flat = 0
    for each, length in zip(multi_index, as_shape(dims), strict=True):
        indices: Any = each if isinstance(each, View) else np.asarray(each)
        _check_within(indices, length)
        flat = flat * length + indices.astype(np.int64, copy=False)
    return flat


def _copyto(dst: Any, src: Any, casting: Any = "same_kind") -> None:
    is_number = type(src) in (int, float, complex)
    dtype = (
        np.result_type(dst.dtype, src) if is_number else getattr(src, "dtype", None) or np.asarray(src).dtype
    )
    if not np.can_cast(dtype, dst.dtype, casting):
        raise TypeError(f"cannot copy {dtype} into an array of {dst.dtype} under the rule {casting!r}")
    deliver(src, dst)
