"""One device's compiler: every call to the driver that makes or inspects a program."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Sequence
from typing import Any

from claret import errors
from claret._native.core import Handle
from claret._registry import constants as c
from claret.loader._quirks.building import build_quirks
from claret.programs.compiler._long_calls import long_call
from claret.programs.source._joining import staged
from claret.programs.source._kernel_names import with_a_parameter_each
from claret.programs.source._sources import Unit
from claret.runtime.base._queries import query
from claret.runtime.commands._context import Context
from claret.runtime.devices._device import Device

ARGUMENT_INFO = "-cl-kernel-arg-info"
_REJECTIONS = (
    c.CL_BUILD_PROGRAM_FAILURE,
    c.CL_COMPILE_PROGRAM_FAILURE,
    c.CL_LINK_PROGRAM_FAILURE,
    c.CL_INVALID_BUILD_OPTIONS,
    c.CL_INVALID_COMPILER_OPTIONS,
    c.CL_INVALID_LINKER_OPTIONS,
    c.CL_INVALID_BINARY,
    c.CL_OUT_OF_RESOURCES,  # From Intel's GPU driver, for too much local memory.
)


class Compiler:
    """Builds for one device in one context. A program that is rejected raises `BuildError` with its log."""

    def __init__(self, context: Context, device: Device) -> None:
        self.context = context
        self.device = device
        self.quirks = build_quirks(device.platform._driver)
        self.devices = (ctypes.c_void_p * 1)(device.int_ptr)

    def identity(self) -> list[str]:
        """All about the device and its driver that a binary depends on."""
        device, platform = self.device, self.device.platform
        facts = (
            platform.name,
            device.name,
            device.driver_version,
            platform.version,
            device.version,
            device.address_bits,
            sorted(device.extensions),
            [os.environ.get(variable) for variable in self.quirks.variables],
        )
        return [str(fact) for fact in facts]

    def query(self, function: str, *handles: Handle | int, name: int | str) -> Any:
        return query(self.context._api, function, handles, name)

    def create(self, function: str, *arguments: object, release: str = "clReleaseProgram") -> Handle:
        """Call a `clCreate...` function that takes the context first, and own the result."""
        return self.context._own(self.context._call(function, self.context._handle, *arguments), release)

    def kernel_symbols(self, program: Handle) -> list[str]:
        if self.device.platform.version >= (1, 2):
            if not self.query("clGetProgramInfo", program, name=c.CL_PROGRAM_NUM_KERNELS):
                return []
            return re.findall(
                r"[^;\s\0]+", self.query("clGetProgramInfo", program, name=c.CL_PROGRAM_KERNEL_NAMES)
            )
        count = ctypes.c_uint32()
        self.context._call("clCreateKernelsInProgram", program, 0, None, ctypes.byref(count))
        pointers = (ctypes.c_void_p * count.value)()
        self.context._call("clCreateKernelsInProgram", program, count.value, pointers, None)
        kernels = [self.context._own(pointer, "clReleaseKernel") for pointer in pointers if pointer]
        return [self.query("clGetKernelInfo", kernel, name=c.CL_KERNEL_FUNCTION_NAME) for kernel in kernels]

    def create_kernel(self, program: Handle, symbol: str) -> Handle:
        try:
            kernel = self.context._call("clCreateKernel", program, symbol.encode())
        except errors.InvalidKernelNameError as error:
            # The driver listed this name itself. Oclgrind looks for undefined functions only now.
            log = f"The kernel {symbol} cannot be linked."
            raise self._rejection(c.CL_INVALID_KERNEL_NAME, "clCreateKernel", log) from error
        return self.context._own(kernel, "clReleaseKernel")

    def compile(self, unit: Unit, *, suffix: str = "", link: bool = True) -> tuple[Handle, str]:
        """Build the unit, or only compile it. Returns the program and its log."""
        symptom = self.quirks.parameterless_kernel_error
        # Without argument information, the signatures come from a second build, of the prototypes.
        informed = not (symptom and unit.rewritten(with_a_parameter_each).files != unit.files)
        try:
            return self._compile(unit, suffix, link, informed)
        except errors.BuildError as rejection:
            if not (informed and symptom and symptom in rejection.log):
                raise
        return self._compile(unit, suffix, link, False)  # A macro wrote that kernel.

    def _compile(self, unit: Unit, suffix: str, link: bool, informed: bool) -> tuple[Handle, str]:
        prefix = self.quirks.prefix + (
            "" if link else self.quirks.part_prefix.replace("UNIQUE", os.urandom(8).hex())
        )
        if self.quirks.silence_is_lasting and "-w" in unit.settings.options:
            prefix += '#pragma clang diagnostic ignored "-Weverything"\n'
        with staged(unit, prefix, suffix) as stage:
            options = [*unit.settings.options, *[ARGUMENT_INFO] * informed]
            for folder in stage.folders:
                if " " not in folder or self.quirks.quotes_in_options:
                    options += ["-I", f'"{folder}"' if " " in folder else folder]
            program = self.create("clCreateProgramWithSource", 1, (ctypes.c_char_p * 1)(stage.source), None)
            try:
                if link:
                    self.build(program, options)
                else:
                    self._run("clCompileProgram", program, options, 0, None, None)
            except errors.BuildError as rejection:
                rejection.log = stage.relabel(rejection.log)
                raise
            return program, stage.relabel(self.log(program))

    def build(self, program: Handle, options: Sequence[str]) -> Handle:
        self._run("clBuildProgram", program, options)
        return program

    def is_built(self, program: Handle) -> bool:
        handles = program, self.device.int_ptr
        status = self.query("clGetProgramBuildInfo", *handles, name=c.CL_PROGRAM_BUILD_STATUS)
        return bool(status == c.CL_BUILD_SUCCESS)

    def load(self, binary: bytes, options: Sequence[str]) -> Handle:
        """Build a program from the driver's own binary."""
        if not binary.startswith(self.quirks.binaries_start_with):
            raise self._rejection(c.CL_INVALID_BINARY, "clCreateProgramWithBinary", "")
        sizes, binaries = (ctypes.c_size_t * 1)(len(binary)), (ctypes.c_char_p * 1)(binary)
        try:
            program = self.create("clCreateProgramWithBinary", 1, self.devices, sizes, binaries, None)
        except errors.Error as error:
            if error.code not in (c.CL_INVALID_BINARY, c.CL_INVALID_VALUE):
                raise
            raise self._rejection(error.code, "clCreateProgramWithBinary", "") from None
        return self.build(program, [*options, ARGUMENT_INFO])

    def link(self, parts: Sequence[Handle], options: Sequence[str]) -> Handle:
        """Link compiled parts. A link that fails may still give a program, which holds the log."""
        flags = [*options, *([ARGUMENT_INFO] if self.quirks.argument_info_at_link else [])]
        inputs = (ctypes.c_void_p * len(parts))(*(part.address for part in parts))
        status = ctypes.c_int32()
        link = self.context._api.unchecked("clLinkProgram")
        target = self.context._handle, 1, self.devices
        address = long_call(
            link, *target, _joined(flags), len(parts), inputs, None, None, ctypes.byref(status), keep=parts
        )
        program = self.context._own(address, "clReleaseProgram") if address else None
        if program is not None and status.value == c.CL_SUCCESS:
            return program
        if status.value in _REJECTIONS:
            raise self._rejection(status.value, "clLinkProgram", self.log(program) if program else "")
        raise errors._from_code(status.value, "clLinkProgram", device=self.device.name)

    def _run(self, function: str, program: Handle, options: Sequence[str], *headers: object) -> None:
        if self.quirks.silence_is_lasting:
            options = [option for option in options if option != "-w"]
        if self.device.platform.version < (1, 2):
            options = [option for option in options if option != ARGUMENT_INFO]
        try:
            long_call(
                self.context._call, function, program, 1, self.devices, _joined(options), *headers, None, None
            )
        except errors.Error as error:
            if error.code not in _REJECTIONS:
                raise
            raise self._rejection(error.code, function, self.log(program)) from None

    def _rejection(self, code: int, function: str, log: str) -> errors.BuildError:
        return errors.BuildError(log, log=log, code=code, function=function, device=self.device.name)

    def log(self, program: Handle) -> str:
        """The build log, all of it: drivers put NULs in the middle, and bytes that are not UTF-8."""
        ask = self.context._api.clGetProgramBuildInfo
        size = ctypes.c_size_t()
        try:
            ask(program, self.device.int_ptr, c.CL_PROGRAM_BUILD_LOG, 0, None, ctypes.byref(size))
            text = ctypes.create_string_buffer(size.value + 1)
            ask(program, self.device.int_ptr, c.CL_PROGRAM_BUILD_LOG, size.value + 1, text, None)
        except errors.Error:  # The failure that is being reported matters more.
            return ""
        return text.raw.replace(b"\0", b"").decode("utf-8", "replace").strip()

    def binary(self, program: Handle) -> bytes:
        """The driver's binary for this device; empty if it has none."""
        # PoCL only generates its machine code now.
        binaries: tuple[bytes, ...] = long_call(
            query, self.context._api, "clGetProgramInfo", (program,), c.CL_PROGRAM_BINARIES
        )
        if len(binaries) <= 1:
            return b"".join(binaries)
        devices = self.query("clGetProgramInfo", program, name=c.CL_PROGRAM_DEVICES)
        return binaries[int(devices.index(self.device.int_ptr))]

    def output_of(self, unit: Unit, suffix: str, kernel_name: str, nbytes: int) -> bytes:
        """What a kernel in `suffix` reports about the unit."""
        program, _ = self.compile(unit, suffix=suffix)
        return long_call(self._run_once, program, kernel_name, nbytes)

    def _run_once(self, program: Handle, kernel_name: str, nbytes: int) -> bytes:
        """What one work-item of a kernel writes to its only argument, a buffer of zeros.

        It has a queue of its own, so that it neither waits for the user's work nor shows in a profile.
        """
        call = self.context._call
        memory = ctypes.create_string_buffer(nbytes)
        flags = c.CL_MEM_READ_WRITE | c.CL_MEM_COPY_HOST_PTR
        buffer = self.create("clCreateBuffer", flags, nbytes, memory, release="clReleaseMemObject")
        queue = self.create("clCreateCommandQueue", self.device.int_ptr, 0, release="clReleaseCommandQueue")
        kernel = self.create_kernel(program, kernel_name)
        argument, one = ctypes.c_void_p(buffer.address), (ctypes.c_size_t * 1)(1)
        call("clSetKernelArg", kernel, 0, ctypes.sizeof(argument), ctypes.byref(argument))
        call("clEnqueueNDRangeKernel", queue, kernel, 1, None, one, one, 0, None, None)
        call("clEnqueueReadBuffer", queue, buffer, c.CL_TRUE, 0, nbytes, memory, 0, None, None)
        return memory.raw


def _joined(options: Sequence[str]) -> bytes:
    return os.fsencode(" ".join(options))
