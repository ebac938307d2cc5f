"""Finding elements."""

from __future__ import annotations

import math
import operator
from typing import Any, overload

import numpy as np

from claret.array._array import Array
from claret.array._codegen._shapes import is_gpu_shaped
from claret.array._engine._deferring import defer
from claret.array._engine._memory import packed
from claret.array._engine._storage import View, positions, table
from claret.array._engine._workspace import dense_strides
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand, applied, as_array, as_arrays, common_dtype
from claret.array._functions._folding import check_not_empty, reduced_axes
from claret.array._functions._indexing import take
from claret.array._planning._steps import Reducer
from claret.array._semantics import _folds, _gathering, _views
from claret.array._semantics._bounds import with_range
from claret.array._semantics._joining import join
from claret.array._semantics._views import Axes
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import (
    BOOL,
    FLOAT16,
    FLOAT32,
    INT32,
    INT64,
    RANKED,
    UINT64,
    DType,
    computed_as,
    real_type,
)

_LONG_LINE = 256
_FIRST_HIGHEST = Reducer("arg", "a.x > b.x || (a.x == b.x && a.y < b.y) ? a : b", "(ulong2)(0, LONG_MAX)")
_HIGHEST = Reducer("arg", "a > b ? a : b", "0")
_LOW_HALF = fixed("index", "(uint)~{0}", (UINT64,), INT64)


def argmax(a: Operand, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The index of the first maximum, or of the first NaN. Without an axis, in the flattened array."""
    return deliver(_find(as_array(a), "max", axis, keepdims), out)


def argmin(a: Operand, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The index of the first minimum, or of the first NaN. Without an axis, in the flattened array."""
    return deliver(_find(as_array(a), "min", axis, keepdims), out)


def _find(x: Array, extreme: str, axis: int | None, keepdims: bool) -> Array:
    axes = reduced_axes(axis if axis is None else operator.index(axis), x)
    check_not_empty(x, axes, f"arg{extreme}")
    if x.dtype.kind == "V":
        raise TypeError(f"arg{extreme} is not defined for records")
    if x.dtype == FLOAT16:
        return _find(x.astype(FLOAT32), extreme, axis, keepdims)
    lengths = tuple(length if number in axes else 1 for number, length in enumerate(x.shape))
    # A CPU vectorises no loop over pairs of a rank and an index, so there two passes are faster.
    is_long_and_wide = x.itemsize == 8 and math.prod(lengths) > _LONG_LINE and not x._storage.is_pending
    if x.dtype.kind == "c" or (is_long_and_wide and not is_gpu_shaped(x.device)):
        return _find((x == getattr(x, extreme)(axis, keepdims=True)) | (x != x), "max", axis, keepdims)
    indices = positions(x._layout.workspace, x.shape, dense_strides(lengths))
    if x.itemsize <= 4 and math.prod(lengths) <= 1 << 32:
        # Rank and index fit one integer, whose maximum a CPU finds several times as quickly.
        packing = fixed(
            extreme, f"(ulong){_rank(x.dtype, extreme, 'int')} << 32 | ~(uint){{1}}", (x.dtype, INT64), UINT64
        )
        highest = _folds.fold(View(defer(packing, (x, indices))), _HIGHEST, UINT64, axes, keepdims)
        return with_range(Array(defer(_LOW_HALF, (View(highest),))), 0, math.prod(lengths) - 1)
    pairing = fixed(
        extreme, f"(ulong2)({_rank(x.dtype, extreme, 'long')}, (ulong){{1}})", (x.dtype, INT64), RANKED
    )
    found = Array(_folds.fold(View(defer(pairing, (x, indices))), _FIRST_HIGHEST, RANKED, axes, keepdims))
    return with_range(_views.member(found, INT64, INT64.itemsize).copy(), 0, math.prod(lengths) - 1)


def _rank(dtype: DType, extreme: str, word: str) -> str:
    """A template for an unsigned `word` that is highest for the element that is looked for."""
    bits = "int" if dtype.itemsize == 4 else "long"
    signed = f"float_order_{bits}(as_{bits}({{0}}))" if dtype.kind == "f" else "{0}"
    rank = f"((u{word}){signed} ^ (u{word}){word.upper()}_MIN)" if dtype.kind in "fi" else f"(u{word}){{0}}"
    return f"({{0}} != {{0}} ? U{word.upper()}_MAX : {'~' * (extreme == 'min')}{rank})"


def count_nonzero(a: Operand, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many elements are not zero."""
    return as_array(a).astype(BOOL, copy=False).sum(axis, keepdims=keepdims)


def nonzero(a: Operand) -> tuple[Array, ...]:
    """The indices of the elements that are not zero, an array for each axis. Waits for the device."""
    x = as_array(a)
    if not x.ndim:
        raise ValueError("nonzero needs an array with at least one axis")
    found = _gathering.true_positions(x.astype(BOOL, copy=False))
    along_axes = zip(_gathering.unravel(found, x.shape), x.shape, strict=True)
    return tuple(
        with_range(Array(indices._storage), 0, length - 1, distinct=x.ndim == 1)
        for indices, length in along_axes
    )


def flatnonzero(a: Operand) -> Array:
    """`nonzero` of the flattened array."""
    return nonzero(_views.flat(as_array(a)))[0]


def argwhere(a: Operand) -> Array:
    """The indices of the elements that are not zero, a row for each. Waits for the device."""
    a = as_array(a)
    columns = [indices[:, None] for indices in nonzero(a if a.ndim else a[None])]
    return join(columns, 1, INT64) if a.ndim else columns[0][:, :0]


def searchsorted(a: Operand, v: Operand, side: str = "left", sorter: Operand | None = None) -> Array:
    """Where each of `v` would go in `a`, which is sorted, or is when taken in the order of `sorter`."""
    if side not in ("left", "right"):
        raise ValueError(f"side is 'left' or 'right', not {side!r}")
    x1, values = as_arrays(a, v)
    if x1.ndim != 1 or (sorter is not None and np.shape(sorter) != x1.shape):
        raise ValueError(
            f"searchsorted needs one axis, and a sorter of the same length, but the shape is {x1.shape}"
        )
    dtype = computed_as(common_dtype([x1, values]))
    if _rounds(x1.dtype, values.dtype, dtype):
        return _search_exactly(x1 if sorter is None else take(x1, sorter), values, side)
    if dtype.kind == "V":
        raise TypeError("searchsorted is not defined for records")
    ordered = as_table(x1 if sorter is None else take(x1, sorter), dtype)
    template = f"{'complex_' * (dtype.kind == 'c')}search_{real_type(dtype)}({{0}}, {{1}}, {{2}}, {{3}})"
    search = fixed("search", template, (dtype, INT64, dtype, INT32), INT64, costly=True)
    return Array(defer(search, (ordered, x1.size, values, side == "right")))


def _rounds(first: DType, second: DType, common: DType) -> bool:
    """Whether the common dtype loses digits of an integer, where a comparison of the two would not."""
    kinds = {first.kind, second.kind}
    is_wide = any(dtype.kind in "iu" and dtype.itemsize >= 4 for dtype in (first, second))
    return common.kind == "f" and (kinds == {"i", "u"} or (common == FLOAT32 and is_wide))


def _search_exactly(x: Array, values: Array, side: str) -> Array:
    """By the nearest values that the dtype of `x` has. Each lies on one side of those equal to it."""
    nearest = values.astype(x.dtype)
    before, after = searchsorted(x, nearest, "left"), searchsorted(x, nearest, "right")
    found = where(nearest < values if side == "left" else nearest <= values, after, before)
    if x.dtype.kind == "f":
        return found
    limits = np.iinfo(x.dtype)
    lowest, highest = x.dtype.type(limits.min), x.dtype.type(limits.max)
    return where(values < lowest, 0, where(values <= highest, found, x.size))


def as_table(x: Array, dtype: DType) -> View:
    """An operand that a step sees as a pointer to the elements."""
    return table(View(packed(x, dtype))._view((), None, 0, dtype), 0)


def digitize(x: Operand, bins: Operand, right: bool = False) -> Array:
    """The bin of each value, between edges that rise or fall. Checking them waits for the device."""
    x, bins = as_arrays(x, bins)
    if "c" in (x.dtype.kind, bins.dtype.kind):
        raise TypeError("complex numbers cannot be put into bins")
    side = "left" if right else "right"
    if bins.ndim != 1 or not (bins[1:] < bins[:-1]).any():
        return searchsorted(bins, x, side)
    if (bins[1:] > bins[:-1]).any():
        raise ValueError("bins must be monotonically increasing or decreasing")
    return bins.size - searchsorted(bins[::-1], x, side)


@overload
def where(condition: Operand, /) -> tuple[Array, ...]: ...
@overload
def where(condition: Operand, x: Operand, y: Operand, /) -> Array: ...
def where(condition: Operand, x: Any = None, y: Any = None, /) -> Any:
    """`x` where the condition holds, and `y` elsewhere. With neither, `nonzero`."""
    if x is None and y is None:
        return nonzero(condition)
    if x is None or y is None:
        raise ValueError("either both or neither of x and y should be given")
    return applied(ops.WHERE, (condition, x, y))
