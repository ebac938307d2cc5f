"""Times the first call of each whole program on a GPU, with every cache empty, against `jax.jit`'s.

    python benchmarks/first_calls.py [--device SELECTOR] [--rounds N] [PROGRAM ...]

Each sample is a new process, so nothing is left in memory from an earlier program either. The clock starts when the
library is imported and the inputs are on the device, and stops when the result is ready there.
"""

from __future__ import annotations

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time

import report
from edit_and_run import CACHES
from program_suite import PROGRAMS
from programs import claret_library, jax_library

import claret as cl

LIBRARIES = ("Claret", "jax.jit")


def first_call(library_name: str, name: str) -> float:
    program = PROGRAMS[name]
    is_ours = library_name == "Claret"
    library = claret_library(cl.device()) if is_ours else jax_library(importlib.import_module("jax"))
    inputs, call = [*map(library.upload, program.inputs(program.gpu_size))], library.prepare(program.run)
    library.finish(inputs)
    start = time.perf_counter()
    library.finish(call(*inputs))
    return time.perf_counter() - start


def in_new_process(library_name: str, name: str, selector: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        variables = dict.fromkeys(CACHES, folder) | {"CLARET_DEVICE": selector}
        command = [sys.executable, __file__, "--sample", library_name, name]
        return float(subprocess.check_output(command, env=os.environ | variables))


def compare(name: str, selector: str, rounds: int) -> report.Result:
    samples = [[in_new_process(library, name, selector) for library in LIBRARIES] for _ in range(rounds)]
    print(name, samples, file=sys.stderr)
    ours, theirs = map(statistics.median, zip(*samples, strict=True))
    return report.Result(name, "jax.jit", ours, theirs, "time", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=", ".join(PROGRAMS))
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--rounds", type=int, default=3, metavar="N")
    parser.add_argument("--sample", choices=LIBRARIES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.programs) - set(PROGRAMS):
        parser.error(f"there is no program {min(unknown)!r}")
    if options.sample:
        print(first_call(options.sample, *options.programs))
    else:
        results = [compare(name, options.device, options.rounds) for name in options.programs or PROGRAMS]
        report.show(results, cl.device(options.device).name)


if __name__ == "__main__":
    main()
