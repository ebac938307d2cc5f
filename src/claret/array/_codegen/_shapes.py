"""The one switch between the two shapes that a built-in kernel has."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device

forced: bool | None = None
"""Overrides the choice, so that tests can run either shape on any driver."""


def is_gpu_shaped(device: Device) -> bool:
    """Whether the device wants many work-items side by side, rather than a few with long contiguous runs."""
    return device._kind.is_gpu_shaped if forced is None else forced
