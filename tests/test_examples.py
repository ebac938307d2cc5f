"""Each example runs, and what it computed is checked against NumPy."""

import ctypes.util
import runpy
import sys

import numpy as np
import PIL.Image
import pytest

from tests.runtime.opengl import egl
from tests.support import ROOT, driver_device, need


@pytest.fixture
def run(tmp_path, monkeypatch, fast_device):
    def run(name):
        monkeypatch.setattr(sys, "argv", [name])
        return runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")

    monkeypatch.chdir(tmp_path)
    return run


def test_heat(run, capsys):
    example = run("heat")
    plate = example["plate"].astype(float)
    for _ in range(200):
        around = plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    np.testing.assert_allclose(example["result"], plate, atol=1e-3)
    assert ["kernel", "step", "200"] in [line.split()[:3] for line in capsys.readouterr().out.splitlines()]


def test_edges(run):
    def convolve(picture, weights):
        padded = np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge")
        return (np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1)) * weights).sum((-2, -1))

    corner = np.asarray(run("edges")["photo"])[:260, :260].astype(float)
    blurred, sobel = convolve(corner, 1 / 9).round(), np.outer([1, 2, 1], [-1, 0, 1])
    expected = np.hypot(convolve(blurred, sobel), convolve(blurred, sobel.T)).clip(0, 255)
    written = np.asarray(PIL.Image.open("edges.png"))
    assert written.shape == (2400, 3200, 3)
    np.testing.assert_allclose(written[:250, :250], expected[:250, :250], atol=6)


def test_nbody(run):
    example = run("nbody")
    position, velocity, mass = (
        example["bodies"][name].astype(float) for name in ("position", "velocity", "mass")
    )
    for _ in range(20):
        apart = position - position[:, None]
        velocity += 0.01 * np.einsum("j,ij,ijk->ik", mass, ((apart**2).sum(-1) + 0.01) ** -1.5, apart)
        position += 0.01 * velocity
    np.testing.assert_allclose(example["result"]["velocity"], velocity, atol=1e-4)


def test_particles(run):
    pytest.importorskip("moderngl")
    with egl.context():  # It skips where there is no OpenGL.
        example = run("particles")
        result = np.frombuffer(example["vertices"].read(), np.float32).reshape(-1, 2, 2)
        example["gl"].release()
    position, velocity = example["start"][:, :2].astype(float), example["start"][:, 2:].astype(float)
    for _ in range(240):
        velocity -= 0.005 * position * ((position**2).sum(1, keepdims=True) + 0.05) ** -1.5
        position += 0.05 * velocity
    np.testing.assert_allclose(result[:, 0], position, atol=1e-3)
    animation = PIL.Image.open("particles.gif")
    animation.seek(59)
    lit = np.asarray(animation.convert("L"))[::-1] > 0
    column, row = ((position[np.abs(position).max(1) < 0.99] + 1) * 200).astype(int).T
    assert lit[row, column].mean() > 0.99 and lit.mean() < 0.2


def test_overlap(run):
    example = run("overlap")
    np.testing.assert_allclose(example["outputs"], np.sin(example["inputs"]), atol=1e-6)


def test_clblast(run, fast_device):
    try:
        ctypes.CDLL(ctypes.util.find_library("clblast") or "libclblast.so.1")
    except OSError:
        need(False, "CLBlast is not installed")
    with fast_device if fast_device.platform._driver == "nvidia" else driver_device("intel"):
        example = run("clblast_sgemm")
    np.testing.assert_allclose(example["result"], example["left"] @ example["right"], rtol=1e-5)


def test_vortices(run):
    ours, picture = run("vortices")["vorticity"], np.asarray(PIL.Image.open("vortices.png"))
    source, names = (ROOT / "examples" / "vortices.py").read_text(encoding="utf-8"), {}
    exec(source.replace("import claret.array as np", "import numpy as np"), names)
    np.testing.assert_allclose(np.asarray(ours), names["vorticity"], atol=2e-3)
    assert np.abs(picture - np.asarray(PIL.Image.open("vortices.png"), int)).max() <= 2 and picture.std() > 20


def test_recorded_waves(run):
    result = run("recorded_waves")["now"]
    now, before = np.zeros((2, 64, 64))
    for t in range(2000):
        around = sum(np.roll(now, shift, axis) for shift in (1, -1) for axis in (0, 1))
        now, before = 1.995 * now - 0.995 * before + 0.2 * (around - 4 * now), now
        now[32, 32] = np.sin(0.3 * t)
    np.testing.assert_allclose(np.asarray(result), now, atol=1e-3)
