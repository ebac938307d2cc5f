import numpy as np
import pytest

import claret as cl
from claret.loader._quirks.running import RunningQuirks
from claret.runtime.commands import _context, _deferred_frees
from tests.scripted import ScriptedDriver
from tests.support import eventually


@pytest.fixture
def driver(fast_device, monkeypatch):
    monkeypatch.setattr(
        _context, "running_quirks", lambda _: RunningQuirks(freeing_waits_for_the_device=True)
    )
    with ScriptedDriver(fast_device) as driver, cl.devices()[0]:
        yield driver


def test_memory_is_freed_once_the_device_is_idle(driver):
    cl.Buffer([1]).release()
    assert driver.count("clReleaseMemObject") == 1
    gate = cl.UserEvent()
    cl.device().queue.marker(after=gate)
    cl.Buffer([1]).release()
    assert not eventually(lambda: driver.count("clReleaseMemObject") == 2, 0.15)
    gate.complete()
    assert eventually(lambda: driver.count("clReleaseMemObject") == 2)
    assert cl.device().context._tally.held == 0


def test_a_device_that_is_never_idle_does_not_pile_it_up(driver, monkeypatch):
    monkeypatch.setattr(_deferred_frees, "_MOST_HANDLES", 10)
    for _ in range(100):
        cl.Buffer.empty(1, np.uint8).fill(0)
        assert cl.device().context._tally.held <= 12
