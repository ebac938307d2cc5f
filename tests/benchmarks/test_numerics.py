import json

from tests.benchmarks.test_arrays import run
from tests.support import selector


def test_a_run_compares_results_and_gives_json(fast_device):
    options = "--device", selector(fast_device), "--shrink", 128, "--rounds", 1, "--json", "filter"
    done = run("numerics", *options)
    assert done.returncode == 0, done.stderr
    [result] = json.loads(done.stdout)["results"]
    assert (result["work"], result["ratio"]) == (
        "irfft2(rfft2(u) * k), 32",
        result["ours"] / result["theirs"],
    )

    done = run("numerics", *options, setup="import claret.array as xp; xp.fft.rfft2 = xp.fft.rfft")
    assert (done.returncode, done.stdout) == (1, "")
    assert "disagree" in done.stderr
