"""What a loader, platform or device can do."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from claret._registry.commands import COMMANDS, EXTENSIONS
from claret.loader._prototypes import core_version
from claret.loader._table import FunctionTable

# Only loaders call these, and which of them exist depends on the revision of the extension.
_FOR_LOADERS = {"cl_khr_icd"}
# Drivers leave out optional and deprecated functions, so one function stands for each version.
_TELLTALES = {
    (1, 0): "clEnqueueNDRangeKernel",
    (1, 1): "clCreateSubBuffer",
    (1, 2): "clEnqueueFillBuffer",
    (2, 0): "clCreateCommandQueueWithProperties",
    (2, 1): "clCloneKernel",
    (2, 2): "clSetProgramSpecializationConstant",
    (3, 0): "clCreateBufferWithProperties",
    (3, 1): "clGetKernelSuggestedLocalWorkSize",
}


class Capabilities:
    """The versions, extensions and functions that can really be used.

    Get one from `device.capabilities`, `platform.capabilities` or `claret.loader.icd()`.
    """

    def __init__(
        self,
        table: FunctionTable,
        claimed: frozenset[str],
        has_version: Callable[[tuple[int, int]], bool],
    ) -> None:
        self._table = table
        self._claimed = claimed
        self._has_version = has_version

    def __repr__(self) -> str:
        return f"<Capabilities of {self._table.name}>"

    @cached_property
    def extensions(self) -> frozenset[str]:
        """The extensions, and features of OpenCL C, that are claimed and whose functions all resolve."""
        return frozenset(
            name
            for name in self._claimed
            if name in _FOR_LOADERS or all(map(self.address, EXTENSIONS.get(name, ())))
        )

    def supports(self, name: str) -> bool:
        """Whether it has an extension, a feature, a version or a function.

        Args:
            name: Such as "cl_khr_fp64", "__opencl_c_pipes", "OpenCL 2.0" or "clSVMAlloc". OpenCL 3.0
                made the features of 2.x optional, so a newer device supports "OpenCL 2.0" only
                if it has them.
        """
        _check_name(name)
        self._table.check_open()
        if match := re.fullmatch(r"\s*OpenCL\s*(\d+)\.(\d+)\s*", name, re.IGNORECASE):
            version = int(match[1]), int(match[2])
            return (
                version in _TELLTALES
                and self._has_version(version)
                and bool(self.address(_TELLTALES[version]))
            )
        if re.fullmatch(r"cl[A-Z]\w*", name):
            return bool(self.address(name))
        if not re.fullmatch(r"\w+", name):
            raise ValueError(f"{name!r} is neither an extension like 'cl_khr_fp64' nor like 'OpenCL 2.0'.")
        return name in self.extensions

    def address(self, name: str) -> int:
        """The address of a C function, or 0 if it is absent."""
        _check_name(name)
        return self._table.address(name) if name.isascii() and name.isidentifier() else 0


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"Expected a name such as 'cl_khr_fp64', not {name!r}.")


def of_loader(table: FunctionTable) -> Capabilities:
    """A loader claims nothing, so it has whatever it has all the functions for."""

    def has_version(version: tuple[int, int]) -> bool:
        return all(table.address(name) for name in COMMANDS if core_version(name) == version)

    return Capabilities(table, frozenset(EXTENSIONS) - _FOR_LOADERS, has_version)
