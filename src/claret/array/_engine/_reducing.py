"""Runs reductions, which compute their pending input on the way."""

from __future__ import annotations

from typing import Any

from claret.array._codegen._formula import Formula, Reducer
from claret.array._codegen._launches import TooLargeError, reduce_launch
from claret.array._engine._deferring import prepare
from claret.array._engine._evaluation import describe, flatten, shorten
from claret.array._engine._storage import Storage, View, allocate
from claret.array._engine._workspace import Layout, Shape, dense_strides, remember
from claret.programs.scalars._operation import Operation, Step, copy_as


def reduce(
    reducer: Reducer, operation: Operation, operands: tuple[Any, ...], axes: Shape, keepdims: bool
) -> Storage:
    """Fold `operation(*operands)` over `axes`, which are in rising order."""
    step, layout, operands, _ = prepare(operation, operands)
    if keepdims:
        shape = tuple([1 if axis in axes else length for axis, length in enumerate(layout.shape)])
    else:
        shape = tuple([length for axis, length in enumerate(layout.shape) if axis not in axes])
    result = allocate(layout.workspace.layout(layout.dtype, shape))
    if result.layout.size:
        with layout.workspace.lock:
            _run(reducer, step, operands, layout, axes, result)
    return result


def _run(
    reducer: Reducer, step: Step, operands: tuple[Any, ...], layout: Layout, axes: Shape, result: Storage
) -> None:
    workspace = layout.workspace
    queue = workspace.queue()
    tokens: list[Any] = []
    arguments: list[Any] = []
    flatten(step, operands, tokens, arguments, {})
    key = (*tokens, layout, reducer, axes, queue._target)
    launch = workspace.launches.get(key)
    if launch is None:
        formula, strides = describe(tokens, layout.shape)
        kept = dense_strides(tuple(1 if axis in axes else length for axis, length in enumerate(layout.shape)))
        try:
            launch = reduce_launch(
                queue, Formula(formula, layout.dtype, reducer), layout.shape, [kept, *strides], axes
            )
        except TooLargeError:
            shorten(operands)
            return _run(reducer, step, operands, layout, axes, result)
        remember(workspace.launches, key, launch)

    output = result
    if launch.partials > 1:
        shape = (
            (result.layout.size, launch.partials)
            if launch.partials_last
            else (launch.partials, result.layout.size)
        )
        output = allocate(workspace.layout(layout.dtype, shape))
    for grid, local, sizes in launch.passes:
        launch.enqueue(queue, grid, local, (output.buffer, 0, *arguments, *sizes))
    if output is not result:
        copy = copy_as(layout.dtype).step((layout.dtype,), workspace)
        _run(reducer, copy, (View(output),), output.layout, (int(launch.partials_last),), result)
