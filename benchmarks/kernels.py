"""Kernels in Python, with their bounds checks, beside hand-written OpenCL C and Numba in one run."""

from __future__ import annotations

import argparse
import functools
import gc
import importlib.util
import itertools
import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from report import Result, show
from timing import Contender, medians

import claret as cl
import claret.array as xp

BY_HAND = cl.Program(Path(__file__).with_suffix(".cl").read_text(encoding="utf-8"))
ROWS = (64,), (256,), (1024,)
TILES = (16, 16), (32, 8), (256, 1), (1024, 1)


class Work(NamedTuple):
    example: str
    name: str
    arguments: tuple[Any, ...]
    """The first is the output."""
    by_hand: Callable[..., object]
    """Takes a local size, and then the arguments."""
    local_sizes: tuple[tuple[int, ...], ...]
    """The hand-written kernel gets the best of these."""


@functools.cache
def example(name: str) -> dict[str, Any]:
    """Its names. Loading it counts as translation, since the decorator reads the function."""
    path = Path(__file__).parents[1] / "examples" / "kernels" / f"{name}.py"
    code, names = compile(path.read_bytes(), path, "exec"), {"__name__": name}
    gc.collect()  # Or a collection of all that came before may fall into the timing.
    start = time.perf_counter()
    exec(code, names)
    return names | {"load_seconds": time.perf_counter() - start}


def works(side: int) -> Iterator[Work]:
    rng, f4 = np.random.default_rng(0), np.float32

    def work(file: str, name: str, arguments: Any, grid: Any, sizes: Any, numbers: Any) -> Work:
        arrays, kernel = sum(isinstance(each, np.ndarray) for each in arguments), BY_HAND[name]

        def by_hand(local: Any, *given: Any) -> None:
            kernel.over(grid, local=local, pad=True)(*given[:arrays], *numbers, *given[arrays:])

        return Work(file, name, arguments, by_hand, sizes)

    n = side // 2
    axes = np.linspace(-2.2, 0.8, n, dtype=f4), np.linspace(-1.2, 1.2, n, dtype=f4)
    yield work("mandelbrot", "mandelbrot", (np.zeros((n, n), "i4"), *axes, 255), (n, n), TILES, (n, n))
    n = side
    plates = np.zeros((n, n), f4), rng.random((n, n), f4)
    yield work("stencil", "smooth", (*plates, 0.2), (n - 2, n - 2), TILES, (n, n))
    n = side**2 // 4
    values = rng.standard_normal(n, f4)
    yield work("histogram", "histogram", (np.zeros(4096, "i4"), values, -4.0, 4.0), n, ROWS, (n, 4096))
    n = side // 4 - 3
    matrices = np.zeros((n, n), f4), *rng.random((2, n, n), f4)
    yield work("matmul", "matmul", matrices, (n, n), ((16, 16),), (n, n, n))
    n = side**2 // 1024 + 5
    yield work("nbody", "accelerations", (np.zeros((n, 3), f4), rng.random((n, 4), f4)), n, ((128,),), (n,))
    n = side**2 // 32
    matrix = example("sparse")["random_matrix"](n, rng)
    yield work("sparse", "sparse_product", (np.zeros(n, f4), *matrix, rng.random(n, f4)), n, ROWS, (n,))
    n = side // 4
    yield Work(
        "alignment", "align", (np.zeros((n + 1, n + 1), "i4"), *rng.integers(0, 4, (2, n), "u1")), align, ROWS
    )
    scene = example("ray_tracer")["SCENE"]
    yield work("ray_tracer", "render", (np.zeros((n, n, 3), "u1"), scene), (n, n), TILES, (len(scene), n, n))


def align(local: Any, scores: Any, a: Any, b: Any) -> None:
    n, m, kernel = len(a), len(b), BY_HAND.align
    for diagonal in range(2, n + m + 1):
        first, last = max(1, diagonal - m), min(n, diagonal - 1)
        kernel.over(last - first + 1, local=local, pad=True)(scores, a, b, m + 1, diagonal, first, last)


def compare(work: Work, device: cl.Device) -> Iterator[Result]:
    kernel, finish = example(work.example)[work.name], device.queue.finish
    ours = [xp.asarray(each) if isinstance(each, np.ndarray) else each for each in work.arguments]
    gc.collect()
    start = time.perf_counter()
    kernel.source(*ours)
    translation = time.perf_counter() - start + example(work.example)["load_seconds"]
    with cl.profile() as profile:
        kernel(*ours)
    build = next(record.duration for record in profile.records if record.kind == "build")
    result = np.asarray(ours[0])

    def check(peer: str, output: Any) -> None:
        # The hand-written code fuses products with sums, which moves the edges of the two pictures.
        if np.isclose(output, result, rtol=1e-3, atol=1e-3 + (result.dtype == "u1")).mean() < 0.99:
            raise SystemExit(f"Claret and {peer} disagree on {work.example}")

    by_hand, buffers = (
        {},
        [cl.Buffer(each) if isinstance(each, np.ndarray) else each for each in work.arguments],
    )
    for local in work.local_sizes:
        if np.prod(local) <= BY_HAND[work.name].work_group_info().max_size:
            buffers[0].write(work.arguments[0])
            work.by_hand(local, *buffers)
            check("the hand-written kernel", buffers[0].read())
            by_hand[str(local)] = Contender(functools.partial(work.by_hand, local, *buffers), finish)
    trial = medians(by_hand, rounds=3)
    contenders = {
        "Claret": Contender(lambda: kernel(*ours), finish),
        "C": by_hand[min(trial, key=trial.__getitem__)],
    }
    has_numba = device.type == cl.DeviceType.CPU and importlib.util.find_spec("numba")
    if has_numba and (theirs := getattr(importlib.import_module("kernels_in_numba"), work.name, None)):
        theirs(*work.arguments)
        check("Numba", work.arguments[0])
        contenders["Numba"] = Contender(lambda: theirs(*work.arguments), lambda: None)
    seconds = medians(contenders)
    yield Result(work.example, "OpenCL C", seconds["Claret"], seconds["C"], "time", 1.5)
    if "Numba" in seconds:
        yield Result(work.example, "Numba", seconds["Claret"], seconds["Numba"], "time", 1)
    yield Result(f"{work.example}, translation", "its build", translation, build, "time", 0.2)


@cl.kernel
def axpy(z: Any, x: Any, y: Any, a: float) -> None:
    for i in cl.grid(len(z)):
        z[i] = a * x[i] + y[i]


def host_cost(device: cl.Device) -> Iterator[Result]:
    n, kernel, factors = 256, BY_HAND.axpy, itertools.cycle([0.5, 1.5, 2.5])
    for kind, make in ("buffers", cl.Buffer), ("arrays", xp.asarray):
        z, x, y = map(make, np.ones((3, n), np.float32))
        calls = {
            "Python": lambda z=z, x=x, y=y: axpy(z, x, y, next(factors)),
            "C": lambda z=z, x=x, y=y: kernel.over(n)(z, x, y, next(factors), n),
        }
        contenders = {name: Contender(call, device.queue.finish) for name, call in calls.items()}
        seconds = medians(contenders, rounds=25, enqueue_only=True)
        yield Result(f"a call with three {kind}", "Program", seconds["Python"], seconds["C"], "time", 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", help="names in examples/kernels; by default, all")
    parser.add_argument("--device", help="a selector; by default, the current device")
    parser.add_argument(
        "--side", type=int, help="of the stencil, which scales all work; 8192 on a GPU, else 2048"
    )
    options = parser.parse_args()
    # Builds are timed, so none may come from a cache.
    os.environ.update(CLARET_CACHE_SIZE="0", CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0")
    with cl.device(options.device) as chosen:
        rows = [*host_cost(chosen)]
        for each in works(options.side or (8192 if chosen.type == cl.DeviceType.GPU else 2048)):
            if each.example in (options.examples or [each.example]):
                rows += compare(each, chosen)
    show(sorted(rows, key=lambda row: row.peer), f"{chosen.name} ({chosen.platform.name})")
    mean = statistics.geometric_mean(row.ratio or 1 for row in rows if row.peer == "OpenCL C")
    print(f"Geometric mean against OpenCL C: {mean:.2f} (target: at most 1.1)")
