"""What memory is kept."""

from __future__ import annotations

import gc

from claret._native.core import release_retained
from claret.array._codegen import _programs
from claret.array._engine._workspace import Placement, workspace_for
from claret.runtime.commands._context import Context
from claret.runtime.memory._pool import PoolStats


def pool_stats(*, device: Placement = None, context: Context | None = None) -> PoolStats:
    """The bytes that arrays use, the bytes kept for reuse, their peak, and how often the driver was asked."""
    workspace = workspace_for(device, context)
    release_retained(workspace)
    return workspace.pool.stats()


def clear_pool(*, device: Placement = None, context: Context | None = None) -> None:
    """Give the memory that is kept for reuse back to the driver, with the kernels if they are many.

    The peak starts afresh.
    """
    workspace = workspace_for(device, context)
    release_retained(workspace)
    workspace.pool.clear()
    if _programs.drop_all():
        gc.collect()
