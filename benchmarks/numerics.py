"""Fourier transforms, products, linear algebra and sorts, against CuPy on a GPU and against NumPy on a CPU.

Each result is compared with the other library's before it is timed.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import report
from libraries import Claret, CuPy, Library
from report import Result
from timing import Contender, medians

import claret as cl

ROWS = ("fft", "filter", "matmul", "solve", "stacks", "sort")
CPU_BOUND = 1.2


class Work(NamedTuple):
    title: str
    compute: Callable[..., Any]
    """Of a namespace and the operands."""
    operands: tuple[np.ndarray, ...]
    gpu_bound: float
    cpu_bound: float = CPU_BOUND


def normal(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    dtype = np.dtype(dtype)
    parts = np.random.default_rng(shape).standard_normal(
        math.prod(shape) * (1 + (dtype.kind == "c")), np.finfo(dtype).dtype
    )
    return parts.view(dtype).reshape(shape)


def positive(*shape: int) -> np.ndarray:
    a = normal(*shape)
    return a @ a.mT / shape[-1] + np.eye(shape[-1], dtype=np.float32)


def works(row: str, shrink: int, has_fp64: bool) -> Iterator[Work]:
    side, count = 4096 // shrink, 10**6 // shrink**2
    if row == "fft":
        yield Work(
            f"fft of {4 * side // shrink} rows of 1024",
            lambda m, x: m.fft.fft(x),
            (normal(4 * side // shrink, 1024, dtype="c8"),),
            2.2,
        )
        cube = 256 // 2 ** (2 * (shrink.bit_length() - 1) // 3)
        for shape in [(side * side,), (side, side), (3000 // shrink,) * 2, (cube,) * 3, (side, 4099)]:
            yield Work(
                f"fftn of {' x '.join(map(str, shape))}",
                lambda m, x: m.fft.fftn(x),
                (normal(*shape, dtype="c8"),),
                2.2,
            )
    elif row == "filter":
        # The filter is symmetric, since cuFFT's result for a spectrum that no real array has is undefined.
        squares = np.fft.fftfreq(side)[:, None] ** 2 + np.fft.rfftfreq(side) ** 2
        operands = normal(side, side), np.exp(-10 * squares, dtype=np.float32)
        yield Work(
            f"irfft2(rfft2(u) * k), {side}",
            lambda m, u, k: m.fft.irfft2(m.fft.rfft2(u) * k),
            operands,
            1.3,
            1.0,
        )
    elif row == "matmul":
        cases = [(side, "float32", 1.15), (side, "float64", 1.5), (min(side, 512), "float32", 1.2)]
        for n, dtype, bound in (case for case in cases if has_fp64 or case[1] != "float64"):
            yield Work(
                f"matmul {n}, {dtype}",
                lambda m, a, b: a @ b,
                (normal(n, n, dtype=dtype), normal(n, n, dtype=dtype)[::-1].copy()),
                bound,
            )
        operands = normal(2 * side, 2 * side), normal(2 * side)
        yield Work(f"matrix @ vector, {2 * side}", lambda m, a, v: a @ v, operands, 1.05)
        yield Work(f"vector @ matrix, {2 * side}", lambda m, a, v: v @ a, operands, 1.05)
    elif row == "solve":
        a = positive(side, side)
        shuffled = np.random.default_rng(0).permutation(a)
        yield Work(f"solve {side}", lambda m, a, b: m.linalg.solve(a, b), (shuffled, normal(side)), 3)
        yield Work(f"cholesky {side}", lambda m, a: m.linalg.cholesky(a), (a,), 3)
    elif row == "sort":
        for dtype in ("float32", "float64")[: 1 + has_fp64]:
            keys = normal(side * side, dtype=dtype)
            yield Work(f"sort {keys.size}, {dtype}", lambda m, x: m.sort(x), (keys,), 1, 1)
        for length in (side // 4, side // 32):
            rows = normal(side * side // length, length)
            yield Work(f"sort {len(rows)} rows of {length}", lambda m, x: m.sort(x), (rows,), 1, 1)
        yield Work(f"cumsum {side * side}", lambda m, x: m.cumsum(x), (normal(side * side),), 1, 1)
    else:
        a, b = positive(count, 3, 3), normal(count, 3, 1)
        yield Work(f"{count} 3 x 3 inv", lambda m, a: m.linalg.inv(a), (a,), 1)
        yield Work(f"{count} 3 x 3 solve", lambda m, a, b: m.linalg.solve(a, b), (a, b), 1)
        yield Work(f"{count} 3 x 3 @", lambda m, a, b: a @ b, (a, normal(count, 3, 3)), 1)
        yield Work(f"{count} 3 x 3 eigh", lambda m, a: m.linalg.eigh(a)[0], (a,), 1)


def compare(work: Work, ours: Library, peer: Library, rounds: int) -> Result:
    contenders, results = {}, []
    for library in (ours, peer):
        run = library.bind(work.compute, *map(library.upload, work.operands))
        results.append(library.download(run()))
        contenders[library.name] = Contender(run, library.finish)
    if not np.linalg.norm(results[0] - results[1]) <= 1e-3 * np.linalg.norm(results[1]):
        raise SystemExit(f"Claret and {peer.name} disagree on {work.title}")
    seconds = medians(contenders, rounds=rounds)
    bound = work.cpu_bound if peer.name == "NumPy" else work.gpu_bound
    return Result(work.title, peer.name, seconds[ours.name], seconds[peer.name], "time", bound)


def measure(row: str, ours: Library, peer: Library, shrink: int, rounds: int) -> list[Result]:
    results = [compare(work, ours, peer, rounds) for work in works(row, shrink, ours.device.has_fp64)]
    if row == "fft":
        means = (
            statistics.geometric_mean(each) for each in zip(*(result[2:4] for result in results), strict=True)
        )
        bound = CPU_BOUND if peer.name == "NumPy" else 1.3
        results.append(Result("geometric mean of these", peer.name, next(means), next(means), "time", bound))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)} (default: all)")
    parser.add_argument("--device", help="a selector, such as gpu, pocl or 0:1")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--rounds", type=int, default=9, choices=range(1, 100), metavar="N", help="samples of each"
    )
    parser.add_argument(
        "--shrink", type=int, default=1, choices=[2**i for i in range(8)], help="divide each side by this"
    )
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    try:
        device = cl.device(options.device)
    except cl.Error as error:
        raise SystemExit(str(error)) from None
    try:
        peer: Library = CuPy(device)
    except ImportError:
        peer = Library(device)

    results = []
    with device:
        for row in options.rows or ROWS:
            print(f"measuring {row}", file=sys.stderr)
            results += measure(row, Claret(device), peer, options.shrink, options.rounds)
    if options.json:
        about = {"name": device.name, "platform": device.platform.name, "driver": device.driver_version}
        print(json.dumps(report.as_json(about, results), indent=1))
    else:
        report.show(results, f"{device.name} ({device.platform.name})")


if __name__ == "__main__":
    main()
