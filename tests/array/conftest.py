import pytest

import claret as cl
from claret.array._codegen import _cpu_rows, _gpu_rows, _loops, _map_kernels, _shapes
from claret.array._engine._workspace import _forget_schedules
from claret.array._planning import _grouping
from tests.support import need

pytest.register_assert_rewrite("tests.array.comparing")


@pytest.fixture
def simulator(monkeypatch, capfd):
    """Oclgrind, looking for races as well as for access out of bounds. Any report fails the test."""
    found = [device for device in cl.devices() if device.platform._driver == "oclgrind"]
    if not found:
        yield None
        return
    monkeypatch.setenv("OCLGRIND_DATA_RACES", "1")
    with cl.Context(found[0]) as context:
        yield found[0]
        context.queue.finish()
    context.release()
    assert capfd.readouterr().err == ""


@pytest.fixture
def quick_device(fast_device, simulator):
    """For tests of meaning, on small arrays. The simulator builds more quickly than any other driver."""
    return simulator or fast_device


@pytest.fixture(params=["cpu-shape", "gpu-shape"])
def small_tiles(request, monkeypatch):
    """One kernel shape, with its sizes shrunk so that small arrays take the paths of large ones."""
    monkeypatch.setattr(_shapes, "forced", request.param == "gpu-shape")
    shrunk = {
        _loops: {"SMALL": 8},
        _shapes: {"_ONE_GROUP": {True: 64, False: 64}},
        _grouping: {"_ROW": 40, "_CONTIGUOUS_ROW": 80},
        _map_kernels: {
            "_CPU_RUN": 64,
            "_CPU_BLOCK": 24,
            "_CPU_TRANSPOSED_TILE": 8,
            "_CPU_GROUP": 32,
            "_GPU_GROUP": 32,
            "_GPU_FEWEST_LANES": 8,
        },
        _cpu_rows: {"_TASK": 64, "_LANES": 4, "_COLUMN_BYTES": 64},
        _gpu_rows: {"_GROUP": 32, "_FEWEST_ROUNDS": 2, "_KEPT_ROUNDS": 2, "_SPARE_LANES": 16, "_LARGE": 256},
    }
    # Whatever the device, a few tiles then make a long launch.
    monkeypatch.setattr(_shapes.Target, "wave", 64)
    for module, sizes in shrunk.items():
        for name, size in sizes.items():
            monkeypatch.setattr(module, name, size)
    _forget_schedules()
    yield
    _forget_schedules()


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
