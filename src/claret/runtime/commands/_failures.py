"""What is added to a driver's error: the device, its messages, its memory, its last kernels, a likely cause."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from claret._registry import constants as c
from claret.errors import Error, ForkError, UnloadedError
from claret.runtime.base._pressure import format_bytes
from claret.runtime.devices._device import Device
from claret.runtime.devices._selection import listing

if TYPE_CHECKING:
    from claret.runtime.commands._context import Context

OUT_OF_MEMORY = (c.CL_MEM_OBJECT_ALLOCATION_FAILURE, c.CL_OUT_OF_HOST_MEMORY, c.CL_OUT_OF_RESOURCES)
# What drivers answer to any call once a kernel has faulted, besides codes of their own.
_AFTER_A_FAULT = (
    -777,  # Intel's, after a reset.
    c.CL_OUT_OF_RESOURCES,
    c.CL_INVALID_COMMAND_QUEUE,
    c.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
)
_WATCHDOG = (
    "Or a launch ran so long that the system's watchdog reset the GPU: on one that drives a display, the limit "
    "is a few seconds (2 on Windows). Cut the work into shorter launches, with offset=. After a reset, the "
    "context and its memory are lost."
)


def enrich(error: Error, context: Context) -> Error:
    if error.code is None:
        return error
    error.device = error.device or context._device_names()
    error.driver_message = error.driver_message or context._take_messages()
    advice = [error.advice]
    if error.code == c.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST and context._may_abandon:
        error.advice = "The command never ran, because an event that it waited for has failed."
        return error
    if error.code == c.CL_INVALID_OPERATION and re.match("clEnqueue(Read|Write|Map)", error.function or ""):
        advice = [
            "HOST_NO_ACCESS, HOST_READ_ONLY or HOST_WRITE_ONLY may forbid this: see the memory's .flags."
        ]
    if error.code in OUT_OF_MEMORY:
        advice.append(memory_figures(context))
    if (error.code in _AFTER_A_FAULT or not -1000 < error.code < 0) and (
        kernels := context._recent_kernels()
    ):
        advice.append(
            "A kernel's fault, such as an index out of bounds, shows only at a later call. The last kernels "
            f"launched, newest last: {', '.join(kernels)}. Set CLARET_SYNC=1 to have the faulty launch itself raise."
        )
        if any(device.type & c.CL_DEVICE_TYPE_GPU for device in context.devices):
            advice.append(_WATCHDOG)
    error.advice = "\n".join(filter(None, advice)) or None
    return error


def memory_figures(context: Context) -> str:
    device = min(context.devices, key=lambda device: device.global_mem_size)
    asked, held = context._last_request, context._tally.held
    return (
        f"The last allocation asked for {asked:,} bytes ({format_bytes(asked)}). This context has "
        f"{format_bytes(held)} in use of the device's {format_bytes(device.global_mem_size)}, which leaves at most "
        f"{format_bytes(max(device.global_mem_size - held, 0))} available; one buffer may have "
        f"{format_bytes(device.max_mem_alloc_size)}."
    )


def explain_no_context(error: Error, devices: Sequence[Device]) -> None:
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
    others = [
        f"  {index}  {device.name} ({device.platform.name})"
        for index, device in listing()[0].items()
        if device not in failed
    ]
    if not others:
        return ["There is no other device."]
    return ["Other devices, for claret.device(...) or CLARET_DEVICE:", *others]


def exit_grace() -> float:
    """Seconds that an exiting interpreter waits for a queue."""
    return 0.1 if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) else 5.0
