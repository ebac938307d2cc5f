"""The one switch between the two shapes that a built-in kernel has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claret._registry import constants as c
from claret.loader._quirks.running import running_quirks

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device

forced: bool | None = None
"""Overrides the choice, so that tests can run either shape on any driver."""


def is_gpu_shaped(device: Device) -> bool:
    """Whether the device wants many work-items side by side, rather than a few with long contiguous runs."""
    if forced is not None:
        return forced
    return (
        not device.type & c.CL_DEVICE_TYPE_CPU
        or running_quirks(device.platform._driver).cpu_is_a_software_gpu
    )
