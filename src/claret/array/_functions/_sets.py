"""Distinct elements. They come out sorted, and no NaN equals another. Counting them waits for the device."""

from __future__ import annotations

from typing import NamedTuple

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_arrays, common_dtype
from claret.array._functions._creation import empty_like, full
from claret.array._functions._elementwise import minimum
from claret.array._functions._searching import nonzero, searchsorted
from claret.array._functions._sorting import sort
from claret.array._functions._utilities import diff
from claret.array._semantics import _folds, _gathering, _views
from claret.programs.types._dtypes import BOOL, INT64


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
    """The runs of equal elements in the sorted array."""

    def __init__(self, x: Array, *, origins: bool) -> None:
        self._shape = x.shape
        ordered, *self._origins = _folds.sort(_views.flat(x), 0, values=True, indices=origins)
        self._is_first = empty_like(ordered, dtype=BOOL)
        self._is_first[:1] = True
        self._is_first[1:] = ordered[1:] != ordered[:-1]
        [self._starts] = nonzero(self._is_first)
        self.values = _gathering.take(ordered, self._starts)

    def counts(self) -> Array:
        return diff(self._starts, append=self._is_first.size)

    def indices(self) -> Array:
        return _gathering.take(self._origins[0], self._starts)

    def inverse(self) -> Array:
        inverse = empty_like(self._is_first, dtype=INT64)
        _gathering.put(inverse, self._origins[0], _folds.running_total(self._is_first) - 1)
        return _views.reshape(inverse, self._shape)


def unique_values(x: Array, /) -> Array:
    """The distinct elements."""
    return _Runs(as_array(x), origins=False).values


def unique_counts(x: Array, /) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""
    runs = _Runs(as_array(x), origins=False)
    return UniqueCounts(runs.values, runs.counts())


def unique_inverse(x: Array, /) -> UniqueInverse:
    """The distinct elements, and the indices into them that give `x` back."""
    runs = _Runs(as_array(x), origins=True)
    return UniqueInverse(runs.values, runs.inverse())


def unique_all(x: Array, /) -> UniqueAll:
    """The distinct elements, where each first occurs, the indices that give `x` back, and counts."""
    runs = _Runs(as_array(x), origins=True)
    return UniqueAll(runs.values, runs.indices(), runs.inverse(), runs.counts())


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    """True for each element of `x1` that equals one of `x2`, or with `invert`, none."""
    elements, candidates = as_arrays(x1, x2)
    if not candidates.size:
        return full(elements.shape, bool(invert), context=elements._context)
    keys = elements
    if elements.dtype.kind in "iu" and candidates.dtype.kind in "iu":
        # Their common dtype may be a float. An integer that wraps here fails the exact comparison below.
        keys = elements.astype(candidates.dtype, copy=False)
    ordered = sort(_views.flat(candidates).astype(common_dtype([keys, candidates]), copy=False))
    nearest = _gathering.take(ordered, minimum(searchsorted(ordered, keys), ordered.size - 1))
    return nearest != elements if invert else nearest == elements
