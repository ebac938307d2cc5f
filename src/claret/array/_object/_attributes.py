"""The attributes and methods of NumPy's arrays that need no function of the namespace."""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret.array._engine._memory import download
from claret.array._object._flags import Flags
from claret.array._object._operators import Operators
from claret.array._semantics import _views
from claret.array._semantics._joining import filled
from claret.programs.types._dtypes import as_dtype, real_part


class Attributes(Operators):
    __slots__ = ()

    @property
    def flags(self) -> Flags:
        """How it is laid out, and whether it can be written to."""
        return Flags(self)

    @property
    def base(self) -> Self | None:
        """The array that it is a view of, if any."""
        return self._base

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
    def mT(self) -> Self:
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise ValueError(f"a matrix has at least two axes, but the shape is {self.shape}")
        return _views.move_axis(self, self.ndim - 1, -2)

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
            return self.__class__(filled(self._layout.workspace.layout(self.dtype, self.shape), False))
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

    def to_numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        return np.asarray(self)

    def tobytes(self, order: Any = "C") -> bytes:
        """The bytes of the elements."""
        return download(self).tobytes(order)

    def tofile(self, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Write the elements to a file, as bytes or, with a `sep`, as text."""
        download(self).tofile(fid, sep, format)

    def dump(self, file: Any) -> None:
        """Write its pickle to a path or an open file."""
        if hasattr(file, "write"):
            file.write(self.dumps())
        else:
            Path(file).write_bytes(self.dumps())

    def dumps(self) -> bytes:
        """Its pickle."""
        return pickle.dumps(self)

    def view(self, dtype: DTypeLike | None = None) -> Self:
        """The same memory, read as another dtype."""
        is_same = dtype is None or dtype is self.__class__
        if not (is_same or np.dtype(dtype).isnative):
            raise TypeError("arrays are in the host's byte order: use .byteswap() and a dtype of that order")
        return _views.reinterpret(self, self.dtype if is_same else as_dtype(dtype))

    def getfield(self, dtype: DTypeLike, offset: int = 0) -> Self:
        """A view of the part of each element that starts at `offset` bytes."""
        wanted = as_dtype(dtype)
        if not 0 <= offset <= self.itemsize - wanted.itemsize:
            raise ValueError(f"an element of {self.dtype} holds no {wanted} at offset {offset}")
        return _views.member(self, wanted, offset)

    def setfield(self, val: Any, /, dtype: DTypeLike, offset: int = 0) -> None:
        """Write to what `getfield` gives."""
        self.getfield(dtype, offset)[...] = val

    def setflags(self, write: bool | None = None, align: bool | None = None, uic: bool | None = None) -> None:
        """Allow or forbid writing through it. The other two flags are fixed."""
        if uic or align is False:
            raise ValueError("only the flag `write` can be set")
        if write is not None:
            self.flags.writeable = write

    def fill(self, value: Any) -> None:
        """Set every element."""
        self[...] = value
