"""Element-wise functions that are no ufuncs in NumPy: rounding, limits, and the parts of complex numbers."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._functions._arguments import deliver, scalar_if_0d
from claret.array._functions._conversion import Operand, as_array, as_floats, asarray, from_parts
from claret.array._functions._elementwise import (
    arctan2,
    isfinite,
    isinf,
    maximum,
    minimum,
    positive,
    rint,
    sin,
    trunc,
)
from claret.array._functions._searching import where
from claret.programs.scalars._operations import ROUND


def clip(
    a: Operand,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
    **kwargs: Any,
) -> Array:
    """`a`, held between the bounds that are given. NaN in any of them gives NaN. `kwargs` are a ufunc's."""
    if (a_min is not None and min is not None) or (a_max is not None and max is not None):
        raise ValueError("a bound of clip is given twice")
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    a = asarray(a, like=low if isinstance(low, Array) else high)
    if a.dtype.kind in "iu":
        # A Python integer beyond the dtype's range is no bound, where elsewhere it is an error.
        low = None if isinstance(low, int) and low <= np.iinfo(a.dtype).min else low
        high = None if isinstance(high, int) and high >= np.iinfo(a.dtype).max else high
    if high is not None:
        return minimum(a if low is None else maximum(a, low), high, out, **kwargs)
    if low is not None:
        return maximum(a, low, out, **kwargs)
    return deliver(a.copy(), out) if a.dtype.kind == "b" else positive(a, out, **kwargs)


def round(a: Operand, decimals: int = 0, out: Any = None) -> Array:
    """Rounded to so many decimals, halves to even."""
    a, decimals = as_array(a), operator.index(decimals)
    if not decimals or (decimals > 0 and a.dtype.kind in "biu"):
        return deliver(Array(defer(ROUND, (a,))), out)
    if a.dtype.kind == "c":
        return deliver(from_parts(round(a.real, decimals), round(a.imag, decimals)), out)
    scale = 10.0 ** abs(decimals) if abs(decimals) < 309 else math.inf
    rounded = rint(a * scale) / scale if decimals > 0 else rint(a / scale) * scale
    return deliver(rounded.astype(a.dtype, copy=False), out)


around = round


def fix(x: Operand, out: Any = None) -> Array:
    """Rounded towards zero."""
    return trunc(x, out)


def real(val: Operand) -> Array:
    """A view of the real parts."""
    return as_array(val).real


def imag(val: Operand) -> Array:
    """A view of the imaginary parts."""
    return as_array(val).imag


def angle(z: Operand, deg: bool = False) -> Array:
    """The argument of each complex number, in radians or degrees."""
    z = as_array(z)
    radians = arctan2(z.imag if z.dtype.kind == "c" else 0, z.real)
    return radians * (180 / math.pi) if deg else radians


def iscomplex(x: Operand) -> Array:
    """True where the imaginary part is not zero."""
    return imag(x) != 0


def isreal(x: Operand) -> Array:
    """True where the imaginary part is zero."""
    return imag(x) == 0


def real_if_close(a: Operand, tol: float = 100) -> Array:
    """The real parts if all imaginary ones are below `tol` epsilons, and otherwise `a`. Waits for the device."""
    a = as_array(a)
    if a.dtype.kind != "c":
        return a
    return a.real if (abs(a.imag) < (tol * np.finfo(a.dtype).eps if tol > 1 else tol)).all() else a


def isposinf(x: Operand, out: Any = None) -> Array:
    """True where plus infinity."""
    return deliver(isinf(x := _real(x)) & (x > 0), out)


def isneginf(x: Operand, out: Any = None) -> Array:
    """True where minus infinity."""
    return deliver(isinf(x := _real(x)) & (x < 0), out)


def nan_to_num(
    x: Operand, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    """With `nan` for NaN, and the largest floats for the infinities. Without `copy`, in place."""
    x = as_array(x)
    if x.dtype.kind == "c":
        result = from_parts(*(nan_to_num(part, True, nan, posinf, neginf) for part in (x.real, x.imag)))
    elif x.dtype.kind == "f":
        limits = np.finfo(x.dtype)
        infinite = where(
            x > 0,
            *(
                asarray(limit if given is None else given, x.dtype, like=x)
                for given, limit in ((posinf, limits.max), (neginf, limits.min))
            ),
        )
        result = where(isfinite(x), x, where(x == x, infinite, nan)).astype(x.dtype, copy=False)
    else:
        result = x.copy()
    return deliver(result, None if copy else x)


def sinc(x: Operand) -> Array:
    """`sin(pi * x) / (pi * x)`, and 1 at zero."""
    y = as_floats(as_array(x)) * math.pi
    return scalar_if_0d(where(y == 0, 1, sin(y) / y))


def _real(x: Operand) -> Array:
    x = as_array(x)
    if x.dtype.kind == "c":
        raise TypeError("the sign of a complex infinity is ambiguous")
    return x
