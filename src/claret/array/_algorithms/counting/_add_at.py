"""`add.at` of millions of numbers into a vector, by the method that suits a sample of its keys."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from claret.array._algorithms._launching import planned
from claret.array._algorithms.counting._atomics import global_adder, word_defines
from claret.array._codegen._building import Allocate, Variant, any_group, ceil_div
from claret.programs.scalars._helpers import helpers_for, ptx_generation
from claret.programs.types._dtypes import UINT32, DType, c_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

FEWEST_KEYS = 1 << 22
KEYS_AT_ONCE = 1 << 24
"""The buckets take up to six bytes for each key, or ten with weights of 64 bits."""
CACHED_BYTES = 28 << 20
"""As much of a target as stays in the device's cache while keys and weights pass through it."""
WIDEST_STRIDE = 64
"""The kernels count elements in 32 bits."""

_GROUP = 1024
_DIRECT_GROUP = 256
_BATCH = 4
_BUCKETS = 256
_ROOM = 16
_RUN = 8
_SUM_BYTES = 47 << 10
_MOST_BUCKETED_PLACES = _BUCKETS << 16
"""A place in a bucket has 16 bits."""
_MOST_LANES = 32
_FILES = "words", "additions", "merging", "buckets", "survey", "add_at"


class Method(enum.IntEnum):
    UNKNOWN = 0
    DIRECTLY = 1
    BY_RUNS = 2
    BY_TABLE = 3
    BY_TABLE_WITH_PREFETCH = 4
    BY_BUCKETS = 5
    NOT_AT_ALL = 6


class Choice(NamedTuple):
    """As in `additions.cl`."""

    method: int = 0
    tile: int = 0
    parts: int = 0
    first_key: int = 0


_CHOICE_BYTES = 4 * len(Choice._fields)


class Vector(NamedTuple):
    buffer: Buffer
    offset: int
    stride: int

    def skipping(self, count: int, words: int = 1) -> tuple[Buffer, int, int]:
        """As a kernel takes it, if each element is so many of the kernel's."""
        return self.buffer, (self.offset + count * self.stride) * words, self.stride * words


class _Kernels(NamedTuple):
    group: int
    survey: Callable[..., Any]
    add_tiles: Callable[..., Any]
    add_buckets: Callable[..., Any]
    add_directly: Callable[..., Any]
    copy_keys: Callable[..., Any]


def is_server_gpu(device: Device) -> bool:
    """NVIDIA's, since Hopper. With slower memory, the passes over the buckets would cost more than they save."""
    return ptx_generation(device) in (9, 10)


def pays(device: Device, count: int, size: int) -> bool:
    """For so many additions into a target of that size."""
    return count >= FEWEST_KEYS and size < 1 << 31 and is_server_gpu(device)


class Adder:
    """Adds `length` weights into `size` places. Until it is fitted to some keys, each call samples its own."""

    def __init__(self, queue: Queue, dtype: DType, size: int, key: DType, length: int) -> None:
        # A valid key is all in its low word, so one build serves keys of 32 and 64 bits.
        self._kernels = planned(queue, _kernels, dtype, key if key.itemsize < 4 else UINT32)
        self._key_words, self._length = max(key.itemsize // 4, 1), length
        self._size, self._lanes = size, _lanes(dtype, size)
        self._has_buckets = size <= min(length, _MOST_BUCKETED_PLACES)
        step = ceil_div(length, ceil_div(length, KEYS_AT_ONCE))
        self._turns = [(first, min(length - first, step), Choice()) for first in range(0, length, step)]
        entries = ceil_div(step, _BUCKETS * _ROOM) * _BUCKETS * _ROOM
        self._bucket_bytes = dtype.itemsize * entries, 2 * entries

    def copy_keys(self, queue: Queue, keys: Vector, copy: Buffer) -> None:
        """In 32 bits each, without gaps."""
        group, arguments = self._kernels.group, (*keys.skipping(0, self._key_words), self._length, copy)
        self._kernels.copy_keys(queue, ceil_div(self._length, group) * group, group, arguments)

    def fit(self, queue: Queue, keys: Vector, allocate: Allocate) -> None:
        """Takes a wait, and saves up to two launches in each later call."""
        surveyed, host = allocate(_CHOICE_BYTES), np.empty(len(Choice._fields), UINT32)
        for number, (first, count, _) in enumerate(self._turns):
            self._survey(queue, keys, first, count, surveyed, None)
            surveyed._download(host, 0, queue)
            self._turns[number] = first, count, Choice(*host.tolist())

    def __call__(
        self,
        queue: Queue,
        target: Vector,
        keys: Vector,
        weights: Vector,
        allocate: Allocate,
        guard: Buffer | None = None,
    ) -> None:
        """The target is contiguous. Before `fit`, nothing is added unless `guard` holds a number below its size."""
        group, _, add_tiles, add_buckets, add_directly, _ = self._kernels
        # A kernel needs some buffer for what it does not use: clvk cannot take a null one.
        surveyed = addends = places = target.buffer
        for first, count, choice in self._turns:
            method = choice.method
            if method == Method.UNKNOWN:
                surveyed = allocate(_CHOICE_BYTES)
                self._survey(queue, keys, first, count, surveyed, guard)
            is_backward = int(queue._next_runs_backward())
            operands = (
                *keys.skipping(first, self._key_words),
                *weights.skipping(first),
                *target[:2],
                self._size,
                is_backward,
            )
            if method == Method.DIRECTLY:
                short = min(group, _DIRECT_GROUP)
                add_directly(queue, ceil_div(count, short) * short, short, (count, *operands))
                continue
            may_sort = self._has_buckets and method in (Method.UNKNOWN, Method.BY_BUCKETS)
            if may_sort and addends is target.buffer:
                addends, places = map(allocate, self._bucket_bytes)
            shared = surveyed, *choice, count, addends, places
            add_tiles(queue, ceil_div(count, choice.tile or group * _BATCH) * group, group, shared + operands)
            if may_sort:
                add_buckets(queue, _BUCKETS * group, group, (*shared, self._lanes, *target[:2]))

    def _survey(
        self, queue: Queue, keys: Vector, first: int, count: int, surveyed: Buffer, guard: Buffer | None
    ) -> None:
        guarding = (0, surveyed) if guard is None else (1, guard)
        arguments = (
            *keys.skipping(first, self._key_words),
            count,
            self._size,
            int(self._has_buckets),
            *guarding,
            surveyed,
        )
        self._kernels.survey(queue, self._kernels.group, self._kernels.group, arguments)


def _lanes(dtype: DType, size: int) -> int:
    """How many copies of a bucket's places to keep in local memory: a power of two."""
    fitting = _SUM_BYTES // dtype.itemsize // (ceil_div(size, _BUCKETS * _RUN) * _RUN)
    return min(1 << (fitting | 1).bit_length() - 1, _MOST_LANES)


def _kernels(queue: Queue, dtype: DType, key: DType) -> _Kernels:
    device = queue.device
    # Signed overflow is undefined in C, so integers are added as unsigned ones.
    summed = dtype if dtype.kind == "f" else np.dtype(f"u{dtype.itemsize}")
    adder = global_adder(device, summed)
    assert adder
    defines = (
        *word_defines(device, summed),
        *((method.name, method.value) for method in Method),
        ("KEY", c_type(key)),
        ("ADD_TO_GLOBAL", adder),
        ("BATCH", _BATCH),
        ("BUCKETS", _BUCKETS),
        ("CACHED_LINES", CACHED_BYTES // 32),
        ("ROOM", _ROOM),
        ("RUN", _RUN),
        ("SUMS", _SUM_BYTES // dtype.itemsize),
    )
    # With more registers, a compute unit holds one work-group, and idles at its barriers. The compiler heeds this
    # only for kernels that require no size of work-group.
    options = ("-cl-nv-maxrregcount=32",) if ptx_generation(device) else ()
    files = tuple(f"counting/{name}.cl" for name in _FILES)
    variant = Variant(files, defines, _GROUP, preamble=helpers_for(f"{adder}(", ""), options=options)
    _, *names = _Kernels._fields
    variant = any_group(queue, variant, *names)
    return _Kernels(variant.group, *(variant.plan(queue, name).enqueue for name in names))
