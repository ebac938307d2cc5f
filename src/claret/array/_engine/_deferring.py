"""Records element-wise steps without running them, and keeps the pending trees within bounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import ref

import numpy as np

from claret.array._engine._evaluation import evaluate
from claret.array._engine._host import packer, scalar_kind, upload
from claret.array._engine._storage import URGENT, Storage, View
from claret.array._engine._trees import Tree
from claret.array._engine._workspace import Layout, Shape, Workspace, remember, workspace_for
from claret.programs.scalars._operation import Operation, Step

HEAVY = 128
"""A heavier tree is surveyed. Weights count what is shared twice, so it may turn out fine."""

_MOST_COST = 80
_HARMLESS_BYTES = HEAVY << 20
_BYTES_PER_ELEMENT = 64
_FEW_LEAVES = 4
_WORTH_A_LAUNCH = 1 << 16


class OperandError(TypeError):
    """An operand is of a type that we know nothing of, so its own operator may apply."""


_Resolution = tuple[Step, Layout, tuple[tuple[int, Callable[[Any], bytes]], ...], tuple[int, ...]]
"""What an operation does with operands of given layouts and types: its step, the layout of its result, how to
pack each number, and which operands broadcasting repeats often. A plain tuple unpacks most quickly."""


def defer(operation: Operation, operands: tuple[Any, ...]) -> Storage:
    """The result of the operation, most often still pending. Every error of shape or dtype is raised here."""
    step, layout, operands, weight = prepare(operation, operands)
    node = Storage(layout, step, operands, weight)
    link = ref(node)
    for operand in operands:
        if operand.__class__ is not bytes:
            readers = operand._storage.readers
            readers.append(link)
            if not len(readers) & 63:
                operand._storage.prune_readers()
    if weight > HEAVY:
        _restrain(node, operands)
    return node


def defer_pair(operation: Operation, left: View, right: View) -> Storage:
    """`record` without its loops, for the commonest step: one on two stored arrays, seen before."""
    first, second, layout = left._storage, right._storage, left._layout
    found = layout.workspace.resolutions.get((operation, layout, right._layout))
    weight = 1 + first.weight + second.weight
    if found is None or weight > HEAVY or first.operands or second.operands:
        return defer(operation, (left, right))
    node = Storage(found[1], found[0], (left, right), weight)
    link = ref(node)
    for storage in (first, second):
        storage.readers.append(link)
        if not len(storage.readers) & 63:
            storage.prune_readers()
    return node


def prepare(
    operation: Operation, operands: tuple[Any, ...], workspace: Workspace | None = None
) -> tuple[Step, Layout, tuple[Any, ...], int]:
    """The step, the layout of its result, its operands as views and bytes, and the weight of its tree.

    `workspace` is for operands that include no view.
    """
    key: tuple[Any, ...] = (operation,)
    weight = 1
    for operand in operands:
        if isinstance(operand, View):
            layout, storage = operand._layout, operand._storage
            # Only a result that is used as it stands can be computed on the spot.
            if layout is not storage.layout and storage.operands is not None:
                evaluate(storage)
            workspace = layout.workspace
            weight += storage.weight
            key += (layout,)
        else:
            weight += 1
            key += (operand.__class__,)

    found = workspace and workspace.resolutions.get(key)
    if not found:
        if workspace is None or not all(
            isinstance(each, View) or scalar_kind(each) is not None for each in operands
        ):
            return prepare(operation, _from_host(operation, operands, workspace), workspace)
        found = remember(workspace.resolutions, key, _resolve(operation, operands, workspace))
    step, layout, packers, repeated = found
    if packers:
        packed = list(operands)
        try:
            for number, pack in packers:
                packed[number] = pack(operands[number])
        except OverflowError:
            if (others := operation.on_overflow(operands)) is None:
                raise
            return prepare(operation, others, workspace)
        operands = tuple(packed)
    if repeated:
        _store_costly([operands[number] for number in repeated])
    return step, layout, operands, weight


def broadcast_shapes(*shapes: Shape) -> Shape:
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, length in enumerate(shape, len(result) - len(shape)):
            if result[axis] == 1:
                result[axis] = length
            elif length not in (1, result[axis]):
                raise ValueError(f"shapes {' and '.join(map(str, shapes))} cannot be broadcast together")
    return tuple(result)


def common_workspace(views: list[View]) -> Workspace:
    """The workspace that all of them are in."""
    workspace = views[0]._layout.workspace
    for view in views:
        other = view._layout.workspace
        if other is not workspace:
            if other.device == workspace.device:
                raise ValueError(
                    f"these arrays are in two contexts of {other.device.name}: "
                    "copy one with xp.asarray(array, context=...)"
                )
            raise ValueError(
                f"these arrays are on two devices, {workspace.device.name} and {other.device.name}: "
                "move one with array.to_device(...)"
            )
    return workspace


def _from_host(
    operation: Operation, operands: tuple[Any, ...], workspace: Workspace | None
) -> tuple[Any, ...]:
    converted = []
    for operand in operands:
        if type(operand) is np.ndarray and not operand.ndim and operand.dtype.kind in "biufc":
            operand = operand[()]
        elif isinstance(operand, np.ndarray | np.void | list | tuple | range):
            operand = View(upload(operand, workspace or workspace_for()))
        elif not isinstance(operand, View) and scalar_kind(operand) is None:
            raise OperandError(f"{operation.name} takes arrays and numbers, not {type(operand).__name__}")
        converted.append(operand)
    if workspace is None and not any(isinstance(operand, View) for operand in converted):
        converted[0] = View(upload(converted[0], workspace_for()))
    return tuple(converted)


def _resolve(operation: Operation, operands: tuple[Any, ...], workspace: Workspace) -> _Resolution:
    views = {number: operand for number, operand in enumerate(operands) if isinstance(operand, View)}
    if views:
        common_workspace([*views.values()])
    kinds = tuple(
        operand.dtype if isinstance(operand, View) else scalar_kind(operand) for operand in operands
    )
    step = operation.step(kinds, workspace)
    shape = broadcast_shapes(*(view.shape for view in views.values()))
    layout = workspace.layout(step.inputs[0] if step.output is None else step.output, shape)
    packers = [(n, packer(kind, step.inputs[n])) for n, kind in enumerate(kinds) if n not in views]
    repeated = [n for n, view in views.items() if layout.size >= max(4 * view.size, _WORTH_A_LAUNCH)]
    return step, layout, tuple(packers), tuple(repeated)


def _store_costly(operands: list[View]) -> None:
    for operand in operands:
        if any(node.step.costly for node in Tree([operand]).nodes):
            evaluate(operand._storage)


def store_reused(operands: tuple[Any, ...]) -> None:
    """Evaluate the operands that an earlier kernel has computed on the way to something else.

    Otherwise a loop that only ever looks at `x.sum()` would start from its first round each time.
    """
    for operand in operands:
        if operand.__class__ is not bytes:
            storage = operand._storage
            if storage.weight >= URGENT and storage.layout.nbytes <= storage.layout.workspace.memory // 16:
                evaluate(storage)


def _restrain(node: Storage, operands: tuple[Any, ...]) -> None:
    workspace = node.layout.workspace
    with workspace.lock:
        store_reused(operands)
        tree = Tree(operands)
        while tree.cost > _MOST_COST and tree.nodes:
            for storage in tree.cut(_MOST_COST):
                evaluate(storage)
            tree = Tree(operands)
        storages = {leaf._storage for leaf in tree.leaves.values()}
        held = sum(storage.layout.nbytes for storage in storages)
        # An eager library would have let go of these by now, if the program has.
        hoards = held > max(_HARMLESS_BYTES, _BYTES_PER_ELEMENT * node.layout.size) or (
            len(storages) > _FEW_LEAVES and held > max(workspace.memory // 4, node.layout.nbytes)
        )
        if hoards or any(storage.exported for storage in storages):
            evaluate(node)
        elif node.operands is not None:
            node.weight = tree.cost + (held >> 20)
