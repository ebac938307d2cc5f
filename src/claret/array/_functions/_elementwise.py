"""NumPy's ufuncs, under its names and the standard's. Each defers a step, and launches no kernel by itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine._deferring import defer
from claret.array._functions._conversion import applied
from claret.array._functions._ufunc import Binary, Unary, ufunc
from claret.programs.scalars import _operations as ops
from claret.programs.scalars._operation import Operation


def _power(x1: Any, x2: Any) -> Array:
    return applied(*ops.power(x1, x2))


def _parts(*operations: Operation) -> Callable[..., tuple[Array, ...]]:
    return lambda *operands: tuple(Array(defer(operation, operands)) for operation in operations)


abs = absolute = Unary(np.absolute, "Absolute value. That of a complex number is real.")
acos = arccos = Unary(np.arccos, "Inverse cosine.")
acosh = arccosh = Unary(np.arccosh, "Inverse hyperbolic cosine.")
add = Binary(np.add, "`x1 + x2`. Integers wrap around.")
asin = arcsin = Unary(np.arcsin, "Inverse sine.")
asinh = arcsinh = Unary(np.arcsinh, "Inverse hyperbolic sine.")
atan = arctan = Unary(np.arctan, "Inverse tangent.")
atan2 = arctan2 = Binary(np.arctan2, "The angle of the point `(x2, x1)`.")
atanh = arctanh = Unary(np.arctanh, "Inverse hyperbolic tangent.")
bitwise_and = Binary(np.bitwise_and, "`x1 & x2`.")
bitwise_count = Unary(np.bitwise_count, "How many bits of the absolute value are set.")
bitwise_invert = invert = bitwise_not = Unary(np.invert, "Each bit flipped.")
bitwise_left_shift = left_shift = Binary(np.left_shift, "`x1 << x2`.")
bitwise_or = Binary(np.bitwise_or, "`x1 | x2`.")
bitwise_right_shift = right_shift = Binary(np.right_shift, "`x1 >> x2`.")
bitwise_xor = Binary(np.bitwise_xor, "`x1 ^ x2`.")
cbrt = Unary(np.cbrt, "Cube root.")
ceil = Unary(np.ceil, "Rounded up.")
conj = conjugate = Unary(np.conjugate, "Complex conjugate.")
copysign = Binary(np.copysign, "The magnitude of `x1` with the sign of `x2`.")
cos = Unary(np.cos, "Cosine.")
cosh = Unary(np.cosh, "Hyperbolic cosine.")
deg2rad = Unary(np.deg2rad, "Degrees as radians.")
degrees = Unary(np.degrees, "Radians as degrees.")
divide = true_divide = Binary(np.divide, "`x1 / x2`. Integers give floats.")
divmod = ufunc(np.divmod, "`x1 // x2` and `x1 % x2`.", _parts(ops.FLOOR_DIVIDE, ops.REMAINDER))
equal = Binary(np.equal, "`x1 == x2`.")
exp = Unary(np.exp, "Exponential.")
exp2 = Unary(np.exp2, "`2 ** x`.")
expm1 = Unary(np.expm1, "`exp(x) - 1`, accurate near zero.")
fabs = Unary(np.fabs, "Absolute value, as a float.")
float_power = Binary(np.float_power, "`x1 ** x2`, in the widest floats.")
floor = Unary(np.floor, "Rounded down.")
floor_divide = Binary(np.floor_divide, "`x1 // x2`. An integer divided by zero gives 0.")
fmax = Binary(np.fmax, "The larger of each pair. NaN loses.")
fmin = Binary(np.fmin, "The smaller of each pair. NaN loses.")
fmod = Binary(np.fmod, "The remainder with the sign of `x1`.")
frexp = ufunc(np.frexp, "The mantissa, and the exponent of 2.", _parts(ops.MANTISSA, ops.EXPONENT))
gcd = Binary(np.gcd, "Greatest common divisor.")
greater = Binary(np.greater, "`x1 > x2`.")
greater_equal = Binary(np.greater_equal, "`x1 >= x2`.")
heaviside = Binary(np.heaviside, "0 below zero, `x2` at zero, and 1 above.")
hypot = Binary(np.hypot, "`sqrt(x1**2 + x2**2)`, without overflow on the way.")
isfinite = Unary(np.isfinite, "True where neither infinite nor NaN.")
isinf = Unary(np.isinf, "True where infinite.")
isnan = Unary(np.isnan, "True where NaN.")
lcm = Binary(np.lcm, "Least common multiple.")
ldexp = Binary(np.ldexp, "`x1 * 2 ** x2`.")
less = Binary(np.less, "`x1 < x2`.")
less_equal = Binary(np.less_equal, "`x1 <= x2`.")
log = Unary(np.log, "Natural logarithm.")
log10 = Unary(np.log10, "Logarithm to base 10.")
log1p = Unary(np.log1p, "`log(1 + x)`, accurate near zero.")
log2 = Unary(np.log2, "Logarithm to base 2.")
logaddexp = Binary(np.logaddexp, "`log(exp(x1) + exp(x2))`, without overflow on the way.")
logaddexp2 = Binary(np.logaddexp2, "`log2(2**x1 + 2**x2)`, without overflow on the way.")
logical_and = Binary(np.logical_and, "True where both are non-zero.")
logical_not = Unary(np.logical_not, "True where zero.")
logical_or = Binary(np.logical_or, "True where either is non-zero.")
logical_xor = Binary(np.logical_xor, "True where just one is non-zero.")
maximum = Binary(np.maximum, "The larger of each pair. NaN wins.")
minimum = Binary(np.minimum, "The smaller of each pair. NaN wins.")
modf = ufunc(np.modf, "The fraction, and the whole part.", _parts(ops.FRACTION, ops.WHOLE_PART))
multiply = Binary(np.multiply, "`x1 * x2`.")
negative = Unary(np.negative, "`-x`.")
nextafter = Binary(np.nextafter, "The next float after `x1`, towards `x2`.")
not_equal = Binary(np.not_equal, "`x1 != x2`.")
positive = Unary(np.positive, "`+x`, a copy.")
pow = power = Binary(np.power, "`x1 ** x2`.", _power)
rad2deg = Unary(np.rad2deg, "Radians as degrees.")
radians = Unary(np.radians, "Degrees as radians.")
reciprocal = Unary(np.reciprocal, "`1 / x`, in the dtype of `x`.")
remainder = mod = Binary(np.remainder, "`x1 % x2`, with the sign of `x2`. An integer modulo zero gives 0.")
rint = Unary(np.rint, "The nearest whole number, halves to even.")
sign = Unary(np.sign, "-1, 0 or 1, and `x / abs(x)` for a complex number.")
signbit = Unary(np.signbit, "True where the sign bit is set, as in -0.0.")
sin = Unary(np.sin, "Sine.")
sinh = Unary(np.sinh, "Hyperbolic sine.")
spacing = Unary(np.spacing, "The distance to the next float away from zero.")
sqrt = Unary(np.sqrt, "Square root.")
square = Unary(np.square, "`x * x`.")
subtract = Binary(np.subtract, "`x1 - x2`.")
tan = Unary(np.tan, "Tangent.")
tanh = Unary(np.tanh, "Hyperbolic tangent.")
trunc = Unary(np.trunc, "Rounded towards zero.")
