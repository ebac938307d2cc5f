"""Telling physical devices apart, when several drivers offer the same one."""

from __future__ import annotations

import re
from collections.abc import Iterable

from claret.runtime.devices._device import Device
from claret.runtime.devices._selection import device, devices, no_device_error, rank

Devices = str | Device | Iterable[str | Device] | None


def chosen_devices(given: Devices) -> list[Device]:
    """Exactly the devices listed; for a selector or None, each physical device that fits, best first."""
    if isinstance(given, Device):
        return [given]
    if given is None or isinstance(given, str):
        if found := distinct(devices(given, where=lambda found: found._kind.is_usable)):
            return found
        raise no_device_error(
            f"No usable OpenCL device {'was found' if given is None else f'matches {given!r}'}."
        )
    if not isinstance(given, Iterable):
        raise TypeError(
            f"devices are given as a selector such as 'gpu', a Device or a list, not as {given!r}"
        )
    listed = list(dict.fromkeys(device(one) for one in given))
    if not listed:
        raise ValueError("the list of devices is empty; leave it out to use every device")
    return listed


def distinct(candidates: Iterable[Device]) -> list[Device]:
    """Each physical device once, through its best driver. One driver's devices are taken to differ."""
    kept: list[Device] = []
    # Two cards of one model, both seen by two drivers, pair up one to one.
    paired: set[tuple[Device, object]] = set()
    for candidate in sorted(candidates, key=rank, reverse=True):
        if kept and candidate._kind.is_simulator:
            continue
        others = [one for one in kept if one.platform is not candidate.platform]
        if candidate._kind.runs_on_host:
            if not any(other._kind.runs_on_host for other in others):
                kept.append(candidate)
            continue
        unpaired = [one for one in others if (one, candidate.platform) not in paired]
        if twin := next((one for one in unpaired if _is_same_card(one, candidate)), None):
            paired.add((twin, candidate.platform))
        else:
            kept.append(candidate)
    return kept


def _is_same_card(first: Device, second: Device) -> bool:
    slots = _pci_slot(first), _pci_slot(second)
    if None not in slots:
        return slots[0] == slots[1]
    # Equal UUIDs settle it. Unequal ones do not, since each driver may derive its own.
    if any(_uuid(first)) and _uuid(first) == _uuid(second):
        return True
    shorter, longer = sorted((_words(first), _words(second)), key=len)
    return first.vendor_id == second.vendor_id and bool(shorter) and shorter <= longer


def _pci_slot(one: Device) -> tuple[int, int, int] | None:
    info = one.pci_bus_info_khr
    return (info["pci_domain"], info["pci_bus"], info["pci_device"]) if info else None


def _uuid(one: Device) -> bytes:
    return one.uuid or one.uuid_khr or b""


def _words(one: Device) -> set[str]:
    """The model's name, without trademarks and a driver's notes in brackets."""
    return set(re.sub(r"\(.*?\)|\[.*?\]", " ", one.board_name_amd or one.name).lower().split())
