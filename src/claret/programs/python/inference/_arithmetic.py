"""The types of operations on scalars. NumPy's come from the array module's operations; Python's numbers are weak."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from claret.programs.python.common._tree import (
    INT,
    TRUTH,
    Apply,
    Constant,
    Convert,
    Expression,
    Number,
    Parameter,
)
from claret.programs.python.inference._values import Refusal
from claret.programs.scalars._operation import Kind, Step, promoted
from claret.programs.scalars._operations import BY_UFUNC
from claret.programs.types._dtypes import (
    BOOL,
    COMPLEX64,
    FLOAT16,
    FLOAT32,
    INT64,
    UINT64,
    DType,
    Precision,
    real_part,
)

COMPARISONS: dict[np.ufunc, Callable[..., Any]] = {
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
}
_BITWISE: dict[np.ufunc, Callable[..., Any]] = {
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
}
IN_PYTHON: dict[np.ufunc, Callable[..., Any]] = {
    **COMPARISONS,
    **_BITWISE,
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.power: operator.pow,
    np.left_shift: operator.lshift,
    np.right_shift: operator.rshift,
    np.negative: operator.neg,
    np.positive: operator.pos,
    np.invert: lambda value: ~int(value),
    np.absolute: abs,
    np.logical_not: operator.not_,
}
_LARGEST_FOLDED_EXPONENT = 1024
_LARGEST_MULTIPLIED_POWER = 4


class Arithmetic:
    def __init__(self, precision: Precision, real: DType) -> None:
        self.precision = precision
        self.float = Number(real, True)
        self.complex = Number(np.result_type(real, COMPLEX64), True)
        self._steps: dict[tuple[Any, ...], Step] = {}

    def constant(self, value: Any) -> Constant:
        if isinstance(value, np.generic):
            return Constant(self.number(value.dtype), value.item())
        if isinstance(value, int):
            return Constant(TRUTH if isinstance(value, bool) else INT, value)
        return Constant(self.float if isinstance(value, float) else self.complex, value)

    def number(self, dtype: DType) -> Number:
        """The type of a NumPy scalar, if the device can compute with it."""
        if dtype.kind not in "biufc" or dtype.char in "gG":
            raise Refusal(
                f"a kernel cannot compute with {dtype}: use booleans, integers, or floats of up to 64 bits"
            )
        if self.precision.default(dtype) != dtype:
            raise Refusal(
                f"{self.precision.device_name} lacks double precision: use {self.precision.default(dtype)}, "
                "or a Python number"
            )
        return Number(dtype)

    def convert(self, value: Expression, target: Number) -> Expression:
        source, dtype = value.type.dtype, target.dtype
        if source.kind == "c" and dtype.kind in "iuf":
            raise Refusal(f"a complex number cannot become {target}: take its .real, or abs()")
        if not isinstance(value, Constant) or (
            source.kind in "fc" and dtype.kind in "iu" and not value.type.weak
        ):
            return value if value.type == target else Convert(target, value)
        if target.weak and dtype.kind in "fc":
            return Constant(target, value.value * 1.0)
        try:
            with np.errstate(all="ignore"):
                return Constant(
                    target, np.array(value.value, dtype if value.type.weak else source).astype(dtype).item()
                )
        except (OverflowError, ValueError):
            if dtype == INT64:
                raise Refusal(
                    "Python's integers are 64 bits wide in a kernel: use np.uint64, or a float"
                ) from None
            raise Refusal(
                f"this number does not fit {dtype}: convert the other operand to a wider type"
            ) from None

    def apply(self, ufunc: np.ufunc, *operands: Expression) -> Expression:
        """As Python's operator does it: the result of weak operands is weak."""
        if (folded := self._fold(ufunc, operands)) is not None:
            return folded
        if ufunc is np.power and (power := self._easy_power(*operands)) is not None:
            return power
        step = self._step(ufunc, operands)
        assert step.output is not None
        converted = tuple(map(self.convert, operands, map(Number, step.inputs)))
        weak = all(operand.type.weak for operand in operands)
        return Apply(Number(step.output, weak), step.name, step.template, converted)

    def extreme(self, name: str, first: Expression, second: Expression) -> Expression:
        """Python's `min` or `max`, which keeps the first unless the second is beyond it."""
        common = self.common([first, second])
        if common.dtype.kind == "c":
            raise Refusal("complex numbers have no order: compare abs(z), or z.real")
        operands = self.convert(first, common), self.convert(second, common)
        if all(isinstance(operand, Constant) for operand in operands):
            return (min if name == "min" else max)(operands, key=operator.attrgetter("value"))
        if common.dtype == FLOAT16:  # C has only its bits.
            wide = (self.convert(operand, Number(FLOAT32)) for operand in operands)
            return self.convert(self.extreme(name, *wide), common)
        choice = "{1} < {0} ? {1} : {0}" if name == "min" else "{1} > {0} ? {1} : {0}"
        return Apply(common, name, name + "({0}, {1})" if common.dtype.kind in "iu" else choice, operands)

    def as_float(self, value: Expression) -> Expression:
        """A Python float or complex number. It keeps the precision of a wider operand."""
        dtype = value.type.dtype
        wide = np.result_type(dtype, self.float.dtype) if dtype.kind in "fc" else self.float.dtype
        return self.convert(value, Number(wide, True))

    def part(self, value: Expression, name: str) -> Expression:
        """`real` or `imag`."""
        if value.type.dtype.kind != "c":
            return value if name == "real" else self.convert(self.constant(0), value.type)
        result = Number(real_part(value.type.dtype), value.type.weak)
        return Apply(result, name, "{0}.x" if name == "real" else "{0}.y", (value,))

    def common(self, values: Sequence[Expression], may_wrap: bool = False) -> Number:
        """The type that holds any of them.

        A Python integer makes it wide enough, unless NumPy would have converted it too, as `may_wrap` says.
        """
        types = [value.type for value in values]
        if all(each.weak for each in types):
            floats = [each.dtype for each in types if each.dtype.kind in "fc"]
            return Number(np.result_type(*(floats or [each.dtype for each in types])), True)
        dtype = self.precision.default(promoted(tuple(map(_kind, types))))
        if all(each.dtype.kind in "biu" for each in types):
            misfits = [value for value in values if value.type == INT and not fits(value, dtype)]
            if dtype.kind == "f" or (dtype == UINT64 and any(isinstance(v, Constant) for v in misfits)):
                raise Refusal(
                    "no integer type holds both uint64 and signed values: convert one, as in np.int64(x)"
                )
            if dtype != UINT64 and any(isinstance(value, Constant) or not may_wrap for value in misfits):
                dtype = INT64
        return Number(dtype)

    def _step(self, ufunc: np.ufunc, operands: Sequence[Expression]) -> Step:
        if ufunc not in BY_UFUNC:
            raise Refusal(f"np.{ufunc.__name__} is not supported in a kernel: write it with operators")
        types = [operand.type for operand in operands]
        if ufunc in COMPARISONS:
            return self._new_step(ufunc, operands, types)
        key = ufunc, *types
        return self._steps.get(key) or self._steps.setdefault(key, self._new_step(ufunc, operands, types))

    def _new_step(self, ufunc: np.ufunc, operands: Sequence[Expression], types: list[Number]) -> Step:
        kinds = tuple(map(_kind, types))
        if all(each.weak for each in types):
            dtype = self.common(operands).dtype
            kinds = (INT64 if dtype == BOOL and ufunc not in _BITWISE else dtype,) * len(types)
        elif ufunc in COMPARISONS and all(each.dtype.kind in "biu" for each in types):
            # Integers compare exactly, whatever their range.
            other = next(each.dtype for each in types if not each.weak)
            kinds = tuple(INT64 if v.type == INT and not fits(v, other) else _kind(v.type) for v in operands)
        try:
            step = BY_UFUNC[ufunc].step(kinds, self.precision)
            if all(each in (INT, TRUTH) for each in types) and step.inputs[0].kind == "f":
                step = BY_UFUNC[ufunc].step((self.float.dtype,) * len(types), self.precision)
        except TypeError:
            names = " and ".join(map(str, types))
            raise Refusal(
                f"{ufunc.__name__} is not defined for {names}: convert with int() or float()"
            ) from None
        return step

    def _fold(self, ufunc: np.ufunc, operands: Sequence[Any]) -> Constant | None:
        if ufunc not in IN_PYTHON or not all(isinstance(operand, Constant) for operand in operands):
            return None
        values = [each.value if each.type.weak else each.type.dtype.type(each.value) for each in operands]
        if ufunc in (np.power, np.left_shift) and abs(values[1]) > _LARGEST_FOLDED_EXPONENT:
            return None
        with contextlib.suppress(ArithmeticError, TypeError, ValueError, Refusal), np.errstate(all="ignore"):
            return self.constant((IN_PYTHON[ufunc] if all(v.type.weak for v in operands) else ufunc)(*values))
        return None

    def _easy_power(self, base: Expression, exponent: Expression) -> Expression | None:
        """Multiplications and a square root are many times quicker than `pow`, and as accurate."""
        if not isinstance(exponent, Constant) or not exponent.type.weak or exponent.type.dtype.kind == "c":
            return None
        power = exponent.value
        if exponent.type == INT and power < 0 and base.type.dtype.kind in "biu":
            if not base.type.weak:
                raise Refusal("a NumPy integer cannot be raised to a negative power: use a float exponent")
            return self.apply(np.power, self.as_float(base), exponent)
        result = Number(self._step(np.power, (base, exponent)).inputs[0], base.type.weak)
        if power == 2:
            return self.apply(np.square, self.convert(base, result))
        if result.dtype.char not in "fd" or not 0 < abs(power) <= _LARGEST_MULTIPLIED_POWER or 2 * power % 1:
            return None
        base = self.convert(base, result)
        if power < 0:
            base = Apply(result, "power", "rsqrt({0})" if power % 1 else "1 / {0}", (base,))
            factors = ["{0}"] * int(-2 * power if power % 1 else -power)
        else:
            factors = ["{0}"] * int(power) + ["sqrt({0})"] * bool(power % 1)
        return base if factors == ["{0}"] else Apply(result, "power", " * ".join(factors), (base,))


def _kind(number: Number) -> Kind:
    return {"i": int, "f": float, "c": complex}.get(number.dtype.kind, BOOL) if number.weak else number.dtype


def fits(value: Expression, dtype: DType) -> bool:
    """Whether a Python integer is known to be within the range of an integer dtype."""
    limits = (
        (value.value,)
        if isinstance(value, Constant)
        else value.limits
        if isinstance(value, Parameter)
        else None
    )
    if limits is None or dtype.kind not in "iu":
        return dtype == INT64
    return bool(np.iinfo(dtype).min <= limits[0] and limits[-1] <= np.iinfo(dtype).max)
