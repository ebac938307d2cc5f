"""Keeps freed device memory for reuse, in bins by size.

A `Buffer` remembers who last wrote and read it, so one that comes out of a bin waits for its earlier users by
itself, on whatever queue they ran.
"""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from claret._native.core import Bin, PoolBase
from claret.runtime.base._capturing import unrecorded
from claret.runtime.base._pressure import on_pressure
from claret.runtime.memory import _huge_pages
from claret.runtime.memory._buffer import Buffer

if TYPE_CHECKING:
    from claret.runtime.commands._context import Context

_SMALLEST_BIN = 256
_BINS_PER_DOUBLING = 8
_ALWAYS_KEPT = 64 << 20


class PoolStats(NamedTuple):
    """What a memory pool holds, in bytes."""

    in_use: int
    """Held by arrays. Each is rounded up by at most an eighth, and to at least 256 bytes."""
    cached: int
    """Free, and kept for the next array of that size."""
    peak: int
    """The most that the pool has had from the driver at once, since it was last cleared."""
    allocations: int
    """How many times it has asked the driver for memory."""


class Pool(PoolBase):
    """The memory of one context.

    What it keeps free is at most a quarter of the device's memory, and beyond 64 MiB never more than was once
    in use.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._largest = min(device.max_mem_alloc_size for device in context.devices)
        self._most_cached = min(device.global_mem_size for device in context.devices) // 4
        # A simulator reports access past the end of a buffer, which spare bytes would hide.
        self._is_exact = all(device._kind.is_simulator for device in context.devices)
        self._peak = self._peak_in_use = self._allocations = 0
        _pools.add(self)

    def bin(self, nbytes: int) -> Bin:
        """The bin whose buffers hold `nbytes`."""
        step = max((1 << nbytes.bit_length()) // (2 * _BINS_PER_DOUBLING), 1)
        size = max(nbytes, 1) if self._is_exact else max(-(-nbytes // step) * step, _SMALLEST_BIN)
        if size > self._largest:
            size = max(nbytes, self._largest)
            if size > self._largest:
                # Only an expression that is never stored can be this large. The driver refuses anything else.
                return Bin(self, size)
        return self._bins.get(size) or self._bins.setdefault(size, Bin(self, size))

    def stats(self) -> PoolStats:
        return PoolStats(self._reserved - self._cached, self._cached, self._peak, self._allocations)

    def clear(self) -> None:
        """Hand every free buffer back to the driver."""
        self._trim(0)
        self._peak = self._peak_in_use = self._reserved

    def close(self) -> None:
        """Keep nothing from now on."""
        self._most_cached = 0
        self.clear()

    def _allocate(self, size: int) -> Buffer:
        in_use = self._reserved - self._cached + size
        self._trim(min(max(self._peak_in_use, _ALWAYS_KEPT), self._most_cached))
        with unrecorded():
            buffer = Buffer.empty(size, np.uint8, context=self._context)
            _huge_pages.advise(buffer)
        self._allocations += 1
        self._reserved += size
        self._peak = max(self._peak, self._reserved)
        self._peak_in_use = max(self._peak_in_use, in_use)
        return buffer


_pools: weakref.WeakSet[Pool] = weakref.WeakSet()


def _relieve_pressure() -> None:
    for pool in list(_pools):
        pool._trim(0)


on_pressure(_relieve_pressure)
