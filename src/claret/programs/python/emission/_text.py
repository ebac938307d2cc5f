"""Names, literals, strings and comments in OpenCL C. Nothing of the user's becomes code here."""

from __future__ import annotations

import enum
import math
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from claret.programs.scalars._conversions import literal
from claret.programs.source._kernel_names import _BUILTIN_FUNCTIONS
from claret.programs.types._dtypes import FLOAT16, INT32, DType, c_type, real_part

_RESERVED = re.compile(
    r"""(?:u?(?:char|short|int|long)|float|double|half|quad|bool)(?:\d+(?:x\d+)?)?
    | auto|break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|register|restrict|return|signed
    | sizeof|static|struct|switch|typedef|typeof|union|unsigned|void|volatile|while|asm|true|false|main|printf
    | global|local|constant|private|generic|kernel|uniform|pipe|complex|imaginary|vec_step|linux|unix|defined
    | (?:read|write)_(?:only|write|image\w*|pipe|mem_fence)|mem_fence|wait_group_events|mem(?:cpy|set|move)|to_global
    | to_local|to_private|kernel_exec|enqueue_\w+|is(?:not|un|less|greater|ordered|_valid)\w*|ndrange_\w+|\w+_t
    | (?:get|as|convert|atom|atomic|native|half|async|work_group|sub_group|cl|cles|clk|intel|amd|arm|memory|pocl)_\w+
    | v(?:load|store)\w*|(?:record|unaligned|claret)_\w+|\w+_(?:u?(?:char|short|int|long)|float|double|half)""",
    re.VERBOSE,
)
_LONGEST_NAME = 48


class Binding(enum.IntEnum):
    """How loosely an expression's outermost operator binds."""

    ATOM, UNARY, PRODUCT, SUM, COMPARISON, BITS, AND, OR, CHOICE = range(9)


class Code(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM
    is_int: bool = False
    """Whether its type in C is `int`, or is promoted to that, whatever its dtype is."""

    def within(self, loosest: int) -> str:
        return self.text if self.binding <= loosest else f"({self.text})"

    @property
    def is_cheap(self) -> bool:
        """Whether it can be repeated."""
        return bool(re.fullmatch(r"-?[\w.]+", self.text))


class Names:
    """Gives each thing a name of its own, as close to the user's as C allows."""

    def __init__(self, taken: str) -> None:
        self._taken = set(taken.split())
        self._given: dict[Hashable, str] = {}

    def of(self, thing: Hashable, wanted: str) -> str:
        if thing not in self._given:
            self._given[thing] = self.fresh(wanted)
        return self._given[thing]

    def fresh(self, wanted: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", wanted)[:_LONGEST_NAME].strip("_")
        stem = stem if stem[:1].isalpha() else f"v{stem}"
        number = 1
        while True:
            name = stem if number == 1 else f"{stem}{'_' * stem[-1].isdigit()}{number}"
            # Drivers define macros in capitals, but none that ends in an underscore.
            name += "_" * (name[0].isupper() or name in _BUILTIN_FUNCTIONS or bool(_RESERVED.fullmatch(name)))
            if name not in self._taken:
                self._taken.add(name)
                return name
            number += 1


def constant(value: Any, dtype: DType) -> Code:
    if dtype.kind == "c":
        parts = (constant(part, real_part(dtype)).text for part in (value.real, value.imag))
        return Code(f"({c_type(dtype)})({', '.join(parts)})", Binding.UNARY)
    if dtype == FLOAT16:
        with np.errstate(over="ignore"):
            return Code(literal(value, dtype))
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            value = float(np.format_float_scientific(dtype.type(value)))
        if not math.isfinite(value):
            name = "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
            return Code(f"({c_type(dtype)}){name}", Binding.UNARY)
        text = repr(value) + "f" * (dtype.itemsize == 4)
    elif value == -(2**63) or (dtype == INT32 and value == -(2**31)):  # C has no literal for these.
        return Code(literal(value, dtype), Binding.ATOM, dtype == INT32)
    else:
        suffix = "" if abs(value) < 2**31 else {"long": "L", "ulong": "UL", "uint": "U"}[c_type(dtype)]
        return Code(f"{int(value)}{suffix}", Binding(value < 0), not suffix)
    return Code(text, Binding(text[0] == "-"))


def string(text: str) -> str:
    """A literal. A NUL would end it early, so that one is spelt out."""
    data = text.replace("\0", "\\0").encode(errors="backslashreplace").decode("latin-1")
    escaped = re.sub(r"[^A-Za-z0-9 %.,:=+\-\[\]]", lambda match: f"\\{ord(match[0]):03o}", data)
    return '"' + escaped.replace("\\012", "\\n") + '"'


def comment(text: str) -> str:
    """A backslash or a trigraph at the end would take the next line into the comment."""
    return "// " + re.sub(r"[^ -~]|[\\?]", " ", text).strip()


def without_text(code: str) -> str:
    return re.sub(r'"[^"\n]*"|//.*', "", code)
