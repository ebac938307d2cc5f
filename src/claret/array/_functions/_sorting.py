"""Sorting. It is always stable, and NaN counts as the largest value."""

from __future__ import annotations

from claret.array._array import Array
from claret.array._functions._conversion import as_array
from claret.array._semantics import _folds, _views


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """A sorted copy."""
    x = as_array(x)
    return _folds.sort(x, _views.as_axis(axis, x.ndim), descending=descending, values=True, indices=False)[0]


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The indices that sort the array."""
    x = as_array(x)
    return _folds.sort(x, _views.as_axis(axis, x.ndim), descending=descending, values=False, indices=True)[0]
