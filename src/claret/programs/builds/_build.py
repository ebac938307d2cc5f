"""`Build`: a program as it was built for one device."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any, Literal, NoReturn

from claret._native.core import Handle
from claret.errors import BuildError
from claret.errors._base import did_you_mean
from claret.loader._exported import exported
from claret.programs.builds._executable import Executable
from claret.programs.builds._origins import packed
from claret.programs.builds._precompiled import ForeignOrigin
from claret.programs.compiler._discovery import Signature
from claret.programs.source._outline import outline
from claret.programs.types._signature import Parameter
from claret.runtime.commands._context import Context
from claret.runtime.devices._device import Device


class Build:
    """A program built for one device in one context. `Program.build` makes it.

    While a build runs in the background, everything here but `status` and `device` waits for it.
    """

    def __init__(self, executable: Executable, pinned: Context | None = None) -> None:
        self._executable = executable
        # What the user holds keeps the context alive; what the program caches does not.
        self._pinned = pinned

    @property
    def device(self) -> Device:
        """The device that it was built for."""
        return self._executable.compiler().device

    @property
    def context(self) -> Context:
        """The context that it was built in."""
        return self._executable.compiler().context

    @property
    def status(self) -> Literal["in_progress", "success", "error"]:
        """How far the build is. It never waits."""
        executable = self._executable
        executable.compiler()
        return "success" if executable.built else "error" if executable.failed else "in_progress"

    def wait(self) -> None:
        """Wait until the build has ended. Raises `BuildError` if it failed."""
        self._executable.result()

    @property
    def log(self) -> str:
        """What the compiler said, whether or not the build succeeded."""
        try:
            return self._executable.run().log
        except BuildError as error:
            return error.log

    @property
    def binary(self) -> bytes:
        """The built program with its signatures, for `Program.from_binary`."""
        return packed(self._executable.compiler(), self._executable.result())

    @property
    def driver_binary(self) -> bytes:
        """The driver's own binary, for other OpenCL libraries and tools. On NVIDIA it is PTX."""
        built = self._executable.result()
        return built.binary or self._executable.compiler().binary(built.handle)

    @property
    def int_ptr(self) -> int:
        """The `cl_program`, for other OpenCL libraries."""
        return exported(self, self._executable.result().handle.address)

    @classmethod
    def from_int_ptr(cls, int_ptr: int, *, retain: bool = True) -> Build:
        """Another library's `cl_program`, on its context's first device. For its kernels, see `Program`."""
        origin = ForeignOrigin(int_ptr, retain)
        build = cls(Executable(origin, origin.home, origin.home.devices[0]))
        build.wait()
        return build

    def info(self, name: str | int) -> Any:
        """Any `CL_PROGRAM_...` query, such as `"num_kernels"` or `"build_options"`."""
        handle, compiler = self._executable.result().handle, self._executable.compiler()
        try:
            return compiler.query("clGetProgramInfo", handle, name=name)
        except ValueError:
            return compiler.query("clGetProgramBuildInfo", handle, self.device.int_ptr, name=name)

    def release(self) -> None:
        """Let go of the driver's program now. The `Program` builds again if it has to."""
        self._executable._close()
        self._pinned = None

    def __repr__(self) -> str:
        status = "released" if self._executable.closed else self.status
        return f"<Build of {self._executable.origin.name} for {self._executable.device_name}: {status}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Build belongs to one context and cannot be pickled; pickle its Program")

    @cached_property
    def _tuning_key(self) -> str:
        return self._executable.origin.fingerprint(self._executable.compiler())

    @cached_property
    def _needs_uniform_groups(self) -> bool:
        device, origin = self.device, self._executable.origin
        given = [" ".join(unit.settings.options) for unit in origin.units] or [self.info("build_options")]
        asked = all(
            re.search(r"-cl-std=CL([23]|C\+\+)", options, re.I)
            and "-cl-uniform-work-group-size" not in options
            for options in given
        )
        return not (asked and (device.version.major == 2 or device.non_uniform_work_group_support))

    @property
    def _kernel_names(self) -> tuple[str, ...]:
        # Each driver lists them in an order of its own.
        texts = self._executable.origin.texts
        defined = dict.fromkeys(head.name for text in texts for head in outline(text).heads)
        kernels = self._executable.result().description.kernels
        return (*(name for name in defined if name in kernels), *sorted(kernels.keys() - defined.keys()))

    def _signature(self, kernel_name: str) -> Signature:
        kernels = self._executable.result().description.kernels
        if kernel_name not in kernels:
            advice = did_you_mean(kernel_name, kernels, else_list=True) or ". It has none."
            raise AttributeError(f"{self._executable.origin.name} has no kernel {kernel_name!r}{advice}")
        return kernels[kernel_name]

    def _parameters(self, kernel_name: str) -> tuple[Parameter, ...]:
        return self._signature(kernel_name).parameters

    def _create_kernel(self, kernel_name: str) -> Handle:
        symbol = self._signature(kernel_name).symbol
        return self._executable.compiler().create_kernel(self._executable.result().handle, symbol)

    def _type_hint(self, parameter: Parameter) -> str:
        """A sentence on the macro that nobody defined, if the parameter's type depends on one."""
        from claret.programs.messages._hints import Conditions, undefined_macro_advice

        units = self._executable.origin.units
        macros = [macro for unit in units for macro in Conditions(unit).behind_parameter(parameter)]
        return undefined_macro_advice(f"The type of {parameter.name}", macros)

    def _image_functions(self, kernel_name: str, parameter: str, verb: str) -> set[str]:
        """The endings of the `read_image` or `write_image` functions that may be used on this parameter."""
        outlines = [outline(text) for text in self._executable.origin.texts]
        body = "".join(one.definition(kernel_name) for one in outlines)
        call = rf"\b{verb}_image(f|h|ui|i)\b"
        direct = re.findall(rf"{call}\s*\(\s*{re.escape(parameter)}\b", body)
        return set(direct or re.findall(call, "".join(one.code for one in outlines)))
