"""Tuned local sizes on disk: a JSON file for each kernel, build and device."""

from __future__ import annotations

from pathlib import Path

from claret.programs.builds._cache import cache_directory, write_atomically
from claret.programs.launches._geometry import Sizes

VERSION = 1


def key(grid: Sizes, pad: bool) -> str:
    return "x".join(map(str, grid)) + ("+pad" if pad else "")


def _path(fingerprint: str, kernel: str) -> Path:
    import hashlib

    name = hashlib.sha256(f"{fingerprint} {kernel}".encode()).hexdigest()[:40]
    return cache_directory() / "tuning" / f"{name}.json"


def load(fingerprint: str, kernel: str) -> dict[str, Sizes | None]:
    """Nothing, if the file is missing or damaged: a launch is right with any local size."""
    try:
        return parse(_path(fingerprint, kernel).read_bytes())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def parse(data: bytes) -> dict[str, Sizes | None]:
    import json

    stored = json.loads(data)
    if stored["version"] != VERSION:
        raise ValueError(f"unknown version {stored['version']}")
    return {grid: local and tuple(map(int, local)) for grid, local in stored["local_sizes"].items()}


def save(fingerprint: str, kernel: str, grid: str, local: Sizes | None) -> None:
    import json

    stored = {"version": VERSION, "kernel": kernel, "local_sizes": {**load(fingerprint, kernel), grid: local}}
    write_atomically(_path(fingerprint, kernel), json.dumps(stored).encode())
