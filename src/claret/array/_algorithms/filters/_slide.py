"""Correlation, term by term, with the operands in registers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claret.array._algorithms._launching import Launcher
from claret.array._codegen import _shapes
from claret.array._codegen._building import Variant, any_group, ceil_div
from claret.programs.types._dtypes import DType, c_type

if TYPE_CHECKING:
    from claret.runtime.commands._queue import Queue
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer

GROUP = 128
FEWEST_RESULTS = 1 << 15
"""Fewer would leave most of a GPU idle."""
_RUN = 9
_LONG_RUN = 19
_RESULTS_FOR_LONG_RUN = 1 << 20
_CPU_RUN = 1024


def suits(device: Device, dtype: DType, count: int) -> bool:
    is_word = dtype.kind in "iuf" and dtype.itemsize in (4, 8)
    return is_word and (count >= FEWEST_RESULTS or not _shapes.is_gpu_shaped(device))


def slide(queue: Queue, signal: Buffer, taps: Buffer, target: Buffer, dtype: DType, *sizes: int) -> None:
    """`sizes` are the lengths of the signal and the taps, the padding before the signal, and the number of results."""
    _, tap_count, _, count = sizes
    is_gpu = _shapes.is_gpu_shaped(queue.device)
    run = _LONG_RUN if dtype.itemsize == 4 and count >= _RESULTS_FOR_LONG_RUN else _RUN
    file, group, run = ("slide_gpu.cl", GROUP, run) if is_gpu else ("slide_cpu.cl", 1, _CPU_RUN)
    # Signed overflow is undefined in C.
    defines = (("T", "u" * (dtype.kind == "i") + c_type(dtype)), ("RUN", run))
    variant = any_group(queue, Variant((f"filters/{file}",), defines, group), "slide")
    tile = variant.group * run
    launch = Launcher(queue, variant, "slide", ceil_div(count, tile), tile * tap_count)
    launch(queue, signal, taps, target, *sizes)
