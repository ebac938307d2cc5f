"""Linear algebra, as in `numpy.linalg`."""

from __future__ import annotations

import math
from typing import Any

from claret._public_paths import publish as _publish
from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array, as_floats
from claret.array._functions._elementwise import sqrt
from claret.array._semantics._views import Axes, as_axes

__all__ = ["norm"]


def norm(x: Operand, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """The Euclidean norm, or the 1-norm or the maximum norm of vectors."""
    sizes = abs(as_floats(as_array(x)))
    count = len(as_axes(axis, sizes.ndim))
    if ord is None or (ord, count) in ((2, 1), ("fro", 2)):
        return sqrt((sizes * sizes).sum(axis, keepdims=keepdims))
    if count != 1 or ord not in (1, math.inf):
        raise TypeError(
            f"the norm {ord!r} over {count} axes does not run on the device: "
            "download the array with np.asarray(array) first"
        )
    return sizes.sum(axis, keepdims=keepdims) if ord == 1 else sizes.max(axis, keepdims=keepdims, initial=0)


_publish(__name__, globals())
