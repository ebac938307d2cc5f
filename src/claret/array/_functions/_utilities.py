"""Truth over axes, and comparisons of whole arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_arrays, as_floats
from claret.array._functions._elementwise import equal, isfinite, isnan, subtract
from claret.array._functions._folding import reduce_by
from claret.array._semantics._views import Axes


def all(
    a: Operand, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """Whether no element is zero."""
    return reduce_by(np.logical_and, a, axis, bool, out, keepdims, None, where)


def any(
    a: Operand, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """Whether some element is not zero."""
    return reduce_by(np.logical_or, a, axis, bool, out, keepdims, None, where)


def isclose(a: Operand, b: Operand, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Array:
    """True where `a` is within `atol + rtol * abs(b)` of `b`."""
    # As floats, so that the difference of integers cannot wrap.
    if type(b) in (int, float, complex):
        other: Any = b * 1.0  # type: ignore[operator]
        is_finite, is_nan = np.isfinite(other), np.isnan(other)
    else:
        other = as_floats(as_arrays(b, a)[0] if isinstance(a, Array) else as_arrays(b)[0])
        is_finite, is_nan = isfinite(other), isnan(other)
    if type(a) not in (int, float, complex):
        a = as_arrays(a, other)[0] if isinstance(other, Array) else as_arrays(a)[0]
    rtol, atol = (as_arrays(t, a, other)[0] if isinstance(t, list | tuple) else t for t in (rtol, atol))
    close: Array = (abs(subtract(a, other)) <= atol + rtol * abs(other)) & is_finite | equal(a, other)
    return close | (np.isnan(a) & is_nan) if equal_nan else close


def allclose(a: Operand, b: Operand, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere. Waits for the device."""
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Operand, a2: Operand, equal_nan: bool = False) -> bool:
    """Whether they have the same shape and elements. Waits for the device."""
    if a1 is None or a2 is None:
        return a1 is a2
    a1, a2 = as_arrays(a1, a2)
    return a1.shape == a2.shape and bool(all((a1 == a2) | (isnan(a1) & isnan(a2)) if equal_nan else a1 == a2))


def array_equiv(a1: Operand, a2: Operand) -> bool:
    """Whether they broadcast to the same elements. Waits for the device."""
    a1, a2 = as_arrays(a1, a2)
    pairs = zip(a1.shape[::-1], a2.shape[::-1], strict=False)
    return not [pair for pair in pairs if 1 not in pair and pair[0] != pair[1]] and bool(all(a1 == a2))
