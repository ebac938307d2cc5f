"""Reductions, scans and sorts along any axes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from claret.array._algorithms.scans import _scan
from claret.array._algorithms.sorts import _by_numpy, _sort
from claret.array._codegen._reducers import accumulator
from claret.array._codegen._source import program_source
from claret.array._engine._deferring import defer
from claret.array._engine._memory import download, packed, scratch
from claret.array._engine._routines import host_can_work_in_place, is_mapped, run_on_host
from claret.array._engine._storage import Storage, View, allocate
from claret.array._planning._steps import Reducer, Reduction
from claret.array._semantics._views import AnyView, Axes, as_axes, copy, move_axis, part, permute, reshape
from claret.programs.scalars._conversions import literal
from claret.programs.scalars._operation import Operation, fixed
from claret.programs.scalars._operations import ADD, LOGICAL_OR, MULTIPLY, POSITIVE
from claret.programs.types._dtypes import BOOL, FLOAT16, FLOAT32, INT64, DType, c_type


@functools.cache
def reducer(operation: Operation, dtype: DType, identity: complex) -> Reducer:
    """The reduction by a built-in operation, which has to be commutative."""
    operator = operation.template(dtype).format("a", "b")
    compensated = operation is ADD and dtype.kind in "fc"
    return Reducer(f"reduce_{operation.name}", operator, literal(identity, dtype), compensated)


def fold(view: View, by: Reducer, dtype: DType, axis: Axes = None, keepdims: bool = False) -> Storage:
    """Convert the elements to `dtype`, and reduce them."""
    return defer(Reduction(by, dtype, tuple(sorted(as_axes(axis, view.ndim))), keepdims), (view,))


def product(view: View, dtype: DType, axes: tuple[int, ...], keepdims: bool) -> Storage:
    """The product of floats. The exponent is carried apart, since regrouped factors might overflow on the way."""
    if dtype.kind == "c":
        kept = [axis for axis in range(view.ndim) if axis not in axes]
        length = math.prod(view.shape[axis] for axis in axes)
        rows = reshape(permute(view, [*kept, *axes]), (view.size // length, length))
        last = part(View(scan(rows, reducer(MULTIPLY, dtype, 1), dtype, 1)), 1, -1, None)
        shape = [
            1 if axis in axes else size for axis, size in enumerate(view.shape) if keepdims or axis in kept
        ]
        return defer(POSITIVE, (reshape(last, tuple(shape)),))
    pair, name = np.result_type(dtype, 1j), c_type(dtype)
    scaled = Reducer("reduce_multiply", f"real_scaled_product_{name}(a, b)", literal(1, pair))
    folded = View(fold(view, scaled, pair, axes, keepdims))
    joined = fixed(
        "scale", f"ldexp({{0}}.x, (int)clamp({{0}}.y, ({name})-4096, ({name})4096))", (pair,), dtype
    )
    return defer(joined, (folded,))


def holds_anywhere(condition: Storage) -> bool:
    """Waits for the device."""
    return bool(download(View(fold(View(condition), reducer(LOGICAL_OR, BOOL, False), BOOL))))


def scan(view: View, by: Reducer, dtype: DType, axis: int) -> Storage:
    """Convert the elements to `dtype`, and scan them inclusively."""
    view = copy(view, FLOAT32) if view.dtype == FLOAT16 else view
    workspace, shape = view._layout.workspace, view.shape
    result = allocate(workspace.layout(dtype, shape))
    source = packed(view)
    _scan.scan(
        workspace.queue(),
        source.buffer,
        result.buffer,
        dtype,
        math.prod(shape[:axis]),
        shape[axis],
        math.prod(shape[axis + 1 :]),
        scratch(workspace),
        operator=f"{accumulator(by, dtype).combine}(a, b)",
        identity=f"{accumulator(by, dtype).identity}()",
        preamble=_scan_preamble(by, dtype),
        source_dtype=view.dtype,
        name=by.name.removeprefix("reduce_"),
    )
    return result


@functools.lru_cache(maxsize=256)
def _scan_preamble(by: Reducer, dtype: DType) -> str:
    return program_source([by.preamble], [accumulator(by, dtype).definitions], "")


def running_total(view: AnyView) -> AnyView:
    """The cumulative sum of a one-dimensional view."""
    return view.__class__(scan(view, reducer(ADD, INT64, 0), INT64, 0))


def sort(view: AnyView, axis: int, *, descending: bool = False, values: bool, indices: bool) -> list[AnyView]:
    """Those asked for of the sorted values and the indices that they came from. The sort is stable."""
    if view.dtype.kind == "V":
        raise TypeError('records have no order of their own: name the fields to sort by, as in order="x"')
    if view.dtype == FLOAT16:
        found = sort(copy(view, FLOAT32), axis, descending=descending, values=values, indices=indices)
        return [each if each.dtype == INT64 else copy(each, FLOAT16) for each in found]
    rows = move_axis(view, axis, -1)
    workspace, length = view._layout.workspace, rows.shape[-1]
    dtypes = [dtype for dtype, is_wanted in ((view.dtype, values), (INT64, indices)) if is_wanted]
    outputs = [allocate(workspace.layout(dtype, rows.shape)) for dtype in dtypes]
    is_for_numpy = rows.size and not indices and host_can_work_in_place(view)
    if is_for_numpy and _by_numpy.is_faster(view.dtype, rows.size // length, length):
        layout = workspace.layout(view.dtype, (rows.size // length, length))
        _sort_by_numpy(View(packed(rows), layout, 0), View(outputs[0], layout, 0), descending)
    elif rows.size:
        source = packed(rows)
        _sort.sort(
            workspace.queue(),
            source.buffer,
            outputs[0].buffer if values else None,
            view.dtype,
            rows.size // length,
            length,
            scratch(workspace),
            descending=descending,
            indices=outputs[-1].buffer if indices else None,
        )
    results = [move_axis(view.__class__(output), view.ndim - 1, axis) for output in outputs]
    return [result if result._layout.contiguous else copy(result) for result in results]


def _sort_by_numpy(source: View, target: View, descending: bool) -> None:
    workspace, rows = source._layout.workspace, source.shape[0]
    threads = _by_numpy.threads_for(workspace.device, source.size)
    function: Callable[..., None] = _by_numpy.sort_rows
    sources = [source]
    if rows < threads and is_mapped(target):
        function = _by_numpy.sort_split_rows
        sources.append(View(allocate(workspace.layout(INT64, (rows, threads)))))
        given, counts, split = (view._storage.buffer for view in (*sources, target))
        _by_numpy.split(workspace.queue(), given, counts, split, source.dtype, source.shape, threads)
    routine = functools.partial(function, descending=descending, threads=threads)
    run_on_host(functools.update_wrapper(routine, function), sources, [target])
