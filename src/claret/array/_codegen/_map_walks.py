"""Chooses how an element-wise kernel covers its array."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from claret.array._codegen._axes import SMALL, Axis, Geometry, Pass, Walk, merged, power_of_two, single
from claret.array._codegen._building import ceil_div
from claret.array._codegen._shapes import is_gpu_shaped

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device

_GPU_GROUP = 256
_GPU_ITEMS = 4
_GPU_TRANSPOSED_LANES = 16
_CPU_RUN = 1 << 14
_CPU_TRANSPOSED_TILE = 16
_CPU_GROUP = 4096
_WORTHWHILE_PLANE = 256
_WORTHWHILE_ROW = 64


def map_walk(device: Device, axes: list[Axis], costly: bool, group_limit: int) -> Walk:
    """`costly` says that arithmetic takes longer than memory does."""
    operands = len(axes[0].strides)
    small = math.prod(axis.length for axis in axes) <= SMALL
    further = merged(sorted(axes, key=_distance, reverse=True))
    x = further.pop() if further else single(operands, 1)
    flat = not further and (not small or all(stride == 1 for stride in x.strides))
    across = None if small else _transposed_axis(x, further)
    y = _take_rows(x, further, across) if further else single(operands)

    geometry = Geometry(x, y, further, compiled="xy" if flat else "x", shared=small and not flat)
    geometry.constants["FLAT"] = int(flat)
    if flat:
        geometry.fix("height")
    if is_gpu_shaped(device):
        group = min(_GPU_GROUP, group_limit)
        items = 1 if small and not flat else _GPU_ITEMS
        return _gpu_tiles(geometry, x, y, across is not None, group, items)
    # A compiler that prefers scalar code vectorises mathematical functions across work-items, and only there.
    has_long_rows = flat or (not small and across is None and x.length >= _WORTHWHILE_ROW)
    if costly and has_long_rows and device.preferred_vector_width_float == 1:
        return _cpu_items(geometry, x, y, min(_CPU_GROUP, group_limit))
    return _cpu_runs(geometry, x, y, across is not None)


def _distance(axis: Axis) -> int:
    # A scatter has no strides of its own, and keeps the order of its operands.
    return abs(axis.strides[0])


def _transposed_axis(x: Axis, further: list[Axis]) -> int | None:
    """An axis along which some operand is denser than along `x`."""
    for operand, stride in enumerate(x.strides):
        denser = [
            number for number, axis in enumerate(further) if 0 < abs(axis.strides[operand]) < abs(stride)
        ]
        if denser:
            return min(denser, key=lambda number: abs(further[number].strides[operand]))
    return None


def _take_rows(x: Axis, further: list[Axis], preferred: int | None) -> Axis:
    """Remove the axis that makes tiles together with `x`."""
    number = -1 if preferred is None else preferred
    if x.length * further[number].length < _WORTHWHILE_PLANE:
        number = further.index(max(further, key=lambda axis: axis.length))
    return further.pop(number)


def _tile(geometry: Geometry, x: Axis, y: Axis, width: int, height: int) -> int:
    """Set the size of a tile, and count the tiles."""
    columns, rows = ceil_div(x.length, width), ceil_div(y.length, height)
    geometry.variables.update(tile_width=width, tile_height=height, tile_columns=columns, tile_rows=rows)
    return columns * rows * geometry.planes


def _gpu_tiles(geometry: Geometry, x: Axis, y: Axis, transposed: bool, group: int, items: int) -> Walk:
    if geometry.constants["FLAT"]:
        lanes = group
    elif transposed:
        # Nearly square, so that what one work-item pulls into the cache serves its neighbours.
        lanes = min(
            power_of_two(x.length), max(_GPU_TRANSPOSED_LANES, group // power_of_two(y.length)), group
        )
    else:
        lanes = min(power_of_two(x.length), group)
    rows = group // lanes
    geometry.constants["ITEMS"] = items
    if geometry.constants["FLAT"] or y.length < rows * items:
        tiles = _tile(geometry, x, y, lanes * items, rows)
        geometry.variables.update(x_step=lanes, y_step=0)
    else:
        tiles = _tile(geometry, x, y, lanes, rows * items)
        geometry.variables.update(x_step=0, y_step=rows)
    geometry.variables["lane_bits"] = lanes.bit_length() - 1
    if geometry.constants["FLAT"]:
        geometry.fix("tile_width", "x_step", "y_step")
    return geometry.walk("map_tiles.cl", Pass(tiles * group, group, {}))


def _cpu_runs(geometry: Geometry, x: Axis, y: Axis, transposed: bool) -> Walk:
    width = min(x.length, _CPU_RUN)
    if transposed:
        width = min(width, _CPU_RUN // min(y.length, _CPU_RUN // _CPU_TRANSPOSED_TILE))
    tiles = _tile(geometry, x, y, width, _CPU_RUN // width)
    return geometry.walk("map_runs.cl", Pass(tiles, 1, {}))


def _cpu_items(geometry: Geometry, x: Axis, y: Axis, group: int) -> Walk:
    # A guard around the store would halve the speed, so the end of each row gets a launch of its own.
    rest = x.length % group
    parts = [(0, x.length - rest, group), (x.length - rest, rest, rest)]
    passes = [
        Pass((width, y.length, geometry.planes), (local, 1, 1), {"first_x": first})
        for first, width, local in parts
        if width
    ]
    return geometry.walk("map_items.cl", *passes)
