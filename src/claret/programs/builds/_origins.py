"""What a program is made from, and how source becomes a program of the driver's, by way of the cache."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from claret import errors
from claret._native.core import Handle
from claret.programs.builds import _container
from claret.programs.compiler import _cache
from claret.programs.compiler._cache import digest
from claret.programs.compiler._compiler import Compiler
from claret.programs.compiler._discovery import Description, describe
from claret.programs.source._joining import has_angle_includes
from claret.programs.source._kernel_names import rename_kernels
from claret.programs.source._outline import outline
from claret.programs.source._sources import Unit, is_computed, with_header
from claret.programs.types._encoding import encode_dtype
from claret.runtime.commands._context import Context

_MAX_LEARNED_HEADERS = 64


class Built(NamedTuple):
    """A program that is ready to give kernels."""

    handle: Handle
    log: str
    options: tuple[str, ...]
    description: Description
    binary: bytes | None = None
    """The driver's, if it has been fetched."""


def packed(compiler: Compiler, built: Built, key: str = "", *, with_binary: bool = True) -> bytes:
    """The program in our binary format."""
    device = compiler.device
    binary = (built.binary or compiler.binary(built.handle)) if with_binary else b""
    if with_binary and not binary:
        raise errors.UnsupportedError("the driver gives no binary for this program", device=device.name)
    names = device.platform.name, device.name
    contents = _container.Contents(*names, built.options, built.log, built.description, binary)
    return _container.pack(contents, key)


def explain(
    rejection: errors.BuildError,
    compiler: Compiler,
    name: str,
    units: Sequence[Unit],
    options: Sequence[str] = (),
) -> errors.BuildError:
    """The compiler's rejection as the user is to see it. The code for that is loaded only on failure."""
    from claret.programs.messages._failure import explained

    return explained(rejection, compiler.device, name, units, options)


class Origin:
    """The part of a program that belongs to no device."""

    name: str
    units: tuple[Unit, ...] = ()
    home: Context | None = None
    """The only context that it works in, if there is one."""

    def contents(self) -> object:
        """All that decides what it builds into, for `digest`."""
        raise NotImplementedError

    def build(self, compiler: Compiler) -> Built:
        raise NotImplementedError

    def remember(self, compiler: Compiler, built: Built) -> None:
        """Keep `built` for other processes, if this kind of program is cached."""

    def mentions(self, name: str) -> bool:
        """Whether its source has a function of that name."""
        pattern = rf"\b{re.escape(name)}\s*\("
        return any(re.search(pattern, text) for text in self.texts)

    @property
    def texts(self) -> list[str]:
        return [file.text for unit in self.units for file in unit.files]

    def fingerprint(self, compiler: Compiler) -> str:
        """Names its tuning files, so nothing that goes into it may change from one release to the next."""
        return digest(1, self.contents(), compiler.identity(), compiler.quirks.prefix)


class SourceOrigin(Origin):
    """One unit that is built, or, with `link_options`, several that are compiled apart and linked."""

    def __init__(self, units: Sequence[Unit], link_options: tuple[str, ...] | None = None) -> None:
        self.units = tuple(units)
        self.link_options = link_options
        self.name = ", ".join(unit.name for unit in units)

    def contents(self) -> object:
        # Folders are left out: a project that is moved or copied still finds its binaries.
        return self.link_options, [
            (
                unit.roots,
                unit.settings.options,
                {name: encode_dtype(dtype) for name, dtype in unit.settings.types.items()},
                [(file.label, file.text, file.includes) for file in unit.files],
            )
            for unit in self.units
        ]

    def build(self, compiler: Compiler) -> Built:
        stored = self._stored(compiler)
        if stored is not None and stored.binary:
            with suppress(errors.Error):
                return loaded(compiler, stored)
        link = self.link_options is None
        compiled = [self._compile(compiler, index, link=link) for index in range(len(self.units))]
        handle, log = compiled[0]
        options = self.units[0].settings.options if self.link_options is None else self.link_options
        try:
            if self.link_options is not None:
                handle = compiler.link([part for part, _ in compiled], options)
                log = "\n".join(filter(None, [*(log for _, log in compiled), compiler.log(handle)]))
            description = stored.description if stored else describe(compiler, handle, self.units)
        except errors.BuildError as rejection:
            raise explain(rejection, compiler, self.name, self.units, options) from None
        built = Built(handle, stored.log if stored else log, options, description)
        self.remember(compiler, built)
        return built

    def _cache_key(self, compiler: Compiler) -> str:
        typed = [unit.settings.typed_defines for unit in self.units]
        return digest(_cache.VERSION, self.fingerprint(compiler), typed)

    def _is_cacheable(self) -> bool:
        return all(unit.complete for unit in self.units) and _cache.size_limit() > 0

    def _stored(self, compiler: Compiler) -> _container.Contents | None:
        key = self._cache_key(compiler)
        if self._is_cacheable() and (data := _cache.load(key)):
            with suppress(ValueError):
                return _container.unpack(data, key)
        return None

    def remember(self, compiler: Compiler, built: Built) -> None:
        if self._is_cacheable() and built.description.final:
            key, with_binary = self._cache_key(compiler), self._is_binary_worthwhile(compiler, built)
            with suppress(errors.Error):
                _cache.store(key, packed(compiler, built, key, with_binary=with_binary))

    def _is_binary_worthwhile(self, compiler: Compiler, built: Built) -> bool:
        """If not, only the signatures are kept, and the driver's own cache spares the compilation."""
        switch = compiler.quirks.own_cache_switch
        if not switch or built.binary is not None or os.environ.get(switch) == "0":
            return True
        # A temporary folder among the options makes the driver miss its own cache.
        files = (file for unit in self.units for file in unit.files)
        return any(any(map(is_computed, outline(f.text).directives)) for f in files if has_angle_includes(f))

    def _compile(self, compiler: Compiler, index: int, *, link: bool) -> tuple[Handle, str]:
        for attempt in range(_MAX_LEARNED_HEADERS + 1):
            unit = self.units[index]
            try:
                return _compile_first(compiler, unit, link)
            except errors.BuildError as rejection:
                larger = _with_missing_header(unit, rejection.log)
                if larger is None or attempt == _MAX_LEARNED_HEADERS:
                    raise explain(rejection, compiler, unit.name, [unit]) from None
                self.units = (*self.units[:index], larger, *self.units[index + 1 :])
        raise AssertionError("the last attempt returns or raises")


def _compile_first(compiler: Compiler, unit: Unit, link: bool) -> tuple[Handle, str]:
    """Compile the first spelling of the unit that the compiler takes. It is nearly always the only one."""
    rejections = []
    tried: list[Unit] = []
    for spelling in _spellings(unit):
        if all(spelling.files != other.files for other in tried):
            tried.append(spelling)
            try:
                return compiler.compile(spelling, link=link)
            except errors.BuildError as rejection:
                rejections.append(rejection)
    raise min(rejections, key=lambda rejection: rejection.log.count("error"))


def _spellings(unit: Unit) -> Iterator[Unit]:
    macros = unit.macros()
    # A number with a type cannot be pasted to a name, and can make a call such as `min(i, N)` ambiguous.
    for defined in (unit.with_typed_defines(), unit):
        yield defined.rewritten(lambda text: rename_kernels(text, macros))
        yield defined.rewritten(rename_kernels)  # The macro may not be in force at the kernel.
        yield defined  # The new name is wrong for a kernel that another kernel calls.


def _with_missing_header(unit: Unit, log: str) -> Unit | None:
    """A macro may name a header in a way that only the compiler can work out. Its error tells us."""
    from claret.programs.messages._failure import missing_headers

    candidates = (with_header(unit, label, name) for label, name in missing_headers(log))
    return None if unit.complete else next(filter(None, candidates), None)


def loaded(compiler: Compiler, contents: _container.Contents) -> Built:
    handle = compiler.load(contents.binary, contents.options)
    return Built(handle, contents.log, contents.options, contents.description, contents.binary)
