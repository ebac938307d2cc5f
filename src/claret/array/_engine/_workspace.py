"""What the arrays of one context share: a pool, a lock, and what has been worked out before."""

from __future__ import annotations

import functools
import math
import operator
import weakref

from claret._native import core
from claret._native.core import Layout as Layout
from claret.array._codegen import _programs
from claret.array._planning._access import dense_strides as dense_strides
from claret.array._planning._steps import Shape as Shape
from claret.programs.types._dtypes import DType, Precision
from claret.runtime.base._scope import enclosing
from claret.runtime.commands._context import Context, resolve_context
from claret.runtime.devices._device import Device
from claret.runtime.memory._pool import Pool

Placement = Device | str | None

MOST_AXES = 64
_MOST_BYTES = 1 << 62


class Workspace(core.WorkspaceBase, Precision):
    """There is one for each context, made by `workspace_for`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.device = context.devices[0]
        Precision.__init__(self, all(device.has_fp64 for device in context.devices), self.device.name)
        self.memory = min(device.global_mem_size for device in context.devices)
        self.pool = Pool(context)
        self.lock = core.Turns(self.context._table)
        _programs.program_class()  # A `__del__` that builds a kernel at exit could no longer import it.
        context._adopt(self)
        _workspaces.add(self)

    def _new_layout(self, dtype: DType, shape: Shape, strides: Shape | None, role: int) -> Layout:
        self.check(dtype)
        # NumPy's integers are equal keys, so they would stay in the layouts of other arrays.
        shape, strides = tuple(map(operator.index, shape)), strides and tuple(map(operator.index, strides))
        if len(shape) > MOST_AXES:
            raise ValueError(f"an array has at most {MOST_AXES} axes, not {len(shape)}")
        if math.prod(filter(None, shape)) * dtype.itemsize > _MOST_BYTES:
            raise ValueError(f"an array of shape {shape} is too large")
        dense = dense_strides(shape)
        normal = (
            dense if strides is None else tuple(s if d else 0 for s, d in zip(strides, dense, strict=True))
        )
        if normal != strides:
            return self.layout(dtype, shape, normal, role)
        pooled = self.pool.bin(math.prod(shape) * dtype.itemsize)
        return Layout(self, dtype, shape, normal, role, normal == dense, pooled)

    def _close(self) -> None:
        self.lock = core.Turns(self.context._table)
        self.schedules.clear()
        self.pool.close()


_workspaces: weakref.WeakSet[Workspace] = weakref.WeakSet()


def _forget_schedules() -> None:
    for workspace in list(_workspaces):
        workspace.schedules.clear()


_programs.on_drop.append(_forget_schedules)


def workspace_for(device: Placement = None, context: Context | None = None) -> Workspace:
    """The workspace that a `device=` and a `context=` mean. With neither, the current one."""
    if context is None and isinstance(device, Device):
        # Inside `with context:`, an array's device stands for that context, as in zeros(3, device=x.device).
        inner = getattr(next(enclosing(), None), "_context", None)
        if isinstance(inner, Context) and inner.devices[0] == device:
            context = inner
    context = resolve_context(device, context)
    workspace: Workspace = context._kept("arrays", functools.partial(Workspace, context))
    return workspace
