"""Says why a context could not be made."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from claret.errors import Error, ForkError, UnloadedError

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device


def explain(error: Error, devices: Sequence[Device]) -> None:
    """Add to a failed context's error what the cheap checks find, and which other devices there are."""
    from claret.loader._checks import check_driver

    if isinstance(error, ForkError | UnloadedError) or not devices:
        return
    error.device = error.device or devices[0].name
    findings = check_driver(devices[0].platform._driver, is_listed=True)
    lines = [f"Likely cause: {finding.problem} {finding.cure}" for finding in findings]
    if not findings:
        lines.append(
            "Checked, and not the cause: a limit on address space, variables that hide devices, and access "
            "to device files. Another process may hold the device exclusively or have filled its memory."
        )
    lines += _other_devices(devices)
    lines.append("`claret doctor` tries every driver in a process of its own.")
    # What the standard codes usually mean does not hold for a context. A vendor's code keeps its note.
    vendor_note = [error.advice] if error.advice and type(error) is Error else []
    error.advice = "\n".join(vendor_note + lines)


def _other_devices(failed: Sequence[Device]) -> list[str]:
    from claret.runtime.devices._selection import listing

    others = [
        f"  {index}  {device.name} ({device.platform.name})"
        for index, device in listing()[0].items()
        if device not in failed
    ]
    if not others:
        return ["There is no other device."]
    return ["Other devices, for claret.device(...) or CLARET_DEVICE:", *others]
