"""One program on one device of one context: built at most once, by whichever thread needs it first."""

from __future__ import annotations

import copy
import re
import threading
import weakref
from contextlib import suppress

from claret import errors
from claret.errors._base import did_you_mean, warn
from claret.programs.builds._origins import Built, Origin
from claret.programs.compiler._compiler import Compiler
from claret.programs.compiler._discovery import resolve
from claret.programs.source._outline import outline
from claret.programs.types._builtin_types import builtin_type
from claret.programs.types._signature import CType
from claret.runtime.commands._context import Context
from claret.runtime.commands._profile import span
from claret.runtime.devices._device import Device

_POLL_SECONDS = 0.05


class Executable:
    """The state behind a `Build`. It does not keep its context alive, so a program may cache it."""

    def __init__(self, origin: Origin, context: Context, device: Device) -> None:
        self.origin = origin
        self.device_name = device.name
        self.built: Built | None = None
        self.error: errors.BuildError | None = None
        self.failed = False
        self.closed = False
        self._context = weakref.ref(context)
        self._position = context.devices.index(device)
        self._api = context._api
        self._lock = threading.RLock()
        self._warned = False
        context._adopt(self)

    def _close(self) -> None:
        self.closed = True
        self.built = None

    def compiler(self) -> Compiler:
        context = self._context()
        if context is None or self.closed:
            raise errors.ReleasedError("this build, or its context, has been released")
        return Compiler(context, context.devices[self._position])

    def result(self) -> Built:
        """Build if nobody has, or wait for whoever is. The compiler's warnings are issued once."""
        built = self.built or self.run()
        if not self._warned:
            self._warned = True
            self._warn(built.log)
        return built

    def run(self) -> Built:
        # In slices, because a plain wait for a lock ignores Ctrl-C on Windows, and a fork may orphan it.
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            if closed := self._api.closed_error():
                raise closed
        try:
            compiler = self.compiler()
            if self.error is not None:
                raise copy.copy(self.error)
            built = self.built
            if built is None:
                try:
                    with span("build", self.origin.name):
                        built = self.origin.build(compiler)
                except Exception as error:
                    self.failed = True
                    if not isinstance(error, errors.BuildError):
                        raise
                    # Only a compile error is remembered. Its copy has no frames that hold the context.
                    self.error = copy.copy(error)
                    raise copy.copy(error) from None
                self.built = None if self.closed else built
            return built
        finally:
            self._lock.release()

    def start(self) -> None:
        """Build on another thread. Whatever goes wrong there is raised again by the next `run`."""

        def work() -> None:
            with suppress(Exception):
                self.run()

        if self.built is None and self.error is None:
            # No daemon: a driver that is still compiling while the process exits may crash.
            threading.Thread(target=work, name="claret-build", daemon=False).start()

    def _warn(self, log: str) -> None:
        if "warning" not in log or not self.origin.units:
            return
        from claret.programs.messages._diagnostics import parse_log, render

        files = [file for unit in self.origin.units for file in unit.files]
        texts = {file.label: file.text for file in files}
        found = [d for d in parse_log(log) if d.severity == "warning" and d.label in texts]
        # Linked parts may share a label, and then the line cannot be shown.
        unclear = {file.label for file in files if file.text != texts[file.label]}
        files = [file for file in files if file.label not in unclear]
        if found:
            message = f"{self.origin.name} builds for {self.device_name} with warnings"
            warn(f"{message}\n{render(found, files)}", errors.CompilerWarning)

    def find_type(self, name: str) -> CType:
        """The type that the source calls `name`, asking the compiler if no kernel has it as a parameter."""
        built = self.result()
        if builtin := builtin_type(name, self.compiler().device.address_bits):
            return builtin
        types = built.description.types
        spellings = [name, *(f"{tag} {name}" for tag in ("struct", "union", "enum"))]
        with self._lock:
            if name not in types and (found := self._resolve(spellings, types)):
                types[name] = found
                self.origin.remember(self.compiler(), built)
        if name in types:
            return types[name]
        if not self.origin.units:
            raise ValueError(f"{self.origin.name} holds no description of the type {name!r}")
        known = (known for text in self.origin.texts for known in outline(text).type_names)
        raise ValueError(
            f"{self.origin.name} has no type {name!r}{did_you_mean(name, known, else_list=True)}"
        )

    def _resolve(self, spellings: list[str], known: dict[str, CType]) -> CType | None:
        word = spellings[0].split()[-1]
        for unit in self.origin.units:
            code = "".join(outline(file.text).code for file in unit.files)
            tags = re.findall(rf"(?:\b(struct|union|enum)\s+)?\b{word}\b", code)
            # Asking for a spelling that does not exist costs compilations, and some drivers print.
            likely = [s for s in spellings if s.rpartition(" ")[0] in tags] or spellings[: "##" in code]
            for spelling in likely:
                if found := known.get(spelling) or resolve(self.compiler(), unit, [spelling]).get(spelling):
                    return found
        return None if self.origin.units else next((known[s] for s in spellings if s in known), None)
