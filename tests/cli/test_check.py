import os
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest
import typer
from typer.testing import CliRunner

import claret as cl
from claret.cli import _cache, _check
from tests.programs.building import write
from tests.support import driver_device, need

KERNELS = """
#include "lib.h"
typedef struct { float3 p; } Body;
kernel void scale(global real *x, global const int *in, real by, int self) { *x *= by * *in + self + OFFSET; }
kernel void program(global Body *all, Body one, local float *tile, int2 size, constant uchar *text) {}
"""


@pytest.fixture
def claret(tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    _check.register(app)
    _cache.register(app)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_signatures_errors_and_the_status(claret, fast_device, tmp_path):
    files = {"good.cl": KERNELS, "inc/lib.h": "typedef float real;", "bad [x].cl": "\nint a = b; // \x1b[2J"}
    # NVIDIA keeps no log of a program that it has built before.
    warns = f"#warning careful\nkernel void k(global long *v) {{ *v = {time.time_ns()}; }}"
    write(tmp_path, {**files, "warns.cl": warns})
    good = claret("check", "good.cl", "warns.cl", "-I", "inc", "-DOFFSET=1 + 1")
    assert good.exit_code == 0
    assert f"good.cl: 2 kernels on {fast_device.name}" in good.stdout
    assert "scale(global real *x, global const int *in, real by, int self)" in good.stdout
    assert "warns.cl:1:2: warning: careful" in good.stderr

    mixed = claret("check", "bad [x].cl", "absent.cl", "good.cl", "--options", "-Iinc -DOFFSET")
    assert mixed.exit_code == 1
    assert "\nbad [x].cl:2:9: error: use of undeclared identifier 'b'" in mixed.stderr
    assert "error: absent.cl: No such file" in mixed.stderr
    assert "\x1b" not in mixed.stderr
    assert "good.cl: 2 kernels" in mixed.stdout


def test_all_devices(claret, tmp_path):
    write(tmp_path, {"k.cl": "kernel void k() {}"})
    assert claret("check", "k.cl", "--device", "all").stdout.count("1 kernel on") == len(cl.devices())


@pytest.mark.parametrize("arguments", [[], ["k.cl", "-o", "k.py"], ["--run", "absent.py"]])
def test_wrong_usage(claret, arguments):
    assert claret("check", *arguments).exit_code == 2


def test_stubs_run_and_let_mypy_catch_wrong_calls(claret, fast_device, tmp_path):
    need(find_spec("mypy"), "mypy is not installed")
    use = """\
import numpy as np
import claret as cl
import my_kernels_cl as kernels
x, counts = np.ones(1, np.float32), np.ones(1, np.int32)
kernels.scale.over(1)(x, in_=counts, by=2, self=np.int64(3)).wait()
print(x[0])
def never() -> None:
    wide = np.ones(1, np.float64)
    bodies = np.zeros(1, kernels.program.dtype("Body"))
    kernels.program_.over((1,), local=1)(bodies, {"p": (0, 0, 0)}, cl.Local(1), (1, 2), b"text")
    kernels.scale.over(1)(wide, counts, 2, 3)  # wrong
    kernels.scale.over(1)(x, counts, 2, 3.5)  # wrong
    kernels.scale.over(1)(x, counts, 2)  # wrong
    kernels.scale.over(1)(x, counts, factor=2, self=3)  # wrong
    kernels.scael.over(1)  # wrong
"""
    write(tmp_path, {"my-kernels.cl": KERNELS, "it's/lib.h": "typedef float real;", "use.py": use})
    for _ in ("new", "again"):
        assert (
            claret("check", "--stubs", "my-kernels.cl", "-I", "it's", "-D", "OFFSET=(int)'\\1'").exit_code
            == 0
        )
    assert subprocess.check_output([sys.executable, "use.py"], text=True, timeout=100) == "6.0\n"

    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--follow-imports=silent",
        "use.py",
        "my_kernels_cl.py",
    ]
    report = subprocess.run(command, capture_output=True, text=True, timeout=280).stdout
    wrong = {f"use.py:{n}" for n, line in enumerate(use.splitlines(), 1) if line.endswith("# wrong")}
    assert {line.partition(": error")[0] for line in report.splitlines() if ": error" in line} == wrong, (
        report
    )


def test_stubs_overwrite_nothing_of_the_users(claret, fast_device, tmp_path):
    write(tmp_path, {"k.cl": "kernel void k() {}", "k_cl.py": "precious = 1\n"})
    result = claret("check", "--stubs", "k.cl")
    assert (result.exit_code, (tmp_path / "k_cl.py").read_text()) == (1, "precious = 1\n")
    assert "k_cl.py exists" in result.stderr


def test_run_reports_faults_at_the_users_lines(claret, tmp_path):
    driver_device("oclgrind")
    script = """
import sys
import time
from pathlib import Path
import numpy as np
import claret as cl
print("the script's own", sys.argv[1:], file=sys.stderr)
faulty = cl.Program(Path("k.cl"), defines={"SHIFT": int(sys.argv[1])})
faulty.build()
cl.Program("kernel void k(global int *x) {}").build()
faulty.k.over(4)(np.zeros(4, np.int32))
"""
    kernel = (
        '#include "put.h"\nkernel void k(global int *x) {\n    int i = get_global_id(0);\n'
        "    put(x, i + SHIFT);\n    if (SHIFT) x[0] = i;\n}"
    )
    write(
        tmp_path,
        {"run.py": script, "k.cl": kernel, "put.h": "void put(global int *x, int i) {\n  x[i] = 1;\n}"},
    )
    clean = claret("check", "--run", "run.py", "0")
    assert (clean.exit_code, clean.stderr) == (0, "the script's own ['0']\n")
    assert "no out-of-bounds access and no race" in clean.stdout

    faulty = claret("check", "--run", "run.py", "2")
    assert faulty.exit_code == 1
    assert "put.h:2:8: error: Out-of-bounds write of 4 bytes in global memory, in kernel k" in faulty.stderr
    assert "    2 |   x[i] = 1;\n      |        ^\n(and 1 more like it)" in faulty.stderr
    assert "k.cl:5:21: error: Write-write data race in global memory" in faulty.stderr
    assert "found 2 faults" in faulty.stdout


def test_run_sees_a_write_just_past_an_array(claret, tmp_path):
    driver_device("oclgrind")
    script = """
import sys, claret as cl, claret.array as xp
x = xp.zeros(10, dtype=xp.float32)
cl.Program("kernel void k(global float *x) { x[get_global_id(0)] = 1; }").k.over(int(sys.argv[1]))(x)
assert xp.sort(x + 1).cumsum()[1:].max() == 20
"""
    write(tmp_path, {"run.py": script})
    assert claret("check", "--run", "run.py", "10").exit_code == 0
    faulty = claret("check", "--run", "run.py", "11")
    assert faulty.exit_code == 1 and "Out-of-bounds write of 4 bytes" in faulty.stderr


@pytest.mark.parametrize(("code", "verdict"), [("pass", "nothing was checked"), ("exit(3)", "status 3")])
def test_run_passes_only_a_script_that_was_checked(claret, tmp_path, code, verdict):
    driver_device("oclgrind")
    write(tmp_path, {"run.py": code})
    result = claret("check", "--run", "run.py")
    assert (result.exit_code, verdict in result.stdout) == (1, True)


def test_cache_info_and_clear(claret, fast_device, tmp_path, monkeypatch):
    monkeypatch.setenv("CLARET_CACHE_DIR", str(tmp_path))
    assert "0 programs" in claret("cache", "info").stdout
    others = {"k.cl": "kernel void k() {}", "tuning/best.json": "{}", "programs/mine.bin": ""}
    cl.Program(write(tmp_path, others)).build()
    assert f"{tmp_path}\nHolds:   1 program, " in claret("cache", "info").stdout
    assert "Deleted 1 program" in claret("cache", "clear").stdout
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")} == set(others)


def test_piped_output_survives_a_name_outside_the_code_page(tmp_path):
    (tmp_path / "张.cl").write_text("kernel void k(global int *v) {}")
    variables = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "claret", "check", tmp_path / "张.cl"]
    result = subprocess.run(command, env=variables, capture_output=True, timeout=200)
    assert result.returncode == 0, result.stderr
    assert rb"\u5f20.cl: 1 kernel" in result.stdout
