"""The one switch between the two shapes that a built-in kernel has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claret._registry import constants as c

if TYPE_CHECKING:
    from claret.runtime._device import Device

forced: bool | None = None
"""Overrides the choice, so that tests can run either shape on any driver."""


def is_gpu_shaped(device: Device) -> bool:
    """Whether the device wants many work-items side by side, rather than a few with long contiguous runs."""
    if forced is not None:
        return forced
    # Mesa's CPU device is a GPU in software: work-items are vector lanes, and long loops are cut short.
    return not device.type & c.CL_DEVICE_TYPE_CPU or device.platform._driver == "rusticl"
