from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

import numpy as np

from claret.array._engine._workspace import Workspace
from claret.loader._table import FunctionTable

# The layers above fill these in with their own classes, which this one cannot name.
_Context = Any
_Queue = Any
_Event = Any
_Shape = tuple[int, ...]
_View = TypeVar("_View", bound=View)

ON_EVENT: int
ON_DESTROYED: int
ON_MESSAGE: int

def begin_exit(in_use: object) -> None: ...
def set_forwarder(arguments: int, target: int) -> int: ...
def wake_reader() -> None: ...
def wait_for_notes(seconds: float) -> None: ...
def take_notes() -> list[tuple[int, bytes | None]]: ...
def set_event_class(cls: type[EventBase], kept: dict[int, Any]) -> None: ...
def set_launch_class(cls: type[LaunchBase]) -> None: ...
def set_scope_getter(getter: Callable[[], object]) -> None: ...
def set_recorder(new: object) -> None: ...

class Table:
    api: FunctionTable
    def __init__(self, api: FunctionTable) -> None: ...
    def close(self) -> None: ...

class Tally:
    held: int
    defer_free: Callable[[Handle, int], object] | None

class Handle:
    serial: int
    owner: Any
    address: int
    def __init__(self, table: Table, pointer: int, function: str | None, owner: object = None) -> None: ...
    def count(self, tally: Tally, nbytes: int) -> None: ...

class ContextBase:
    _table: Table
    _tally: Tally
    _live: Handle | None
    _default_queue: _Queue
    _may_abandon: bool
    _holds_gated: bool
    _joins_gated: bool
    _read_check: Callable[[], None] | None
    def _bind(self, table: Table) -> None: ...
    def _recent_kernels(self) -> list[str]: ...
    def _between_commands(self, action: Callable[[], object]) -> None: ...
    def _quick_queue(self) -> _Queue: ...

class EventBase:
    _context: _Context
    _queue: _Queue
    _released: bool
    _untimed: bool
    _ends_queue: bool
    _holds_out_of_order: bool
    _latches: list[_Event] | None
    _as_parameter_: int
    def _own(self, context: ContextBase, pointer: int) -> None: ...
    def _disown(self) -> None: ...
    def _poll(self, flush: bool) -> int: ...
    def _wait(self, timeout: float) -> int: ...

class Usage:
    def part(self, start: int, stop: int) -> Self: ...
    def events(self) -> list[_Event]: ...
    def shared(self, make: Callable[[], Any]) -> Any: ...
    def withhold(self, change: int, reason: str) -> None: ...

class ArgumentBase:
    _live: Handle | None
    _context: _Context
    _usage: Usage | None
    _type_key: Any
    _shape: tuple[int, ...]
    _dtype: np.dtype[Any]
    _is_svm: bool
    def _read_buffer(self, out: Any = None, **options: Any) -> Any: ...

class LocalBase:
    _count: int

class QueueBase:
    _live: Handle | None
    _context: _Context
    _device: Any
    _target: int
    _out_of_order: bool
    _shared: bool
    _after_command: Callable[[], object] | None
    _timed: bool
    _idle: bool
    _busy: bool
    _gated: bool
    _flush_is_due: bool
    def _bind(
        self,
        context: ContextBase,
        device: object,
        target: int,
        *,
        out_of_order: bool,
        synchronous: bool,
        shares_cores: bool,
        flush_runs_commands: bool,
        needs_flushing: bool,
        needs_watching: bool,
        works_while_waiting: bool,
    ) -> None: ...
    def _next_runs_backward(self) -> bool: ...
    def _mark_pending(self) -> None: ...
    def _flush(self) -> None: ...
    def _submit(
        self,
        enqueue: Callable[[Handle, int, int | None, int], object],
        reads: tuple[ArgumentBase, ...],
        writes: tuple[ArgumentBase, ...],
        after: tuple[EventBase, ...],
        kind: str | None,
        name: str,
        nbytes: int,
    ) -> _Event: ...
    def _transfer(
        self,
        memory: ArgumentBase,
        host: object,
        offset: int,
        write: bool,
        after: tuple[EventBase, ...],
        may_block: bool,
    ) -> _Event: ...

class Slot:
    def __init__(
        self, kind: str, size: int, writes: bool, numpy_type: type | None, lowest: int, highest: int
    ) -> None: ...
    writes: bool
    def takes(self, argument: object) -> bool: ...
    def approve(self, type_key: object, shape: tuple[int, ...] | None) -> None: ...

class PlanBase:
    _live: Handle | None
    _target: int
    name: str
    slots: tuple[Slot, ...]
    positions: dict[str, int]
    max_work_group_size: int
    local_room: int
    driver_chooses: bool
    shared: bool
    def _bind(
        self,
        kernel: Handle,
        target: int,
        name: str,
        slots: tuple[Slot, ...],
        positions: dict[str, int],
        max_work_group_size: int,
        max_item_sizes: tuple[int, ...],
        local_room: int,
    ) -> None: ...
    def enqueue(
        self,
        queue: QueueBase,
        grid: int | tuple[int, ...],
        local: int | tuple[int, ...] | None,
        arguments: tuple[object, ...],
    ) -> None: ...
    def run(
        self,
        queue: QueueBase,
        grid: int | tuple[int, ...],
        local: int | tuple[int, ...] | None,
        arguments: tuple[object, ...],
        offset: int | tuple[int, ...] | None = None,
        after: tuple[EventBase, ...] = (),
    ) -> _Event: ...

class KernelBase:
    _plans: dict[int, Any]
    def over(
        self,
        grid: Any,
        *,
        local: Any = None,
        offset: Any = None,
        pad: bool = False,
        queue: _Queue = None,
        after: _Event | Iterable[_Event] | None = None,
    ) -> Any: ...
    def _plan(self, queue: QueueBase) -> Any: ...

class LaunchBase:
    _kernel: Any
    _grid: int | tuple[int, ...]
    _local: int | tuple[int, ...] | None
    _offset: int | tuple[int, ...] | None
    _pad: bool
    _queue: _Queue
    _after: tuple[_Event, ...]
    def __call__(self, /, *arguments: Any, **keywords: Any) -> _Event: ...

class Lender:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def _context(self) -> _Context: ...
    def _lend(self, write: bool) -> tuple[Any, int, tuple[int, ...]]: ...

class PoolBase:
    _bins: dict[int, Bin]
    _reserved: int
    _most_cached: int
    _cached: int
    def _trim(self, keep: int) -> None: ...

class Bin:
    size: int
    def __init__(self, pool: PoolBase, size: int) -> None: ...
    def take(self) -> Any: ...
    def put(self, buffer: ArgumentBase) -> None: ...

class Cache:
    def get(self, key: object) -> Any: ...
    def put(self, key: object, value: object) -> Any: ...
    def clear(self) -> None: ...

class Turns:
    def __init__(self, table: Table) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...

class WorkspaceBase:
    context: _Context
    lock: Turns
    memory: float
    recipes: Cache
    schedules: Cache
    counts: Cache
    def layout(
        self, dtype: np.dtype[Any], shape: _Shape, strides: _Shape | None = None, role: int = 0
    ) -> Layout: ...
    def queue(self) -> _Queue: ...

class Layout:
    workspace: Workspace
    dtype: np.dtype[Any]
    shape: _Shape
    strides: _Shape
    role: int
    ndim: int
    size: int
    nbytes: int
    itemsize: int
    first: int
    last: int
    contiguous: bool
    broadcast: bool
    windows: Any
    def __init__(
        self,
        workspace: WorkspaceBase,
        dtype: np.dtype[Any],
        shape: _Shape,
        strides: _Shape,
        role: int,
        contiguous: bool,
        bin: Bin,
    ) -> None: ...

class Recipe:
    operands: tuple[Any, ...]
    step: Any
    layout: Layout
    def __init__(
        self,
        step: object,
        layout: Layout,
        operands: tuple[object, ...],
        dtypes: Iterable[Any] = (),
        is_fill: bool = False,
        gives_scalar: bool = False,
    ) -> None: ...

class Storage:
    layout: Layout
    read_only: bool
    is_scalar: bool
    buffer: Any
    is_pending: bool
    exported: bool
    known: dict[str, Any]
    constant: bytes | None
    copied_element: tuple[Any, int, dict[str, Any]] | None
    def __init__(self, layout: Layout, buffer: ArgumentBase | None = None) -> None: ...
    def expression(self, depth: int) -> tuple[Any, ...]: ...
    def export(self) -> None: ...

class View(Lender):
    _storage: Storage
    _layout: Layout
    _offset: int
    _is_scalar: bool
    _is_element: bool
    _is_locked: bool
    _base: Self | None
    def __init__(self, *arguments: Any, **named: Any) -> None: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def T(self) -> Self: ...
    def _view(self, shape: _Shape, strides: _Shape | None, offset: int, dtype: Any = None) -> Self: ...
    def _select(self, key: object) -> Self | None: ...
    def __getitem__(self, key: Any, /) -> Self: ...
    def __setitem__(self, key: Any, value: Any, /) -> None: ...

NO_OFFSET: int

class Enqueue:
    def __init__(
        self,
        plan: PlanBase,
        grid: object,
        local: object,
        sources: _Shape,
        sizes: tuple[object, ...],
        backward: tuple[object, ...] | None = None,
    ) -> None: ...

class Stage:
    def __init__(
        self,
        launches: tuple[Enqueue, ...],
        stored: _Shape,
        temporaries: tuple[Layout, ...],
        computed: _Shape,
        finished: _Shape,
    ) -> None: ...

def set_array_rules(new: object) -> None: ...
def overlap(one: Layout, offset: int, other: Layout, other_offset: int) -> int: ...
def allocate(layout: Layout) -> Storage: ...
def defer(operation: object, operands: tuple[Any, ...], workspace: Workspace | None = None) -> Storage: ...
def evaluate(*arrays: View | Storage) -> None:
    """Enqueue whatever these arrays still have pending, together. To wait for it too, call `device.queue.finish()`."""

def release_retained(workspace: WorkspaceBase) -> None: ...
def barrier(storage: Storage) -> None: ...
def assign(target: View, operation: object, operands: tuple[Any, ...]) -> None: ...
def run_statement(target: View, operation: object, operands: tuple[Any, ...]) -> None: ...
def unary_operator(operation: object) -> Callable[[_View], _View]: ...
def binary_operator(operation: object, reflected: bool = False) -> Callable[[_View, Any], _View]: ...
def in_place_operator(operation: object) -> Callable[[_View, Any], _View]: ...

unset: object

class TracedBase:
    _traced_value: Any
    def __init__(self, value: object) -> None: ...

class Walker:
    words: list[Any]
    leaves: list[Any]
    kept: list[Any]
    is_strict: bool
    def __init__(self, rules: object, swap: Callable[[Any, int], Any] | None = None) -> None: ...
    def walk(self, value: Any) -> Any: ...

class Step:
    finished: tuple[int, ...] | None

class CallStep(Step):
    def __init__(
        self,
        function: object,
        constants: tuple[Any, ...],
        sources: _Shape,
        target: int,
        expected: tuple[Any, ...],
    ) -> None: ...

class LaunchStep(Step):
    def __init__(
        self, plan: PlanBase, queue: QueueBase, extent: bytes, constants: tuple[Any, ...], sources: _Shape
    ) -> None: ...

longest_burst: int

class BurstStep(Step):
    def __init__(self, launches: tuple[Step, ...]) -> None: ...

class Tape:
    checks: tuple[Step, ...]
    steps: tuple[Step, ...] | None
    blanks: list[Any]
    result: int
    last_used: int
    lock: object

class RecordedBase:
    _function: Callable[..., Any]
    _rules: object
    _watches: tuple[tuple[Any, str], ...]
    _tapes: dict[Any, tuple[Tape, ...]]
    _replays: int
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any: ...

def current_capture() -> Any: ...
def begin_capture(new: object) -> bool: ...
def end_capture(old: object) -> None: ...
def pause_capture(change: int) -> None: ...
def untraced(value: Any) -> Any: ...
def watched(holder: object, name: str) -> Any: ...
def storage_to_use(view: View, write: bool) -> Storage: ...
def view_of(kind: type[_View], storage: Storage, layout: Layout, offset: int, is_scalar: bool) -> _View: ...
def exchange_nodes(one: Storage, other: Storage) -> None: ...
def node_of(storage: Storage) -> object: ...
def set_shift(node: object, shift: Callable[[int, int], Any] | None) -> None: ...
