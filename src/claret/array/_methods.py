"""The methods of NumPy's arrays. Most are the namespace's functions themselves, with the array first."""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from claret.array import _dispatch
from claret.array._array import Array
from claret.array._engine._workspace import Placement
from claret.array._functions import (
    _conversion,
    _creation,
    _elementwise,
    _indexing,
    _iterating,
    _manipulation,
    _numbers,
    _searching,
    _shapes,
    _sorting,
    _statistics,
    _strides,
    _utilities,
)
from claret.array._functions._arguments import Order, check_cast, deliver
from claret.array._functions.linear import _products
from claret.array._object._attributes import Attributes
from claret.array._semantics import _views
from claret.errors._base import warn
from claret.programs.types._dtypes import as_dtype, real_part

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class Methods(Attributes):
    """What `attach` adds to `Array`. To a type checker it is the base class, so `self` is left open."""

    __slots__ = ()
    _namespace: ClassVar[ModuleType]

    all = _utilities.all
    any = _utilities.any
    argmax = _searching.argmax
    argmin = _searching.argmin
    argpartition = _sorting.argpartition
    argsort = _sorting.argsort
    choose = _indexing.choose
    clip = _numbers.clip
    copy = _conversion.copy
    cumprod = _statistics.cumprod
    cumsum = _statistics.cumsum
    diagonal = _shapes.diagonal
    get = _conversion.asnumpy
    max = _statistics.max
    mean = _statistics.mean
    min = _statistics.min
    nonzero = _searching.nonzero
    prod = _statistics.prod
    ravel = _shapes.ravel
    repeat = _manipulation.repeat
    round = _numbers.round
    searchsorted = _searching.searchsorted
    squeeze = _shapes.squeeze
    std = _statistics.std
    sum = _statistics.sum
    swapaxes = _shapes.swapaxes
    take = _indexing.take
    trace = _statistics.trace
    var = _statistics.var

    @property
    def flat(self: Any) -> _iterating.flatiter:
        """The elements as if along one axis, to iterate over, read and write."""
        return _iterating.flatiter(self)

    @flat.setter
    def flat(self: Any, values: Any) -> None:
        _iterating.flatiter(self)[:] = values

    # NumPy gives these other parameters than the functions of the same name.

    def astype(
        self: Any,
        dtype: DTypeLike,
        order: Order = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Array:
        """A copy with another dtype. Without `copy`, the array itself if it has that dtype."""
        check_cast(self.dtype, as_dtype(dtype), casting)
        if not np.dtype(dtype).isnative:
            warn("the result stays in the host's byte order: for a file, convert a download with astype")
        result = _conversion.asarray(self, dtype, order, copy=copy or None)
        result._is_scalar = self._is_scalar
        return result

    def byteswap(self: Any, inplace: bool = False) -> Array:
        """With the bytes of each number reversed."""
        numbers = _conversion.copy(self)[..., None].view(real_part(self.dtype))
        swapped = numbers[..., None].view(np.uint8)[..., ::-1].copy().reshape(*self.shape, self.itemsize)
        return deliver(swapped.view(self.dtype)[..., 0], self if inplace else None)

    def compress(self: Any, condition: Any, axis: int | None = None, out: Any = None) -> Array:
        """See `compress`."""
        return _indexing.compress(condition, self, axis, out)

    def conj(self: Any) -> Array:
        """The complex conjugate."""
        return _elementwise.conj(self) if self.dtype.kind != "b" else _conversion.copy(self)

    conjugate = conj

    def dot(self: Any, other: Any, out: Any = None) -> Array:
        """See `dot`."""
        return _products.dot(self, other, out)

    def flatten(self: Any, order: Order = "C") -> Array:
        """A copy of the elements along one axis."""
        flat = _shapes.ravel(self, order)
        return _conversion.copy(flat) if flat._storage is self._storage else flat

    def partition(
        self: Any,
        kth: Any,
        /,
        axis: int = -1,
        kind: str = "introselect",
        order: Any = None,
        descending: bool = False,
    ) -> None:
        """`partition`, in place."""
        self[...] = _sorting.partition(self, kth, axis, kind, order, descending)

    def put(self: Any, indices: Any, values: Any, /, mode: str = "raise") -> None:
        """See `put`."""
        _indexing.put(self, indices, values, mode)

    def reshape(self: Any, *shape: Any, order: Order = "C", copy: bool | None = None) -> Array:
        """The elements in another shape, given as one tuple or as separate lengths. One length may be -1."""
        return _shapes.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def resize(self: Any, *new_shape: Any, refcheck: bool = True) -> None:
        """Change the shape in place, cutting elements off or adding zeros. Views keep the old elements."""
        if not new_shape or new_shape[0] is None:
            return
        shape = _views.as_shape(new_shape[0] if len(new_shape) == 1 else new_shape)
        if math.prod(shape) == self.size and self._layout.contiguous:
            self.shape = shape
            return
        if self._base is not None:
            raise ValueError("a view cannot be resized, since it does not own its data: use xp.resize")
        resized = _creation.zeros_like(self, shape=shape)
        kept = min(self.size, resized.size)
        _views.flat(resized)[:kept] = _views.flat(self)[:kept]
        self.__init__(resized._storage)

    def _set_shape(self: Any, shape: Any) -> None:
        view = _shapes.reshape(self, shape)
        if view._storage is not self._storage:
            raise AttributeError(f"this view cannot take the shape {shape} in place: use .reshape()")
        self.__init__(view._storage, view._layout, view._offset)

    def _construct(
        self: Any,
        shape: Any,
        dtype: DTypeLike | None = None,
        buffer: Any = None,
        offset: int = 0,
        strides: Any = None,
        order: Order = None,
    ) -> Array:
        """`ndarray(...)`: an array that is not initialised, or a copy of what is in a buffer of the host."""
        if isinstance(shape, list | np.ndarray | Array) and np.ndim(shape) and dtype is None:
            raise TypeError("Array takes a shape, as a tuple: to make an array of data, use xp.asarray")
        if buffer is not None:
            return _conversion.asarray(np.ndarray(shape, dtype, buffer, offset, strides, order))  # type: ignore[arg-type]
        x = _creation.empty(shape, dtype, order)
        return x if strides is None else _strides.as_strided(x, shape, strides)

    def sort(
        self: Any,
        axis: int = -1,
        kind: str | None = None,
        order: Any = None,
        *,
        stable: bool | None = None,
        descending: bool = False,
    ) -> None:
        """`sort`, in place."""
        self[...] = _sorting.sort(self, axis, kind, order, stable=stable, descending=descending)

    def to_device(self: Any, device: Placement, /, *, stream: None = None) -> Array:
        """The array on a device of any platform: itself if it is there, and otherwise a copy."""
        if stream is not None:
            raise ValueError("arrays take no stream: choose a queue by entering `with queue:`")
        return _conversion.asarray(self, device=device)

    def transpose(self: Any, *axes: Any) -> Array:
        """A view with the axes in this order, or reversed."""
        return _shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def __contains__(self: Any, value: Any) -> bool:
        return bool(_utilities.any(self == value))

    def __matmul__(self: Any, other: Any, /) -> Any:
        is_known = isinstance(other, (Array, np.ndarray, list, tuple))
        return _products.matmul(self, other) if is_known else NotImplemented

    def __rmatmul__(self: Any, other: Any, /) -> Any:
        return _products.matmul(other, self)

    def __imatmul__(self: Any, other: Any, /) -> Any:
        product = self @ other
        if product.shape != self.shape:
            raise ValueError(
                f"cannot write a product of shape {product.shape} into an array of shape {self.shape}"
            )
        return deliver(product, self, "same_kind")

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """The module `claret.array`."""
        if api_version not in (None, *API_VERSIONS):
            raise ValueError(f"version {api_version!r} of the Array API standard is not among {API_VERSIONS}")
        return self._namespace

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        return _dispatch.call_ufunc(self._namespace, ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _dispatch.call_function(self._namespace, function, types, arguments, options)


def attach(namespace: ModuleType) -> None:
    """Complete `Array`, once the namespace has its functions."""
    Array._namespace = namespace
    for name, member in vars(Methods).items():
        if callable(member) or isinstance(member, property):
            setattr(Array, name, member)
