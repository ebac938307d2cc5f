"""One thread runs all callbacks, and releases host memory when the commands that use it are done."""

from __future__ import annotations

import itertools
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from typing import ParamSpec

from claret._native import core
from claret.errors import ClaretWarning, Error

P = ParamSpec("P")
_POLL_SECONDS = 0.05

_tokens = itertools.count(1)
_listeners: dict[int, Callable[[str], object]] = {}
_expected: dict[int, tuple[core.EventBase | None, Callable[[], object] | None, object]] = {}
_ready: deque[Callable[[], object]] = deque()
kept: dict[int, tuple[core.EventBase, object]] = {}
_periodic: set[Callable[[], bool]] = set()
_starting = threading.RLock()
_dispatching = threading.RLock()
_thread: threading.Thread | None = None
_polling = _stopping = False


def listen(listener: Callable[[str], object]) -> int:
    """A token for `core.ON_MESSAGE`. The listener runs in whichever thread calls `dispatch_notes`."""
    token = next(_tokens)
    _listeners[token] = listener
    return token


def expect(
    callback: Callable[[], object] | None, event: core.EventBase | None = None, keep: object = None
) -> int:
    """A token for `core.ON_EVENT` or `core.ON_DESTROYED`. `keep` lives until its note arrives."""
    token = next(_tokens)
    _expected[token] = event, callback, keep
    _wake()
    return token


def forget(token: int) -> None:
    _listeners.pop(token, None)
    _expected.pop(token, None)


def call_soon(callback: Callable[[], object]) -> None:
    _ready.append(callback)
    start()
    core.wake_reader()


def keep_until(event: core.EventBase, thing: object) -> None:
    """Keep `thing` alive until `event` is done, at no cost to the driver."""
    kept[next(_tokens)] = event, thing
    _wake()


def repeat(task: Callable[[], bool]) -> None:
    """Call `task` every so often until it returns true."""
    _periodic.add(task)
    _wake()


def _wake() -> None:
    if not _polling:
        start()
        core.wake_reader()


def release_finished(limit: int = 64) -> None:
    """Drop what is no longer needed, giving up after `limit` commands that are still pending."""
    if kept:
        for token, (event, _) in kept.copy().items():
            if _is_done(event, flush=False):
                kept.pop(token, None)
            elif (limit := limit - 1) == 0:
                return


def dispatch_notes() -> None:
    with _dispatching:
        for token, text in core.take_notes():
            if text is None:
                _arrived(token)
            elif listener := _listeners.get(token):
                listener(text.decode(errors="replace"))


def _arrived(token: int) -> None:
    _, callback, _ = _expected.pop(token, (None, None, None))
    if callback is not None:
        call_soon(callback)


def _is_done(event: core.EventBase, flush: bool) -> bool:
    try:
        return event._poll(flush) <= 0
    except Error:
        return True


def _poll() -> None:
    release_finished(limit=1024)
    for task in _periodic.copy():
        _periodic.remove(task)
        if not task():
            _periodic.add(task)
    # Not every driver calls back when a command fails.
    for token, (event, _, _) in _expected.copy().items():
        if event is not None and _is_done(event, flush=True):
            _arrived(token)


def _run_next() -> None:
    try:
        _ready.popleft()()
    except BaseException as error:
        message = f"a callback raised {type(error).__name__}: {error}"
        try:
            warnings.warn(message, ClaretWarning, stacklevel=1)
        except ClaretWarning:
            # Warnings are errors here, but there is no caller to raise to, and other callbacks are due.
            warnings.showwarning(message, ClaretWarning, __file__, 0)


def _serve() -> None:
    global _polling
    next_poll = 0.0
    while not _stopping:
        _polling = False  # First, so that whatever is added from here on wakes this thread.
        _polling = bool(kept or _periodic) or any(
            event is not None for event, _, _ in _expected.copy().values()
        )
        core.wait_for_notes(_POLL_SECONDS if _polling else 3600)
        if _stopping:
            return
        dispatch_notes()
        if time.monotonic() >= next_poll:
            _poll()
            next_poll = time.monotonic() + _POLL_SECONDS / 2
        while _ready and not _stopping:
            _run_next()


def start() -> None:
    global _thread
    with _starting:
        if _thread is None and not _stopping:
            _thread = threading.Thread(target=_serve, name="claret-callbacks", daemon=True)
            _thread.start()


def stop() -> None:
    """At exit: run no more callbacks, and never free what a device may still be using."""
    global _stopping
    _stopping = True
    if _thread is not None and _thread.is_alive():
        core.wake_reader()
        _thread.join(1)
    core.begin_exit((kept, _expected, _periodic))


def stopped() -> bool:
    return _stopping


def checked(callback: Callable[P, object]) -> Callable[P, object]:
    if not callable(callback):
        raise TypeError(f"a callback must be callable, but got {type(callback).__name__}")
    return callback
