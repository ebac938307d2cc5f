"""Inclusive scans with any associative operator.

A line is cut into pieces. One launch finds each piece's total, the totals are scanned in the same way, and
a last launch scans each piece from the total before it. So no work-group ever waits for another, operands
keep their order, and the rounding of a sum is that of a tree, the same on every run.

Regrouping must not show in arithmetic on floats: see `scan.cl` for sums, and `scaled_product.cl` for products.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from claret.array._codegen import _shapes
from claret.array._codegen._building import Allocate, Variant, any_group, ceil_div, ceil_log2
from claret.programs.types._dtypes import c_type, real_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

_TILE_GROUP = 256
_TILE_BYTES_PER_ITEM = 64
_SHORTEST_TILED_LINE = 5

_BLOCK = 16
_STRETCH = 8 * _BLOCK
"""How many elements of a run are combined in order, block by block, before the tree takes over."""
_LEVELS = 11
_LONGEST_RUN = _STRETCH << (_LEVELS - 1)
_LONGEST_GPU_RUN = 4096
_CPU_STRIP_BYTES = 1024
_CPU_ELEMENTS_PER_ITEM = 1 << 15


class _Operation(NamedTuple):
    dtype: np.dtype[Any]
    source_dtype: np.dtype[Any]
    operator: str
    identity: str
    preamble: str
    keeps_sums_rising: bool
    carries_exponent: bool

    @property
    def value_bytes(self) -> int:
        """A scaled product has an exponent beside its mantissa."""
        return self.dtype.itemsize * (2 if self.carries_exponent else 1)


class _Launch(NamedTuple):
    """How one level of the tree runs. Its kernel takes `arguments` after those that all scans share."""

    variant: Variant
    kernel: str
    groups: int
    pieces: int
    arguments: tuple[int, ...]


def scan(
    queue: Queue,
    source: Buffer,
    target: Buffer,
    dtype: DTypeLike,
    outer: int,
    length: int,
    inner: int,
    allocate: Allocate,
    *,
    operator: str,
    identity: str,
    preamble: str = "",
    source_dtype: DTypeLike | None = None,
    name: str = "",
) -> None:
    """Scan the middle axis of an `(outer, length, inner)` array into `target`.

    `operator` is an OpenCL C expression of `a` and `b`, where `a` is the earlier. It and `identity` may use
    what `preamble` defines. Its `name` is "add" or "multiply" if it is one of those. For integers without a
    `source_dtype` to cast from, `target` may be `source`.
    """
    if 0 in (outer, length, inner):
        return
    dtype = np.dtype(dtype)
    loaded = dtype if source_dtype is None else np.dtype(source_dtype)
    keeps_sums_rising, carries_exponent = (
        name == "add" and dtype.kind == "f",
        name == "multiply" and dtype.kind in "fc",
    )
    operation = _Operation(dtype, loaded, operator, identity, preamble, keeps_sums_rising, carries_exponent)
    gpu_shaped = _shapes.is_gpu_shaped(queue.device)
    tiled = gpu_shaped and inner == 1 and length >= _SHORTEST_TILED_LINE

    # Up the tree for the totals, then down it again.
    descent = []
    is_source = 1
    while True:
        launch = _plan_tiles(queue, operation, outer, length) if tiled else None
        launch = launch or _plan_runs(queue, operation, outer, length, inner, gpu_shaped)
        run = functools.partial(launch.variant.run, queue, launch.kernel, launch.groups)
        arguments = (is_source, outer, length, launch.pieces, *launch.arguments)
        if launch.pieces == 1:
            break
        nbytes = outer * launch.pieces * inner * operation.value_bytes
        totals = allocate(nbytes)
        scanned = allocate(nbytes) if keeps_sums_rising else totals
        run(source, target, totals, False, *arguments)
        descent.append(functools.partial(run, source, target, scanned, True, *arguments))
        source, target, length, is_source = totals, scanned, launch.pieces, 0
    run(source, target, target, True, *arguments)
    for finish_level in reversed(descent):
        finish_level()


def _plan_tiles(queue: Queue, operation: _Operation, lines: int, length: int) -> _Launch | None:
    """A work-group a tile, which is a piece of one long line or several short lines."""
    size = operation.value_bytes
    items = min(16, _TILE_BYTES_PER_ITEM // size)
    for group in (_TILE_GROUP, 64):
        variant = _variant(
            operation, "scan_tiles.cl", group, group * (items + 2) * size, ("SCAN_ITEMS", items)
        )
        if variant.fits(queue, ["scan_tiles"]):
            tile = group * items
            span_log2 = ceil_log2(min(max(length, items), tile))
            pieces = ceil_div(length, tile)
            groups = ceil_div(lines * pieces, tile >> span_log2)
            return _Launch(variant, "scan_tiles", groups, pieces, (span_log2,))
    return None


def _plan_runs(
    queue: Queue, operation: _Operation, outer: int, length: int, inner: int, gpu_shaped: bool
) -> _Launch:
    """A work-item a run of one line, or on a CPU of a strip of neighbouring lines."""
    lanes = 1 if gpu_shaped or inner == 1 else _CPU_STRIP_BYTES // operation.value_bytes
    strips = outer * ceil_div(inner, lanes)
    units = queue.device.max_compute_units
    if gpu_shaped:
        busy, shortest, longest = units * 1024, 2 * _BLOCK, _LONGEST_GPU_RUN
    else:
        shortest = max(2 * _BLOCK, _CPU_ELEMENTS_PER_ITEM // min(lanes, inner))
        busy, longest = units * 4, _LONGEST_RUN
    # Cutting a line costs a second reading of it, so that is done only to occupy the device.
    run = min(longest, max(shortest, ceil_div(length, ceil_div(busy, strips))))
    pieces = ceil_div(length, run)
    tasks_per_item = 1 if gpu_shaped else ceil_div(shortest, min(run, length))

    defines = (
        ("SCAN_LANES", lanes),
        ("SCAN_BLOCK", _BLOCK),
        ("SCAN_STRETCH", _STRETCH),
        ("SCAN_LEVELS", _LEVELS),
    )
    variant = _variant(operation, "scan_runs.cl", 128 if gpu_shaped else 1, 0, *defines)
    variant = any_group(queue, variant, "scan_runs")
    groups = ceil_div(strips * pieces, tasks_per_item * variant.group)
    return _Launch(variant, "scan_runs", groups, pieces, (inner, run, tasks_per_item))


@functools.lru_cache(maxsize=256)
def _variant(
    operation: _Operation, file: str, group: int, local_bytes: int, *defines: tuple[str, int]
) -> Variant:
    value, source = c_type(operation.dtype), c_type(operation.source_dtype)
    is_bool = operation.dtype.kind == "b"
    truth = " != 0" if is_bool else ""
    # The line breaks end any comment in the caller's text.
    preamble = (
        f"#pragma OPENCL FP_CONTRACT OFF\n{operation.preamble}\n"
        f"{value} scan_combine({value} a, {value} b) {{ return ({operation.operator}\n){truth}; }}\n"
        f"{value} scan_identity(void) {{ return ({operation.identity}\n){truth}; }}\n"
        f"{value} scan_cast({source} x) {{ return {_cast(operation.source_dtype, operation.dtype)}; }}"
    )
    real, is_complex = real_type(operation.dtype), operation.dtype.kind == "c"
    types = (
        ("SCAN_VALUE", f"{real}{4 if is_complex else 2}" if operation.carries_exponent else value),
        ("SCAN_TARGET", value),
        ("SCAN_REAL", real),
        ("SCAN_IS_COMPLEX", int(is_complex)),
        ("SCAN_SETTLES", int(operation.keeps_sums_rising)),
        ("SCAN_SCALES", int(operation.carries_exponent)),
        ("SCAN_SOURCE", source),
        (
            "SCAN_CASTS",
            int(operation.dtype != operation.source_dtype or is_bool or operation.carries_exponent),
        ),
    )
    files = ("scan.cl", *["scaled_product.cl"] * operation.carries_exponent, file)
    return Variant(tuple(f"scans/{name}" for name in files), (*types, *defines), group, local_bytes, preamble)


def _cast(source: np.dtype[Any], target: np.dtype[Any]) -> str:
    """NumPy's conversion of `x`, as an expression."""
    # A user's kernel may have stored any byte for true.
    real, imaginary = {"c": ("x.x", "x.y"), "b": ("(x != 0)", "0")}.get(source.kind, ("x", "0"))
    if target.kind == "b":
        return "x.x != 0 || x.y != 0" if source.kind == "c" else "x != 0"
    if target.kind == "c":
        part = c_type(target).removesuffix("2")
        return f"({part}2)(({part}){real}, ({part}){imaginary})"
    return f"({c_type(target)}){real}"
