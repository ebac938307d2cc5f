"""Grids and local sizes: checking them, padding them and choosing them."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

Sizes = tuple[int, ...]
# With fewer work-items than this, no choice of local size matters.
LARGE_GRID = 1 << 16


class Limits(NamedTuple):
    """What one kernel allows on one device."""

    kernel: str
    device: str
    group: int
    per_axis: Sizes
    required: Sizes | None
    largest_id: int
    uniform: bool = True
    """Whether the local size has to divide the grid. If not, the last groups are smaller."""


def plain_sizes(grid: Any, local: Any, offset: Any) -> tuple[Sizes, Sizes | None, Sizes | None]:
    sizes = _sizes(grid, "the grid")
    others = [
        None if value is None else _sizes(value, name)
        for name, value in (("local", local), ("offset", offset))
    ]
    for name, other in zip(("local", "offset"), others, strict=True):
        if other is not None and len(other) != len(sizes):
            raise ValueError(
                f"{name}={other} has {len(other)} dimensions, but the grid {sizes} has {len(sizes)}"
            )
    return sizes, others[0], others[1]


def _sizes(value: Any, what: str) -> Sizes:
    many = isinstance(value, Iterable) and getattr(value, "shape", None) != ()
    if many and not isinstance(value, str) and hasattr(value, "__len__") and not 1 <= len(value) <= 3:
        raise ValueError(f"{what} has one to three sizes, not {len(value)}: for an array, pass its .size")
    try:
        sizes = tuple(map(operator.index, value if many else (value,)))
    except TypeError:
        raise TypeError(
            f"{what} is an integer or a tuple of integers, not {value!r} (use // to divide)"
        ) from None
    if not 1 <= len(sizes) <= 3 or not all(0 <= size < 1 << 63 for size in sizes):
        raise ValueError(f"{what} needs one to three sizes from 0 to 2**63 - 1, not {sizes}")
    return sizes


def fit(grid: Sizes, local: Sizes | None, pad: bool, limits: Limits) -> tuple[Sizes, Sizes | None]:
    """The grid and local size to give the driver."""
    if limits.required is not None:
        if math.prod(limits.required[len(grid) :]) != 1 or local not in (None, limits.required[: len(grid)]):
            raise ValueError(
                f"{limits.kernel} has reqd_work_group_size{limits.required}, "
                f"which does not fit the grid {grid}" + (f" with local={local}" if local else "")
            )
        local = limits.required[: len(grid)]
    if local is None and pad:
        local = good_local(grid, limits)
    if local is not None:
        _check_local(local, limits)
        if pad:
            grid = tuple(-(-size // step) * step for size, step in zip(grid, local, strict=True))
        elif (
            limits.uniform
            and 0 not in grid
            and any(size % step for size, step in zip(grid, local, strict=True))
        ):
            raise ValueError(
                f"{limits.kernel}: the local size {local} does not divide the grid {grid}. "
                "If the kernel guards its index, pad=True rounds the grid up"
            )
    if max(grid) > limits.largest_id or math.prod(grid) >= 1 << 63:
        raise ValueError(f"{limits.kernel}: the grid {grid} is more than {limits.device} can count")
    return grid, local


def _check_local(local: Sizes, limits: Limits) -> None:
    start = f"{limits.kernel}: the local size {local}"
    if 0 in local:
        raise ValueError(f"{start} must be at least 1 in each dimension")
    if (items := math.prod(local)) > limits.group:
        raise ValueError(
            f"{start} has {items} work-items, but the limit for this kernel on {limits.device} is {limits.group}"
        )
    if any(size > limit for size, limit in zip(local, limits.per_axis, strict=False)):
        raise ValueError(
            f"{start} is over the limit of {limits.per_axis} for each dimension on {limits.device}"
        )


def good_local(grid: Sizes, limits: Limits) -> Sizes:
    """Up to 256 work-items: 32 along the first axis, where memory is contiguous, and then squarish."""
    local = [1] * len(grid)
    while 2 * math.prod(local) <= min(256, limits.group):
        growing = [a for a, size in enumerate(local) if size < grid[a] and 2 * size <= limits.per_axis[a]]
        if not growing:
            break
        local[min(growing, key=lambda axis: local[axis] / (32 if axis == 0 else 1))] *= 2
    return tuple(local)


def best_group(grid: Sizes, limits: Limits) -> int:
    """The most work-items that a driver could put in a group that divides the grid."""
    groups = {1}
    for size, limit in zip(grid, limits.per_axis, strict=False):
        divisors = [d for d in range(1, min(size, limit, limits.group) + 1) if size % d == 0]
        groups = {group * d for group in groups for d in divisors if group * d <= limits.group}
    return max(groups, default=1)
