"""What drivers do differently when commands are enqueued and waited for."""

from typing import NamedTuple


class RunningQuirks(NamedTuple):
    flush_runs_commands: bool = False
    """`clFlush` runs the queue on the calling thread, and never returns while a user event is unset."""


_QUIRKS = {"oclgrind": RunningQuirks(flush_runs_commands=True)}


def running_quirks(driver: str) -> RunningQuirks:
    return _QUIRKS.get(driver, RunningQuirks())
