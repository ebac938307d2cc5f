"""Freeing what can be freed when memory runs out."""

import gc
from collections.abc import Callable

_relievers: list[Callable[[], object]] = []


def on_pressure(callback: Callable[[], object]) -> None:
    """Have `callback` give cached memory back before a failed command is tried again."""
    _relievers.append(callback)


def relieve() -> None:
    # Collecting comes first, since garbage returns its memory to the pools.
    gc.collect()
    for callback in _relievers:
        callback()


def format_bytes(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
        count /= 1024
    return f"{count:,.1f} TiB"
