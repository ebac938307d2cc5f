"""Axes and shapes as arguments, and the views that only rearrange elements."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from claret.array._engine._deferring import defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._storage import View
from claret.array._engine._workspace import Shape
from claret.programs.scalars._operation import copy_as
from claret.programs.types._dtypes import UINT8, DType, as_dtype

AnyView = TypeVar("AnyView", bound=View)
Axes = int | Sequence[int] | None


def integers(value: Any) -> Shape:
    """One integer or several, as a tuple."""
    if not isinstance(value, int) and isinstance(value, Iterable) and getattr(value, "ndim", None) != 0:
        return tuple(map(operator.index, value))
    return (operator.index(value),)


def as_shape(value: Any) -> Shape:
    shape = integers(value)
    if shape and min(shape) < 0:
        raise ValueError(f"a shape has no negative lengths, but this is {shape}")
    return shape


def as_axis(axis: Any, ndim: int) -> int:
    number = operator.index(axis)
    if not -ndim <= number < ndim:
        raise np.exceptions.AxisError(number, ndim)
    return number % ndim


def as_axes(axes: Axes, ndim: int) -> Shape:
    """In the order given. None is all of them."""
    if axes is None:
        return tuple(range(ndim))
    if type(axes) is int:
        return (as_axis(axes, ndim),)
    found = tuple(as_axis(axis, ndim) for axis in integers(axes))
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is repeated in {axes}")
    return found


def permute(view: AnyView, axes: Sequence[int]) -> AnyView:
    """With the axes in this order. Any that are left out must have a length of 1."""
    shape, strides = view.shape, view._layout.strides
    return view._view(
        tuple(shape[axis] for axis in axes), tuple(strides[axis] for axis in axes), view._offset
    )


def move_axis(view: AnyView, source: int, destination: int) -> AnyView:
    order = [axis for axis in range(view.ndim) if axis != source]
    order.insert(destination % view.ndim, source)
    return permute(view, order)


def sliced(view: AnyView, axis: int, key: slice) -> AnyView:
    shape, strides = view._layout.shape, view._layout.strides
    kept, stride = range(shape[axis])[key], strides[axis]
    if kept.step != 1:
        strides = replaced(strides, axis, kept.step * stride)
    return view._view(replaced(shape, axis, len(kept)), strides, view._offset + kept.start * stride)


def part(view: AnyView, axis: int, start: int | None, stop: int | None) -> AnyView:
    """`view[start:stop]`, along any axis."""
    return sliced(view, axis, slice(start, stop))


def replaced(shape: Shape, axis: int, *lengths: int) -> Shape:
    return (*shape[:axis], *lengths, *shape[axis + 1 :])


def broadcast(view: AnyView, shape: Shape) -> AnyView:
    extra = len(shape) - view.ndim
    if extra < 0 or any(old not in (1, new) for old, new in zip(view.shape, shape[extra:], strict=True)):
        raise ValueError(f"cannot broadcast an array of shape {view.shape} to shape {shape}")
    return view._view(shape, (0,) * extra + view._layout.strides, view._offset)


def copy(view: AnyView, dtype: DType | None = None) -> AnyView:
    """A contiguous copy, still pending."""
    result = view.__class__(defer(copy_as(view.dtype if dtype is None else dtype), (view,)))
    result._is_scalar = view._is_scalar
    return result


def reshape(view: AnyView, shape: Shape) -> AnyView:
    """A view where there is one, and otherwise a copy. `shape` has the right size."""
    viewed = reshape_in_place(view, shape)
    return copy(view)._view(shape, None, 0) if viewed is None else viewed


def reshape_in_place(view: AnyView, shape: Shape) -> AnyView | None:
    layout = view._layout
    if layout.contiguous:
        return view._view(shape, None, view._offset)
    old = [
        (length, stride) for length, stride in zip(layout.shape, layout.strides, strict=True) if length > 1
    ]
    strides = []
    # From the last axis: what is left of a run of evenly spaced elements, and their spacing.
    left = stride = 1
    for length in reversed(shape):
        if left == 1 and length > 1:
            left, stride = old.pop()
        while left % length:
            if old[-1][1] != left * stride:
                return None
            left *= old.pop()[0]
        strides.append(stride)
        left, stride = left // length, stride * length
    return view._view(shape, tuple(reversed(strides)), view._offset)


def flat(view: AnyView) -> AnyView:
    return reshape(view, (view.size,))


def with_trailing_axes(view: AnyView, count: int) -> AnyView:
    return reshape(view, view.shape + (1,) * count)


def reinterpret(view: AnyView, dtype: DType) -> AnyView:
    """The same bytes as another dtype. If that differs in size, the last axis grows or shrinks."""
    shape, strides = view.shape, view._layout.strides
    old, new = view.dtype.itemsize, dtype.itemsize
    if old == new:
        return view._view(shape, strides, view._offset, dtype)
    if not shape or (view.size and shape[-1] > 1 and strides[-1] != 1):
        raise ValueError(
            f"to view {view.dtype} as {dtype}, the array needs a last axis, and a contiguous one"
        )
    counts = (view._offset, shape[-1], *strides[:-1])
    if any(count * old % new for count in counts):
        raise ValueError(
            f"the rows of this array do not divide into elements of {dtype}, which take {new} bytes"
        )
    offset, length, *outer = (count * old // new for count in counts)
    return view._view((*shape[:-1], length), (*outer, 1), offset, dtype)


def as_bytes(view: AnyView) -> AnyView:
    """With one more axis, through the bytes of each element."""
    return reinterpret(with_trailing_axes(view, 1), UINT8)


def member_bytes(view: AnyView, dtype: DType, offset: int) -> AnyView:
    """The bytes of each element's member at `offset`, in the member's shape and one more axis."""
    whole = part(as_bytes(view), view.ndim, offset, offset + dtype.itemsize)
    return reshape(whole, (*view.shape, *dtype.shape, dtype.base.itemsize))


def is_aligned_member(view: View, dtype: DType, offset: int) -> bool:
    return math.gcd(view.dtype.itemsize, offset) % dtype.base.itemsize == 0


def member(view: AnyView, dtype: DType, offset: int) -> AnyView:
    """A field of records, or a part of complex numbers. One that is not aligned is copied."""
    raw = member_bytes(view, dtype, offset)
    if not is_aligned_member(view, dtype, offset):
        raw = copy(raw)
        evaluate(raw._storage)
        raw._storage.read_only = True
    return permute(reinterpret(raw, as_dtype(dtype.base)), range(raw.ndim - 1))
