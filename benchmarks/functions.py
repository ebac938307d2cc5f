"""Times the functions that have kernels of their own against CuPy on a GPU, and NumPy elsewhere.

    python benchmarks/functions.py [--device SELECTOR] [--elements N] [--dtype DTYPE] [ROW ...]

Every figure is the median of samples taken in turns, on random data, after the two results have been compared.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from arrays import load_peer
from libraries import Claret, Library
from report import Result, show
from timing import Contender, medians

import claret as cl


def add_at(xp: Any, bins: int, keys: Any, values: Any) -> Any:
    totals = xp.zeros(bins, values.dtype)
    xp.add.at(totals, keys, values)
    return totals


def written_to(keys: Any) -> Any:
    keys[0] = 0
    return keys


# Each takes the namespace, and the data that its other parameters name.
ROWS: dict[str, Callable[..., Any]] = {
    "histogram, 256 bins": lambda xp, x: xp.histogram(x, 256)[0],
    "histogram, 1000 given edges": lambda xp, x, knots: xp.histogram(x, knots)[0],
    "bincount, 1000 bins": lambda xp, few: xp.bincount(few),
    "bincount, 2^20 bins": lambda xp, many: xp.bincount(many),
    "bincount, 1000 bins, weighted": lambda xp, few, x: xp.bincount(few, x),
    "median": lambda xp, x: xp.median(x),
    "median of rows of 1024": lambda xp, x: xp.median(x.reshape(-1, 1024), 1),
    "add.at, 1000 places": lambda xp, few, x: add_at(xp, 1000, few, x),
    "add.at, 2^14 places": lambda xp, some, x: add_at(xp, 1 << 14, some, x),
    "add.at, 2^20 places": lambda xp, many, x: add_at(xp, 1 << 20, many, x),
    # Claret remembers that an array of indices is in range. These have to be checked, and it waits for that.
    "add.at, 2^20 places, new indices": lambda xp, many, x: add_at(xp, 1 << 20, many ^ 1, x),
    "add.at, 2^20 places, changed indices": lambda xp, many, x: add_at(xp, 1 << 20, written_to(many), x),
    "add.at, 2^21 places": lambda xp, twice, x: add_at(xp, 1 << 21, twice, x),
    "add.at, 5 x 2^19 places": lambda xp, more, x: add_at(xp, 5 << 19, more, x),
    "add.at, 2^24 places": lambda xp, most, x: add_at(xp, 1 << 24, most, x),
    "add.at, 2^24 places, in order": lambda xp, rising, x: add_at(xp, 1 << 24, rising, x),
    "add.at, 2^24 places, normal": lambda xp, normal, x: add_at(xp, 1 << 24, normal, x),
    "add.at, 2^24 places, skewed": lambda xp, skewed, x: add_at(xp, 1 << 24, skewed, x),
    "add.at, 2^24 places, banded": lambda xp, banded, x: add_at(xp, 1 << 24, banded, x),
    "add.at, 2^21 places, changed indices": lambda xp, twice, x: add_at(xp, 1 << 21, written_to(twice), x),
    "add.at, in order, changed indices": lambda xp, rising, x: add_at(xp, 1 << 24, written_to(rising), x),
    "interp, 1000 points": lambda xp, x, knots: xp.interp(x, knots, knots * knots),
    "interp, 100,000 points": lambda xp, x, table: xp.interp(x, table, table * table),
    "convolve, 5 taps": lambda xp, x, knots: xp.convolve(x, knots[:5]),
    "convolve, 101 taps": lambda xp, x, knots: xp.convolve(x, knots[:101]),
    "convolve, 1000 taps": lambda xp, x, knots: xp.convolve(x, knots),
    "convolve, 2000 taps": lambda xp, x: xp.convolve(x, x[:2000]),
    # NumPy convolves directly, and would take minutes over all of x.
    "convolve, 2^18 by 2^14": lambda xp, x: xp.convolve(x[: 1 << 18], x[: 1 << 14]),
}


def make_data(elements: int, dtype: str) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    return {
        "x": rng.random(elements, dtype),
        "few": rng.integers(0, 1000, elements),
        "many": rng.integers(0, 1 << 20, elements),
        "knots": np.sort(rng.random(1000, dtype)),
        "some": rng.integers(0, 1 << 14, elements),
        "most": (most := rng.integers(0, 1 << 24, elements)),
        "rising": np.sort(most),
        "table": np.sort(rng.random(100_000, dtype)),
        "more": rng.integers(0, 5 << 19, elements),
        "normal": rng.normal(1 << 23, 1 << 20, elements).astype(np.int64) % (1 << 24),
        "skewed": (rng.random(elements) ** 4 * (1 << 24)).astype(np.int64),
        "twice": rng.integers(0, 1 << 21, elements),
        "banded": (np.arange(elements) + rng.integers(0, 10_000, elements)) % (1 << 24),
    }


def compare(row: str, data: dict[str, np.ndarray], ours: Library, peer: Library) -> Result:
    code = ROWS[row].__code__
    hosts = [data[name] for name in code.co_varnames[1 : code.co_argcount]]
    results, contenders = [], []
    for library in (ours, peer):
        run = library.bind(ROWS[row], *map(library.upload, hosts))
        results.append(library.download(run()))
        contenders.append(Contender(run, library.finish))
    found, expected = results
    if found.shape != expected.shape or not abs(found - expected).max() <= 1e-3 * abs(expected).max():
        raise SystemExit(f"Claret and {peer.name} disagree on {row}")
    seconds = medians(dict(zip(("ours", "theirs"), contenders, strict=True)), rounds=5)
    return Result(row, peer.name, seconds["ours"], seconds["theirs"], "time", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="the start of a row's name (default: all)")
    parser.add_argument("--device", help="a selector, such as gpu, pocl or 0:1")
    parser.add_argument("--elements", type=int, default=1 << 24, metavar="N", help="a multiple of 1024")
    parser.add_argument("--dtype", choices=("float32", "float64"), default="float32")
    options = parser.parse_args()
    rows = [row for row in ROWS if row.startswith((*options.rows,) or "")]
    if not rows:
        parser.error(f"there is no such row; choose from {'; '.join(ROWS)}")
    if options.elements <= 0 or options.elements % 1024:
        parser.error("--elements must be a positive multiple of 1024")
    with cl.device(options.device) as device:
        peer = (device in cl.devices("gpu") and load_peer("CuPy", device)) or Library(device)
        data = make_data(options.elements, options.dtype)
        results = [compare(row, data, Claret(device), peer) for row in rows]
        show(results, f"{device.name} ({device.platform.name}): {options.elements:,} elements")


if __name__ == "__main__":
    main()
