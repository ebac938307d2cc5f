"""Order statistics of long rows by radix selection, which reads them once for each byte and moves nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from claret.array._codegen import _shapes
from claret.array._codegen._building import Allocate, Variant, any_group, ceil_div
from claret.programs.types._dtypes import DType, c_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

MOST_RANKS = 8
SHORTEST_ROW = 1 << 15


def suits(dtype: DType, length: int, ranks: int) -> bool:
    """Whether selection can serve, and beats a sort."""
    is_word = dtype.kind in "iuf" and dtype.itemsize in (4, 8)
    return is_word and SHORTEST_ROW <= length < 1 << 32 and 0 < ranks <= MOST_RANKS


def select(
    queue: Queue,
    source: Buffer,
    target: Buffer,
    places: Buffer,
    dtype: DType,
    rows: int,
    length: int,
    ranks: int,
    allocate: Allocate,
) -> None:
    """For each row, write the elements that a sort would put at `places`, which are `ranks` rising int64s."""
    key = np.dtype(f"u{dtype.itemsize}")
    infinite = int(np.array(np.inf, f"f{dtype.itemsize}").view(key))
    defines = (
        ("KEY", c_type(key)),
        ("RANKS", ranks),
        ("FLOATING", int(dtype.kind == "f")),
        ("SIGNED", int(dtype.kind == "i")),
        ("INFINITE", f"{infinite:#x}u"),
    )
    group = 256 if _shapes.is_gpu_shaped(queue.device) else 1
    variant = any_group(
        queue, Variant(("counting/select.cl",), defines, group), "begin", "count_digits", "choose_digits"
    )
    chunks = max(min(ceil_div(8 * queue.device.max_compute_units, rows), length // (SHORTEST_ROW // 4)), 1)
    chunk = ceil_div(length, chunks * group) * group
    state, counts = allocate(rows * ranks * 16), allocate(rows * ranks * 256 * 4)
    variant.run(queue, "begin", rows, state, counts, places)
    for shift in range(8 * dtype.itemsize - 8, -1, -8):
        variant.run(queue, "count_digits", rows * chunks, source, state, counts, length, chunk, chunks, shift)
        variant.run(queue, "choose_digits", rows, state, counts, target)
