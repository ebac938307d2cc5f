"""The roots of unity that transforms need, computed on the host and kept on the device within a bound."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claret.array._codegen import _programs
from claret.runtime.base._capturing import unrecorded
from claret.runtime.memory._buffer import Buffer

if TYPE_CHECKING:
    from claret.programs.types._dtypes import DType
    from claret.runtime.commands._context import Context

FINE_TURNS = 256
FINE_HALVES = 4096
_PARTS_OF_MEMORY = 32
_FEWEST_TABLES = 16
_MOST_TABLES = 1024
_LONGEST_EXTENDED_FILTER = 1 << 14

Recipe = tuple[Any, ...]
"""One of the functions below, and its arguments."""


class _Cache:
    def __init__(self) -> None:
        self.tables: dict[tuple[Recipe, DType], Buffer] = {}
        self.nbytes = 0


def make_room(context: Context) -> None:
    """Past the bound, let go of all tables, and of the schedules that use them. The workspace is locked."""
    cache = context._kept("tables of transforms", _Cache)
    most_bytes = min(device.global_mem_size for device in context.devices) // _PARTS_OF_MEMORY
    # The tables of a few transforms stay whatever their size, or each call would compute them again.
    if len(cache.tables) > _MOST_TABLES or (len(cache.tables) > _FEWEST_TABLES and cache.nbytes > most_bytes):
        cache.tables, cache.nbytes = {}, 0
        for forget in _programs.on_drop:
            forget()


def table(context: Context, recipe: Recipe, dtype: DType) -> Buffer:
    """The recipe's values on the device."""
    cache = context._kept("tables of transforms", _Cache)
    if (found := cache.tables.get((recipe, dtype))) is None:
        make: Callable[..., NDArray[Any]] = recipe[0]
        host = make(*recipe[1:])
        with unrecorded():
            found = Buffer(host.astype(dtype) if host.dtype.kind == "c" else host, context=context)
        cache.tables[recipe, dtype] = found
        cache.nbytes += found.nbytes
    return found


def _roots(powers: NDArray[np.int64], order: int) -> NDArray[np.complex128]:
    """`exp(-2j * pi * powers / order)`. Whole quarter turns come off in integers, where that is exact."""
    powers = powers % order
    quarters = (8 * powers + order) // (2 * order)
    angles = (4 * powers - quarters * order) * (-math.pi / (2 * order))
    roots: NDArray[np.complex128] = np.exp(1j * angles) * np.array([1, -1j, -1, 1j, 1])[quarters]
    return roots


def twiddles(radices: tuple[int, ...]) -> NDArray[Any]:
    """The factors of each stage of one pass, and then the roots of each radix."""
    parts, span = [np.ones(1, complex)], 1
    for radix in radices:
        parts.append(_roots(np.outer(np.arange(1, radix), np.arange(span)), span * radix).ravel())
        span *= radix
    return np.concatenate(parts + [_roots(np.arange(radix), radix) for radix in radices])


def order(radices: tuple[int, ...]) -> NDArray[Any]:
    """Where each term goes for a transform in place, and then the radices."""
    places = np.arange(math.prod(radices)).reshape(radices[::-1]).T
    return np.append(places, radices).astype(np.uint32)


def turns(length: int, done: int) -> NDArray[Any]:
    """The factors between passes: for each term, a fine and a coarse table."""
    columns = np.append(np.arange(min(done, FINE_TURNS)), np.arange(0, done, FINE_TURNS))
    return _roots(np.outer(np.arange(length), columns), length * done)


def halves(points: int) -> NDArray[Any]:
    """The roots that join the transforms of the even and of the odd terms: a fine and a coarse table."""
    powers = np.append(np.arange(min(points + 1, FINE_HALVES)), np.arange(0, points + 1, FINE_HALVES))
    return _roots(powers, 2 * points)


def chirp(points: int) -> NDArray[Any]:
    """`exp(-1j * pi * k * k / points)` for each term, and then 0."""
    return np.append(_roots(np.arange(points, dtype=np.int64) ** 2, 2 * points), 0)


def chirp_filter(points: int, padded: int) -> NDArray[Any]:
    """The conjugate spectrum of what Bluestein's algorithm convolves with, scaled for the way back."""
    taps = np.zeros(padded, np.clongdouble if padded <= _LONGEST_EXTENDED_FILTER else np.complex128)
    taps[:points] = chirp(points)[:points]
    taps[padded - points + 1 :] = taps[points - 1 : 0 : -1]
    # The taps are symmetric, so conjugating them conjugates their spectrum.
    return np.fft.fft(taps, norm="forward")
