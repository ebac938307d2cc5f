import gc

import numpy as np
import pytest

import claret as cl
from tests.scripted import ScriptedDriver
from tests.support import driver_device, eventually

PROGRAM = cl.Program("""
kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }
kernel void address(global ulong *out, global const int *v) { out[0] = (ulong)v; }
""")


@pytest.fixture(params=[False, True], ids=["coarse", "fine"])
def svm(request, device):
    needed = cl.SVMCapabilities.FINE_GRAIN_BUFFER if request.param else cl.SVMCapabilities.COARSE_GRAIN_BUFFER
    if not (device.svm_capabilities or 0) & needed:
        with pytest.raises(cl.errors.UnsupportedError, match=r"lacks.*SVM"):
            cl.SVM.empty(1, np.int32, fine=request.param)
        pytest.skip("the device lacks this kind of SVM")
    return cl.SVM(np.arange(12, dtype=np.int32).reshape(3, 4), fine=request.param)


def test_a_kernel_and_the_host_share_it(svm):
    PROGRAM.add.over(4)(svm[1:], 100)
    address = np.zeros(1, np.uint64)
    PROGRAM.address.over(1)(address, svm)
    with svm.map() as view:
        assert view.ctypes.data == address[0] == svm.int_ptr
        assert view[:, 0].tolist() == [0, 104, 8]
        view[0] = -1
    assert svm.read(region=np.s_[:2, 1:3]).tolist() == [[-1, -1], [105, 106]]
    with pytest.raises(TypeError, match="float32"):
        PROGRAM.add.over(1)(svm.view(np.float32), 1)


def test_fill_and_copy(svm):
    svm[1:].copy_from(svm[:2])
    svm[:1].fill(7)
    svm.view(shape=12)[9:11].fill((-1, -2))
    assert svm.read().tolist() == [[7, 7, 7, 7], [0, 1, 2, 3], [4, -1, -2, 7]]


def test_array_needs_fine_grain(svm):
    PROGRAM.add.over(1)(svm, 5)
    if svm.fine:
        assert svm.array[0, 0] == 5
    else:
        with pytest.raises(cl.errors.UnsupportedError, match="map"):
            _ = svm.array


def test_a_view_keeps_the_memory(svm):
    with svm.map() as view:
        kept = view[2]
    svm.release()
    del view
    gc.collect()
    assert kept.tolist() == [8, 9, 10, 11]


def test_migration():
    svm = cl.SVM(np.int32([3]), device=driver_device("pocl"))
    svm.migrate()
    assert svm.read()[0] == 3


def test_it_is_freed_only_after_its_commands():
    with ScriptedDriver(driver_device("pocl")) as driver, cl.devices()[0]:
        gate = cl.UserEvent()
        PROGRAM.add.over(1, after=gate)(cl.SVM.empty(1, np.int32), 1)
        gc.collect()
        assert driver.count("clSVMFree") == 0
        gate.complete()
        assert eventually(lambda: driver.count("clSVMFree") == 1)


def test_a_release_during_a_command_does_not_free_it():
    with ScriptedDriver(driver_device("pocl")) as driver, cl.devices()[0]:
        svm, gate = cl.SVM.empty(4, np.int32), cl.UserEvent()
        driver.override("clEnqueueSVMMemFill", lambda real, *arguments: svm.release() or real(*arguments))
        event = svm.fill(1, after=gate)
        assert driver.count("clSVMFree") == 0
        gate.complete()
        event.wait()
