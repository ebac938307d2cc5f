"""Makes the schedule for a graph that is met for the first time."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from claret._native import core
from claret._native.core import evaluate as evaluate
from claret.array._codegen import _loops, _programs
from claret.array._codegen._algorithm_kernels import algorithm_launches
from claret.array._codegen._lowering import LONGEST_UNROLLED
from claret.array._codegen._map_kernels import map_launches
from claret.array._codegen._row_kernels import row_launches
from claret.array._codegen._shapes import Target, target_of
from claret.array._codegen._source import Launch
from claret.array._engine import _lengths
from claret.array._planning import _planner
from claret.array._planning._cutting import rounds
from claret.array._planning._graph import Graph, parse
from claret.array._planning._grouping import Kernel
from claret.array._planning._storing import Limits
from claret.programs.types._dtypes import DType
from claret.runtime.base._capturing import unrecorded
from claret.runtime.memory._buffer import Buffer

if TYPE_CHECKING:
    from claret.array._engine._workspace import Workspace
    from claret.runtime.commands._queue import Queue

_MOST_ARGUMENTS = 96
_BYTES_PER_ARGUMENT = 24
_LONGEST_UNROLLED_ROW = 9
_FREE_BUILDS = 4
_FEWEST_ROUNDS = 4
_EXACT_LENGTHS = 8

_Written = tuple[Kernel, list[Launch], list[tuple[DType, int]]]
_Schedule = tuple[core.Stage, ...]


class _Stage(NamedTuple):
    kernel: Kernel
    launches: list[Launch]
    plans: list[Any]
    make: Callable[[tuple[core.Enqueue, ...]], core.Stage]

    def ready(self, places: list[list[int]] | None = None, spare: int = 0) -> core.Stage:
        """`places` says which sizes of each launch to lower."""
        return self.make(
            tuple([
                core.Enqueue(plan, each.grid, each.local, each.arguments, *each.sizes_by_turn(own, spare))
                for each, plan, own in zip(self.launches, self.plans, places or itertools.repeat([]), strict=False)
            ])
        )  # fmt: skip


def plan(workspace: Workspace, key: tuple[Any, ...], queue: Queue) -> list[list[int]] | None:
    """Put the graph's schedule in the cache, or else give the groups of nodes to evaluate before trying again."""
    if (schedule := _from_longer_arrays(workspace, key, queue)) is None:
        graph = parse(key)
        steps = frozenset(word for word in key if isinstance(word, core.Recipe))
        is_loop = graph.pending >= _FEWEST_ROUNDS * len(steps)
        if is_loop and not _deserves_build(workspace, steps, key) and (parts := rounds(graph)):
            return [[value.number for value in part] for part in parts]
        schedule = tuple(
            stage.ready() for stage in _build(workspace, graph, queue, steps if is_loop else None)
        )
    workspace.schedules.put(key, schedule)
    return None


def new_counter(queue: Queue) -> Buffer:
    with unrecorded(), queue:
        return Buffer(np.zeros(1, np.uint32))


def _from_longer_arrays(workspace: Workspace, key: tuple[Any, ...], queue: Queue) -> _Schedule | None:
    """None until the graph has come with several lengths, since a plan for the exact ones leaves no work-item idle."""
    if (found := _lengths.outline(key)) is None:
        return None
    outline, lengths = found
    history = workspace.counts.get(outline) or workspace.counts.put(outline, _lengths.History(lengths))
    history.add(lengths)
    changing = history.changing
    if history.changes < _EXACT_LENGTHS or (rounded := _lengths.lengthened(lengths, changing)) is None:
        return None
    longer, spare = rounded
    name = history, longer, *changing
    if (plans := workspace.schedules.get(name)) is None:
        graph = parse(key)
        stages = _build(workspace, graph, queue, None) if _lengths.lengthen(graph, key, longer) else []
        own = set(itertools.compress(longer, changing))
        plans = [
            (stage, _lengths.places_to_shorten(stage.kernel, stage.launches, graph, own)) for stage in stages
        ]
        if any(places is None for _, places in plans):
            plans = []  # Remembered too, so that such a graph goes straight to its exact plan.
        workspace.schedules.put(name, plans)
    return tuple([stage.ready(places, spare) for stage, places in plans]) or None


def _build(workspace: Workspace, graph: Graph, queue: Queue, loop: frozenset[Any] | None) -> list[_Stage]:
    """If the graph is a loop, new kernels count against its steps."""
    device, target = queue.device, target_of(queue.device)
    arguments = most = min(device.max_parameter_size // _BYTES_PER_ARGUMENT, _MOST_ARGUMENTS)
    while True:
        written = _write(
            graph, Limits(arguments, workspace.memory, target.compute_units, target.one_group), target
        )
        launches = [launch for _, each, _ in written for launch in each]
        if any(launch.argument_bytes > device.max_parameter_size for launch in launches):
            if arguments >= 4:
                arguments //= 2
            elif target.unrolls:
                arguments, target = most, target._replace(unrolls=False)
            else:
                raise ValueError(
                    "this operation has more operands and axes than a kernel on this device has arguments"
                )
            continue
        if loop and any(_programs.find(launch.text, device) is None for launch in launches):
            workspace.counts.put(loop, (workspace.counts.get(loop) or 0) + 1)
        kernels = _programs.generated((launch.text for launch in launches), device)
        plans = {text: kernel._plan(queue) for text, kernel in kernels.items()}
        # A kernel's use of registers, which limits its work-groups, shows only after the build.
        allowed = [
            plans[each.text].max_work_group_size
            for each in launches
            if each.group > plans[each.text].max_work_group_size
        ]
        if not allowed:
            return _stages(workspace, graph, written, plans)
        target = target._replace(group=1 << (min(allowed).bit_length() - 1))


def _deserves_build(workspace: Workspace, steps: frozenset[Any], key: tuple[Any, ...]) -> bool:
    """A loop with a branch strings the same steps together in ever new ways, each of which would be a new kernel.

    After a few, a string has to recur more and more often to get one. Until then the loop runs round by round.
    """
    builds = workspace.counts.get(steps) or 0
    if builds < _FREE_BUILDS:
        return True
    sightings: int = workspace.counts.put(hash(key), (workspace.counts.get(hash(key)) or 0) + 1)
    return sightings >= 4 << 2 * (builds - _FREE_BUILDS)


def _write(graph: Graph, limits: Limits, target: Target) -> list[_Written]:
    written: list[_Written] = []
    count = len(graph.values)
    for kernel in _planner.plan(graph, limits):
        launches, temporaries = list[Launch](), list[tuple[DType, int]]()
        if 0 not in kernel.shape and kernel.outputs:
            if kernel.algorithm:
                launches, temporaries = algorithm_launches(kernel, target, count)
            elif _is_map(kernel) and (target.unrolls or not kernel.reduced):
                launches = map_launches(kernel, target)
            else:
                launches, temporaries = row_launches(kernel, target, count)
        written.append((kernel, launches, temporaries))
        count += len(temporaries)
    return written


def _is_map(kernel: Kernel) -> bool:
    """Whether each work-item can do a row's reductions by itself, and in one piece of straight code."""
    length, size = math.prod(kernel.shape[number] for number in kernel.reduced), math.prod(kernel.shape)
    if length <= _LONGEST_UNROLLED_ROW and (size > _loops.SMALL or length == 1):
        return True
    is_read_once = not any(map(kernel.is_whole, kernel.outputs))
    return (
        kernel.is_serial
        and is_read_once
        and size >= length * length
        and (length > LONGEST_UNROLLED or size > _loops.SMALL)
    )


def _stages(
    workspace: Workspace, graph: Graph, written: list[_Written], plans: dict[Any, Any]
) -> list[_Stage]:
    def numbers(mask: int) -> set[int]:
        return {number for number in range(mask.bit_length()) if mask >> number & 1}

    stages, count = [], len(graph.values)
    last_uses = dict.fromkeys(range(count), 0)
    for moment, (kernel, _, _) in enumerate(written):
        last_uses |= dict.fromkeys(numbers(kernel.footprint.touched), moment)
    counted: set[int] = set()
    for moment, (kernel, launches, temporaries) in enumerate(written):
        computed = numbers(kernel.footprint.computed) - counted
        counted |= computed
        finished = [number for number, last in last_uses.items() if last == moment]
        make = functools.partial(
            core.Stage,
            stored=tuple(value.number for value in kernel.outputs if not value.is_write),
            temporaries=tuple(workspace.layout(dtype, (size,)) for dtype, size in temporaries),
            computed=tuple(computed),
            finished=(*finished, *range(count, count := count + len(temporaries))),
        )
        stages.append(_Stage(kernel, launches, [plans[each.text] for each in launches], make))
    return stages
