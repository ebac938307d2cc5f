"""Turns this package's OpenCL C files into kernels that fit a device."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from claret.array._codegen import _programs
from claret.array._codegen._shapes import ceil_div as ceil_div
from claret.programs.scalars._helpers import read

if TYPE_CHECKING:
    from claret.programs.launches._plan import Plan
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer

Allocate = Callable[[int], "Buffer"]

_ENABLE_DOUBLE = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif"


def ceil_log2(count: int) -> int:
    """The exponent of the smallest power of two that is at least `count`."""
    return (count - 1).bit_length()


class Variant(NamedTuple):
    """One build of some of the files. Its kernels all run in work-groups of one size, the macro GROUP."""

    files: tuple[str, ...]
    defines: tuple[tuple[str, int | str], ...]
    group: int = 1
    local_bytes: int = 0
    """At least as much local memory as its kernels declare."""
    preamble: str = ""
    options: tuple[str, ...] = ()

    def source(self) -> str:
        # The preamble comes first, out of reach of our macros.
        lines = [_ENABLE_DOUBLE, self.preamble, f"#undef GROUP\n#define GROUP {self.group}"]
        lines += [f"#undef {name}\n#define {name} {value}" for name, value in self.defines]
        lines += [read(f"../_algorithms/{name}", __file__) for name in ("common.cl", *self.files)]
        return "\n".join(lines)

    def plan(self, queue: Queue, kernel: str) -> Plan:
        found = _programs.find(self, queue.device)
        if found is None:
            [found] = _programs.add(self.source(), {self: kernel}, queue.device, *self.options)
        plan: Plan = found._program[kernel]._plan(queue)
        return plan

    def run(self, queue: Queue, kernel: str, groups: int, *arguments: object) -> None:
        self.plan(queue, kernel).enqueue(queue, groups * self.group, self.group, arguments)

    def fits(self, queue: Queue, kernels: Iterable[str]) -> bool:
        """Whether the device can run these kernels. Their use of registers shows only after a build."""
        device = queue.device
        if self.group > min(device.max_work_group_size, device.max_work_item_sizes[0]):
            return False
        if self.local_bytes > device.local_mem_size:
            return False
        return all(self.plan(queue, kernel).limits.group >= self.group for kernel in kernels)


def any_group(queue: Queue, variant: Variant, *kernels: str) -> Variant:
    """For kernels that work in groups of any size: the variant with its group halved until it fits."""
    while variant.group > 1 and not variant.fits(queue, kernels):
        variant = variant._replace(group=variant.group // 2, local_bytes=variant.local_bytes // 2)
    return variant
