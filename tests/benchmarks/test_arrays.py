"""The benchmark runs, and judges rightly. How fast anything is, is not for a test to say."""

import json

from tests.support import run_python, selector

SCRIPT = """
import runpy, sys
sys.path.insert(0, "benchmarks")
import timing
timing.SAMPLE_SECONDS = 0
{setup}
sys.argv[1:] = {arguments!r}
runpy.run_path("benchmarks/{script}.py", run_name="__main__")
"""


def run(script, *arguments, setup=""):
    return run_python(SCRIPT.format(script=script, arguments=list(map(str, arguments)), setup=setup))


def test_a_run_gives_json(fast_device):
    no_peer = "sys.modules['pyopencl'] = None"
    options = "--device", selector(fast_device), "--shrink", 4096, "--json"
    done = run("arrays", *options, "add", "download", setup=no_peer)
    assert done.returncode == 0, done.stderr
    add, download = json.loads(done.stdout)["results"]
    slower = add["ours"] / add["theirs"]
    assert add["met"] == (slower <= 1 if add["peer"] == "NumPy" else 1 / slower >= 0.9)
    assert (download["peer"], download["ratio"], download["met"]) == ("PyOpenCL", None, None)


def test_a_wrong_result_is_not_timed(fast_device):
    wrong_sum = "import claret.array as xp; xp.sum = xp.max"
    done = run("arrays", "--device", selector(fast_device), "--shrink", 4096, "sum", setup=wrong_sum)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Claret gave a wrong result for sum" in done.stderr
