"""What drivers do differently when commands are enqueued and waited for."""

from typing import NamedTuple


class RunningQuirks(NamedTuple):
    flush_runs_commands: bool = False
    """`clFlush` runs the queue on the calling thread, and never returns while a user event is unset."""
    abandoned_commands_look_complete: bool = False
    """After a user event fails, only `clWaitForEvents` admits that the commands behind it never ran."""
    abandons_only_directly: bool = False
    """It crashes if two events that a command waits for fail, and ignores the failure of one of the same queue."""
    abandons_only_in_order: bool = False
    """Abandoning a kernel of an out-of-order queue corrupts its memory."""
    frees_abandoned_events: bool = False
    """Unless the host holds it, an abandoned command's event is freed while the driver still uses it."""
    starts_abandoned_commands: bool = False
    """If its last other dependency completes just then, a command is both abandoned and started."""
    borrows_sub_devices: bool = False
    """Queues use their sub-device without a reference, and the driver's threads may free them at any time."""
    hangs_freeing_out_of_order: bool = False
    """If such a queue is released just as its kernel ends, a worker thread waits for itself, for good."""
    understates_work_group_size: bool = False
    """`CL_KERNEL_WORK_GROUP_SIZE` is 256 for every kernel, though larger groups run."""
    freeing_waits_for_the_device: bool = False
    """Releasing any memory blocks until all kernels of the context have ended."""
    cpu_is_a_software_gpu: bool = False
    """Work-items are vector lanes, and a loop is silently cut short after 65,535 rounds."""
    reads_block: bool = False
    """A read into ordinary memory may block in the enqueueing call, behind all earlier commands."""


_NONE = RunningQuirks()
_QUIRKS = {
    "oclgrind": RunningQuirks(flush_runs_commands=True),
    "rusticl": RunningQuirks(cpu_is_a_software_gpu=True),
    "intel-cpu": RunningQuirks(
        abandoned_commands_look_complete=True,
        abandons_only_directly=True,
        abandons_only_in_order=True,
        hangs_freeing_out_of_order=True,
    ),
    "pocl": RunningQuirks(
        frees_abandoned_events=True, starts_abandoned_commands=True, borrows_sub_devices=True
    ),
    "nvidia": RunningQuirks(
        understates_work_group_size=True, freeing_waits_for_the_device=True, reads_block=True
    ),
}


def running_quirks(driver: str) -> RunningQuirks:
    return _QUIRKS.get(driver, _NONE)
