import gc
import inspect
import pickle
import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import claret as cl
from claret.errors import ReleasedError
from claret.loader._quirks.building import build_quirks
from claret.programs.compiler._compiler import Compiler
from tests.programs.building import ANSWER, answer, write
from tests.support import driver_device, run_python, selector

SAMPLES = Path(__file__).parent / "samples"


def test_kernels_may_have_any_name(device, capfd):
    source = """
    kernel void step(global float *x, float length) { x[0] = step(1.f, length); }
    __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
    log(global float *x, float in) { x[1] = log(in); }
    kernel void max(global float *x) { x[2] = max(3.f, 1.f); }
    kernel void source(global float *x) { x[3] = 4; }
    kernel void build(global float *x) { x[4] = 5; }
    kernel void _hidden(global float *x) { x[5] = 6; }
    """
    program, x = cl.Program(source), np.full(6, -1, np.float32)
    assert program.kernel_names == ("step", "log", "max", "source", "build", "_hidden")
    program.step.over(1)(x, length=2)
    program.log.over(1)(x, in_=1)
    for kernel in (program.max, program.source, program["build"], program._hidden):
        kernel.over(1)(x)
    assert x.tolist() == [1, 0, 3, 4, 5, 6]
    assert list(inspect.signature(program.log).parameters) == ["x", "in_"]
    assert {"step", "source", "dtype"} <= set(dir(program))
    assert capfd.readouterr() == ("", "")


def test_a_kernel_with_a_builtins_name_can_be_called_by_another():
    source = "kernel void step(global int *x) { *x = 3; } kernel void answer(global int *x) { step(x); }"
    with driver_device("pocl"):
        assert answer(cl.Program(source)) == 3


def test_a_program_hides_few_kernel_names():
    public = {name for name in dir(cl.Program) if not name.startswith(("_", "from_"))}
    assert public == {"build", "dtype", "kernel_names"}


def test_only_an_attribute_builds(fast_device, compilations):
    program = cl.Program(ANSWER, defines={"VALUE": 1})
    kernel = program["answer"]
    assert not hasattr(program, "_repr_html_")
    assert "<source>" in repr(program)
    assert not compilations
    assert program.answer is kernel
    with pytest.raises(AttributeError, match=r"no kernel 'anwser'\. Did you mean 'answer'"):
        _ = program.anwser


def test_a_program_without_kernels(device):
    program = cl.Program("// nothing yet")
    assert program.kernel_names == ()
    with pytest.raises(AttributeError, match="It has none"):
        _ = program.blur


def test_threads_share_one_build(fast_device, compilations):
    program = cl.Program(ANSWER, defines={"VALUE": 1})
    with ThreadPoolExecutor(8) as threads:
        builds = list(threads.map(program.build, [fast_device] * 8))
    assert len(set(builds)) == len(compilations) == 1


def test_building_in_the_background(fast_device, empty_cache, monkeypatch):
    allowed, compile = threading.Event(), Compiler.compile
    monkeypatch.setattr(Compiler, "compile", lambda *a, **k: allowed.wait(30) and compile(*a, **k))
    good, bad = cl.Program(ANSWER, defines={"VALUE": 4}), cl.Program("oops")
    builds = [good.build(wait=False), bad.build(wait=False)]
    assert [build.status for build in builds] == ["in_progress"] * 2
    allowed.set()
    assert answer(good) == 4
    with pytest.raises(cl.BuildError, match="oops"):
        builds[1].wait()
    assert [build.status for build in builds] == ["success", "error"]
    assert "oops" in builds[1].log


def test_exiting_during_a_background_build_is_silent(empty_cache):
    result = run_python("import claret as cl; cl.Program('kernel void k() {}').build(wait=False)")
    assert (result.returncode, result.stderr) == (0, "")


def test_each_device_of_a_context_has_its_own_build(empty_cache):
    driver_device("pocl")
    code = """
import numpy as np, claret as cl
context = cl.Context(cl.devices("pocl"))
for attempt in ("cold", "cached"):
    program = cl.Program("typedef int n; kernel void k(global n *x) { ++*x; }")
    for device in reversed(context.devices):
        build = program.build(device, context=context)
        x = np.int32([1])
        program.k.over(1, queue=cl.Queue(device, context=context))(x)
        print(build.device is device, build.status, x[0])
"""
    result = run_python(code, env={"POCL_DEVICES": "pthread pthread"})
    assert result.stdout.splitlines() == ["True success 2"] * 4, result.stderr


def test_only_a_build_in_hand_keeps_its_context(fast_device):
    program, context = cl.Program(ANSWER, defines={"VALUE": 1}), cl.Context(fast_device)
    with context:
        assert answer(program) == 1
        build = program.build()
    alive = weakref.ref(context)
    del context
    gc.collect()
    assert build.info("num_kernels") == 1
    assert "-cl-kernel-arg-info" in build.info("build_options")
    del build
    gc.collect()
    assert alive() is None


def test_a_released_build_is_made_again(fast_device):
    program = cl.Program(ANSWER, defines={"VALUE": 1})
    build = program.build()
    build.release()
    build.release()
    with pytest.raises(ReleasedError):
        _ = build.binary
    assert answer(program) == 1


def test_a_required_work_group_size_is_honoured(device, empty_cache):
    source = """kernel __attribute__((reqd_work_group_size(4, 1, 1)))
    void k(global int *x) { x[get_global_id(0)] = get_local_size(0); }"""
    for _ in ("cold", "cached"):
        x = np.zeros(16, np.int32)
        cl.Program(source).k.over(16)(x)
        assert x.tolist() == [4] * 16


def test_printf(device, empty_cache):
    code = r"""
import claret as cl
from claret.loader._quirks.building import build_quirks
from tests.support import driver_device
for value in (1, 2):
    cl.Program('kernel void say(int n) { printf("got %d\\n", n); }').say.over(1)(value).wait()
"""
    assert run_python(code, env={"CLARET_DEVICE": selector(device)}).stdout.split("\n") == [
        "got 1",
        "got 2",
        "",
    ]


def test_a_pickle_carries_the_headers(fast_device, tmp_path, empty_cache):
    files = {
        "p/main.cl": f"#include HEADER\n{ANSWER}",
        "p/a.h": '#include "b.h"',
        "p/b.h": "#define VALUE sizeof(S)",
    }
    program = cl.Program(write(tmp_path, files), defines={"HEADER": '"a.h"'}, types={"S": [("a", "i4", 5)]})
    unbuilt = pickle.dumps(program)
    program.build()
    assert pickle.dumps(program) == unbuilt
    shutil.rmtree(tmp_path / "p")
    shutil.rmtree(empty_cache)
    assert answer(pickle.loads(unbuilt)) == 20
    assert pickle.loads(unbuilt) is pickle.loads(unbuilt)


def test_a_version_1_pickle_opens(fast_device):
    assert answer(pickle.loads((SAMPLES / "program-1.pickle").read_bytes())) == 42


def test_a_later_pickle_is_refused():
    restore, (_, state) = cl.Program(ANSWER).__reduce__()
    with pytest.raises(ValueError, match="pickled in format 2"):
        restore(2, state)


@pytest.mark.parametrize("driver", ["its own", "nvidia"])
def test_a_kernel_without_parameters_costs_the_others_nothing(fast_device, empty_cache, monkeypatch, driver):
    if driver == "nvidia":
        monkeypatch.setattr(
            "claret.programs.compiler._compiler.build_quirks", lambda _: build_quirks("nvidia")
        )
        fast_device = driver_device("pocl")  # It, too, describes parameters only when asked to.
    source = (
        "typedef float real; kernel void idle( void ) {} kernel void set(global real *v, real a) { *v = a; }"
    )
    program, values = cl.Program(source), np.zeros(1, np.float32)
    with fast_device:
        program.idle.over(1)().wait()
        program.set.over(1)(values, a=2)
    assert values[0] == 2
