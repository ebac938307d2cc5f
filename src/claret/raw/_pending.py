"""Keeps host memory alive for as long as the driver may use it."""

from __future__ import annotations

import atexit
import ctypes
import itertools
import time
from contextlib import suppress
from functools import cache

from claret._registry import constants as c
from claret.errors import Error
from claret.loader._table import FunctionTable
from claret.raw import _callbacks, _outputs
from claret.raw._call import Call

_EXIT_GRACE_SECONDS = 2.0

_keys = itertools.count()
# Each command holds a reference to its event. Polling these costs no thread, and no callback at exit.
_commands: dict[int, tuple[FunctionTable, int, list[object]]] = {}
_abandoned: list[object] = []
_callbacks.keep_forever((_commands, _abandoned))


def hold(call: Call) -> None:
    """Arrange for `call.lent` to outlive the call, if the driver goes on using it."""
    api, lent = call.api, call.lent
    blocking = any(value for name, value in call.arguments.items() if name.startswith("blocking"))
    if "event" in call.given and call.function.startswith("clEnqueue") and not blocking:
        shared = bool(call.arguments["event"])
        event = _outputs.event(call)
        _wait_at_exit()

        def remember(result: int | None, code: int) -> None:
            if not code and event.value:
                if shared and api.unchecked("clRetainEvent")(event.value):
                    _abandoned.append(lent)
                else:
                    _commands[next(_keys)] = api, event.value, lent

        call.afterwards.append(remember)
    elif "memory" in call.given or (
        "host_ptr" in call.given and call.arguments["flags"] & c.CL_MEM_USE_HOST_PTR
    ):

        def attach(result: int | None, code: int) -> None:
            if result:
                _callbacks.keep_until_destroyed(api, "cl_mem", result, lent.clear)

        call.afterwards.append(attach)
    elif call.function.startswith("clCommand"):  # A command buffer can be run again at any time.
        _abandoned.append(lent)


def release_finished(*, thorough: bool) -> None:
    """Drop the memory of finished commands. Unless `thorough`, stop at the first that is still pending."""
    if not _commands:
        return
    status = ctypes.c_int()
    for key in list(_commands if thorough else itertools.islice(_commands, 64)):
        # Taking it out keeps another thread from releasing the event meanwhile.
        if not (command := _commands.pop(key, None)):
            continue
        api, event, lent = command
        try:
            api.clGetEventInfo(event, c.CL_EVENT_COMMAND_EXECUTION_STATUS, 4, ctypes.byref(status), None)
        except Error:
            _abandoned.append(lent)
            continue
        if status.value > c.CL_COMPLETE:
            _commands[key] = command
            if not thorough:
                return
        else:
            with suppress(Error):
                api.clReleaseEvent(event)


@cache
def _wait_at_exit() -> None:
    """From now on, let commands end before the process does: a driver that is torn down at work can crash."""
    atexit.register(_drain)


def _drain() -> None:
    deadline = time.monotonic() + _EXIT_GRACE_SECONDS
    while _commands and time.monotonic() < deadline:
        time.sleep(0.01)
        release_finished(thorough=True)
