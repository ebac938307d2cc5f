"""How long a new process takes to have a program ready, with an empty cache and with a warm one.

    python benchmarks/build_cache.py [SELECTOR ...]

The clock starts at `Program(path)`, in a process that has its context. "Ready" is every kernel with its
signature. The drivers' own caches are empty each time, so all that is gained is Claret's doing.
"""

from __future__ import annotations

import inspect
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import report

import claret as cl
from claret.programs.compiler._compiler import Compiler

ROUNDS = 5
SOURCE = Path(__file__).with_name("build_cache.cl")
DRIVERS_CACHES = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR")


def start_up(mode: str) -> tuple[float, float]:
    """Seconds until the program is ready, and until a kernel has run, in this process."""
    device = cl.device()
    device.queue.finish()
    start = time.perf_counter()
    program = cl.Program(SOURCE)
    if mode == "driver":
        # What a cache in C would do: one build, and its binary.
        compiler = Compiler(device.context, device)
        compiler.binary(compiler.compile(program._origin.units[0])[0])
        return time.perf_counter() - start, 0
    for name in program.kernel_names:
        inspect.signature(program[name])
    ready = time.perf_counter() - start
    program.thermal_speeds.over(64)(np.zeros(64, np.float32), 1)
    return ready, time.perf_counter() - start


def in_new_process(mode: str, selector: str, cache: str) -> list[float]:
    with tempfile.TemporaryDirectory() as empty:
        variables = dict.fromkeys(DRIVERS_CACHES, empty) | {
            "CLARET_DEVICE": selector,
            "CLARET_CACHE_DIR": cache,
        }
        output = subprocess.check_output(
            [sys.executable, __file__, "--start", mode], env=os.environ | variables
        )
    return [float(word) for word in output.split()]


def results(selector: str) -> list[report.Result]:
    samples: dict[str, list[list[float]]] = {"driver": [], "cold": [], "cached": []}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            for mode, seconds in samples.items():
                seconds.append(in_new_process(mode, selector, cache))
    ready, run = (
        {mode: statistics.median(s[i] for s in found) for mode, found in samples.items()} for i in (0, 1)
    )
    return [
        report.Result("ready, cached", "cold", ready["cached"], ready["cold"], "time", 1 / 3),
        report.Result("first result, cached", "cold", run["cached"], run["cold"], "time", 1),
        report.Result("ready, cold", "one build by the driver", ready["cold"], ready["driver"], "time", 2),
    ]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--start"]:
        print(*start_up(sys.argv[2]))
    else:
        for selector in sys.argv[1:] or [cl.device().platform.name]:
            device = cl.device(selector)
            report.show(results(selector), f"{device.name} ({device.platform.name})")
