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
"""The buckets take up to six bytes for each key, or ten with weights of 64 bits."""

_BUCKETS = 256
_ROOM = 16
_GROUP = 1024
_SUM_BYTES = 1 << 15
_MOST_PLACES = _BUCKETS << 16
"""A place in a bucket has 16 bits."""
_MOST_LANES = 32
_CACHED_BYTES = 28 << 20


def is_server_gpu(device: Device) -> bool:
    """NVIDIA's, since Hopper. With slower memory, the passes over the buckets would cost more than they save."""
    return ptx_generation(device) in (9, 10)


def pays(device: Device, dtype: DType, count: int, size: int) -> bool:
    """For so many additions into a target of that size."""
    # Such a target still fits the cache, and reading wide buckets again would cost more than it saves.
    is_cached = dtype.itemsize == 8 and _parts(dtype, size) > 1 and size * 8 <= _CACHED_BYTES
    return (
        count >= max(FEWEST_KEYS, size) and size <= _MOST_PLACES and not is_cached and is_server_gpu(device)
    )


def _parts(dtype: DType, size: int) -> int:
    """How many times the places of a bucket fill local memory."""
    return ceil_div(size * dtype.itemsize, _BUCKETS * _SUM_BYTES)


def _keys_per_item(dtype: DType, has_parts: bool) -> int:
    """There are four entries for each work-item, and its other keys are added at once.

    Some such additions cost nothing while memory is read, unless the target is too large for the cache.
    """
    return 4 if has_parts else 5 if dtype.itemsize == 4 else 7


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
    parts = _parts(dtype, size)
    lanes = min(_BUCKETS * _SUM_BYTES // dtype.itemsize >> ceil_log2(size), _MOST_LANES) or 1
    # Signed overflow is undefined in C, so integers are added as unsigned ones.
    summed = dtype if dtype.kind == "f" else np.dtype(f"u{dtype.itemsize}")
    variant = planned(queue, _variant, summed, key, parts > 1)
    tile = variant.group * _keys_per_item(dtype, parts > 1)
    most_tiles = ceil_div(count, tile * ceil_div(count, KEYS_AT_ONCE))
    entries = most_tiles * _BUCKETS * _ROOM
    buckets = allocate(dtype.itemsize * entries), allocate(2 * entries), allocate(most_tiles)
    for first in range(0, count, most_tiles * tile):
        taken = min(count - first, most_tiles * tile)
        tiles = ceil_div(taken, tile)
        inputs = keys, weights, weight_stride, first, taken, int(queue._next_runs_backward())
        variant.run(queue, "fill_buckets", tiles, *inputs, target, size, *buckets)
        variant.run(queue, "add_buckets", _BUCKETS, *buckets, tiles, parts, lanes, target)


def _variant(queue: Queue, dtype: DType, key: DType, has_parts: bool) -> Variant:
    adder = global_adder(queue.device, dtype)
    assert adder
    defines = (
        *word_defines(dtype),
        ("KEY", c_type(key)),
        ("ADD_TO_GLOBAL", adder),
        ("BUCKETS", _BUCKETS),
        ("ROOM", _ROOM),
        ("ITEMS", _keys_per_item(dtype, has_parts)),
        ("HAS_PARTS", int(has_parts)),
        ("SUMS", _SUM_BYTES // dtype.itemsize),
    )
    files = "counting/words.cl", "counting/buckets.cl"
    variant = Variant(files, defines, _GROUP, preamble=helpers_for(f"{adder}(", ""))
    return any_group(queue, variant, "fill_buckets", "add_buckets")
