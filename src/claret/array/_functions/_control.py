"""When work runs, and what memory is kept."""

from __future__ import annotations

from claret.array._array import Array
from claret.array._engine import _evaluation
from claret.array._engine._workspace import Placement, workspace_for
from claret.runtime.commands._context import Context
from claret.runtime.memory._pool import PoolStats


def evaluate(*arrays: Array) -> None:
    """Enqueue whatever these arrays still have pending. To wait for it too, call `device.queue.finish()`."""
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeError(
                f"evaluate takes arrays, each as an argument of its own, not {type(array).__name__}"
            )
        _evaluation.evaluate(array._storage)


def pool_stats(*, device: Placement = None, context: Context | None = None) -> PoolStats:
    """The bytes that arrays use, the bytes kept for reuse, their peak, and how often the driver was asked."""
    return workspace_for(device, context).pool.stats()


def clear_pool(*, device: Placement = None, context: Context | None = None) -> None:
    """Give the memory that is kept for reuse back to the driver, and start the peak afresh."""
    workspace_for(device, context).pool.clear()
