"""Booleans as the bits of bytes."""

from __future__ import annotations

from claret.array._array import Array
from claret.array._functions._conversion import Operand
from claret.array._functions._creation import arange
from claret.array._functions._shapes import along
from claret.array._semantics import _views
from claret.array._semantics._joining import padded
from claret.programs.types._dtypes import UINT8


def packbits(a: Operand, /, axis: int | None = None, bitorder: str = "big") -> Array:
    """Each eight elements along an axis as the bits of a byte. Without an axis, `a` is flattened."""
    x, axis = along(a, axis)
    if x.dtype.kind not in "biu":
        raise TypeError(f"packbits takes booleans or integers, not {x.dtype}")
    bits = _resized(x != 0, axis, -(-x.shape[axis] // 8) * 8)
    octets = _views.reshape(bits, _views.replaced(bits.shape, axis, bits.shape[axis] // 8, 8))
    return (octets << _shifts(x, axis, bitorder)).sum(axis + 1, UINT8)


def unpackbits(
    a: Operand, /, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Array:
    """The bits of each byte along an axis: all, the first `count`, or all but the last `-count`."""
    x, axis = along(a, axis)
    if x.dtype != UINT8:
        raise TypeError(f"unpackbits takes uint8, not {x.dtype}")
    length = 8 * x.shape[axis]
    if count is not None and count < -length:
        raise ValueError(f"{-count} bits cannot be left off {length}")
    octets = (
        _views.reshape(x, _views.replaced(x.shape, axis, x.shape[axis], 1)) >> _shifts(x, axis, bitorder) & 1
    )
    bits = _views.reshape(octets, _views.replaced(x.shape, axis, length))
    return bits if count is None else _resized(bits, axis, count + length * (count < 0))


def _shifts(x: Array, axis: int, bitorder: str) -> Array:
    if bitorder not in ("big", "little"):
        raise ValueError(f"bitorder is 'big' or 'little', not {bitorder!r}")
    shifts = arange(8, dtype=UINT8, like=x)
    return _views.with_trailing_axes(7 - shifts if bitorder == "big" else shifts, x.ndim - 1 - axis)


def _resized(x: Array, axis: int, length: int) -> Array:
    x = _views.part(x, axis, 0, length)
    return padded(
        x, [(0, (length - x.shape[axis]) * (number == axis)) for number in range(x.ndim)], "constant"
    )
