"""`with device:`, `with context:` and `with queue:`, kept in a context variable."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Self

# The innermost target, and the scope around it. A chain needs no token, so one object can be
# entered from many threads and tasks at once.
Chain = tuple["Scoped", "Chain | None"]
innermost: ContextVar[Chain | None] = ContextVar("claret_scope", default=None)


class Scoped:
    """Something that a `with` makes current."""

    __slots__ = ()

    def __enter__(self) -> Self:
        innermost.set((self, innermost.get()))
        return self

    def __exit__(self, *exception: object) -> None:
        chain = innermost.get()
        if chain is not None and chain[0] is self:
            innermost.set(chain[1])

    def _scope_device(self) -> object:
        """The device that is current inside the `with`."""
        return self


def enclosing() -> Iterator[Scoped]:
    """The targets of the enclosing `with` statements, innermost first."""
    chain = innermost.get()
    while chain is not None:
        target, chain = chain
        yield target
