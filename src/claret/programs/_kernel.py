"""Kernels."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn

from claret._native import core
from claret.errors import UnsupportedError
from claret.errors._base import check_pickle_version
from claret.programs.launches import _arguments, _geometry
from claret.programs.launches._arguments import prototype
from claret.programs.launches._geometry import Sizes
from claret.programs.launches._launch import Launch
from claret.programs.launches._plan import Plan
from claret.programs.source._kernel_names import authors_name
from claret.runtime.base._queries import query
from claret.runtime.commands._context import Context, Foreign, resolve_context
from claret.runtime.commands._event import After
from claret.runtime.commands._queue import Queue
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device

if TYPE_CHECKING:
    from claret.programs._program import Program

_PICKLE_VERSION = 1


class WorkGroupInfo(NamedTuple):
    """What a kernel needs and allows on one device."""

    max_size: int
    """The most work-items in a group."""
    preferred_multiple: int
    required_size: Sizes | None
    """From `reqd_work_group_size`."""
    local_mem_size: int
    """Bytes of local memory, without those of `cl.Local` arguments."""
    private_mem_size: int


class SubGroupInfo(NamedTuple):
    """How a device splits a work-group of a given size."""

    max_size: int
    per_group: int


class Kernel(core.KernelBase):
    """A kernel of a program, on whichever device it is launched: `program.name` or `program["name"]`."""

    _program_class: ClassVar[type[Program]]  # Set by the module of programs, which imports this one.

    def __init__(self, program: Program, name: str) -> None:
        self._program, self._name = program, name

    if TYPE_CHECKING:

        def over(
            self,
            grid: int | Sequence[int],
            *,
            local: int | Sequence[int] | None = None,
            offset: int | Sequence[int] | None = None,
            pad: bool = False,
            queue: Queue | None = None,
            after: After = None,
        ) -> Launch:
            """Describe a launch. Calling the result with the kernel's arguments enqueues it.

            `grid` counts work-items in one to three dimensions, in OpenCL's order. `local` is the work-group
            size and `offset` the first global id. `pad=True`, for a kernel that guards its index, rounds the
            grid up to a multiple of the local size. The launch runs on `queue`, once the events in `after`
            are done.
            """

    @property
    def name(self) -> str:
        """Its name in the source."""
        return self._name

    @property
    def program(self) -> Program:
        """The program that it belongs to."""
        return self._program

    @property
    def int_ptr(self) -> int:
        """Its handle on the current device, for `claret.raw` and other libraries. It stays owned by this object."""
        return self._plan_on(None, None).export()

    @staticmethod
    def from_int_ptr(int_ptr: int, /, *, retain: bool = True) -> Kernel:
        """The same kernel of another library's program. Arguments that were set there do not carry over."""
        foreign = Foreign(int_ptr, "clGetKernelInfo", "Kernel")
        program = Kernel._program_class.from_int_ptr(foreign.info("program"))
        kernel = program[authors_name(foreign.info("function_name"))]
        if not retain:
            foreign.api.clReleaseKernel(foreign.address)
        return kernel

    def work_group_info(
        self, device: Device | str | None = None, *, context: Context | None = None
    ) -> WorkGroupInfo:
        """Its work-group limits and memory needs on a device."""
        plan = self._plan_on(device, context)
        return WorkGroupInfo(
            plan.limits.group,
            plan.work_group_info("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"),
            plan.limits.required,
            plan.static_local_bytes,
            plan.work_group_info("CL_KERNEL_PRIVATE_MEM_SIZE"),
        )

    def sub_group_info(
        self,
        local: int | Sequence[int],
        device: Device | str | None = None,
        *,
        context: Context | None = None,
    ) -> SubGroupInfo:
        """The size and number of sub-groups in a work-group of size `local`."""
        plan, sizes = self._plan_on(device, context), _geometry.plain_sizes(local, None, None)[0]
        function = "clGetKernelSubGroupInfo"
        if not plan.device.max_num_sub_groups:
            if "cl_khr_subgroups" not in plan.device.extensions:
                raise UnsupportedError(f"{plan.device.name} lacks sub-groups")
            function += "KHR"
        given = (ctypes.c_size_t * len(sizes))(*sizes)
        handles = plan._live, plan.device.int_ptr, ctypes.sizeof(given), given
        names = "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", "CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"
        return SubGroupInfo(*(query(plan.device._api, function, handles, name) for name in names))

    def info(
        self, name: str | int, device: Device | str | None = None, *, context: Context | None = None
    ) -> Any:
        """The answer to any query of `clGetKernelInfo` or `clGetKernelWorkGroupInfo`, by name or number."""
        plan = self._plan_on(device, context)
        try:
            return query(plan.device._api, "clGetKernelInfo", (plan._live,), name)
        except ValueError:
            return plan.work_group_info(name)

    @property
    def __signature__(self) -> inspect.Signature:
        plan, kind = self._plan_on(None, None), inspect.Parameter.POSITIONAL_OR_KEYWORD
        types = (_arguments.declaration(parameter._replace(name="")) for parameter in plan.parameters)
        return inspect.Signature(
            [
                inspect.Parameter(name, kind, annotation=c)
                for name, c in zip(plan.positions, types, strict=True)
            ]
        )

    def __call__(self, /, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(f"a kernel needs a grid first: {self._name}.over(grid)(arguments)")

    def __repr__(self) -> str:
        plan = next(iter(self._plans.values()), None)
        return f"<claret.Kernel {self._name if plan is None else prototype(self._name, plan.parameters)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (_PICKLE_VERSION, self._program, self._name)

    def _plan_on(self, device: Device | str | None, context: Context | None) -> Plan:
        context = resolve_context(device, context)
        plan: Plan = self._plan(
            context._queue_for(_selection.device(device)) if device else context._current_queue()
        )
        return plan

    def _make_plan(self, queue: Queue) -> Plan:
        queue._handle  # noqa: B018  (raises if released)
        build = self._program._build_for(queue.context, queue.device)
        plan = Plan(build, self._name, queue, self._plans, self._program._check_types)
        first: Plan = self._plans.setdefault(queue._target, plan)
        return first


def _rebuild(version: int, program: Program, name: str) -> Kernel:
    """Pickles name this function, so it stays here."""
    check_pickle_version("kernel", version, _PICKLE_VERSION)
    return program[name]
