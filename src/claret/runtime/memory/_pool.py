"""Keeps freed device memory for reuse, in bins by size.

A `Buffer` remembers who last wrote and read it, so one that comes out of a bin waits for its earlier users by
itself, on whatever queue they ran.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from claret.runtime.base._pressure import on_pressure
from claret.runtime.memory._buffer import Buffer

if TYPE_CHECKING:
    from claret.runtime.commands._context import Context

_SMALLEST_BIN = 256
_BINS_PER_DOUBLING = 8
_ALWAYS_KEPT = 64 << 20
_SMALL = 1 << 16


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


class Bin:
    """The free buffers of one size."""

    __slots__ = ("free", "pool", "put", "size")

    def __init__(self, pool: Pool, size: int) -> None:
        self.pool = pool
        self.size = size
        self.free: list[Buffer] = []
        # Small buffers come and go at the rate of launches, and are trimmed when the pool next grows.
        self.put: Callable[[Buffer], None] = self.free.append if size <= _SMALL else self._put_large

    def take(self) -> Buffer:
        try:
            return self.free.pop()
        except IndexError:
            pass
        return self.pool._allocate(self)

    def forget(self) -> None:
        """Strike a buffer off the books that cannot be reused, because others may hold its handle."""
        with self.pool._lock:
            self.pool._reserved -= self.size

    def _put_large(self, buffer: Buffer) -> None:
        self.free.append(buffer)
        pool = self.pool
        if pool._reserved > pool._most_cached:
            pool._trim(pool._most_cached)


class Pool:
    """The memory of one context.

    What it keeps free is at most a quarter of the device's memory, and beyond 64 MiB never more than was once
    in use.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._largest = min(device.max_mem_alloc_size for device in context.devices)
        self._most_cached = min(device.global_mem_size for device in context.devices) // 4
        self._bins: dict[int, Bin] = {}
        # Reentrant, since the garbage collector can hand a buffer back at any point.
        self._lock = threading.RLock()
        self._reserved = self._peak = self._peak_in_use = self._allocations = 0
        _pools.add(self)

    def bin(self, nbytes: int) -> Bin:
        """The bin whose buffers hold `nbytes`."""
        step = max((1 << nbytes.bit_length()) // (2 * _BINS_PER_DOUBLING), 1)
        size = max(-(-nbytes // step) * step, _SMALLEST_BIN)
        if size > self._largest:
            size = max(nbytes, self._largest)
            if size > self._largest:
                # Only an expression that is never stored can be this large. The driver refuses anything else.
                return Bin(self, size)
        return self._bins.get(size) or self._bins.setdefault(size, Bin(self, size))

    def stats(self) -> PoolStats:
        with self._lock:
            cached = self._cached()
            return PoolStats(self._reserved - cached, cached, self._peak, self._allocations)

    def clear(self) -> None:
        """Hand every free buffer back to the driver."""
        with self._lock:
            self._trim(0)
            self._peak = self._peak_in_use = self._reserved

    def close(self) -> None:
        """Keep nothing from now on. This may run in the child of a fork, where the lock may be taken."""
        self._lock = threading.RLock()
        self._most_cached = 0
        self.clear()

    def _cached(self) -> int:
        return sum(each.size * len(each.free) for each in list(self._bins.values()))

    def _allocate(self, wanted: Bin) -> Buffer:
        with self._lock:
            in_use = self._reserved - self._cached() + wanted.size
            self._trim(min(max(self._peak_in_use, _ALWAYS_KEPT), self._most_cached))
        # Outside the lock: a failure here clears every pool, and another thread may be doing the same.
        buffer = Buffer.empty(wanted.size, np.uint8, context=self._context)
        with self._lock:
            self._allocations += 1
            self._reserved += wanted.size
            self._peak = max(self._peak, self._reserved)
            self._peak_in_use = max(self._peak_in_use, in_use)
        return buffer

    def _trim(self, keep: int) -> None:
        with self._lock:
            excess = self._cached() - keep
            # The oldest sizes go first, which suits an array that grows.
            for each in list(self._bins.values()):
                while excess > 0:
                    try:
                        each.free.pop()
                    except IndexError:
                        break
                    self._reserved -= each.size
                    excess -= each.size


_pools: weakref.WeakSet[Pool] = weakref.WeakSet()


def _relieve_pressure() -> None:
    for pool in list(_pools):
        pool._trim(0)


on_pressure(_relieve_pressure)
