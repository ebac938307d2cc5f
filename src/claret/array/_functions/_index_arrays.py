"""Arrays of indices, and matrices that are made from diagonals."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from claret.array._array import Array
from claret.array._functions._arguments import Order, is_by_columns
from claret.array._functions._conversion import Operand, as_array, as_arrays
from claret.array._functions._creation import Lengths, arange, ones, tri, zeros_like
from claret.array._functions._indexing import within
from claret.array._functions._searching import nonzero
from claret.array._functions._shapes import diagonal
from claret.array._semantics import _views
from claret.programs.types._dtypes import BOOL, INT64


def unravel_index(indices: Operand, shape: Lengths, order: Order = "C") -> tuple[Array, ...]:
    """The index along each axis, from indices into the flattened array. Checking them waits for the device."""
    lengths = _views.as_shape(shape)
    if is_by_columns(order):
        return unravel_index(indices, lengths[::-1])[::-1]
    flat = _checked(as_array(indices), math.prod(lengths), "raise")
    return tuple(flat // math.prod(lengths[axis + 1 :]) % length for axis, length in enumerate(lengths))


def ravel_multi_index(multi_index: Any, dims: Lengths, mode: Any = "raise", order: Order = "C") -> Array:
    """Indices into the flattened array, from those along each axis."""
    lengths, arrays = _views.as_shape(dims), as_arrays(*multi_index)
    modes = [mode] * len(lengths) if isinstance(mode, str) else mode
    if not 0 < len(lengths) == len(arrays) == len(modes):
        raise ValueError(
            f"the shape {lengths} needs {len(lengths)} arrays of indices, and as many modes or one"
        )
    flat: Any = 0
    for indices, length, rule in [*zip(arrays, lengths, modes, strict=True)][
        :: -1 if is_by_columns(order) else 1
    ]:
        flat = flat * length + _checked(indices, length, rule)
    return as_array(flat)


def _checked(indices: Array, length: int, mode: str) -> Array:
    key: Array = within(indices, indices, length, mode)
    if mode == "raise" and ((key < 0) | (key >= length)).any():
        raise ValueError(f"an index is out of bounds for a length of {length}")
    return key.astype(INT64, copy=False)


def diag(v: Operand, k: int = 0) -> Array:
    """A matrix with the vector on diagonal `k`, or a view of that diagonal of a matrix."""
    v = as_array(v)
    if v.ndim not in (1, 2):
        raise ValueError(f"diag takes a vector or a matrix, not the shape {v.shape}")
    return diagonal(v, k) if v.ndim == 2 else diagflat(v, k)


def diagflat(v: Operand, k: int = 0) -> Array:
    """A matrix with the flattened array on diagonal `k`."""
    v = as_array(v)
    matrix = zeros_like(v, shape=(v.size + abs(k),) * 2)
    diagonal(matrix, k)[...] = _views.flat(v)
    return matrix


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The indices of the main diagonal."""
    return (arange(n),) * ndim


def diag_indices_from(arr: Array) -> tuple[Array, ...]:
    """`diag_indices` for an array whose axes have one length."""
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ValueError(f"a main diagonal needs at least two axes of one length, not the shape {arr.shape}")
    return (arange(len(arr), like=arr),) * arr.ndim


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices on and below diagonal `k` of a matrix with `n` rows and `m` columns."""
    return nonzero(tri(n, m, k, BOOL))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices on and above diagonal `k` of a matrix with `n` rows and `m` columns."""
    return nonzero(~tri(n, m, k - 1, BOOL))


def tril_indices_from(arr: Array, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for a matrix."""
    return nonzero(_lower(arr, k))


def triu_indices_from(arr: Array, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for a matrix."""
    return nonzero(~_lower(arr, k - 1))


def _lower(matrix: Array, k: int) -> Array:
    if matrix.ndim != 2:
        raise ValueError(f"a triangle needs a matrix, not the shape {matrix.shape}")
    return tri(matrix.shape[0], matrix.shape[1], k, BOOL, like=matrix)


def mask_indices(n: int, mask_func: Callable[[Array, int], Operand], k: int = 0) -> tuple[Array, ...]:
    """The indices that a function such as `triu` keeps of a square matrix."""
    return nonzero(mask_func(ones((n, n), INT64), k))
