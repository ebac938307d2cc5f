"""The steps of a recording, and their compiled form."""

from __future__ import annotations

import dataclasses
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from claret._native import core

_SHORTEST_BURST = 3
_MOST_KERNEL_COPIES = 256
_MOST_KEPT_BUFFERS = 32


class Source(int):
    """In place of an argument: the number of a value of the replay."""

    __slots__ = ()


@dataclasses.dataclass(slots=True)
class Step:
    function: Any
    """What to call, or for a launch, its plan."""
    arguments: tuple[Any, ...]
    target: Source | None = None
    expected: tuple[Any, ...] = ()
    """The result that the recording depends on, if there is one."""
    launch: tuple[core.QueueBase, bytes] | None = None
    only_allocates: bool = False
    finished: tuple[int, ...] = ()


class Tape(core.Tape):
    """It is compiled by its first replay, so that a recording which is never used again costs little."""

    def __init__(self, leaves: int) -> None:
        self.kept: list[object] = []  # What its key holds the `id` of.
        self._checks: list[Step] = []
        self._steps: list[Step] = []
        self._leaves = self._count = leaves
        self._late: set[int] = set()
        self._lock = threading.RLock()
        self.lasting: set[int] = set()  # Values that are not dropped after their last use, but by `finish`.

    def is_late(self, arguments: Iterable[Any]) -> bool:
        """Whether one of them is known only after a step that has an effect."""
        return any(type(each) is Source and each in self._late for each in arguments)

    def compute(self, function: Callable[..., Any], *arguments: Any) -> Source:
        """Add a call that has no effect."""
        if self.is_late(arguments):
            return self.run(function, *arguments)
        self._checks.append(Step(function, arguments, target := self._new_value()))
        return target

    def check(self, expected: Any, function: Callable[..., Any], *arguments: Any) -> None:
        self._checks.append(Step(function, arguments, expected=(expected,)))

    def run(self, function: Callable[..., Any], *arguments: Any) -> Source:
        self._late.add(target := self._new_value())
        self._steps.append(Step(function, arguments, target))
        return target

    def add(self, step: Step, *, first: bool = False) -> None:
        self._steps.insert(0 if first else len(self._steps), step)

    def reserve(self) -> Source:
        self._late.add(target := self._new_value())
        return target

    def finish(self, value: int) -> None:
        self._steps[-1].finished += (int(value),)

    def close(self, result: Source, changes: list[Source]) -> None:
        """`changes` are the steps that store into the caller's containers and variables."""
        self.result, escaping = result, {result, *changes}
        for step in reversed(self._steps):
            if step.target in escaping:
                step.only_allocates = False  # What outlives a call has to be new each time.
                escaping.update(each for each in step.arguments if type(each) is Source)

    def _new_value(self) -> Source:
        self._count += 1
        return Source(self._count - 1)

    def _prepare(self) -> None:
        # Several threads may come for the first replay, and all must get the same scratch buffers and lock.
        with self._lock:
            if self.steps is None:
                self._compile()

    def _compile(self) -> None:
        blanks: list[Any] = [None] * (self._count - self._leaves)
        kept = [step for step in self._steps if step.only_allocates and not step.finished][
            :_MOST_KEPT_BUFFERS
        ]
        for step in kept:
            blanks[(step.target or 0) - self._leaves] = step.function(*step.arguments)
        steps = [step for step in self._steps if not any(step is each for each in kept)]
        self.lock = self._lock if kept else None
        copies: dict[Any, Any] = {}
        compiled = [_compiled(step, copies) for step in steps]
        last_uses = {
            each: position
            for position, step in enumerate(steps)
            for each in (*step.arguments, step.target)
            if type(each) is Source
            and each in self._late
            and each != self.result
            and each not in self.lasting
        }
        finished = [list(step.finished) for step in steps]
        for value, position in last_uses.items():
            finished[position].append(int(value))
        for made, values in zip(compiled, finished, strict=True):
            made.finished = tuple(values) or None
        self.blanks, self.checks = blanks, tuple(_compiled(step, copies) for step in self._checks)
        self.steps = tuple(_with_bursts(steps, compiled))


def _with_bursts(steps: list[Step], compiled: list[core.Step]) -> Iterator[core.Step]:
    queues = [step.launch and step.launch[0] for step in steps]
    for queue, pairs in itertools.groupby(zip(queues, compiled, strict=True), lambda pair: pair[0]):
        run = [made for _, made in pairs]
        if queue is None or len(run) < _SHORTEST_BURST:
            yield from run
            continue
        for start in range(0, len(run), core.longest_burst):
            launches = tuple(run[start : start + core.longest_burst])
            burst = core.BurstStep(launches)
            burst.finished = tuple(value for each in launches for value in each.finished or ()) or None
            yield burst


def _compiled(step: Step, copies: dict[Any, Any]) -> core.Step:
    constants = tuple(None if type(each) is Source else each for each in step.arguments)
    sources = tuple(each if type(each) is Source else -1 for each in step.arguments)
    if step.launch is None:
        target = -1 if step.target is None else step.target
        return core.CallStep(step.function, constants, sources, target, step.expected)
    # A kernel object keeps its arguments, so with one for each set of them, few have to be set again.
    plan = step.function
    key = (plan, sources, *(each if type(each) in (int, bytes) else id(each) for each in constants))
    if key not in copies and len(copies) < _MOST_KERNEL_COPIES and not plan.shared:
        copies[key] = plan.copy(step.launch[0])
    return core.LaunchStep(copies.get(key, plan), *step.launch, constants, sources)
