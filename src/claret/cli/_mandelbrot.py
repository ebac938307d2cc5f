"""The Mandelbrot set: counting on a device, and colouring."""

from __future__ import annotations

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import claret as cl

LIMIT = 500
DTYPES = {"single": np.float32, "double": np.float64}
_PALETTE = np.array(
    [(8, 6, 38), (36, 52, 140), (150, 28, 84), (244, 132, 48), (255, 236, 170), (255, 255, 255)]
)


def window(width: int, height: int) -> tuple[float, float, float]:
    """The left edge, the top edge and the size of a pixel, such that the whole set shows."""
    spacing = max(3.2 / width, 2.4 / height)
    return -0.7 - spacing * (width - 1) / 2, spacing * (height - 1) / 2, spacing


@functools.cache
def program(precision: str) -> cl.Program:
    return cl.Program(Path(__file__).with_suffix(".cl"), types={"real": DTYPES[precision]})


def count(width: int, height: int, rows: range, precision: str) -> NDArray[np.int32]:
    """The escape counts of some rows of the picture, on the current device."""
    counts = cl.Buffer.empty((len(rows), width), np.int32)
    launch = program(precision).escape.over((width, len(rows)), pad=True)
    launch(counts, *window(width, height), width, rows.start, len(rows), LIMIT)
    return counts.read()


def colour(counts: NDArray[np.int32]) -> NDArray[np.uint8]:
    shade = np.log1p(np.arange(LIMIT + 1)) / np.log1p(LIMIT)
    stops = np.linspace(0.15, 1, len(_PALETTE))
    table = np.stack([np.interp(shade, stops, channel) for channel in _PALETTE.T], axis=-1).astype(np.uint8)
    table[LIMIT] = 0
    return table[counts]
