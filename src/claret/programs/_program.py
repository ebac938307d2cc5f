"""`Program`: kernels that belong to no device."""

from __future__ import annotations

import os
import re
import threading
import weakref
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from claret import errors
from claret.programs._kernel import Kernel
from claret.programs.builds._build import Build
from claret.programs.builds._executable import Executable
from claret.programs.builds._origins import Origin, SourceOrigin
from claret.programs.builds._precompiled import BinaryOrigin, BuiltInOrigin, ForeignOrigin, ILOrigin
from claret.programs.compiler._cache import digest
from claret.programs.source._settings import Folders, Options, make_settings, split_options
from claret.programs.source._sources import Source, read_unit
from claret.programs.types._builtin_types import padded
from claret.runtime.commands._context import Context, resolve_context
from claret.runtime.devices._device import Device
from claret.runtime.devices._selection import device as select_device

_KEPT_AFTER_UNPICKLING = 64
# A worker is sent the same program with every task. This spares it a build each time.
_unpickled: dict[str, Program] = {}


class Program:
    """OpenCL C kernels. They are built for each context and device on first use, and cached on disk.

    `program.name` is the kernel of that name; it builds for the current device to check that there is
    one. `program["name"]` builds nothing, and also reaches a kernel called `build` or `dtype`.
    Files are read once, when the program is made.

    Args:
        source: Source text, a `Path`, or a list of those, which are compiled as if joined.
        defines: Macros. `True` defines one as 1, and `False` or `None` leaves it undefined. A `str` is
            its text as it stands; numbers, and sequences of them, become C literals.
        types: Typedefs to declare ahead of the source, as NumPy dtypes. Structs keep their exact layout.
        options: For the compiler, as a list or one string.
        include_dirs: Where to look for headers, after the folder of the file that includes them.
        check_types: If false, a pointer takes memory of any dtype and shape, as from a C host. Scalars are still
            converted. The other constructors take it too.
    """

    def __init__(
        self,
        source: Source,
        *,
        defines: Mapping[str, object] | None = None,
        types: Mapping[str, DTypeLike] | None = None,
        options: Options = None,
        include_dirs: Folders = None,
        check_types: bool = True,
    ) -> None:
        unit = read_unit(source, make_settings(defines, types, options, include_dirs))
        self._start(SourceOrigin([unit]), check_types)

    def _start(self, origin: Origin, check_types: bool) -> Self:
        self._origin, self._check_types = origin, bool(check_types)
        self._builds: dict[tuple[int, int], Build] = {}
        self._handed_out: weakref.WeakValueDictionary[Executable, Build] = weakref.WeakValueDictionary()
        self._kernels: dict[str, Kernel] = {}
        self._lock = threading.RLock()
        return self

    @classmethod
    def _from(cls, origin: Origin, check_types: bool) -> Self:
        return cls.__new__(cls)._start(origin, check_types)

    @classmethod
    def from_binary(
        cls, data: bytes | os.PathLike[str], *, options: Options = None, check_types: bool = True
    ) -> Self:
        """A program from `build.binary`, signatures included, or from a driver's own binary."""
        return cls._from(BinaryOrigin(_bytes_of(data), tuple(split_options(options))), check_types)

    @classmethod
    def from_il(
        cls,
        spirv: bytes | os.PathLike[str],
        *,
        constants: Mapping[int, object] | None = None,
        options: Options = None,
        check_types: bool = True,
    ) -> Self:
        """A program from a SPIR-V module. `constants` has its specialisation constants by their ids."""
        from claret.programs.compiler._spirv import specialization

        module = _bytes_of(spirv)
        return cls._from(
            ILOrigin(module, specialization(module, constants or {}), tuple(split_options(options))),
            check_types,
        )

    @classmethod
    def from_parts(
        cls, parts: Iterable[Program], *, options: Options = None, check_types: bool = True
    ) -> Self:
        """Programs made from source, each compiled on its own and then linked with `options`."""
        parts = [parts] if isinstance(parts, Program) else list(parts)
        if not parts or not all(isinstance(part, Program) and part._origin.units for part in parts):
            raise TypeError("from_parts takes a list of one or more Programs that were made from source")
        units = [unit for part in parts for unit in part._origin.units]
        check_types = check_types and all(part._check_types for part in parts)
        return cls._from(SourceOrigin(units, tuple(split_options(options))), check_types)

    @classmethod
    def from_built_in(cls, names: str | Iterable[str], *, check_types: bool = True) -> Self:
        """A program of kernels that a device has by itself, as listed in `device.built_in_kernels`."""
        kernels = tuple(names.split(";") if isinstance(names, str) else names)
        if not kernels or not all(isinstance(name, str) for name in kernels):
            raise TypeError("from_built_in takes the names of one or more kernels")
        return cls._from(BuiltInOrigin(kernels), check_types)

    @classmethod
    def from_int_ptr(cls, int_ptr: int, *, retain: bool = True, check_types: bool = True) -> Self:
        """A program around another library's `cl_program`. It works in that program's context only."""
        return cls._from(ForeignOrigin(int_ptr, retain), check_types)

    def build(
        self, device: Device | str | None = None, *, context: Context | None = None, wait: bool = True
    ) -> Build:
        """Build now rather than on first use, for `device` or the current one. Raises `BuildError`.

        With `wait=False` it builds in the background, and a failure is raised by whatever needs the result.
        """
        context, device = self._target(device, context)
        executable = self._entry(context, device)._executable
        if wait:
            executable.result()
        else:
            executable.start()
        with self._lock:
            return self._handed_out.setdefault(executable, Build(executable, context))

    def dtype(self, name: str, device: Device | str | None = None) -> np.dtype[Any]:
        """The dtype of a struct, union, enum, vector or typedef, laid out as the device's compiler does.

        A `float3` member shows as 3 values at a padded offset. On its own, or in an array, it has 4.
        """
        if not isinstance(name, str):
            raise TypeError(f"the name of a type must be a str, not {type(name).__name__}")
        name = " ".join(name.split())
        if not re.fullmatch(r"((struct|union|enum|signed|unsigned) )?[^\W\d]\w*", name):
            raise ValueError(f"{name!r} is not the name of a type")
        ctype = self._build_for(*self._target(device, None))._executable.find_type(name)
        if ctype.dtype is None:
            raise TypeError(f"{name} has no dtype: it is void or a pointer, or its members are not known")
        return np.dtype(
            (ctype.dtype, (*ctype.shape, padded(ctype.width)) if ctype.width > 1 else ctype.shape)
        )

    @property
    def kernel_names(self) -> tuple[str, ...]:
        """The kernels that the program has on the current device."""
        return self._current_build()._kernel_names

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise TypeError(f"a kernel is found by its name, not by {name!r}; see program.kernel_names")
        return self._kernels.get(name) or self._kernels.setdefault(name, Kernel(self, name))

    def __getattr__(self, name: str) -> Kernel:
        # Notebooks, pickle and NumPy probe for attributes such as `_repr_html_`. That must not build.
        if name.startswith("_") and ("_origin" not in self.__dict__ or not self._origin.mentions(name)):
            raise AttributeError(f"'Program' object has no attribute {name!r}")
        ours = self._origin.ours if isinstance(self._origin, BinaryOrigin) else None
        if ours is None or name not in ours.description.kernels:
            self._current_build()._parameters(name)
        kernel = self.__dict__[name] = self[name]
        return kernel

    def __contains__(self, name: object) -> bool:
        return name in self.kernel_names

    def __dir__(self) -> list[str]:
        names = set(super().__dir__())
        with suppress(errors.Error):
            names.update(self.kernel_names)
        return sorted(names)

    def __repr__(self) -> str:
        return f"<Program from {self._origin.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from claret.programs.builds._pickling import VERSION, state_of

        return _restore_program, (VERSION, {**state_of(self._origin), "check_types": self._check_types})

    def _target(self, device: Device | str | None, context: Context | None) -> tuple[Context, Device]:
        if isinstance(device, Context):
            raise TypeError("the first argument is a device; give a context as context=")
        context = resolve_context(device, context or self._origin.home)
        chosen = context._current_queue().device if device is None else select_device(device)
        if chosen not in context.devices:
            raise ValueError(f"{chosen.name} is not a device of that context")
        return context, chosen

    def _current_build(self) -> Build:
        return self._build_for(*self._target(None, None))

    def _build_for(self, context: Context, device: Device) -> Build:
        """The finished build for that device in that context."""
        build = self._entry(context, device)
        build.wait()
        return build

    def _entry(self, context: Context, device: Device) -> Build:
        key = context._key, context.devices.index(device)
        build = self._builds.get(key)
        if build is None or build._executable.closed:
            with self._lock:
                self._builds = {k: kept for k, kept in self._builds.items() if not kept._executable.closed}
                build = self._builds.get(key) or Build(Executable(self._origin, context, device))
                self._builds[key] = build
        return build


Kernel._program_class = Program


def _bytes_of(data: bytes | os.PathLike[str]) -> bytes:
    if isinstance(data, os.PathLike):
        with open(data, "rb") as file:
            return file.read()
    try:
        return memoryview(data).tobytes()
    except TypeError:
        raise TypeError(f"expected bytes or a Path, not {type(data).__name__}") from None


def _restore_program(version: int, state: dict[str, Any]) -> Program:
    """What every pickle of a program calls. Its name and place cannot change."""
    from claret.programs.builds._pickling import origin_from

    key = digest(version, state)
    program = _unpickled.pop(key, None) or Program._from(
        origin_from(version, state), state.get("check_types", True)
    )
    if all(unit.complete for unit in program._origin.units):
        _unpickled[key] = program
    for stale in list(_unpickled)[:-_KEPT_AFTER_UNPICKLING]:
        _unpickled.pop(stale, None)
    return program
