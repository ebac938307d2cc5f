"""Intel's GPU compiler. `.ci/intel-gpu` sets it up with no GPU, where it builds everything and runs nothing."""

import os
from pathlib import Path

import pytest

import claret as cl
from claret.array import _algorithms
from claret.array._codegen import _building
from claret.array._functions.linear import _host
from tests.platforms.cases import DOUBLE, NARROW, evaluate, with_dtypes
from tests.support import driver_device

GENERATION = os.environ.get("ProductFamilyOverride")  # noqa: SIM112
pytestmark = pytest.mark.skipif(not GENERATION, reason="run by .ci/intel-gpu")
HAS_DOUBLE = GENERATION == "skl"
CASES = with_dtypes(DOUBLE if HAS_DOUBLE else NARROW)
FOR_OTHER_DEVICES = {
    "counting/add_at.cl",
    "counting/additions.cl",
    "counting/buckets.cl",
    "counting/merging.cl",
    "counting/survey.cl",
    "filters/slide_cpu.cl",
    "products/matmul_blocks.cl",
    "products/matmul_strips.cl",
    "products/sums_by_mma.cl",
    "sorts/sort_cpu.cl",
    "sorts/split.cl",
}


@pytest.fixture(autouse=True)
def gpu():
    with driver_device("intel-gpu") as device:
        assert device.has_fp64 == HAS_DOUBLE
        yield device


@pytest.fixture(scope="module")
def files_built():
    """For each case that has run, the files of algorithms that it built."""
    return []


@pytest.mark.parametrize(("expression", "dtype"), CASES)
def test_it_builds_and_launches(expression, dtype, files_built, monkeypatch):
    files, join = set(), _building.Variant.source
    files_built.append(files)
    monkeypatch.setattr(
        _building.Variant, "source", lambda variant: files.update(variant.files) or join(variant)
    )
    # A flag that no kernel has written says nothing.
    monkeypatch.setattr(_host, "raise_if", lambda *_: None)
    with cl.profile() as profile:
        evaluate(expression, dtype)
    assert any(record.kind == "kernel" for record in profile.records)


def test_the_cases_leave_out_no_algorithm(files_built):
    if len(files_built) < len(CASES):
        pytest.skip("not all the cases have run")
    folder = Path(_algorithms.__file__).parent
    files = {path.relative_to(folder).as_posix() for path in folder.glob("*/*.cl")}
    assert files.difference(*files_built) == FOR_OTHER_DEVICES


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
