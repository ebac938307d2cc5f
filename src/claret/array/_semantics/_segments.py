"""Folds in strict order, by any element-wise operation: over lines, segments, or runs of equal keys."""

from __future__ import annotations

import functools
import math

from claret.array._codegen import _shapes
from claret.array._codegen._building import Variant, any_group, ceil_div
from claret.array._engine._memory import packed
from claret.array._engine._storage import View, allocate
from claret.array._semantics._views import AnyView, replaced
from claret.programs.scalars._conversions import convert
from claret.programs.scalars._helpers import helpers_for, read
from claret.programs.scalars._operation import Operation, Step
from claret.programs.types._dtypes import INT64, DType, c_type


def folded(operation: Operation, view: AnyView, starts: View, axis: int) -> AnyView:
    """One result for each segment along the axis. `starts` are valid indices."""
    shape = replaced(view.shape, axis, starts.size)
    result = allocate(view._layout.workspace.layout(view.dtype, shape))
    source, firsts = packed(view), packed(starts, INT64)
    sizes = (starts.size, view.shape[axis], math.prod(shape[axis + 1 :]))
    arguments = (source.buffer, result.buffer, firsts.buffer, *sizes)
    _run("fold_segments", operation, view, (view.dtype,) * 2, math.prod(shape), arguments)
    return view.__class__(result)


def running(operation: Operation, view: AnyView, axis: int) -> AnyView:
    """The result so far at each element along the axis."""
    result, source = allocate(view._layout.workspace.layout(view.dtype, view.shape)), packed(view)
    length, inner = view.shape[axis], math.prod(view.shape[axis + 1 :])
    arguments = (source.buffer, result.buffer, length, inner)
    _run("run_lines", operation, view, (view.dtype,) * 2, view.size // max(length, 1), arguments)
    return view.__class__(result)


def applied(operation: Operation, arity: int, values: AnyView, operands: View, keys: View) -> AnyView:
    """At the start of each run of equal keys, that value after all the run's operands. All are vectors."""
    result = allocate(values._layout.workspace.layout(values.dtype, values.shape))
    sources = [packed(values), packed(operands), packed(keys, INT64)]
    arguments = (*(source.buffer for source in sources), result.buffer)
    _run("fold_runs", operation, values, (values.dtype, operands.dtype)[:arity], values.size, arguments)
    return values.__class__(result)


def _run(
    kernel: str,
    operation: Operation,
    view: View,
    kinds: tuple[DType, ...],
    count: int,
    arguments: tuple[object, ...],
) -> None:
    workspace = view._layout.workspace
    step = operation.step(kinds, workspace)
    if count:
        queue = workspace.queue()
        group = 64 if _shapes.is_gpu_shaped(queue.device) or count > 1 << 12 else 1
        variant = any_group(queue, _variant(step, view.dtype, kinds[-1], group), kernel)
        variant.run(queue, kernel, ceil_div(count, variant.group), *arguments, count)


@functools.lru_cache(maxsize=256)
def _variant(step: Step, dtype: DType, operand: DType, group: int) -> Variant:
    assert step.output is not None
    lines = [f"static {c_type(dtype)} apply({c_type(dtype)} a, {c_type(operand)} b) {{"]
    for name, given, wanted in zip("ab", (dtype, operand), step.inputs, strict=False):
        lines.append(f"const {c_type(wanted)} {name}_in = {convert(name, given, wanted)};")
    lines.append(f"const {c_type(step.output)} result = {step.template.format('a_in', 'b_in')};")
    lines.append(f"return {convert('result', step.output, dtype)}; }}")
    lines.append(f"#define FIRST(value) {convert('(value)', operand, dtype)}")
    text = "\n".join(lines)
    preamble = "\n".join([read("prelude.cl"), helpers_for(text, ""), text])
    defines = (("T", c_type(dtype)), ("OPERAND", c_type(operand)))
    return Variant(("scans/segments.cl",), defines, group, preamble=preamble)
