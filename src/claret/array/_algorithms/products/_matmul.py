"""Batched matrix products, of operands with any strides.

A product with enough rows and columns is cut into tiles that reuse what they load; a thin one is bound by
memory, and is computed in the order in which its operands lie. Where the result is too small to occupy the
device, or the sums are long, these are cut into parts that a tree adds up.
"""

from __future__ import annotations

import enum
import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from claret.array._algorithms._launching import WORK_PER_ACCESS, Launcher, planned
from claret.array._algorithms._matrices import Matrices
from claret.array._codegen import _shapes
from claret.array._codegen._building import Allocate, Variant, any_group, ceil_div, ceil_log2
from claret.programs.scalars._helpers import ptx_generation
from claret.programs.types._dtypes import FLOAT64, DType, c_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device

_PARTS_PER_SUM = 16
_LONGEST_THIN_SUM = 512
"""How many products one accumulator takes in a row, where more parts cost next to nothing."""

_CPU_ROWS = 6
"""With two vectors a row, the accumulators fill 12 of the 16 registers that AVX2 has."""
_CPU_PANELS = (16, 32)
_CPU_FEW_PANELS = 4
_CPU_STRIP = 512
_CPU_PRODUCTS_PER_ITEM = 1 << 16


class Action(enum.IntEnum):
    """As in `matmul.cl`."""

    STORE = 0
    SUBTRACT = 1
    SUBTRACT_ABOVE = 2
    """What is below the diagonal may or may not change."""


class _Tile(NamedTuple):
    rows: int
    columns: int
    depth: int
    own_rows: int
    own_columns: int


# Largest first. The last needs the least of a device.
_TILES_OF_WORDS = [_Tile(128, 128, 16, 8, 8), _Tile(64, 64, 16, 8, 4), _Tile(32, 32, 16, 4, 4)]
_TILE_OF_FEW_ROWS = _Tile(16, 128, 32, 4, 4)
_TILES_OF_WIDER = [_Tile(64, 64, 8, 4, 4), _Tile(32, 32, 8, 4, 4)]
_TILES_FOR_MMA = [_Tile(128, 64, 8, 8, 8), _Tile(64, 64, 16, 4, 8), _Tile(32, 32, 16, 2, 4)]


class _Product(NamedTuple):
    """All that the choice of a kernel depends on."""

    dtype: DType
    batch: int
    m: int
    k: int
    n: int
    a_along_k: bool
    b_along_k: bool
    is_aligned: bool
    """Whether all three can be read and written in runs of 16 bytes."""
    is_update: bool


class _Launch(NamedTuple):
    """How a product runs. Its kernel takes `arguments` after those that all share."""

    variant: Variant
    run: Launcher
    part_size: int
    arguments: tuple[int, ...] = ()
    is_swapped: bool = False
    """Whether it computes the transposed product."""


class _Call(NamedTuple):
    """A launch, with all its arguments but the buffers and offsets."""

    variant: Variant
    run: Launcher
    is_swapped: bool
    a_strides: tuple[int, ...]
    b_strides: tuple[int, ...]
    rest: tuple[int, ...]
    results: int
    parts: int


def matmul(
    queue: Queue, a: Matrices, b: Matrices, out: Matrices, allocate: Allocate, action: Action = Action.STORE
) -> None:
    """Multiply each matrix of `a` by that of `b`. Integers wrap around, and booleans add with `or`.

    The rows or the columns of `out` are contiguous. To store a product, all of it is, from the buffer's start.
    """
    if 0 in out[6:]:
        return
    itemsize = out.dtype.itemsize
    starts_aligned = not (a.offset | b.offset | out.offset) * itemsize % 16
    call = planned(queue, _prepare, a[2:], b[2:], out[2:], starts_aligned, action)
    variant, run, is_swapped, a_strides, b_strides, rest, count, parts = call
    if is_swapped:
        a, b = b, a
    source = out.buffer if parts == 1 else allocate(parts * count * itemsize)
    run(queue, a.buffer, a.offset, *a_strides, b.buffer, b.offset, *b_strides, source, out.offset, *rest)
    while parts > 1:
        sums = ceil_div(parts, _PARTS_PER_SUM)
        summed = out.buffer if sums == 1 else allocate(sums * count * itemsize)
        per_item = _CPU_STRIP if variant.group == 1 else 1
        groups = ceil_div(sums * count, variant.group * per_item)
        variant.run(queue, "add_parts", groups, source, summed, count, parts, per_item)
        source, parts = summed, sums


def _prepare(queue: Queue, left: Any, right: Any, result: Any, starts_aligned: bool, action: Action) -> _Call:
    """For the fields of three `Matrices` that follow the buffer and the offset."""
    a, b, out = (Matrices._make((None, 0, *fields)) for fields in (left, right, result))
    (dtype, batch, m, n), k = out[5:], a.columns
    if is_swapped := out.column_stride != 1 and n > 1:
        a, b, out, m, n = b.transposed(), a.transposed(), out.transposed(), n, m
    if batch > 1 and not (b.batch_stride or action) and (m == 1 or a.batch_stride == m * a.row_stride):
        # One matrix on the right serves all the rows on the left.
        a, out = (x._replace(row_stride=x.batch_stride // m) for x in (a, out))
        batch, m = 1, batch * m
    # Runs must not straddle the end of a row, so every count that can take one there has to be a multiple.
    counts = out.row_stride | n
    counts |= (
        (a.row_stride | k) if a.column_stride == 1 else (a.column_stride | m) if a.row_stride == 1 else 1
    )
    counts |= (b.column_stride | k) if b.row_stride == 1 else b.row_stride if b.column_stride == 1 else 1
    if batch > 1:
        counts |= a.batch_stride | b.batch_stride | out.batch_stride
    is_aligned = starts_aligned and dtype.itemsize in (4, 8) and not counts * dtype.itemsize % 16
    along_k = _is_along_k(a.column_stride, a.row_stride), _is_along_k(b.row_stride, b.column_stride)
    launch = _plan(queue, _Product(dtype, batch, m, k, n, *along_k, is_aligned, bool(action)))

    if launch.is_swapped:
        a, b, out, m, n = b.transposed(), a.transposed(), out.transposed(), n, m
        action = min(action, Action.SUBTRACT)
    parts = _parts(k, launch.part_size)
    written = out if parts == 1 else out._replace(batch_stride=m * n)
    rest = (*written[2:5], int(action), batch, m, k, n, parts, launch.part_size, *launch.arguments)
    return _Call(*launch[:2], is_swapped != launch.is_swapped, a[2:5], b[2:5], rest, batch * m * n, parts)


def _is_along_k(k_stride: int, other_stride: int) -> bool:
    return k_stride == 1 or (other_stride != 1 and 0 < abs(k_stride) < abs(other_stride))


def _plan(queue: Queue, product: _Product) -> _Launch:
    gpu_shaped = _shapes.is_gpu_shaped(queue.device)
    if launch := _plan_tiles(queue, product) if gpu_shaped else _plan_blocks(queue, product):
        return launch
    # Thin kernels go along the right operand, so that should be the large one if it lies that way.
    _, _, m, _, n, a_along_k, b_along_k, _, _ = product
    if is_swapped := m > n and (n == 1 or not a_along_k):
        product = product._replace(m=n, n=m, a_along_k=b_along_k, b_along_k=a_along_k)
    return (_plan_dots if gpu_shaped else _plan_strips)(queue, product)._replace(is_swapped=is_swapped)


def _parts(k: int, part_size: int) -> int:
    return max(1, ceil_div(k, part_size))


def _part_size(product: _Product, tasks: int, wanted: int, shortest: int, longest: int) -> int:
    """How to cut the sums so that `tasks` become about `wanted`: a multiple of `shortest`. An update is not cut."""
    size = product.k if product.is_update else min(ceil_div(product.k, max(1, wanted // tasks)), longest)
    return max(1, ceil_div(size, shortest)) * shortest


def _longest_tiled_sum(m: int, n: int) -> int:
    """Parts round less, but should take little memory next to the operands."""
    return max(1 << 14, 8 * min(m, n))


def _work(product: _Product, results: int, part_size: int) -> int:
    return results * min(product.k, part_size) * (4 if product.dtype.kind == "c" else 1)


def _mma_rows(device: Device) -> int:
    """How many rows of doubles the device's matrix instruction takes. The taller form is twice as fast."""
    generation = ptx_generation(device)
    return 16 if generation >= 9 else 8 if generation == 8 else 0


def _plan_tiles(queue: Queue, product: _Product) -> _Launch | None:
    """On a GPU, a work-group a tile of the result."""
    dtype, batch, m, k, n, a_along_k, b_along_k, is_aligned, is_update = product
    if min(m, n) < 8 or m * n < 256 or k < 8:
        return None
    units, size = queue.device.max_compute_units, max(dtype.itemsize, 4)
    mma_rows = _mma_rows(queue.device) if dtype == FLOAT64 else 0
    choices = _TILES_FOR_MMA if mma_rows else _TILES_OF_WORDS if size == 4 else _TILES_OF_WIDER
    if size == 4 and m <= _TILE_OF_FEW_ROWS.rows:
        choices = [_TILE_OF_FEW_ROWS, choices[-1]]
    width = 16 // size if is_aligned else 1
    for tile in choices:
        tiles = batch * ceil_div(m, tile.rows) * ceil_div(n, tile.columns)
        # Long sums occupy the device by being cut.
        tasks = tiles * (1 if is_update else max(1, k // 2048))
        is_half_empty = 2 * n <= tile.columns or (2 * m <= tile.rows and tile is not _TILE_OF_FEW_ROWS)
        if tile is not choices[-1] and (tasks < units or is_half_empty):
            continue
        stored = _stored_type(dtype)
        defines = {
            "TILE_ROWS": tile.rows,
            "TILE_COLUMNS": tile.columns,
            "DEPTH": tile.depth,
            "OWN_ROWS": tile.own_rows,
            "OWN_COLUMNS": tile.own_columns,
            "WIDTH": width,
            "RUN": stored if width == 1 else "float4" if dtype.kind == "c" else f"{stored}{width}",
            "A_ALONG_K": int(a_along_k),
            "B_ALONG_K": int(b_along_k),
            "IS_UPDATE": int(is_update),
            "MMA_ROWS": mma_rows,
        }
        group = tile.rows * tile.columns // (tile.own_rows * tile.own_columns)
        files = ("sums_by_mma.cl" if mma_rows else "sums_by_quads.cl", "matmul_tiles.cl")
        local_bytes = 2 * tile.depth * (tile.rows + tile.columns + 8) * size
        variant = _variant(dtype, files, group, local_bytes, *defines.items())
        if variant.fits(queue, ["multiply_tiles"]):
            wanted = units * 512 // group if k >= 1024 else 1
            part_size = _part_size(product, tiles, wanted, 128, _longest_tiled_sum(m, n))
            work = _work(product, tile.rows * tile.columns, part_size)
            return _Launch(
                variant,
                Launcher(queue, variant, "multiply_tiles", tiles * _parts(k, part_size), work),
                part_size,
            )
    return None


def _plan_dots(queue: Queue, product: _Product) -> _Launch:
    """On a GPU, one or more work-items an element of the result."""
    dtype, batch, m, k, n, _, b_along_k, _, _ = product
    variant = _variant(dtype, ("matmul_dots.cl",), 256, 256 * max(dtype.itemsize, 4))
    variant = any_group(queue, variant, "multiply_dots")
    # Neighbouring work-items should read neighbouring memory: along a row of `b`, or else along the sum.
    along_row = not b_along_k and n >= 16
    sharers = 1 if along_row else min(variant.group, 1 << ceil_log2(max(1, k // 16)))
    items = batch * m * n * sharers
    wanted = queue.device.max_compute_units * 2048
    part_size = _part_size(product, items, wanted, 32 * sharers, _LONGEST_THIN_SUM * sharers)
    groups = ceil_div(items * _parts(k, part_size), variant.group)
    work = WORK_PER_ACCESS * _work(product, variant.group // sharers, part_size)
    return _Launch(
        variant, Launcher(queue, variant, "multiply_dots", groups, work), part_size, (ceil_log2(sharers),)
    )


def _plan_blocks(queue: Queue, product: _Product) -> _Launch | None:
    """On a CPU, a work-item a block of the result."""
    (dtype, batch, m, k, n), device = product[:5], queue.device
    if min(m, n) < 4 or k == 0 or m * k * n < 512:
        return None
    parts = 2 if dtype.kind == "c" else 1
    size = max(dtype.itemsize // parts, 4)
    lanes = min(max(device.native_vector_width_float or 0, 4), 16) * 4 // size
    rows, columns = _CPU_PANELS[0] * _CPU_ROWS, _CPU_PANELS[1] * 2 * lanes // parts
    defines = ("LANES", lanes), ("ROWS", _CPU_ROWS), ("BLOCK_ROWS", rows), ("BLOCK_COLUMNS", columns)
    packs_left = parts == 2 or n > _CPU_FEW_PANELS * 2 * lanes
    more = ("DEPTH", 1024 // size), ("PACKS_LEFT", int(packs_left))
    variant = _variant(dtype, ("matmul_blocks.cl",), 1, 0, *defines, *more)
    blocks = batch * ceil_div(m, rows) * ceil_div(n, columns)
    part_size = _part_size(product, blocks, 2 * device.max_compute_units, 1024, _longest_tiled_sum(m, n))
    return _Launch(
        variant, Launcher(queue, variant, "multiply_blocks", blocks * _parts(k, part_size), 0), part_size
    )


def _plan_strips(queue: Queue, product: _Product) -> _Launch:
    """On a CPU, a work-item some strips of the result's rows."""
    dtype, batch, m, k, n, _, b_along_k, _, _ = product
    variant = _variant(dtype, ("matmul_strips.cl",), 1, 0, ("STRIP", _CPU_STRIP))
    along_row = not b_along_k and n >= 8
    part_size = _LONGEST_THIN_SUM if along_row else 16 * _LONGEST_THIN_SUM
    part_size = max(part_size, k) if product.is_update else part_size
    columns = min(n, _CPU_STRIP if along_row else 16)
    rows_per_item = ceil_div(_CPU_PRODUCTS_PER_ITEM, columns * max(1, min(k, part_size)))
    rows = min(m, rows_per_item)
    tasks = _parts(k, part_size) * batch * ceil_div(m, rows) * ceil_div(n, columns)
    tasks_per_item = rows_per_item // rows
    run = Launcher(queue, variant, "multiply_strips", ceil_div(tasks, tasks_per_item), 0)
    return _Launch(variant, run, part_size, (rows, columns, int(along_row), tasks_per_item))


def _stored_type(dtype: DType) -> str:
    """Signed integers wrap to the same bits as unsigned ones."""
    return c_type(np.dtype(f"u{dtype.itemsize}") if dtype.kind in "biu" else dtype)


@functools.cache
def _variant(
    dtype: DType, files: tuple[str, ...], group: int, local_bytes: int, *defines: tuple[str, int | str]
) -> Variant:
    value = _stored_type(dtype)
    # Narrow integers wrap to the low bits of a uint.
    total = "uint" if dtype.itemsize < 4 else value
    types = (
        ("VALUE", value),
        ("SUM", total),
        ("REAL", total.removesuffix("2")),
        ("STORED_REAL", value.removesuffix("2")),
        ("IS_COMPLEX", int(dtype.kind == "c")),
        ("IS_BOOL", int(dtype.kind == "b")),
        ("PARTS_PER_SUM", _PARTS_PER_SUM),
    )
    return Variant(
        tuple(f"products/{name}" for name in ("matmul.cl", *files)), (*types, *defines), group, local_bytes
    )
