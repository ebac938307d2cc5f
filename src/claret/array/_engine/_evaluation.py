"""Runs a tree of pending steps as one kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from claret.array._codegen._formula import Formula, Leaf, Token
from claret.array._codegen._launches import TooLargeError, map_launch
from claret.array._engine._storage import URGENT, Storage
from claret.array._engine._trees import Tree
from claret.array._engine._workspace import Layout, Shape, remember
from claret.programs.scalars._operation import Step

if TYPE_CHECKING:
    from claret.runtime.memory._buffer import Buffer


def evaluate(storage: Storage) -> None:
    """Enqueue the storage's work, if it is pending."""
    layout = storage.layout
    with layout.workspace.lock:
        operands = storage.operands
        if operands is not None:
            # An attempt that failed has left its buffer.
            if (buffer := storage.buffer) is None:
                buffer = storage.buffer = layout.bin.take()
            if len(operands) != 2 or not _run_pair(buffer, layout, storage.step, operands):
                run_map(buffer, layout, 0, storage.step, operands, {})
            storage.operands = None
            storage.weight = layout.weight


def _run_pair(buffer: Buffer, layout: Layout, step: Step, operands: tuple[Any, ...]) -> bool:
    """`run_map` without its loops, for the commonest tree: one step on two stored arrays, seen before."""
    left, right = operands
    if left.__class__ is bytes or right.__class__ is bytes:
        return False
    first, second, workspace = left._storage, right._storage, layout.workspace
    queue = workspace.context._quick_queue()
    if first.operands or second.operands or queue is None or queue._out_of_order:
        return False
    launch = workspace.launches.get((left._layout, right._layout, step, layout, queue._target))
    if launch is None:
        return False
    arguments = (buffer, 0, first.buffer, left._offset, second.buffer, right._offset)
    for grid, local, sizes in launch.passes:
        launch.enqueue(queue, grid, local, arguments + sizes)
    return True


def run_map(
    buffer: Buffer, layout: Layout, offset: int, step: Step, operands: tuple[Any, ...], known: dict[Any, int]
) -> None:
    """Write `step(*operands)` to the elements of `layout`. `known` is as for `flatten`. The lock is held."""
    workspace = layout.workspace
    queue = workspace.queue()
    tokens: list[Any] = []
    arguments = [buffer, offset]
    flatten(step, operands, tokens, arguments, known.copy())
    key = (*tokens, layout, queue._target)
    launch = workspace.launches.get(key)
    if launch is None:
        if not layout.size:
            return
        formula, strides = describe(tokens, layout.shape)
        try:
            launch = map_launch(
                queue, Formula(formula, layout.dtype), layout.shape, [layout.strides, *strides]
            )
        except TooLargeError:
            shorten(operands)
            return run_map(buffer, layout, offset, step, operands, known)
        remember(workspace.launches, key, launch)
    for grid, local, sizes in launch.passes:
        launch.enqueue(queue, grid, local, (*arguments, *sizes))


def flatten(
    step: Step, operands: tuple[Any, ...], tokens: list[Any], arguments: list[Any], known: dict[Any, int]
) -> None:
    """Append the tree's tokens, with a layout for each leaf, and its kernel arguments.

    `known` gives the token that repeats a value, by the pending storage or by the `id` of the leaf.
    """
    for operand in operands:
        if operand.__class__ is bytes:
            tokens.append(None)
            arguments.append(operand)
            continue
        storage = operand._storage
        if storage.operands is None:
            identity = id(operand)
            if identity in known:
                tokens.append(known[identity])
            else:
                known[identity] = len(tokens)
                tokens.append(operand._layout)
                arguments += (storage.buffer, operand._offset)
        elif storage in known:
            tokens.append(known[storage])
        else:
            flatten(storage.step, storage.operands, tokens, arguments, known)
            known[storage] = len(tokens) - 1
            # If this is ever used again, it is worth storing.
            storage.weight = URGENT
    tokens.append(step)


def describe(tokens: list[Any], shape: Shape) -> tuple[tuple[Token, ...], list[Shape]]:
    """The tokens without their shapes, and the strides of each leaf when it is broadcast to `shape`."""
    leaves = [token for token in tokens if isinstance(token, Layout)]
    strides = [(0,) * (len(shape) - len(leaf.shape)) + leaf.strides for leaf in leaves]
    return tuple(Leaf(t.dtype, t.role) if isinstance(t, Layout) else t for t in tokens), strides


def shorten(operands: tuple[Any, ...]) -> None:
    """Evaluate about half of a tree that does not fit one kernel."""
    tree = Tree(operands)
    if not tree.nodes:
        raise ValueError(
            "this operation has more operands and axes than a kernel on this device has arguments"
        )
    for storage in tree.cut(tree.cost // 2):
        evaluate(storage)
