"""What an operation does with operands of given layouts and types. The compiled module remembers the answers."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from claret._native.core import Recipe, View
from claret._native.core import defer as defer
from claret.array._engine._host import packer, scalar_kind, upload
from claret.array._engine._workspace import Shape, Workspace, workspace_for
from claret.array._planning._steps import Algorithm, Fill, Join, Reduction, Shift
from claret.programs.scalars._operation import Operation, copy_as
from claret.programs.scalars._operations import BY_UFUNC, EXPM1, FLOOR_DIVIDE, ROUND, SQUARED_ABS, WHERE
from claret.runtime.base._capturing import derived


class OperandError(TypeError):
    """An operand is of a type that we know nothing of, so its own operator may apply."""


def resolve(
    operation: Any, operands: tuple[Any, ...], workspace: Workspace | None
) -> Recipe | tuple[Any, ...]:
    """The recipe, or if some operands are on the host, the operands as arrays and numbers."""
    if workspace is None or not all(
        isinstance(each, View) or scalar_kind(each) is not None for each in operands
    ):
        return _from_host(operation, operands, workspace)
    views = [operand for operand in operands if isinstance(operand, View)]
    if views:
        common_workspace(views)
    kinds = tuple(
        operand.dtype if isinstance(operand, View) else scalar_kind(operand) for operand in operands
    )
    step = operation
    inputs: tuple[Any, ...]
    if isinstance(operation, Reduction):
        copy_as(operation.dtype).step(kinds, workspace)
        lengths = [1 if axis in operation.axes else length for axis, length in enumerate(views[0].shape)]
        shape = tuple(
            length for axis, length in enumerate(lengths) if operation.keepdims or axis not in operation.axes
        )
        dtype, inputs = operation.dtype, (operation.dtype,)
    elif isinstance(operation, Algorithm):
        dtype, shape, inputs = operation.dtype, operation.shape, kinds
    elif isinstance(operation, Shift):
        dtype, shape, inputs = views[0].dtype, operation.shape, kinds
    elif isinstance(operation, Join | Fill):
        dtype, shape, inputs = operation.dtype, operation.shape, (operation.dtype,) * len(operands)
        steps = [copy_as(dtype).step((kind,), workspace) for kind in kinds]
        step = steps[0] if isinstance(operation, Fill) else operation
    else:
        # Loops come with ever new shapes, but with the same types.
        typed = "step", operation, *kinds
        step = workspace.recipes.get(typed) or workspace.recipes.put(typed, operation.step(kinds, workspace))
        dtype, inputs = step.inputs[0] if step.output is None else step.output, step.inputs
        shape = broadcast_shapes(*(view.shape for view in views))
    described = tuple(
        operand._layout if isinstance(operand, View) else packer(wanted)
        for operand, wanted in zip(operands, inputs, strict=True)
    )
    is_fill = step.name == "copy" and not views
    is_scalar = not shape and gives_scalar(operation)
    return Recipe(step, workspace.layout(dtype, shape), described, inputs, is_fill, is_scalar)


def gives_scalar(operation: Any) -> bool:
    """Whether NumPy gives a scalar in place of a 0-d result."""
    return (
        operation is not WHERE and operation.name != "copy" and not isinstance(operation, Fill | Shift | Join)
    )


def compute_on_host(operation: Any, recipe: Recipe, operands: tuple[Any, ...]) -> Any:
    """The result for operands whose values the host knows, or None if NumPy has no function for it."""
    function = _host_function(operation)
    if function is None or any(dtype.kind == "V" for dtype in (recipe.layout.dtype, *recipe.step.inputs)):
        return None
    known = [
        (each._storage.constant, each.dtype, each._offset) if isinstance(each, View) else each
        for each in operands
    ]
    return _computed(function, recipe, *known)


@derived
def _computed(function: Any, recipe: Recipe, *operands: Any) -> Any:
    values = [
        np.ndarray((), each[1], each[0], each[2] * each[1].itemsize)
        if isinstance(each, tuple)
        else np.array(each, dtype)
        for each, dtype in zip(operands, recipe.step.inputs, strict=True)
    ]
    # The device gives no warnings either.
    with np.errstate(all="ignore"):
        converted = [
            (value.real if dtype.kind in "iuf" else value).astype(dtype)
            for value, dtype in zip(values, recipe.step.inputs, strict=True)
        ]
        try:
            return np.asarray(function(*converted)).astype(recipe.layout.dtype)[()]
        except ValueError:  # An integer to a negative power.
            return None


@functools.lru_cache(maxsize=512)
def _host_function(operation: Any) -> Any:
    if not isinstance(operation, Operation):
        return None
    if operation.name == "copy":
        return np.asarray
    others = {
        WHERE: np.where,
        ROUND: np.round,
        SQUARED_ABS: lambda x: (x * x.conj()).real,
        # At infinities and zeros these follow the standard, as the device does, and NumPy does not.
        FLOOR_DIVIDE: lambda x, y: x / y if np.isinf(x) or np.isinf(y) else x // y,
        EXPM1: lambda x: np.expm1(x) if np.isfinite(x) and (x or x.dtype.kind != "c") else np.exp(x) - 1,
        BY_UFUNC[np.tanh]: _tanh,
    }
    return others.get(operation) or next((ufunc for ufunc, own in BY_UFUNC.items() if own is operation), None)


def _tanh(x: Any) -> Any:
    is_far = x.dtype.kind == "c" and np.isinf(x.real)
    return complex(np.sign(x.real), np.copysign(0, x.imag)) if is_far else np.tanh(x)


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
    workspace: Workspace = views[0]._layout.workspace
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


def _from_host(operation: Any, operands: tuple[Any, ...], workspace: Workspace | None) -> tuple[Any, ...]:
    converted = []
    for operand in operands:
        if operand.__class__ is np.ndarray and not operand.ndim and operand.dtype.kind in "biufc":
            operand = operand[()]
        elif isinstance(operand, np.ndarray | np.void | list | tuple | range):
            operand = View(upload(operand, workspace or workspace_for()))
        elif not isinstance(operand, View) and scalar_kind(operand) is None:
            raise OperandError(f"{operation.name} takes arrays and numbers, not {type(operand).__name__}")
        converted.append(operand)
    if workspace is None and not any(isinstance(operand, View) for operand in converted):
        # One of NumPy's scalars if there is any, so that Python's numbers stay weak.
        first = next((n for n, each in enumerate(converted) if isinstance(each, np.generic)), 0)
        converted[first] = View(upload(converted[first], workspace_for()))
    return tuple(converted)
