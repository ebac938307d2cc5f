"""A kernel made ready for one context and device."""

from __future__ import annotations

import contextlib
import functools
import keyword
import math
from typing import Any

from claret._native import core
from claret.errors import (
    InvalidArgSizeError,
    InvalidWorkGroupSizeError,
    OutOfResourcesError,
    PerformanceWarning,
)
from claret.errors._base import warn
from claret.programs.builds._build import Build
from claret.programs.launches import _arguments, _geometry, _tuning_store
from claret.programs.launches._geometry import Sizes
from claret.runtime.base._queries import query
from claret.runtime.commands._queue import Queue

_REMEMBERED_GRIDS = 1024
_SMALL_GROUP = 8


class Plan(core.PlanBase):
    def __init__(
        self, build: Build, name: str, queue: Queue, plans: dict[int, Any], check_types: bool
    ) -> None:
        self.build, self.device, self._plans = build, queue.device, plans
        self.check_types = check_types
        self.parameters = build._parameters(name)
        handle = self._live = build._create_kernel(name)
        group = self.work_group_info("CL_KERNEL_WORK_GROUP_SIZE")
        required = tuple(self.work_group_info("CL_KERNEL_COMPILE_WORK_GROUP_SIZE"))
        # Asked now, since the answer grows once local arguments are set.
        self.static_local_bytes = self.work_group_info("CL_KERNEL_LOCAL_MEM_SIZE")
        per_axis = tuple(self.device.max_work_item_sizes[:3])
        largest_id = 2**self.device.address_bits - 1
        allowed = (
            self.device.max_work_group_size if queue.context._quirks.understates_work_group_size else group
        )
        self.limits = _geometry.Limits(
            name,
            self.device.name,
            allowed,
            per_axis,
            required if any(required) else None,
            largest_id,
            build._needs_uniform_groups,
        )
        self._fitted: dict[object, tuple[Sizes, Sizes | None]] = {}
        self._warned = self._warned_of_unchecked = False
        self._bind(
            handle,
            queue._target,
            name,
            tuple(map(_arguments.make_slot, self.parameters)),
            {keyword: index for index, keyword in enumerate(self._keywords())},
            group,
            per_axis,
            max(self.device.local_mem_size - self.static_local_bytes, 0),
        )
        queue.context._adopt(self)

    def copy(self, queue: Queue) -> Plan:
        """Another kernel object, which keeps arguments of its own."""
        return Plan(self.build, self.name, queue, {}, self.check_types)

    def _keywords(self) -> list[str]:
        names = [parameter.name for parameter in self.parameters]
        for index, name in enumerate(names):
            while keyword.iskeyword(name) or names.count(name) > (name == names[index]):
                name += "_"
            names[index] = name
        return names

    def work_group_info(self, name: str | int) -> Any:
        return query(self.device._api, "clGetKernelWorkGroupInfo", (self._live, self.device.int_ptr), name)

    @functools.cached_property
    def tuned(self) -> dict[str, Sizes | None]:
        return _tuning_store.load(self.build._tuning_key, self.name)

    def remember(self, grid: Sizes, pad: bool, local: Sizes | None) -> None:
        self.tuned[_tuning_store.key(grid, pad)] = local
        self.driver_chooses = False
        self._fitted.clear()
        _tuning_store.save(self.build._tuning_key, self.name, _tuning_store.key(grid, pad), local)

    def fit(self, grid: int | Sizes, local: int | Sizes | None, pad: bool) -> tuple[Sizes, Sizes | None]:
        """The grid and local size to give the driver."""
        key = grid, local, pad
        if (fitted := self._fitted.get(key)) is None:
            if len(self._fitted) >= _REMEMBERED_GRIDS:
                self._fitted.clear()
            if self.static_local_bytes > self.device.local_mem_size:
                raise ValueError(
                    f"{self.name} declares {self.static_local_bytes} bytes of local memory, "
                    f"but the limit on {self.device.name} is {self.device.local_mem_size}"
                )
            sizes, local, _ = _geometry.plain_sizes(grid, local, None)
            self.driver_chooses = self.limits.required is None and not self.tuned
            fitted = _geometry.fit(sizes, local, pad, self.limits)
            if local is None and (tuned := self.tuned.get(_tuning_store.key(sizes, pad))):
                with contextlib.suppress(ValueError):  # The file was damaged.
                    fitted = _geometry.fit(*_geometry.plain_sizes(sizes, tuned, None)[:2], pad, self.limits)
            if fitted[1] is None and not self._warned and math.prod(sizes) >= _geometry.LARGE_GRID:
                self._warn_of_small_groups(sizes)
            self._fitted[key] = fitted
        return fitted

    def _warn_of_small_groups(self, grid: Sizes) -> None:
        if any(size % step == 0 for size in grid for step in (_SMALL_GROUP, 10)):
            return
        if (best := _geometry.best_group(grid, self.limits)) < min(_SMALL_GROUP, self.limits.group):
            self._warned = True
            warn(
                f"{self.name}: no local size over {best} divides the grid {grid}, which can make it run 100 times "
                "slower. Guard the index in the kernel (`if (i >= n) return;`) and use pad=True.",
                PerformanceWarning,
            )

    def warn_of_unchecked(self, what: str) -> None:
        if self.check_types and not self._warned_of_unchecked:
            self._warned_of_unchecked = True
            warn(
                f"The element type of {what} is not known, so the memory that it gets cannot be checked. "
                "To accept that without a warning, make the Program with check_types=False."
            )

    @functools.cached_property
    def labels(self) -> list[str]:
        return [f"parameter '{p.name}' of {self.name} ({_arguments.declaration(p)})" for p in self.parameters]

    def export(self) -> int:
        # Whoever has the handle can set arguments, so what was last set from here no longer counts.
        self.shared = True
        return self._live.address if self._live else 0

    def _blame(self, error: Exception, index: int, size: int) -> None:
        if isinstance(error, InvalidArgSizeError) and self.parameters[index].type.kind == "struct":
            error.advice = (
                "This driver cannot take that struct by value: pass it through a `constant` pointer."
            )
        elif isinstance(error, InvalidArgSizeError):
            raise TypeError(f"{self.labels[index]} does not take a value of {size} bytes") from error
        error.add_note(f"It happened while setting {self.labels[index]}.")

    def _blame_group(self, error: Exception, local: Sizes) -> None:
        too_large = isinstance(error, InvalidWorkGroupSizeError | OutOfResourcesError)
        if too_large and math.prod(local) > self.max_work_group_size:
            raise ValueError(
                f"{self.name}: the local size {local} has {math.prod(local)} work-items, which is too many for the "
                f"registers that it needs. The limit that {self.device.name} promises is {self.max_work_group_size}"
            ) from error

    def _close(self) -> None:
        self._plans.pop(self._target, None)
        self._live = None
        self.__dict__.pop("build", None)
