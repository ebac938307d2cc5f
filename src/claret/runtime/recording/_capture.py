"""Turns what one call does into steps. The compiled module and `base._capturing` report to it."""

from __future__ import annotations

import functools
import operator
import struct
import weakref
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from claret._native import core
from claret._native.core import View
from claret.errors import RecordError
from claret.runtime.base._capturing import unrecorded
from claret.runtime.base._scope import Chain, innermost
from claret.runtime.commands._event import Event
from claret.runtime.memory._memory import Memory
from claret.runtime.recording import _containers, _refusals
from claret.runtime.recording._memories import Memories
from claret.runtime.recording._tape import Source, Step, Tape
from claret.runtime.recording._traced import Traced, found_in, plain, traced

_VARYING = (float, complex, np.inexact, np.ndarray, bytes)
_OUTCOMES = (bool, int, str, np.bool_, np.integer, np.dtype)


class Capture:
    def __init__(self, name: str, leaves: int) -> None:
        self.name, self.tape = name, Tape(leaves)
        self.memories = Memories(self.tape, self.trace)
        self.made, self.met, self.allocated = self.memories.made, self.memories.met, self.memories.allocated
        self.error: RecordError | None = None
        self.unrepeatable: str | None = None
        self.known: dict[int, Source] = {}  # Arguments, and results that were met before, by their `id`.
        self._token = object()
        self._scope = innermost.get()
        self._pinned: dict[int, tuple[Any, object]] = {}
        self._sent: list[tuple[weakref.ref[Any], list[Any]]] = []

    def trace(self, value: Any, source: Source) -> Traced:
        return traced(value, self._token, source)

    def refuse(self, problem: str, cure: str, line: _refusals.Line | None = None) -> NoReturn:
        # It is kept, since the function may catch it.
        self.error = self.error or _refusals.refusal(self.name, line or _refusals.users_line(), problem, cure)
        raise self.error

    def refuse_command(self, name: str) -> NoReturn:
        if name in ("read", "map", "wait"):
            self.refuse(*_refusals.DOWNLOAD)
        self.refuse(f"a replay cannot repeat this command ({name})", "Do it outside the recorded function.")

    def reshaped(self, view: View) -> None:
        if any(view is twin for twin in self.memories.twins):
            self.refuse(
                "this changes the shape of an argument in place", "Use .reshape(), which gives a view."
            )

    def give_up(self, reason: str) -> None:
        """The call is right, but only running its Python again would repeat it."""
        self.unrepeatable = self.unrepeatable or reason

    def derive(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if not (stand_ins := found_in(Traced, arguments)):
            return function(*arguments)
        try:
            result = function(*plain(arguments))
        except Exception:
            self.pin(arguments)
            raise
        is_offset = type(result) is int and any(type(core.untraced(each)) is int for each in stand_ins)
        if is_offset or (isinstance(result, _VARYING) and _is_plain_data(result)):
            source = self.tape.compute(function, *map(self.source, arguments))
            if isinstance(result, np.ndarray | np.generic) and function is not getattr:
                self._check(_layout(result), _layout, source)
            elif isinstance(result, float | complex):  # A power may be either.
                self._check(type(result), type, source)
            return self.trace(result, source)
        if isinstance(result, _OUTCOMES):
            self._check(result, function, *map(self.source, arguments))
        elif result is None:
            self.give_up("it writes to a NumPy array")
        else:
            self.pin(arguments)
        return result

    def pin(self, value: Any) -> None:
        """Tie the recording to the present values of what is traced here."""
        for each in found_in(Traced, value):
            if each._capture_token is self._token and each._source not in self._pinned:
                bits = _bits(each._traced_value)
                self._pinned[each._source] = each._traced_value, bits
                self._check(bits, _bits, Source(each._source))

    def launched(self, plan: Any, queue: Any, extent: bytes, arguments: tuple[Any, ...]) -> None:
        sources = []
        for slot, each in zip(plan.slots, arguments, strict=True):
            if isinstance(each, Memory):
                sources.append(self.memories.for_launch(each, slot.writes))
                continue
            sources.append(self.source(each) if isinstance(each, Traced) else each)
            if type(sources[-1]) is Source and not isinstance(each._traced_value, bytes | int):
                self.derive(slot.takes, (each,))  # A float may be too large for its parameter.
        self.tape.add(Step(plan, tuple(sources), launch=(queue, extent)))
        self._keep_order(queue)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        is_constructor = function.__name__ == "__init__"
        given = arguments[is_constructor:]
        # Memory keeps its order without `after`.
        named = {name: each for name, each in keywords.items() if name != "after"}
        sources = tuple(map(self.source, (*given, *named.values())))
        notes = [self.memories.used_by_python(each) for each in found_in(View, (given, keywords))]
        with unrecorded():
            result = function(*plain(arguments), **plain(keywords))
        again = type(arguments[0]) if is_constructor else function
        if named or innermost.get() is not self._scope:
            again = functools.partial(_call_in_scope, again, innermost.get(), tuple(named))
        source = self.tape.reserve()
        is_empty = function.__name__ == "empty" and not any(type(each) is Source for each in sources)
        self.tape.add(Step(again, sources, source, only_allocates=is_empty))
        for note in notes:
            note()
        made = arguments[0] if is_constructor else result
        if isinstance(made, Memory) and function.__name__ in ("__init__", "empty"):
            self.made(made)
        self._adopt(made, source, function.__name__)
        return self.trace(result, source) if type(result) is int else result

    def source(self, value: Any, *, is_result: bool = False) -> Any:
        """What stands for the value among a step's arguments."""
        if isinstance(value, Traced):
            return Source(value._source) if value._capture_token is self._token else value._traced_value
        if id(value) in self.known and (is_result or not _containers.is_container(value)):
            return self.known[id(value)]
        if isinstance(value, View):
            source = self.memories.array(value)
        elif isinstance(value, Memory):
            source = self.memories.memory(value)
        elif isinstance(value, np.ndarray):
            return self.tape.run(np.copy, value.copy()) if is_result else self._host_array(value)
        elif isinstance(value, tuple) or _containers.is_container(value):
            names, items = (None, list(value)) if isinstance(value, tuple) else _containers.contents(value)
            sources = [self.source(each, is_result=is_result) for each in items]
            if not any(type(each) is Source for each in sources) and (
                isinstance(value, tuple) or not is_result
            ):
                return _containers.made(type(value), names, *sources)
            source = self.tape.compute(_containers.made, type(value), names, *sources)
        else:
            return value
        if is_result:
            self.known[id(value)] = source
        return source

    def close(self) -> None:
        if any(_bits(value) != bits for value, bits in self._pinned.values()):
            self.give_up("it writes to a NumPy array")
        for reference, holder in self._sent:
            if (array := reference()) is not None and _bits(array) == _bits(holder[0]):
                holder[0] = array

    def _host_array(self, array: np.ndarray[Any, Any]) -> Source:
        """A copy, since the function may change it. If it does not, and the array lives on, `close` takes that."""
        self._sent.append((weakref.ref(array), holder := [array.copy()]))
        return self.tape.compute(holder.__getitem__, 0)

    def _check(self, expected: Any, function: Callable[..., Any], *arguments: Any) -> None:
        if self.tape.is_late(arguments):
            self.give_up("it depends on the state of a random generator")
        else:
            self.tape.check(expected, function, *arguments)

    def _adopt(self, result: Any, source: Source, function: str) -> None:
        if isinstance(result, tuple | list):
            for position, each in enumerate(result):
                self._adopt(each, self.tape.run(operator.getitem, source, position), function)
        elif isinstance(result, Event):
            self._keep_order(result._queue)
        else:
            self.memories.adopt(result, source, function)

    def _keep_order(self, queue: Any) -> None:
        """Events and waits are not replayed, so an out-of-order queue is made to keep the program's order."""
        if queue is not None and queue._out_of_order:
            self.tape.add(Step(queue.barrier, ()))


def _is_plain_data(value: Any) -> bool:
    return not isinstance(value, np.ndarray) or (type(value) is np.ndarray and not value.dtype.hasobject)


def _layout(value: Any) -> tuple[Any, ...]:
    return type(value), value.dtype, value.shape


def _bits(value: Any) -> object:
    """Unlike the value, this tells 0.0 from -0.0, and a NaN equals itself."""
    if type(value) is float:
        return struct.pack("d", value)
    return value if type(value) in (int, bytes) else np.asarray(value).tobytes()


def _call_in_scope(
    function: Callable[..., Any], chain: Chain | None, names: tuple[str, ...], *values: Any
) -> Any:
    """The last values are the keyword arguments of these names."""
    count, token = len(values) - len(names), innermost.set(chain)
    try:
        return function(*values[:count], **dict(zip(names, values[count:], strict=True)))
    finally:
        innermost.reset(token)
