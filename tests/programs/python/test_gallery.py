"""Each example of examples/kernels runs as a script, and gives what NumPy or Python gives."""

import runpy

import numpy as np
import PIL.Image
import pytest

from tests.programs.python.comparing import agree
from tests.support import ROOT

GALLERY = ROOT / "examples" / "kernels"


@pytest.fixture
def run(tmp_path, monkeypatch, fast_device):
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(str(GALLERY / f"{name}.py"), run_name="__main__")


def test_mandelbrot(run):
    example = run("mandelbrot")
    xs, ys = (np.asarray(example[name])[::30] for name in ("xs", "ys"))
    expected = np.zeros((len(ys), len(xs)), "i4")
    example["mandelbrot"].python(expected, xs, ys, 255)
    np.testing.assert_array_equal(np.asarray(PIL.Image.open("mandelbrot.png"))[::30, ::30], expected)


def test_stencil(run):
    example, plate = run("stencil"), np.zeros((128, 128))
    plate[0] = 100
    for _ in range(example["steps"]):
        around = plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2]
        change = 0.2 * (around - 4 * plate[1:-1, 1:-1])
        plate[1:-1, 1:-1] += change
    np.testing.assert_allclose(np.asarray(example["plate"]), plate, atol=1e-3)
    assert 0.04 < change.max() <= 0.05


def test_histogram(run):
    example = run("histogram")
    expected = np.histogram(np.asarray(example["values"]), 16, (-4, 4))[0]
    np.testing.assert_allclose(np.asarray(example["counts"]), expected, atol=2)


def test_matmul(run):
    example = run("matmul")
    np.testing.assert_allclose(np.asarray(example["c"]), example["a"] @ example["b"], rtol=1e-5)


def test_nbody(run):
    example = run("nbody")
    bodies, pull = np.asarray(example["bodies"])[:200], np.zeros((200, 3), "f4")
    example["accelerations"](pull, bodies)
    apart = bodies[:, :3] - bodies[:, None, :3]
    expected = np.einsum("j,ij,ijk->ik", bodies[:, 3], ((apart**2).sum(-1) + 0.01) ** -1.5, apart)
    np.testing.assert_allclose(pull, expected, atol=1e-5)


def test_sparse(run):
    example = run("sparse")
    starts, columns, values, x = map(np.asarray, (*example["matrix"], example["x"]))
    product = np.add.reduceat(values * x[columns], starts[:-1])
    example["sparse_product"](example["y"], *example["matrix"], example["x"])
    np.testing.assert_allclose(np.asarray(example["y"]), product, rtol=1e-5)


def test_alignment(run):
    example, expected = run("alignment"), np.zeros((61, 81), "i4")
    example["align"].python(expected, example["a"][:60], example["b"][:80])
    np.testing.assert_array_equal(np.asarray(example["scores"])[:61, :81], expected)
    assert example["scores"].max() >= 200


def test_ray_tracer(run):
    example, expected = run("ray_tracer"), np.zeros((24, 36, 3), "u1")
    example["render"].python(expected, example["SCENE"])
    picture = np.asarray(PIL.Image.open("spheres.png"))[::20, ::20]
    assert np.isclose(picture, expected, atol=1).mean() > 0.99 and expected.std() > 20


def test_the_tiled_kernels_have_no_race(quick_device):
    rng = np.random.default_rng(0)
    matmul = runpy.run_path(str(GALLERY / "matmul.py"))["matmul"]
    agree(matmul, np.zeros((17, 5), "f4"), rng.random((17, 18), "f4"), rng.random((18, 5), "f4"))
    accelerations = runpy.run_path(str(GALLERY / "nbody.py"))["accelerations"]
    agree(accelerations, np.zeros((9, 3), "f4"), rng.random((9, 4), "f4"), rtol=1e-4)
