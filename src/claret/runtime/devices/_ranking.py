"""Which device is likely to be the fastest."""

from __future__ import annotations

from claret.loader._quirks.loading import loading_quirks
from claret.runtime.base._flags import DeviceType
from claret.runtime.devices._device import Device

_SIMULATOR, _SOFTWARE_GPU, _CPU, _ACCELERATOR, _INTEGRATED_GPU, _DISCRETE_GPU = range(6)
_SOFTWARE_GPUS = ("llvmpipe", "softpipe", "swiftshader", "basic render driver")
# Arithmetic lanes in what each vendor calls a compute unit, by PCI vendor: NVIDIA, AMD, Intel.
_LANES = {0x10DE: 128, 0x1002: 64, 0x8086: 8}


def is_simulator(device: Device) -> bool:
    return loading_quirks(device.platform._driver).simulator or "emulation" in device.name.lower()


def is_usable(device: Device) -> bool:
    return bool(device._get("available", True) and device._get("compiler_available", True))


def _tier(device: Device) -> int:
    if is_simulator(device):
        return _SIMULATOR
    if any(name in device.name.lower() for name in _SOFTWARE_GPUS):
        return _SOFTWARE_GPU
    if device.type & DeviceType.GPU:
        return _INTEGRATED_GPU if device.host_unified_memory or device.integrated_memory_nv else _DISCRETE_GPU
    return _CPU if device.type & DeviceType.CPU else _ACCELERATOR


def runs_on_host(device: Device) -> bool:
    """Whether it is the host's processor under another name."""
    return _tier(device) <= _CPU


def rank(device: Device) -> tuple[bool, int, int, int]:
    """A key by which the best device is the greatest."""
    tier = _tier(device)
    speed = device._get("max_compute_units", 1)
    # Drivers for one CPU disagree on its clock rate, and some say 0.
    if tier > _CPU:
        speed *= (device._get("max_clock_frequency") or 1) * _LANES.get(device._get("vendor_id"), 16)
    return is_usable(device), tier, speed, loading_quirks(device.platform._driver).preference
