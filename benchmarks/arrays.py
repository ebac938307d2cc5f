"""Measures Claret against whichever peers are installed, and prints every ratio beside its target.

    python benchmarks/arrays.py [--device SELECTOR] [--json] [ROW ...]

Every figure is the median of samples taken in turns, on random data, after the result has been checked.
"""

from __future__ import annotations

import argparse
import functools
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import report
import scaling
from libraries import PEERS, Claret, Library
from report import Result
from timing import Contender, medians
from works import CPU_SIZES, DEVICE_COPY, GPU_SIZES, WORKS, Sizes, Work, random_operands

import claret as cl

ROWS = ["launch", *(work.key for work in WORKS), "scaling"]


@functools.cache
def load_peer(name: str, device: cl.Device) -> Library | None:
    try:
        return PEERS[name](device)
    except ImportError as error:
        print(f"{name} is left out: {error}", file=sys.stderr)
        return None


def expected_result(work: Work, operands: list[np.ndarray]) -> np.ndarray:
    if work.compute is None:
        return operands[0]
    precise = [host.astype(np.float64) if host.dtype.kind == "f" else host for host in operands]
    return np.asarray(work.compute(np, *precise))


def check(name: str, work: Work, result: np.ndarray, expected: np.ndarray) -> None:
    if result.shape != expected.shape:
        is_right = False
    elif result.dtype == expected.dtype:
        is_right = np.array_equal(result, expected)
    else:
        is_right = abs(result - expected).max() <= 1e-3 * abs(expected).max()
    if not is_right:
        raise SystemExit(f"{name} gave a wrong result for {work.title}")


def prepare(library: Library, work: Work, operands: list[np.ndarray], expected: np.ndarray) -> Contender:
    """The library's way to do the work, once it has been seen to give the right result."""
    arrays = [library.upload(host) for host in operands]
    run: Callable[[], Any]
    if work.compute is not None:
        run = library.bind(work.compute, *arrays)
    elif work.key == "upload":
        run = functools.partial(library.upload, operands[0])
    else:
        run = functools.partial(library.download, arrays[0], np.ones_like(operands[0]))
    check(library.name, work, run() if work.key == "download" else library.download(run()), expected)
    return Contender(run, library.finish)


def device_copy(device: cl.Device, operands: list[np.ndarray]) -> Contender:
    """A copy that moves as many bytes as reading the operands and writing one result does."""
    source = cl.Buffer(np.resize(operands[0], operands[0].size * (len(operands) + 1) // 2), device=device)
    target = cl.Buffer.empty(source.shape, source.dtype, device=device)
    return Contender(lambda: target.copy_from(source), device.queue.finish)


def compare(device: cl.Device, work: Work, sizes: Sizes, is_gpu: bool) -> Iterator[Result]:
    targets = work.on_gpu if is_gpu else work.on_cpu
    operands = random_operands(work, sizes)
    expected = expected_result(work, operands)
    contenders = {"Claret": prepare(Claret(device), work, operands, expected)}
    for name, _, _ in targets:
        if name == DEVICE_COPY:
            contenders[name] = device_copy(device, operands)
        elif peer := load_peer(name, device):
            contenders[name] = prepare(peer, work, operands, expected)
    seconds = medians(contenders, enqueue_only=work.key == "small")
    for name, kind, bound in targets:
        yield Result(work.title, name, seconds["Claret"], seconds.get(name), kind, bound)


def measure(device: cl.Device, row: str, sizes: Sizes, is_gpu: bool) -> list[Result]:
    if row == "launch":
        import launch

        return list(launch.results(device))
    if row == "scaling":
        return list(scaling.results(device, sizes))
    (work,) = (work for work in WORKS if work.key == row)
    return list(compare(device, work, sizes, is_gpu))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)} (default: all)")
    parser.add_argument("--device", help="a selector, such as gpu, pocl or 0:1")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument(
        "--shrink", type=int, default=1, metavar="N", help="use 1/N of the elements, as a trial"
    )
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    if not 1 <= options.shrink <= 2**16:
        parser.error("--shrink must be from 1 to 65536")
    try:
        device = cl.device(options.device)
    except cl.Error as error:
        raise SystemExit(str(error)) from None

    is_gpu = device in cl.devices("gpu")
    sizes = (GPU_SIZES if is_gpu else CPU_SIZES).times(1 / options.shrink)
    results = []
    with device:
        for row in options.rows or ROWS:
            print(f"measuring {row}", file=sys.stderr)
            results += measure(device, row, sizes, is_gpu)

    if options.json:
        about = {"name": device.name, "platform": device.platform.name, "driver": device.driver_version}
        print(json.dumps(report.as_json({**about, **sizes._asdict()}, results), indent=1))
    else:
        title = f"{device.name} ({device.platform.name}): {sizes.elements:,} elements"
        report.show(results, f"{title}, matmul of side {sizes.factor_side}")


if __name__ == "__main__":
    main()
