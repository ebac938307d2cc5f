"""Truth over axes, and differences along one."""

from __future__ import annotations

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_arrays
from claret.array._functions._manipulation import concat
from claret.array._semantics import _views
from claret.array._semantics._folds import fold, reducer
from claret.array._semantics._views import Axes
from claret.programs.scalars import _operations as ops
from claret.programs.types._dtypes import BOOL


def all(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    return Array(fold(as_array(x), reducer(ops.LOGICAL_AND, BOOL, True), BOOL, axis, keepdims))


def any(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether some element is not zero."""
    return Array(fold(as_array(x), reducer(ops.LOGICAL_OR, BOOL, False), BOOL, axis, keepdims))


def diff(
    x: Array, /, *, axis: int = -1, n: int = 1, prepend: Operand | None = None, append: Operand | None = None
) -> Array:
    """Each element less the one before it, `n` times over, after joining `prepend` and `append` on."""
    x = as_array(x)
    axis = _views.as_axis(axis, x.ndim)
    if n < 0:
        raise ValueError(f"the order of a difference cannot be {n}")
    if n and (prepend is not None or append is not None):
        parts = as_arrays(*(each for each in (prepend, x, append) if each is not None))
        edge = _views.replaced(x.shape, axis, 1)
        x = concat([each if each.ndim else _views.broadcast(each, edge) for each in parts], axis=axis)
    for _ in range(min(n, x.shape[axis])):
        later, earlier = _views.part(x, axis, 1, None), _views.part(x, axis, 0, -1)
        x = later != earlier if x.dtype == BOOL else later - earlier
    return x
