"""What a program is made from, and how each kind becomes a program of the driver's."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from claret import errors
from claret._registry import constants as c
from claret.programs import _cache, _container
from claret.programs._compiler import ARGUMENT_INFO, Compiler
from claret.programs._discovery import Description, describe
from claret.programs._kernel_names import rename_kernels
from claret.programs._sources import Unit, with_header

if TYPE_CHECKING:
    from claret._native.core import Handle
    from claret.runtime._context import Context

_MAX_LEARNED_HEADERS = 64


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


def packed(compiler: Compiler, built: Built) -> bytes:
    """The program in our binary format."""
    device, binary = compiler.device, built.binary or compiler.binary(built.handle)
    if not binary:
        raise errors.UnsupportedError("the driver gives no binary for this program", device=device.name)
    return _container.pack(
        _container.Contents(
            device.platform.name, device.name, built.options, built.log, built.description, binary
        )
    )


def _explained(
    rejection: errors.BuildError,
    compiler: Compiler,
    name: str,
    units: Sequence[Unit],
    options: Sequence[str] = (),
) -> errors.BuildError:
    from claret.programs._failure import explained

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

    def fingerprint(self, compiler: Compiler) -> str:
        return digest(_container.VERSION, self.contents(), compiler.identity(), compiler.quirks.prefix)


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
        if cached := self._cached(compiler):
            return cached
        link = self.link_options is None
        compiled = [self._compile(compiler, index, link=link) for index in range(len(self.units))]
        handle, log = compiled[0]
        options = self.units[0].settings.options if self.link_options is None else self.link_options
        try:
            if self.link_options is not None:
                handle = compiler.link([part for part, _ in compiled], options)
                log = "\n".join(filter(None, [*(log for _, log in compiled), compiler.log(handle)]))
            built = Built(handle, log, options, describe(compiler, handle, self.units))
        except errors.BuildError as rejection:
            raise _explained(rejection, compiler, self.name, self.units, options) from None
        self.remember(compiler, built)
        return built

    def _is_cacheable(self) -> bool:
        return all(unit.complete for unit in self.units) and _cache.size_limit() > 0

    def _cached(self, compiler: Compiler) -> Built | None:
        data = _cache.load(self.fingerprint(compiler)) if self._is_cacheable() else None
        if data is not None:
            with suppress(ValueError, errors.Error):
                return _loaded(compiler, _container.unpack(data))
        return None

    def remember(self, compiler: Compiler, built: Built) -> None:
        if self._is_cacheable() and built.description.final:
            with suppress(errors.Error):
                _cache.store(self.fingerprint(compiler), packed(compiler, built))

    def _compile(self, compiler: Compiler, index: int, *, link: bool) -> tuple[Handle, str]:
        for attempt in range(_MAX_LEARNED_HEADERS + 1):
            unit = self.units[index]
            try:
                return _compile_renamed(compiler, unit, link)
            except errors.BuildError as rejection:
                larger = _with_missing_header(unit, rejection.log)
                if larger is None or attempt == _MAX_LEARNED_HEADERS:
                    raise _explained(rejection, compiler, unit.name, [unit]) from None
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
    from claret.programs._failure import missing_headers

    candidates = (with_header(unit, label, name) for label, name in missing_headers(log))
    return None if unit.complete else next(filter(None, candidates), None)


def _loaded(compiler: Compiler, contents: _container.Contents) -> Built:
    handle = compiler.load(contents.binary, contents.options)
    return Built(handle, contents.log, contents.options, contents.description, contents.binary)


class BinaryOrigin(Origin):
    """Our binary format, or a driver's own."""

    name = "the binary"

    def __init__(self, data: bytes, options: tuple[str, ...]) -> None:
        if not data:
            raise ValueError("the binary is empty")
        self.data = data
        self.options = options
        ours = data.startswith(_container.MAGIC[:4]) or _container.MAGIC[1:7] in data[:8]
        self.ours = _container.unpack(data) if ours else None

    def contents(self) -> object:
        return self.data, self.options

    def build(self, compiler: Compiler) -> Built:
        device = compiler.device
        # A driver that is handed another's binary may crash.
        if self.ours and self.ours.platform != device.platform.name:
            raise errors.BuildError(
                f"the binary was built for {self.ours.device!r} on {self.ours.platform!r}, "
                f"and cannot run on {device.name!r} on {device.platform.name!r}",
                log="",
                code=c.CL_INVALID_BINARY,
                device=device.name,
                advice="Choose that device, with `with device:` or queue=, or build from source.",
            )
        try:
            if self.ours:
                return _loaded(compiler, self.ours._replace(options=self.ours.options + self.options))
            handle = compiler.load(self.data, self.options)
        except errors.BuildError as rejection:
            error = _explained(rejection, compiler, self.name, (), self.options)
            error.advice = "A binary fits only the device and driver that made it. Build from source again."
            raise error from None
        return Built(handle, compiler.log(handle), self.options, describe(compiler, handle), self.data)


class ILOrigin(Origin):
    """A SPIR-V module, with the bytes of its specialisation constants."""

    name = "the SPIR-V module"

    def __init__(self, data: bytes, constants: dict[int, bytes], options: tuple[str, ...]) -> None:
        self.data = data
        self.constants = constants
        self.options = options

    def contents(self) -> object:
        return self.data, self.constants, self.options

    def build(self, compiler: Compiler) -> Built:
        device = compiler.device
        if not (device.il_version or device.il_version_khr):
            raise errors.UnsupportedError(f"{device.name} does not take SPIR-V", device=device.name)
        function = (
            "clCreateProgramWithIL" if device.platform.version >= (2, 1) else "clCreateProgramWithILKHR"
        )
        handle = compiler.create(function, self.data, len(self.data))
        for identifier, value in self.constants.items():
            compiler.context._call(
                "clSetProgramSpecializationConstant", handle, identifier, len(value), value
            )
        try:
            compiler.build(handle, [*self.options, ARGUMENT_INFO])
        except errors.BuildError as rejection:
            raise _explained(rejection, compiler, self.name, (), self.options) from None
        return Built(handle, compiler.log(handle), self.options, describe(compiler, handle))


class BuiltInOrigin(Origin):
    """Kernels that a device has in hardware or firmware."""

    def __init__(self, kernels: tuple[str, ...]) -> None:
        self.kernels = kernels
        self.name = f"the built-in kernels {', '.join(kernels)}"

    def contents(self) -> object:
        return self.kernels

    def build(self, compiler: Compiler) -> Built:
        device = compiler.device
        offered = device.built_in_kernels or ()
        if absent := [name for name in self.kernels if name not in offered]:
            raise errors.UnsupportedError(
                f"{device.name} has no built-in kernel {absent[0]!r}; it has {', '.join(offered) or 'none'}",
                device=device.name,
            )
        names = ";".join(self.kernels).encode()
        handle = compiler.create("clCreateProgramWithBuiltInKernels", 1, compiler.devices, names)
        if not compiler.is_built(handle):
            compiler.build(handle, [])
        return Built(handle, "", (), describe(compiler, handle))


class ForeignOrigin(Origin):
    """A program that another library has made."""

    name = "the program of another library"

    def __init__(self, context: Context, handle: Handle) -> None:
        self.home = context
        self.handle = handle

    def contents(self) -> object:
        return self.handle.address

    def fingerprint(self, compiler: Compiler) -> str:
        return digest(compiler.binary(self.handle), compiler.identity())

    def build(self, compiler: Compiler) -> Built:
        assert self.home is not None
        if compiler.context.int_ptr != self.home.int_ptr:
            raise ValueError("a program from another library works only in the context that it was made in")
        if not compiler.is_built(self.handle):
            try:
                compiler.build(self.handle, [ARGUMENT_INFO])
            except errors.BuildError as rejection:
                raise _explained(rejection, compiler, self.name, ()) from None
        return Built(self.handle, compiler.log(self.handle), (), describe(compiler, self.handle))
