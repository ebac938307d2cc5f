"""The kernels under a checking driver, on small devices, and past 32-bit indices."""

import numpy as np
import pytest

import claret as cl
from claret.array._algorithms._matrices import Matrices
from claret.array._algorithms.products._matmul import matmul
from claret.array._algorithms.scans._scan import scan
from claret.array._algorithms.sorts._sort import sort
from claret.array._codegen import _shapes
from tests.support import driver_device, run_python

EVERY_KERNEL = """
from claret.array._codegen import _shapes
from tests.array.algorithms.checks import *

_shapes.forced = {gpu_shaped}
check_sort("{dtype}", 5, 13)
check_sort("{dtype}", 1, 2100)
for shape in [(9, 3, 1), (3, 50, 1), (1, 4200, 1), (2, 70, 3)]:
    check_sum("{dtype}", *shape)
for shape in [(33, 19, 35), (2, 3, 9), (5, 70, 1), (1, 9000, 1)]:
    check_matmul("{dtype}", *shape)
check_matmul("{dtype}", 36, 20, 24)
check_matmul("{dtype}", 33, 9, 35, a_transposed=True, b_transposed=True)
print(cl.device().max_work_group_size, cl.device().local_mem_size)
"""


def run_under_oclgrind(code, **settings):
    driver_device("oclgrind")
    environment = {f"OCLGRIND_{name.upper()}": str(value) for name, value in settings.items()}
    done = run_python(
        code, env={"CLARET_DEVICE": "oclgrind", "OCLGRIND_DATA_RACES": "1", **environment}, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("gpu_shaped", [False, True])
@pytest.mark.parametrize(
    "dtype",
    ["float32", *(pytest.param(name, marks=pytest.mark.full) for name in ("int8", "float64", "complex128"))],
)
def test_no_access_is_out_of_bounds_or_a_race(gpu_shaped, dtype):
    code = EVERY_KERNEL.format(gpu_shaped=gpu_shaped, dtype=dtype)
    assert run_under_oclgrind(code, local_mem_size=49152).stderr == ""


def test_the_checking_driver_notices_a_missing_barrier():
    code = """
from claret.array._codegen import _building
from claret.array._codegen import _shapes
from tests.array.algorithms.checks import *

_shapes.forced = True
_building._ENABLE_DOUBLE += "\\n#define barrier(flags)"
run_scan(np.ones((1, 100, 1), np.float32), np.float32)
"""
    assert "data race" in run_under_oclgrind(code, max_errors=1).stderr


@pytest.mark.parametrize(("group", "local_bytes"), [(100, 16384), (1, 1024)])
def test_small_devices_get_kernels_that_fit(group, local_bytes):
    code = EVERY_KERNEL.format(gpu_shaped=True, dtype="float32")
    done = run_under_oclgrind(code, max_wgsize=group, local_mem_size=local_bytes)
    assert (done.stdout.split(), done.stderr) == ([str(group), str(local_bytes)], "")


@pytest.mark.full
@pytest.mark.timeout(900)
def test_more_than_two_to_the_31_elements(each_shape):
    rows, period = 2**21 + 3, 1027
    count = rows * period
    if each_shape.max_mem_alloc_size < count or each_shape.global_mem_size < 4 * count:
        pytest.skip("the device has too little memory")
    if _shapes.forced and each_shape not in cl.devices("gpu"):
        pytest.skip("at this size the GPU shape needs a GPU")

    def allocate(nbytes):
        return cl.Buffer.empty(nbytes, np.uint8)

    def around(index):
        start = index // 4096 * 4096
        return np.arange(start, min(start + 4096, count)), target[start : start + 4096].read()

    pattern = np.random.default_rng(0).integers(0, 256, period, np.uint8)
    source, target, queue = cl.Buffer(np.tile(pattern, rows)), allocate(count), each_shape.queue
    places = (0, 2**31 - 1, 2**31, count - 1)

    scan(queue, source, target, np.uint8, 1, count, 1, allocate, operator="a + b", identity="0")
    sums = np.cumsum(pattern, dtype=np.int64)
    for indices, values in map(around, places):
        np.testing.assert_array_equal(values, (indices // period * sums[-1] + sums[indices % period]) % 256)

    sort(queue, source, target, np.uint8, 1, count, allocate)
    for indices, values in map(around, places):
        np.testing.assert_array_equal(values, np.sort(pattern)[indices // rows])

    def multiply(right, m, k, n):
        shapes = (source, m, k), (right, k, n), (target, m, n)
        matmul(queue, *(Matrices.dense(x, pattern.dtype, 1, *shape) for x, *shape in shapes), allocate)
        return target[: m * n].read().reshape(m, n)

    assert multiply(source, 1, count, 1) == int(pattern @ pattern) * rows % 256
    for columns in (1, 16):
        right = np.random.default_rng(1).integers(0, 256, (period, columns), np.uint8)
        assert (multiply(cl.Buffer(right), rows, period, columns) == pattern @ right).all()
