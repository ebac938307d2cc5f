"""What drivers do differently when commands are enqueued and waited for."""

from typing import NamedTuple


class RunningQuirks(NamedTuple):
    flush_runs_commands: bool = False
    """`clFlush` runs the queue on the calling thread, and never returns while a user event is unset."""
    abandoned_commands_look_complete: bool = False
    """After a user event fails, only `clWaitForEvents` admits that the commands behind it never ran."""
    understates_work_group_size: bool = False
    """`CL_KERNEL_WORK_GROUP_SIZE` is 256 for every kernel, though larger groups run."""


_QUIRKS = {
    "oclgrind": RunningQuirks(flush_runs_commands=True),
    "intel-cpu": RunningQuirks(abandoned_commands_look_complete=True),
    "nvidia": RunningQuirks(understates_work_group_size=True),
}


def running_quirks(driver: str) -> RunningQuirks:
    return _QUIRKS.get(driver, RunningQuirks())
