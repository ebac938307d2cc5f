"""The attributes and methods of NumPy's arrays, with NumPy's parameters."""

from __future__ import annotations

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from claret.array._engine._memory import download
from claret.array._object._operators import Operators
from claret.array._semantics import _views
from claret.array._semantics._views import Axes
from claret.programs.types._dtypes import as_dtype, real_part


class Methods(Operators):
    __slots__ = ()

    def _call(self, function: str, *arguments: Any, **options: Any) -> Self:
        result: Self = getattr(self.__array_namespace__(), function)(self, *arguments, **options)
        return result

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all its elements."""
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one element to the next along each axis. It is 0 for an axis of length 1."""
        return tuple(stride * self.itemsize for stride in self._layout.strides)

    @property
    def T(self) -> Self:
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Self:
        """A view with the last two axes swapped."""
        return self._call("matrix_transpose")

    @property
    def real(self) -> Self:
        """A view of the real parts."""
        return _views.member(self, real_part(self.dtype), 0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Self:
        """A view of the imaginary parts, or zeros if the array is not complex."""
        if self.dtype.kind != "c":
            return self._call("zeros_like")
        return _views.member(self, real_part(self.dtype), self.itemsize // 2)

    @imag.setter
    def imag(self, value: Any) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"an array of {self.dtype} has no imaginary parts to set")
        self.imag[...] = value

    def item(self, *index: Any) -> Any:
        """The only element as a Python number, or the one at a flat index or at several."""
        if index:
            key = index[0] if len(index) == 1 else index
            return self[
                key if isinstance(key, tuple) else np.unravel_index(range(self.size)[key], self.shape)
            ].item()
        if self.size != 1:
            raise ValueError(f"item() needs an array of one element, and this one has {self.size}")
        return download(self).item()

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
        return download(self).tolist()

    def copy(self, order: Literal["C"] = "C") -> Self:
        """A copy, in C order."""
        check_order(order)
        return _views.copy(self)

    def astype(
        self, dtype: DTypeLike, *, order: Literal["C"] = "C", casting: Any = "unsafe", copy: bool = True
    ) -> Self:
        """A copy with another dtype. Without `copy`, the array itself if it has that dtype."""
        check_order(order)
        if not np.can_cast(self.dtype, as_dtype(dtype), casting):
            raise TypeError(f"cannot convert {self.dtype} to {as_dtype(dtype)} under the rule {casting!r}")
        return self._call("astype", dtype, copy=copy)

    def view(self, dtype: DTypeLike | None = None) -> Self:
        """The same memory, read as another dtype."""
        return _views.reinterpret(self, self.dtype if dtype is None else as_dtype(dtype))

    def fill(self, value: Any) -> None:
        """Set every element."""
        self[...] = value

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Self:
        """The elements in another shape, given as one tuple or as separate lengths. One length may be -1."""
        lengths = shape[0] if len(shape) == 1 else shape
        if order != "C" and self._is_by_columns(order):
            return self.T.reshape(_views.integers(lengths)[::-1], copy=copy).T
        return self._call("reshape", lengths, copy=copy)

    def ravel(self, order: str = "C") -> Self:
        """The elements along one axis: a view if the array is contiguous, and otherwise a copy."""
        ordered = self._in_order(order)
        return ordered.reshape(-1, copy=not ordered._layout.contiguous)

    def flatten(self, order: str = "C") -> Self:
        """A copy of the elements along one axis."""
        return self._in_order(order).reshape(-1, copy=True)

    def _in_order(self, order: str) -> Self:
        """A view whose C order is the array's `order`."""
        if order == "K":
            strides = self._layout.strides
            # An axis that is not stepped along says nothing of the order in memory, and keeps its place.
            stepped = [axis for axis, stride in enumerate(strides) if stride]
            places = dict(zip(stepped, sorted(stepped, key=lambda axis: -abs(strides[axis])), strict=True))
            return _views.permute(self, [places.get(axis, axis) for axis in range(self.ndim)])
        return self.T if self._is_by_columns(order) else self

    def _is_by_columns(self, order: str | None) -> bool:
        if order not in ("C", "F", "A", None):
            raise ValueError(f"the order of the elements is 'C', 'F' or 'A', not {order!r}")
        return order == "F" or (order == "A" and not self._layout.contiguous and self.T._layout.contiguous)

    def transpose(self, *axes: Any) -> Self:
        """A view with the axes in this order, or reversed."""
        order = axes[0] if len(axes) == 1 else axes or None
        return self._call("permute_dims", range(self.ndim)[::-1] if order is None else order)

    def swapaxes(self, axis1: int, axis2: int) -> Self:
        """A view with two axes swapped."""
        order = list(range(self.ndim))
        first, second = _views.as_axis(axis1, self.ndim), _views.as_axis(axis2, self.ndim)
        order[first], order[second] = second, first
        return _views.permute(self, order)

    def squeeze(self, axis: Axes = None) -> Self:
        """A view without these axes of length 1, or without any."""
        ones = [number for number, length in enumerate(self.shape) if length == 1]
        return self._call("squeeze", ones if axis is None else axis)

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Self:
        """A view of a diagonal of two axes, as the last axis. A positive `offset` is above the main one."""
        pair = _views.as_axes((axis1, axis2), self.ndim)
        matrices = _views.permute(self, [*(axis for axis in range(self.ndim) if axis not in pair), *pair])
        corner = matrices[..., max(-offset, 0) :, max(offset, 0) :]
        shape, strides = corner.shape, corner._layout.strides
        return corner._view(
            (*shape[:-2], min(shape[-2:])), (*strides[:-2], sum(strides[-2:])), corner._offset
        )

    def sum(self, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Self:
        """See `sum`."""
        return self._call("sum", axis=axis, dtype=dtype, keepdims=keepdims)

    def prod(self, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Self:
        """See `prod`."""
        return self._call("prod", axis=axis, dtype=dtype, keepdims=keepdims)

    def mean(self, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Self:
        """See `mean`. With a `dtype`, the elements are converted first."""
        return self._through(dtype, "mean", axis=axis, keepdims=keepdims)

    def var(
        self, axis: Axes = None, dtype: DTypeLike | None = None, *, ddof: float = 0, keepdims: bool = False
    ) -> Self:
        """See `var`, whose `correction` is `ddof` here."""
        return self._through(dtype, "var", axis=axis, correction=ddof, keepdims=keepdims)

    def std(
        self, axis: Axes = None, dtype: DTypeLike | None = None, *, ddof: float = 0, keepdims: bool = False
    ) -> Self:
        """See `std`, whose `correction` is `ddof` here."""
        return self._through(dtype, "std", axis=axis, correction=ddof, keepdims=keepdims)

    def _through(self, dtype: DTypeLike | None, function: str, **options: Any) -> Self:
        if dtype is None:
            return self._call(function, **options)
        return self.astype(dtype, copy=False)._call(function, **options).astype(dtype, copy=False)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        """See `max`."""
        return self._call("max", axis=axis, keepdims=keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        """See `min`."""
        return self._call("min", axis=axis, keepdims=keepdims)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Self:
        """See `argmax`."""
        return self._call("argmax", axis=axis, keepdims=keepdims)

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Self:
        """See `argmin`."""
        return self._call("argmin", axis=axis, keepdims=keepdims)

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        """See `all`."""
        return self._call("all", axis=axis, keepdims=keepdims)

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        """See `any`."""
        return self._call("any", axis=axis, keepdims=keepdims)

    def cumsum(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Self:
        """See `cumulative_sum`. Without an axis, the array is flattened."""
        return self._along(axis, "cumulative_sum", dtype=dtype)

    def cumprod(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Self:
        """See `cumulative_prod`. Without an axis, the array is flattened."""
        return self._along(axis, "cumulative_prod", dtype=dtype)

    def take(self, indices: Any, axis: int | None = None) -> Self:
        """See `take`. Without an axis, the array is flattened."""
        return self._along(axis, "take", indices)

    def argsort(self, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None) -> Self:
        """See `argsort`. Every `kind` is served by the one stable sort."""
        return self._along(axis, "argsort")

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sort in place. Every `kind` is served by the one stable sort."""
        self[...] = self._call("sort", axis=axis)

    def _along(self, axis: int | None, function: str, *arguments: Any, **options: Any) -> Self:
        if axis is None:
            return _views.flat(self)._call(function, *arguments, axis=0, **options)
        return self._call(function, *arguments, axis=axis, **options)

    def repeat(self, repeats: Any, axis: int | None = None) -> Self:
        """See `repeat`."""
        return self._call("repeat", repeats, axis=axis)

    def nonzero(self) -> tuple[Self, ...]:
        """See `nonzero`."""
        return tuple(self.__array_namespace__().nonzero(self))

    def clip(self, min: Any = None, max: Any = None) -> Self:
        """See `clip`."""
        return self._call("clip", min, max)

    def conj(self) -> Self:
        """See `conj`."""
        return self._call("conj")

    def round(self, decimals: int = 0) -> Self:
        """Round to so many decimals, halves to even."""
        if not decimals or (decimals > 0 and self.dtype.kind in "biu"):
            return self._call("round")
        scale = 10.0 ** abs(decimals)
        rounded = (self * scale).round() / scale if decimals > 0 else (self / scale).round() * scale
        return rounded.astype(self.dtype, copy=False)

    def dot(self, other: Any) -> Self:
        """The sum of products over its last axis and the last but one of `other`, or the only one."""
        ndim = np.ndim(other)
        if not (self.ndim and ndim):
            return self._call("multiply", other)
        return self._call("tensordot", other, axes=([-1], [-min(ndim, 2)]))


def check_order(order: str | None) -> None:
    if order not in ("C", "K", "A", None):
        raise ValueError(f"arrays are made in C order, not {order!r}: for Fortran order, transpose")
