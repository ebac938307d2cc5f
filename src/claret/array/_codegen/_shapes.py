"""What decides the shape of a built-in kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from claret.loader._quirks.running import running_quirks

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device

_ONE_GROUP = {True: 1 << 14, False: 1 << 17}
_RESIDENT = 2048

forced: bool | None = None
"""Overrides the choice, so that tests can run either shape on any driver."""


def is_gpu_shaped(device: Device) -> bool:
    """Whether the device wants many work-items side by side, rather than a few with long contiguous runs."""
    return device._kind.is_gpu_shaped if forced is None else forced


class Target(NamedTuple):
    """What the generator knows of a device."""

    is_gpu: bool
    group: int
    """The most work-items in a group, as a power of two."""
    compute_units: int
    local_memory: int
    vectorises_work_items: bool
    """Its compiler vectorises calls of mathematical functions across work-items, and only there."""
    one_group: int
    """As in the planner's `Limits`."""
    has_device_fence: bool = False
    """One work-group can see what another has written, which OpenCL 1.2 has no way to ensure."""
    prefetches: bool = False
    """It is known to heed `prefetch`."""
    unrolls: bool = True
    """Short axes may be unrolled. Each copy of the statements can need sizes of its own as arguments."""

    @property
    def wave(self) -> int:
        """The work-items that a GPU runs at a time."""
        return self.compute_units * _RESIDENT


def target_of(device: Device) -> Target:
    is_gpu, largest = is_gpu_shaped(device), min(device.max_work_group_size, device.max_work_item_sizes[0])
    takes_ptx = running_quirks(device.platform._driver).takes_inline_ptx
    return Target(
        is_gpu,
        1 << (largest.bit_length() - 1),
        device.max_compute_units,
        device.local_mem_size,
        device.preferred_vector_width_float == 1,
        _ONE_GROUP[is_gpu],
        has_device_fence=takes_ptx,
        prefetches=takes_ptx,
    )


def ceil_div(count: int, size: int) -> int:
    """How many pieces of `size` cover `count`."""
    return -(-count // size)


def power_of_two(count: int) -> int:
    """The smallest that is at least `count`."""
    return 1 << max(count - 1, 0).bit_length()
