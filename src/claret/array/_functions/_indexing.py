"""Reading and writing elements by indices and masks. Indices on the device are checked, which waits for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes, defer
from claret.array._engine._host import scalar_kind
from claret.array._engine._storage import positions
from claret.array._functions._arguments import as_target, check_cast, deliver
from claret.array._functions._conversion import Operand, as_array, as_arrays, asarray, beside
from claret.array._functions._creation import arange, zeros_like
from claret.array._functions._elementwise import maximum, minimum
from claret.array._functions._folding import as_mask
from claret.array._functions._shapes import along, broadcast_arrays, diagonal
from claret.array._semantics import _folds, _gathering, _views
from claret.array._semantics._bounds import check_indices
from claret.programs.scalars._operations import WHERE
from claret.programs.types._dtypes import BOOL, INT64


def take(
    a: Operand, indices: Operand, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Array:
    """The elements at `indices` along an axis. Without an axis, `a` is flattened."""
    a, axis = along(asarray(a, like=indices), axis)
    key = within(a, indices, a.shape[axis], mode)
    taken = a[(*[slice(None)] * axis, key)] if mode == "raise" else _gathering.take(a, key, axis)
    return deliver(taken.copy() if taken._storage is a._storage else taken, out)


def within(x: Array, indices: Any, length: int, mode: str) -> Any:
    """Integers, wrapped or clipped to the length. With the mode "raise" they are left for indexing to check."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode is 'raise', 'wrap' or 'clip', not {mode!r}")
    key = indices if isinstance(indices, Array) else np.asarray(indices)
    if key.dtype == BOOL or (not key.size and not hasattr(indices, "dtype")):
        key = key.astype(INT64)
    if key.dtype.kind not in "iu":
        raise TypeError(f"indices are integers, not {key.dtype}")
    if mode == "raise":
        return key
    if key.size and not length:
        raise IndexError("an empty axis has no element to index")
    wide = beside(x, key, INT64)
    return wide % length if mode == "wrap" else minimum(maximum(wide, 0), length - 1)


def take_along_axis(arr: Operand, indices: Operand, axis: int | None = -1) -> Array:
    """For each line along an axis, the elements at its own indices, such as those from `argsort`."""
    arr, indices = as_arrays(arr, indices)
    arr, axis = along(arr, axis)
    _check_lines(arr, indices)
    broadcast_shapes(_views.replaced(arr.shape, axis, 1), indices.shape)
    check_indices(indices, arr.shape[axis], axis)
    return pick_along(arr, indices, axis)


def pick_along(x: Array, indices: Array, axis: int) -> Array:
    """`take_along_axis`, for indices that are known to be valid."""
    shape, strides = _views.replaced(x.shape, axis, 1), x._layout.strides
    lines = positions(x._layout.workspace, shape, strides, x._offset)
    where = _gathering.advance(lines, indices, x.shape[axis], strides[axis])
    return Array(_gathering.gather(x, where))


def put_along_axis(arr: Array, indices: Operand, values: Operand, axis: int | None) -> None:
    """Write to the elements that `take_along_axis` reads."""
    if axis is None:
        return put(arr, indices, values)
    arr, indices = on_device(arr, "arr"), beside(arr, indices)
    _check_lines(arr, indices)
    key = [_views.with_trailing_axes(arange(n, like=arr), arr.ndim - 1 - i) for i, n in enumerate(arr.shape)]
    key[_views.as_axis(axis, arr.ndim)] = indices
    arr[tuple(key)] = values


def put(a: Array, ind: Operand, v: Operand, mode: str = "raise") -> None:
    """Write to these indices of the flattened array. The values are repeated as often as needed."""
    key = within(on_device(a, "a"), ind, a.size, mode).reshape(-1)
    values = _views.flat(beside(a, v, a.dtype))
    if values.size:
        write_flat(a, key, _cycled(values, arange(key.size, like=a)))


def write_flat(a: Array, key: Any, values: Any) -> None:
    """`a.ravel()[key] = values`, also where that is a copy."""
    flat = _views.flat(a)
    flat[key] = values
    if flat._storage is not a._storage:
        a[...] = _views.reshape(flat, a.shape)


def putmask(a: Array, /, mask: Operand, values: Operand) -> None:
    """Where the mask holds, write the value with the same flat index. The values are repeated as needed."""
    _write_masked(a, mask, values, lambda chosen: arange(a.size, like=a))


def place(arr: Array, mask: Operand, vals: Operand) -> None:
    """Write the values, in turn, to where the mask holds. They are repeated as needed."""
    _write_masked(arr, mask, vals, lambda chosen: _folds.running_total(chosen) - 1)


def _write_masked(a: Array, mask: Operand, values: Operand, numbering: Callable[[Array], Array]) -> None:
    chosen = _views.flat(beside(on_device(a, "the first argument"), mask, BOOL))
    source = _views.flat(beside(a, values, a.dtype))
    if chosen.size != a.size:
        raise ValueError(f"the mask has {chosen.size} elements, but the array has {a.size}")
    if source.size:
        new = _views.reshape(_cycled(source, numbering(chosen)), a.shape)
        a[...] = Array(defer(WHERE, (_views.reshape(chosen, a.shape), new, a)))
    elif chosen.any():
        raise ValueError("there are no values to write")


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """`dst[...] = src`, where `where` holds, if the rule `casting` allows it."""
    target = as_target(dst, "dst")
    is_weak = type(src) in (int, float, complex)
    source = src if scalar_kind(src) else asarray(src, like=target)
    check_cast(
        np.result_type(target.dtype, src) if is_weak else np.result_type(source), target.dtype, casting, "src"
    )
    if not isinstance(target, Array):
        np.copyto(target, np.asarray(source), "unsafe", np.asarray(where))
    elif where is True:
        target[...] = source if isinstance(source, Array) else beside(target, source, target.dtype)
    else:
        target[...] = Array(
            defer(WHERE, (as_mask(where, target), beside(target, source, target.dtype), target))
        )


def fill_diagonal(a: Array, val: Operand, wrap: bool = False) -> None:
    """Write to the main diagonal. The values are repeated as needed. `wrap` goes on below it in a tall matrix."""
    if on_device(a, "a").ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ValueError(f"a diagonal needs a matrix, or axes of one length, but the shape is {a.shape}")
    if wrap and a.ndim == 2:
        return put(a, arange(0, a.size, a.shape[1] + 1, like=a), val)
    line = a
    while line.ndim > 1:
        line = diagonal(line)
    if scalar_kind(val):
        line[...] = beside(a, val, a.dtype)
    elif (values := _views.flat(beside(a, val, a.dtype))).size:
        line[...] = _cycled(values, arange(line.size, like=a))


def compress(condition: Operand, a: Operand, axis: int | None = None, out: Any = None) -> Array:
    """The slices along an axis for which the condition holds. Without an axis, `a` is flattened."""
    mask, a = as_arrays(condition, a)
    if mask.ndim != 1:
        raise ValueError(f"the condition is a vector, not of shape {mask.shape}")
    return take(a, Array(_gathering.true_positions(mask.astype(BOOL, copy=False))._storage), axis, out)


def extract(condition: Operand, arr: Operand) -> Array:
    """The elements for which the condition holds, both being flattened."""
    return compress(_views.flat(asarray(condition, like=arr)), arr)


def choose(a: Operand, choices: Any, out: Any = None, mode: str = "raise") -> Array:
    """For each element, that of the choice which `a` numbers. All are broadcast together."""
    numbers = asarray(a, like=choices)
    key = within(numbers, numbers, len(choices), mode)
    if not len(choices) or (mode == "raise" and ((key < 0) | (key >= len(choices))).any()):
        raise ValueError(f"an entry is not the number of one of the {len(choices)} choices")
    if not isinstance(choices, Array | np.ndarray):
        return deliver(select([key == n for n in range(len(choices))], choices, choices[-1]), out)
    options, key = broadcast_arrays(_views.move_axis(beside(numbers, choices), 0, -1), key[..., None])
    return deliver(pick_along(options, key[..., :1], options.ndim - 1)[..., 0], out)


def select(condlist: Sequence[Operand], choicelist: Sequence[Operand], default: Operand = 0) -> Array:
    """For each element, the choice of the first condition that holds, or else `default`."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("select needs one choice for each condition, and at least one")
    choices: list[Any] = [*choicelist, default]
    strong = [each for each in choices if type(each) not in (int, float, complex)]
    arrays = as_arrays(*condlist, *strong)
    conditions, weak = (
        arrays[: len(condlist)],
        [each for each in choices if type(each) in (int, float, complex)],
    )
    if any(condition.dtype != BOOL for condition in conditions):
        raise TypeError("the conditions of select are booleans")
    dtype = np.result_type(*(each.dtype for each in arrays[len(condlist) :]), *weak)
    result = beside(arrays[0], default, arrays[0]._layout.workspace.default(dtype))
    for condition, choice in zip(conditions[::-1], choices[-2::-1], strict=True):
        result = Array(defer(WHERE, (condition, choice, result)))
    return result


def piecewise(x: Operand, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Each function or number where its condition holds. One more applies where none does, and otherwise 0."""
    x = as_array(x)
    is_single = not np.ndim(condlist) if not isinstance(condlist, list | tuple) else False
    is_single = is_single or (x.ndim > 0 and not np.ndim(condlist[0]))
    masks = [beside(x, each, BOOL) for each in ([condlist] if is_single else condlist)]
    if len(funclist) == len(masks) + 1:
        masks.append(~asarray(masks).any(0))
    if len(funclist) != len(masks):
        raise ValueError(
            f"with {len(masks)} conditions, {len(masks)} or {len(masks) + 1} functions are expected"
        )
    result = zeros_like(x)
    for mask, function in zip(masks, funclist, strict=True):
        if not callable(function):
            result[mask] = function
        elif (chosen := x[mask]).size:
            result[mask] = function(chosen, *args, **kw)
    return result


def on_device(x: Any, name: str) -> Array:
    """An argument that is changed in place."""
    if not isinstance(x, Array):
        raise TypeError(
            f"{name} is changed in place, so it has to be an array on a device, not {type(x).__name__}"
        )
    return x


def _cycled(values: Array, numbers: Array) -> Array:
    return _gathering.take(values, numbers % values.size)


def _check_lines(x: Array, indices: Array) -> None:
    if indices.ndim != x.ndim:
        raise ValueError(f"the indices need {x.ndim} axes like the array, but have shape {indices.shape}")
