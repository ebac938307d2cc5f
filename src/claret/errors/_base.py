"""The exceptions and warnings that stand for no single error code."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from claret.errors._advice import ADVICE

_PICKLE_VERSION = 1
_BY_CODE: dict[int, type[Error]] = {}


class Error(Exception):
    """A failure of OpenCL. Each error code has a subclass in `claret.errors`.

    Attributes:
        message: What went wrong, where there is more to say than the code.
        code: The driver's error code, or None.
        function: The C function that failed, or None.
        device: The name of the device, or None.
        driver_message: What the driver said, or None.
        advice: What to try, or None.
    """

    code: int | None = None
    _constant: str | None = None

    def __init__(
        self,
        message: str = "",
        *,
        code: int | None = None,
        function: str | None = None,
        device: str | None = None,
        driver_message: str | None = None,
        advice: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        if code is not None:
            self.code = code
        self.function = function
        self.device = device
        self.driver_message = driver_message
        self.advice = advice or ADVICE.get(self.code or 0)

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("claret.errors.") and cls.code is not None:
            _BY_CODE[cls.code] = cls

    def __str__(self) -> str:
        lines = [self.message] if self.message else []
        if self.code is not None:
            where = f" on {self.device}" if self.device else ""
            lines.append(f"{self.function or 'OpenCL'} failed{where} with {_code_name(self.code)}.")
        elif self.device and self.device not in self.message:
            lines.append(f"Device: {self.device}")
        if self.driver_message:
            lines.append(f"The driver said: {self.driver_message}")
        if self.advice:
            lines.append(self.advice)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (_PICKLE_VERSION, type(self), vars(self))


def _from_code(code: int, function: str | None = None, **details: Any) -> Error:
    """The exception for what a C function returned."""
    return _BY_CODE.get(code, Error)(code=code, function=function, **details)


def _code_name(code: int) -> str:
    """A code as people look it up: `CL_INVALID_VALUE (-30)`."""
    return f"{_BY_CODE[code]._constant} ({code})" if code in _BY_CODE else f"the vendor's own code {code}"


def _rebuild(version: int, kind: type[Error], state: dict[str, Any]) -> Error:
    """Unpickle an error. Stored pickles name this function, so it stays where it is."""
    check_pickle_version("error", version, _PICKLE_VERSION)
    # A subclass may have another constructor, so it is passed by, except where MemoryError forbids that.
    error = kind() if issubclass(kind, MemoryError) else kind.__new__(kind)
    Error.__init__(error, state["message"])
    vars(error).update(state)
    return error


_rebuild.__module__ = "claret.errors"


class BuildError(Error):
    """A program did not compile or link.

    Attributes:
        log: The compiler's output.
    """

    def __init__(self, message: str = "", *, log: str = "", **details: Any) -> None:
        super().__init__(message, **details)
        self.log = log


class TranslationError(BuildError, TypeError):
    """A Python function cannot be made into OpenCL C. The message has the line, and what to write instead."""


class NoDeviceError(Error):
    """No device was found, or none that fits. The message says what was searched."""


class UnsupportedError(Error):
    """A device or platform lacks a function or a feature."""


class PrecisionError(UnsupportedError, TypeError):
    """Double precision was asked of a device that lacks it."""


class ReleasedError(Error, ValueError):
    """An object was used after its `release()`."""


class RecordError(Error, RuntimeError):
    """A function under `cl.record` did something that cannot be replayed. The message has the line and the cure."""


class UnloadedError(Error):
    """An object was used after `claret.loader.unload()`."""


class ForkError(Error):
    """OpenCL was used in a process forked from one that had already loaded it."""


class ClaretWarning(UserWarning):
    """The base of Claret's warnings."""


class CompilerWarning(ClaretWarning):
    """A program was built, and the compiler had something to say."""


class PerformanceWarning(ClaretWarning):
    """Something works, but much more slowly than it could."""


def warn(message: str, category: type[Warning] = ClaretWarning) -> None:
    """Warn at the first line outside Claret, which is the one that the user can change."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "claret":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def check_pickle_version(what: str, version: int, newest: int = 1) -> None:
    if version > newest:
        raise ValueError(f"this {what} was pickled in format {version}, which needs a newer Claret")


def did_you_mean(name: str, known: Iterable[str], *, else_list: bool = False) -> str:
    """The end of a message about an unknown name: the nearest known ones, or with `else_list`, all."""
    import difflib

    names = sorted(set(known) - {name})
    lowered = {other.lower(): other for other in names}
    if near := difflib.get_close_matches(name.lower(), lowered):
        return f". Did you mean {' or '.join(repr(lowered[match]) for match in near)}?"
    return f". It has: {', '.join(names[:20])}{', ...' * (len(names) > 20)}" if names and else_list else ""
