"""The functions that a kernel can call: Python's built-ins, `math`, `cmath`, NumPy's and our own."""

from __future__ import annotations

import builtins
import cmath
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.programs.python.common import _language
from claret.programs.python.common._tree import (
    INT,
    Apply,
    Clear,
    Constant,
    Expression,
    Memory,
    Number,
    Parameter,
    origins_of,
)
from claret.programs.python.inference._arithmetic import COMPARISONS, IN_PYTHON
from claret.programs.python.inference._builder import NeedsConstants
from claret.programs.python.inference._expressions import Expressions
from claret.programs.python.inference._values import (
    Fields,
    Range,
    Refusal,
    Series,
    Static,
    Value,
    describe,
    whole,
)
from claret.programs.types._dtypes import COMPLEX64, INT32, as_dtype, c_type

Translator = Callable[..., Value]
"""Takes the builder, and then the arguments of the call."""

_UFUNC_NAMES = {
    name: f"arc{name[1:]}" for name in ("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh")
}
_UFUNC_NAMES["pow"] = "power"
_LIKE_NUMPY = """sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan sinh cosh tanh asin acos atan atan2 asinh acosh
    atanh pow fabs fmod copysign nextafter degrees radians isnan isinf isfinite"""
_LIKE_OPENCL = {"erf": 1, "erfc": 1, "gamma": 1, "lgamma": 1, "remainder": 2, "fma": 3}


def translator_for(function: Any) -> Translator | None:
    if str(getattr(function, "__module__", "")).startswith(
        "claret.array"
    ):  # As after `import claret.array as np`.
        function = getattr(np, getattr(function, "__name__", ""), None)
    if isinstance(function, np.ufunc):
        return functools.partial(_ufunc, function)
    if isinstance(function, type) and issubclass(function, np.generic):
        return lambda b, x=None, /: b.convert(
            b.scalar(x or b.constant(0)), b.arithmetic.number(np.dtype(function))
        )
    if isinstance(function, type) and issubclass(function, tuple) and hasattr(function, "_fields"):
        return functools.partial(_named_tuple, function)
    return _table().get(function)


@functools.cache
def _table() -> dict[Any, Translator]:
    table: dict[Any, Translator] = {
        abs: lambda b, x, /: b.apply(np.absolute, b.scalar(x)),
        bool: lambda b, x, /: b.truth(x),
        int: lambda b, x, /: b.convert(b.scalar(x), INT),
        float: lambda b, x, /: _real(b, x),
        complex: _complex,
        round: _round,
        pow: lambda b, base, exp: b.operate(np.power, b.scalar(base), b.scalar(exp)),
        divmod: _divmod,
        tuple: lambda b, items, /: b.items(items),
        len: lambda b, x, /: b.series(x).length,
        range: _range,
        enumerate: _enumerate,
        zip: _zip,
        reversed: _reversed,
        sum: lambda b, items, /, start=None: _total(b, np.add, items, start or b.constant(0)),
        math.prod: lambda b, items, /, *, start=None: _total(b, np.multiply, items, start or b.constant(1)),
        any: lambda b, items, /: _total(
            b, np.bitwise_or, tuple(map(b.truth, b.items(items))), b.constant(False)
        ),
        all: lambda b, items, /: _total(
            b, np.bitwise_and, tuple(map(b.truth, b.items(items))), b.constant(True)
        ),
        math.hypot: lambda b, first, /, *others: _hypot(b, first, *others),
        math.ldexp: _ldexp,
        math.frexp: _frexp,
        cmath.phase: lambda b, z, /: _phase(b, b.arithmetic.as_float(b.scalar(z))),
        np.angle: lambda b, z, /: _strong(b, _phase(b, b.scalar(z))),
        np.real: lambda b, z, /: b.arithmetic.part(b.scalar(z), "real"),
        np.imag: lambda b, z, /: b.arithmetic.part(b.scalar(z), "imag"),
        np.where: lambda b, test, x, y, /: _strong(b, b.select(b.truth(test), b.scalar(x), b.scalar(y))),
        np.clip: lambda b, x, low, high, /: _ufunc(np.minimum, b, _ufunc(np.maximum, b, x, low), high),
        np.round: lambda b, x, /, decimals=None: _round(b, x, decimals or b.constant(0)),
        _language.scratch: _scratch,
    }
    for function in ord, np.finfo, np.iinfo:
        table[function] = functools.partial(_on_host, function)
    for ufunc, function in IN_PYTHON.items():
        if getattr(operator, function.__name__, None) is function and ufunc.nin == 2:
            table[function] = functools.partial(_operator, ufunc)
    for name in ("min", "max"):
        table[getattr(builtins, name)] = functools.partial(_extreme, name)
    for name in ("add", "min", "max", "exchange"):
        table[getattr(_language.atomic, name)] = functools.partial(_atomic, name)
    for name in ("floor", "ceil", "trunc"):
        table[getattr(math, name)] = functools.partial(_to_integer, getattr(np, name))
    for module, convert in ((math, _real), (cmath, _complex)):
        table[module.log] = functools.partial(_log, convert)
        for name in filter(functools.partial(hasattr, module), _LIKE_NUMPY.split()):
            ufunc = getattr(np, _UFUNC_NAMES.get(name, name))
            table[getattr(module, name)] = functools.partial(_mathematical, ufunc, convert)
    for name in filter(functools.partial(hasattr, math), _LIKE_OPENCL):
        table[getattr(math, name)] = functools.partial(_from_opencl, name)
    return table


def _check_count(name: str, count: int, values: tuple[Value, ...]) -> None:
    if len(values) != count:
        raise Refusal(
            f"{name} takes {count} {'number' if count == 1 else 'numbers'} in a kernel, not {len(values)}"
        )


def _on_host(function: Callable[[Any], Any], b: Expressions, x: Value, /) -> Value:
    if not isinstance(x, Static):
        raise Refusal(f"{function.__name__} cannot take {describe(x)} in a kernel: call it before the loop")
    try:
        result = function(x.value)
    except (TypeError, ValueError) as error:
        raise Refusal(str(error)) from None
    return b.constant(result) if isinstance(result, int) else Static(result)


def _named_tuple(kind: Any, b: Expressions, /, *values: Value, **named: Value) -> Fields:
    try:
        items = kind(*values, **named)
    except TypeError as error:
        raise Refusal(str(error)) from None
    defaults = [item for item in items if all(item is not given for given in (*values, *named.values()))]
    if not all(isinstance(item, int | float | complex) for item in defaults):
        raise Refusal(f"only numbers can be defaults of {kind.__name__} in a kernel: give each field")
    return Fields(kind._fields, tuple(b.constant(v) if v in defaults else v for v in items), True)


def _operator(ufunc: np.ufunc, b: Expressions, x: Value, y: Value, /) -> Expression:
    return (b.apply if ufunc in COMPARISONS else b.operate)(ufunc, b.scalar(x), b.scalar(y))


def _strong(b: Expressions, value: Expression) -> Expression:
    return b.convert(value, Number(value.type.dtype))


def _ufunc(ufunc: np.ufunc, b: Expressions, *values: Value) -> Value:
    _check_count(ufunc.__name__, ufunc.nin, values)
    if ufunc is np.divmod:
        return tuple(_ufunc(each, b, *b.freeze(values)) for each in (np.floor_divide, np.remainder))
    return _strong(b, b.apply(ufunc, *map(b.scalar, values)))


def _mathematical(ufunc: np.ufunc, convert: Translator, b: Expressions, *values: Value) -> Expression:
    _check_count(ufunc.__name__, ufunc.nin, values)
    return b.apply(ufunc, *(convert(b, value) for value in values))


def _from_opencl(name: str, b: Expressions, *values: Value) -> Expression:
    _check_count(name, _LIKE_OPENCL[name], values)
    operands = [_real(b, value) for value in values]
    common = b.arithmetic.common(operands)
    template = f"{'tgamma' if name == 'gamma' else name}({', '.join(f'{{{n}}}' for n in range(len(values)))})"
    return Apply(common, name, template, tuple(b.convert(operand, common) for operand in operands))


def _real(b: Expressions, value: Value) -> Expression:
    if isinstance(value, Static) and isinstance(value.value, str):
        try:
            return b.constant(float(value.value))
        except ValueError as error:
            raise Refusal(str(error)) from None
    number = b.scalar(value)
    if number.type.dtype.kind == "c":
        raise Refusal(
            "a complex number cannot become a float: use cmath or NumPy's function, or take its .real"
        )
    return b.arithmetic.as_float(number)


def _complex(b: Expressions, real: Value, imag: Value = None) -> Expression:
    parts = [b.arithmetic.as_float(b.scalar(real))] if imag is None else [_real(b, real), _real(b, imag)]
    common = b.arithmetic.common(parts)
    result = Number(np.result_type(common.dtype, COMPLEX64), True)
    if imag is None:
        return b.convert(parts[0], result)
    operands = tuple(b.convert(part, common) for part in parts)
    return Apply(result, "complex", f"({c_type(result.dtype)})({{0}}, {{1}})", operands)


def _phase(b: Expressions, z: Expression) -> Expression:
    z = b.freeze(z)
    return b.apply(np.arctan2, b.arithmetic.part(z, "imag"), b.arithmetic.part(z, "real"))


def _log(convert: Translator, b: Expressions, x: Value, base: Value = None, /) -> Expression:
    natural = b.apply(np.log, convert(b, x))
    return natural if base is None else b.apply(np.divide, natural, b.apply(np.log, convert(b, base)))


def _hypot(b: Expressions, *values: Value) -> Expression:
    first, *others = (_real(b, value) for value in values)
    return functools.reduce(
        functools.partial(b.apply, np.hypot), others, first if others else b.apply(np.fabs, first)
    )


def _ldexp(b: Expressions, x: Value, i: Value, /) -> Expression:
    number, exponent = _real(b, x), b.as_index(b.scalar(i), "an exponent")
    exponent = _extreme("max", b, _extreme("min", b, exponent, b.constant(1 << 16)), b.constant(-1 << 16))
    return Apply(number.type, "ldexp", "ldexp({0}, {1})", (number, b.convert(exponent, Number(INT32))))


def _frexp(b: Expressions, x: Value, /) -> Value:
    number = b.freeze(_real(b, x))
    exponent = b.freeze(Apply(INT, "frexp", "isfinite({0}) && {0} != 0 ? ilogb({0}) + 1 : 0", (number,)))
    return _ldexp(b, number, b.apply(np.negative, exponent)), exponent


def _to_integer(ufunc: np.ufunc, b: Expressions, x: Value, /) -> Expression:
    number = b.scalar(x)
    return b.convert(b.apply(ufunc, number) if number.type.dtype.kind == "f" else number, INT)


def _round(b: Expressions, number: Value, ndigits: Value = None) -> Expression:
    if ndigits in (None, Static(None)):
        return _to_integer(np.rint, b, number)
    value, digits = b.freeze((b.scalar(number), b.as_index(b.scalar(ndigits), "the number of digits")))
    if value.type.dtype.kind in "biu":
        zeros = b.arithmetic.extreme("max", b.apply(np.negative, digits), b.constant(0))
        unit, wide = b.freeze(b.compute(np.power, 10, zeros)), b.convert(value, INT)
        quotient, rest = b.freeze((b.apply(np.floor_divide, wide, unit), b.apply(np.remainder, wide, unit)))
        # Halfway, an odd quotient tips it over.
        twice = b.compute(np.add, b.compute(np.multiply, rest, 2), b.compute(np.bitwise_and, quotient, 1))
        rounded = b.apply(np.add, quotient, b.apply(np.greater, twice, unit))
        return b.convert(b.apply(np.multiply, rounded, unit), value.type)
    scale = b.freeze(b.compute(np.power, 10.0, b.apply(np.absolute, digits)), "scale")
    fine = b.apply(np.divide, b.apply(np.rint, b.apply(np.multiply, value, scale)), scale)
    coarse = b.apply(np.multiply, b.apply(np.rint, b.apply(np.divide, value, scale)), scale)
    return b.select(b.compute(np.less, digits, 0), coarse, fine)


def _divmod(b: Expressions, x: Value, y: Value, /) -> Value:
    operands = b.freeze((b.scalar(x), b.scalar(y)))
    return b.operate(np.floor_divide, *operands), b.apply(np.remainder, *operands)


def _extreme(name: str, b: Expressions, *values: Value) -> Expression:
    if not (items := b.items(values[0]) if len(values) == 1 else values):
        raise Refusal(f"{name} needs at least one number")
    return functools.reduce(functools.partial(b.arithmetic.extreme, name), map(b.scalar, items))


def _total(b: Expressions, ufunc: np.ufunc, items: Value, start: Value) -> Expression:
    return functools.reduce(functools.partial(b.apply, ufunc), map(b.scalar, b.items(items)), b.scalar(start))


def _range(b: Expressions, first: Value, stop: Value = None, step: Value = None, /) -> Range:
    given = (b.constant(0), first) if stop is None else (first, stop)
    limits = [b.as_index(b.scalar(each), "a limit of a range") for each in (*given, step or b.constant(1))]
    limits[2] = b.freeze(limits[2], "step")
    b.require(b.compute(np.not_equal, limits[2], 0), ValueError, "the step of a range must not be zero")
    return Range(*limits)


def _enumerate(b: Expressions, iterable: Value, start: Value = None) -> Series:
    inner, first = (
        b.series(iterable),
        b.freeze(b.as_index(b.scalar(start or b.constant(0))), variables_too=True),
    )
    return Series(inner.length, lambda n: (n if start is None else b.apply(np.add, first, n), inner.item(n)))


def _zip(b: Expressions, first: Value, /, *others: Value, strict: Value = None) -> Series:
    parts = [b.series(each) for each in (first, *others)]
    for part in parts[1:] if strict else ():
        agree = b.select(b.truth(strict), b.apply(np.equal, part.length, parts[0].length), b.constant(True))
        b.require(agree, ValueError, "the arguments of zip have different lengths")
    return Series(
        _extreme("min", b, tuple(each.length for each in parts)), lambda n: tuple(p.item(n) for p in parts)
    )


def _reversed(b: Expressions, sequence: Value, /) -> Series:
    inner = b.series(sequence)
    last = b.freeze(b.compute(np.subtract, inner.length, 1), "last")
    return Series(inner.length, lambda n: inner.item(b.apply(np.subtract, last, n)))


def _atomic(name: str, b: Expressions, array: Value, index: Value, value: Value) -> Expression:
    target, operand = b.subscript(array, index), b.scalar(value)
    if name == "add":
        return b.update(target, name, functools.partial(b.apply, np.add), operand, atomic=True)
    if name == "exchange" or operand.type == INT:
        operand = b.convert(operand, b.scalar(target).type)
    combine = (lambda _, new: new) if name == "exchange" else functools.partial(b.arithmetic.extreme, name)
    return b.update(target, name, combine, operand, atomic=True)


def _scratch(b: Expressions, shape: Value, dtype: Value) -> Value:
    lengths = [
        b.as_index(b.scalar(each), "a length") for each in (shape if isinstance(shape, tuple) else (shape,))
    ]
    origins = {
        origin for length in lengths for origin in origins_of(length) if not isinstance(origin, Constant)
    }
    if origins and all(isinstance(each, Parameter) and each.type.dtype.kind in "biu" for each in origins):
        raise NeedsConstants(origins)
    if not all(isinstance(length, Constant) and length.value >= 0 for length in lengths):
        raise Refusal(
            "the shape of a scratch array is fixed before the launch: use integers from outside the loop"
        )
    try:
        chosen = as_dtype(dtype.value if isinstance(dtype, Static) else None)
    except TypeError:
        raise Refusal("cl.scratch needs a dtype such as np.float32, or x.dtype") from None
    if dtype.value in (float, complex) and isinstance(dtype.value, type):
        chosen = b.arithmetic.precision.default(chosen)
    if not chosen.names:
        b.arithmetic.number(chosen)
    key = *b.frame.path, b.place.node, chosen, *(length.value for length in lengths)  # type: ignore[attr-defined]
    memory = b.findings.scratch.setdefault(
        key, Memory("scratch", chosen, "local" if b.level == "group" else "private", tuple(lengths), b.place)
    )
    b.scratch[memory] = b.round
    b.block.append(Clear(b.place, memory))
    return whole(memory)
