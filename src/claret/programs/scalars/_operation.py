"""Operations: how each chooses its dtypes, and its C code for them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.programs.scalars._conversions import convert
from claret.programs.scalars._helpers import specialise
from claret.programs.types._dtypes import FLOAT16, SINGLE, DType, Precision, as_dtype, computed_as, real_type

Kind = Any
"""An operand's dtype, or `int`, `float` or `complex` for a Python number, which adapts to the others."""

Typing = Callable[[tuple[Kind, ...]], tuple[Any, ...]]
"""From the kinds of the operands to the dtypes that they are converted to, followed by that of the result."""


class Step:
    """One operation on given dtypes. Steps are made once, and compare by identity."""

    __slots__ = ("costly", "definition", "inputs", "name", "output", "preamble", "template")

    def __init__(
        self,
        name: str,
        template: str,
        inputs: tuple[DType, ...],
        output: DType | None,
        *,
        costly: bool = False,
        preamble: str = "",
        definition: str = "",
    ) -> None:
        self.name = name
        # A C expression of {0}, {1}..., which stand for variables of the input types. A step without an
        # output is a statement, and writes to `out` by itself.
        self.template = template
        self.inputs = inputs
        self.output = output
        # Whether it takes longer to compute than to load.
        self.costly = costly
        # A user's own code, and the function around their expression.
        self.preamble = preamble
        self.definition = definition


class Operation:
    """An element-wise operation on any dtypes that it accepts.

    Each key of `templates` lists dtype kinds, such as "iu", and the last operand's kind chooses among them. A
    template is written like a helper, for the type `T` of that operand or of its parts. float16 is computed as
    float32 and rounded, unless the key "e" has a template for its bits.
    """

    def __init__(self, name: str, typing: Typing, templates: dict[str, str], *, costly: bool = False) -> None:
        self.name = name
        self._typing = typing
        self._templates = {kind: template for kinds, template in templates.items() for kind in kinds}
        self._costly = costly
        self._steps: dict[tuple[Any, ...], Step] = {}

    def step(self, kinds: tuple[Kind, ...], precision: Precision) -> Step:
        dtypes = list(self._typing(kinds))
        if not any(isinstance(kind, np.dtype) and kind == FLOAT16 for kind in kinds):
            # NumPy's choice of float16 for the `sqrt` of a byte is not followed.
            dtypes = list(map(computed_as, dtypes))
        if not any(isinstance(kind, np.dtype) and kind in SINGLE for kind in kinds):
            dtypes = [precision.default(dtype) for dtype in dtypes]
        for dtype in dtypes:
            precision.check(as_dtype(dtype))  # A NumPy scalar may have a type that no array can.
        key = tuple(dtypes)
        make = self._half_step if FLOAT16 in key else self._make_step
        return self._steps.get(key) or self._steps.setdefault(key, make(key[:-1], key[-1], precision))

    def _half_step(self, inputs: tuple[DType, ...], output: DType, precision: Precision) -> Step:
        if "e" in self._templates:
            return Step(self.name, self._templates["e"], inputs, output)
        step = self._make_step(tuple(map(computed_as, inputs)), computed_as(output), precision)
        operands = (convert(f"{{{n}}}", dtype, computed_as(dtype)) for n, dtype in enumerate(inputs))
        step.template = convert(f"({step.template.format(*operands)})", computed_as(output), output)
        step.inputs, step.output = inputs, output
        return step

    def _make_step(self, inputs: tuple[DType, ...], output: DType, precision: Precision) -> Step:
        return Step(self.name, self.template(inputs[-1]), inputs, output, costly=self._costly)

    def template(self, dtype: DType) -> str:
        if dtype.kind not in self._templates:
            raise TypeError(f"{self.name} is not defined for {dtype}")
        return specialise(self._templates[dtype.kind], real_type(dtype))

    def on_overflow(self, operands: tuple[Any, ...]) -> tuple[Any, ...] | None:
        """Other operands to try when a Python integer does not fit, if that need not be an error."""
        return None


class _Fixed(Operation):
    def __init__(self, step: Step) -> None:
        self.name = step.name
        self._step = step

    def step(self, kinds: tuple[Kind, ...], precision: Precision) -> Step:
        for kind, wanted in zip(kinds, self._step.inputs, strict=True):
            precision.check(wanted)
            if "V" in (wanted.kind, getattr(kind, "kind", None)) and kind != wanted:
                raise TypeError(f"cannot convert {getattr(kind, '__name__', kind)} to {wanted}")
        return self._step


@functools.cache
def fixed(
    name: str, template: str, inputs: tuple[DType, ...], output: DType | None, costly: bool = False
) -> Operation:
    """An operation that converts its operands to `inputs`, whatever they are."""
    return _Fixed(Step(name, template, inputs, output, costly=costly))


@functools.cache
def copy_as(dtype: DType) -> Operation:
    return fixed("copy", "{0}", (dtype,), dtype)


def promoted(kinds: tuple[Kind, ...]) -> DType:
    """NumPy's common dtype. Records keep their padding, which NumPy would take out."""
    if any(isinstance(kind, np.dtype) and kind.kind == "V" for kind in kinds):
        if any(kind != kinds[0] for kind in kinds):
            names = " and ".join(getattr(kind, "__name__", None) or str(kind) for kind in kinds)
            raise TypeError(f"records mix only with records of the same dtype, but these are {names}")
        record: DType = kinds[0]
        return record
    return np.result_type(*(kind if isinstance(kind, np.dtype) else kind() for kind in kinds))
