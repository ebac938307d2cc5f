"""Sorting. It is always stable, whatever the `kind`, and NaN counts as the largest value."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_arrays
from claret.array._functions._indexing import pick_along
from claret.array._functions._shapes import along
from claret.array._functions.linear._host import by_numpy, host_can_work_in_place
from claret.array._functions.linear._stacks import new_like
from claret.array._semantics import _folds, _views
from claret.array._semantics._bounds import with_range
from claret.programs.types._dtypes import COMPLEX64, COMPLEX128, INT64, DType

_SHORT_LINE = 64


def sort(
    a: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    order: Any = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """A sorted copy. Without an axis, it is flattened. `order` names the fields that records compare by."""
    a = as_array(a)
    a, axis = along(a, axis if axis is None else _views.as_axis(axis, a.ndim))
    if order is not None:
        return pick_along(a, argsort(a, axis, kind, order, descending=descending), axis)
    _check_kind(kind)
    return _folds.sort(a, axis, descending=descending, values=True, indices=False)[0]


def argsort(
    a: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    order: Any = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """The indices that sort the array."""
    _check_kind(kind)
    a, axis = along(a, axis)
    if order is None:
        return _order([a], axis, descending)
    if a.dtype.names is None:
        raise ValueError(f"order names fields, and an array of {a.dtype} has none")
    first = [order] if isinstance(order, str) else list(order)
    return _order([a[name] for name in dict.fromkeys([*first, *a.dtype.names])][::-1], axis, descending)


def lexsort(keys: Any, axis: int = -1) -> Array:
    """The indices that sort by the last key, then by the one before it, and so on."""
    arrays = as_arrays(*keys)
    if not arrays:
        raise TypeError("lexsort needs at least one key")
    if len(shapes := {key.shape for key in arrays}) > 1:
        raise ValueError(f"the keys need one shape, but have {sorted(shapes)}")
    return _order(arrays, _views.as_axis(axis, arrays[0].ndim), False)


def sort_complex(a: Operand) -> Array:
    """A sorted copy, as complex numbers."""
    x = sort(a)
    if x.dtype.kind == "c":
        return x
    return x.astype(COMPLEX64 if x.dtype.char in "bhBH" else x._layout.workspace.default(COMPLEX128))


def partition(
    a: Operand,
    kth: Any,
    axis: int | None = -1,
    kind: str = "introselect",
    order: Any = None,
    descending: bool = False,
) -> Array:
    """A copy with no larger element before index `kth`, and no smaller after it."""
    a, axis = along(a, axis)
    _check_ranks(kth, a.shape[axis])
    if _suits_numpy(a, axis) and not descending and order is None:
        return _by_numpy(np.partition, a, kth, axis, a.dtype)
    return sort(a, axis, order=order, descending=descending)


def argpartition(
    a: Operand,
    kth: Any,
    axis: int | None = -1,
    kind: str = "introselect",
    order: Any = None,
    descending: bool = False,
) -> Array:
    """The indices that partition the array."""
    a, axis = along(a, axis)
    _check_ranks(kth, a.shape[axis])
    if _suits_numpy(a, axis) and not descending and order is None:
        return with_range(_by_numpy(np.argpartition, a, kth, axis, INT64), 0, a.shape[axis] - 1)
    return argsort(a, axis, order=order, descending=descending)


def top_k(
    a: Operand, k: int, /, *, axis: int | None = -1, mode: str = "largest", sorted: bool = True
) -> tuple[Array, Array]:
    """The `k` largest or "smallest" elements along an axis, in order, and their indices. NaN comes last."""
    a, axis = along(a, axis)
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode is 'largest' or 'smallest', not {mode!r}")
    if not 0 <= operator.index(k) <= a.shape[axis]:
        raise ValueError(f"k={k} is out of bounds for an axis of length {a.shape[axis]}")
    is_negated = mode == "largest" and a.dtype.kind in "fc"
    order = _order([-a if is_negated else a], axis, mode == "largest" and not is_negated)
    indices = _views.copy(_views.part(order, axis, 0, k))
    return pick_along(a, indices, axis), indices


def _order(keys: list[Array], axis: int, descending: bool) -> Array:
    [order] = _folds.sort(keys[0], axis, descending=descending, values=False, indices=True)
    for key in keys[1:]:
        order = pick_along(order, _order([pick_along(key, order, axis)], axis, descending), axis)
    return with_range(order, 0, order.shape[axis] - 1, distinct=order.ndim == 1)


def _suits_numpy(a: Array, axis: int) -> bool:
    """Kernels partition by sorting, which on a CPU takes several times as long as NumPy's selection."""
    return (
        bool(a.size) and a.shape[axis] > _SHORT_LINE and a.dtype.kind in "iuf" and host_can_work_in_place(a)
    )


def _by_numpy(function: Callable[..., Any], a: Array, kth: Any, axis: int, dtype: DType) -> Array:
    return by_numpy(function, [a], new_like(a, a.shape, dtype), kth=np.array(kth), axis=axis)[0]


def _check_kind(kind: str | None) -> None:
    if kind is not None and kind[:1].lower() not in ("q", "m", "h", "s"):
        raise ValueError(f"kind is 'quicksort', 'mergesort', 'heapsort' or 'stable', not {kind!r}")


def _check_ranks(kth: Any, length: int) -> None:
    ranks = np.asarray(kth)
    if ranks.dtype.kind not in "iu":
        raise TypeError(f"kth holds integers, not {ranks.dtype}")
    if ranks.ndim > 1:
        raise ValueError(f"kth is an integer or a sequence of them, not of shape {ranks.shape}")
    if length and ((ranks < -length) | (ranks >= length)).any():
        raise ValueError(f"kth={kth} is out of bounds for an axis of length {length}")
