"""The cost of a launch, a wait, a small read, a replay and the import, beside C and PyOpenCL in one run."""

from __future__ import annotations

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from report import Result, show

import claret as cl

SOURCE = """
kernel void axpy(global float *z, global const float *x, global const float *y, float a, int n) {
    int i = get_global_id(0);
    if (i < n) z[i] = a * x[i] + y[i];
}"""
N = 256
CALLS = 500
LAUNCHES_A_STEP = 20
ROUNDS = 101
FUNCTIONS = [
    "clSetKernelArg",
    "clEnqueueNDRangeKernel",
    "clWaitForEvents",
    "clReleaseEvent",
    "clEnqueueReadBuffer",
]

# The loops for "launch", "launch and wait", "read" and "replay", the wait that ends a sample, and the last result.
Contender = tuple[list[Callable[[], object]], Callable[[], object], Callable[[], np.ndarray]]


def with_claret(x: np.ndarray, y: np.ndarray) -> Contender:
    kernel, out = cl.Program(SOURCE).axpy, np.empty_like(x)
    buffers = cl.Buffer.empty(N, np.float32), cl.Buffer(x), cl.Buffer(y)
    factors = [float(i) for i in range(CALLS)]

    def launch(n: int = N) -> None:
        z, x, y = buffers
        for a in factors:
            kernel.over(n)(z, x, y, a, n)

    def launch_and_wait(n: int = N) -> None:
        z, x, y = buffers
        for a in factors:
            kernel.over(n)(z, x, y, a, n).wait()

    def read() -> None:
        z = buffers[0]
        for _ in factors:
            z.read(out)

    @cl.record
    def step(z: cl.Buffer, x: cl.Buffer, y: cl.Buffer) -> None:
        for a in range(CALLS - LAUNCHES_A_STEP, CALLS):
            kernel.over(N)(z, x, y, a, N)

    def replay() -> None:
        z, x, y = buffers
        for _ in range(CALLS // LAUNCHES_A_STEP):
            step(z, x, y)

    return [launch, launch_and_wait, read, replay], cl.device().queue.finish, buffers[0].read


def with_c(x: np.ndarray, y: np.ndarray) -> Contender:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_suffix(".c"), Path(folder, "launch.so")
        subprocess.run(
            [os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", source, "-o", built], check=True
        )
        library = ctypes.CDLL(str(built))
    queue, out = cl.Queue(), np.empty_like(x)
    objects = queue, cl.Program(SOURCE).axpy, cl.Buffer.empty(N, np.float32), cl.Buffer(x), cl.Buffer(y)
    addresses = [*map(queue.device.capabilities.address, FUNCTIONS), *(one.int_ptr for one in objects)]
    setup = (ctypes.c_void_p * len(addresses))(*addresses)

    def run(function: Callable[..., int], *arguments: object) -> None:
        if function(setup, CALLS, *arguments):
            raise RuntimeError(f"a call from C failed on {objects[0]}")

    ready = [cl.Program(SOURCE).axpy for _ in range(LAUNCHES_A_STEP)]
    for a, kernel in enumerate(ready, CALLS - LAUNCHES_A_STEP):
        kernel.over(N, queue=queue)(*objects[2:], a, N)
    handles = (ctypes.c_void_p * len(ready))(*(kernel.int_ptr for kernel in ready))
    loops = [
        lambda: run(library.launch, N, 0),
        lambda: run(library.launch, N, 1),
        lambda: run(library.read_back, ctypes.c_size_t(out.nbytes), ctypes.c_void_p(out.ctypes.data)),
        lambda: run(library.only_enqueue, N, handles, len(ready)),
    ]
    return loops, queue.finish, objects[2].read


def with_pyopencl(x: np.ndarray, y: np.ndarray) -> Contender | None:
    try:
        import pyopencl
    except ImportError:
        return None
    context = pyopencl.Context.from_int_ptr(cl.device().context.int_ptr)
    queue, out = pyopencl.CommandQueue(context), np.empty_like(x)
    kernel = pyopencl.Program(context, SOURCE).build().axpy
    kernel.set_scalar_arg_dtypes([None, None, None, np.float32, np.int32])
    flags = pyopencl.mem_flags.COPY_HOST_PTR
    buffers = [pyopencl.Buffer(context, flags, hostbuf=host) for host in (out, x, y)]
    factors = [float(i) for i in range(CALLS)]

    def launch(n: int = N) -> None:
        z, x, y = buffers
        for a in factors:
            kernel(queue, (n,), None, z, x, y, a, n)

    def result() -> np.ndarray:
        pyopencl.enqueue_copy(queue, out, buffers[0])
        return out

    return [launch], queue.finish, result


def results(device: cl.Device) -> list[Result]:
    """Medians of interleaved samples. A sample is CALLS calls and the wait for the last."""
    x, y = np.random.default_rng().random((2, N), np.float32)
    with device:
        makers = {"Claret": with_claret, "C": with_c, "PyOpenCL": with_pyopencl}
        contenders = {name: made for name, make in makers.items() if (made := make(x, y))}
        samples: dict[tuple[str, int], list[float]] = {}
        for row in range(4):
            for _ in range(ROUNDS):
                for name, (loops, finish, _) in contenders.items():
                    if row < len(loops):
                        start = time.perf_counter()
                        loops[row]()
                        finish()
                        samples.setdefault((name, row), []).append((time.perf_counter() - start) / CALLS)
        for _, _, result in contenders.values():
            np.testing.assert_allclose(result(), (CALLS - 1) * x + y, rtol=1e-5)
    seconds = {key: statistics.median(values) for key, values in samples.items()}
    gpu = device.type == cl.DeviceType.GPU
    rows = [
        Result("launch", "C", seconds["Claret", 0], seconds["C", 0], "time", 1.10 if gpu else 1.4),
        Result("launch", "PyOpenCL", seconds["Claret", 0], seconds.get(("PyOpenCL", 0)), "time", 1),
        Result(
            "20 launches, replayed", "C", seconds["Claret", 3], seconds["C", 3], "time", 1.1 if gpu else 1.3
        ),
    ]
    for row, work in enumerate(("launch and wait", "read 1 KiB") if gpu else (), 1):
        rows.append(Result(work, "C", seconds["Claret", row], seconds["C", row], "time", 1.15))
    return rows


def import_milliseconds(statement: str) -> float:
    """After NumPy's import, with bytecode cached as it is in an installed package."""
    code = f"import numpy, time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        runs = [float(subprocess.check_output([sys.executable, "-c", code], env=variables)) for _ in range(7)]
    return 1e3 * statistics.median(runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="a selector; by default, the current device")
    chosen = cl.device(parser.parse_args().device)
    show(results(chosen), f"{chosen.name} ({chosen.platform.name})")
    print(f"import claret: {import_milliseconds('import claret'):.1f} ms (target: at most 40)")
    print(f"and the first use of a name: {import_milliseconds('from claret import Program'):.1f} ms")
    print(f"import claret.array: {import_milliseconds('import claret.array'):.1f} ms")
