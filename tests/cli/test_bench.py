import json
import math

import pytest
import typer
from typer.testing import CliRunner

import claret as cl
from claret.cli import _bench, _measurements
from tests.support import driver_device, run_python

QUICK_COMMAND = """
import sys
from claret.cli import _measurements, main

_measurements._SAMPLE_SECONDS, _measurements._TRANSFER_BYTES = 0.001, 1 << 20
sys.argv = ["claret", "bench", *{arguments!r}]
main()
"""


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setattr(_measurements, "_SAMPLE_SECONDS", 0.001)
    monkeypatch.setattr(_measurements, "_TRANSFER_BYTES", 1 << 20)
    app = typer.Typer()
    _bench.register(app)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_json_has_every_figure_of_the_current_device(bench, device):
    report = json.loads(bench("--json").stdout)
    assert (report["version"], report["device"]["name"]) == (1, device.name)
    figures = {key: figure["value"] for key, figure in report["results"].items()}
    assert list(figures) == ["launch", "launch_and_wait", "upload", "download", "copy", "float32", "float64"]
    if not device.has_fp64:
        assert figures.pop("float64") is None
    assert all(0 < value < math.inf for value in figures.values())


def test_a_terminal_sees_progress_and_then_a_table_of_the_chosen_device():
    device = driver_device("pocl")
    code = QUICK_COMMAND.format(arguments=["--device", device.platform.name])
    done = run_python(code, env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert done.returncode == 0, done.stderr
    assert "3/7" in done.stderr
    assert device.name in done.stdout
    assert [done.stdout.count(unit) for unit in (" us", "GB/s", "GFLOP/s")] == [2, 3, 2]


def test_an_unknown_device_is_named():
    done = run_python(QUICK_COMMAND.format(arguments=["--device", "abacus"]))
    assert (done.returncode, done.stdout) == (1, "")
    assert "abacus" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_rate_is_not_reported_for_wrong_sums(bench, fast_device, monkeypatch):
    program = _measurements._program()
    monkeypatch.setattr(_measurements, "_program", lambda *arguments: program)
    monkeypatch.setattr(_measurements, "_TURNS", 100)
    monkeypatch.setattr(_measurements, "_MOST_WORK_ITEMS", 1)
    with pytest.raises(cl.Error, match="wrong sums"):
        bench()
