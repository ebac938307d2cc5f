"""Turns a formula and the strides of its operands into something that can be enqueued."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from claret._registry import constants as c
from claret.array._codegen._axes import Axis, Grid, Walk, single
from claret.array._codegen._formula import Formula, Leaf
from claret.array._codegen._map_walks import map_walk
from claret.array._codegen._reduce_walks import Reduction, reduce_walk
from claret.array._codegen._source import GEOMETRY_WIDTH, Form, kernel_name, kernel_source
from claret.loader._quirks.building import build_quirks
from claret.programs._program import Program

if TYPE_CHECKING:
    from claret.programs._kernel import Kernel
    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device

_SIZES = struct.Struct(f"={GEOMETRY_WIDTH}q")


class TooLargeError(Exception):
    """The formula does not fit one kernel."""


class Launch(NamedTuple):
    """Call `enqueue(queue, grid, local, (*operands, *sizes))` for each of the passes."""

    enqueue: Callable[..., None]
    passes: tuple[tuple[Grid, Grid, tuple[bytes, ...]], ...]
    partials: int = 1
    partials_last: bool = False


def map_launch(
    queue: Queue, formula: Formula, shape: Sequence[int], strides: Sequence[Sequence[int]]
) -> Launch:
    """`strides` are those of the output and of each leaf."""
    axes = _axes(shape, strides) or [single(len(strides))]
    costly = formula.is_costly()
    return _fit(
        queue, formula, lambda limit: Reduction(map_walk(queue.device, axes, costly, limit), 1, False)
    )


def reduce_launch(
    queue: Queue,
    formula: Formula,
    shape: Sequence[int],
    strides: Sequence[Sequence[int]],
    over: Sequence[int],
) -> Launch:
    """The first kernel of a reduction `over` some axes, along which the output has a stride of 0."""
    axes = _axes(shape, strides)
    kept = [axis for number, axis in enumerate(axes) if number not in over]
    reduced = [axes[number] for number in over] or [single(len(strides))]
    if any(axis.length == 0 for axis in reduced):
        reduced = [single(len(strides))._replace(length=0)]
    return _fit(queue, formula, lambda limit: reduce_walk(queue.device, formula, kept, reduced, limit))


def build_options(device: Device) -> tuple[str, ...]:
    """Generated code is not for the user to mend, so its warnings are off."""
    options = ("-w", *build_quirks(device.platform._driver).generated_options)
    if device.single_fp_config & c.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT:
        return (*options, "-cl-fp32-correctly-rounded-divide-sqrt")
    return options


def _axes(shape: Sequence[int], strides: Sequence[Sequence[int]]) -> list[Axis]:
    return [Axis(length, tuple(along)) for length, *along in zip(shape, *strides, strict=True)]


def _fit(queue: Queue, formula: Formula, choose: Callable[[int], Reduction]) -> Launch:
    """Build, with smaller work-groups until the kernel's use of registers allows them."""
    device = queue.device
    limit = min(device.max_work_group_size, device.max_work_item_sizes[0])
    while True:
        limit = 1 << (limit.bit_length() - 1)
        walk, partials, partials_last = choose(limit)
        if len(formula.preambles()) > 1 or _argument_bytes(formula, walk) > device.max_parameter_size:
            raise TooLargeError
        plan = _kernel(formula, walk.form, build_options(device))._plan(queue)
        if plan.max_work_group_size >= max(_first(each.local) for each in walk.passes):
            passes = tuple((each.grid, each.local, _pack([*each.variables.values()])) for each in walk.passes)
            return Launch(plan.enqueue, passes, partials, partials_last)
        limit = plan.max_work_group_size


def _first(local: Grid) -> int:
    return local if isinstance(local, int) else local[0]


def _argument_bytes(formula: Formula, walk: Walk) -> int:
    """At most: a pointer with its offset takes 16 bytes, and so may a scalar with its padding."""
    operands = 1 + sum(token is None or isinstance(token, Leaf) for token in formula.tokens)
    return 16 * operands + 8 * len(walk.form.variables) + 2 * _SIZES.size


def _pack(sizes: list[int]) -> tuple[bytes, ...]:
    sizes += [0] * (-len(sizes) % GEOMETRY_WIDTH)
    starts = range(0, len(sizes), GEOMETRY_WIDTH)
    return tuple(_SIZES.pack(*sizes[start : start + GEOMETRY_WIDTH]) for start in starts)


@functools.lru_cache(maxsize=2048)
def _kernel(formula: Formula, form: Form, options: tuple[str, ...]) -> Kernel:
    return Program(kernel_source(formula, form), options=list(options))[kernel_name(formula)]
