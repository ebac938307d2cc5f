"""The child process: load, list, make a context, build, run, check.

Each step is announced in a file before it is taken, so the last line names the one that crashed or hung.
"""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Callable

import numpy as np

from claret import raw
from claret.errors import Error
from claret.loader import load
from claret.loader._library import Driver, Library
from claret.loader._session import session
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device

_SOURCE = "kernel void probe(global int *x) { int i = get_global_id(0); x[i] = 3 * x[i] + i; }"
_COUNT = 256

Say = Callable[..., None]


def main(results: str, library: str) -> None:
    """Probe one driver; with no library, whatever the default loading finds."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    with open(results, "a", encoding="ascii", buffering=1) as file:

        def say(**facts: object) -> None:
            file.write(json.dumps(facts) + "\n")

        _probe(library, say)
        say(done=True)
    os._exit(0)  # What a driver does at exit is not under test.


def _probe(library: str, say: Say) -> None:
    say(step="being loaded")
    try:
        load(Driver(Library(library)) if library else None)
    except (OSError, Error) as error:
        say(load_error=str(error))
        return
    say(step="listing its devices", platforms=len(session().tables))
    found, problems = _selection.listing()
    say(problems=[*session().problems, *problems])
    for device in found.values():
        version = f"{device.version}, driver {device._get('driver_version')}"
        say(device=[device.name, device.platform.name, version])
        say(result=_try_device(device, say))
    if not library and found:
        say(step="choosing the default device")
        try:
            chosen = _selection.device()
            say(default=f"{chosen.name} ({chosen.platform.name})")
        except Error as error:
            say(default_error=error.message.partition("\n")[0] or str(error))


def _try_device(device: Device, say: Say) -> str:
    """What went wrong, or "". Through the C API, so that no cache stands in for the compiler."""
    messages: list[str] = []
    data = np.arange(
        _COUNT, dtype=np.dtype(np.int32).newbyteorder(">" if device._get("byte_order") == "big" else "<")
    )
    expected = 4 * data
    try:
        say(step=(step := "making a context"))
        properties = {raw.CL_CONTEXT_PLATFORM: device.platform}
        context = raw.clCreateContext(properties, 1, [device], lambda text, *_: messages.append(text), None)
        queue = raw.clCreateCommandQueue(context, device, 0)
        say(step=(step := "building a kernel"))
        program = raw.clCreateProgramWithSource(context, 1, [_SOURCE], None)
        raw.clBuildProgram(program, 1, [device], "", None, None)
        kernel = raw.clCreateKernel(program, "probe")
        say(step=(step := "running a kernel"))
        buffer = raw.clCreateBuffer(context, raw.CL_MEM_COPY_HOST_PTR, data.nbytes, data)
        raw.clSetKernelArg(kernel, 0, np.dtype(np.uintp).itemsize, buffer)
        raw.clEnqueueNDRangeKernel(queue, kernel, 1, None, [_COUNT], None, 0, None, None)
        raw.clEnqueueReadBuffer(queue, buffer, True, 0, data.nbytes, data, 0, None, None)
    except Error as error:
        error.driver_message = error.driver_message or "\n".join(dict.fromkeys(messages)) or None
        if type(error) is not Error:  # The findings say more, except of a vendor's own code.
            error.advice = None
        return f"failed while {step}: {error}"
    wrong = np.count_nonzero(data != expected)
    return f"ran the kernel, but {wrong} of its {_COUNT} results are wrong" if wrong else ""
