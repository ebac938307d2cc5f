import itertools
import os
import pickle
import subprocess
import sys
import time

import numpy as np
import pytest

import claret as cl
from tests.support import selector

SUMS = """
kernel void sums(global int *out, local int *tile) {
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    #if MODE == 1
    #error no such mode
    #endif
    out[get_global_id(0)] = tile[get_local_id(0)] + (MODE == 2);
}"""


def test_defines_local_sizes_and_local_memory_together(device):
    out = cl.Buffer.empty(64, np.int32)

    def run(mode, local):
        cl.Program(SUMS, defines={"MODE": mode}).sums.over(64, local=local)(out, cl.Local(local))
        return out

    result = cl.tune(run, mode=[1, 0, 2], local=[8, 7])
    problems = {tuple(variant.parameters.values()): variant.problem for variant in result.variants}
    assert result.best == {"mode": 0, "local": 8}
    assert problems[1, 8] == "it does not build: no such mode"
    assert "does not divide" in problems[0, 7]
    assert "differs" in problems[2, 8]
    assert result.variants[0].seconds >= result.variants[0].kernel_seconds >= 0
    lines = str(pickle.loads(pickle.dumps(result))).splitlines()
    assert (len(lines), lines[0].split()[:2], lines[1].split()[-1]) == (7, ["mode", "local"], "best")


def test_the_variant_with_less_work_wins(fast_device):
    source = "kernel void k(global uint *v, int n) { uint x = 1; while (n--) x = x * x + n; v[get_global_id(0)] = x; }"
    kernel, out = cl.Program(source).k, cl.Buffer.empty(1, np.uint32)
    most = 20_000 if fast_device._kind.is_simulator else 20_000_000
    assert cl.tune(lambda n: kernel.over(1)(out, n), n=[most, 1, most // 2]).best == {"n": 1}


def test_time_on_the_host_counts():
    assert cl.tune(lambda run: time.sleep(run), run=[0.05, 0]).best == {"run": 0}


def test_outputs_may_be_nested_and_differ_by_rounding():
    def run(error, length):
        return {"a": (np.full(length, 1 + error, np.float32), 3), "b": None}

    result = cl.tune(run, error=[0, 1e-7, 1e-2], length=[4, 1])
    assert sorted(tuple(v.parameters.values()) for v in result.variants if not v.problem) == [
        (0, 4),
        (1e-7, 4),
    ]


def test_an_output_that_accumulates_is_refused():
    counter = itertools.count()
    with pytest.raises(ValueError, match="same data each time"):
        cl.tune(lambda a: next(counter), a=[1, 2])


def test_when_nothing_works_the_first_error_is_raised(fast_device):
    with pytest.raises(cl.BuildError, match="Every variant was skipped"):
        cl.tune(lambda mode: cl.Program(SUMS, defines={"MODE": mode}).build(), mode=[1])


@pytest.mark.parametrize(
    ("run", "choices", "error", "message"),
    [
        (lambda a: a + "", {"a": ["", 1]}, TypeError, "unsupported operand"),
        (lambda a: a, {"b": [1]}, TypeError, "unexpected keyword"),
        (lambda a: object(), {"a": [1]}, TypeError, "not object"),
        (None, {"a": [1]}, TypeError, "takes a function"),
        (print, {}, TypeError, "needs values"),
        (print, {"a": "8"}, TypeError, "a= takes a list"),
        (print, {"a": []}, ValueError, "no values"),
        (print, {"a": itertools.count()}, ValueError, "limit of 100,000"),
    ],
)
def test_mistakes_are_raised(run, choices, error, message):
    with pytest.raises(error, match=message):
        cl.tune(run, **choices)


def test_values_stay_text_in_tables():
    result = cl.tune(lambda a: None, a=["<b>\x1b[2J"])
    assert "<b>?[2J" in str(result)
    assert "&lt;b&gt;?[2J" in result._repr_html_()


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_only_a_terminal_is_shown_progress_and_the_table(fast_device, capsys):
    cl.tune(lambda tile: None, tile=[8])
    assert capsys.readouterr() == ("", "")
    ours, theirs = os.openpty()
    code = "import claret; claret.tune(lambda tile: None, tile=[8, 16])"
    variables = os.environ | {"TERM": "xterm", "CLARET_DEVICE": selector(fast_device)}
    subprocess.run([sys.executable, "-c", code], stderr=theirs, env=variables, check=True, timeout=60)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert shown.index(b"Tuning") < shown.index(b"100%") < shown.index(b"kernels ms")


def test_a_python_kernel_that_is_out_of_range_is_skipped(fast_device):
    @cl.kernel
    def fill(out, count):
        for i in cl.grid(count):
            out[i] = i
        return out

    with fast_device:
        result = cl.tune(lambda count: fill(np.zeros(4, np.int32), count), count=[5, 4])
    assert (result.best, result.variants[1].problem.partition(":")[0]) == ({"count": 4}, "IndexError")
