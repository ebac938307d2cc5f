"""A Python function of numbers as element-wise operations, which arrays fuse like their own."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from claret.programs.python.analysis._analysis import Analysis
from claret.programs.python.emission._kernel import emit_function
from claret.programs.python.inference._translation import translate_function
from claret.programs.scalars._operation import Kind, Operation, Step
from claret.programs.types._dtypes import DType, Precision

_MOST_VARIANTS = 64


class Translation(NamedTuple):
    operands: Callable[..., tuple[Any, ...] | None]
    """From the function, the arguments and a number for each, to the operands. None if the code does not fit."""
    operations: list[Operation]
    """One for each result."""
    gives_tuple: bool


class _Translated(Operation):
    def __init__(self, name: str, definition: str, inputs: tuple[DType, ...], output: DType) -> None:
        self.name = "elementwise"
        call = f"{name}({', '.join(f'{{{number}}}' for number in range(len(inputs)))})"
        self._step = Step(self.name, call, inputs, output, costly=True, definition=definition)

    def step(self, kinds: tuple[Kind, ...], precision: Precision) -> Step:
        return self._step


# Kernels are kept by operation, so equal code has to be the same one.
_operation = functools.lru_cache(maxsize=4096)(_Translated)


def operations_for(
    function: Any, arguments: dict[str, Any], dtypes: dict[str, DType], precision: Precision
) -> tuple[Translation, tuple[Any, ...]]:
    """The operations, and their operands. Those end with the numbers that the function takes from its globals."""
    samples = {name: dtypes[name].type(0) if name in dtypes else value for name, value in arguments.items()}
    known = _translations(
        getattr(function, "__code__", function), (*arguments,), (*dtypes,), precision.has_fp64
    )
    call = function, *samples.values(), *arguments.values()
    for translation in known[::-1]:
        if (operands := translation.operands(*call)) is not None:
            return translation, operands
    inputs, (routine, result) = translate_function(function, samples, dtypes, precision)
    results = result if isinstance(result, tuple) else (result,)
    analysis, parameters = Analysis(routine, False, results), routine.parameters
    given = {sample: f"{sample}_given" for sample in inputs.names[1:]}
    passed = "".join(f"{given.get(origin.text, origin.text)}, " for origin in inputs.numbers.values())
    input_dtypes = tuple(parameter.type.dtype for parameter in parameters)
    translation = Translation(
        inputs.guarded(", ".join([*inputs.names, *given.values()]), "None", [f"return ({passed})"]),
        [
            _operation(*emit_function(analysis, parameters, each), input_dtypes, each.type.dtype)
            for each in results
        ],
        isinstance(result, tuple),
    )
    known[:] = [*known[1 - _MOST_VARIANTS :], translation]
    return translation, translation.operands(*call) or ()


@functools.lru_cache(maxsize=1024)
def _translations(*key: object) -> list[Translation]:
    return []
