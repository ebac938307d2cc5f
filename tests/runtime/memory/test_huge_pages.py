"""Large arrays of a CPU device lie in memory for which Linux has been asked for huge pages."""

import re
from pathlib import Path

import claret as cl
import claret.array as xp
from tests.support import need


def advised_bytes():
    regions = re.findall(
        r"^Size: +(\d+) kB$.*?^VmFlags:([^\n]*)", Path("/proc/self/smaps").read_text(), re.S | re.M
    )
    return sum(int(size) << 10 for size, flags in regions if "hg" in flags.split())


def test_a_large_array_asks_for_huge_pages(context, fast_device):
    need(Path("/sys/kernel/mm/transparent_hugepage").exists(), "the system has no huge pages")
    need(not fast_device._kind.is_gpu_shaped and not fast_device._kind.is_simulator, "the device is no CPU")
    before = advised_bytes()
    with cl.profile() as profile:
        x = xp.ones(80 << 20, xp.uint8)
        xp.evaluate(x)
    assert advised_bytes() - before >= 79 << 20
    assert [record.kind for record in profile.records if record.kind != "build"] == ["kernel"]
    assert x.min() == 1


def test_a_new_array_does_not_wait_for_the_queue_that_was_current(context, fast_device):
    need(not fast_device._kind.is_simulator, "Oclgrind runs one queue at a time")
    gate, other = cl.UserEvent(), cl.Queue()
    context.queue.barrier(after=gate)
    try:
        x = xp.empty(1 << 21, xp.float32)
        with other:
            x[...] = 1
            other.finish(timeout=20)
    finally:
        gate.complete()
    assert x.sum() == x.size
