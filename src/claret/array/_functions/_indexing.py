"""Elements by their indices. An index out of range raises `IndexError`, so these wait for the device."""

from __future__ import annotations

from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes
from claret.array._engine._storage import positions
from claret.array._functions._conversion import as_array, as_arrays
from claret.array._semantics import _gathering, _views


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Array:
    """The elements at `indices` along an axis. Without an axis, `x` is flattened."""
    x = _views.flat(as_array(x)) if axis is None else as_array(x)
    if getattr(getattr(indices, "dtype", None), "kind", "i") == "b":
        raise IndexError("take needs integers: for a mask, write x[mask]")
    key = list(indices) if isinstance(indices, tuple) else indices
    taken = x[(*[slice(None)] * _views.as_axis(axis or 0, x.ndim), key)]
    return taken.copy() if taken._storage is x._storage else taken


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """For each line along an axis, the elements at its own indices, such as those from `argsort`."""
    x, indices = as_arrays(x, indices)
    if indices.ndim != x.ndim:
        raise ValueError(f"the indices need {x.ndim} axes like the array, but have shape {indices.shape}")
    axis = _views.as_axis(axis, x.ndim)
    shape, strides = _views.replaced(x.shape, axis, 1), x._layout.strides
    broadcast_shapes(shape, indices.shape)
    _gathering.check_indices(indices, x.shape[axis], axis)
    lines = positions(x._layout.workspace, shape, strides, x._offset)
    where = _gathering.advance(lines, _gathering.Pick(indices, x.shape[axis], strides[axis]))
    return Array(_gathering.gather(x, where))
