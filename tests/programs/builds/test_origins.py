"""Programs from binaries, SPIR-V, separate parts, built-in kernels and other libraries."""

import ctypes
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
from claret.errors import UnsupportedError
from claret.programs.builds import _container
from tests.programs import spirv
from tests.programs.building import ANSWER, answer
from tests.scripted import ScriptedDriver

SCALE = "typedef float real; kernel void scale(global real *x, real by) { *x *= by; }"
SAMPLE = Path(__file__).parent.parent / "samples" / "binary-1.bin"


def test_our_binary_keeps_its_signatures(device, compilations, tmp_path):
    (tmp_path / "scale.bin").write_bytes(cl.Program(SCALE).build().binary)
    compilations.clear()
    program = pickle.loads(pickle.dumps(cl.Program.from_binary(tmp_path / "scale.bin")))
    x = np.float32([2])
    program.scale.over(1)(x, by=3)
    cl.Program.from_binary(program.build().binary).scale.over(1)(x, by=2)
    assert (x[0], program.dtype("real"), compilations) == (12, np.float32, [])
    with pytest.raises(TypeError, match="float64"):
        program.scale.over(1)(np.float64([2]), 3)


@pytest.mark.filterwarnings("ignore:The element type of")
def test_a_drivers_binary_takes_numpy_scalars_by_their_bytes(device):
    kernel = cl.Program.from_binary(cl.Program(SCALE).build().driver_binary).scale
    x = np.float32([2])
    kernel.over(1)(x, np.float32(3))
    assert x[0] == 6
    with pytest.raises(TypeError, match="NumPy"):
        kernel.over(1)(x, 3.0)


def test_a_bad_binary_is_refused(fast_device):
    binary = cl.Program(SCALE).build().binary
    for damaged, message in ((b"", "empty"), (binary[:20], "truncated"), (binary[:-1], "truncated")):
        with pytest.raises(ValueError, match=message):
            cl.Program.from_binary(damaged)
    with pytest.raises(ValueError, match="format version 2"):
        cl.Program.from_binary(binary[:8] + b"\2" + binary[9:])
    with pytest.raises(TypeError, match="bytes or a Path"):
        cl.Program.from_binary("scale.bin")


def test_bytes_that_are_no_binary_are_refused(device):
    with pytest.raises(cl.BuildError, match="from source"):
        cl.Program.from_binary(b"no driver made this" * 20).build()


def test_a_version_1_binary_opens_and_names_its_device(fast_device):
    contents = _container.unpack(SAMPLE.read_bytes())
    bodies, step = contents.description.kernels["advance"].parameters
    assert (bodies.kind, bodies.writable, bodies.type.dtype.fields["m"][1]) == ("global", True, 16)
    assert (step.name, step.type.name, step.type.dtype) == ("step", "real", np.float32)
    assert _container.pack(contents) == SAMPLE.read_bytes()
    with pytest.raises(cl.BuildError, match="built for 'Sample device' on 'Sample platform'"):
        cl.Program.from_binary(SAMPLE).advance.over(1)(None, 1)


@pytest.mark.usefixtures("cached_binaries")
def test_parts_are_compiled_apart_and_linked(device, compilations):
    # Each part has its own idea of `number`, and its own macros.
    library = (
        "typedef short number; int twice(int x) { return FACTOR * x; } kernel void one(global number *x) {}"
    )
    user = "typedef int number; int twice(int); kernel void answer(global number *x) { *x = twice(FACTOR); }"

    def linked():
        parts = [cl.Program(library, defines={"FACTOR": 2}), cl.Program(user, defines={"FACTOR": 21})]
        return cl.Program.from_parts(parts)

    assert answer(linked()) == 42
    compilations.clear()
    assert (answer(pickle.loads(pickle.dumps(linked()))), compilations) == (42, [])
    with pytest.raises(TypeError, match="int32"):
        linked().one.over(1)(np.int32([0]))


def test_an_error_in_a_part_is_shown_in_it(fast_device):
    with pytest.raises(cl.BuildError, match=r"<source>:2:1: error.*\n    2 \| oops x;"):
        cl.Program.from_parts(
            [cl.Program(SCALE), cl.Program("\noops x;")], options="-cl-finite-math-only"
        ).build()
    with pytest.raises(TypeError, match="made from source"):
        cl.Program.from_parts([SCALE])


@pytest.mark.filterwarnings("ignore:The element type of")
def test_spirv_with_specialisation_constants(device):
    program = cl.Program.from_il(spirv.module(), constants={7: 5, 8: -1})
    if "SPIR-V" not in (device.il_version or ""):
        with pytest.raises(UnsupportedError, match="does not take SPIR-V"):
            program.build()
        return
    x = np.float32([2])
    pickle.loads(pickle.dumps(program)).scale.over(1)(x, np.float32(3))
    assert x[0] == 11
    cl.Program.from_il(spirv.module()).scale.over(1)(x, np.float32(2))
    assert x[0] == 22


@pytest.mark.parametrize(
    ("constants", "error", "message"),
    [
        ({9: 1}, ValueError, r"no specialisation constant 9; it has \[7, 8\]"),
        ({8: 1.5}, TypeError, "is a float"),
        ({8: 2**32}, OverflowError, "32 bits"),
        ({7: "1"}, TypeError, "must be a number"),
    ],
)
def test_bad_constants_are_refused(constants, error, message):
    with pytest.raises(error, match=message):
        cl.Program.from_il(spirv.module(), constants=constants)


@settings(max_examples=100)
@given(st.integers(0, len(spirv.module()) - 1))
def test_a_truncated_module_never_reaches_a_driver(length):
    with pytest.raises(ValueError, match="SPIR-V"):
        cl.Program.from_il(spirv.module()[:length])


@pytest.mark.filterwarnings("ignore:The element type of")
def test_a_built_in_kernel_runs():
    """Debian's PoCL lists such kernels but lacks their file, so one from source stands in."""
    asked = []

    def create(real, context, count, devices, names, status):
        asked.append(ctypes.string_at(names))
        source = (ctypes.c_char_p * 1)(b"kernel void answer(global int *x) { *x = 9; }")
        return cl.device()._api.unchecked("clCreateProgramWithSource")(context, 1, source, None, status)

    with ScriptedDriver("pocl") as driver:
        driver.set_device(CL_DEVICE_BUILT_IN_KERNELS="other;answer")
        driver.override("clCreateProgramWithBuiltInKernels", create)
        assert answer(pickle.loads(pickle.dumps(cl.Program.from_built_in(["answer", "other"])))) == 9
    assert asked == [b"answer;other"]


def test_an_absent_built_in_kernel_is_named(device):
    with pytest.raises(UnsupportedError, match="no built-in kernel 'nothing'"):
        cl.Program.from_built_in(["nothing"]).build()


@pytest.mark.filterwarnings("ignore:The element type of")
def test_a_program_by_its_handle(device):
    build = cl.Program(ANSWER, defines={"VALUE": 8}).build(context=cl.Context(device))
    program, context = cl.Program.from_int_ptr(build.int_ptr), build.context
    assert cl.Build.from_int_ptr(build.int_ptr).info("kernel_names") == "answer"
    build.release()
    with context:
        assert answer(program) == 8
    with pytest.raises(ValueError, match="context that it was made in"):
        answer(program)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(program)


def test_signatures_survive_a_linker_that_drops_them(empty_cache):
    with ScriptedDriver("pocl") as driver:
        driver.fail("clGetKernelArgInfo", -19, times=2)
        x = np.float32([2])
        cl.Program.from_parts([cl.Program(SCALE)]).scale.over(1)(x, by=3)
        assert (x[0], len(driver.injected)) == (6, 2)
