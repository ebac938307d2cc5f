"""Runs passes over a loop or a function until the types of its variables stop changing."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

from claret.errors import TranslationError
from claret.programs.python.common._tree import Routine
from claret.programs.python.inference import _library
from claret.programs.python.inference._builder import Findings, Frame, Level, NeedsAttribute, NeedsConstants
from claret.programs.python.inference._calls import Calls
from claret.programs.python.inference._inputs import Inputs, Requests
from claret.programs.python.inference._loops import as_target
from claret.programs.python.inference._values import Refusal, Value, map_scalars
from claret.programs.python.reading._body import Body, helper_for
from claret.programs.python.reading._host import LaunchedLoop
from claret.programs.python.reading._source import is_library_function
from claret.programs.types._dtypes import DType, Precision

_Result = TypeVar("_Result")
_MOST_PASSES = 200


def translate_loop(
    loop: LaunchedLoop, axes: int, values: tuple[Any, ...], precision: Precision
) -> tuple[Inputs, Routine]:
    def one_pass(builder: Calls, inputs: Inputs) -> Routine:
        with builder.at(loop.loop.iter):
            routine = Routine(builder.place, [], [], [*inputs.numbers], in_groups=loop.in_groups)
            routine.indices = builder.index_variables(loop.loop, axes)
        for name, fold in loop.reductions.items():
            with builder.at(fold.target):
                first = builder.scalar(inputs.values[name])
                partial = builder.declare(loop.flow.written_variable(loop.given[name]), name, first)
                builder.partials[partial] = partial
                routine.reductions.append(
                    builder.reduction(fold.operation, partial, builder.assigned(partial, first))
                )
        with builder.at(loop.loop):
            routine.body = builder.loop_body(
                loop.loop, routine.next, routine.next, lambda: as_target(routine.indices)
            )
        routine.memories = [*inputs.arrays, *builder.scratch]
        return routine

    named = dict(zip(loop.captures, values, strict=True))
    level: Level = "group" if loop.in_groups else "grid"
    return _translate(
        loop, level, lambda requests: Inputs(named, precision, requests, loop.reductions), one_pass
    )


def translate_function(
    function: Any, values: dict[str, Any], dtypes: dict[str, DType], precision: Precision
) -> tuple[Inputs, tuple[Routine, Value]]:
    """A function of numbers, and its result: a scalar or a tuple. `dtypes` are those of its array arguments."""
    is_plain = isinstance(function, FunctionType) and not is_library_function(function)
    body = helper_for(cast(FunctionType, function if is_plain else _library.call))

    def one_pass(builder: Calls, inputs: Inputs) -> tuple[Routine, Value]:
        called, *arguments = inputs.values.values()
        keywords = dict(zip(values, arguments, strict=True))
        with builder.at(body.source.tree):
            for memory in inputs.arrays:
                raise Refusal(
                    f"an element-wise function cannot use the array {memory.name}: write a @cl.kernel"
                )
            if is_plain:
                bound = inspect.BoundArguments(called.signature, keywords)
                result = builder.inline(called, body.source.tree, bound.args, bound.kwargs, is_outermost=True)
            else:
                spread = builder.library_function(_library.call)
                result = builder.inline(
                    spread, body.source.tree, (called, tuple(arguments)), {}, is_outermost=True
                )
            result = (
                tuple(map(builder.scalar, result)) if isinstance(result, tuple) else builder.scalar(result)
            )
            result = map_scalars(result, lambda value: builder.convert(value, value.type))
            return Routine(builder.place, builder.block, [*builder.scratch], [*inputs.numbers]), result

    def take(requests: Requests) -> Inputs:
        if requests.constants & {f"v{number}" for number, name in enumerate(values, 1) if name in dtypes}:
            raise body.source.place(body.source.tree).error(
                "the shape of a scratch array cannot differ between elements: pass a Python integer"
            )
        return Inputs({"<function>": function, **values}, precision, requests, dtypes=dtypes.values())

    return _translate(body, "function", take, one_pass)


def _translate(
    body: Body, level: Level, take: Callable[[Requests], Inputs], one_pass: Callable[[Calls, Inputs], _Result]
) -> tuple[Inputs, _Result]:
    """Start again whenever the code turns out to need more of the host's values."""
    requests = Requests()
    while True:
        inputs = take(requests)
        try:
            return inputs, _settle(body, inputs, level, one_pass)
        except NeedsConstants as need:
            requests.constants |= {(inputs.numbers | inputs.lengths)[each].text for each in need.parameters}
        except NeedsAttribute as need:
            requests.attributes.setdefault(need.kind, []).append(need.name)
            requests.constants.clear()  # The values are numbered anew.


def _settle(
    body: Body, inputs: Inputs, level: Level, one_pass: Callable[[Calls, Inputs], _Result]
) -> _Result:
    findings = Findings()
    for _ in range(_MOST_PASSES):
        builder = Calls(inputs.arithmetic, findings, Frame(body, inputs.values), level)
        try:
            result = one_pass(builder, inputs)
        except TranslationError:
            # It may have come from a type that is not final yet.
            if not builder.settle():
                raise
        else:
            if not builder.settle():
                builder.check_lifetimes()
                if negative := set(filter(inputs.is_negative, builder.exponents)):
                    raise NeedsConstants(negative)
                for (parameter, dtype), place in builder.narrowed.items():
                    inputs.confine(parameter, dtype, place)
                return result
    raise builder.place.error(
        "the types of the variables cannot be settled: give each a NumPy type from the start"
    )
