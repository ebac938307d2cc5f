import os

import pytest

from tests.scripted.libraries import library_of, tiny_driver
from tests.support import run_python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="drivers take signal handlers on POSIX systems")

INTERRUPT = """
import os, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
{use}
try:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(0.2)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_works_after_a_driver_took_the_handler(tmp_path):
    library = str(tiny_driver(tmp_path, "Greedy", "TAKE_SIGNALS"))
    assert run_python(INTERRUPT.format(use=f"import ctypes; ctypes.CDLL({library!r})")).stdout == ""
    assert (
        run_python(INTERRUPT.format(use=f"import claret; claret.loader.load({library!r})")).stdout
        == "interrupted\n"
    )


def test_pocl_leaves_every_handler_as_it_was(tmp_path):
    code = """
import ctypes, signal, numpy as np, claret as cl
def handlers():
    action = (ctypes.c_void_p * 32)()
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGPIPE
    return [ctypes.CDLL(None).sigaction(number, None, action) or action[0] for number in numbers]
before = handlers()
cl.Program("kernel void one(global int *x) { *x = 1; }").one.over(1)(np.zeros(1, np.int32))
print(handlers() == before)
"""
    variables = {"CLARET_LIBRARY": library_of("pocl"), "CLARET_DEVICE": "", "POCL_CACHE_DIR": str(tmp_path)}
    result = run_python(code, env=variables | {"CLARET_CACHE_DIR": str(tmp_path)})
    assert result.stdout == "True\n", result.stderr


def test_a_handler_that_the_program_sets_meanwhile_stays():
    code = """
import os, signal
from claret.loader._signals import preserved_signals
with preserved_signals():
    signal.signal(signal.SIGTERM, lambda *_: print("handled"))
os.kill(os.getpid(), signal.SIGTERM)
"""
    assert run_python(code).stdout == "handled\n"
