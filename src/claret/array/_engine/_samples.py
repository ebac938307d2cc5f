"""Keeps small pending results from holding on to the large arrays that they are taken from.

Each `history.append(x[5])` is harmless alone, but a loop that makes a new `x` in every round would keep them
all. Running such work at once would cost `float(x[5])` a kernel, so it runs only as these arrays add up.
"""

from __future__ import annotations

from weakref import ref

from claret.array._engine._evaluation import evaluate
from claret.array._engine._storage import Storage
from claret.array._engine._workspace import Workspace

_SMALLEST_WATCHED = 1 << 12
_BYTES_BETWEEN_SWEEPS = 64 << 20
_TIMES_SMALLER = 4


def watch(storage: Storage) -> None:
    """Note that a part of the storage is about to be taken. This may run other pending work."""
    layout = storage.layout
    workspace = layout.workspace
    if layout.nbytes < _SMALLEST_WATCHED or storage.serial in workspace.sampled:
        return
    with workspace.lock:
        if workspace.sampled_bytes >= _BYTES_BETWEEN_SWEEPS:
            _sweep(workspace)
        workspace.sampled[storage.serial] = ref(storage)
        workspace.sampled_bytes += layout.nbytes


def _sweep(workspace: Workspace) -> None:
    workspace.sampled_bytes = 0
    for link in list(workspace.sampled.values()):
        _run_small_readers(link())
    # Those that stay are not counted again, so a program that keeps to its arrays has no further sweep.
    workspace.sampled = {serial: link for serial, link in workspace.sampled.items() if link()}


def _run_small_readers(storage: Storage | None) -> None:
    if storage is not None:
        for link in storage.readers[:]:
            reader = link()
            if reader is not None and reader.layout.nbytes * _TIMES_SMALLER < storage.layout.nbytes:
                evaluate(reader)
