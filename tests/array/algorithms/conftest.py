import pytest

import claret as cl
from claret.array._codegen import _shapes
from tests.support import need

pytest.register_assert_rewrite("tests.array.algorithms.checks")


@pytest.fixture(params=["cpu-shape", "gpu-shape"])
def each_shape(request, monkeypatch, fast_device):
    """Runs a test in both kernel shapes: each on its own kind of device, if there is one."""
    cpus, gpus = cl.devices("cpu"), cl.devices("gpu")
    if request.param == "gpu-shape":
        device = gpus[0] if gpus else fast_device
    else:
        need(cpus, "no CPU device")
        device = fast_device if fast_device in cpus else cpus[0]
    monkeypatch.setattr(_shapes, "forced", request.param == "gpu-shape")
    with device:
        yield device
