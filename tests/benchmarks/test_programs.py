import json

import pytest

from tests.benchmarks.test_arrays import run
from tests.support import selector


def test_a_run_compares_results_and_gives_json(fast_device):
    options = "--device", selector(fast_device), "--shrink", 64, "--json", "heat by roll", "a + b"
    done = run("programs", *options)
    assert done.returncode == 0, done.stderr
    program, statement = json.loads(done.stdout)["results"]
    assert (program["program"], program["kernels"], statement["program"]) == ("heat by roll", 1, "a + b")
    assert min(program["seconds"]["Claret"], program["seconds"]["cl.record"]) > 0

    done = run("programs", *options, setup="import claret.array as xp; xp.roll = lambda u, *_, axis: u")
    assert (done.returncode, done.stdout) == (1, "")
    assert "wrong result" in done.stderr


def test_a_run_can_be_drawn(tmp_path):
    pytest.importorskip("matplotlib")
    row = {"program": "softmax", "seconds": {"Claret": 2, "cl.record": 1, "CuPy": 8, "jax.jit": 1}}
    saved, chart = tmp_path / "run.json", tmp_path / "chart.svg"
    saved.write_text(json.dumps({"version": 1, "device": "a $5 GPU", "results": [row]}), encoding="utf-16")
    assert run("chart", saved, "--output", chart).returncode == 0
    drawn = chart.read_text(encoding="utf-8")
    assert all(text in drawn for text in ("softmax", "against CuPy", "against jax.jit", "a $5 GPU"))


def test_functions_are_checked_against_the_peer(fast_device):
    options = "--device", selector(fast_device), "--elements", 2048, "interp"
    assert "interp" in run("functions", *options).stdout
    done = run("functions", *options, setup="import claret.array as xp; xp.interp = lambda x, *_: x + 9")
    assert done.returncode == 1 and "disagree" in done.stderr


def test_kernels_in_python_are_checked_against_those_by_hand(fast_device):
    options = "--device", selector(fast_device), "--side", 64, "stencil"
    done = run("kernels", *options, setup="sys.modules['numba'] = None")
    assert done.returncode == 0, done.stderr
    assert "Geometric mean against OpenCL C" in done.stdout
