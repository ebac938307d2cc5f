"""Ctrl-C, and the end of the interpreter, in the middle of array work."""

import gc
import signal
import subprocess
import sys

import numpy as np
import pytest

import claret.array as xp
from tests.support import run_python, selector


@pytest.fixture
def alarm():
    """Interrupts after so many seconds, as Ctrl-C does."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("this system has no interval timer")
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    timer = signal.getitimer(signal.ITIMER_REAL)
    # Python ignores an interrupt in a callback of the collector, such as those for other tests' garbage.
    gc.collect()
    gc.disable()
    yield lambda seconds: signal.setitimer(signal.ITIMER_REAL, seconds)
    gc.enable()
    signal.setitimer(signal.ITIMER_REAL, *timer)
    signal.signal(signal.SIGALRM, handler)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("statement", ["x += y", "x[...] = y[::-1] * 2 - 1", "x[1:] = x[:-1] + y[1:]"])
def test_an_interrupted_write_is_whole_or_absent_and_leaves_its_readers_alone(fast_device, alarm, statement):
    code, rng = compile(statement, "statement", "exec"), np.random.default_rng(0)
    before, after = np.full(8, 10, np.int32), {"x": np.full(8, 10, np.int32), "y": np.full(8, 11, np.int32)}
    exec(code, after)
    for delay in [0.5, *rng.uniform(1e-6, 2e-4, 500)]:
        names = {}
        with pytest.raises(KeyboardInterrupt):
            alarm(delay)
            for _ in range(1_000_000):
                x = xp.asarray(before)
                names = {"x": x, "y": x + 1}
                exec(code, names)
        if names:
            assert names["y"].tolist() == [11] * 8
            assert names["x"].tolist() in (before.tolist(), after["x"].tolist())


def test_arrays_work_in_a_finaliser_at_exit(fast_device, monkeypatch):
    script = """
import claret.array as xp
class Last:
    def __del__(self):
        print(int(self.x.sum()))
last = Last()
last.x = xp.arange(5)
int(last.x.sum())
"""
    monkeypatch.setenv("CLARET_DEVICE", selector(fast_device))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "10\n", "")


def test_a_finaliser_may_evaluate_part_of_a_graph_that_is_being_described(fast_device):
    code = """
        import gc
        import numpy as np
        import claret as cl
        import claret.array as xp

        class Garbage:
            def __init__(self, array):
                self.array, self.cycle = array, self
            def __del__(self):
                xp.evaluate(self.array)

        a = xp.asarray(np.ones(256, np.float32))
        for delay in list(range(40)) * 3:
            @cl.record
            def step(x):
                gc.disable()
                gc.collect(0)
                y = x[:64] + x[1:65]
                z = y + x[2:66] + x[3:67] + x[4:68]
                Garbage(y)
                gc.set_threshold(gc.get_count()[0] + delay)
                gc.enable()
                xp.evaluate(z)
                gc.set_threshold(700)
                gc.collect(0)
                return z
            assert (xp.asnumpy(step(a[5:128])) == 5).all()
            assert (xp.asnumpy((a + a) * (a - 1) + a) == 1).all()
    """
    result = run_python(code, {"CLARET_DEVICE": selector(fast_device)})
    assert (result.stderr, result.returncode) == ("", 0)
