"""The time from source text to a first result, after an edit and in a second process, against PyOpenCL.

    python benchmarks/edit_and_run.py [SELECTOR ...]

Each sample is a new process that already has its context. All caches are on, and hold the previous version.
"""

from __future__ import annotations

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

ROUNDS = 7
SOURCE = Path(__file__).with_name("build_cache.cl")
CACHES = ("CLARET_CACHE_DIR", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR")


def first_result(library: str, version: int) -> float:
    source = SOURCE.read_text().replace("+ 0.5f", f"+ 0.5{version:03}f")
    device, speeds = cl.device(), np.zeros(64, np.float32)
    if library == "claret":
        buffer = cl.Buffer(speeds)
        device.queue.finish()
        start = time.perf_counter()
        cl.Program(source).thermal_speeds.over(64)(buffer, 1)
        buffer.read(speeds)
    else:
        import pyopencl

        context = pyopencl.Context([pyopencl.Device.from_int_ptr(device.int_ptr)])
        queue, memory = pyopencl.CommandQueue(context), pyopencl.Buffer(context, 0, speeds.nbytes)
        queue.finish()
        start = time.perf_counter()
        pyopencl.Program(context, source).build().thermal_speeds(queue, (64,), None, memory, np.float32(1))
        pyopencl.enqueue_copy(queue, speeds, memory)
    seconds = time.perf_counter() - start
    assert speeds.any()
    return seconds


def results(selector: str) -> list[report.Result]:
    samples: dict[tuple[str, str], list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for version in range(ROUNDS + 1):
            for start in ("edited", "second start"):
                for library in ("claret", "pyopencl"):
                    variables = dict.fromkeys(CACHES, os.path.join(folder, library))
                    variables |= {"CLARET_DEVICE": selector, "PYTHONWARNINGS": "ignore"}
                    command = [sys.executable, __file__, "--start", library, str(version)]
                    seconds = float(subprocess.check_output(command, env=os.environ | variables))
                    samples.setdefault((start, library), []).append(seconds)
    median = {key: statistics.median(found[1:]) for key, found in samples.items()}
    return [
        report.Result(start, "PyOpenCL", median[start, "claret"], median[start, "pyopencl"], "time", 1.2)
        for start in ("edited", "second start")
    ]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--start"]:
        print(first_result(sys.argv[2], int(sys.argv[3])))
    else:
        for selector in sys.argv[1:] or [cl.device().platform.name]:
            device = cl.device(selector)
            report.show(results(selector), f"{device.name} ({device.platform.name})")
