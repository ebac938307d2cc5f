"""Puts back the signal handlers that a driver takes.

Drivers built on LLVM install its handlers when they start or compile. Ctrl-C is then ignored or
kills the process, and so does a closed pipe.
"""

from __future__ import annotations

import ctypes
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

# Not the signals of faults: PoCL needs its own SIGFPE handler for kernels that divide by zero.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGPIPE", "SIGUSR1", "SIGUSR2", "SIGXCPU", "SIGXFSZ")
_SIGACTION_BYTES = 256  # More than any system's struct, which is only ever handed back.

_lock = threading.RLock()
_saved: dict[int, tuple[object, ctypes.Array[ctypes.c_char]]] = {}
_depth = 0


@cache
def _sigaction() -> Any:
    return ctypes.PyDLL(None).sigaction


@contextmanager
def preserved_signals() -> Iterator[None]:
    """Undo what a driver does to signal handlers in the `with`. Nests, and works on any thread."""
    global _depth
    if os.name != "posix":
        yield
        return
    with _lock:
        # While another thread is inside, the handlers in place may be the driver's.
        if _depth == 0:
            for number in (getattr(signal, name) for name in _NAMES):
                action = ctypes.create_string_buffer(_SIGACTION_BYTES)
                if _sigaction()(number, None, action) == 0:
                    _saved[number] = signal.getsignal(number), action
        _depth += 1
    try:
        yield
    finally:
        with _lock:
            _depth -= 1
            for number, (handler, action) in _saved.items():
                # A handler that the program itself set meanwhile stays.
                if signal.getsignal(number) is handler:
                    _sigaction()(number, action, None)
