"""What drivers do differently when commands are enqueued and waited for."""

import sys
from typing import NamedTuple


class RunningQuirks(NamedTuple):
    flush_runs_commands: bool = False
    """`clFlush` runs the queue on the calling thread, and never returns while a user event is unset."""
    starts_unflushed: bool = False
    """A command starts without `clFlush`, which the specification does not promise."""
    status_shows_faults: bool = False
    """Polling an event is enough to learn of a fault, so no thread has to sit in a wait that spins."""
    works_while_waiting: bool = False
    """It has one thread fewer than cores, and counts on the one that waits in it for the last."""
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
    rectangles_crash: bool = False
    """The `BufferRect` commands are not safe to use, so a region is copied row by row."""
    timed_in_ticks: str = ""
    """Devices whose name starts so give profiling times in ticks of a 24 MHz clock, not in nanoseconds."""
    takes_inline_ptx: bool = False
    """Its compiler passes `asm` statements in NVIDIA's PTX on, which is the only way to the matrix units."""
    started_groups_advance: bool = False
    """A work-group may spin until an earlier one writes, which the specification does not promise."""
    products_rival_blas: bool = False
    """Claret's kernel multiplies matrices of middling size no slower than NumPy does."""
    reads_block: bool = False
    """A read into ordinary memory may block in the enqueueing call, behind all earlier commands."""


_NONE = RunningQuirks()
_QUIRKS = {
    "apple": RunningQuirks(rectangles_crash=True, timed_in_ticks="Apple "),
    "oclgrind": RunningQuirks(flush_runs_commands=True),
    "rusticl": RunningQuirks(cpu_is_a_software_gpu=True),
    "intel-cpu": RunningQuirks(
        starts_unflushed=True,
        works_while_waiting=True,
        abandons_only_directly=True,
        abandons_only_in_order=True,
        hangs_freeing_out_of_order=True,
        products_rival_blas=True,
    ),
    "pocl": RunningQuirks(
        starts_unflushed=True,
        frees_abandoned_events=True,
        starts_abandoned_commands=True,
        borrows_sub_devices=True,
        products_rival_blas=True,
    ),
    "nvidia": RunningQuirks(
        # Under Windows' display driver model, launches are collected into batches.
        starts_unflushed=sys.platform != "win32",
        status_shows_faults=True,
        understates_work_group_size=True,
        freeing_waits_for_the_device=True,
        takes_inline_ptx=True,
        started_groups_advance=True,
        reads_block=True,
    ),
}


def running_quirks(driver: str) -> RunningQuirks:
    return _QUIRKS.get(driver, _NONE)
