"""Checks and shapes of writes. The compiled module keeps pending work from seeing them."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret._native.core import Layout, Recipe, View, run_statement
from claret._native.core import assign as assign
from claret._native.core import barrier as barrier
from claret.array._engine._deferring import broadcast_shapes, common_workspace
from claret.array._engine._memory import copied
from claret.array._engine._storage import Storage, may_overlap
from claret.array._planning._access import axis_steps
from claret.array._planning._steps import Join, Write
from claret.programs.scalars._operation import Operation, copy_as

_MOST_BOXES_OF_A_VECTOR = 32


def check_writable(target: View) -> None:
    if target._layout.broadcast:
        raise ValueError(
            "a broadcast array is read-only, since its elements share memory: write to a .copy()"
        )
    if target._is_locked:
        raise ValueError("this array is read-only: write to a .copy()")
    if target._storage.read_only:
        raise ValueError(
            "this field is not aligned in its records, so it is a read-only copy: "
            "assign all of it, as in records[name] = values, or make the dtype with align=True"
        )


def may_rebind(view: View) -> bool:
    """Whether `view /= 2` makes a new array, instead of raising, if the result does not fit."""
    return not (view.ndim or view._storage.layout.shape or view._storage.exported)


def resolve_write(operation: Operation, target: Layout, result: Layout) -> Recipe:
    if result.workspace is not target.workspace:
        common_workspace([View(Storage(target)), View(Storage(result))])
    if result.shape != target.shape and broadcast_shapes(result.shape, target.shape) != target.shape:
        raise ValueError(
            f"cannot write a result of shape {result.shape} into an array of shape {target.shape}"
        )
    if result.dtype is not target.dtype and not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypeError(
            f"the result of {operation.name} is {result.dtype}, which cannot be written into an array of "
            f"{target.dtype}: assign it to a new name, or convert it with .astype()"
        )
    return Recipe(Write(target.strides), target.workspace.layout(target.dtype, target.shape), (result,))


def resolve_replacement(whole: Layout, target: Layout, offset: int, result: Layout) -> Recipe | None:
    """How to make a storage's new value from a result and its old one, if the target is all of it or a box in it."""
    workspace = target.workspace
    if target.contiguous and target.nbytes == whole.nbytes:
        step = copy_as(target.dtype).step((result.dtype,), workspace)
        return Recipe(step, workspace.layout(target.dtype, target.shape), (result,))
    if whole.ndim == 1:
        # Each new box needs a plan, but writes in place share one. All vectors of a layout count together.
        boxes = workspace.counts.put(whole, (workspace.counts.get(whole) or 0) + 1)
        if boxes > _MOST_BOXES_OF_A_VECTOR:
            return None
    found = axis_steps(target.shape, target.strides, offset, whole.shape)
    if found is None or target.dtype != whole.dtype:
        return None
    moves = [move for _, steps in found for move in steps]
    if moves != [(axis, 1) for axis, stride in enumerate(target.strides) if stride] or any(
        len(s) > 1 for _, s in found
    ):
        return None
    strides = (0,) * (target.ndim - result.ndim) + result.strides
    box = [(target.shape[steps[0][0]], strides[steps[0][0]]) if steps else (1, 0) for _, steps in found]
    inside = workspace.layout(result.dtype, tuple(size for size, _ in box), tuple(step for _, step in box))
    corners = tuple(start for start, _ in found), (0,) * whole.ndim
    return Recipe(Join(whole.dtype, corners, whole.shape, "assign"), whole, (inside, whole))


def scatter(target: View, operation: Operation, operands: tuple[Any, ...]) -> None:
    """Run a step that has no output, but indexes the target's whole storage as `out`, of its first operand's type."""
    storage = target._storage
    with target._layout.workspace.lock:
        operands = tuple(_detached(operand, storage) for operand in operands)
        barrier(storage)
        run_statement(View(storage), operation, operands)


def _detached(operand: Any, storage: Storage) -> Any:
    """The operand, or a copy of it if it might be in `storage`."""
    if not isinstance(operand, View) or not may_overlap(operand, View(storage)):
        return operand
    return View(copied(operand))
