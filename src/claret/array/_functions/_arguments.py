"""NumPy's arguments that many functions share: `out`, `order` and `casting`."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine._memory import download
from claret.array._semantics import _views
from claret.programs.types._dtypes import DType

Order = str | None


def deliver(result: Array, out: Any, casting: str = "unsafe") -> Array:
    """The result, or `out` with the result written into it. `out` may be a NumPy array."""
    if out is None:
        return scalar_if_0d(result)
    target = as_target(out)
    if target.shape != result.shape:
        raise ValueError(f"the result has shape {result.shape}, but out has shape {target.shape}")
    check_cast(result.dtype, target.dtype, casting, "the result")
    target[...] = result if isinstance(target, Array) else download(result)
    return target


def scalar_if_0d(result: Array) -> Array:
    """Where NumPy gives a scalar, `+=` has to leave the other names of the value alone."""
    return result if result.ndim or result._is_scalar else result[()]


def as_target(out: Any, name: str = "out") -> Array:
    """An argument that is written to. A NumPy array passes for one of ours, since only assignment is used."""
    target: Array = out[0] if isinstance(out, tuple) and len(out) == 1 else out
    if not isinstance(target, Array | np.ndarray):
        raise TypeError(f"{name} is written to, so it has to be an array, not {type(target).__name__}")
    return target


def check_cast(source: DType, target: DType, casting: Any, what: str = "an array") -> None:
    if not np.can_cast(source, target, casting):
        raise TypeError(f"{what} is {source}, which cannot be written as {target} under the rule {casting!r}")


def is_by_columns(order: Order, like: Array | None = None) -> bool:
    """Whether `order` means Fortran's. "A" does if `like` is laid out that way."""
    letter = order.upper() if isinstance(order, str) else order
    if letter not in ("C", "F", "A", "K", None):
        raise ValueError(f"the order of the elements is 'C', 'F', 'A' or 'K', not {order!r}")
    if letter == "A" and like is not None:
        return not like._layout.contiguous and like.T._layout.contiguous
    return letter == "F"


def in_order(x: Array, order: Order, like: Array | None = None) -> Array:
    """`x` if it is laid out as `order` asks, and otherwise a copy that is."""
    if is_by_columns(order, like):
        return x if x.T._layout.contiguous else _views.copy(x.T).T
    return _views.copy(x) if order in ("C", "c") and not x._layout.contiguous else x
