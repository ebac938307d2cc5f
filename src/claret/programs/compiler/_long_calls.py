"""Calls to a compiler. They can take minutes, cannot be stopped, and crash if the process exits under them."""

from __future__ import annotations

import atexit
import ctypes
import functools
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from claret.loader._signals import preserved_signals

T = TypeVar("T")
_POLL_SECONDS = 0.05
# The calls under way, each as an event that is set once Ctrl-C has ended the wait for it.
_running: set[threading.Event] = set()
_exiting = False


def long_call(function: Callable[..., T], *arguments: object, keep: object = None) -> T:
    """`function(*arguments)`. Ctrl-C ends the wait at once, and the call runs on with `keep` alive."""
    _prepare_for_exit()
    interrupted, done = threading.Event(), threading.Lock()
    outcome: list[Any] = [None, None, keep]

    def work() -> None:
        _running.add(interrupted)
        try:
            if _exiting and threading.current_thread() is not threading.main_thread():
                raise SystemExit  # It ends a daemon thread without a message.
            with preserved_signals():
                outcome[0] = function(*arguments)
        except BaseException as error:
            outcome[1] = error
        finally:
            _running.discard(interrupted)
            done.release()

    done.acquire()
    try:
        # Only the main thread gets Ctrl-C.
        if threading.current_thread() is not threading.main_thread() or _exiting or not _started(work):
            work()
        while not done.acquire(timeout=_POLL_SECONDS):
            pass
    except BaseException:
        interrupted.set()
        raise
    if outcome[1] is not None:
        raise outcome.pop(1)
    result: T = outcome[0]
    return result


def _started(work: Callable[[], None]) -> bool:
    if sys.is_finalizing():
        return False
    try:
        threading.Thread(target=work, name="claret-compiler", daemon=True).start()
    except RuntimeError:  # The interpreter is exiting, or the system has no more threads.
        return False
    return True


@functools.cache
def _prepare_for_exit() -> None:
    atexit.register(_at_exit)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_running.clear)


def _at_exit() -> None:
    global _exiting
    _exiting = True
    while calls := _running.copy():
        if all(call.is_set() for call in calls) and _skip_destructors():
            return
        time.sleep(0.01)


def _skip_destructors() -> bool:
    """Have the process end when Python has, as it does for a Ctrl-C that nobody catches. Only glibc can."""
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return (
        library is not None and hasattr(library, "on_exit") and library.on_exit(library["_exit"], None) == 0
    )
