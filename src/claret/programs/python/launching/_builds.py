"""One build of a loop, and the shape of its launches."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from claret.errors import BuildError, TranslationError
from claret.loader._quirks.building import WIDENS_BY_HALVES, build_quirks
from claret.programs._program import Program
from claret.programs.launches._geometry import Sizes, good_local
from claret.programs.launches._plan import Plan
from claret.programs.python.analysis._analysis import Analysis, Facts
from claret.programs.python.emission._kernel import emit_kernel
from claret.programs.python.emission._memory import Target
from claret.programs.python.launching._error_log import error_log
from claret.programs.scalars._helpers import adds_in_ptx, build_options
from claret.runtime.commands._queue import Queue
from claret.runtime.devices._device import Device

_USUAL_GROUP, _LARGEST_GROUP = 256, 1024
_MOST_ROUNDS = 64
# CPU drivers keep the private memory of a whole group on a thread's stack.
_PRIVATE_BYTES_PER_GROUP = 1 << 20


class Geometry(NamedTuple):
    grid: Sizes
    local: Sizes
    rounds: int
    groups: int


class LoopBuild:
    def __init__(self, name: str, analysis: Analysis, facts: Facts, queue: Queue) -> None:
        target, self._device = target_for(queue.device), queue.device
        while True:
            emitted = self.emitted = emit_kernel(name, analysis, facts, target)
            size = math.prod(emitted.group) if emitted.group else target.usual_group
            if not emitted.group or size * emitted.private_bytes <= _PRIVATE_BYTES_PER_GROUP:
                plans = self._build(analysis, queue)
                # Its use of registers shows only now.
                if (
                    size == 1
                    or not (emitted.group or emitted.finisher)
                    or all(size <= p.limits.group for p in plans)
                ):
                    break
            target = target._replace(largest_group=size // 2, usual_group=min(target.usual_group, size // 2))
        self.plan, self.finisher, self.finishing_group = plans[0], plans[-1], emitted.group or (size,)
        self.first_site = error_log(queue.context).register(emitted.sites) if emitted.sites else 0
        room = _PRIVATE_BYTES_PER_GROUP // max(emitted.private_bytes, 1)
        largest = min(size if emitted.finisher else _LARGEST_GROUP, self.plan.max_work_group_size, room)
        self._limits = self.plan.limits._replace(group=1 << largest.bit_length() - 1)

    def geometry(self, counts: list[int]) -> Geometry:
        """The last axis of a loop is OpenCL's first dimension, since neighbours there are neighbours in memory."""
        extent = (*counts[:-3:-1], *[math.prod(counts[:-2])] * (len(counts) > 2))
        if local := self.emitted.group:
            rank = max(len(local), len(extent))
            local, groups = (*local, 1, 1)[:rank], (*extent, 1, 1)[:rank]
            return Geometry(tuple(map(int.__mul__, groups, local)), local, 1, math.prod(groups))
        device, rounds = self._device, 1
        local = good_local(extent, self._limits) if device._kind.is_gpu_shaped else self._rows(extent)
        groups = tuple(-(-length // step) for length, step in zip(extent, local, strict=True))
        if self.emitted.finisher:
            rounds = max(
                1, min(math.prod(groups) // (16 * device.max_compute_units), groups[0], _MOST_ROUNDS)
            )
            groups = (-(-groups[0] // rounds), *groups[1:])
        return Geometry(tuple(map(int.__mul__, groups, local)), local, rounds, math.prod(groups))

    def _rows(self, extent: Sizes) -> Sizes:
        """Long rows for a CPU, and work for every core. The choices are few, since PoCL compiles for each."""
        share = math.prod(extent) // (4 * self._device.max_compute_units)
        items = min(next((size for size in (1024, 64, 16) if size <= share), 1), self._limits.group)
        local: list[int] = []
        for length, limit in zip(extent, self._limits.per_axis, strict=False):
            is_last = len(local) == len(extent) - 1
            local.append(
                min(items, limit, items if is_last and length > 1 else 1 << max(length - 1, 0).bit_length())
            )
            items //= local[-1]
        return tuple(local)

    def _build(self, analysis: Analysis, queue: Queue) -> list[Plan]:
        emitted, routine, device = self.emitted, analysis.routine, queue.device
        count = (
            len(routine.memories)
            + len(routine.parameters)
            + len(emitted.sizes)
            + 2 * len(routine.reductions)
            + 2
        )
        if 8 * count > device.max_parameter_size:
            raise routine.place.error(
                f"this loop uses more arrays and numbers than {device.name} can pass: put the numbers in an array"
            )
        program = _program(emitted.source, build_options(device))
        try:
            return [program[name]._plan(queue) for name in (emitted.kernel, emitted.finisher) if name]
        except BuildError as error:
            problem = (
                f"the driver of {device.name} cannot build this loop, which is a fault of Claret or of that driver: "
                "try another device, and report the kernel's .source() with this error's .log"
            )
            raise TranslationError(routine.place.describe(problem), log=error.log) from None


def target_for(device: Device) -> Target:
    largest = min(device.max_work_group_size, _LARGEST_GROUP)
    return Target(
        device.name,
        frozenset(device.extensions),
        has_ptx=adds_in_ptx(device),
        calls_widen=WIDENS_BY_HALVES in build_quirks(device.platform._driver).generated_options,
        reports_races=device._kind.is_simulator,
        local_bytes=device.local_mem_size,
        group_limits=tuple(device.max_work_item_sizes[:3]),
        largest_group=largest,
        usual_group=min(_USUAL_GROUP, largest, device.max_work_item_sizes[0]),
        is_gpu=device._kind.is_gpu_shaped,
    )


@functools.lru_cache(maxsize=1024)
def _program(source: str, options: tuple[str, ...]) -> Program:
    return Program(source, options=list(options))
