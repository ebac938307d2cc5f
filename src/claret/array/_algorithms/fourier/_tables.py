"""The roots of unity that transforms need, computed on the host and kept on the device within a bound."""

from __future__ import annotations

import collections
import math
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claret.runtime.base._capturing import unrecorded
from claret.runtime.memory._buffer import Buffer

if TYPE_CHECKING:
    from claret.programs.types._dtypes import DType
    from claret.runtime.commands._queue import Queue

FINE_TURNS = 256
FINE_HALVES = 4096
_MOST_BYTES = 256 << 20
_MOST_TABLES = 1024
_LONGEST_EXTENDED_FILTER = 1 << 14

Recipe = tuple[Any, ...]
"""One of the functions below, and its arguments."""


class _Cache:
    def __init__(self) -> None:
        self.tables: collections.OrderedDict[tuple[Recipe, DType], Buffer] = collections.OrderedDict()
        self.nbytes = 0
        self.lock = threading.Lock()


def table(queue: Queue, recipe: Recipe, dtype: DType) -> Buffer:
    """The recipe's values on the device. Those that were used longest ago make room."""
    cache, key = queue.context._kept("tables of transforms", _Cache), (recipe, dtype)
    with cache.lock:
        if (found := cache.tables.get(key)) is not None:
            cache.tables.move_to_end(key)
            return found
    make: Callable[..., NDArray[Any]] = recipe[0]
    host = make(*recipe[1:])
    with unrecorded():
        found = Buffer(host.astype(dtype) if host.dtype.kind == "c" else host, context=queue.context)
    with cache.lock:
        if cache.tables.setdefault(key, found) is found:
            cache.nbytes += found.nbytes
        # The tables of one transform stay whatever their size, or each call would compute them again.
        while len(cache.tables) > 16 and (cache.nbytes > _MOST_BYTES or len(cache.tables) > _MOST_TABLES):
            cache.nbytes -= cache.tables.popitem(last=False)[1].nbytes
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
