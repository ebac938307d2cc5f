"""Functions that give complex results where real ones do not exist, as in `numpy.emath`.

Finding out whether they are needed waits for the device.
"""

from __future__ import annotations

import numpy as np

from claret.array._array import Array
from claret.array._functions import _elementwise
from claret.array._functions._conversion import Operand, as_array, as_floats

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]


def sqrt(x: Operand) -> Array:
    """Complex if an element is negative."""
    return _elementwise.sqrt(_widened(x))


def log(x: Operand) -> Array:
    """Complex if an element is negative."""
    return _elementwise.log(_widened(x))


def log2(x: Operand) -> Array:
    """Complex if an element is negative."""
    return _elementwise.log2(_widened(x))


def log10(x: Operand) -> Array:
    """Complex if an element is negative."""
    return _elementwise.log10(_widened(x))


def arccos(x: Operand) -> Array:
    """Complex if an element is beyond 1 or -1."""
    return _elementwise.arccos(_widened(x, -1, 1))


def arcsin(x: Operand) -> Array:
    """Complex if an element is beyond 1 or -1."""
    return _elementwise.arcsin(_widened(x, -1, 1))


def arctanh(x: Operand) -> Array:
    """Complex if an element is beyond 1 or -1."""
    return _elementwise.arctanh(_widened(x, -1, 1))


def logn(n: Operand, x: Operand) -> Array:
    """The logarithm to base `n`."""
    return log(x) / log(n)


def power(x: Operand, p: Operand) -> Array:
    """Complex if a base is negative."""
    p = as_array(p)
    return _elementwise.power(_widened(x), as_floats(p) if (p < 0).any() else p)


def _widened(x: Operand, low: float = 0, high: float = np.inf) -> Array:
    x = as_array(x)
    if x.dtype.kind == "c" or not ((x < low) | (x > high)).any():
        return x
    return x.astype(x._layout.workspace.default(np.result_type(x.dtype, np.complex64)))
