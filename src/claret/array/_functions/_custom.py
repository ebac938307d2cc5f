"""Element-wise functions, reductions and scans from a user's own OpenCL C or Python."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Callable
from typing import Any, cast

from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._codegen._programs import program_class
from claret.array._codegen._source import program_source
from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._workspace import Workspace
from claret.array._functions._conversion import as_array
from claret.array._functions._python_functions import PythonFunction
from claret.array._functions._statistics import scanned_axis
from claret.array._planning._steps import Reducer
from claret.array._semantics import _folds
from claret.array._semantics._views import Axes
from claret.errors._base import check_pickle_version
from claret.programs.scalars._conversions import literal
from claret.programs.scalars._helpers import build_options
from claret.programs.scalars._operation import Kind, Operation, Step, promoted
from claret.programs.types._dtypes import BOOL, FLOAT16, FLOAT32, NUMBERS, DType, Precision, as_dtype, c_type

_MOST_PARAMETERS = 24
_PARAMETER = re.compile(r"(?:([a-z0-9]+|T)\s+)?([A-Za-z_]\w*)", re.ASCII)
_BY_C_NAME = {c_type(dtype): dtype for dtype in NUMBERS if dtype != BOOL} | {"bool": BOOL}


def elementwise(
    parameters: str | Callable[..., Any],
    expression: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    preamble: str = "",
) -> Callable[..., Array]:
    """A function of arrays and numbers that broadcasts and fuses like the built-in ones.

    It is made of a Python function of numbers, written as for `cl.kernel`, or of two strings of OpenCL C.
    Then `parameters` are names, as in `"x, y"`. Their arguments are promoted to one type, which the code can call
    `T`. One with a C type, as in `"x, int n"`, is converted to that. `expression` is OpenCL C that depends on
    nothing but the parameters, and may use what `preamble` defines. The result is a `T`, or a `dtype`.

    ```py
    soft = xp.elementwise("x, limit", "copysign(fdim(fabs(x), limit), x)")
    soft = xp.elementwise(lambda x, limit: math.copysign(max(abs(x) - limit, 0), x))
    y = soft(a * 2, 0.5) + b
    ```
    """
    if callable(parameters):
        if expression is not None or preamble:
            raise TypeError(
                "a Python function is the whole definition: leave out the expression and the preamble"
            )
        return PythonFunction(parameters, None if dtype is None else (as_dtype(dtype),))
    _check_text(parameters, expression, preamble)
    return _function(parameters, expression, None if dtype is None else as_dtype(dtype), preamble)


def reduce(
    x: Array,
    operator: str,
    identity: complex | str,
    /,
    *,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    preamble: str = "",
) -> Array:
    """Fold the elements with `operator`, an OpenCL C expression of `a` and `b`, both of type `T`.

    It has to be associative. It need not be commutative: `a` comes before `b` in C order. `identity` is a
    number or a C expression that changes nothing under it. With a `dtype`, the elements are converted first.
    """
    x = as_array(x)
    dtype = x.dtype if dtype is None else as_dtype(dtype)
    if dtype == FLOAT16:
        wide = x.astype(FLOAT16, copy=False).astype(FLOAT32)
        return reduce(wide, operator, identity, axis=axis, keepdims=keepdims, preamble=preamble).astype(
            FLOAT16
        )
    result = _folds.fold(x, _reducer(operator, identity, preamble, dtype), dtype, axis, keepdims)
    evaluate(result)  # So that a mistake in the code is raised by this call.
    return Array(result)


def scan(
    x: Array,
    operator: str,
    identity: complex | str,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    preamble: str = "",
) -> Array:
    """What `reduce` gives for each element with all before it, along an axis (a vector needs none)."""
    x = as_array(x)
    dtype = x.dtype if dtype is None else as_dtype(dtype)
    if dtype == FLOAT16:
        wide = x.astype(FLOAT16, copy=False).astype(FLOAT32)
        return scan(wide, operator, identity, axis=axis, preamble=preamble).astype(FLOAT16)
    return Array(_folds.scan(x, _reducer(operator, identity, preamble, dtype), dtype, scanned_axis(x, axis)))


def _check_text(*pieces: object) -> None:
    for code in pieces:
        if not isinstance(code, str):
            raise TypeError(f"OpenCL C is given as a string, not as {type(code).__name__}")


def _for_type(code: str, dtype: DType) -> str:
    _check_text(code)
    if dtype.kind == "V":
        raise TypeError("your own code cannot take records here: pass their fields, or write a kernel")
    return re.sub(r"\bT\b", c_type(dtype), code)


def _reducer(operator: str, identity: complex | str, preamble: str, dtype: DType) -> Reducer:
    operator, preamble = _for_type(operator, dtype), _for_type(preamble, dtype)
    identity = _for_type(identity, dtype) if isinstance(identity, str) else literal(identity, dtype)
    if dtype == BOOL:
        # The line break ends any comment.
        operator = f"({operator}\n) != 0"
    return Reducer("reduce", operator, identity, ordered=True, preamble=preamble)


class _Function(Operation):
    def __init__(self, parameters: str, expression: str, dtype: DType | None, preamble: str) -> None:
        super().__init__("elementwise", self._choose, {})
        self._arguments = (parameters, expression, dtype, preamble)
        self._types: dict[str, DType | None] = {}
        for text in parameters.split(","):
            match = _PARAMETER.fullmatch(text.strip())
            if not match or match[1] not in (None, "T", *_BY_C_NAME) or match[2] in self._types:
                raise ValueError(
                    f"{text.strip()!r} is no parameter: each is a new name, such as 'x' or 'int n'"
                )
            self._types[match[2]] = _BY_C_NAME.get(match[1])
        if len(self._types) > _MOST_PARAMETERS:
            raise ValueError(f"an element-wise function has at most {_MOST_PARAMETERS} parameters")

    def __call__(self, /, *operands: Any, **named: Any) -> Array:
        later = list(self._types)[len(operands) :]
        if len(operands) > len(self._types) or set(later) != set(named):
            raise TypeError(f"{self!r} takes one argument for each of its {len(self._types)} parameters")
        return Array(defer(self, (*operands, *(named[name] for name in later))))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_function, (1, *self._arguments)

    def __repr__(self) -> str:
        return f"elementwise({self._arguments[0]!r}, {self._arguments[1]!r})"

    def _choose(self, kinds: tuple[Kind, ...]) -> tuple[DType, ...]:
        declared = list(self._types.values())
        open_kinds = tuple(kind for kind, dtype in zip(kinds, declared, strict=True) if dtype is None)
        common = promoted(open_kinds or tuple(declared))
        return tuple(common if dtype is None else dtype for dtype in (*declared, self._arguments[2]))

    def _make_step(self, inputs: tuple[DType, ...], output: DType, precision: Precision) -> Step:
        _, expression, _, preamble = self._arguments
        named = dict(zip(self._types, inputs, strict=True))
        common = next((named[name] for name, dtype in self._types.items() if dtype is None), output)
        parameters = ", ".join(f"const {c_type(dtype)} {name}" for name, dtype in named.items())
        body = (
            f"({parameters}) {{ return (\n{_for_type(expression, common)}\n){' != 0' * (output == BOOL)}; }}"
        )
        name = "claret_" + hashlib.sha256(f"{output}{body}".encode()).hexdigest()[:16]
        call = f"{name}({', '.join(f'{{{number}}}' for number in range(len(inputs)))})"
        step = Step(
            self.name,
            call,
            inputs,
            output,
            costly=True,
            preamble=_for_type(preamble, common),
            definition=f"static {c_type(output)} {name}{body}",
        )
        _compile(step, c_type(output), cast(Workspace, precision))
        return step


# Kernels are kept by function, so one that is made or unpickled again and again has to be the same one.
_function = functools.lru_cache(maxsize=1024)(_Function)


def _compile(step: Step, result: str, workspace: Workspace) -> None:
    """So that a mistake is raised by the call, and not by whatever needs its result."""
    call = step.template.format(*(f"*(global {c_type(dtype)} *)memory" for dtype in step.inputs))
    kernel = f"kernel void claret_check(global uchar *memory) {{ *(global {result} *)memory = {call}; }}"
    source = program_source([step.preamble], [step.definition], kernel)
    program_class()(source, options=list(build_options(workspace.device)))._build_for(
        workspace.context, workspace.device
    )


def _restore_function(version: int, *state: Any) -> _Function:
    """Every pickle names this function, so it keeps its name and its module."""
    check_pickle_version("element-wise function", version)
    return _function(*state)
