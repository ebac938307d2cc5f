"""What the arrays of one context share: a pool, a lock, and what has been worked out before."""

from __future__ import annotations

import functools
import math
import threading
import weakref
from typing import TYPE_CHECKING, Any, TypeVar

from claret.array._codegen._formula import Role
from claret.programs.types._dtypes import DType, Precision
from claret.runtime.base._scope import enclosing
from claret.runtime.commands._context import Context, resolve_context
from claret.runtime.devices._device import Device
from claret.runtime.memory._pool import Pool

if TYPE_CHECKING:
    from claret.array._codegen._launches import Launch
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

Shape = tuple[int, ...]
Placement = Device | str | None
_Value = TypeVar("_Value")

_MOST_REMEMBERED = 8192
_MOST_AXES = 64
_MOST_BYTES = 1 << 62


class Layout:
    """A dtype, a shape and strides, in one workspace.

    Equal layouts are nearly always one object, so that they make cheap keys. Only speed depends on that.
    """

    __slots__ = (
        "bin", "contiguous", "dtype", "first", "last", "nbytes", "role", "shape", "size", "strides", "weight",
        "windows", "workspace",
    )  # fmt: skip

    def __init__(self, workspace: Workspace, dtype: DType, shape: Shape, strides: Shape, role: Role) -> None:
        self.workspace = workspace
        self.dtype = dtype
        self.shape = shape
        self.strides = strides
        self.role = role
        self.size = math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        if self.nbytes > _MOST_BYTES or len(shape) > _MOST_AXES:
            raise ValueError(f"an array of shape {shape} is too large")
        self.contiguous = strides == dense_strides(shape)
        # The lowest and highest element that it reaches, counted from its offset.
        reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
        self.first = sum(reach for reach in reaches if reach < 0)
        self.last = sum(reach for reach in reaches if reach > 0)
        self.bin = workspace.pool.bin(self.nbytes)
        # What a storage of this layout adds to a tree: two arguments, and one for each MiB that it keeps
        # alive.
        self.weight = 2 + (self.nbytes >> 20)
        # Pooled buffers are plain bytes. These are the same with this shape and dtype, for users' kernels.
        self.windows: weakref.WeakKeyDictionary[Buffer, Buffer] = weakref.WeakKeyDictionary()


def dense_strides(shape: Shape) -> Shape:
    """In C order. The stride of an axis that is never stepped along is 0, here and in every layout."""
    if 0 in shape:
        return (0,) * len(shape)
    strides, stride = [], 1
    for length in reversed(shape):
        strides.append(stride if length > 1 else 0)
        stride *= length
    return tuple(reversed(strides))


class Workspace(Precision):
    """There is one for each context, made by `workspace_for`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.device = context.devices[0]
        super().__init__(all(device.has_fp64 for device in context.devices), self.device.name)
        self.memory = min(device.global_mem_size for device in context.devices)
        self.pool = Pool(context)
        # Held while pending work is enqueued or memory is written. Nothing waits for the device under it.
        self.lock = threading.RLock()
        self.resolutions: dict[tuple[Any, ...], Any] = {}
        self.launches: dict[tuple[Any, ...], Launch] = {}
        # The storages that parts were taken of, by serial, and the bytes of those new since the last sweep.
        self.sampled: dict[int, weakref.ref[Any]] = {}
        self.sampled_bytes = 0
        self._layouts: dict[tuple[Any, ...], Layout] = {}
        context._adopt(self)

    def layout(
        self, dtype: DType, shape: Shape, strides: Shape | None = None, role: Role = Role.ELEMENT
    ) -> Layout:
        """Without `strides`, a contiguous one."""
        key = (dtype, shape, strides, role._name_)
        layout = self._layouts.get(key)
        if layout is not None:
            return layout
        self.check(dtype)
        dense = dense_strides(shape)
        normal = (
            dense if strides is None else tuple(s if d else 0 for s, d in zip(strides, dense, strict=True))
        )
        if normal != strides:
            return remember(self._layouts, key, self.layout(dtype, shape, normal, role))
        return remember(self._layouts, key, Layout(self, dtype, shape, normal, role))

    def queue(self) -> Queue:
        """The current queue. Array code has no `after=`, so an out-of-order one gives way to the default."""
        queue: Queue = self.context._quick_queue() or self.context._current_queue()
        return self.context._queue_for(queue.device) if queue._out_of_order else queue

    def _close(self) -> None:
        self.lock = threading.RLock()
        self.launches.clear()
        self.pool.close()


def remember(cache: dict[tuple[Any, ...], _Value], key: tuple[Any, ...], value: _Value) -> _Value:
    """Add to a cache that is keyed on shapes, and so would grow without end."""
    if len(cache) >= _MOST_REMEMBERED:
        cache.clear()
    return cache.setdefault(key, value)


def workspace_for(device: Placement = None, context: Context | None = None) -> Workspace:
    """The workspace that a `device=` and a `context=` mean. With neither, the current one."""
    if context is None and isinstance(device, Device):
        # Inside `with context:`, an array's device stands for that context, as in zeros(3, device=x.device).
        inner = getattr(next(enclosing(), None), "_context", None)
        if isinstance(inner, Context) and inner.devices[0] == device:
            context = inner
    context = resolve_context(device, context)
    return context._kept("arrays", functools.partial(Workspace, context))
