import json
import threading

import numpy as np
import pytest

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver

SOURCE = "kernel void affine(global int *v, int b) { v[get_global_id(0)] = 2 * v[get_global_id(0)] + b; }"


def test_it_records_builds_transfers_and_kernels(device, tmp_path):
    with cl.profile() as profile:
        values = cl.Buffer(np.ones(256, np.int32))
        kernel = cl.Program(SOURCE).affine
        values.write(np.zeros(256, np.int32))
        events = [kernel.over(256)(values, 1) for _ in range(3)]
        values.read()
    assert events[0].duration >= 0
    assert {"upload", "write", "read"} <= {record.name for record in profile.records}
    assert [record.name for record in profile.records if record.kind != "build"].count("affine") == 3
    assert {(record.kind, record.nbytes) for record in profile.records} == {
        ("build", 0),
        ("transfer", 1024),
        ("kernel", 0),
    }
    assert any(line.split()[:3] == ["kernel", "affine", "3"] for line in str(profile).splitlines())
    profile.save(tmp_path / "trace.json")
    slices = [
        event
        for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        if event["ph"] == "X"
    ]
    assert len(slices) == len(profile.records)
    assert all(event["dur"] >= 0 and {"ts", "pid", "tid", "name"} <= set(event) for event in slices)


def test_order_holds_across_its_edges(device):
    values, gate, kernel = cl.Buffer(np.int32([0])), cl.UserEvent(), cl.Program(SOURCE).affine
    with cl.Queue():
        kernel.over(1, after=gate)(values, 1)
        with cl.profile() as outer, cl.profile() as inner:
            kernel.over(1)(values, 2)
        last = kernel.over(1)(values, 3)
        threading.Timer(0.05, gate.complete).start()
        assert values.read()[0] == 11
    assert len(outer.records) == len(inner.records) == 1
    with pytest.raises(cl.Error, match="profil"):
        _ = last.duration


def test_a_handle_that_was_given_out_stays_in_order(fast_device):
    values, gate, kernel, queue = (
        cl.Buffer(np.int32([0])),
        cl.UserEvent(),
        cl.Program(SOURCE).affine,
        cl.Queue(),
    )
    handle, out = queue.int_ptr, np.int32([0])
    with cl.profile():
        kernel.over(1, queue=queue, after=gate)(values, 1)
        threading.Timer(0.05, gate.complete).start()
        raw.clEnqueueReadBuffer(handle, values.int_ptr, True, 0, 4, out, 0, None, None)
    assert out[0] == 1


def test_when_off_a_launch_makes_no_call_but_its_own(fast_device):
    with ScriptedDriver(fast_device) as driver, cl.devices()[0]:
        values, launch = cl.Buffer(np.int32([0])), cl.Program(SOURCE).affine.over(1)
        with cl.profile():
            launch(values, 1).wait()
        launch(values, 1).wait()
        driver.calls.clear()
        launch(values, 2)
        assert [call.name for call in driver.calls] == [
            "clSetKernelArg",
            "clEnqueueNDRangeKernel",
            "clReleaseEvent",
        ]
