"""Expressions in OpenCL C. Checks and repeated operands become lines ahead of the expression."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence

from claret.programs.python.analysis._analysis import Facts
from claret.programs.python.analysis._intervals import FITS_INT, MAY_OVERFLOW
from claret.programs.python.common import _tree as tree
from claret.programs.python.emission._text import Binding, Code, Names, constant
from claret.programs.scalars._conversions import convert
from claret.programs.types._dtypes import FLOAT16, INT32, INT64, DType, c_type

_BINDINGS = dict.fromkeys("*/%", Binding.PRODUCT) | dict.fromkeys("+-", Binding.SUM)
_BINDINGS |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), Binding.COMPARISON) | dict.fromkeys(
    "&|^", Binding.BITS
)
_PLAIN = {"add": "+", "subtract": "-", "multiply": "*", "square": "*", "floor_divide": "/", "remainder": "%"}
_OPERATOR = re.compile(r"\{0\} (\S+) \{([01])\}")
_CALL = re.compile(r"\w+\(\{0\}(?:, \{\d\})*\)")
_PRODUCT = re.compile(r"(?:1 /|\{0\} \*)(?: \{0\} \*)* (?:\{0\}|sqrt\(\{0\}\))")


class ExpressionWriter:
    calls_widen = False
    """Whether an `int` becomes a `long` through the helper, in place of a cast."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.names = Names("errors first_site lane rounds partial_count stopped left right")
        self.lines: list[str] = []
        self.variables: dict[tree.Variable, str] = {}
        """Those that the function being written has to declare."""
        self.used: dict[tree.Parameter, None] = {}
        self.bound: dict[tree.Expression, Code] = {}

    def statements(self, block: list[tree.Statement], tail: tuple[tree.Label, ...] = ()) -> None:
        raise NotImplementedError

    def load(self, element: tree.Element) -> Code:
        raise NotImplementedError

    @contextlib.contextmanager
    def apart(self) -> Iterator[list[str]]:
        outer, self.lines = self.lines, []
        try:
            yield self.lines
        finally:
            self.lines = outer

    @contextlib.contextmanager
    def braces(self, heading: str) -> Iterator[None]:
        with self.apart() as inner:
            yield
        self.lines += [f"{heading} {{".lstrip(), *indented(inner), "}"]

    def is_narrowed(self, node: tree.Expression) -> bool:
        return node.type.dtype == INT64 and self.facts[node] == FITS_INT

    def declared_type(self, node: tree.Expression) -> str:
        return "int" if self.is_narrowed(node) else c_type(node.type.dtype)

    def hold(self, code: Code, dtype: DType, name: str = "value") -> Code:
        if code.is_cheap:
            return code
        name = self.names.fresh(name)
        self.lines.append(f"const {'int' if code.is_int else c_type(dtype)} {name} = {code.text};")
        return Code(name, is_int=code.is_int)

    def expression(self, node: tree.Expression) -> Code:
        match node:
            case _ if node in self.bound:
                return self.bound[node]
            case tree.Constant():
                return constant(node.value, node.type.dtype)
            case tree.Parameter() | tree.Variable():
                name = self.names.of(node, node.name)
                if isinstance(node, tree.Parameter):
                    self.used[node] = None
                else:
                    self.variables[node] = name
                return Code(name, is_int=self.is_narrowed(node) or promotes_to_int(node.type.dtype))
            case tree.Load():
                return self.load(node.element)._replace(is_int=promotes_to_int(node.type.dtype))
            case tree.Convert():
                return self.converted(self.expression(node.operand), node.operand.type.dtype, node.type.dtype)
            case tree.Apply():
                return self._apply(node)
        assert isinstance(node, tree.Choice)
        return self._choice(node)

    def converted(self, code: Code, source: DType, target: DType) -> Code:
        if source == target or (code.is_int and target in (INT32, INT64)):
            return code
        if target.kind == "b" and source.kind != "c" and source != FLOAT16:
            return Code(f"{code.within(Binding.SUM)} != 0", Binding.COMPARISON, True)
        template = convert("{0}", source, target)
        code = self.hold(code, source) if template.count("{0}") > 1 else code
        text = template.format(code.within(Binding.ATOM if "{0}." in template else Binding.UNARY))
        return Code(text, Binding.UNARY, promotes_to_int(target))

    def exact(self, code: Code, dtype: DType) -> Code:
        """With the dtype's own type, which decides between overloaded functions."""
        if not code.is_int or dtype == INT32:
            return code
        if dtype == INT64 and self.calls_widen:
            return Code(f"widen_long({code.text})")
        return Code(f"({c_type(dtype)}){code.within(Binding.UNARY)}", Binding.UNARY)

    def _apply(self, node: tree.Apply) -> Code:
        operands = [self.expression(operand) for operand in node.operands]
        dtype, template = node.type.dtype, node.template
        if template == "{0}":
            return operands[0]
        if dtype == INT64 and (plain := self._plain_integer(node, operands)):
            return plain
        operator = _OPERATOR.fullmatch(template)
        if operator and operator[1] in _BINDINGS and (dtype.kind in "bfc" or operator[1] in "&|^"):
            if operator[2] == "0":
                operands = [self.hold(operands[0], node.operands[0].type.dtype)] * 2
            if (
                self.calls_widen
                and node.operands[0].type.dtype == INT64
                and operands[0].is_int != operands[1].is_int
            ):
                operands = [self.exact(each, INT64) for each in operands]
            is_int = dtype.kind == "b" or all(operand.is_int for operand in operands)
            return binary(operands[0], operator[1], operands[1])._replace(is_int=is_int)
        if template in ("-{0}", "!{0}"):
            return Code(template.format(operands[0].within(Binding.ATOM)), Binding.UNARY, dtype.kind == "b")
        return self._filled(template, operands, [operand.type.dtype for operand in node.operands], dtype)

    def _plain_integer(self, node: tree.Apply, operands: list[Code]) -> Code | None:
        """C's own operators, where they cannot overflow or round the other way."""
        width, first, second = self.facts[node], operands[0], operands[-1]
        if node.name in ("min", "max") and first.is_int and second.is_int:
            # A variable of a shorter type would make the call ambiguous.
            texts = (
                f"(int){code.within(Binding.UNARY)}"
                if isinstance(operand, tree.Convert | tree.Choice)
                else code.text
                for code, operand in zip(operands, node.operands, strict=True)
            )
            return Code(f"{node.name}({', '.join(texts)})", is_int=True)
        if node.name not in (*_PLAIN, "negative") or width == MAY_OVERFLOW:
            return None
        if node.name in ("floor_divide", "remainder") and self.facts[node, "sign"]:
            return None
        if node.name == "square":
            first = second = self.hold(first, INT64)
        if width != FITS_INT and second.is_int:
            first = self.exact(first, INT64)
        if node.name == "negative":
            return Code(f"-{first.within(Binding.ATOM)}", Binding.UNARY, first.is_int)
        return binary(first, _PLAIN[node.name], second)

    def _filled(self, template: str, operands: list[Code], dtypes: Sequence[DType], result: DType) -> Code:
        is_call, texts = _CALL.fullmatch(template), []
        for number, (code, dtype) in enumerate(zip(operands, dtypes, strict=True)):
            uses = template.count(f"{{{number}}}")
            code = self.hold(code, dtype) if uses > 1 else code
            is_cast_anyway = uses == len(re.findall(rf"\(u(?:int|long)\)\{{{number}\}}", template))
            code = code if is_cast_anyway else self.exact(code, dtype)
            has_member = f"{{{number}}}." in template
            texts.append(code.text if is_call else code.within(Binding.ATOM if has_member else Binding.UNARY))
        is_atom = is_call or template in ("{0}.x", "{0}.y")
        binding = (
            Binding.ATOM if is_atom else Binding.PRODUCT if _PRODUCT.fullmatch(template) else Binding.CHOICE
        )
        # A space keeps `-{0}` of a negative operand from becoming a decrement.
        code = Code(template.format(*texts).replace("--", "- -"), binding, result.kind == "b")
        if result.kind in "iu" or (result.kind == "f" and binding == Binding.CHOICE):
            return Code(
                f"({c_type(result)}){code.within(Binding.UNARY)}", Binding.UNARY, promotes_to_int(result)
            )
        return code

    def _choice(self, node: tree.Choice) -> Code:
        condition, arms, dtype = self.expression(node.condition), [], node.type.dtype
        for branch in node.then, node.otherwise:
            with self.apart() as lines:
                self.statements(branch.statements)
                arms.append((lines, self.expression(branch.value)))
        (then_lines, then), (other_lines, otherwise) = arms
        is_int = then.is_int and otherwise.is_int
        if then_lines or other_lines:
            name = self.names.fresh("holds" if dtype.kind == "b" else "chosen")
            self.lines += [
                f"{'int' if is_int else c_type(dtype)} {name};",
                f"if ({condition.text}) {{",
                *indented([*then_lines, f"{name} = {then.text};"]),
                "} else {",
                *indented([*other_lines, f"{name} = {otherwise.text};"]),
                "}",
            ]
            return Code(name, is_int=is_int)
        if dtype.kind == "b" and otherwise.text == "0":
            return Code(f"{condition.within(Binding.AND)} && {then.within(Binding.AND)}", Binding.AND, True)
        if dtype.kind == "b" and then.text == "1":
            return Code(f"{condition.within(Binding.OR)} || {otherwise.within(Binding.OR)}", Binding.OR, True)
        text = f"{condition.within(Binding.OR)} ? {then.within(Binding.OR)} : {otherwise.text}"
        return Code(text, Binding.CHOICE, is_int)


def binary(left: Code, symbol: str, right: Code) -> Code:
    binding = _BINDINGS[symbol]
    loosest = min(binding, Binding.SUM)
    text = f"{left.within(loosest)} {symbol} {right.within(loosest - (binding <= Binding.SUM))}"
    return Code(text, binding, left.is_int and right.is_int)


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def promotes_to_int(dtype: DType) -> bool:
    return dtype == INT32 or (dtype.kind in "biu" and dtype.itemsize < 4)
