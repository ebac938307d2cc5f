"""What is loaded at the moment, and the record of how it was found."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

from claret._registry.dispatch import SLOTS
from claret.errors import Error, ForkError, NoDeviceError, UnloadedError
from claret.loader._capabilities import Capabilities, of_loader
from claret.loader._default import EXCLUDED, DefaultProvider
from claret.loader._info import list_handles
from claret.loader._library import Driver, FunctionProvider, could_be_pointer, open_library, word_at
from claret.loader._quirks.loading import driver_of_library
from claret.loader._signals import preserved_signals
from claret.loader._table import FunctionTable

_FIRST_PAGE_END = 4096

_lock = threading.RLock()
_session: Session | None = None
_has_loaded = False
_forked = False


class Session:
    """A provider and its platforms, from one `load` to the next `unload`."""

    def __init__(self, provider: FunctionProvider) -> None:
        self.provider = provider
        trace = os.environ.get("CLARET_TRACE", "").strip().lower() not in ("", "0", "false", "no", "off")
        self.loader = FunctionTable(provider, 0, trace=trace)
        self.tables: list[FunctionTable] = []
        self.problems: list[str] = []
        # The layers above keep here what must go with the session.
        self.cache: dict[object, Any] = {}
        for platform in list_handles(self.loader.unchecked("clGetPlatformIDs"), "clGetPlatformIDs"):
            try:
                self.tables.append(FunctionTable(provider, platform, trace=trace))
            except Error as error:
                self.problems.append(f"A platform does not answer: {error}")

    @cached_property
    def capabilities(self) -> Capabilities:
        return of_loader(self.loader)

    def owner(self, handle: int) -> FunctionTable:
        """The table for a handle of any kind. An ICD's objects all begin with its dispatch table."""
        # Apple's handles, and those of some providers, are numbers that cannot be looked into.
        opaque = [table for table in self.tables if not table.is_icd]
        for table in self.tables:
            if handle == table.platform or handle in (
                table.devices if table in opaque else table.listed_devices
            ):
                return table
        if len(self.tables) == 1 and (opaque or not isinstance(self.provider, DefaultProvider | Driver)):
            if handle >= _FIRST_PAGE_END or handle in self.tables[0].devices:
                return self.tables[0]
        elif could_be_pointer(handle):
            if table_found := self._icd_of(word_at(handle)) or next(iter(opaque), None):
                return table_found
            raise ValueError(f"{handle:#x} is no live object of a platform that Claret has loaded.")
        raise ValueError(f"{handle:#x} is not the address of an OpenCL object.")

    def _icd_of(self, dispatch: int) -> FunctionTable | None:
        if dispatch in self._by_dispatch or not could_be_pointer(dispatch):
            return self._by_dispatch.get(dispatch)
        # A driver may keep several copies of its table.
        slot = SLOTS["clGetDeviceInfo"]
        function = word_at(dispatch, slot)
        alike = (table for known, table in self._by_dispatch.items() if word_at(known, slot) == function)
        return next(alike, None) if function else None

    @cached_property
    def _by_dispatch(self) -> dict[int, FunctionTable]:
        tables = {word_at(table.platform): table for table in reversed(self.tables) if table.is_icd}
        return {dispatch: table for dispatch, table in tables.items() if could_be_pointer(dispatch)}

    def record(self) -> list[str]:
        """Where drivers were looked for, and why each candidate gave nothing."""
        if not isinstance(self.provider, DefaultProvider):
            return [f"Only {self.provider!r} is loaded.", *self.problems, *self._likely_causes()]
        lines = [f"Searched {place}" for place in self.provider.places]
        if not self.provider.loader:
            lines.append("The system has no ICD loader; drivers are opened directly.")
        for candidate, _, problem in self.provider.attempts:
            if problem:
                name = f"{candidate.library} ({candidate.origin})" if candidate.library else candidate.origin
                lines.append(f"Rejected {name}: {problem}")
        return lines + self.problems + self._likely_causes()

    def _likely_causes(self) -> list[str]:
        from claret.loader._checks import check_driver

        idle = [table.driver for table in self.tables if not table.listed_devices]
        if isinstance(self.provider, DefaultProvider):
            rejected = (one for one in self.provider.attempts if one.problem not in ("", EXCLUDED))
            idle += [driver_of_library(attempt.candidate.library) for attempt in rejected]
        findings = dict.fromkeys(finding for driver in idle for finding in check_driver(driver))
        return [f"Likely cause: {finding.problem} {finding.cure}" for finding in findings]

    def close(self, reason: Callable[[], Error]) -> None:
        for table in (self.loader, *self.tables):
            table.close(reason)
        self.cache.clear()


def _unloaded_error() -> Error:
    return UnloadedError(
        "This object belongs to an OpenCL library that claret.loader.unload() has unloaded.",
        advice="Get the device again, and make the object anew.",
    )


def _fork_error() -> Error:
    return ForkError(
        "OpenCL cannot be used in this process: it was forked from one that had already loaded the drivers, "
        "and they do not survive a fork.",
        advice='Start processes by spawn: multiprocessing.get_context("spawn"), which ProcessPoolExecutor '
        "takes as mp_context. Or fork before the first use of OpenCL.",
    )


def _after_fork() -> None:
    global _forked, _lock
    _forked = True
    _lock = threading.RLock()  # The thread that may have held it is gone.
    if _session:
        _session.close(_fork_error)


def _provider_for(source: str | os.PathLike[str] | FunctionProvider | None) -> FunctionProvider:
    named_by = ""
    if source is None:
        source, named_by = os.environ.get("CLARET_LIBRARY"), ", which CLARET_LIBRARY names"
        if not source:
            return DefaultProvider()
    if isinstance(source, FunctionProvider):
        return source
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            "load() takes a library's name or path, or an object with the methods address(name) and "
            f"platform_address(platform, name), not {source!r}."
        )
    path = os.path.expanduser(os.fsdecode(source))
    if not path:
        raise ValueError("The library's name is empty. Call load() with no argument for the default.")
    try:
        # The system does not look for a bare name in the current folder, but people do.
        return open_library(os.path.abspath(path) if os.path.isfile(path) else path)
    except (OSError, Error) as error:
        raise NoDeviceError(f"Cannot load {path}{named_by}: {error}") from None


def load(source: str | os.PathLike[str] | FunctionProvider | None = None, /) -> None:
    """Load OpenCL. The first use does this by itself.

    Args:
        source: The name or path of a library (an ICD loader, an interposer, or one vendor's driver), or a
            `FunctionProvider`. By default it is `CLARET_LIBRARY`, or else every driver that can be found.

    Raises:
        Error: OpenCL is loaded already.
        NoDeviceError: The named library cannot be used.
    """
    global _session, _has_loaded
    with _lock:
        if _forked:
            raise _fork_error()
        if _session:
            raise Error("OpenCL is already loaded.", advice="Call claret.loader.unload() first.")
        with preserved_signals():
            provider = _provider_for(source)
            if not _has_loaded and hasattr(os, "register_at_fork"):
                os.register_at_fork(after_in_child=_after_fork)
            _has_loaded = True
            _session = Session(provider)


def unload() -> None:
    """Let go of OpenCL, so that `load` can be called again. Does nothing if nothing is loaded.

    Objects made so far raise `UnloadedError` from now on. The libraries stay in memory.
    """
    global _session
    with _lock:
        closing, _session = _session, None
    if closing and not _forked:
        closing.close(_unloaded_error)


def is_loaded() -> bool:
    """Whether OpenCL is loaded."""
    return _session is not None


def session() -> Session:
    """The current session, which is loaded if need be."""
    if (current := _session) and not _forked:
        return current
    with _lock:
        if _forked or not _session:
            load()
        assert _session
        return _session


def function_provider() -> FunctionProvider:
    """The provider in use, after loading the default if need be. A provider of your own can wrap it."""
    return session().provider


def icd() -> Capabilities:
    """The loader's own table: what the loaded library has, whatever its platforms make of it."""
    return session().capabilities
