"""What `claret bench` measures. Each amount of work grows until it can be timed, so any device is quick."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from claret.errors import Error
from claret.programs._program import Program
from claret.runtime.devices._device import Device
from claret.runtime.memory._buffer import Buffer

_SAMPLES = 5
_SAMPLE_SECONDS = 0.03
_TRANSFER_BYTES = 256 << 20
_CHAINS = 12
_TURNS = 2048
_MOST_WORK_ITEMS = 1 << 21


class Measurement(NamedTuple):
    key: str
    title: str
    unit: str
    take: Callable[[Device], float | None]
    """Gives None if the device lacks the feature."""


def _elapsed(device: Device, run: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    device.queue.finish()
    return time.perf_counter() - start


def _seconds(device: Device, run: Callable[[], object]) -> float:
    """The median time of one call among many in a row."""
    _elapsed(device, run, 1)
    calls = 1
    while _elapsed(device, run, calls) < _SAMPLE_SECONDS:
        calls *= 2
    return statistics.median(_elapsed(device, run, calls) for _ in range(_SAMPLES)) / calls


def _program(dtype: type[np.floating[Any]] = np.float32, width: int = 1) -> Program:
    real = "float" if dtype is np.float32 else "double"
    defines = {"REAL": real, "VECTOR": f"{real}{width}" if width > 1 else real}
    return Program(Path(__file__).with_suffix(".cl"), defines={**defines, "CHAINS": _CHAINS, "TURNS": _TURNS})


def _launch_cost(device: Device, *, wait: bool) -> float:
    kernel = _program()["nothing"]
    buffer = Buffer.empty(1, np.float32, device=device)
    if wait:
        return 1e6 * _seconds(device, lambda: kernel.over(1)(buffer, 1.0).wait())
    return 1e6 * _seconds(device, lambda: kernel.over(1)(buffer, 1.0))


def _bandwidth(device: Device, *, direction: str) -> float:
    nbytes = min(_TRANSFER_BYTES, device.max_mem_alloc_size // 2, device.global_mem_size // 8)
    host = np.random.default_rng(0).integers(0, 2**64, nbytes // 8, np.uint64)
    buffer = Buffer(host, device=device)
    if direction == "upload":
        return host.nbytes / _seconds(device, lambda: buffer.write(host)) / 1e9
    if direction == "download":
        return host.nbytes / _seconds(device, lambda: buffer.read(out=host)) / 1e9
    target = Buffer.empty(host.shape, host.dtype, device=device)
    return 2 * host.nbytes / _seconds(device, lambda: target.copy_from(buffer)) / 1e9


def _arithmetic_rate(device: Device, *, dtype: type[np.floating[Any]]) -> float | None:
    if dtype is np.float64 and not device.has_fp64:
        return None
    native = device.native_vector_width_float if dtype is np.float32 else device.native_vector_width_double
    width = native if native in (2, 4, 8, 16) else 1
    kernel = _program(dtype, width)["arithmetic"]

    items = 1
    while True:
        out = Buffer.empty((items, width), dtype, device=device)
        run = partial(kernel.over(items), out, 1.0)
        # A first launch at a new size may compile.
        if (
            min(_elapsed(device, run, 1), _elapsed(device, run, 1)) > _SAMPLE_SECONDS
            or items >= _MOST_WORK_ITEMS
        ):
            break
        items *= 8

    expected = sum(range(_CHAINS)) + _CHAINS * (_TURNS + np.arange(items) % 2)
    if (out.read() != expected[:, None]).any():
        raise Error("the arithmetic test gave wrong sums", device=device.name, advice="Run `claret doctor`.")
    return 2 * items * width * _CHAINS * _TURNS / _seconds(device, run) / 1e9


MEASUREMENTS = (
    Measurement("launch", "Launch, one of many", "us", partial(_launch_cost, wait=False)),
    Measurement("launch_and_wait", "Launch and wait", "us", partial(_launch_cost, wait=True)),
    Measurement("upload", "Upload", "GB/s", partial(_bandwidth, direction="upload")),
    Measurement("download", "Download", "GB/s", partial(_bandwidth, direction="download")),
    Measurement(
        "copy", "Copy on the device, read plus written", "GB/s", partial(_bandwidth, direction="copy")
    ),
    Measurement("float32", "Multiply-add, float32", "GFLOP/s", partial(_arithmetic_rate, dtype=np.float32)),
    Measurement("float64", "Multiply-add, float64", "GFLOP/s", partial(_arithmetic_rate, dtype=np.float64)),
)
