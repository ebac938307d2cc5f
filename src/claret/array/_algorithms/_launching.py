"""What the algorithms of many launches share: plans that are made once, and launches of bounded length."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from claret.array._codegen import _shapes
from claret.array._codegen._building import Variant
from claret.runtime.base._capturing import unrecorded

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue

_Planned = TypeVar("_Planned")

_MOST_PLANS = 4096
_WORK_PER_UNIT = 1 << 30
"""The multiply-adds of one launch for each compute unit. A slow GPU does them in under half a second."""
WORK_PER_ACCESS = 64
"""About how many multiply-adds take as long as fetching an element from global memory."""


class Launcher:
    """A kernel whose first parameter is `first_group`, and which runs in as many launches as its work needs."""

    __slots__ = ("_enqueue", "_group", "_step", "groups")

    def __init__(self, queue: Queue, variant: Variant, kernel: str, groups: int, work_per_group: int) -> None:
        self._enqueue = variant.plan(queue, kernel).enqueue
        self._group, self.groups = variant.group, groups
        per_unit = max(1, _WORK_PER_UNIT // max(1, work_per_group))
        self._step = queue.device.max_compute_units * (1 << (per_unit.bit_length() - 1))

    def __call__(self, queue: Queue, *arguments: object) -> None:
        group, groups, step = self._group, self.groups, self._step
        for first in range(0, groups, step):
            self._enqueue(queue, min(step, groups - first) * group, group, (first, *arguments))


def planned(queue: Queue, plan: Callable[..., _Planned], *arguments: Hashable) -> _Planned:
    """`plan(queue, *arguments)`, remembered with the queue's context."""
    plans: dict[Any, Any] = queue.context._kept("plans of algorithms", dict)
    key = (plan, queue._target, _shapes.forced, arguments)
    found: _Planned | None = plans.get(key)
    if found is None:
        if len(plans) >= _MOST_PLANS:
            plans.clear()
        with unrecorded():
            found = plans[key] = plan(queue, *arguments)
    return found
