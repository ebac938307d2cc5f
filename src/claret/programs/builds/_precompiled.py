"""Programs that come without source: binaries, SPIR-V, built-in kernels and other libraries' handles."""

from __future__ import annotations

from claret import errors
from claret._registry import constants as c
from claret.programs.builds import _container
from claret.programs.builds._origins import Built, Origin, explain, loaded
from claret.programs.compiler._cache import digest
from claret.programs.compiler._compiler import ARGUMENT_INFO, Compiler
from claret.programs.compiler._discovery import describe
from claret.runtime.commands._context import Context, Foreign


class _Precompiled(Origin):
    options: tuple[str, ...] = ()
    advice: str | None = None

    def build(self, compiler: Compiler) -> Built:
        try:
            return self._build(compiler)
        except errors.BuildError as rejection:
            error = explain(rejection, compiler, self.name, (), self.options)
            error.advice = self.advice or error.advice
            raise error from None

    def _build(self, compiler: Compiler) -> Built:
        raise NotImplementedError


class BinaryOrigin(_Precompiled):
    """Our binary format, or a driver's own."""

    name = "the binary"
    advice = (
        "A binary fits only the device and driver that made it. Choose that device, or build from source."
    )

    def __init__(self, data: bytes, options: tuple[str, ...]) -> None:
        if not data:
            raise ValueError("the binary is empty")
        self.data = data
        self.options = options
        ours = data.startswith(_container.MAGIC[:4]) or _container.MAGIC[1:7] in data[:8]
        self.ours = _container.unpack(data) if ours else None

    def contents(self) -> object:
        return self.data, self.options

    def _build(self, compiler: Compiler) -> Built:
        device = compiler.device
        # A driver that is handed another's binary may crash.
        if self.ours and self.ours.platform != device.platform.name:
            reason = f"It was built for {self.ours.device!r} on {self.ours.platform!r}."
            raise errors.BuildError(
                log=reason, code=c.CL_INVALID_BINARY, function="clCreateProgramWithBinary"
            )
        if self.ours:
            return loaded(compiler, self.ours._replace(options=self.ours.options + self.options))
        handle = compiler.load(self.data, self.options)
        return Built(handle, compiler.log(handle), self.options, describe(compiler, handle), self.data)


class ILOrigin(_Precompiled):
    """A SPIR-V module, with the bytes of its specialisation constants."""

    name = "the SPIR-V module"

    def __init__(self, data: bytes, constants: dict[int, bytes], options: tuple[str, ...]) -> None:
        self.data = data
        self.constants = constants
        self.options = options

    def contents(self) -> object:
        return self.data, self.constants, self.options

    def _build(self, compiler: Compiler) -> Built:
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
        compiler.build(handle, [*self.options, ARGUMENT_INFO])
        return Built(handle, compiler.log(handle), self.options, describe(compiler, handle))


class BuiltInOrigin(_Precompiled):
    """Kernels that a device has in hardware or firmware."""

    def __init__(self, kernels: tuple[str, ...]) -> None:
        self.kernels = kernels
        self.name = f"the built-in kernels {', '.join(kernels)}"

    def contents(self) -> object:
        return self.kernels

    def _build(self, compiler: Compiler) -> Built:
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


class ForeignOrigin(_Precompiled):
    """A program that another library has made."""

    name = "the program of another library"

    home: Context

    def __init__(self, int_ptr: int, retain: bool) -> None:
        foreign = Foreign(int_ptr, "clGetProgramInfo", "Build")
        self.home = foreign.context
        self.handle = self.home._own(foreign.take(retain, "Program"), "clReleaseProgram")

    def contents(self) -> object:
        return self.handle.address

    def fingerprint(self, compiler: Compiler) -> str:
        return digest(compiler.binary(self.handle), compiler.identity())

    def _build(self, compiler: Compiler) -> Built:
        if compiler.context.int_ptr != self.home.int_ptr:
            raise ValueError("a program from another library works only in the context that it was made in")
        if not compiler.is_built(self.handle):
            compiler.build(self.handle, [ARGUMENT_INFO])
        return Built(self.handle, compiler.log(self.handle), (), describe(compiler, self.handle))
