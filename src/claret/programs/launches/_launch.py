"""A kernel with its grid."""

from __future__ import annotations

import sys
from typing import Any

from claret._native import core
from claret.programs.launches import _geometry
from claret.programs.launches._call import Call, bind, choose_queue, without_pyopencl
from claret.programs.launches._geometry import Sizes
from claret.runtime.base._resource import Resource
from claret.runtime.commands._event import After, Event, as_events
from claret.runtime.commands._queue import checked_queue


class Launch(core.LaunchBase):
    """What `kernel.over(grid)` returns. Call it with the kernel's arguments, as often as you like.

    The call returns an `Event`. It blocks only if it has to copy a NumPy array back.
    """

    __slots__ = ()
    __reduce__ = Resource.__reduce__
    _plain_sizes = staticmethod(_geometry.plain_sizes)

    def tune(self, /, *arguments: Any, **keywords: Any) -> Sizes | None:
        """Find the fastest local size for these arguments, on scratch copies of the memory that is written.

        From then on, and in later processes, this kernel and grid use it on this device whenever no `local=`
        is given. Returns it, or None if the driver's own choice was best. Raises `ValueError` if the results
        depend on the local size.
        """
        from claret.programs.launches._tuning import tune

        grid, _, offset = _geometry.plain_sizes(self._grid, None, self._offset)
        if self._local is not None:
            raise ValueError("this launch already has a local size: leave local= out to tune it")
        return tune(self._call(arguments, keywords), grid, self._pad, offset, self._after)

    def __repr__(self) -> str:
        local = "" if self._local is None else f", local={self._local}"
        return f"<claret.Launch of {self._kernel.name} over {self._grid}{local}: call it with the arguments>"

    @staticmethod
    def _check_order(queue: object, after: After) -> tuple[Event, ...]:
        if queue is not None:
            checked_queue(queue)
        return as_events(after)

    def _call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Call:
        if "pyopencl" in sys.modules:
            arguments = tuple(map(without_pyopencl, arguments))
            keywords = {name: without_pyopencl(value) for name, value in keywords.items()}
        queue = self._queue or choose_queue((*arguments, *keywords.values()))
        plan = self._kernel._plan(queue)
        return Call(plan, queue, bind(plan, arguments, keywords))

    def _convert_and_run(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Event:
        call = self._call(arguments, keywords)
        return call.run(*call.plan.fit(self._grid, self._local, self._pad), self._offset, self._after)


core.set_launch_class(Launch)
