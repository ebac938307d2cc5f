"""`add.at` into more places than local memory holds, by way of buckets that it does hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from claret.array._algorithms._launching import planned
from claret.array._algorithms.counting._atomics import global_adder, word_defines
from claret.array._codegen._building import Allocate, Variant, any_group, ceil_div, ceil_log2
from claret.programs.scalars._helpers import helpers_for, ptx_generation
from claret.programs.types._dtypes import DType, c_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

FEWEST_KEYS = 1 << 22
KEYS_AT_ONCE = 1 << 24
"""The buckets take five bytes for each key, or eight with weights of 64 bits."""

_BUCKETS = 256
_ROOM = 16
_GROUP = 1024
_ITEMS = 5
"""A tile has a quarter more keys than entries, since some atomic additions cost nothing while memory is read."""
_SUM_BYTES = 1 << 15
_MOST_PLACES = {4: 1 << 21, 8: 1 << 18}
"""By the size of a weight. More do not fit, or with wide weights are as fast without buckets."""
_MOST_LANES = 32


def is_server_gpu(device: Device) -> bool:
    """NVIDIA's, since Hopper. With slower memory, the passes over the buckets would cost more than they save."""
    return ptx_generation(device) in (9, 10)


def pays(device: Device, dtype: DType, count: int, size: int) -> bool:
    """For so many additions into a target of that size."""
    return (
        size <= _MOST_PLACES[dtype.itemsize] and count >= max(FEWEST_KEYS, 4 * size) and is_server_gpu(device)
    )


def add_at(
    queue: Queue,
    target: Buffer,
    dtype: DType,
    size: int,
    keys: Buffer,
    key: DType,
    count: int,
    weights: Buffer,
    weight_stride: int,
    allocate: Allocate,
) -> None:
    # Signed overflow is undefined in C, so integers are added as unsigned ones.
    variant = planned(queue, _variant, dtype if dtype.kind == "f" else np.dtype(f"u{dtype.itemsize}"), key)
    tile = variant.group * _ITEMS
    most_tiles = ceil_div(count, tile * ceil_div(count, KEYS_AT_ONCE))
    entries = most_tiles * _BUCKETS * _ROOM
    buckets = allocate(dtype.itemsize * entries), allocate(2 * entries), allocate(most_tiles)
    lanes = min(_BUCKETS * _SUM_BYTES // dtype.itemsize >> ceil_log2(size), _MOST_LANES)
    for first in range(0, count, most_tiles * tile):
        taken = min(count - first, most_tiles * tile)
        tiles = ceil_div(taken, tile)
        variant.run(
            queue, "fill_buckets", tiles, keys, weights, weight_stride, first, taken, target, size, *buckets
        )
        variant.run(queue, "add_buckets", _BUCKETS, *buckets, tiles, lanes, target)


def _variant(queue: Queue, dtype: DType, key: DType) -> Variant:
    adder = global_adder(queue.device, dtype)
    assert adder
    defines = (
        *word_defines(dtype),
        ("KEY", c_type(key)),
        ("ADD_TO_GLOBAL", adder),
        ("BUCKETS", _BUCKETS),
        ("ROOM", _ROOM),
        ("ITEMS", _ITEMS),
        ("SUMS", _SUM_BYTES // dtype.itemsize),
    )
    files = "counting/words.cl", "counting/buckets.cl"
    variant = Variant(files, defines, _GROUP, preamble=helpers_for(f"{adder}(", ""))
    return any_group(queue, variant, "fill_buckets", "add_buckets")
