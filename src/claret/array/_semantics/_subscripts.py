"""`array[key]` and `array[key] = value`, by NumPy's rules."""

from __future__ import annotations

import itertools
import operator
from typing import Any

import numpy as np

from claret.array._engine._deferring import common_workspace
from claret.array._engine._host import as_element, scalar_kind, upload
from claret.array._engine._memory import download
from claret.array._engine._storage import View, allocate, is_same
from claret.array._engine._workspace import Shape, Workspace
from claret.array._engine._writing import assign, check_writable
from claret.array._semantics import _gathering, _views
from claret.array._semantics._bounds import are_distinct, check_indices, learn_if_distinct, out_of_bounds
from claret.array._semantics._gathering import Pick, Selection
from claret.array._semantics._views import AnyView
from claret.errors._base import warn
from claret.programs.scalars._operation import copy_as, fixed
from claret.programs.types._dtypes import BOOL, INT64, UINT8, DType, as_dtype

_ARRAYS = View | np.ndarray
_FEW_INDICES = 64
"""The host sees at once whether so many repeat, which spares a write the kernels that sort that out."""


def read(view: AnyView, key: Any) -> AnyView:
    if isinstance(key, str):
        return _views.member(view, *_field(view, key))
    items = _items(key)
    if View._select(view, items) is not None:  # Its integers were of other types.
        return View.__getitem__(view, items)
    return view.__class__(_gathering.gather(view, _select(view, items).locations()))


def write(view: View, key: Any, value: Any) -> None:
    check_writable(view)
    if isinstance(key, str):
        return _write_field(view, key, value)
    items = _items(key)
    value = _as_value(value, view.dtype, view._layout.workspace)
    if len(items) == 1 and _is_device_mask(items[0]) and items[0].size and not getattr(value, "ndim", 0):
        # This needs no count of the true elements, and so no wait.
        [mask] = items
        _check_mask(mask, view.shape[: mask.ndim], 0)
        choose = fixed("where", "{0} ? {1} : {2}", (BOOL, view.dtype, view.dtype), view.dtype)
        return assign(view, choose, (_views.with_trailing_axes(mask, view.ndim - mask.ndim), value, view))

    selection = _select(view, items)
    value = _fitted(value if selection.picked_shape else as_element(value, view.dtype), selection.shape)
    if selection.picks:
        _scatter(view, selection, value)
    elif not (isinstance(value, View) and is_same(value, selection.rest)):
        assign(selection.rest, copy_as(view.dtype), (value,))


def warn_if_imaginary_lost(source: DType, target: DType) -> None:
    if source.kind == "c" and target.kind in "iuf":
        message = f"converting {source} to {target} discards the imaginary part"
        warn(message, np.exceptions.ComplexWarning)


def converted(view: AnyView, dtype: DType) -> AnyView:
    """A copy with another dtype. Records with the same fields may differ in their offsets and types."""
    if view.dtype == dtype or dtype.names is None or view.dtype.names != dtype.names:
        return _views.copy(view, dtype)
    result = view.__class__(allocate(view._layout.workspace.layout(dtype, view.shape)))
    assign(_views.as_bytes(result), copy_as(UINT8), (0,))
    for name in dtype.names:
        _write_field(result, name, read(view, name))
    return result


def _items(key: Any) -> tuple[Any, ...]:
    """Each is None, an ellipsis, a slice, an int, or an array of the host or the device."""
    return tuple(map(_item, key)) if isinstance(key, tuple) else (_item(key),)


def _item(item: Any) -> Any:
    if item is None or item is ... or type(item) is int or isinstance(item, slice):
        return item
    if isinstance(item, View):
        # One integer is a scalar in NumPy, so `m[m[:, 0].argmax()]` is a view. Checking it would wait too.
        return item if item.ndim or item.dtype.kind not in "iu" else int(download(item))
    if isinstance(item, bool | np.bool_ | np.ndarray | list | tuple | range):
        array = np.asarray(item)
        if array.dtype.kind in "biu":
            return array
        if not array.size and not isinstance(item, np.ndarray):
            return array.astype(INT64)
        if array.dtype.kind == "U":
            raise IndexError("fields are taken one at a time, as in records[name]")
        raise IndexError(f"an array of indices holds integers or booleans, not {array.dtype}")
    try:
        return operator.index(item)
    except TypeError:
        raise IndexError(
            f"an index is an integer, a slice, an ellipsis, None or an array, not {type(item).__name__}"
        ) from None


def _is_device_mask(item: Any) -> bool:
    return isinstance(item, View) and item.dtype == BOOL


def _axes_taken(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return int(item.ndim) if isinstance(item, _ARRAYS) and item.dtype == BOOL else 1


def _select(view: View, items: tuple[Any, ...]) -> Selection:
    lengths, steps = view.shape, view._layout.strides
    taken = sum(map(_axes_taken, items))
    if taken > len(lengths):
        raise IndexError(f"too many indices: the array has {len(lengths)} axes, but {taken} were indexed")
    if len(items) == 1 and isinstance(items[0], View):  # The commonest case, `a[indices]`.
        offset = view._offset
        return Selection(
            view._view(lengths[taken:], steps[taken:], offset), _picks(view, items[0], 0), 0, offset
        )
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can have only one ellipsis")

    axes: list[tuple[int, int]] = []
    picks: list[Pick] = []
    offset, axis, place = view._offset, 0, None
    for item in items:
        count = len(lengths) - taken if item is ... else _axes_taken(item)
        if item is None:
            axes.append((1, 0))
        elif item is ...:
            axes += zip(lengths[axis : axis + count], steps[axis : axis + count], strict=True)
        elif isinstance(item, slice):
            kept = range(lengths[axis])[item]
            axes.append((len(kept), kept.step * steps[axis]))
            offset += kept.start * steps[axis]
        else:
            place = len(axes) if place is None else place
            if not isinstance(item, int):
                picks += _picks(view, item, axis)
            elif -lengths[axis] <= item < lengths[axis]:
                offset += item % lengths[axis] * steps[axis]
            else:
                raise out_of_bounds(item, axis, lengths[axis])
        axis += count
    axes += zip(lengths[axis:], steps[axis:], strict=True)

    if picks:
        # The picked axes stay in place only if nothing stands between the arrays and integers.
        runs = itertools.groupby(items, lambda item: isinstance(item, _ARRAYS | int))
        place = place if sum(is_picking for is_picking, _ in runs) == 1 else 0
    rest = view._view(tuple(length for length, _ in axes), tuple(step for _, step in axes), offset)
    return Selection(rest, picks, place or 0, offset)


def _picks(view: View, item: Any, axis: int) -> list[Pick]:
    workspace = view._layout.workspace
    if isinstance(item, View):
        common_workspace([view, item])
    if item.dtype == BOOL:
        # A single boolean picks from a new axis of length 1.
        lengths = view.shape[axis : axis + item.ndim] or (1,)
        steps = view._layout.strides[axis : axis + item.ndim] or (0,)
        _check_mask(item, lengths[: item.ndim], axis)
        is_host = isinstance(item, np.ndarray)
        found = (
            View(upload(np.flatnonzero(item), workspace)) if is_host else _gathering.picked_positions(item)
        )
        if view._layout.contiguous:
            return [Pick(found, max(item.size, 1), min(filter(None, steps), default=0), distinct=True)]
        indices = _gathering.unravel(found, lengths)
        return [Pick(*each, distinct=True) for each in zip(indices, lengths, steps, strict=True)]

    length, step = view.shape[axis], view._layout.strides[axis]
    if isinstance(item, View):
        check_indices(item, length, axis)
        return [Pick(item, length, step, are_distinct(item))]
    for extreme in (int(item.min()), int(item.max())) if item.size else ():
        if not -length <= extreme < length:
            raise out_of_bounds(extreme, axis, length)
    distinct = (
        item.size <= _FEW_INDICES and len({index % length for index in item.ravel().tolist()}) == item.size
    )
    return [Pick(View(upload(item, workspace, INT64)), length, step, distinct)]


def _check_mask(mask: Any, lengths: Shape, axis: int) -> None:
    if mask.ndim != len(lengths) or any(
        own not in (0, length) for own, length in zip(mask.shape, lengths, strict=True)
    ):
        raise IndexError(
            f"a mask of shape {mask.shape} does not match the lengths {lengths} from axis {axis} on"
        )


def _as_value(value: Any, dtype: DType, workspace: Workspace) -> Any:
    """A view or a number."""
    if isinstance(value, View):
        warn_if_imaginary_lost(value.dtype, dtype)
        return converted(value, dtype) if dtype.kind == "V" and value.dtype != dtype else value
    if dtype.kind != "V" and scalar_kind(value) is not None:
        return value
    if value is None and dtype.kind not in "fc":
        raise TypeError(f"None cannot be stored in an array of {dtype}")
    return View(upload(value, workspace, dtype))


def _fitted(value: Any, shape: Shape) -> Any:
    if isinstance(value, View):
        extra = value.ndim - len(shape)
        if extra > 0 and set(value.shape[:extra]) == {1}:
            value = _views.reshape(value, value.shape[extra:])
        _views.broadcast(value, shape)
    return value


def _scatter(view: View, selection: Selection, value: Any) -> None:
    shape = selection.picked_shape
    if 0 in selection.shape:
        return
    condition: Any = True
    if isinstance(value, View) and selection.may_repeat:
        strides = _views.broadcast(value, selection.shape)._layout.strides
        if any(strides[selection.place : selection.place + len(shape)]):
            is_last = _gathering.last_writers(selection)
            if len(selection.picks) == 1:
                learn_if_distinct(selection.picks[0].indices, is_last)
            condition = selection.lined_up(is_last)
    _gathering.put(view, selection.locations(), value, condition)


def _field(view: View, name: str) -> tuple[DType, int]:
    fields = view.dtype.fields
    if fields is None:
        raise IndexError(f"only arrays of records have fields, and this one is of {view.dtype}")
    if name not in fields:
        raise ValueError(f"there is no field {name!r}, only {', '.join(map(repr, fields))}")
    return fields[name][0], fields[name][1]


def _write_field(view: View, name: str, value: Any) -> None:
    dtype, offset = _field(view, name)
    if _views.is_aligned_member(view, dtype, offset):
        return write(_views.member(view, dtype, offset), ..., value)
    base, workspace = as_dtype(dtype.base), view._layout.workspace
    value = converted(value, base) if isinstance(value, View) else View(upload(value, workspace, base))
    value = _fitted(value, view.shape + dtype.shape)
    assign(_views.member_bytes(view, dtype, offset), copy_as(UINT8), (_views.as_bytes(value),))
