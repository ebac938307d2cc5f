"""Finding a kernel's best local size."""

from __future__ import annotations

import itertools
import math
import time
from typing import Any

import numpy as np

from claret.programs.launches import _geometry
from claret.programs.launches._call import Call
from claret.programs.launches._geometry import Limits, Sizes
from claret.runtime.commands._event import Event, wait
from claret.runtime.images._image import Image
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._memory import Memory
from claret.runtime.memory._svm import SVM
from claret.runtime.memory._values import HostArray

_MOST_CANDIDATES = 12
_ROUNDS = 5
# A local size has to beat the default by more than the noise.
_MARGIN = 0.97


def tune(call: Call, grid: Sizes, pad: bool, offset: Sizes | None, after: tuple[Event, ...]) -> Sizes | None:
    plan, queue = call.plan, call.queue
    if plan.limits.required is not None or 0 in grid:
        return _geometry.fit(grid, None, pad, plan.limits)[1]
    if call.local_bytes:
        raise ValueError(
            f"{plan.name} takes cl.Local memory, whose size depends on the local size: choose that yourself"
        )
    wait(after)
    originals = call.ready(writing=False)[0]
    written = {
        id(one): one
        for one, slot in zip(originals, plan.slots, strict=True)
        if slot.writes and one is not None
    }
    scratch = {key: _scratch(memory) for key, memory in written.items()}
    arguments = tuple(scratch.get(id(argument), argument) for argument in originals)

    def run(local: Sizes | None) -> float:
        wait([copy.copy_from(written[key], queue=queue) for key, copy in scratch.items()])
        fitted = _geometry.fit(grid, local, pad, plan.limits)
        start = time.perf_counter()
        plan.run(queue, *fitted, arguments, offset).wait()
        return time.perf_counter() - start

    def results() -> list[HostArray]:
        return [copy.read(queue=queue) for copy in scratch.values()]

    default = _geometry.fit(grid, None, pad, plan.limits)[1]
    run(default)
    expected = results()
    others = [local for local in candidates(grid, pad, plan.limits) if local != default]
    for local in others.copy():
        try:
            run(local)  # Some drivers compile for each local size, so this run is not timed.
        except ValueError:  # The driver refuses a size above the limit that it reported.
            others.remove(local)
            continue
        if not all(map(agree, results(), expected)):
            raise ValueError(
                f"{plan.name} gives other results with local={local} than with {default or 'the default'}, "
                "so it cannot be tuned: it depends on the local size, or has a race"
            )
    rounds = [[run(local) for local in (default, *others)] for _ in range(_ROUNDS)]
    seconds = np.min(rounds, axis=0)
    seconds[0] *= _MARGIN
    best = (default, *others)[int(seconds.argmin())]
    plan.remember(grid, pad, best)
    return best


def candidates(grid: Sizes, pad: bool, limits: Limits) -> list[Sizes]:
    """An even sample of the local sizes that fit, by their work-items."""
    axes = []
    for size, limit in zip(grid, limits.per_axis, strict=False):
        most = min(limit, limits.group, 1024, 2 * size - 1)
        powers = [2**n for n in range(most.bit_length()) if pad or size % 2**n == 0]
        axes.append(powers if pad or size % 32 == 0 else [d for d in range(1, most + 1) if size % d == 0])
    fitting = [local for local in itertools.product(*axes) if math.prod(local) <= min(limits.group, 1024)]
    largest = max(map(math.prod, fitting))
    # Memory is contiguous along the first axis, so groups that are narrow there never win.
    useful = [
        local for local in fitting if 16 * math.prod(local) >= largest and local[0] >= min(8, axes[0][-1])
    ]
    useful.sort(key=lambda local: (math.prod(local), local))
    return useful[:: -math.ceil(len(useful) / _MOST_CANDIDATES) or 1]


def _scratch(memory: Any) -> Any:
    if isinstance(memory, Image):
        kind: Any = memory.kind
        if kind == "1d_buffer":
            twin = Buffer.empty(memory.shape, memory.dtype, context=memory.context)
            return Image.from_buffer(twin, kind=kind, format=memory.format)
        return Image.empty(
            memory.shape, memory.dtype, kind=kind, format=memory.format, context=memory.context
        )
    if not isinstance(memory, Memory):
        raise TypeError("a kernel whose parameters the driver does not describe cannot be tuned")
    return (SVM if isinstance(memory, SVM) else Buffer).empty(
        memory.shape, memory.dtype, context=memory.context
    )


def agree(one: HostArray, other: HostArray) -> bool:
    if one.dtype.names:
        return all(agree(one[name], other[name]) for name in one.dtype.names)
    if one.dtype.kind not in "fc":
        return np.array_equal(one, other)
    # Vectorised code and atomics may round differently.
    tolerance = 1000 * float(np.finfo(one.dtype).eps) if one.itemsize > 2 else 1e-2
    with np.errstate(all="ignore"):
        scale = float(np.median(np.abs(finite))) if (finite := other[np.isfinite(other)][:65536]).size else 0
        return np.allclose(one, other, tolerance, tolerance * scale, equal_nan=True)
