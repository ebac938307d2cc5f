"""The messages for what cannot be replayed."""

from __future__ import annotations

import linecache
import sys

from claret.errors import RecordError

Line = tuple[str, int]

DOWNLOAD = (
    "this needs the data on the host (a download, `if` on an array, or a shape that depends on data, such as a[mask])",
    "Return the array and look at it outside, or keep the decision on the device with xp.where.",
)
OUTLIVES = (
    "what is made here outlives the call without being returned, so a replay could not make it anew",
    "Return it, or write into an array that exists already, as in `a[...] = a * 2` or `a *= 2`.",
)


def users_line() -> Line:
    """The innermost line outside Claret and NumPy."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def refusal(function: str, line: Line, problem: str, cure: str) -> RecordError:
    text = linecache.getline(*line).strip()
    place = f'File "{line[0]}", line {line[1]}' + (f"\n    {text}" if text else "")
    return RecordError(f"{function} cannot be recorded: {problem}.\n  {place}", advice=cure)


_LIBRARIES = ("claret", "numpy", "contextlib", "functools")
