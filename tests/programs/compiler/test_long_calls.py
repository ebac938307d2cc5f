import os

import pytest

from tests.support import run_python, selector

# Its build goes on for many seconds on every driver, as the preprocessor doubles the code at each level.
SLOW = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(26)) + "#define M0\nM26 kernel void k() {}"


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGINT")
@pytest.mark.parametrize("caught", [True, False])
def test_ctrl_c_ends_a_build(device, caught):
    code = f"""
        import os, signal, sys, threading, claret as cl
        from claret.programs.compiler import _long_calls
        cl.Program("kernel void k() {{}}").build()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            cl.Program({SLOW!r} + f" // {{os.urandom(8).hex()}}").build()  # So that no driver's cache has it.
        except KeyboardInterrupt:
            print("still compiling:", len(_long_calls._running))
            if not {caught}:
                raise
            sys.exit(7)
    """
    result = run_python(code, {"CLARET_DEVICE": selector(device)})
    assert (result.stdout, result.returncode) == ("still compiling: 1\n", 7 if caught else -2), result.stderr


def test_exit_while_a_daemon_thread_builds(fast_device):
    code = """
        import itertools, threading, time, claret as cl
        built = threading.Event()
        def work():
            for n in itertools.count():
                cl.Program(f"kernel void k(global float *v) {{ *v = sin(*v) + {n}; }}").build()
                built.set()
        threading.Thread(target=work, daemon=True).start()
        built.wait()
        time.sleep(%f)
    """
    for delay in (0.005, 0.02, 0.04):
        result = run_python(code % delay, {"CLARET_DEVICE": selector(fast_device), "CLARET_CACHE_SIZE": 0})
        assert (result.returncode, result.stderr) == (0, "")


def test_kernels_are_built_while_python_shuts_down(fast_device, tmp_path):
    code = """
        import pathlib
        import claret.array as xp
        class Holder:
            def __init__(self):
                self.x = xp.arange(5)
                pathlib.Path.__new__ = None  # Making one at exit fails in some builds of Python 3.12.
            def __del__(self):
                print(self.x.sum(), float((self.x / 2).mean()), xp.sort(-self.x).cumsum().tolist())
        holder = Holder()
    """
    for _cold_then_cached in range(2):
        result = run_python(code, {"CLARET_DEVICE": selector(fast_device), "CLARET_CACHE_DIR": tmp_path})
        assert result.stdout == "10 1.0 [-4, -7, -9, -10, -10]\n", result.stderr
