"""Batched matrix products.

A product with enough rows and columns is cut into tiles that reuse what they load; a thin one is bound by
memory, and is computed in the order in which its operands lie. Where the result is too small to occupy the
device, or the sums are long, these are cut into parts that a tree adds up.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from claret.array._codegen import _shapes
from claret.array._codegen._building import Allocate, Variant, any_group, ceil_div, ceil_log2
from claret.programs.types._dtypes import c_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

_PARTS_PER_SUM = 16
_LONGEST_THIN_SUM = 512
"""How many products one accumulator takes in a row, where more parts cost next to nothing."""

_GPU_DEPTH = 8
_CPU_ROWS = 6
"""With two vectors a row, the accumulators fill 12 of the 16 registers that AVX2 has."""
_CPU_PANELS = (16, 32)
_CPU_STRIP = 512
_CPU_PRODUCTS_PER_ITEM = 1 << 16


class _Operand(NamedTuple):
    """A stack of matrices, with its strides in elements."""

    buffer: Buffer
    batch_stride: int
    outer_stride: int
    """Between the rows of the left operand, or the columns of the right one."""
    k_stride: int


class _Product(NamedTuple):
    a: _Operand
    b: _Operand
    batch: int
    m: int
    k: int
    n: int
    transposed: bool = False
    """Whether the result is stored by columns."""

    def swapped(self) -> _Product:
        """The same product with the operands' roles exchanged."""
        return _Product(self.b, self.a, self.batch, self.n, self.k, self.m, not self.transposed)


class _Launch(NamedTuple):
    """How a product runs. Its kernel takes `arguments` after those that all share."""

    variant: Variant
    kernel: str
    groups: int
    part_size: int
    arguments: tuple[int, ...] = ()


def matmul(
    queue: Queue,
    a: Buffer,
    b: Buffer,
    out: Buffer,
    dtype: DTypeLike,
    batch: int,
    m: int,
    k: int,
    n: int,
    allocate: Allocate,
    *,
    a_batch_stride: int,
    b_batch_stride: int,
    a_transposed: bool = False,
    b_transposed: bool = False,
) -> None:
    """Multiply `batch` matrices of shape `(m, k)` by as many of shape `(k, n)`.

    A batch stride counts elements, and is 0 to use one matrix throughout. A transposed operand is stored by
    columns. Integers wrap around, and booleans add with `or`.
    """
    if 0 in (batch, m, n):
        return
    dtype = np.dtype(dtype)
    if b_batch_stride == 0 and a_batch_stride == m * k and (m == 1 or not a_transposed):
        batch, m, a_transposed = 1, batch * m, False
    left = _Operand(a, a_batch_stride, *((1, m) if a_transposed else (k, 1)))
    right = _Operand(b, b_batch_stride, *((k, 1) if b_transposed else (1, n)))
    product = _Product(left, right, batch, m, k, n)

    gpu_shaped = _shapes.is_gpu_shaped(queue.device)
    launch = _plan_tiles(queue, dtype, product) if gpu_shaped else _plan_blocks(queue.device, dtype, product)
    if launch is None:
        # Thin kernels go along the right operand, so that should be the large one if it lies that way.
        if m > n and (n == 1 or a_transposed):
            product = product.swapped()
        launch = _plan_dots(queue, dtype, product) if gpu_shaped else _plan_strips(dtype, product)
    _run(queue, launch, product, out, dtype.itemsize, allocate)


def _run(
    queue: Queue, launch: _Launch, product: _Product, out: Buffer, itemsize: int, allocate: Allocate
) -> None:
    a, b, batch, m, k, n, transposed = product
    variant, kernel, groups, part_size, arguments = launch
    count = batch * m * n
    parts = _parts(k, part_size)
    written = out if parts == 1 else allocate(parts * count * itemsize)
    strides = (1, m) if transposed else (n, 1)
    variant.run(
        queue, kernel, groups, *a, *b, written, *strides, batch, m, k, n, parts, part_size, *arguments
    )
    while parts > 1:
        sums = ceil_div(parts, _PARTS_PER_SUM)
        summed = out if sums == 1 else allocate(sums * count * itemsize)
        per_item = _CPU_STRIP if variant.group == 1 else 1
        groups = ceil_div(sums * count, variant.group * per_item)
        variant.run(queue, "add_parts", groups, written, summed, count, parts, per_item)
        written, parts = summed, sums


def _parts(k: int, part_size: int) -> int:
    return max(1, ceil_div(k, part_size))


def _part_size(k: int, tasks: int, wanted: int, shortest: int, longest: int) -> int:
    """How to cut sums of `k` terms so that `tasks` become about `wanted`: a multiple of `shortest`."""
    size = min(ceil_div(k, max(1, wanted // tasks)), longest)
    return max(1, ceil_div(size, shortest)) * shortest


def _longest_tiled_sum(m: int, n: int) -> int:
    """Parts round less, but should take little memory next to the operands."""
    return max(1 << 14, 8 * min(m, n))


def _plan_tiles(queue: Queue, dtype: np.dtype[Any], product: _Product) -> _Launch | None:
    """On a GPU, a work-group a square tile of the result."""
    _, _, batch, m, k, n, _ = product
    if min(m, n) < 8 or m * n < 256 or k < _GPU_DEPTH:
        return None
    units = queue.device.max_compute_units
    size = max(dtype.itemsize, 4)
    is_large = size == 4 and min(m, n) > 64 and batch * m * n >= units * 128 * 128
    quads = 2 if is_large else 1
    for side in (16, 8) if min(m, n) > 32 else (8,):
        tile = side * quads * 4
        defines = ("SIDE", side), ("QUADS", quads), ("DEPTH", _GPU_DEPTH)
        variant = _variant(
            dtype, "matmul_tiles.cl", side * side, 4 * _GPU_DEPTH * (tile + 4) * size, *defines
        )
        if variant.fits(queue, ["multiply_tiles"]):
            tiles = batch * ceil_div(m, tile) * ceil_div(n, tile)
            resident = units * 1024 // (variant.group * quads)
            part_size = _part_size(k, tiles, resident, 128, _longest_tiled_sum(m, n))
            return _Launch(variant, "multiply_tiles", tiles * _parts(k, part_size), part_size)
    return None


def _plan_dots(queue: Queue, dtype: np.dtype[Any], product: _Product) -> _Launch:
    """On a GPU, one or more work-items an element of the result."""
    _, b, batch, m, k, n, _ = product
    variant = any_group(
        queue, _variant(dtype, "matmul_dots.cl", 256, 256 * max(dtype.itemsize, 4)), "multiply_dots"
    )
    # Neighbouring work-items should read neighbouring memory: along a row of `b`, or else along the sum.
    along_row = b.outer_stride == 1 and n >= 16
    sharers = 1 if along_row else min(variant.group, 1 << ceil_log2(max(1, k // 16)))
    items = batch * m * n * sharers
    wanted = queue.device.max_compute_units * 2048
    part_size = _part_size(k, items, wanted, 32 * sharers, _LONGEST_THIN_SUM * sharers)
    groups = ceil_div(items * _parts(k, part_size), variant.group)
    return _Launch(variant, "multiply_dots", groups, part_size, (ceil_log2(sharers),))


def _plan_blocks(device: Device, dtype: np.dtype[Any], product: _Product) -> _Launch | None:
    """On a CPU, a work-item a block of the result."""
    _, _, batch, m, k, n, _ = product
    if min(m, n) < 4 or k == 0 or m * k * n < 512:
        return None
    parts = 2 if dtype.kind == "c" else 1
    size = max(dtype.itemsize // parts, 4)
    lanes = min(max(device.native_vector_width_float or 0, 4), 16) * 4 // size
    rows, columns = _CPU_PANELS[0] * _CPU_ROWS, _CPU_PANELS[1] * 2 * lanes // parts
    defines = ("LANES", lanes), ("ROWS", _CPU_ROWS), ("BLOCK_ROWS", rows), ("BLOCK_COLUMNS", columns)
    variant = _variant(dtype, "matmul_blocks.cl", 1, 0, *defines, ("DEPTH", 1024 // size))
    blocks = batch * ceil_div(m, rows) * ceil_div(n, columns)
    part_size = _part_size(k, blocks, 2 * device.max_compute_units, 1024, _longest_tiled_sum(m, n))
    return _Launch(variant, "multiply_blocks", blocks * _parts(k, part_size), part_size)


def _plan_strips(dtype: np.dtype[Any], product: _Product) -> _Launch:
    """On a CPU, a work-item some strips of the result's rows."""
    _, b, batch, m, k, n, _ = product
    variant = _variant(dtype, "matmul_strips.cl", 1, 0, ("STRIP", _CPU_STRIP))
    along_row = b.outer_stride == 1 and n >= 8
    part_size = _LONGEST_THIN_SUM if along_row else 16 * _LONGEST_THIN_SUM
    columns = min(n, _CPU_STRIP if along_row else 16)
    rows_per_item = ceil_div(_CPU_PRODUCTS_PER_ITEM, columns * max(1, min(k, part_size)))
    rows = min(m, rows_per_item)
    tasks = _parts(k, part_size) * batch * ceil_div(m, rows) * ceil_div(n, columns)
    tasks_per_item = rows_per_item // rows
    arguments = (rows, columns, int(along_row), tasks_per_item)
    return _Launch(variant, "multiply_strips", ceil_div(tasks, tasks_per_item), part_size, arguments)


@functools.cache
def _variant(
    dtype: np.dtype[Any], file: str, group: int, local_bytes: int, *defines: tuple[str, int]
) -> Variant:
    # Signed integers wrap to the same bits as unsigned ones, and narrow ones to the low bits of a uint.
    is_integer = dtype.kind in "biu"
    value = c_type(np.dtype(f"u{dtype.itemsize}") if is_integer else dtype)
    total = "uint" if is_integer and dtype.itemsize < 4 else value
    types = (
        ("VALUE", value),
        ("SUM", total),
        ("REAL", total.removesuffix("2")),
        ("STORED_REAL", value.removesuffix("2")),
        ("IS_COMPLEX", int(dtype.kind == "c")),
        ("IS_BOOL", int(dtype.kind == "b")),
        ("PARTS_PER_SUM", _PARTS_PER_SUM),
    )
    return Variant(("products/matmul.cl", f"products/{file}"), (*types, *defines), group, local_bytes)
