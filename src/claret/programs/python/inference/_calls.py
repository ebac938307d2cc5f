"""Calls: finds what is called, and hands over to the function that translates it."""

from __future__ import annotations

import ast
import functools
import inspect
import math
import re
from typing import Any

import numpy as np

from claret.programs.python.common import _language
from claret.programs.python.common._tree import INT, TRUTH, Apply, Expression, Print
from claret.programs.python.inference import _library
from claret.programs.python.inference._builtins import translator_for
from claret.programs.python.inference._loops import Loops
from claret.programs.python.inference._values import (
    Fields,
    Function,
    Opaque,
    Partial,
    Refusal,
    Static,
    Value,
    View,
    describe,
)
from claret.programs.python.reading._body import helper_for, is_number_method

# What Python's format specifications and C's have in common.
_FORMAT = re.compile(r"[+ ]?#?0?\d{0,3}(?:[dxXo]|(?:\.\d{1,2})?[eEfFgG])|")
_OVER_ROWS = [Static(function) for function in (sum, min, max, any, all)]
_Pieces = list[str | tuple[Expression, str]]


class Calls(Loops):
    def call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute) and is_number_method(node):
            return self._method(node.func.attr, self.number(node.func.value))
        function = self.evaluate(node.func)
        if function == Static(print):
            return self._print(node)
        if any(keyword.arg is None for keyword in node.keywords):
            raise Refusal("`**` in a call is not supported in a kernel: name each argument")
        kind = function.kind if isinstance(function, Opaque | Fields) else None
        if kind and inspect.isfunction(kind.__call__):
            function = self.attribute(function, "__call__")
        values: tuple[Value, ...] = ()
        keywords: dict[str, Value] = {}
        if isinstance(function, Partial):
            values, named, function = self.items(function.arguments), function.keywords, function.function
            keywords = dict(zip(named.names, named.values, strict=True))
        translator = None if isinstance(function, Function) else self._translator(function, node)
        values += self.evaluate_all([*node.args, *(keyword.value for keyword in node.keywords)])
        count = len(values) - len(node.keywords)
        keywords |= {
            str(keyword.arg): value for keyword, value in zip(node.keywords, values[count:], strict=True)
        }
        if function in _OVER_ROWS and len(values) == 1 == count and isinstance(values[0], View):
            function, translator = (
                self.library_function(getattr(_library, f"{function.value.__name__}_of")),
                None,
            )
        if function == Static(pow) and len(values) == 3:
            values = self.freeze(
                tuple(self.as_index(self.scalar(v), "with a modulus, each operand") for v in values)
            )
            problem = "pow with a modulus takes no negative exponent in a kernel"
            self.require(self.compute(np.greater_equal, values[1], 0), ValueError, problem)
            function, translator = self.library_function(_library.modular_power), None
        if translator is None:
            return self.inline(function, node, values[:count], keywords)
        try:
            inspect.signature(translator).bind(self, *values[:count], **keywords)
        except TypeError as error:
            raise Refusal(f"{describe(function)} cannot be called like this in a kernel: {error}") from None
        return translator(self, *values[:count], **keywords)

    def _translator(self, function: Value, node: ast.Call) -> Any:
        called = function.value if isinstance(function, Static) else None
        if called in (_language.grid, _language.groups):
            raise Refusal(f"cl.{called.__name__} stands directly in a for statement: `for i in cl.grid(n):`")
        if translator := translator_for(called):
            return translator
        name = getattr(called, "__name__", "")
        if called is getattr(math, name, False) and hasattr(_library, name):
            return lambda b, *arguments, **keywords: b._library_call(name, node, arguments, keywords)
        if isinstance(function, Opaque) and function.description.startswith("the kernel"):
            raise Refusal(f"a kernel cannot call {function.description}")
        text = ast.unparse(node.func)
        if "random" in text.split(".") or re.search(
            r"\b(random|Generator|RandomState)\b", describe(function)
        ):
            cure = "draw an array with xp.random before the loop"
        elif name in ("zeros", "empty", "ones", "full", "array", "zeros_like", "empty_like", "list"):
            cure = "use cl.scratch(shape, dtype), or a tuple"
        elif name in ("sum", "min", "max", "amin", "amax", "any", "all", "mean", "dot", "norm", "prod"):
            cure = "loop over the elements, or give a row to the built-in sum, min, max, any or all"
        elif name == "product":
            cure = "write a loop for each axis, or use cl.grid"
        else:
            cure = (
                "use math's functions, NumPy's ufuncs or a plain Python function, or call it before the loop"
            )
        raise Refusal(f"{text} cannot be called in a kernel: {cure}")

    def _library_call(self, name: str, node: ast.Call, arguments: Any, keywords: dict[str, Value]) -> Value:
        if name in ("isqrt", "factorial", "perm", "comb"):
            arguments = self.freeze(tuple(map(self.scalar, arguments)))
            for each in arguments:
                problem = f"math.{name} takes no negative number"
                self.require(self.compute(np.greater_equal, each, 0), ValueError, problem)
        return self.inline(self.library_function(getattr(_library, name)), node, arguments, keywords)

    def library_function(self, function: Any) -> Function:
        def take(value: Any) -> Value:
            if getattr(value, "__module__", None) == _library.__name__:
                return self.library_function(value)
            return self.constant(value) if isinstance(value, float) else Static(value)

        helper = helper_for(function)
        captured = dict(zip(helper.captures, map(take, helper.read_captures(function)), strict=True))
        defaults = {name: take(value) for name, value in (function.__kwdefaults__ or {}).items()}
        return Function(function.__name__, inspect.signature(function), helper, captured, defaults)

    def _method(self, name: str, value: Expression) -> Expression:
        if name == "conjugate":
            return self.apply(np.conjugate, value)
        kind = value.type.dtype.kind
        if name == "is_integer":
            return self.convert(self.compute(np.equal, self.compute(np.remainder, value, 1), 0), TRUTH)
        if name != "item":
            if kind not in "biu":
                raise Refusal(f"{value.type} has no {name}: convert it with int()")
            size = self.convert(value, INT)
            size = self.apply(np.absolute, size) if kind == "i" else size
            return Apply(INT, name, "popcount({0})" if name == "bit_count" else "64 - clz({0})", (size,))
        return (
            self.arithmetic.as_float(value)
            if kind in "fc"
            else self.convert(value, TRUTH if kind == "b" else INT)
        )

    def _print(self, node: ast.Call) -> Value:
        texts = {"sep": " ", "end": "\n"}
        for keyword in node.keywords:
            text = getattr(self.evaluate(keyword.value), "value", None)
            if keyword.arg in texts and isinstance(text, str):
                texts[keyword.arg] = text
            elif keyword.arg != "flush":
                raise Refusal("print takes only the strings sep= and end= in a kernel")
        parts: list[_Pieces] = []
        for argument in node.args:
            if isinstance(argument, ast.JoinedStr):
                parts.append([piece for each in argument.values for piece in self._formatted(each)])
            else:
                parts += [self._shown(value) for value in self.evaluate_all([argument])]
        self.block.append(Print(self.place, [*_joined(parts, texts["sep"]), texts["end"]]))
        return Static(None)

    def _formatted(self, node: Any) -> _Pieces:
        if isinstance(node, ast.Constant):
            return [str(node.value)]
        fields = node.format_spec.values if node.format_spec else []
        format = "".join(
            getattr(each, "value", "") if isinstance(each, ast.Constant) else "?" for each in fields
        )
        value = self.evaluate(node.value)
        if not format:
            return self._shown(value)
        number = self.scalar(value)
        if not _FORMAT.fullmatch(format) or number.type.dtype.kind not in (
            "biu" if format[-1] in "dxXo" else "biuf"
        ):
            raise Refusal(
                f"a kernel cannot print {describe(number)} as {format!r}: use a format such as 5d or .3f"
            )
        return [(self.freeze(number if format[-1] in "dxXo" else self.arithmetic.as_float(number)), format)]

    def _shown(self, value: Value) -> _Pieces:
        if isinstance(value, Static):
            return [str(value.value)]
        if isinstance(value, tuple):
            return ["(", *_joined([*map(self._shown, value)], ", "), ",)" if len(value) == 1 else ")"]
        if isinstance(value, View) and value.axes:
            raise Refusal("a kernel prints numbers, not arrays: give it an index for each axis")
        number = self.freeze(self.scalar(value))
        if number.type.dtype == np.float16:
            return [(self.freeze(self.arithmetic.as_float(number)), ".4g")]
        if number.type.dtype.kind != "c":
            return [(number, "")]
        part = functools.partial(self.arithmetic.part, number)
        return ["(", (part("real"), "g"), (part("imag"), "+g"), "j)"]


def _joined(parts: list[_Pieces], separator: str) -> _Pieces:
    return [piece for number, part in enumerate(parts) for piece in [separator] * bool(number) + part]
