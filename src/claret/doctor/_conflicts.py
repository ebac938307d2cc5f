"""Finds the drivers that work alone, and not together."""

from __future__ import annotations

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from claret.doctor._children import Job, Outcome, run_probes
from claret.doctor._system import quoted
from claret.loader._checks import Finding


def exclusions(*libraries: str) -> str:
    """The value of CLARET_EXCLUDE that leaves out these libraries as well."""
    names = (library.replace("\\", "/").rpartition("/")[2] for library in libraries)
    words = [os.environ.get("CLARET_EXCLUDE", ""), *(max(name.split(","), key=len) for name in names)]
    return ",".join(filter(None, words))


def setting(*libraries: str) -> str:
    return f"CLARET_EXCLUDE={quoted(exclusions(*libraries))}"


def _harm(shared: Outcome, alone: list[Outcome]) -> str:
    """What went wrong when they shared a process, or ""."""
    if shared.accident:
        return f"it {shared.detail}"
    lost = {device for outcome in alone for device in outcome.working} - shared.working
    return f"{', '.join(sorted(device.name for device in lost))} no longer works" if lost else ""


def find_conflicts(alone: dict[str, Outcome], together: Outcome, timeout: float) -> Iterator[Finding]:
    """`alone` has the outcome of each library that loads without a crash or a hang, in the order of loading."""
    if not alone or not (harm := _harm(together, list(alone.values()))):
        return
    pairs = list(itertools.combinations(alone, 2))
    with tempfile.TemporaryDirectory(prefix="claret-doctor-") as root:
        jobs = []
        for number, pair in enumerate(pairs):
            folder = Path(root, str(number))
            folder.mkdir()
            for position, library in enumerate(pair):
                (folder / f"{position}.icd").write_bytes(os.fsencode(library) + b"\n")
            jobs.append(Job(variables={"OCL_ICD_VENDORS": str(folder), "CLARET_DEVICE": ""}))
        outcomes = run_probes(jobs, timeout)
    explained = False
    for (first, second), outcome in zip(pairs, outcomes, strict=True):
        if pair_harm := _harm(outcome, [alone[first], alone[second]]):
            explained = True
            yield Finding(
                f"{first} and {second} cannot share a process: together, {pair_harm}.",
                f"Leave one of them out: set {setting(first)} or {setting(second)}.",
            )
    if not explained:
        best = max(alone, key=lambda library: len(alone[library].working))
        yield Finding(
            f"Each driver was tried alone. With all of them and the system's loader in one process, {harm}.",
            f"Load only one, as with CLARET_LIBRARY={quoted(best)}, or use CLARET_EXCLUDE.",
        )
