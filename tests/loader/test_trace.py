import logging
import re

import numpy as np
import pytest

import claret as cl
from tests.scripted import ScriptedDriver
from tests.support import run_python, selector

LAUNCH = """
import numpy as np, claret as cl
data = np.zeros(6, np.int32)
cl.Program("kernel void one(global int *x) { x[get_global_id(0)] = 1; }").one.over(6)(data)
kept = cl.Buffer(data)
print(data.sum())
"""


def test_every_call_is_logged_with_arguments_and_result(fast_device, monkeypatch, caplog):
    monkeypatch.setenv("CLARET_TRACE", "1")
    with caplog.at_level(logging.DEBUG, "claret.trace"), ScriptedDriver(fast_device) as driver:
        exec(LAUNCH, {})
        with pytest.raises(cl.Error):
            cl.device().info(0x7777)
        cl.Buffer(np.ones(3)).read()
    logged = {message.partition("(")[0] for message in caplog.messages}
    assert logged == {call.name for call in driver.calls}
    for pattern in (
        r"clEnqueueNDRangeKernel\(command_queue=0x\w+, .*global_work_size=\[6\].* -> CL_SUCCESS",
        r"clCreateKernel\(program=0x\w+, kernel_name='one', .* -> 0x\w+, CL_SUCCESS",
        r"clCreateBuffer\(.*flags=CL_MEM_",
        r"param_name=CL_DEVICE_NAME",
        r"param_name=0x7777.* -> CL_INVALID_VALUE \(-30\)",
    ):
        assert re.search(pattern, caplog.text), pattern


def test_the_trace_shows_in_a_program_that_sets_up_no_logging(fast_device):
    result = run_python(LAUNCH, env={"CLARET_TRACE": "1", "CLARET_DEVICE": selector(fast_device)})
    assert (result.returncode, result.stdout) == (0, "6\n")
    assert "clEnqueueNDRangeKernel(" in result.stderr
    assert "Traceback" not in result.stderr


def test_without_the_trace_compiled_code_calls_the_driver_itself(fast_device, monkeypatch):
    monkeypatch.setenv("CLARET_TRACE", "0")
    with ScriptedDriver(fast_device) as driver:
        api = cl.devices()[0]._api
        assert api.entry("clFinish") == driver.platform_address(api.platform, "clFinish")
