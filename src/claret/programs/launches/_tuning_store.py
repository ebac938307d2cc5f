"""Tuned local sizes on disk: a JSON file for each kernel, build and device."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from claret.programs.compiler._cache import ABANDONED_AFTER_SECONDS, cache_directory, write_atomically
from claret.programs.launches._geometry import Sizes

VERSION = 1


def key(grid: Sizes, pad: bool) -> str:
    return "x".join(map(str, grid)) + ("+pad" if pad else "")


def _path(fingerprint: str, kernel: str) -> str:
    name = hashlib.sha256(f"{fingerprint} {kernel}".encode()).hexdigest()[:40]
    return os.path.join(cache_directory(), "tuning", f"{name}.json")


def load(fingerprint: str, kernel: str) -> dict[str, Sizes | None]:
    """Nothing, if the file is missing or damaged: a launch is right with any local size."""
    try:
        with io.FileIO(_path(fingerprint, kernel)) as file:
            return parse(file.read())
    except (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return {}


def parse(data: bytes) -> dict[str, Sizes | None]:
    stored = json.loads(data)
    if stored["version"] != VERSION:
        raise ValueError(f"unknown version {stored['version']}")
    return {grid: local and tuple(map(int, local)) for grid, local in stored["local_sizes"].items()}


def save(fingerprint: str, kernel: str, grid: str, local: Sizes | None) -> None:
    path = Path(_path(fingerprint, kernel))
    with _locked(path.parent):
        sizes = {**load(fingerprint, kernel), grid: local}
        write_atomically(
            path, json.dumps({"version": VERSION, "kernel": kernel, "local_sizes": sizes}).encode()
        )
    # What a killed process left. Release 0.1.0 named these `tmp...`.
    for temporary in (*path.parent.glob("*.json.*.tmp"), *path.parent.glob("tmp????????")):
        with contextlib.suppress(OSError):
            if temporary.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                temporary.unlink()


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other processes from saving meanwhile, where the system can. At worst one of their results is lost."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError, ImportError):
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
