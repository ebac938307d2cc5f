"""The positions of a mask's true elements: one launch counts them, and another lists them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from claret.array._algorithms._launching import planned
from claret.array._codegen._building import Variant, any_group, ceil_div

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

_GROUP = 256
_RUN = 16
"""The bytes of one vector, which is what `compact.cl` reads."""
_GROUPS_PER_UNIT = 8
_MOST_TILES = 256
"""For one work-group, which keeps its loops short and its count within 32 bits."""


class _Kernels(NamedTuple):
    count_true: Any
    list_true: Any
    group: int
    busy_groups: int


class Compaction:
    """For a mask that is not empty."""

    def __init__(self, queue: Queue, mask: Buffer, length: int) -> None:
        self._queue, self._mask, self._kernels = queue, mask, planned(queue, _kernels)
        tiles = ceil_div(length, self._kernels.group * _RUN)
        each = min(ceil_div(tiles, self._kernels.busy_groups), _MOST_TILES)
        self.groups = ceil_div(tiles, each)
        self._sizes = length, each

    def count(self, counts: Buffer) -> None:
        """Fill in a uint32 for each group. Their sum is the number of positions."""
        self._run(self._kernels.count_true, counts)

    def list(self, counts: Buffer, positions: Buffer) -> None:
        self._run(self._kernels.list_true, counts, positions)

    def _run(self, plan: Any, *buffers: Buffer) -> None:
        group = self._kernels.group
        plan.enqueue(self._queue, self.groups * group, group, (self._mask, *buffers, *self._sizes))


def _kernels(queue: Queue) -> _Kernels:
    names = "count_true", "list_true"
    variant = Variant(("counting/compact.cl",), (("RUN", _RUN),), _GROUP, _GROUP * (8 + 2 * _RUN))
    variant = any_group(queue, variant, *names)
    count_true, list_true = (variant.plan(queue, name) for name in names)
    return _Kernels(count_true, list_true, variant.group, queue.device.max_compute_units * _GROUPS_PER_UNIT)
