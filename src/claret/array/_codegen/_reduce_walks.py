"""Chooses how a kernel reduces one axis, `y`, to one partial result for each of its `splits`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from claret.array._codegen._axes import SMALL, Axis, Geometry, Pass, Walk, merged, power_of_two, single
from claret.array._codegen._building import ceil_div
from claret.array._codegen._formula import Formula
from claret.array._codegen._shapes import is_gpu_shaped

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device

_WORTHWHILE_LENGTH = 64
_SIMPLE_TOKENS = 4
_GPU_GROUP = 256
_GPU_GROUPS_PER_UNIT = 8
_GPU_COLUMNS = 128
_GPU_FEWEST_ROUNDS = 32
_GPU_ROUNDS_PER_LANE = 4
_GPU_UNROLL = 32
# Some drivers cut a work-item short after 65535 rounds of its loops, and displays stall while it runs.
_GPU_MOST_ROUNDS = 1 << 14
_CPU_TASKS_PER_UNIT = 8
_CPU_TASK = 1 << 16
_CPU_LANES = 64
_CPU_COLUMN_BYTES = 1 << 14
_CPU_STREAMS = 4
_CPU_FEWEST_COLUMNS = 8


class Reduction(NamedTuple):
    """One kernel of a reduction. It writes a matrix of what is kept by what is left to reduce."""

    walk: Walk
    partials: int
    """How many values are left for each result. With one, the reduction is complete."""
    partials_last: bool


class _Problem(NamedTuple):
    device: Device
    kept: list[Axis]
    """With the strides of the complete result."""
    later: list[Axis]
    """Reduced by the next kernel."""
    y: Axis
    by_rows: bool
    """Memory is densest along `y`."""
    ordered: bool
    small: bool
    simple: bool
    """The formula is short enough to be written out many times."""
    itemsize: int

    @property
    def outputs(self) -> int:
        return math.prod(axis.length for axis in self.kept + self.later)


def reduce_walk(
    device: Device, formula: Formula, kept: list[Axis], reduced: list[Axis], group_limit: int
) -> Reduction:
    """`reduced` is not empty."""
    ordered = formula.reducer is not None and formula.reducer.ordered
    small = math.prod(axis.length for axis in kept + reduced) <= SMALL
    kept = merged(sorted(kept, key=_distance, reverse=True))
    later = merged(reduced if ordered else sorted(reduced, key=_distance, reverse=True))
    later = later or [single(len(reduced[0].strides))]
    number = -1
    if not ordered and later[-1].length < _WORTHWHILE_LENGTH:
        # The longest axis leaves the smallest temporary.
        number = later.index(max(later, key=lambda axis: axis.length))
    y = later.pop(number)
    by_rows = all(_distance(y) <= _distance(axis) for axis in kept + later)
    simple = len(formula.tokens) <= _SIMPLE_TOKENS and not formula.is_costly()
    problem = _Problem(device, kept, later, y, by_rows, ordered, small, simple, formula.output.itemsize)
    if is_gpu_shaped(device):
        return _gpu_groups(problem, min(_GPU_GROUP, group_limit))
    if not small and not by_rows and min(kept + later, key=_distance).length >= _CPU_FEWEST_COLUMNS:
        return _cpu_columns(problem)
    return _cpu_rows(problem)


def _distance(axis: Axis) -> int:
    return sum(map(abs, axis.strides[1:]))


def _split(problem: _Problem, chunk: int, compiled: str) -> tuple[Geometry, int]:
    """Lay out the partial results for pieces of `y` that are `chunk` long, and count those of each result."""
    splits = max(ceil_div(problem.y.length, chunk), 1)
    partials = splits * math.prod(axis.length for axis in problem.later)
    results = math.prod(axis.length for axis in problem.kept)
    scale, stride = (partials, 1) if problem.by_rows else (1, results)

    def writing(axis: Axis, output_stride: int) -> Axis:
        return Axis(axis.length, (output_stride, *axis.strides[1:]))

    y = writing(problem.y, stride)
    further = [writing(axis, axis.strides[0] * scale) for axis in problem.kept]
    stride *= splits
    for axis in reversed(problem.later):
        further.append(writing(axis, stride))
        stride *= axis.length
    further.sort(key=_distance, reverse=True)
    x = further.pop() if further else single(len(y.strides))
    geometry = Geometry(x, y, further, compiled=compiled, shared=problem.small)
    for name in ("x_stride0", "y_stride0"):
        # Stores are rare, and not worth another kernel.
        if name in geometry.constants:
            geometry.variables[name] = geometry.constants.pop(name)
    geometry.variables = dict(sorted(geometry.variables.items())) | {"chunk": chunk, "splits": splits}
    return geometry, partials


def _gpu_groups(problem: _Problem, group: int) -> Reduction:
    length, outputs = problem.y.length, problem.outputs
    # The work-items of a group that share one output are its lanes.
    most_lanes = group if problem.by_rows else group // min(power_of_two(outputs), _GPU_COLUMNS, group)
    lanes = 1 if problem.ordered else min(power_of_two(length // _GPU_ROUNDS_PER_LANE), most_lanes)
    tasks_per_group = group // lanes
    wanted = problem.device.max_compute_units * _GPU_GROUPS_PER_UNIT * tasks_per_group // outputs
    rounds = min(max(ceil_div(length, lanes * max(wanted, 1)), _GPU_FEWEST_ROUNDS), _GPU_MOST_ROUNDS)
    rounds = power_of_two(rounds)
    geometry, partials = _split(problem, rounds * lanes, "y" if problem.by_rows else "x")
    tasks = outputs * geometry.variables["splits"]
    is_long = problem.simple and not problem.small and length >= _GPU_UNROLL * lanes
    unroll = _GPU_UNROLL if is_long else _GPU_ROUNDS_PER_LANE
    geometry.constants.update(GROUP=group, UNROLL=unroll)
    geometry.variables.update(
        outputs=outputs,
        lane_bits=lanes.bit_length() - 1,
        task_bits=tasks_per_group.bit_length() - 1,
        lanes_adjacent=problem.by_rows,
    )
    walk = geometry.walk("reduce_groups.cl", Pass(ceil_div(tasks, tasks_per_group) * group, group, {}))
    return Reduction(walk, partials, problem.by_rows)


def _cpu_chunk(problem: _Problem, tasks: int, width: int) -> int:
    """Split `y` only as far as it takes to keep every core busy."""
    splits = ceil_div(problem.device.max_compute_units * _CPU_TASKS_PER_UNIT, tasks)
    return max(power_of_two(ceil_div(problem.y.length, splits)), _CPU_TASK // width)


def _cpu_rows(problem: _Problem) -> Reduction:
    length = problem.y.length
    chunk = _cpu_chunk(problem, problem.outputs, 1)
    geometry, partials = _split(problem, chunk, "y")
    in_lanes = not (problem.small or problem.ordered or length < 2 * _CPU_LANES)
    geometry.constants["LANES"] = _CPU_LANES if in_lanes else 1
    return _cpu_tiles(problem, geometry, partials, "reduce_rows.cl", ceil_div(_CPU_TASK, length + 1))


def _cpu_columns(problem: _Problem) -> Reduction:
    most = _CPU_COLUMN_BYTES // problem.itemsize
    width = min(min(problem.kept + problem.later, key=_distance).length, most)
    geometry, partials = _split(problem, _cpu_chunk(problem, problem.outputs // width, width), "x")
    geometry.constants["COLUMNS"] = most
    return _cpu_tiles(problem, geometry, partials, "reduce_columns.cl", width)


def _cpu_tiles(problem: _Problem, geometry: Geometry, partials: int, skeleton: str, width: int) -> Reduction:
    columns = ceil_div(geometry.variables["width"], width)
    geometry.constants["STREAMS"] = _CPU_STREAMS if problem.simple else 2
    geometry.variables.update(tile_width=width, tile_columns=columns)
    tasks = columns * geometry.variables["splits"] * geometry.planes
    return Reduction(geometry.walk(skeleton, Pass(tasks, 1, {})), partials, problem.by_rows)
