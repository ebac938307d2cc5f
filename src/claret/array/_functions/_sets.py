"""Distinct elements. They come out sorted. Counting them waits for the device."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_arrays, common_dtype
from claret.array._functions._creation import arange, empty_like, full
from claret.array._functions._elementwise import minimum
from claret.array._functions._manipulation import concatenate
from claret.array._functions._searching import nonzero, searchsorted
from claret.array._functions._sorting import lexsort, sort
from claret.array._semantics import _folds, _gathering, _views
from claret.array._semantics._joining import padded
from claret.programs.types._dtypes import INT64


class UniqueAll(NamedTuple):
    """The result of `unique_all`."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    """The result of `unique_counts`."""

    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    """The result of `unique_inverse`."""

    values: Array
    inverse_indices: Array


class _Runs:
    """The runs of equal elements in the sorted array, or of equal slices along an axis."""

    def __init__(self, x: Array, *, origins: bool, equal_nan: bool = False, axis: int | None = None) -> None:
        if axis is None:
            self._shape = x.shape
            ordered, *self._origins = _folds.sort(_views.flat(x), 0, values=True, indices=origins)
        else:
            rows = _views.move_axis(x, axis, 0)
            self._shape = rows.shape[:1]
            columns = _views.reshape(rows, (len(rows), math.prod(rows.shape[1:]))).T
            self._origins = [lexsort(columns[::-1]) if len(columns) else arange(len(rows), like=x)]
            ordered = _gathering.take(rows, self._origins[0])
        later, earlier = ordered[1:], ordered[:-1]
        differs = later != earlier
        if equal_nan and x.dtype.kind in "fc":
            differs = differs & ((later == later) | (earlier == earlier))
        differs = differs.any(range(1, ordered.ndim)) if ordered.ndim > 1 else differs
        self._is_first = padded(differs, [(min(len(ordered), 1), 0)], "constant", True)
        [self._starts] = nonzero(self._is_first)
        self.values = _views.move_axis(_gathering.take(ordered, self._starts), 0, axis or 0)

    def counts(self) -> Array:
        bounds = padded(self._starts, [(0, 1)], "constant", self._is_first.size)
        return bounds[1:] - bounds[:-1]

    def indices(self) -> Array:
        return _gathering.take(self._origins[0], self._starts)

    def inverse(self) -> Array:
        inverse = empty_like(self._is_first, dtype=INT64)
        _gathering.put(inverse, self._origins[0], _folds.running_total(self._is_first) - 1)
        return _views.reshape(inverse, self._shape)


def unique(
    ar: Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along an axis, followed by what else is asked for of `unique_all`."""
    ar = as_array(ar)
    axis = None if axis is None else _views.as_axis(axis, ar.ndim)
    axis = None if ar.ndim == 1 else axis
    runs = _Runs(ar, origins=return_index or return_inverse, equal_nan=equal_nan and axis is None, axis=axis)
    asked = ((return_index, runs.indices), (return_inverse, runs.inverse), (return_counts, runs.counts))
    others = [compute() for is_wanted, compute in asked if is_wanted]
    return (runs.values, *others) if others else runs.values


def unique_values(x: Operand) -> Array:
    """The distinct elements. Here and in the three below, no NaN equals another."""
    return _Runs(as_array(x), origins=False).values


def unique_counts(x: Operand) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""
    runs = _Runs(as_array(x), origins=False)
    return UniqueCounts(runs.values, runs.counts())


def unique_inverse(x: Operand) -> UniqueInverse:
    """The distinct elements, and the indices into them that give `x` back."""
    runs = _Runs(as_array(x), origins=True)
    return UniqueInverse(runs.values, runs.inverse())


def unique_all(x: Operand) -> UniqueAll:
    """The distinct elements, where each first occurs, the indices that give `x` back, and counts."""
    runs = _Runs(as_array(x), origins=True)
    return UniqueAll(runs.values, runs.indices(), runs.inverse(), runs.counts())


def isin(
    element: Operand,
    test_elements: Operand,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """True for each element that equals one of `test_elements`, or with `invert`, none."""
    elements, candidates = as_arrays(element, test_elements)
    if not candidates.size:
        return full(elements.shape, bool(invert), context=elements._context)
    ordered = sort(candidates, None)
    nearest = _gathering.take(ordered, minimum(searchsorted(ordered, elements), ordered.size - 1))
    return nearest != elements if invert else nearest == elements


def union1d(ar1: Operand, ar2: Operand) -> Array:
    """The distinct elements that are in either."""
    return _distinct(concatenate([ar1, ar2], None))


def intersect1d(ar1: Operand, ar2: Operand, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """The distinct elements that are in both, and with `return_indices`, where each first occurs in both."""
    first, second = (_Runs(x, origins=return_indices) for x in as_arrays(ar1, ar2))
    [shared] = nonzero(isin(first.values, second.values))
    values = _gathering.take(first.values, shared).astype(common_dtype([first.values, second.values]))
    if not return_indices:
        return values
    in_second = searchsorted(second.values, values)
    return values, _gathering.take(first.indices(), shared), _gathering.take(second.indices(), in_second)


def setdiff1d(ar1: Operand, ar2: Operand, assume_unique: bool = False) -> Array:
    """The distinct elements of the first that are not in the second."""
    ar1, ar2 = as_arrays(ar1, ar2)
    values = _views.flat(ar1) if assume_unique else _distinct(ar1)
    return values[isin(values, ar2, invert=True)]


def setxor1d(ar1: Operand, ar2: Operand, assume_unique: bool = False) -> Array:
    """The distinct elements that are in just one."""
    runs = _Runs(concatenate([_distinct(x) for x in as_arrays(ar1, ar2)]), origins=False)
    return runs.values[runs.counts() == 1]


def _distinct(x: Array) -> Array:
    return _Runs(x, origins=False, equal_nan=True).values
