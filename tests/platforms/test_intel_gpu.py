"""Intel's GPU compiler. `.ci/intel-gpu` sets it up with no GPU, where it builds everything and runs nothing."""

import os

import pytest

import claret as cl
from tests.platforms.cases import DOUBLE, NARROW, evaluate, with_dtypes
from tests.support import driver_device

GENERATION = os.environ.get("ProductFamilyOverride")  # noqa: SIM112
pytestmark = pytest.mark.skipif(not GENERATION, reason="run by .ci/intel-gpu")
HAS_DOUBLE = GENERATION == "skl"


@pytest.fixture(autouse=True)
def gpu():
    with driver_device("intel-gpu") as device:
        assert device.has_fp64 == HAS_DOUBLE
        yield device


@pytest.mark.parametrize(("expression", "dtype"), with_dtypes(DOUBLE if HAS_DOUBLE else NARROW))
def test_it_builds_and_launches(expression, dtype):
    with cl.profile() as profile:
        evaluate(expression, dtype)
    assert any(record.kind == "kernel" for record in profile.records)


def test_a_function_that_is_not_defined():
    with pytest.raises(cl.BuildError) as caught:
        cl.Program("int f(int); kernel void k(global int *v) { *v = f(1); }").build()
    assert caught.value.advice == "The function f is declared, but no source of the program defines it."


def test_too_much_local_memory(tmp_path):
    (tmp_path / "greedy.cl").write_text("""kernel void k(global int *v) {
        local int t[100000];
        t[get_local_id(0)] = v[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        v[1] = t[v[2]];
    }""")
    with pytest.raises(
        cl.BuildError, match=r"(?s)greedy\.cl does not build.*local memory than the device's 64"
    ):
        cl.Program(tmp_path / "greedy.cl").build()
