"""In a real IPython kernel, as Jupyter runs it."""

import base64
import importlib.util
import io
import os

import numpy as np
import pytest
from PIL import Image

import claret as cl
from tests.support import need, selector


@pytest.fixture
def run(fast_device, tmp_path):
    need(importlib.util.find_spec("ipykernel"), "ipykernel is not installed")
    from jupyter_client.manager import start_new_kernel

    variables = os.environ | {"CLARET_DEVICE": selector(fast_device), "IPYTHONDIR": str(tmp_path)}
    manager, client = start_new_kernel(env=variables, cwd=str(tmp_path))

    def run(cell):
        """The content of the cell's result or error."""
        messages = []
        client.execute_interactive(cell, output_hook=messages.append, timeout=120)
        return next((m["content"] for m in messages if m["msg_type"] in ("execute_result", "error")), None)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_notebook(run, fast_device):
    assert run("%load_ext claret\nimport claret as cl, numpy as np\nn = 5") is None
    cell = "kernel void put(global int *o) { *o = N; }\nkernel void lambda(global int *o) { *o += 1; }"
    assert run(f"%%opencl -DN=$n\n{cell}") is None
    launches = "o = np.zeros(1, 'i4')\nwith cl.profile() as p: put.over(1)(o); lambda_.over(1)(o)\nint(o[0])"
    assert run(launches)["data"]["text/plain"] == "6"
    assert run("put.over(1)(np.zeros(1))")["ename"] == "TypeError"
    assert run(f"%%opencl -DN=1 --no-check-types\n{cell}") is None
    assert "Event" in run("put.over(1)(np.zeros(1))")["data"]["text/plain"]

    error = run("%%opencl\n\nkernel void put(global int *o) {\n  *o = oops;\n}")
    assert error["ename"] == "BuildError"
    assert error["traceback"][1].startswith("the cell:4:8: error:")
    assert error["traceback"][2] == "    4 |   *o = oops;"

    tables = {"cl.devices()": fast_device.name, "cl.device()": fast_device.name, "p": "put"}
    for code, cell in (tables | {"cl.tune(lambda tile: 1, tile=[8])": "best"}).items():
        assert f">{cell}</td>" in run(code)["data"]["text/html"]
    png = run("cl.Image(np.arange(24, dtype='u1').reshape(2, 4, 3))")["data"]["image/png"]
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(png))), np.arange(24).reshape(2, 4, 3))


@pytest.mark.parametrize(
    ("pixels", "options", "shown"),
    [
        (np.float32([[0, 0.2, 1]]), {}, [[0, 51, 255]]),
        (np.float32([[-10, np.nan, 40]]), {}, [[0, 51, 255]]),
        (np.uint16([[0, 257, 65535]]), {}, [[0, 1, 255]]),
        (np.int32([[100, 200, 600]]), {}, [[0, 51, 255]]),
        (np.float32([[[0, 0.2, 1, 0.2]]]), {}, [[[0, 51, 255, 51]]]),
        (np.uint8([[[1, 2, 3, 4]]]), {"format": cl.ImageFormat("BGRA", "UNORM_INT8")}, [[[3, 2, 1, 4]]]),
        (np.uint8([[[1, 2]]]), {}, [[[1, 2, 0]]]),
        (np.arange(12, dtype="u1").reshape(3, 2, 2), {"kind": "3d"}, [[4, 5], [6, 7]]),
    ],
)
def test_the_picture_of_an_image(fast_device, pixels, options, shown):
    image = cl.Image(pixels, **options)
    assert np.asarray(Image.open(io.BytesIO(image._repr_png_()))).tolist() == shown
    image.release()
    assert image._repr_png_() is None
