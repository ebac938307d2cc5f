"""Checks that time and peak memory at ten times the size grow no faster than the work does."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from typing import Any

from libraries import Claret
from report import Result
from timing import Contender, medians
from works import WORKS, Sizes, Work

import claret as cl
import claret.array as xp

FACTOR = 10
TIME_ALLOWANCE = 1.25
"""For noise, and for the part of the smaller size that caches hold."""
MEMORY_ALLOWANCE = 1.125
"""The pool rounds a request up by as much."""


def results(device: cl.Device, sizes: Sizes) -> Iterator[Result]:
    while not _fits(device, sizes.times(FACTOR)):
        sizes = sizes.times(0.5)
        print(f"scaling starts from {sizes.elements:,} elements, to fit the device", file=sys.stderr)
    for work in WORKS:
        if work.compute is not None and work.key != "small":
            yield from _compare(device, work, sizes)
    xp.clear_pool()


def _fits(device: cl.Device, sizes: Sizes) -> bool:
    return 4 * sizes.elements <= min(device.max_mem_alloc_size, device.global_mem_size // 5)


def _compare(device: cl.Device, work: Work, sizes: Sizes) -> Iterator[Result]:
    assert work.compute is not None
    library = Claret(device)
    contenders, peaks = {}, {}
    for name, size in (("small", sizes), ("large", sizes.times(FACTOR))):
        operands = _random_operands(work, size)
        contenders[name] = Contender(library.bind(work.compute, *operands), library.finish)
        peaks[name] = sum(4 * operand.size for operand in operands) + _memory_taken(contenders[name])
    seconds = medians(contenders, rounds=5)

    growth = FACTOR * math.sqrt(FACTOR) if work.key == "matmul" else FACTOR
    title, peer = f"{work.title}, {FACTOR} times the size", "the first size"
    yield Result(title, peer, seconds["large"], seconds["small"], "growth", growth * TIME_ALLOWANCE)
    yield Result(title, peer, peaks["large"], peaks["small"], "growth", FACTOR * MEMORY_ALLOWANCE, "B")


def _random_operands(work: Work, sizes: Sizes) -> list[Any]:
    """Drawn on the device, since the host would take longer over these sizes than all the rest."""
    rng = xp.random.default_rng(0)
    operands = [
        rng.integers(0, 2**32, sizes.shape(operand), dtype=xp.uint32)
        if operand == "k"
        else rng.random(sizes.shape(operand), dtype=xp.float32)
        for operand in work.operands
    ]
    xp.evaluate(*operands)
    return operands


def _memory_taken(contender: Contender) -> int:
    """The bytes of the result and of all scratch memory."""
    contender.finish()
    xp.clear_pool()
    before = xp.pool_stats().peak
    contender.run()
    contender.finish()
    return xp.pool_stats().peak - before
