"""Stable sorting of rows.

Short rows are sorted by comparison in one launch. Long ones take a radix pass for each byte of the key:
count the digits of each chunk, scan the counts, and scatter. Where a work-group may wait for earlier ones, a pass
is the scatter alone, in which each chunk looks back at the counts of those before it.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from claret.array._algorithms._launching import planned
from claret.array._algorithms.scans._scan import scan
from claret.array._codegen import _shapes
from claret.array._codegen._building import Allocate, Variant, ceil_div, ceil_log2
from claret.array._codegen._shapes import power_of_two
from claret.loader._quirks.running import running_quirks
from claret.programs.scalars._helpers import ptx_generation
from claret.programs.types._dtypes import c_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

_DIGITS = 256
_TEAM = 32
_GPU_SIZES = ((256, 96), (256, 64), (128, 32), (32, 32))
"""The sizes to try, best first: work-items in a group, and bytes that each holds."""
_GPU_SIZES_WITHOUT_INDICES = {4: (256, 128), 8: (256, 160)}
"""Better still, by the size of an element."""
_GROUPS_PER_UNIT = 4
_LONGEST_ROW_TO_LOOK_BACK = 1 << 29
"""A place in the row has to fit the 30 bits of a status word."""
_SUM: dict[str, Any] = {"operator": "a + b", "identity": "0"}
_LONGEST_SHORT_CPU_ROW = 256
_CPU_ELEMENTS_PER_ITEM = 1 << 16


class _Layout(NamedTuple):
    """How the rows are shared out among work-groups."""

    variant: Variant
    rows_per_group: int = 0
    """For short rows; otherwise 0."""
    chunk: int = 0
    """For long rows: the elements of one work-group."""
    looks_back: bool = False


class _Features(NamedTuple):
    """Macros of `sort_gpu.cl`."""

    warp_votes: bool
    looks_back: bool
    has_indices: bool


def sort(
    queue: Queue,
    source: Buffer,
    target: Buffer | None,
    dtype: DTypeLike,
    rows: int,
    length: int,
    allocate: Allocate,
    *,
    descending: bool = False,
    indices: Buffer | None = None,
) -> None:
    """Sort each row of `source` into `target`, and put where each element came from into `indices` (int64).

    The order is NumPy's: NaN is the largest value, the zeros are equal, and complex numbers compare by their
    real parts first. Equal elements keep their order, also when descending. Either output may be None.
    """
    if rows == 0 or length == 0:
        return
    dtype = np.dtype(dtype)
    is_gpu = _shapes.is_gpu_shaped(queue.device)
    layout = planned(queue, _gpu_layout, dtype, power_of_two(length), indices is not None) if is_gpu else None
    variant, rows_per_group, chunk, looks_back = layout or _cpu_layout(queue.device, dtype, rows, length)
    flip = _flipped_bits(dtype, descending)
    if rows_per_group:
        groups = ceil_div(rows, rows_per_group)
        outputs = _outputs(target, indices, allocate)
        variant.run(queue, "sort_rows", groups, source, *outputs, flip, rows, length, rows_per_group)
        return

    passes = dtype.itemsize
    chunks = ceil_div(length, chunk)
    groups = rows * chunks
    if looks_back:
        words = (rows * passes + groups) * _DIGITS + passes
        counts = allocate(words * 4)
        variant.run(queue, "clear", ceil_div(words, variant.group * 8), counts, words)
        parts = ceil_div(min(queue.device.max_compute_units * _GROUPS_PER_UNIT, groups), rows)
        part = ceil_div(length, parts * variant.group) * variant.group
        parts = ceil_div(length, part)
        variant.run(queue, "count_all_digits", rows * parts, source, counts, flip, length, part, parts)
        scan(queue, counts, counts, np.uint32, rows * passes, _DIGITS, 1, allocate, **_SUM)
    else:
        counts = allocate(groups * _DIGITS * 8)
    value_steps = _alternate(target, passes, rows * length * dtype.itemsize, allocate)
    index_steps = (
        [None] * passes if indices is None else _alternate(indices, passes, rows * length * 8, allocate)
    )
    values, origins = source, counts  # The first pass reads no origins.
    for place, (next_values, next_origins) in enumerate(zip(value_steps, index_steps, strict=True)):
        digit = (flip, place, length, chunk, chunks)
        if not looks_back:
            variant.run(queue, "count_digits", groups, values, counts, *digit)
            scan(queue, counts, counts, np.uint64, 1, groups * _DIGITS, 1, allocate, **_SUM)
        outputs = _outputs(next_values, next_origins, allocate)
        variant.run(queue, "scatter_digits", groups, values, origins, *outputs, counts, *digit)
        values, origins = outputs[:2]


def _outputs(
    target: Buffer | None, indices: Buffer | None, allocate: Allocate
) -> tuple[Buffer, Buffer, bool, bool]:
    """As OUTPUT_PARAMETERS in `sort_keys.cl`."""
    first, second = (allocate(16) if output is None else output for output in (target, indices))
    return first, second, target is not None, indices is not None


def _alternate(last: Buffer | None, passes: int, nbytes: int, allocate: Allocate) -> list[Buffer | None]:
    """Where each pass writes, so that none writes what it reads and the final one writes `last`."""
    spare = allocate(nbytes) if passes > 1 else None
    other = allocate(nbytes) if last is None and passes > 2 else last
    return [*(spare if left % 2 else other for left in range(passes - 1, 0, -1)), last]


def _flipped_bits(dtype: np.dtype[Any], descending: bool) -> int:
    """The bits of a key to invert. As an argument, they let one build serve either sign and direction."""
    sign = 1 << (8 * dtype.itemsize - 1) if dtype.kind == "i" else 0
    return sign ^ (2**64 - 1) if descending else sign


def _cpu_layout(device: Device, dtype: np.dtype[Any], rows: int, length: int) -> _Layout:
    defines = (*_key_defines(dtype), ("LONGEST_ROW", _LONGEST_SHORT_CPU_ROW))
    variant = Variant(("sorts/sort_keys.cl", "sorts/sort_cpu.cl"), defines)
    if length <= _LONGEST_SHORT_CPU_ROW:
        return _Layout(variant, rows_per_group=ceil_div(_CPU_ELEMENTS_PER_ITEM // 8, length))
    share = ceil_div(rows * length, 4 * device.max_compute_units)
    return _Layout(variant, chunk=min(max(share, _CPU_ELEMENTS_PER_ITEM), 1 << 30))


def _gpu_layout(queue: Queue, dtype: np.dtype[Any], length: int, has_indices: bool) -> _Layout | None:
    """The first size that the device can run, if any."""
    looks_back = _may_wait(queue.device) and length <= _LONGEST_ROW_TO_LOOK_BACK
    features = _Features(_has_warp_votes(queue.device), looks_back, has_indices)
    best = None if has_indices else _GPU_SIZES_WITHOUT_INDICES.get(dtype.itemsize)
    for group, item_bytes in (best, *_GPU_SIZES) if best else _GPU_SIZES:
        items = item_bytes // max(dtype.itemsize, 4)
        row_slots = 1 << ceil_log2(group * items // 4)
        variant = _gpu_variant(dtype, group, items, row_slots, features)
        if length <= row_slots:
            if variant.fits(queue, ["sort_rows"]):
                return _Layout(variant, rows_per_group=row_slots >> ceil_log2(length))
        elif variant.fits(queue, ["count_all_digits" if looks_back else "count_digits", "scatter_digits"]):
            return _Layout(variant, chunk=group * items, looks_back=looks_back)
    return None


def _may_wait(device: Device) -> bool:
    return running_quirks(device.platform._driver).started_groups_advance


def _has_warp_votes(device: Device) -> bool:
    """Whether the compiler takes the inline PTX with which the work-items of a warp compare digits."""
    return ptx_generation(device) >= 7


def _gpu_variant(
    dtype: np.dtype[Any], group: int, items: int, row_slots: int, features: _Features
) -> Variant:
    sizes = ("ITEMS", items), ("ROW_SLOTS", row_slots), ("TEAM", _TEAM)
    flags = ((name.upper(), int(flag)) for name, flag in features._asdict().items())
    defines = (*_key_defines(dtype), *sizes, *flags)
    teams = group // _TEAM
    staging = max(group * items * (dtype.itemsize + 2 * features.has_indices), teams * _DIGITS * 4)
    tables = _DIGITS * (teams * 2 + 8 + 6)
    return Variant(("sorts/sort_keys.cl", "sorts/sort_gpu.cl"), defines, group, staging + tables)


@functools.cache
def _key_defines(dtype: np.dtype[Any]) -> tuple[tuple[str, int | str], ...]:
    parts = 2 if dtype.kind == "c" else 1
    word = c_type(np.dtype(f"u{dtype.itemsize // parts}"))
    item = f"{word}2" if parts == 2 else word
    return (
        ("ITEM", item),
        ("WORD", word),
        ("FLOAT_PARTS", parts if dtype.kind in "fc" else 0),
        ("IS_BOOL", int(dtype.kind == "b")),
        ("DIGITS", _DIGITS),
    )
