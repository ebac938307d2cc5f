import re
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

from claret.cli import _mandelbrot
from tests.support import driver_device, selector


def reference(width, height, dtype):
    left, top, spacing = map(dtype, _mandelbrot.window(width, height))
    cx, cy = np.meshgrid(
        left + np.arange(width, dtype=dtype) * spacing, top - np.arange(height, dtype=dtype) * spacing
    )
    x, y, counts, inside = 0 * cx, 0 * cy, np.zeros(cx.shape, np.int32), np.ones(cx.shape, bool)
    with np.errstate(all="ignore"):
        for _ in range(_mandelbrot.LIMIT):
            inside &= x * x + y * y <= 4
            counts += inside
            x, y = x * x - y * y + cx, 2 * x * y + cy
    return counts


def demo(*arguments):
    command = [sys.executable, "-m", "claret", "demo", "mandelbrot", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_counts_agree_with_numpy(device, precision):
    if precision == "double" and not device.has_fp64:
        pytest.skip("the device has no double precision")
    expected = reference(61, 45, _mandelbrot.DTYPES[precision])
    wrong = _mandelbrot.count(61, 45, range(45), precision) != expected
    # rusticl rearranges arithmetic whatever the source says, which moves a few points at the edge.
    assert wrong.mean() <= (0.01 if device.platform._driver == "rusticl" else 0)


def test_the_command_writes_the_picture(fast_device, tmp_path):
    result = demo("--output", tmp_path / "set.png", "--size", "80x50", "--device", selector(fast_device))
    assert result.returncode == 0, result.stderr
    assert fast_device.name in result.stdout
    assert re.search(r"\d ms for 80x50 in double precision", result.stdout)
    assert np.array_equal(
        PIL.Image.open(tmp_path / "set.png"), _mandelbrot.colour(reference(80, 50, np.float64))
    )


def test_all_devices_share_the_tiles(tmp_path, monkeypatch):
    driver_device("pocl")
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    result = demo("--output", tmp_path / "set.png", "--size", "80x70", "--device", "pocl", "--all-devices")
    assert result.returncode == 0, result.stderr
    shares = [int(share) for share in re.findall(r"(\d+) of 35 tiles", result.stdout)]
    assert (len(shares), sum(shares)) == (2, 35)
    assert np.array_equal(
        PIL.Image.open(tmp_path / "set.png"), _mandelbrot.colour(reference(80, 70, np.float64))
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--size", "big"), "800x600"),
        (("--size", "0x5"), "800x600"),
        (("--size", "99999x99999"), "16384"),
        (("--output", "set.txt"), ".png"),
        (("--output", "nowhere/set.png"), "no folder"),
        (("--device", "abacus"), "abacus"),
    ],
)
def test_bad_options(arguments, message):
    result = demo(*arguments)
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_double_on_a_device_without_it():
    result = demo("--device", selector(driver_device("rusticl")), "--precision", "double")
    assert (result.returncode, "--precision single" in result.stderr) == (1, True)
