"""Writes to memory that exists, without pending work seeing them."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import numpy as np

from claret.array._codegen._formula import TARGET
from claret.array._engine._deferring import (
    HEAVY,
    broadcast_shapes,
    common_workspace,
    defer,
    prepare,
    store_reused,
)
from claret.array._engine._evaluation import evaluate, run_map
from claret.array._engine._storage import (
    Snapshot,
    Storage,
    View,
    allocate,
    is_broadcast,
    is_same,
    is_whole,
    may_overlap,
)
from claret.array._engine._trees import Tree
from claret.programs.scalars._operation import Operation, copy_as


def barrier(storage: Storage, spare: Container[Storage] = ()) -> None:
    """Get the storage ready to be written: evaluate it, and whatever is pending on it, apart from `spare`."""
    with storage.layout.workspace.lock:
        if storage.operands is not None:
            evaluate(storage)
        if storage.readers:
            _evaluate_readers(storage, spare)


def _evaluate_readers(storage: Storage, spare: Container[Storage]) -> None:
    links = storage.readers[:]
    for link in links:
        reader = link()
        if reader is not None and reader.operands is not None and reader not in spare:
            # Its own readers come first. They fuse it, and then most often nothing needs it any more.
            _evaluate_readers(reader, spare)
            del reader
            if (reader := link()) is not None:
                evaluate(reader)
    storage.readers[: len(links)] = [link for link in links if link() in spare]


def check_writable(target: View) -> None:
    if is_broadcast(target):
        raise ValueError(
            "a broadcast array is read-only, since its elements share memory: write to a .copy()"
        )
    if isinstance(target._storage, Snapshot):
        raise ValueError(
            "this field is not aligned in its records, so it is a read-only copy: "
            "assign all of it, as in records[name] = values, or make the dtype with align=True"
        )


def assign(target: View, operation: Operation, operands: tuple[Any, ...]) -> None:
    """`target[...] = operation(*operands)`, in one kernel where that is safe."""
    check_writable(target)
    storage, layout = target._storage, target._layout
    step, result, operands, weight = prepare(operation, operands, layout.workspace)
    if result.workspace is not layout.workspace:
        common_workspace([target, *(operand for operand in operands if isinstance(operand, View))])
    if result.shape != layout.shape and broadcast_shapes(result.shape, layout.shape) != layout.shape:
        raise ValueError(
            f"cannot write a result of shape {result.shape} into an array of shape {layout.shape}"
        )
    if result.dtype is not layout.dtype and not np.can_cast(result.dtype, layout.dtype, "same_kind"):
        raise TypeError(
            f"the result of {operation.name} is {result.dtype}, which cannot be written into an array of "
            f"{layout.dtype}: assign it to a new name, or convert it with .astype()"
        )

    with layout.workspace.lock:
        if weight > HEAVY:
            store_reused(operands)
        # A storage that is overwritten entirely can take new memory, and leave the old to the right-hand
        # side.
        can_move = is_whole(target) and not storage.exported
        if storage.readers or storage.operands is not None:
            barrier(storage, Tree(operands).nodes if can_move else ())
        tree = Tree(operands)
        overlapping = [leaf for leaf in tree.leaves.values() if leaf is target or may_overlap(leaf, target)]
        if not storage.readers and all(leaf is target or is_same(leaf, target) for leaf in overlapping):
            known = dict.fromkeys(map(id, overlapping), TARGET)
            run_map(storage.buffer, layout, target._offset, step, operands, known)
            return
        fresh = allocate(storage.layout if can_move else layout.workspace.layout(layout.dtype, layout.shape))
        run_map(fresh.buffer, layout if can_move else fresh.layout, 0, step, operands, {})
        if can_move:
            _exchange(storage, fresh)
        else:
            assign(target, copy_as(layout.dtype), (View(fresh),))


def _exchange(storage: Storage, other: Storage) -> None:
    """Swap their memory. The pending readers of `storage` follow what they were reading."""
    storage.buffer, other.buffer = other.buffer, storage.buffer
    storage.readers, other.readers = other.readers, storage.readers
    for link in other.readers:
        reader = link()
        if reader is not None and reader.operands is not None:
            reader.operands = tuple(
                View(other, operand._layout, operand._offset)
                if isinstance(operand, View) and operand._storage is storage
                else operand
                for operand in reader.operands
            )


def scatter(target: View, operation: Operation, operands: tuple[Any, ...]) -> None:
    """Run a step that has no output, but indexes the target's whole storage as `out`."""
    storage, workspace = target._storage, target._layout.workspace
    with workspace.lock:
        barrier(storage)
        operands = tuple(_detached(operand, storage) for operand in operands)
        step, result, operands, _ = prepare(operation, operands, workspace)
        nowhere = workspace.layout(target.dtype, result.shape, (0,) * len(result.shape))
        run_map(storage.buffer, nowhere, 0, step, operands, {})


def _detached(operand: Any, storage: Storage) -> Any:
    """The operand, or a copy of it if it might be in `storage`."""
    if not isinstance(operand, View) or not may_overlap(operand, View(storage)):
        return operand
    copy = defer(copy_as(operand.dtype), (operand,))
    evaluate(copy)
    return View(copy)
