"""A launch with its sizes worked out. It is kept, and run again for other data of the same layout."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from claret.programs.launches import _host_arrays
from claret.programs.launches._host_arrays import HostArgument
from claret.programs.python.common._tree import Memory, Routine
from claret.programs.python.launching._builds import Geometry, LoopBuild
from claret.programs.python.launching._error_log import error_log
from claret.programs.types._dtypes import DType
from claret.runtime.commands._context import Context
from claret.runtime.commands._queue import Queue, wants_synchronous
from claret.runtime.memory import _values
from claret.runtime.memory._buffer import Buffer

Run = Callable[[Queue, tuple[Any, ...]], Any]
"""Takes the buffers and the numbers of a call, and returns the results of the reductions."""


def make_launch(routine: Routine, build: LoopBuild, geometry: Geometry, sizes: tuple[int, ...]) -> Run:
    enqueue, grid, local, emitted = build.plan.enqueue, geometry.grid, geometry.local, build.emitted
    if not (emitted.sites or emitted.finisher or emitted.updated_by_words):
        return lambda queue, arguments: enqueue(queue, grid, local, arguments + sizes)
    by_words = [
        number
        for number, memory in enumerate(routine.memories)
        if memory in emitted.updated_by_words and memory.space == "global"
    ]
    dtypes = [reduction.partial.type.dtype for reduction in routine.reductions]
    # A loop that only asserts leaves nothing whose read would raise its error.
    has_output = bool(dtypes) or any(memory.written for memory in routine.memories)
    is_synchronous = wants_synchronous() or not has_output

    def run_checked(queue: Queue, given: tuple[Any, ...]) -> None:
        log = error_log(queue._context)
        enqueue(queue, grid, local, (*given, log.buffer_for(queue), build.first_site, *sizes))
        log.check_at_next_read()

    if not (emitted.finisher or emitted.updated_by_words or is_synchronous):
        return run_checked

    def run(queue: Queue, given: tuple[Any, ...]) -> list[Any]:
        context, arguments = queue._context, list(given)
        padded = [number for number in by_words if given[number].nbytes % 4]
        for number in padded:
            arguments[number] = Buffer.empty(given[number].nbytes + 3, np.uint8, context=context)
            arguments[number]._copy_bytes(given[number], 0, 0, given[number].nbytes, queue, ())
        outputs = [
            new_array(shape, dtype, context) for dtype in dtypes for shape in ((geometry.groups or 1,), ())
        ]
        arguments += [output._lend(True)[0] for output in outputs]
        if emitted.sites:
            log = error_log(context)
            arguments += log.buffer_for(queue), build.first_site
        ready = (*arguments, *sizes)
        if geometry.groups:
            enqueue(queue, grid, local, ready)
        if emitted.finisher:
            build.finisher.enqueue(queue, build.finishing_group, build.finishing_group, ready)
        for number in padded:
            given[number]._copy_bytes(arguments[number], 0, 0, given[number].nbytes, queue, ())
        if emitted.sites:
            log.check_at_next_read()
            if is_synchronous:
                log.check()
        for result in outputs[1::2]:
            result._is_scalar = True  # As in Python, `mean = total; mean /= n` leaves the total alone.
        return outputs[1::2]

    return run


def new_array(shape: tuple[int, ...], dtype: DType, context: Context) -> Any:
    # By name, since arrays are a layer above this one.
    return importlib.import_module("claret.array").empty(shape, dtype, context=context)


def send(queue: Queue, memories: list[Memory], *arrays: Any) -> list[HostArgument]:
    """Uploads NumPy arrays. One that is given twice is one buffer."""
    distinct: list[HostArgument] = []
    hosts = [
        _host_arrays.gather(
            distinct, HostArgument(_values.as_array(array), each.dtype, each.written, each.name)
        )
        for each, array in zip(memories, arrays, strict=True)
    ]
    _host_arrays.check_overlaps(distinct)
    for host in distinct:
        host.send(queue)
    return hosts


def fetch(queue: Queue, hosts: list[HostArgument]) -> None:
    written = [host for host in dict.fromkeys(hosts) if host.write]
    # First, so that a failed kernel leaves the arrays as they were.
    hosts[0].buffer._raise_kernel_errors()
    for host in sorted(written, key=lambda host: not host.array.flags.writeable):
        host.fetch(queue, None)  # type: ignore[arg-type]
