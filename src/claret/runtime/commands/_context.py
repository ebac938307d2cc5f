"""Contexts, and which one is meant when none is named."""

from __future__ import annotations

import atexit
import ctypes
import functools
import itertools
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar

from claret._native import core
from claret._registry import constants as c
from claret.errors import Error, _from_code
from claret.loader._quirks.running import running_quirks
from claret.loader._signals import preserved_signals
from claret.loader._table import FunctionTable
from claret.runtime.base import _callbacks, _pressure, _scope
from claret.runtime.base._capturing import unrecorded
from claret.runtime.base._flags import DeviceType
from claret.runtime.base._queries import query
from claret.runtime.base._resource import Resource, address_of
from claret.runtime.commands import _failures
from claret.runtime.commands._deferred_frees import DeferredFrees
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device, Platform, owner_of
from claret.runtime.devices._selection import rank

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue

T = TypeVar("T")
keys = itertools.count(1)
_creating = threading.RLock()
_by_address: weakref.WeakValueDictionary[tuple[FunctionTable, int], Context] = weakref.WeakValueDictionary()


class _Child(Protocol):
    def _close(self) -> None: ...


class Context(core.ContextBase, Resource, _scope.Scoped):
    """Devices of one platform that share memory objects. `with context:` makes it current.

    `devices` is a device, a selector, several of those, or a platform for all of its devices; by default,
    the current device. `properties` maps further `CL_CONTEXT_*` keys to values. `on_error` is called with
    each message from the driver, on Claret's callback thread.
    """

    _INFO_FUNCTION = "clGetContextInfo"
    _queue_class: ClassVar[type[Queue]]  # Set by the module of queues, which imports this one.

    def __init__(
        self,
        devices: Device | str | Platform | Iterable[Device | str] | None = None,
        *,
        properties: Mapping[int, int] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        self._prepare(_listed(devices))
        if on_error is not None:
            self.add_error_handler(on_error)
        terminated = property_list(self.platform, properties or {})
        handles = (ctypes.c_void_p * len(self._devices))(*(device.int_ptr for device in self._devices))
        try:
            with preserved_signals():
                pointer = self._api.clCreateContext(
                    terminated, len(handles), handles, core.ON_MESSAGE, self._token
                )
        except Error as error:
            error.device, error.driver_message = self._device_names(), self._take_messages()
            if error.code is not None:
                _failures.explain_no_context(error, self._devices)
            raise
        self._take(pointer)

    def _prepare(self, devices: tuple[Device, ...]) -> None:
        self._devices = devices
        self._api: FunctionTable = devices[0]._api
        self._bind(_compiled_table(self._api))
        self._key = next(keys)
        self._targets = {device: next(keys) for device in devices}
        self._alignment = max(device.mem_base_addr_align // 8 for device in devices)
        self._last_request = 0
        self._default_queues: dict[Device, Queue] = {}
        self._queues: weakref.WeakSet[Queue] = weakref.WeakSet()
        self._quirks = running_quirks(self.platform._driver)
        self._holds_gated = self._quirks.frees_abandoned_events
        self._joins_gated = self._quirks.abandons_only_directly
        self._deferred_frees = DeferredFrees(
            self._queues, min(device.global_mem_size for device in devices) // 16
        )
        self._tally.defer_free = (
            self._deferred_frees.add if self._quirks.freeing_waits_for_the_device else None
        )
        self._children: dict[int, weakref.ref[_Child]] = {}
        self._prune_at = 64
        self._attached: dict[str, Any] = {}
        self._messages: deque[str] = deque(maxlen=8)
        self._handlers: list[Callable[[str], object]] = []
        self._token = _callbacks.listen(functools.partial(_on_message, self._messages, self._handlers))
        # Not `__del__`: by then the collector has cleared the weak references that this context held.
        self._close_children = weakref.finalize(self, _close_all, self._children, self._tally, self._token)
        self._close_children.atexit = False

    def _take(self, pointer: int) -> None:
        self._live = core.Handle(self._table, pointer, "clReleaseContext", self._devices)
        _by_address[self._api, pointer] = self
        if self._quirks.borrows_sub_devices:
            for device in self._devices:
                device._never_release()

    @classmethod
    def from_type(
        cls, type: str | DeviceType, *, platform: Platform | None = None, **options: Any
    ) -> Context:
        """A context of all devices of a type (`"gpu"`) on `platform`, or on that of the fastest of them."""
        if isinstance(type, str):
            if type.upper() not in DeviceType.__members__:
                raise ValueError(f"{type!r} is no device type: use 'gpu', 'cpu' or 'accelerator'")
            type = DeviceType[type.upper()]
        found = _selection.devices(where=lambda d: d.type & type and platform in (None, d.platform))
        found.sort(key=rank, reverse=True)
        if not found:
            raise _selection.no_device_error(f"There is no device of type {type.name}.")
        return cls([d for d in found if d.platform == found[0].platform], **options)

    @classmethod
    def from_int_ptr(cls, int_ptr: int, /, *, retain: bool = True) -> Context:
        """Another library's context. With `retain=False`, the caller's reference is taken over."""
        address = address_of(int_ptr, "Context")
        api = owner_of(address)._api
        with _creating:
            context = _by_address.get((api, address))
            if context is not None and context._live is not None:
                if not retain:
                    api.clReleaseContext(address)
                return context
            handles = query(api, cls._INFO_FUNCTION, (address,), "CL_CONTEXT_DEVICES")
            context = cls.__new__(cls)
            context._prepare(tuple(Device._wrap(api, handle) for handle in handles))
            if retain:
                api.clRetainContext(address)
            context._take(address)
            return context

    @property
    def devices(self) -> tuple[Device, ...]:
        """Its devices, in the order given."""
        return self._devices

    @property
    def platform(self) -> Platform:
        """The platform of its devices."""
        return self._devices[0].platform

    @property
    def queue(self) -> Queue:
        """The default queue of its first device."""
        return self._queue_for(self._devices[0])

    def add_error_handler(self, handler: Callable[[str], object]) -> None:
        """Call `handler(message)`, on Claret's callback thread, whenever the driver reports something."""
        self._handlers.append(_callbacks.checked(handler))
        _callbacks.start()

    def release(self) -> None:
        """Free the context and everything made in it. Commands already enqueued still finish."""
        if self._devices[0]._default_context is self:
            raise ValueError(
                "a device's default context is shared, so it cannot be released: use cl.Context(device)"
            )
        self._close_children()
        self._live = self._default_queue = None
        self._default_queues.clear()
        self._attached.clear()

    def __repr__(self) -> str:
        which = "default" if self._devices[0]._default_context is self else self._key
        return f"<claret.Context ({which}) on {self._device_names()}{'' if self._live else ', released'}>"

    @property
    def _context(self) -> Context:
        return self

    def _scope_device(self) -> Device:
        return self._devices[0]

    def _device_names(self) -> str:
        return ", ".join(device.name for device in self._devices)

    def _adopt(self, child: _Child) -> None:
        # Cheaper for each buffer than a WeakSet, and safe without a lock.
        children = self._children
        children[id(child)] = weakref.ref(child)
        if len(children) > self._prune_at:
            for key, reference in children.copy().items():
                if reference() is None and children.get(key) is reference:
                    children.pop(key, None)
            self._prune_at = 2 * len(children) + 64

    def _kept(self, purpose: str, make: Callable[[], T]) -> T:
        """Something made on first use, and dropped with the context."""
        if purpose not in self._attached:
            with unrecorded():
                self._attached.setdefault(purpose, make())
        found: T = self._attached[purpose]
        return found

    def _own(self, pointer: int, release_function: str | None, *owners: object) -> core.Handle:
        return core.Handle(self._table, pointer, release_function, (self._live, *owners))

    def _queue_for(self, device: Device) -> Queue:
        queue = self._default_queues.get(device)
        if queue is None:
            with _creating:
                queue = self._default_queues.get(device) or self._queue_class(device, context=self)
                self._default_queues[device] = queue
                if device == self._devices[0]:
                    self._default_queue = queue
        return queue

    def _current_queue(self) -> Queue:
        queue: Queue | None = self._quick_queue()
        if queue is not None:
            return queue
        for target in _scope.enclosing():
            if isinstance(target, Device):
                if target in self._targets:
                    return self._queue_for(target)
            elif target is self:
                break
            elif isinstance(target, core.QueueBase) and target._context is self:
                return target  # type: ignore[return-value]
        return self.queue

    def _call(self, function: str, *arguments: object) -> Any:
        call = getattr(self._api, function)
        for last in (False, True):
            try:
                return call(*arguments)
            except Error as error:
                if last or not self._relieve(error.code):
                    _failures.enrich(error, self)
                    raise

    def _relieve(self, code: int | None) -> bool:
        """Free memory if `code` says that it ran out, and say whether to try again."""
        if code not in _failures.OUT_OF_MEMORY:
            return False
        _pressure.relieve()
        # The driver frees a dropped buffer only when the commands that use it are done.
        self._drain(10)
        _callbacks.release_finished()
        self._deferred_frees.clear()
        return True

    def _drain(self, seconds: float) -> None:
        for queue in list(self._queues):
            queue._drain(seconds)

    def _failure(self, code: int, function: str) -> Error:
        return _failures.enrich(_from_code(code, function), self)

    def _take_messages(self) -> str | None:
        _callbacks.dispatch_notes()
        messages = dict.fromkeys(message.strip() for message in self._messages.copy())
        self._messages.clear()
        return "\n".join(messages) or None


class Foreign:
    """Another library's handle, looked at before a reference to it is taken. `function` answers its queries."""

    def __init__(self, int_ptr: int, function: str, *kinds: str) -> None:
        self.address = address_of(int_ptr, *kinds)
        self.api = owner_of(self.address)._api
        self.info = functools.partial(query, self.api, function, (self.address,))
        self.context = Context.from_int_ptr(self.info("context"))

    def take(self, retain: bool, c_name: str) -> int:
        if retain:
            getattr(self.api, f"clRetain{c_name}")(self.address)
        return self.address


def property_list(platform: Platform, properties: Mapping[int, int]) -> ctypes.Array[ctypes.c_ssize_t]:
    pairs = {c.CL_CONTEXT_PLATFORM: platform.int_ptr, **properties}
    if not all(isinstance(item, int) for pair in pairs.items() for item in pair):
        raise TypeError(f"properties must map integers to integers, not {properties!r}")
    return (ctypes.c_ssize_t * (2 * len(pairs) + 1))(*itertools.chain(*pairs.items()))


def _close_all(children: dict[int, weakref.ref[_Child]], tally: core.Tally, token: int) -> None:
    tally.defer_free = None
    while children:
        if (child := children.popitem()[1]()) is not None:
            child._close()
    _callbacks.forget(token)


def _on_message(messages: deque[str], handlers: list[Callable[[str], object]], text: str) -> None:
    messages.append(text)
    for handler in handlers:
        _callbacks.call_soon(functools.partial(handler, text))


def _listed(devices: Device | str | Platform | Iterable[Device | str] | None) -> tuple[Device, ...]:
    if isinstance(devices, Platform):
        devices = devices.devices
    elif not isinstance(devices, Iterable) or isinstance(devices, str | int):
        return (_selection.device(devices),)
    listed = tuple(dict.fromkeys(_selection.device(device) for device in devices))
    if not listed:
        raise ValueError("a context needs at least one device")
    if len(platforms := {device.platform for device in listed}) > 1:
        raise ValueError(
            f"a context's devices must be of one platform, but these are of {sorted(p.name for p in platforms)}: "
            "use a context for each, or cl.DevicePool"
        )
    return listed


@functools.cache
def _compiled_table(api: FunctionTable) -> core.Table:
    table = core.Table(api)
    api.on_close(table.close)
    core.set_scope_getter(_scope.innermost.get)
    atexit.unregister(_at_exit)
    atexit.register(_at_exit)
    return table


def _at_exit() -> None:
    # A driver that is torn down while it compiles or runs a kernel can crash, and loses printf output.
    try:
        for context in list(_by_address.values()):
            context._drain(_failures.exit_grace())
    finally:
        _callbacks.stop()


def default_context(device: Device) -> Context:
    context: Context | None = device._default_context
    if context is None:
        with _creating:
            context = device._default_context = device._default_context or Context(device)
    return context


Device._get_default_context = default_context


def resolve_context(device: Device | str | None = None, context: Context | None = None) -> Context:
    """The context meant by a `device=` and a `context=`, either of which may be missing."""
    if context is not None:
        if not isinstance(context, Context):
            raise TypeError(f"context= takes a claret.Context, not {type(context).__name__}")
        if device is not None and (chosen := _selection.device(device)) not in context._targets:
            raise ValueError(f"{chosen.name} is not a device of {context!r}")
        return context
    if device is None and (chain := _scope.innermost.get()) and isinstance(chain[0], Resource):
        found: Context = chain[0]._context
        return found
    chosen = _selection.device(device)
    for target in _scope.enclosing():
        if isinstance(target, Context) and chosen in target._targets:
            return target
    return default_context(chosen)
