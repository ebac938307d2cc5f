"""The protocol of pointer arguments that are not themselves memory objects."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np

    from claret.runtime.commands._context import Context
    from claret.runtime.commands._queue import Queue
    from claret.runtime.memory._buffer import Buffer


class Lender(Protocol):
    """Gives its memory to a kernel. Deferred work hangs on `_lend`."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def _context(self) -> Context: ...

    def _as_buffer(self, write: bool) -> Buffer | None:
        """The quick form of `_lend`: a buffer of the same shape and dtype, if it has one and needs no more."""

    def _lend(
        self, queue: Queue, write: bool, arguments: tuple[object, ...]
    ) -> tuple[Buffer, Callable[[], object] | None]:
        """The elements in C order, and what to call once the kernel is enqueued.

        `arguments` are all those of the call, so that overlaps can be seen.
        """
