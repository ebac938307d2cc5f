"""Tuned local sizes on disk: a JSON file for each kernel, build and device."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from claret.programs.builds._cache import cache_directory
from claret.programs.launches._geometry import Sizes

VERSION = 1


def key(grid: Sizes, pad: bool) -> str:
    return "x".join(map(str, grid)) + ("+pad" if pad else "")


def _path(fingerprint: str, kernel: str) -> Path:
    import hashlib

    return (
        cache_directory()
        / "tuning"
        / f"{hashlib.sha256(f'{fingerprint} {kernel}'.encode()).hexdigest()[:40]}.json"
    )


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
    import tempfile

    stored = {"version": VERSION, "kernel": kernel, "local_sizes": {**load(fingerprint, kernel), grid: local}}
    with contextlib.suppress(OSError):  # It still holds for this process.
        path = _path(fingerprint, kernel)
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            json.dump(stored, file)
        os.replace(file.name, path)
