"""What only Windows shows. `.ci/windows` runs these under Wine."""

import json
import subprocess
import sys

import numpy as np
import pytest

import claret as cl
from tests.support import driver_device

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="this is not Windows")


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "claret", *arguments], capture_output=True, timeout=200)


def test_the_doctor_finds_no_fault_with_intels_wheel():
    driver_device("intel-cpu")
    report = json.loads(command("doctor", "--json", "--timeout", "60").stdout)
    statuses = [driver["status"] for driver in report["drivers"] if "intelocl" in driver["library"]]
    assert statuses == ["works"]
    assert "intelocl" not in str(report["findings"])


def test_a_source_in_a_folder_outside_the_code_page(tmp_path, fast_device):
    folder = tmp_path / "José 张伟"
    folder.mkdir()
    (folder / "值.h").write_text("#define VALUE 7 // 七\n", encoding="utf-8-sig")
    (folder / "核.cl").write_text(
        '#include "值.h"\nkernel void k(global int *v) { *v = VALUE; }', encoding="utf-8"
    )
    values = np.zeros(1, np.int32)
    cl.Program(folder / "核.cl").k.over(1)(values)
    assert values[0] == 7
    result = command("check", folder / "核.cl")
    assert result.returncode == 0, result.stderr
    assert b".cl: 1 kernel" in result.stdout
