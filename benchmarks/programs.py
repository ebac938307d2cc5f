"""Times whole NumPy programs beside CuPy and `jax.jit` on a GPU, and beside NumPy on a CPU.

    python benchmarks/programs.py [--device SELECTOR] [--json] [PROGRAM ...]

Every figure is the median of samples taken in turns, after the result has been checked against CuPy's, or NumPy's
in double precision. The first call is timed too: for an empty cache, point CLARET_CACHE_DIR at a new folder.
`first_calls.py` times it in new processes. Each program's times go to standard error as soon as they are known.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from program_suite import PROGRAMS, STATEMENTS, Program
from rich import box
from rich.console import Console
from rich.table import Table
from timing import Contender, medians

import claret as cl
import claret.array as xp

FORMAT_VERSION = 1
RECORDED = "cl.record"


class Library(NamedTuple):
    upload: Callable[[np.ndarray], Any]
    prepare: Callable[[Callable[..., Any]], Callable[..., Any]]
    """From a program to a function of its inputs, which enqueues all its work."""
    finish: Callable[[Any], object]
    download: Callable[[Any], np.ndarray] = np.asarray


def as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def evaluated(run: Callable[..., Any]) -> Callable[..., Any]:
    def call(*inputs: Any) -> Any:
        result = run(xp, *inputs)
        xp.evaluate(*as_tuple(result))
        return result

    return call


def libraries(device: cl.Device) -> dict[str, Library]:
    ours = claret_library(device)
    found = {
        "Claret": ours,
        RECORDED: ours._replace(prepare=lambda run: cl.record(functools.partial(run, xp))),
    }
    if device.type & cl.DeviceType.CPU:
        return found | {"NumPy": Library(np.copy, lambda run: functools.partial(run, np), lambda _: None)}
    for name in ("cupy", "jax"):
        try:
            module = importlib.import_module(name)
        except ImportError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
            continue
        found |= {"CuPy": cupy_library(module)} if name == "cupy" else {"jax.jit": jax_library(module)}
    return found


def claret_library(device: cl.Device) -> Library:
    return Library(xp.asarray, evaluated, lambda _: device.queue.finish())


def cupy_library(cupy: Any) -> Library:
    synchronize = cupy.cuda.Device().synchronize
    return Library(
        cupy.asarray, lambda run: functools.partial(run, cupy), lambda _: synchronize(), cupy.asnumpy
    )


def jax_library(jax: Any) -> Library:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_default_matmul_precision", "highest")
    return Library(
        jax.numpy.asarray, lambda run: jax.jit(functools.partial(run, jax.numpy)), jax.block_until_ready
    )


def check(what: str, results: list[np.ndarray], expected: Sequence[np.ndarray]) -> None:
    for ours, theirs in zip(results, expected, strict=True):
        if ours.shape != theirs.shape or not abs(ours - theirs).max() <= 2e-3 * max(
            theirs.max(), -theirs.min()
        ):
            raise SystemExit(f"{what} gave a wrong result")


def contender(library: Library, call: Callable[..., Any], inputs: list[Any]) -> Contender:
    last = [None]

    def run() -> None:
        last[0] = call(*inputs)

    return Contender(run, lambda: library.finish(last[0]))


def measure(name: str, program: Program, size: int, rivals: dict[str, Library]) -> dict[str, Any]:
    hosts = program.inputs(size)
    contenders, first_calls, results = {}, {}, {}
    for rival, library in rivals.items():
        inputs, call = [library.upload(host) for host in hosts], library.prepare(program.run)
        library.finish(inputs)
        start = time.perf_counter()
        library.finish(result := call(*inputs))
        first_calls[rival] = time.perf_counter() - start
        results[rival] = [library.download(each) for each in as_tuple(result)]
        contenders[rival] = contender(library, call, inputs)
    # At a GPU's sizes NumPy would take minutes, so there the libraries check each other.
    expected = results.get("CuPy") or as_tuple(program.run(np, *(host.astype(np.float64) for host in hosts)))
    for rival, result in results.items():
        if result is not expected:
            check(f"{rival}, for {name},", result, expected)
    with cl.profile() as profile:
        contenders["Claret"].run()
    kernels = sum(record.kind == "kernel" for record in profile.records)
    return {
        "program": name,
        "kernels": kernels,
        "seconds": medians(contenders, rounds=5),
        "first_call": first_calls,
    }


def measure_statement(name: str, rivals: dict[str, Library]) -> dict[str, Any]:
    contenders = {}
    for rival, library in rivals.items():
        if rival not in ("jax.jit", RECORDED):
            a, b = (library.upload(np.arange(256, dtype=np.float32)) for _ in "ab")
            names = {
                "a": a,
                "b": b,
                "square": b.reshape(16, 16),
                "evaluate": xp.evaluate if rival == "Claret" else id,
            }
            exec(f"def run(): {STATEMENTS[name][0]}", names)
            contenders[rival] = Contender(names["run"], functools.partial(library.finish, None))
    return {"program": name, "seconds": medians(contenders, enqueue_only=True)}


def show(rows: list[dict[str, Any]], peers: list[str], title: str) -> None:
    pairs = [(ours, peer) for peer in peers for ours in ("Claret", RECORDED)]
    headings = [f"speed against {peer}" if ours == "Claret" else "recorded" for ours, peer in pairs]
    table = Table("program", "kernels", "Claret, us", *headings, "first call, s", title=title, box=box.SIMPLE)
    speeds: dict[tuple[str, str], list[float]] = {pair: [] for pair in pairs}
    for row in rows:
        seconds = row["seconds"]
        ratios = {pair: seconds[pair[1]] / seconds[pair[0]] for pair in pairs if seconds.keys() >= set(pair)}
        for pair, ratio in ratios.items() if "kernels" in row else ():
            speeds[pair].append(ratio)
        first = " / ".join(
            f"{each:.2f}" for name, each in row.get("first_call", {}).items() if name != RECORDED
        )
        cells = [f"{ratios[pair]:.2f}" if pair in ratios else "" for pair in pairs]
        table.add_row(
            row["program"], str(row.get("kernels", "")), f"{seconds['Claret'] * 1e6:.2f}", *cells, first
        )
    means = [f"{statistics.geometric_mean(each):.2f}" if each else "" for each in speeds.values()]
    table.add_row("geometric mean", "", "", *means)
    Console(markup=False, width=160).print(table)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=", ".join([*PROGRAMS, *STATEMENTS]))
    parser.add_argument("--device")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--shrink", type=int, default=1, help="divide each size by this")
    options = parser.parse_args()
    if unknown := set(options.programs) - {*PROGRAMS, *STATEMENTS}:
        parser.error(f"there is no program {min(unknown)!r}")
    with cl.device(options.device) as device:
        rivals, rows = libraries(device), []
        for name in options.programs or [*PROGRAMS, *STATEMENTS]:
            if program := PROGRAMS.get(name):
                size = program.cpu_size if "NumPy" in rivals else program.gpu_size
                rows.append(measure(name, program, max(size // options.shrink, 4), rivals))
            else:
                rows.append(measure_statement(name, rivals))
            print(json.dumps(rows[-1]), file=sys.stderr)
            xp.clear_pool()
    if options.json:
        print(json.dumps({"version": FORMAT_VERSION, "device": device.name, "results": rows}))
    else:
        show(rows, [name for name in rivals if name not in ("Claret", RECORDED)], device.name)


if __name__ == "__main__":
    main()
