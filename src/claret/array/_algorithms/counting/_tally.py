"""Sums by key, in bins that are private to each work-group."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claret.array._algorithms.counting._atomics import has_wide_atomics, word_defines
from claret.array._codegen import _shapes
from claret.array._codegen._building import Variant, any_group, ceil_div
from claret.programs.types._dtypes import DType, c_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

LOCAL_BYTES = 1 << 15
FEWEST_KEYS = 1 << 13
"""For one work-group."""


def rows_for(device: Device, dtype: DType, count: int, bins: int) -> int:
    """Into how many rows of partial sums `tally` would split the work, or 0 if it cannot do it."""
    if _shapes.is_gpu_shaped(device) and (
        bins > _slots(device, dtype) or (dtype.itemsize == 8 and not has_wide_atomics(device))
    ):
        return 0
    # A count in one row has to fit 32 bits.
    return max(
        min(4 * device.max_compute_units, count // (FEWEST_KEYS + 2 * bins)), ceil_div(count, 1 << 31), 1
    )


def tally(
    queue: Queue,
    keys: Buffer,
    key: DType,
    weights: Buffer | None,
    weight_stride: int,
    target: Buffer,
    dtype: DType,
    count: int,
    rows: int,
    bins: int,
) -> None:
    """Fill `target`, of `rows` by `bins`, so that its columns add up to the sum of the weights of each key."""
    slots = _slots(queue.device, dtype) if _shapes.is_gpu_shaped(queue.device) else 0
    defines = (
        ("KEY", c_type(key)),
        *word_defines(queue.device, dtype),
        ("SLOTS", slots),
        ("WEIGHTED", int(weights is not None)),
    )
    # Without slots there are no atomics, and the device may lack the wide ones.
    files = ("counting/words.cl", "counting/tally.cl") if slots else ("counting/tally.cl",)
    variant = any_group(queue, Variant(files, defines, 512 if slots else 1), "tally")
    chunk = ceil_div(count, rows * variant.group) * variant.group
    addends = target if weights is None else weights  # Then unread, but clvk cannot take a null buffer.
    variant.run(queue, "tally", rows, keys, addends, weight_stride, target, count, chunk, bins)


def _slots(device: Device, dtype: DType) -> int:
    return min(LOCAL_BYTES, device.local_mem_size // 2) // dtype.itemsize
