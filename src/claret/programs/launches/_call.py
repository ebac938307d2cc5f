"""The slow path of a launch: arguments that need checking or converting."""

from __future__ import annotations

import ctypes
import importlib
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from claret._native.core import Lender
from claret.errors import UnsupportedError
from claret.errors._base import did_you_mean, warn
from claret.programs.launches import _arguments, _host_arrays
from claret.programs.launches._arguments import POINTER_KINDS, Local
from claret.programs.launches._geometry import Sizes
from claret.programs.launches._host_arrays import HostArgument
from claret.programs.launches._plan import Plan
from claret.programs.types._signature import Parameter
from claret.runtime.commands._context import resolve_context
from claret.runtime.commands._event import Event
from claret.runtime.commands._queue import Queue
from claret.runtime.images._image import Image
from claret.runtime.images._sampler import Sampler
from claret.runtime.memory import _pyopencl, _values
from claret.runtime.memory._linear import LinearMemory
from claret.runtime.memory._memory import Argument


def without_pyopencl(argument: Any) -> Any:
    """Claret's object in place of PyOpenCL's array, buffer, image or sampler."""
    if isinstance(argument, int | float | np.generic | np.ndarray | Argument):
        return argument
    if _pyopencl.is_array(argument):
        if argument.ndim and argument.flags.c_contiguous and not argument.offset:
            return _pyopencl.memory_of(argument)._window(0, tuple(map(int, argument.shape)), argument.dtype)
        # Only an array has strides, and can be passed by value.
        return importlib.import_module("claret.array").asarray(argument)
    if _pyopencl.is_buffer(argument):
        return _pyopencl.as_buffer(argument)
    if _pyopencl.is_a(argument, "Image"):
        return _pyopencl.adopted(Image.from_int_ptr(argument.int_ptr), argument)
    return Sampler.from_int_ptr(argument.int_ptr) if _pyopencl.is_a(argument, "Sampler") else argument


def choose_queue(arguments: Iterable[Any]) -> Queue:
    for argument in arguments:
        if isinstance(argument, Argument | Lender):
            if isinstance(argument, Argument):
                argument._check_usable(argument._context)
            queue: Queue = argument._context._current_queue()
            return queue
    return resolve_context()._current_queue()


def bind(plan: Plan, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """All arguments by position."""
    names = list(plan.positions)
    if len(arguments) == len(names) and not keywords:
        return arguments
    problem = None
    if len(arguments) > len(names):
        problem = f"takes {len(names)} arguments, but got {len(arguments)}"
    elif unknown := next((name for name in keywords if name not in names), None):
        problem = f"has no parameter {unknown!r}"
        if unknown in ("local", "offset", "pad", "queue", "after"):
            problem += f": {unknown}= belongs in .over(...)"
        else:
            problem += did_you_mean(unknown, names).replace(". Did", ": did")
    elif twice := [name for name in names[: len(arguments)] if name in keywords]:
        problem = f"got {twice[0]!r} both by position and by name"
    elif missing := [name for name in names[len(arguments) :] if name not in keywords]:
        problem = f"is missing {', '.join(map(repr, missing))}"
    if problem:
        raise TypeError(f"{_arguments.prototype(plan.name, plan.parameters)} {problem}")
    return (*arguments, *(keywords[name] for name in names[len(arguments) :]))


class Call:
    """Checks all arguments when made, so that a refused call has moved no data."""

    def __init__(self, plan: Plan, queue: Queue, arguments: tuple[Any, ...]) -> None:
        self.plan, self.queue, self.arguments = plan, queue, arguments
        self.hosts: list[HostArgument] = []
        self.lenders: list[int] = []
        self.local_bytes = 0
        self.converted = [self._convert(index, argument) for index, argument in enumerate(arguments)]
        if self.local_bytes > plan.local_room:
            raise ValueError(
                f"{plan.name} asks for {self.local_bytes} bytes of local memory through cl.Local, but the limit on "
                f"{plan.device.name} is {plan.local_room}"
            )
        if len(self.hosts) > 1:
            _host_arrays.check_overlaps(self.hosts)

    def ready(self, writing: bool = True) -> tuple[list[Any], list[Callable[[], object]]]:
        """Arguments for `Plan.run`, and what to call after it."""
        ready, afterwards = self.converted, []
        if self.hosts:
            for host in self.hosts:
                host.send(self.queue)
            ready = [value.buffer if isinstance(value, HostArgument) else value for value in ready]
        slots = self.plan.slots
        for index in sorted(self.lenders, key=lambda index: slots[index].writes):
            ready[index], finish = ready[index]._lend_packed(writing and slots[index].writes, self.arguments)
            if finish is not None:
                afterwards.append(finish)
        return ready, afterwards

    def run(
        self, grid: Sizes, local: Sizes | None, offset: int | Sizes | None, after: tuple[Event, ...]
    ) -> Event:
        ready, afterwards = self.ready()
        event: Event = self.plan.run(self.queue, grid, local, tuple(ready), offset, after)
        for finish in afterwards:
            finish()
        # Results reach the arrays that can take them before one that cannot raises.
        for host in sorted(self.hosts, key=lambda host: not host.array.flags.writeable):
            if host.write:
                host.fetch(self.queue, event)
        return event

    def _convert(self, index: int, value: Any) -> Any:
        parameter, what = self.plan.parameters[index], self.plan.labels[index]
        kind = parameter.kind
        if kind == "value":
            if isinstance(value, Argument | Local):
                raise TypeError(f"{what} takes a value, not {type(value).__name__}")
            return (
                value
                if self.plan.slots[index].takes(value)
                else _arguments.pack_value(value, parameter.type, what)
            )
        if isinstance(value, Argument):
            value._check_usable(self.queue.context, f"the {type(value).__name__} for {what}")
        if kind in POINTER_KINDS:
            return self._pointer(index, value, what)
        if kind == "local":
            return self._local(index, value, what)
        if kind in ("image", "sampler"):
            if not hasattr(value, "_check_parameter"):
                raise TypeError(f"{what} takes a claret.{kind.title()}, not {_values.describe(value)}")
            value._check_parameter(kind, parameter.type.name, parameter.writable, what)
            if kind == "image":
                self._warn_of_wrong_functions(value, index, what)
            self.plan.slots[index].approve(value._type_key, None)
            return value
        if kind == "unknown":
            return self._undescribed(index, value, what)
        if not isinstance(value, ctypes.c_void_p | Queue):
            raise UnsupportedError(f"{what} is a {kind}, which only claret.raw can make: pass its handle")
        return bytes(ctypes.c_void_p(value.int_ptr if isinstance(value, Queue) else value.value))

    def _warn_of_wrong_functions(self, image: Any, index: int, what: str) -> None:
        """No driver checks that an image is used through the functions for its format. The wrong ones give garbage."""
        data_type = image.format.data_type
        needed = "ui" if data_type.startswith("UNSIGNED") else "i" if data_type.startswith("SIGNED") else "f"
        parameter = self.plan.parameters[index]
        verb = "write" if parameter.writable else "read"
        used = self.plan.build._image_functions(self.plan.name, parameter.name, verb)
        if used and needed not in used and (needed, "h") != ("f", min(used)):
            cure = "normalized=False" if needed == "f" else "normalized=True, or another dtype"
            warn(
                f"{what} got a {data_type} image, which needs {verb}_image{needed}, but the kernel uses "
                f"{verb}_image{min(used)}: make the Image with {cure}"
            )

    def _undescribed(self, index: int, value: Any, what: str) -> Any:
        """The driver tells nothing of this parameter, so the argument has to say what it is."""
        if isinstance(value, Local) or _pyopencl.is_a(value, "LocalMemory"):
            return self._local(index, value, what)
        if isinstance(value, LinearMemory):
            self.plan.warn_of_unchecked(what)
        if isinstance(value, Argument) or value is None:
            return value
        if isinstance(value, Lender) or (isinstance(value, np.ndarray) and value.ndim):
            return self._pointer(index, value, what)
        return _arguments.pack_value(value, self.plan.parameters[index].type, what)

    def _local(self, index: int, value: Any, what: str) -> Local:
        if _pyopencl.is_a(value, "LocalMemory"):
            value = Local(-(-value.size // (self.plan.parameters[index].type.size or 1)))
        if not isinstance(value, Local):
            raise TypeError(f"{what} takes cl.Local(count), not {_values.describe(value)}")
        self.local_bytes += value.count * (self.plan.parameters[index].type.size or 1)
        return value

    def _pointer(self, index: int, value: Any, what: str) -> Any:
        if value is None:
            return None
        parameter = self.plan.parameters[index]
        if isinstance(value, bytes | bytearray | memoryview | np.ndarray):
            value = _values.as_array(value)
        elif isinstance(value, Lender):
            if value._context is not self.queue._context:
                raise ValueError(
                    f"the array for {what} belongs to another context ({value._context!r}) than the launch "
                    f"({self.queue.context!r}): move it with .to_device()"
                )
            self.lenders.append(index)
        elif not isinstance(value, LinearMemory):
            raise TypeError(f"{what} takes a Buffer or an array, not {_values.describe(value)}{_cure(value)}")
        on_host = isinstance(value, np.ndarray)
        dtype = self._element_dtype(parameter, value, what)
        constant = parameter.kind == "constant"
        if constant:
            nbytes, limit = math.prod(value.shape) * dtype.itemsize, self.plan.device.max_constant_buffer_size
            if nbytes > limit:
                raise ValueError(
                    f"{what} got {nbytes} bytes, but constant memory holds {limit}: use `global const`"
                )
        if on_host:
            return _host_arrays.gather(
                self.hosts, HostArgument(value, dtype, self.plan.slots[index].writes, what)
            )
        any_shape = not (
            constant or (self.plan.check_types and _arguments.needs_shape_check(parameter.type, dtype))
        )
        if isinstance(value, LinearMemory) and value._address:
            _arguments.check_alignment(parameter.type, value._address, what)
        if getattr(value, "_is_untyped", False):
            return value
        self.plan.slots[index].approve(
            getattr(value, "_type_key", value.dtype), None if any_shape else value.shape
        )
        return value

    def _element_dtype(self, parameter: Parameter, memory: Any, what: str) -> np.dtype[Any]:
        """The dtype in which the memory reaches the pointer."""
        given = _values.device_dtype(memory.dtype)
        if getattr(memory, "_is_untyped", False):
            return given
        if parameter.type.kind == "unknown":
            self.plan.warn_of_unchecked(what)
        try:
            dtype = _arguments.element_dtype(parameter.type, given, isinstance(memory, np.ndarray), what)
            _arguments.check_shape(parameter.type, dtype, memory.shape, what)
        except TypeError as error:
            if not self.plan.check_types:
                return given
            hint = self.plan.build._type_hint(parameter)
            cure = "To pass any memory for any pointer, as a C host does, make the Program with check_types=False."
            raise TypeError(" ".join(filter(None, (f"{error}.", hint, cure)))) from None
        return dtype


def _cure(value: object) -> str:
    if isinstance(value, list | tuple):
        return ": make an array of it with np.array(values, dtype)"
    if hasattr(value, "int_ptr") and not isinstance(value, Argument):
        return ": wrap another library's buffer with cl.Buffer.from_int_ptr"
    return ""
