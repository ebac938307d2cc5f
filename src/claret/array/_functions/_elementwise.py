"""Element-wise functions. Each records a step, and none launches a kernel by itself."""

from __future__ import annotations

import numpy as np

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._functions._conversion import Operand, as_array
from claret.programs.scalars import _operations as ops


def abs(x: Array, /) -> Array:
    """Absolute value. That of a complex number is real."""
    return Array(defer(ops.ABS, (x,)))


def acos(x: Array, /) -> Array:
    """Inverse cosine."""
    return Array(defer(ops.ACOS, (x,)))


def acosh(x: Array, /) -> Array:
    """Inverse hyperbolic cosine."""
    return Array(defer(ops.ACOSH, (x,)))


def add(x1: Operand, x2: Operand, /) -> Array:
    """`x1 + x2`. Integers wrap around."""
    return Array(defer(ops.ADD, (x1, x2)))


def asin(x: Array, /) -> Array:
    """Inverse sine."""
    return Array(defer(ops.ASIN, (x,)))


def asinh(x: Array, /) -> Array:
    """Inverse hyperbolic sine."""
    return Array(defer(ops.ASINH, (x,)))


def atan(x: Array, /) -> Array:
    """Inverse tangent."""
    return Array(defer(ops.ATAN, (x,)))


def atan2(x1: Operand, x2: Operand, /) -> Array:
    """The angle of the point `(x2, x1)`."""
    return Array(defer(ops.ATAN2, (x1, x2)))


def atanh(x: Array, /) -> Array:
    """Inverse hyperbolic tangent."""
    return Array(defer(ops.ATANH, (x,)))


def bitwise_and(x1: Operand, x2: Operand, /) -> Array:
    """`x1 & x2`."""
    return Array(defer(ops.BITWISE_AND, (x1, x2)))


def bitwise_invert(x: Array, /) -> Array:
    """Each bit flipped."""
    return Array(defer(ops.INVERT, (x,)))


def bitwise_left_shift(x1: Operand, x2: Operand, /) -> Array:
    """`x1 << x2`."""
    return Array(defer(ops.LEFT_SHIFT, (x1, x2)))


def bitwise_or(x1: Operand, x2: Operand, /) -> Array:
    """`x1 | x2`."""
    return Array(defer(ops.BITWISE_OR, (x1, x2)))


def bitwise_right_shift(x1: Operand, x2: Operand, /) -> Array:
    """`x1 >> x2`."""
    return Array(defer(ops.RIGHT_SHIFT, (x1, x2)))


def bitwise_xor(x1: Operand, x2: Operand, /) -> Array:
    """`x1 ^ x2`."""
    return Array(defer(ops.BITWISE_XOR, (x1, x2)))


def ceil(x: Array, /) -> Array:
    """Rounded up."""
    return Array(defer(ops.CEIL, (x,)))


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """`x`, held between the bounds that are given. NaN in any of them gives NaN."""
    x = clipped = as_array(x)
    limits = np.iinfo(x.dtype) if x.dtype.kind in "iu" else None
    # A Python integer beyond the dtype's range is no bound, where elsewhere it is an error.
    if min is not None and not (limits and isinstance(min, int) and min <= limits.min):
        clipped = maximum(clipped, min)
    if max is not None and not (limits and isinstance(max, int) and max >= limits.max):
        clipped = minimum(clipped, max)
    return x.copy() if clipped is x else clipped


def conj(x: Array, /) -> Array:
    """Complex conjugate."""
    return Array(defer(ops.CONJ, (x,)))


def copysign(x1: Operand, x2: Operand, /) -> Array:
    """The magnitude of `x1` with the sign of `x2`."""
    return Array(defer(ops.COPYSIGN, (x1, x2)))


def cos(x: Array, /) -> Array:
    """Cosine."""
    return Array(defer(ops.COS, (x,)))


def cosh(x: Array, /) -> Array:
    """Hyperbolic cosine."""
    return Array(defer(ops.COSH, (x,)))


def divide(x1: Operand, x2: Operand, /) -> Array:
    """`x1 / x2`. Integers give floats."""
    return Array(defer(ops.DIVIDE, (x1, x2)))


def equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 == x2`."""
    return Array(defer(ops.EQUAL, (x1, x2)))


def exp(x: Array, /) -> Array:
    """Exponential."""
    return Array(defer(ops.EXP, (x,)))


def expm1(x: Array, /) -> Array:
    """`exp(x) - 1`, accurate near zero."""
    return Array(defer(ops.EXPM1, (x,)))


def floor(x: Array, /) -> Array:
    """Rounded down."""
    return Array(defer(ops.FLOOR, (x,)))


def floor_divide(x1: Operand, x2: Operand, /) -> Array:
    """`x1 // x2`. An integer divided by zero gives 0."""
    return Array(defer(ops.FLOOR_DIVIDE, (x1, x2)))


def greater(x1: Operand, x2: Operand, /) -> Array:
    """`x1 > x2`."""
    return Array(defer(ops.GREATER, (x1, x2)))


def greater_equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 >= x2`."""
    return Array(defer(ops.GREATER_EQUAL, (x1, x2)))


def hypot(x1: Operand, x2: Operand, /) -> Array:
    """`sqrt(x1**2 + x2**2)`, without overflow on the way."""
    return Array(defer(ops.HYPOT, (x1, x2)))


def imag(x: Array, /) -> Array:
    """A view of the imaginary parts."""
    return as_array(x).imag


def isfinite(x: Array, /) -> Array:
    """True where neither infinite nor NaN."""
    return Array(defer(ops.ISFINITE, (x,)))


def isinf(x: Array, /) -> Array:
    """True where infinite."""
    return Array(defer(ops.ISINF, (x,)))


def isnan(x: Array, /) -> Array:
    """True where NaN."""
    return Array(defer(ops.ISNAN, (x,)))


def less(x1: Operand, x2: Operand, /) -> Array:
    """`x1 < x2`."""
    return Array(defer(ops.LESS, (x1, x2)))


def less_equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 <= x2`."""
    return Array(defer(ops.LESS_EQUAL, (x1, x2)))


def log(x: Array, /) -> Array:
    """Natural logarithm."""
    return Array(defer(ops.LOG, (x,)))


def log10(x: Array, /) -> Array:
    """Logarithm to base 10."""
    return Array(defer(ops.LOG10, (x,)))


def log1p(x: Array, /) -> Array:
    """`log(1 + x)`, accurate near zero."""
    return Array(defer(ops.LOG1P, (x,)))


def log2(x: Array, /) -> Array:
    """Logarithm to base 2."""
    return Array(defer(ops.LOG2, (x,)))


def logaddexp(x1: Operand, x2: Operand, /) -> Array:
    """`log(exp(x1) + exp(x2))`, without overflow on the way."""
    return Array(defer(ops.LOGADDEXP, (x1, x2)))


def logical_and(x1: Operand, x2: Operand, /) -> Array:
    """True where both are non-zero."""
    return Array(defer(ops.LOGICAL_AND, (x1, x2)))


def logical_not(x: Array, /) -> Array:
    """True where zero."""
    return Array(defer(ops.LOGICAL_NOT, (x,)))


def logical_or(x1: Operand, x2: Operand, /) -> Array:
    """True where either is non-zero."""
    return Array(defer(ops.LOGICAL_OR, (x1, x2)))


def logical_xor(x1: Operand, x2: Operand, /) -> Array:
    """True where just one is non-zero."""
    return Array(defer(ops.LOGICAL_XOR, (x1, x2)))


def maximum(x1: Operand, x2: Operand, /) -> Array:
    """The larger of each pair. NaN wins."""
    return Array(defer(ops.MAXIMUM, (x1, x2)))


def minimum(x1: Operand, x2: Operand, /) -> Array:
    """The smaller of each pair. NaN wins."""
    return Array(defer(ops.MINIMUM, (x1, x2)))


def multiply(x1: Operand, x2: Operand, /) -> Array:
    """`x1 * x2`."""
    return Array(defer(ops.MULTIPLY, (x1, x2)))


def negative(x: Array, /) -> Array:
    """`-x`."""
    return Array(defer(ops.NEGATIVE, (x,)))


def nextafter(x1: Operand, x2: Operand, /) -> Array:
    """The next float after `x1`, towards `x2`."""
    return Array(defer(ops.NEXTAFTER, (x1, x2)))


def not_equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 != x2`."""
    return Array(defer(ops.NOT_EQUAL, (x1, x2)))


def positive(x: Array, /) -> Array:
    """`+x`, a copy."""
    return Array(defer(ops.POSITIVE, (x,)))


def pow(x1: Operand, x2: Operand, /) -> Array:
    """`x1 ** x2`."""
    return Array(defer(*ops.power(x1, x2)))


def real(x: Array, /) -> Array:
    """A view of the real parts."""
    return as_array(x).real


def reciprocal(x: Array, /) -> Array:
    """`1 / x`, in the dtype of `x`."""
    return Array(defer(ops.RECIPROCAL, (x,)))


def remainder(x1: Operand, x2: Operand, /) -> Array:
    """`x1 % x2`, with the sign of `x2`. An integer modulo zero gives 0."""
    return Array(defer(ops.REMAINDER, (x1, x2)))


def round(x: Array, /) -> Array:
    """Rounded to the nearest whole number, halves to even."""
    return Array(defer(ops.ROUND, (x,)))


def sign(x: Array, /) -> Array:
    """-1, 0 or 1, and `x / abs(x)` for a complex number."""
    return Array(defer(ops.SIGN, (x,)))


def signbit(x: Array, /) -> Array:
    """True where the sign bit is set, as in -0.0."""
    return Array(defer(ops.SIGNBIT, (x,)))


def sin(x: Array, /) -> Array:
    """Sine."""
    return Array(defer(ops.SIN, (x,)))


def sinh(x: Array, /) -> Array:
    """Hyperbolic sine."""
    return Array(defer(ops.SINH, (x,)))


def sqrt(x: Array, /) -> Array:
    """Square root."""
    return Array(defer(ops.SQRT, (x,)))


def square(x: Array, /) -> Array:
    """`x * x`."""
    return Array(defer(ops.SQUARE, (x,)))


def subtract(x1: Operand, x2: Operand, /) -> Array:
    """`x1 - x2`."""
    return Array(defer(ops.SUBTRACT, (x1, x2)))


def tan(x: Array, /) -> Array:
    """Tangent."""
    return Array(defer(ops.TAN, (x,)))


def tanh(x: Array, /) -> Array:
    """Hyperbolic tangent."""
    return Array(defer(ops.TANH, (x,)))


def trunc(x: Array, /) -> Array:
    """Rounded towards zero."""
    return Array(defer(ops.TRUNC, (x,)))
