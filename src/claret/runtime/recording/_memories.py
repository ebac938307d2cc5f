"""Where a replay finds each array and memory object that the recorded call used."""

from __future__ import annotations

import dataclasses
import functools
import gc
import operator
import weakref
from collections.abc import Callable
from typing import Any

from claret._native import core
from claret._native.core import Storage, View
from claret.errors import RecordError
from claret.runtime.base._capturing import unrecorded
from claret.runtime.memory._linear import LinearMemory
from claret.runtime.memory._memory import Memory
from claret.runtime.recording._refusals import Line, users_line
from claret.runtime.recording._tape import Source, Step, Tape
from claret.runtime.recording._traced import Traced


@dataclasses.dataclass
class _Input:
    """A storage that was there before the call."""

    storage: Storage
    node: object  # Held, so that the pool cannot give its buffer out again during the call.
    view: Source | View  # The argument that leads to it, or else a view that the recording keeps.
    source: Source
    shift: Any = None  # How many bytes further on than in this call the argument starts.


class Memories:
    def __init__(self, tape: Tape, trace: Callable[[Any, Source], Any]) -> None:
        self._tape, self._trace = tape, trace
        self._inputs: dict[int, _Input] = {}
        self._by_handle: dict[int, Source] = {}
        self._storages: set[Source] = set()  # The values that are storages, not memory objects.
        self._given: dict[Source, Memory] = {}
        self._written: set[Source] = set()
        self._born: weakref.WeakKeyDictionary[Any, Line] = weakref.WeakKeyDictionary()
        self._unseen_views: list[Storage] = []
        self._unseen_handles: set[core.Handle] = set()
        self._returned: dict[Any, Source] = {}
        self._is_closing = False
        self.twins: list[View] = []

    def take_array(self, view: View, source: Source) -> View:
        """Gives another view of the same elements, so that reaching the first in some other way shows."""
        with unrecorded():
            storage, layout, offset = view._storage, view._layout, view._offset
        if id(storage) not in self._inputs:
            known = self._add_input(storage, source)
            if layout.nbytes < storage.layout.nbytes or layout.broadcast or not layout.contiguous:
                start = offset * layout.itemsize
                known.shift = self._trace(0, self._tape.compute(_shift, source, start))
                core.set_shift(known.node, functools.partial(_moved, known.shift, layout.itemsize, {}))
        twin = core.view_of(type(view), storage, layout, offset, view._is_scalar)
        twin._is_element, twin._is_locked, twin._base = view._is_element, view._is_locked, view._base
        self.twins.append(twin)
        return twin

    def take_memory(self, memory: Any, source: Source) -> Any:
        self._by_handle.setdefault(memory._handle.serial, source)
        self._given[source] = memory
        if not isinstance(memory, LinearMemory):
            return memory
        twin = memory._window(0, memory.shape, memory.dtype)
        vars(twin)["_given_to"] = self._given  # Its views inherit this.
        return twin

    def made(self, thing: Any) -> None:
        self._born[thing] = users_line()

    def allocated(self, layout: core.Layout, buffer: Memory) -> None:
        if (earlier := self._by_handle.get(buffer._handle.serial)) in self._storages:
            self._tape.finish(earlier)
        self._note(buffer, self._tape.run(core.allocate, layout), True)

    def met(self, storage: Storage, is_unseen: bool) -> None:
        """`is_unseen` says that it was not reached through an argument or a watched variable."""
        if storage in self._born:
            return
        known = self._inputs.get(id(storage))
        if known is None:
            with unrecorded():
                self._add_input(storage, View(storage))
            self._unseen_views.append(storage)
        elif is_unseen and isinstance(known.view, Source):
            self._tape.check(storage, _storage_of, known.view)
            if known.shift is not None:
                int(known.shift)  # Converting the stand-in ties the recording to this offset.

    def adopt(self, result: Any, source: Source, function: str) -> None:
        """Note the memory that a replayed function has returned."""
        if isinstance(result, View):
            with unrecorded():
                storage = core.storage_to_use(result, False)
                layout, buffer = result._layout, storage.buffer
            if id(storage) not in self._inputs and storage not in self._born:
                self.made(storage)
                if buffer is not None:
                    self._note(buffer, self._tape.run(_checked_storage, source, layout, function), True)
        elif isinstance(result, Memory) and result._handle.serial not in self._by_handle:
            self._note(result, source, False)

    def for_launch(self, memory: Any, is_written: bool) -> Any:
        """The value that has the same handle, or the memory itself if no call changes it."""
        source = self._by_handle.get(memory._handle.serial)
        if source is None:
            self._unseen_handles.add(memory._handle)
            return memory
        if (
            isinstance(self._given.get(source), LinearMemory)
            and vars(memory).get("_given_to") is not self._given
        ):
            self._tape.check(memory._handle, operator.attrgetter("_live"), source)
        if is_written:
            self._written.add(source)
        return source

    def memory(self, memory: Any) -> Any:
        source = self.for_launch(memory, True)
        if type(source) is not Source or not isinstance(memory, LinearMemory):
            return source
        if source in self._storages:
            return self._tape.run(_window_of_storage, source, memory.shape, memory.dtype, self._is_closing)
        return self._tape.run(_window, source, memory.shape, memory.dtype)

    def array(self, view: View) -> Source:
        storage = view._storage
        core.storage_to_use(view, not self._is_closing)
        source = self._returned.get(storage)
        if source is None:
            buffer = storage.buffer
            source = None if buffer is None else self.for_launch(buffer, not self._is_closing)
            if source not in self._storages:
                source = self._tape.run(Storage, storage.layout, buffer and self.memory(buffer))
            if storage.read_only and storage in self._born:
                self._tape.run(setattr, source, "read_only", True)
            if self._is_closing:
                self._returned[storage] = source
        offset: Any = view._offset
        offset = Source(offset._source) if isinstance(offset, Traced) else offset
        found = self._tape.run(core.view_of, type(view), source, view._layout, offset, view._is_scalar)
        if view._is_locked:
            self._tape.run(setattr, found, "_is_locked", True)
        return found

    def used_by_python(self, view: View) -> Callable[[], None]:
        """What to call once a replayed function has had the array, which may have given it another buffer."""
        storage = view._storage
        serial = None if storage.buffer is None else storage.buffer._handle.serial
        source = self._by_handle.get(serial or 0)

        def note() -> None:
            if serial is not None and source is not None and source in self._storages:
                with unrecorded():
                    core.evaluate(storage)
                self._tape.run(core.evaluate, source)
                self._by_handle.pop(serial, None)
                self._note(storage.buffer, source, True)

        return note

    def store(self, results: list[View]) -> None:
        """Enqueue what is still pending, and give the arguments that were overwritten whole their new memory."""
        inputs = list(self._inputs.values())
        core.evaluate(*(view._storage for view in results), *(known.storage for known in inputs))
        self._is_closing = True
        for known in inputs:
            if core.node_of(known.storage) is not known.node:
                if known.shift is not None:
                    int(known.shift)  # Converting the stand-in ties the recording to this offset.
                new = self._by_handle[known.storage.buffer._handle.serial]
                if new != known.source:
                    self._tape.run(core.exchange_nodes, known.source, new)
                    self._note(known.storage.buffer, known.source, True)

    def outliving(self, returned: set[int]) -> Line | None:
        """Where something was made that is still there, but whose `id` is not among these."""
        for attempt in range(2):
            lines = [line for thing, line in self._born.items() if id(thing) not in returned]
            if not lines or attempt:
                break
            gc.collect()
        return lines[0] if lines else None

    def close(self, leaves: list[Any]) -> None:
        """Add what a replay does first: check that nothing overlaps anew, and get the arguments ready."""
        for known in reversed(self._inputs.values()):
            arguments = known.view, known.source in self._written
            self._tape.add(Step(core.storage_to_use, arguments, known.source), first=True)
        unseen = frozenset({*self._unseen_views, *self._unseen_handles})
        given = [Source(number) for number, leaf in enumerate(leaves) if isinstance(leaf, View | Memory)]
        if unseen and given:
            overlaps = functools.partial(_overlaps, unseen | {_root(each) for each in unseen})
            with unrecorded():
                self._tape.check(overlaps(*(leaves[number] for number in given)), overlaps, *given)

    def release(self) -> None:
        for known in self._inputs.values():
            core.set_shift(known.node, None)
        self._inputs.clear()
        self._given.clear()
        self.twins.clear()

    def _add_input(self, storage: Storage, view: Source | View) -> _Input:
        with unrecorded():
            # Work from before the call that reads it would otherwise be enqueued, and recorded, by a write.
            core.barrier(storage)
            buffer = storage.buffer
        known = self._inputs[id(storage)] = _Input(storage, core.node_of(storage), view, self._tape.reserve())
        self._storages.add(known.source)
        if buffer is not None:
            self._by_handle.setdefault(buffer._handle.serial, known.source)
        return known

    def _note(self, memory: Any, source: Source, is_storage: bool) -> None:
        self._by_handle[memory._handle.serial] = source
        if is_storage:
            self._storages.add(source)
            self._tape.lasting.add(source)  # A slice of its buffer does not keep that out of the pool.


def _shift(view: View, start: int) -> int:
    shift: int = view._offset * view._layout.itemsize - start
    return shift


def _moved(shift: Any, itemsize: int, known: dict[int, Any], offset: int, asked: int) -> Any:
    if core.current_capture() is None:
        return offset
    if asked != itemsize:
        return offset + int(shift)
    if offset not in known:
        known[offset] = shift // itemsize + offset
    return known[offset]


def _storage_of(view: View) -> Storage:
    return view._storage


def _checked_storage(view: View, layout: core.Layout, function: str) -> Storage:
    if (view.shape, view.dtype, view._layout.strides) != (layout.shape, layout.dtype, layout.strides):
        raise RecordError(
            f"{function} gave {view.dtype} of shape {view.shape}, but {layout.dtype} of shape {layout.shape} when "
            "it was recorded. Call it outside the recorded function"
        )
    return core.storage_to_use(view, False)


def _window(memory: LinearMemory, shape: tuple[int, ...], dtype: Any) -> LinearMemory:
    return memory if (memory._shape, memory._dtype) == (shape, dtype) else memory._window(0, shape, dtype)


def _window_of_storage(storage: Storage, shape: tuple[int, ...], dtype: Any, escapes: bool) -> LinearMemory:
    if escapes:
        storage.export()
    window: LinearMemory = storage.buffer._window(0, shape, dtype)
    return window


def _root(thing: Any) -> Any:
    """What all views, slices and arrays of one allocation have in common."""
    if isinstance(thing, View):
        thing = thing._storage
    if isinstance(thing, Storage):
        return _root(thing.buffer) if thing.exported else thing
    handle = thing if isinstance(thing, core.Handle) else thing._handle
    # A sub-buffer's handle keeps its context's alive, and then its parent's.
    return handle.owner[1] if len(handle.owner or ()) > 1 and type(handle.owner[1]) is core.Handle else handle


def _overlaps(unseen: frozenset[Any], *given: Any) -> tuple[Any, ...]:
    """The arguments that share memory with what the function reaches by itself."""
    return tuple(
        (number, each._storage if isinstance(each, View) else each._handle)
        for number, each in enumerate(given)
        if _root(each) in unseen
    )
