"""A loop translated for one set of types on one device, and the Python that launches it.

That Python is generated, so that a call which has been seen before costs a few comparisons and one look-up.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.programs.python.analysis._analysis import Analysis, Facts
from claret.programs.python.common._language import as_ranges
from claret.programs.python.common._tree import Memory, Parameter
from claret.programs.python.emission._kernel import emit_kernel
from claret.programs.python.inference._inputs import Inputs, Origin, Requests
from claret.programs.python.inference._translation import translate_loop
from claret.programs.python.launching import _launches
from claret.programs.python.launching._builds import LoopBuild, target_for
from claret.programs.python.launching._launches import Run
from claret.programs.python.reading._host import LaunchedLoop
from claret.programs.types._dtypes import Precision
from claret.runtime.commands._context import Context, resolve_context
from claret.runtime.commands._queue import Queue
from claret.runtime.memory._linear import LinearMemory

_MOST_LAUNCHES = 1 << 14
# A smaller launch gains too little from code of its own to be worth a build.
_WORTH_A_BUILD = 1 << 16


class Variant:
    """It keeps none of the call's arrays, nor its context, alive.

    With `sources`, a launch adds its OpenCL C to that list and runs nothing.
    """

    def __init__(
        self,
        name: str,
        loop: LaunchedLoop,
        check_bounds: bool,
        call: tuple[Any, ...],
        otherwise: Callable[..., Any],
        sources: list[str] | None = None,
    ) -> None:
        axes, values = as_ranges(call[0]), call[1:]
        inputs = Inputs(dict(zip(loop.captures, values, strict=True)), Precision(True, ""), Requests())
        queue = None
        # An array that is an attribute of an object shows only in the translation.
        while queue is not (found := queue_for(_context_of(inputs))):
            queue, precision = found, Precision(found.device.has_fp64, found.device.name)
            inputs, routine = translate_loop(loop, len(axes), values, precision)
        self._name, self._sources, self._arrays = name, sources, list(inputs.arrays)
        self._analysis = Analysis(routine, check_bounds)
        self._integers = [each for each in self._analysis.parameters if each in inputs.numbers]
        self._builds: dict[tuple[int, ...], LoopBuild] = {}
        self._launches: dict[tuple[Any, ...], Run] = {}
        self.launch = self._launcher(inputs, len(axes), found, otherwise)

    def _launcher(self, inputs: Inputs, rank: int, queue: Queue, otherwise: Callable[..., Any]) -> Any:
        arguments = ", ".join(["axes", *inputs.names])
        on_host = {
            m: origin.text for m, origin in inputs.arrays.items() if isinstance(origin.value, np.ndarray)
        }
        first = next((origin.text for m, origin in inputs.arrays.items() if m not in on_host), None)
        lines = [
            f"context = {f'{first}._context' if first else 'current_context()'}",
            "queue = context._quick_queue()",
            "if queue is None or queue._out_of_order: queue = queue_for(context)",
            f"if queue._target != {queue._target} or len(axes) != {rank}: return otherwise({arguments})",
        ]
        is_real = self._sources is None
        if on_host and is_real:
            lines.append(f"hosts = send(queue, on_host, {', '.join(on_host.values())})")
        buffers, layouts = {}, {}
        # Writes come first, since getting ready for one may move an array, and its other views, to new memory.
        for memory, (text, value) in sorted(inputs.arrays.items(), key=lambda item: not item[0].written):
            buffers[memory], layouts[memory] = f"{text}_buffer", f"{text}_shape, 0, None"
            if memory in on_host:
                lines.append(
                    f"{text}_buffer = {f'hosts[{[*on_host].index(memory)}].buffer' if is_real else None}"
                )
            elif isinstance(value, LinearMemory):
                buffers[memory] = text
            else:
                if memory.written:
                    refusal = f"refuse_copy(names[{self._arrays.index(memory)}], {text})"
                    lines.append(f"if {text}._is_element or {text}._storage.read_only: {refusal}")
                lines.append(
                    f"{text}_buffer, {text}_offset, {text}_strides = {text}._lend({memory.written and is_real})"
                )
                layouts[memory] = f"{text}_shape, {text}_offset, {text}_strides"
        pairs = itertools.combinations(self._arrays, 2) if self._analysis.minds_aliases and is_real else ()
        aliases = [f"{buffers[a]}._usage is {buffers[b]}._usage" for a, b in pairs if a.written or b.written]
        key = [" or ".join(aliases) or "False", *map(layouts.get, self._arrays)]
        key += [inputs.numbers[each].text for each in self._integers]
        passed = [*map(buffers.get, self._arrays), *itertools.starmap(_passed, inputs.numbers.items())]
        lines += [
            f"key = axes, {', '.join(key)}",  # type: ignore[arg-type]
            "try: run = launches[key]",
            "except (KeyError, TypeError): run = None",
            f"results = (run or prepare(queue, key))(queue, ({''.join(f'{each}, ' for each in passed)}))",
            *["fetch(queue, hosts)"] * bool(on_host and is_real),
            "return results",
        ]
        return inputs.guarded(
            f"{arguments}, *, otherwise=search",
            f"otherwise({arguments})",
            lines,
            search=otherwise,
            launches=self._launches,
            prepare=self._prepare,
            on_host=[*on_host],
            names=[memory.name for memory in self._arrays],
            refuse_copy=_refuse_copy,
            current_context=resolve_context,
            queue_for=queue_for,
            send=_launches.send,
            fetch=_launches.fetch,
            array=np.array,
        )

    def _prepare(self, queue: Queue, key: tuple[Any, ...]) -> Run:
        analysis, axes, is_aliased = self._analysis, as_ranges(key[0]), key[1]
        routine, counts = analysis.routine, [len(axis) for axis in axes]
        sizes: dict[Any, int] = dict(
            zip(self._integers, map(int, key[2 + 3 * len(self._arrays) :]), strict=True)
        )
        for parameters, axis, count in zip(analysis.axes, axes, counts, strict=True):
            if (
                not -(2**63)
                < min(axis.start, axis.stop)
                <= max(axis.start, axis.stop)
                < 2**63
                > abs(axis.step)
            ):
                raise OverflowError(
                    f"Python's integers are 64 bits wide in a kernel, so it cannot run over {axis}"
                )
            sizes.update(zip(parameters, (axis.start, axis.stop, axis.step, count), strict=True))
        layouts = [
            _note_layout(each, key[2 + 3 * n : 5 + 3 * n], sizes) for n, each in enumerate(self._arrays)
        ]
        answers = analysis.answer(
            [sizes[each] for each in analysis.parameters], is_aliased, self._sources is None
        )
        answers += (
            int(is_aliased),
            any(is_large for _, is_large in layouts),
            *(strided for strided, _ in layouts),
        )
        if self._sources is not None:
            self._sources.append(
                emit_kernel(self._name, analysis, self._facts(answers), target_for(queue.device)).source
            )
            totals = [reduction.partial.type.dtype for reduction in routine.reductions]
            return lambda queue, _: [np.zeros((), dtype)[()] for dtype in totals]
        if 0 in counts and not routine.reductions:
            return lambda queue, _: None
        build = self._build_for(answers, math.prod(counts), queue)
        geometry = build.geometry(counts)
        sizes |= {"rounds": geometry.rounds, "partial_count": geometry.groups}
        run = _launches.make_launch(
            routine, build, geometry, tuple([sizes[each] for each in build.emitted.sizes])
        )
        if all(isinstance(axis, int | range | np.integer) for axis in key[0]):
            if len(self._launches) >= _MOST_LAUNCHES:
                self._launches.clear()
            self._launches[key] = run
        return run

    def _build_for(self, answers: tuple[int, ...], count: int, queue: Queue) -> LoopBuild:
        if build := self._builds.get(answers):
            return build
        for others, build in list(self._builds.items()) if count < _WORTH_A_BUILD else ():
            if not any(needed | met != met for needed, met in zip(answers, others, strict=True)):
                return build
        return self._builds.setdefault(
            answers, LoopBuild(self._name, self._analysis, self._facts(answers), queue)
        )

    def _facts(self, answers: tuple[int, ...]) -> Facts:
        questions = ["aliased", "large", *((memory, "strided") for memory in self._arrays)]
        facts = self._analysis.facts(answers[: -len(questions)])
        facts.update(zip(questions, answers[-len(questions) :], strict=True))
        return facts


def queue_for(context: Context) -> Queue:
    """The current queue. A kernel's launches follow one another, so an out-of-order one gives way to the default."""
    queue = context._current_queue()
    return context._queue_for(queue.device) if queue._out_of_order else queue


def _context_of(inputs: Inputs) -> Context:
    placed = {
        m.name: origin.value._context
        for m, origin in inputs.arrays.items()
        if hasattr(origin.value, "_context")
    }
    for (name, context), (other_name, other) in itertools.pairwise(placed.items()):
        if context is not other:
            raise ValueError(
                f"{name} is in {context!r}, but {other_name} is in {other!r}: move one with .to_device()"
            )
    return next(iter(placed.values()), None) or resolve_context()


def _passed(parameter: Parameter, origin: Origin) -> str:
    """Python for the argument. A float is passed as the object that it is, which a recording looks for."""
    dtype = parameter.type.dtype
    if dtype.kind == "c" or dtype == np.float16:
        return f"array({origin.text}, '{dtype.str}').tobytes()"
    return origin.text if dtype.kind == "f" or type(origin.value) in (int, bool) else f"int({origin.text})"


def _refuse_copy(name: str, array: Any) -> None:
    if array._is_element:
        problem = "an element such as x[1], which is a copy: pass x[1, ...] to change x"
    else:
        problem = (
            "a copy of a field that is not aligned: pass the records, or make their dtype with align=True"
        )
    raise ValueError(f"the kernel writes to {name}, but that is {problem}")


def _note_layout(memory: Memory, layout: tuple[Any, ...], sizes: dict[Any, int]) -> tuple[bool, bool]:
    """Adds the array's sizes. Returns whether its last axis has gaps, and whether it is beyond 32-bit indices."""
    shape, offset, strides = layout
    if strides is None:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    sizes[memory, "offset"], reach = offset, 0
    for axis, (length, stride) in enumerate(zip(shape, strides, strict=True)):
        sizes[memory.lengths[axis]], sizes[memory, axis] = length, stride
        reach += length * abs(stride)
        if memory.written and length > 1 and not stride and 0 not in shape:
            raise ValueError(
                f"{memory.name} is a broadcast array, whose elements share memory: write to a .copy()"
            )
    return bool(shape) and 0 not in shape and shape[-1] > 1 and strides[-1] != 1, reach >= 2**31
