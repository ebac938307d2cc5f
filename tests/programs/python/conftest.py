import pytest

import claret as cl
from tests.array.conftest import quick_device  # noqa: F401

pytest.register_assert_rewrite("tests.programs.python.comparing")


def pytest_itemcollected(item):
    """PoCL and rusticl take a second for a build, so a quick run gives them only the tests that ask for them."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    is_slow = "device" in parameters and cl.device(parameters["device"]).platform._driver in (
        "pocl",
        "rusticl",
    )
    if is_slow and "every_driver" not in item.name:
        item.add_marker("full")


@pytest.fixture
def simulator(monkeypatch, capfd):
    """A context of Oclgrind that looks for races and for access out of bounds. Any report fails the test."""
    found = [device for device in cl.devices() if device._kind.is_simulator]
    if not found:
        yield None
        return
    monkeypatch.setenv("OCLGRIND_DATA_RACES", "1")
    with cl.Context(found[0]) as context:
        yield context
        context.queue.finish()
    context.release()
    assert [line for line in capfd.readouterr().err.splitlines() if not line.startswith("MESA")] == []


@pytest.fixture
def device(device, simulator):
    """Oclgrind's default context does not look for races."""
    with simulator if device._kind.is_simulator else device:
        yield device
