"""What kind of hardware a device is, and how fast it is likely to be."""

from __future__ import annotations

from typing import NamedTuple

from claret.loader._quirks.loading import loading_quirks
from claret.loader._quirks.running import running_quirks
from claret.runtime.base._flags import DeviceType
from claret.runtime.devices._attributes import DeviceAttributes

_SIMULATOR, _SOFTWARE_GPU, _CPU, _ACCELERATOR, _INTEGRATED_GPU, _DISCRETE_GPU = range(6)
_SOFTWARE_GPUS = ("llvmpipe", "softpipe", "swiftshader", "basic render driver")
# Arithmetic lanes in what each vendor calls a compute unit, by PCI vendor: NVIDIA, AMD, Intel.
_LANES = {0x10DE: 128, 0x1002: 64, 0x8086: 8}


class Kind(NamedTuple):
    """`device._kind`. Code asks this and not `device.type`, where a driver may set several bits."""

    is_simulator: bool
    runs_on_host: bool
    """A CPU, or a simulator or software GPU that runs on one."""
    is_discrete_gpu: bool
    is_gpu_shaped: bool
    """Whether it wants many work-items side by side, rather than a few with long contiguous runs."""
    is_usable: bool
    speed: tuple[int, int, int]
    """Greater for a device that is likely to be faster."""


def kind_of(device: DeviceAttributes) -> Kind:
    quirks, name = loading_quirks(device._api.driver), device.name.lower()
    if quirks.simulator or "emulation" in name:
        tier = _SIMULATOR
    elif any(word in name for word in _SOFTWARE_GPUS):
        tier = _SOFTWARE_GPU
    elif device.type & DeviceType.GPU:
        tier = _INTEGRATED_GPU if device.host_unified_memory or device.integrated_memory_nv else _DISCRETE_GPU
    else:
        tier = _CPU if device.type & DeviceType.CPU else _ACCELERATOR
    speed = device._get("max_compute_units", 1)
    # Drivers for one CPU disagree on its clock rate, and some say 0.
    if tier > _CPU:
        speed *= (device._get("max_clock_frequency") or 1) * _LANES.get(device._get("vendor_id"), 16)
    return Kind(
        is_simulator=tier == _SIMULATOR,
        runs_on_host=tier <= _CPU,
        is_discrete_gpu=tier == _DISCRETE_GPU,
        is_gpu_shaped=not device.type & DeviceType.CPU
        or running_quirks(device._api.driver).cpu_is_a_software_gpu,
        is_usable=bool(device._get("available", True) and device._get("compiler_available", True)),
        speed=(tier, speed, quirks.preference),
    )
