"""The built-in element-wise operations. NumPy's ufuncs say which dtypes each takes and gives."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from claret.programs.scalars._operation import Kind, Operation, Step, Typing, promoted
from claret.programs.types._dtypes import BOOL, FLOAT32, INT64, UINT64, DType, Precision, c_type, real_part

BY_UFUNC: dict[np.ufunc, Operation] = {}
_DOUBLE_BITS = np.dtype([("value", np.float64)])
"""Takes a Python float to a device without fp64, unrounded."""


def _typing_of(ufunc: np.ufunc) -> Typing:
    def resolve(kinds: tuple[Kind, ...]) -> tuple[Any, ...]:
        try:
            return ufunc.resolve_dtypes((*kinds, *[None] * ufunc.nout))
        except TypeError:
            names = " and ".join(getattr(kind, "__name__", None) or str(kind) for kind in kinds)
            raise TypeError(f"{ufunc.__name__} is not defined for {names}") from None

    return resolve


def _like(ufunc: np.ufunc, *, costly: bool = False, **templates: str) -> Operation:
    BY_UFUNC[ufunc] = Operation(ufunc.__name__, _typing_of(ufunc), templates, costly=costly)
    return BY_UFUNC[ufunc]


def _mathematical(ufunc: np.ufunc, function: str, complex_template: str | None = None) -> Operation:
    """A function that OpenCL C has for real numbers."""
    return _like(
        ufunc, costly=True, f=function + "({0})", c=complex_template or f"complex_{function}_T({{0}})"
    )


def _turned(function: str) -> str:
    """-i f(iz), which leads from the hyperbolic functions to the circular ones."""
    return f"-complex_times_i_T(complex_{function}_T(complex_times_i_T({{0}})))"


class _Comparison(Operation):
    """Exact for any two integers, whatever their types, and for an integer and a float without fp64."""

    def __init__(self, ufunc: np.ufunc, symbol: str, complex_template: str) -> None:
        templates = {"biuf": f"{{0}} {symbol} {{1}}", "c": complex_template}
        super().__init__(ufunc.__name__, self._choose, templates)
        self._resolve = _typing_of(ufunc)
        self._symbol = symbol
        BY_UFUNC[ufunc] = self

    def _choose(self, kinds: tuple[Kind, ...]) -> tuple[Any, ...]:
        if int in (kind for kind in kinds if isinstance(kind, type)):
            kinds = (promoted(kinds),) * 2
        return self._resolve(kinds)

    def step(self, kinds: tuple[Kind, ...], precision: Precision) -> Step:
        letters = "".join(getattr(kind, "kind", "f" if kind is float else "?") for kind in kinds)
        step = super().step(kinds, precision)
        if precision.has_fp64 or letters not in ("if", "uf", "bf", "fi", "fu", "fb"):
            return step
        # NumPy compares these in float64. Rounding both to float32 would make neighbours equal.
        place = letters.index("f")
        whole = UINT64 if letters[1 - place] == "u" else INT64
        name, real, member = (
            ("double", _DOUBLE_BITS, ".words[0]") if kinds[place] is float else ("single", FLOAT32, "")
        )
        order = f"compare_{name}_{c_type(whole)}({{{1 - place}}}, {{{place}}}{member})"
        template = f"{order} {self._symbol} 0" if place else f"0 {self._symbol} {order}"
        inputs = (whole, real) if place else (real, whole)
        return self._steps.setdefault(inputs, Step(self.name, template, inputs, BOOL))

    def _make_step(self, inputs: tuple[DType, ...], output: DType, precision: Precision) -> Step:
        if inputs[0] == inputs[1]:
            return super()._make_step(inputs, output, precision)
        signed, negative = (
            ("{0}", f"0 {self._symbol} 1") if inputs[0].kind == "i" else ("{1}", f"1 {self._symbol} 0")
        )
        template = f"{signed} < 0 ? {negative} : (ulong){{0}} {self._symbol} (ulong){{1}}"
        return Step(self.name, template, inputs, output)

    def on_overflow(self, operands: tuple[Any, ...]) -> tuple[Any, ...] | None:
        # An integer beyond a dtype's range compares with all of it as an infinity does.
        return tuple(
            np.float32(math.inf if x > 0 else -math.inf) if isinstance(x, int) else x for x in operands
        )


def _same(kinds: tuple[Kind, ...]) -> tuple[DType, ...]:
    return (promoted(kinds),) * (len(kinds) + 1)


def _to_real(kinds: tuple[Kind, ...]) -> tuple[DType, ...]:
    return promoted(kinds), real_part(promoted(kinds))


def _booleans(kinds: tuple[Kind, ...]) -> tuple[DType, ...]:
    if any(getattr(kind, "kind", None) == "V" for kind in kinds):
        raise TypeError("records have no truth value")
    return (BOOL,) * (len(kinds) + 1)


def _logical(ufunc: np.ufunc, template: str) -> Operation:
    BY_UFUNC[ufunc] = Operation(ufunc.__name__, _booleans, {"b": template})
    return BY_UFUNC[ufunc]


def _extreme(ufunc: np.ufunc, symbol: str, complex_keeps_first: str) -> Operation:
    return _like(
        ufunc,
        biu=f"{{0}} {symbol} {{1}} ? {{0}} : {{1}}",
        f=f"{{0}} {symbol} {{1}} || {{0}} != {{0}} ? {{0}} : {{1}}",
        c=f"complex_isnan_T({{0}}) || (!complex_isnan_T({{1}}) && {complex_keeps_first}) ? {{0}} : {{1}}",
    )


def _unless_nan(complex_takes_second: str) -> str:
    return f"!complex_isnan_T({{1}}) && (complex_isnan_T({{0}}) || {complex_takes_second}) ? {{1}} : {{0}}"


def _result_of(ufunc: np.ufunc, number: int, template: str) -> Operation:
    """One result of a function of one float that has two."""

    def typing(kinds: tuple[Kind, ...]) -> tuple[Any, ...]:
        operand, *results = _typing_of(ufunc)(kinds)
        return operand, results[number]

    return Operation(ufunc.__name__, typing, {"f": template})


def _rounding(ufunc: np.ufunc) -> Operation:
    return _like(ufunc, biu="{0}", fc=ufunc.__name__ + "({0})")


ADD = _like(np.add, b="{0} | {1}", iu="(WORD){0} + (WORD){1}", fc="{0} + {1}")
SUBTRACT = _like(np.subtract, iu="(WORD){0} - (WORD){1}", fc="{0} - {1}")
MULTIPLY = _like(
    np.multiply, b="{0} & {1}", iu="(WORD){0} * (WORD){1}", f="{0} * {1}", c="complex_multiply_T({0}, {1})"
)
DIVIDE = _like(np.divide, f="{0} / {1}", c="complex_divide_T({0}, {1})")
FLOOR_DIVIDE = _like(
    np.floor_divide,
    costly=True,
    i="signed_floor_divide_T({0}, {1})",
    u="{1} ? {0} / max({1}, (T)1) : 0",
    f="real_floor_divide_T({0}, {1})",
)
REMAINDER = _like(
    np.remainder,
    costly=True,
    i="signed_remainder_T({0}, {1})",
    u="{0} % max({1}, (T)1)",
    f="real_remainder_T({0}, {1})",
)
POW = _like(
    np.power, costly=True, iu="integer_pow_T({0}, {1})", f="pow({0}, {1})", c="complex_pow_T({0}, {1})"
)
SQUARE = _like(np.square, iu="(WORD){0} * (WORD){0}", f="{0} * {0}", c="complex_multiply_T({0}, {0})")
RECIPROCAL = _like(
    np.reciprocal,
    i="{0} == 1 || {0} == -1 ? {0} : 0",
    u="{0} == 1",
    f="1 / {0}",
    c="complex_divide_T((T2)(1, 0), {0})",
)
NEGATIVE = _like(np.negative, iu="-(WORD){0}", fc="-{0}")
POSITIVE = _like(np.positive, iufc="{0}")
ABS = _like(np.absolute, bu="{0}", i="abs({0})", f="fabs({0})", c="real_length_T({0}.x, {0}.y)")
SIGN = _like(
    np.sign, iu="({0} > 0) - ({0} < 0)", f="{0} != {0} ? {0} : ({0} > 0) - ({0} < 0)", c="complex_sign_T({0})"
)
CONJ = _like(np.conjugate, iuf="{0}", c="(T2)({0}.x, -{0}.y)")
SQUARED_ABS = Operation("square", _to_real, {"f": "{0} * {0}", "c": "{0}.x * {0}.x + {0}.y * {0}.y"})

MAXIMUM = _extreme(np.maximum, ">", "complex_less_T({1}, {0})")
MINIMUM = _extreme(np.minimum, "<", "complex_less_T({0}, {1})")
WHERE = Operation("where", lambda kinds: (BOOL, *_same(kinds[1:])), {"biufcV": "{0} ? {1} : {2}"})

EQUAL = _Comparison(np.equal, "==", "complex_equal_T({0}, {1})")
NOT_EQUAL = _Comparison(np.not_equal, "!=", "!complex_equal_T({0}, {1})")
LESS = _Comparison(np.less, "<", "complex_less_T({0}, {1})")
LESS_EQUAL = _Comparison(np.less_equal, "<=", "complex_less_T({0}, {1}) || complex_equal_T({0}, {1})")
GREATER = _Comparison(np.greater, ">", "complex_less_T({1}, {0})")
GREATER_EQUAL = _Comparison(np.greater_equal, ">=", "complex_less_T({1}, {0}) || complex_equal_T({0}, {1})")

LOGICAL_AND = _logical(np.logical_and, "{0} & {1}")
LOGICAL_OR = _logical(np.logical_or, "{0} | {1}")
LOGICAL_XOR = _logical(np.logical_xor, "{0} ^ {1}")
LOGICAL_NOT = _logical(np.logical_not, "!{0}")
BITWISE_AND = _like(np.bitwise_and, biu="{0} & {1}")
BITWISE_OR = _like(np.bitwise_or, biu="{0} | {1}")
BITWISE_XOR = _like(np.bitwise_xor, biu="{0} ^ {1}")
INVERT = _like(np.invert, b="!{0}", iu="~{0}")
# OpenCL C takes a shift modulo the width. NumPy shifts everything out.
LEFT_SHIFT = _like(np.left_shift, iu="(WORD){1} < BITS ? (WORD){0} << {1} : 0")
RIGHT_SHIFT = _like(np.right_shift, iu="(WORD){1} < BITS ? {0} >> {1} : -({0} < 0)")

ISNAN = _like(np.isnan, biu="0", f="isnan({0}) != 0", c="complex_isnan_T({0})")
ISINF = _like(np.isinf, biu="0", f="isinf({0}) != 0", c="isinf({0}.x) || isinf({0}.y)")
ISFINITE = _like(np.isfinite, biu="1", f="isfinite({0}) != 0", c="isfinite({0}.x) && isfinite({0}.y)")
SIGNBIT = _like(np.signbit, f="signbit({0}) != 0")
COPYSIGN = _like(np.copysign, f="copysign({0}, {1})")
NEXTAFTER = _like(
    np.nextafter, f="{0} == {1} ? {1} : nextafter({0}, {1})", e="half_nextafter_ushort({0}, {1})"
)
CEIL, FLOOR, TRUNC, _RINT = map(_rounding, (np.ceil, np.floor, np.trunc, np.rint))
ROUND = Operation("round", _same, {"biu": "{0}", "fc": "rint({0})"})

SQRT = _mathematical(np.sqrt, "sqrt")
EXP = _mathematical(np.exp, "exp")
EXPM1 = _mathematical(np.expm1, "expm1")
LOG = _mathematical(np.log, "log")
LOG1P = _mathematical(np.log1p, "log1p")
LOG2 = _mathematical(np.log2, "log2", "complex_log_T({0}) / LN2")
LOG10 = _mathematical(np.log10, "log10", "complex_log_T({0}) / LN10")
SIN = _mathematical(np.sin, "sin", _turned("sinh"))
COS = _mathematical(np.cos, "cos", "complex_cosh_T(complex_times_i_T({0}))")
TAN = _mathematical(np.tan, "tan", _turned("tanh"))
ASIN = _mathematical(np.arcsin, "asin")
ACOS = _mathematical(np.arccos, "acos")
ATAN = _mathematical(np.arctan, "atan", _turned("atanh"))
SINH = _mathematical(np.sinh, "sinh")
COSH = _mathematical(np.cosh, "cosh")
TANH = _mathematical(np.tanh, "tanh")
ASINH = _mathematical(np.arcsinh, "asinh", _turned("asin"))
ACOSH = _mathematical(np.arccosh, "acosh")
ATANH = _mathematical(np.arctanh, "atanh")
ATAN2 = _like(np.arctan2, costly=True, f="atan2({0}, {1})")
HYPOT = _like(np.hypot, costly=True, f="hypot({0}, {1})")
LOGADDEXP = _like(np.logaddexp, costly=True, f="real_logaddexp_T({0}, {1})")
FRACTION = _result_of(np.modf, 0, "copysign(isinf({0}) ? 0 : {0} - trunc({0}), {0})")
WHOLE_PART = _result_of(np.modf, 1, "trunc({0})")
MANTISSA = _result_of(np.frexp, 0, "ldexp({0}, -real_exponent_T({0}))")
EXPONENT = _result_of(np.frexp, 1, "real_exponent_T({0})")

# These are only reached through BY_UFUNC.
_like(np.fabs, f="fabs({0})")
_like(np.cbrt, costly=True, f="cbrt({0})")
_like(np.exp2, costly=True, f="exp2({0})", c="complex_exp_T({0} * LN2)")
_like(np.fmax, biu="max({0}, {1})", f="fmax({0}, {1})", c=_unless_nan("complex_less_T({0}, {1})"))
_like(np.fmin, biu="min({0}, {1})", f="fmin({0}, {1})", c=_unless_nan("complex_less_T({1}, {0})"))
_like(np.float_power, costly=True, f="pow({0}, {1})", c="complex_pow_T({0}, {1})")
_like(np.logaddexp2, costly=True, f="real_logaddexp2_T({0}, {1})")
_like(np.gcd, costly=True, iu="integer_gcd_T({0}, {1})")
_like(np.lcm, costly=True, iu="integer_lcm_T({0}, {1})")
_like(np.bitwise_count, iu="popcount(abs({0}))")
_like(np.ldexp, i="ldexp({0}, (int)clamp((long){1}, -9999L, 9999L))")
_like(
    np.spacing,
    f="isinf({0}) ? NAN : nextafter({0}, (T)({0} < 0 ? -INFINITY : INFINITY)) - {0}",
    e="half_spacing_ushort({0})",
)
_like(np.fmod, costly=True, i="signed_fmod_T({0}, {1})", u="{0} % max({1}, (T)1)", f="fmod({0}, {1})")
_like(np.heaviside, f="{0} != {0} ? {0} : {0} == 0 ? {1} : {0} > 0")
BY_UFUNC[np.radians] = _like(np.deg2rad, f="{0} * (PI / 180)")
BY_UFUNC[np.degrees] = _like(np.rad2deg, f="{0} * (180 / PI)")

_EASY_POWERS = {-1: RECIPROCAL, 0.5: SQRT, 1: POSITIVE, 2: SQUARE}
_LARGEST_MULTIPLIED_POWER = 8


@functools.cache
def _multiplied_power(exponent: float) -> Operation:
    """For a small whole number, or one and a half."""

    def repeated(product: str, count: int) -> str:
        if count == 1:
            return "{0}"
        half = repeated(product, count // 2)
        squared = product.replace("A", half).replace("B", half)
        return product.replace("A", squared).replace("B", "{0}") if count % 2 else squared

    count = int(abs(exponent))
    real = repeated("(A * B)", count) if count else "(T)1"
    if exponent % 1:
        real = f"({{0}} == -INFINITY ? INFINITY : fabs({real}) * sqrt({{0}} + 0))"
    templates = {"f": f"1 / {real}" if exponent < 0 else real}
    if exponent > 0 and not exponent % 1:
        templates |= {
            "iu": repeated("((WORD)A * (WORD)B)", count),
            "c": repeated("complex_multiply_T(A, B)", count),
        }
    return Operation("power", _same, templates, costly=bool(exponent % 1))


def power(base: Any, exponent: Any) -> tuple[Operation, tuple[Any, ...]]:
    """The operation and operands for `base ** exponent`."""
    is_on_device = hasattr(base, "dtype") and not isinstance(base, np.generic | np.ndarray)
    is_negative = isinstance(exponent, int | np.signedinteger) and exponent < 0
    if is_negative and (base if is_on_device else np.asarray(base)).dtype.kind in "biu":
        raise ValueError("an integer cannot be raised to a negative integer power: use a float exponent")
    if is_on_device:
        kind = base.dtype.kind
        keeps_dtype = kind in "fc" if type(exponent) is float else kind in "iufc" and type(exponent) is int
        if keeps_dtype and exponent in _EASY_POWERS:
            return _EASY_POWERS[exponent], (base,)
        is_small = keeps_dtype and 0 < abs(exponent) <= _LARGEST_MULTIPLIED_POWER and not exponent % 0.5
        # Half precision would round after each step, and overflow early.
        if is_small and (base.dtype.char in "fd" or (kind != "f" and exponent > 0 and not exponent % 1)):
            return _multiplied_power(exponent), (base,)
    return POW, (base, exponent)
