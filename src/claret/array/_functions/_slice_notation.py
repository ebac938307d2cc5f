"""Arrays that are written as subscripts: `mgrid`, `ogrid`, `r_` and `c_`."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._functions._conversion import as_arrays, common_dtype
from claret.array._functions._creation import arange
from claret.array._functions._grids import linspace, meshgrid
from claret.array._functions._manipulation import concatenate, stack
from claret.array._semantics import _views


def _range(key: slice) -> Array:
    """An imaginary step is a number of points, which include the stop."""
    start = 0 if key.start is None else key.start
    if isinstance(key.step, complex | np.complexfloating):
        points: Array = linspace(start, key.stop, int(abs(complex(key.step))))
        return points
    return arange(start, key.stop, key.step)


class _Grid:
    """The coordinates of a grid, from a slice for each axis: stacked by `mgrid`, and kept thin by `ogrid`."""

    def __init__(self, *, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return _range(key)
        lines = list(map(_range, key))
        grids = meshgrid(
            *(x.astype(common_dtype(lines)) for x in lines), copy=False, sparse=self._sparse, indexing="ij"
        )
        return grids if self._sparse else stack(grids)


class _Joiner:
    """Arrays, numbers and slices, joined: by `r_` along the first axis, and by `c_` as columns.

    A first item such as "0,2,0" gives the axis, the fewest axes of a part, and where a shorter part's own begin.
    """

    def __init__(self, *settings: int) -> None:
        self._settings = settings

    def __getitem__(self, key: Any) -> Array:
        items = list(key) if isinstance(key, tuple) else [key]
        given = items.pop(0).split(",") if items and isinstance(items[0], str) else []
        if len(given) > 3 or not all(word.strip().lstrip("-").isdigit() for word in given):
            raise ValueError(f"a directive is up to three integers, such as '0,2,0', not {','.join(given)!r}")
        axis, ndim, first = *map(int, given), *self._settings[len(given) :]
        items = [_range(item) if isinstance(item, slice) else item for item in items]
        arrays = as_arrays(*items)
        kinds = [
            item if type(item) in (int, float, complex) else x.dtype
            for item, x in zip(items, arrays, strict=True)
        ]
        parts = []
        for x in arrays:
            missing = max(ndim - x.ndim, 0)
            before = min(first + (missing + 1) * (first < 0), missing)
            parts.append(_views.reshape(x, (1,) * before + x.shape + (1,) * (missing - before)))
        dtype = arrays[0]._layout.workspace.default(np.result_type(*kinds)) if arrays else None
        return concatenate(parts, axis, dtype=dtype, casting="unsafe")


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Joiner(0, 1, -1), _Joiner(-1, 2, 0)
