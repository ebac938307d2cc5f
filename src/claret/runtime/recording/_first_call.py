"""Runs the plain function with stand-ins for what may change, and leaves everything as the plain call would."""

from __future__ import annotations

import operator
import random
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from claret._native import core
from claret._native.core import View, Walker, watched
from claret.runtime.base._capturing import unrecorded
from claret.runtime.base._scope import innermost
from claret.runtime.memory._memory import Memory
from claret.runtime.recording import _containers, _refusals
from claret.runtime.recording._capture import Capture
from claret.runtime.recording._tape import Source, Tape
from claret.runtime.recording._watching import Variable


class Outcome(NamedTuple):
    result: Any
    key: tuple[Any, ...] = ()
    tape: Tape | None = None
    unrepeatable: str | None = None


class FirstCall:
    def __init__(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any], variables: tuple[Variable, ...]
    ) -> None:
        self._given, self._variables = (arguments, tuple(keywords.items())), variables
        self._stand_ins: dict[int, Any] = {}  # By the `id` of what they stand for.
        self._originals: dict[int, Any] = {}
        with unrecorded():
            self._walker, self._argument_leaves, _ = self._walk(None)

    def run(self, function: Callable[..., Any], name: str) -> Outcome:
        leaves = self._walker.leaves
        capture = self._capture = Capture(name, len(leaves))
        if not core.begin_capture(capture):  # Another thread is recording, so a later call will have to.
            return Outcome(function(*self._given[0], **dict(self._given[1])))
        results: list[Any] = []
        try:
            try:
                self._record(function, results)
            finally:
                core.end_capture(capture)
                capture.memories.release()
                result = self._restore(results)
        finally:
            tape, unrepeatable = capture.tape, capture.unrepeatable
            vars(capture).clear()  # Its parts refer back to it, which would delay the freeing of the tape.
        tape.kept = self._walker.kept
        key = (innermost.get(), *self._walker.words)
        return Outcome(result, key, None if unrepeatable else tape, unrepeatable)

    def _walk(self, swap: Callable[[Any, int], Any] | None) -> tuple[Walker, int, list[Any]]:
        """In the order of `RecordedBase.__call__`. Also gives how many leaves the arguments have, and the arguments."""
        walker = Walker(_containers, swap)
        walker.is_strict = True
        given = [walker.walk(self._given[0]), walker.walk(self._given[1]) if self._given[1] else ()]
        count, walker.is_strict = len(walker.leaves), False
        for holder, name in self._variables:
            if (new := walker.walk(old := watched(holder, name))) is not old and swap is not None:
                _containers.put(holder, name, new)
        return walker, count, given

    def _stand_in(self, value: Any, number: int) -> Any:
        capture, leaf = self._capture, self._walker.leaves[number]
        if isinstance(leaf, View | Memory | np.ndarray) and id(leaf) in self._stand_ins:
            return self._stand_ins[id(leaf)]
        if isinstance(leaf, View):
            stand_in: Any = capture.memories.take_array(leaf, Source(number))
        elif isinstance(leaf, Memory):
            stand_in = capture.memories.take_memory(leaf, Source(number))
        elif isinstance(leaf, core.ArgumentBase):
            capture.tape.check(leaf, _itself, Source(number))
            return value
        else:
            stand_in = capture.trace(leaf, Source(number))
        self._stand_ins[id(leaf)], self._originals[id(stand_in)] = stand_in, (leaf, stand_in)
        return stand_in

    def _record(self, function: Callable[..., Any], results: list[Any]) -> None:
        capture, leaves, tape = self._capture, self._walker.leaves, self._capture.tape
        arguments, keywords = self._swapped()
        containers = {number: leaf for number, leaf in enumerate(leaves) if _containers.is_container(leaf)}
        contents = {number: _containers.contents(leaf) for number, leaf in containers.items()}
        values = [watched(*variable) for variable in self._variables]
        generators = _generator_states(self._walker.kept)
        try:
            results.append(function(*arguments, **dict(keywords)))
        except ValueError:  # NumPy raises this in place of an error in converting an element.
            if capture.error is None:
                raise
        if capture.error is not None:
            raise capture.error
        if _generator_states(self._walker.kept) != generators:
            capture.give_up(
                "it draws random numbers on the host, where xp.random would draw them on the device"
            )

        changed = {
            n: leaf for n, leaf in containers.items() if not _is_same(_containers.contents(leaf), contents[n])
        }
        given_back = Walker(_containers)
        given_back.is_strict = True
        given_back.walk(
            (results[0], *(leaf for number, leaf in changed.items() if number < self._argument_leaves))
        )
        arrays = [leaf for leaf in given_back.leaves if isinstance(leaf, View)]
        capture.memories.store(arrays)
        returned = {id(leaf) for leaf in (*given_back.leaves, *(array._storage for array in arrays))}
        if line := capture.memories.outliving(returned):
            capture.refuse(*_refusals.OUTLIVES, line)

        for number, leaf in enumerate(leaves):
            capture.known.setdefault(id(self._stand_ins.get(id(leaf), leaf)), Source(number))
        changes = []
        for number, container in changed.items():
            names, items = _containers.contents(container)
            sources = [capture.source(each, is_result=True) for each in items]
            changes.append(tape.run(_containers.refilled, Source(number), names, *sources))
        for variable, value in zip(self._variables, values, strict=True):
            if (new := watched(*variable)) is not value:
                changes.append(tape.run(_containers.put, *variable, capture.source(new, is_result=True)))
        result = capture.source(results[0], is_result=True)
        capture.memories.close(leaves)
        capture.close()
        tape.close(result if type(result) is Source else tape.compute(_itself, result), changes)

    def _swapped(self) -> list[Any]:
        # The walker must not count as the function reaching its arrays.
        def stand_in(value: Any, number: int) -> Any:
            core.pause_capture(-1)
            try:
                return self._stand_in(value, number)
            finally:
                core.pause_capture(1)

        with unrecorded():
            return self._walk(stand_in)[2]

    def _restore(self, results: list[Any]) -> Any:
        """Put the originals back wherever their stand-ins have got to, and give the result without any."""
        walker = Walker(
            _containers, lambda value, _: self._originals.get(id(value), [core.untraced(value)])[0]
        )
        walker.walk(tuple(leaf for leaf in self._walker.leaves if _containers.is_container(leaf)))
        for holder, name in self._variables:
            if (new := walker.walk(old := watched(holder, name))) is not old:
                _containers.put(holder, name, new)
        return walker.walk(results.pop()) if results else None


def _itself(value: Any) -> Any:
    return value


def _is_same(one: tuple[Any, list[Any]], other: tuple[Any, list[Any]]) -> bool:
    return one[0] == other[0] and len(one[1]) == len(other[1]) and all(map(operator.is_, one[1], other[1]))


def _generator_states(objects: list[Any]) -> str:
    """Of the host's random generators: the global ones, and those among the objects."""
    states: list[Any] = [
        random.getstate(),
        *(each.getstate() for each in objects if type(each) is random.Random),
    ]
    if (module := sys.modules.get("numpy.random")) is not None:
        legacy = [module, *(each for each in objects if isinstance(each, module.RandomState))]
        states += [(state[1].tobytes(), *state[2:]) for state in (each.get_state() for each in legacy)]
        states += [each.bit_generator.state for each in objects if isinstance(each, module.Generator)]
    return repr(states)
