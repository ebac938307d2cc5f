"""What a program is made from, and how source becomes a program of the driver's, by way of the cache."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from claret import errors
from claret._native.core import Handle
from claret.programs.builds import _cache, _container
from claret.programs.compiler._compiler import Compiler
from claret.programs.compiler._discovery import Description, describe
from claret.programs.source._kernel_names import rename_kernels
from claret.programs.source._sources import Unit, with_header
from claret.runtime.commands._context import Context

_MAX_LEARNED_HEADERS = 64
_SMALL_SOURCE = 32 << 10
_FEW_KERNELS = 12


class Built(NamedTuple):
    """A program that is ready to give kernels."""

    handle: Handle
    log: str
    options: tuple[str, ...]
    description: Description
    binary: bytes | None = None
    """The driver's, if it has been fetched."""


def digest(*parts: object) -> str:
    """A hash of strings, bytes, numbers and containers of them that is the same in every process."""
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()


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
                {name: _container.encode_dtype(dtype) for name, dtype in unit.settings.types.items()},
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
        return digest(_cache.VERSION, self.fingerprint(compiler))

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
        size = sum(map(len, self.texts))
        is_small = size <= _SMALL_SOURCE and len(built.description.kernels) <= _FEW_KERNELS
        return not switch or is_small or built.binary is not None or os.environ.get(switch) == "0"

    def _compile(self, compiler: Compiler, index: int, *, link: bool) -> tuple[Handle, str]:
        for attempt in range(_MAX_LEARNED_HEADERS + 1):
            unit = self.units[index]
            try:
                return _compile_renamed(compiler, unit, link)
            except errors.BuildError as rejection:
                larger = _with_missing_header(unit, rejection.log)
                if larger is None or attempt == _MAX_LEARNED_HEADERS:
                    raise explain(rejection, compiler, unit.name, [unit]) from None
                self.units = (*self.units[:index], larger, *self.units[index + 1 :])
        raise AssertionError("the last attempt returns or raises")


def _compile_renamed(compiler: Compiler, unit: Unit, link: bool) -> tuple[Handle, str]:
    renamed = unit.rewritten(rename_kernels)
    try:
        return compiler.compile(renamed, link=link)
    except errors.BuildError:
        # The new name is wrong for a kernel that another kernel calls.
        if renamed.files != unit.files:
            with suppress(errors.BuildError):
                return compiler.compile(unit, link=link)
        raise


def _with_missing_header(unit: Unit, log: str) -> Unit | None:
    """A macro may name a header in a way that only the compiler can work out. Its error tells us."""
    from claret.programs.messages._failure import missing_headers

    candidates = (with_header(unit, label, name) for label, name in missing_headers(log))
    return None if unit.complete else next(filter(None, candidates), None)


def loaded(compiler: Compiler, contents: _container.Contents) -> Built:
    handle = compiler.load(contents.binary, contents.options)
    return Built(handle, contents.log, contents.options, contents.description, contents.binary)
