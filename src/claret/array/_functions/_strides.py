"""Views with strides of one's own, and questions about memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._functions._conversion import Operand, as_array
from claret.array._semantics import _views
from claret.array._semantics._views import Axes


def sliding_window_view(
    x: Operand,
    window_shape: int | Sequence[int],
    axis: Axes = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Array:
    """A view of each window along these axes, or along all. The axes within a window come last.

    The windows overlap, so they are read-only unless `writeable`.
    """
    x, lengths = as_array(x), _views.as_shape(window_shape)
    axes = range(x.ndim) if axis is None else [_views.as_axis(each, x.ndim) for each in _views.integers(axis)]
    if len(lengths) != len(axes):
        raise ValueError(f"a window of shape {lengths} does not match {len(axes)} axes")
    shape, strides = list(x.shape), x._layout.strides
    for number, length in zip(axes, lengths, strict=True):
        if length > shape[number]:
            raise ValueError(f"a window of shape {lengths} is larger than the array, of shape {x.shape}")
        shape[number] -= length - 1
    view = x._view((*shape, *lengths), (*strides, *(strides[number] for number in axes)), x._offset)
    view._is_locked |= not writeable
    return view


def as_strided(
    x: Operand,
    shape: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> Array:
    """A view with this shape, and these strides in bytes. Unlike NumPy's, it cannot leave the array's memory."""
    x = as_array(x)
    lengths = x.shape if shape is None else _views.as_shape(shape)
    steps = None if x._layout.contiguous else x._layout.strides
    if strides is not None:
        if any(stride % x.itemsize for stride in strides):
            raise ValueError(
                f"strides are multiples of the {x.itemsize} bytes of an element, unlike {strides}"
            )
        steps = tuple(stride // x.itemsize for stride in _views.integers(strides))
    if steps is not None and len(steps) != len(lengths):
        raise ValueError(f"the shape {lengths} needs {len(lengths)} strides")
    view = x._view(lengths, steps, x._offset)
    first, last = view._offset + view._layout.first, view._offset + view._layout.last
    if view.size and (first < 0 or (last + 1) * x.itemsize > x._storage.layout.nbytes):
        raise ValueError(f"the shape {lengths} with the strides {view.strides} leaves the array's memory")
    view._is_locked |= not writeable
    return view


def isfortran(a: Array) -> bool:
    """Whether it is laid out in Fortran order, and not in C order too."""
    return a.flags.f_contiguous and not a.flags.c_contiguous


def may_share_memory(a: Any, b: Any, /, max_work: int = 0) -> bool:
    """Whether they are views of one array whose bounds overlap."""
    return _ask(np.may_share_memory, a, b, max_work)


def shares_memory(a: Any, b: Any, /, max_work: int = -1) -> bool:
    """Whether they are views of one array that have an element in common."""
    return _ask(np.shares_memory, a, b, max_work)


def _ask(question: Callable[..., bool], a: Any, b: Any, max_work: int) -> bool:
    if not (isinstance(a, Array) and isinstance(b, Array)):
        return not (isinstance(a, Array) or isinstance(b, Array)) and question(a, b, max_work)
    # NumPy answers from addresses and strides alone, and touches neither array.
    return a._storage is b._storage and question(
        np.asarray(_Addresses(a)), np.asarray(_Addresses(b)), max_work
    )


class _Addresses:
    def __init__(self, x: Array) -> None:
        data = (4096 + x._offset * x.itemsize, True)
        self.__array_interface__ = {
            "version": 3,
            "data": data,
            "shape": x.shape,
            "strides": x.strides,
            "typestr": f"|V{x.itemsize}",
        }
