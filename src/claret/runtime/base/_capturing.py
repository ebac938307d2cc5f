"""How the rest of Claret takes part in `cl.record`. Launches are recorded by themselves; other work is marked."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from claret._native.core import current_capture, pause_capture

_Function = TypeVar("_Function", bound=Callable[..., Any])

HANDLE_GIVEN_OUT = (
    "this gives memory to the host or to another library, whose work a replay could not repeat",
    "Do that outside the recorded function.",
)


def replayed(function: _Function) -> _Function:
    """Each replay calls this function again, with that replay's memory, arrays and floats.

    It may wait, download and raise. The shapes and dtypes of what it returns may not depend on data.
    """

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if (capture := current_capture()) is None:
            return function(*arguments, **keywords)
        return capture.call(function, arguments, keywords)

    return cast(_Function, call)


def derived(function: _Function) -> _Function:
    """For a pure function of host values, which would otherwise tie a recording to the values that it saw."""

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if (capture := current_capture()) is None:
            return function(*arguments)
        return capture.derive(function, arguments)

    return cast(_Function, call)


@contextlib.contextmanager
def unrecorded() -> Iterator[None]:
    """For work that is done once and kept, such as filling a cache. It may not read the arrays of the call."""
    pause_capture(1)
    try:
        yield
    finally:
        pause_capture(-1)


def refuse(problem: str, cure: str) -> None:
    """Raise if a call is being recorded."""
    if (capture := current_capture()) is not None:
        capture.refuse(problem, cure)
