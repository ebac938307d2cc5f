"""Where functions come from, and what is said when one cannot be a kernel."""

import functools
import importlib.util
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import claret as cl
from tests.programs.python.comparing import agree, load, refusal
from tests.support import need, selector

pytestmark = pytest.mark.usefixtures("quick_device")

MISTAKES = [
    ("y = [1, 2]", "[1, 2]", "cl.scratch"),
    ("y = sum(k for k in range(3))", "(k for k in range(3))", "for loop"),
    ("x[i] = x[1:3]", "1:3", "slice"),
    ("try: pass\nexcept: pass", "try: pass", "`if`"),
    ("raise ValueError", "raise ValueError", "assert"),
    ("x[i] = é + (y := 2)", "y := 2", "statement of its own"),
    ("x[i] = x.sum()", "x.sum()", "before the loop"),
    ("x[i] = np.random.rand()", "np.random.rand()", "cannot be called"),
    ("x[i] = y\ny = 1", "y", "y is read before it is set"),
    ("if i: y = 1\nx[i] = y", "y", "on every path"),
    ("y += 1", "y", "before it is set"),
    ("x[i] = nowhere", "nowhere", "before it is set"),
    ("y = 1\nif i: y = (1, 2)\nx[i] = y", "y", "cannot be settled"),
    ("y = np.uint64(1)\nif i: y = np.int8(1)\nx[i] = y", "y", "cannot be settled"),
    ("x[i] = fact(i)", "fact(n - 1)", "recursion"),
    ("x[i] = ping(i)", "ping(n)", "recursion"),
    ("x[i] = sometimes(i)", "if n: return 1", "without returning"),
    ("x[i] = fact(1, 2)", "fact(1, 2)", "too many"),
    ("outer = i", "outer", "set outside this loop"),
    ("outer -= 1", "outer", "outer += v"),
    ("outer += 1\nx[i] = outer", "outer", "no value until the loop ends"),
    ("outer += 1\nouter *= 2", "outer *= 2", "two different ways"),
    ("break", "break", "any order"),
    ("return", "return", "any order"),
    ("x[i / 2] = 1", "x[i / 2]", "use //"),
    ("x[i, 0] = 1", "x[i, 0]", "1 axis"),
    ("x[i] = 1j", "x[i]", ".real"),
    ("x[i] = np.uint8(i) + 300", "np.uint8(i) + 300", "does not fit"),
    ("x[i] = i + 2**70", "i + 2**70", "64 bits"),
    ("x[i] = x[i] & 1", "x[i] & 1", "not defined for float32"),
    ("x[i] = x + 1", "x", "an index for each axis"),
    ("x[i] = 'a' + 1", "'a'", "a number is needed"),
    ("x[i] = thing + 1", "thing", "cannot use thing"),
    ("y = cl.scratch(i, np.float32)", "cl.scratch(i, np.float32)", "fixed before the launch"),
    ("y = cl.scratch(10**6, np.float32)", "cl.scratch(10**6, np.float32)", "limit"),
    ("for g in cl.groups(2): pass", "cl.groups(2)", "outermost"),
    ("for a, b in cl.grid(2): pass", "a, b", "1 axis"),
    ("y = x if i else cl.scratch(2, int)", "x if i else cl.scratch(2, int)", "x (float32) on one path"),
    ("y = x\nfor k in range(2): y = cl.scratch(2, x.dtype)\ny[0] = 1", "y", "make it before the loop"),
    ("x[i] = find(i)", "return None", "same kind of value"),
    ("x[i] = size(thing)", "item.size", "does not exist"),
    ("x[i] = table[i]", "table[i]", "xp.asarray"),
    ("x[i] = np.sum(x)", "np.sum(x)", "built-in sum"),
    ("x[i] = max(*x)", "*x", "loop over"),
    ("x[i] = math.sqrt(1, 2)", "math.sqrt(1, 2)", "takes 1 number"),
]
HELPERS = """
é, thing, table = 1, object(), [0.5] * 1000
def size(item): return item.size + 1
def find(n):
    if n: return n
    return None
def fact(n): return n * fact(n - 1) if n else 1
def ping(n): return pong(n)
def pong(n): return ping(n)
def sometimes(n):
    if n: return 1
"""


@pytest.mark.parametrize(("body", "marked", "cure"), MISTAKES)
def test_a_mistake_is_shown_with_its_line_and_cure(tmp_path, body, marked, cure):
    heading = "@cl.kernel\ndef f(x):\n    outer = 0\n    for i in cl.grid(2):\n"
    text = HELPERS + heading + textwrap.indent(body, " " * 8)
    with cl.profile() as profile:
        problem, found = refusal(load(tmp_path, text)["f"], np.zeros(2, "f4"))
    assert found == marked
    assert cure in problem
    assert "build" not in [record.kind for record in profile.records]


def test_mistakes_around_the_loops():
    @cl.kernel
    def nothing(x):
        for i in range(2):
            x[i] = 1

    @cl.kernel
    def afterwards(x):
        for i in cl.grid(2):
            last = x[i]
        return last

    @cl.kernel
    def fraction(x):
        for i in cl.grid(len(x) / 2):
            x[i] = 1

    assert "cl.grid" in refusal(nothing, np.zeros(2))[0]
    assert refusal(afterwards, np.zeros(2))[1] == "last"
    assert afterwards.python(np.ones(2)) == 1
    with pytest.raises(TypeError, match="use // to divide"):
        fraction(np.zeros(2))
    with pytest.raises(TypeError, match=r"cl\.Program"):
        cl.kernel("kernel void f() {}")


def test_a_decorator_between_the_kernel_and_its_function():
    def plain(x):
        for i in cl.grid(2):
            x[i] = 1

    wrapper = functools.wraps(plain)(lambda x: plain(x))
    assert "directly above the def of plain" in refusal(cl.kernel(wrapper), np.zeros(2))[0]
    with pytest.raises(TypeError, match="directly above"):
        cl.kernel(staticmethod(plain))


def test_a_generated_formula_may_have_hundreds_of_terms(tmp_path):
    def polynomial(count):
        terms = " + ".join(f"{k} * x[{k % 2}]" for k in range(count))
        return load(tmp_path, f"@cl.kernel\ndef f(x):\n  for i in cl.grid(1): x[i] = {terms}", f"sum{count}")[
            "f"
        ]

    agree(polynomial(600), np.ones(2))
    with pytest.raises(cl.BuildError, match=r"(?s)split its longest expression.*line \d"):
        polynomial(1500)(np.ones(2))


def test_a_function_without_source():
    names = {"cl": cl}
    exec("@cl.kernel\ndef f(x):\n    for i in cl.grid(2): x[i] = 1", names)
    with pytest.raises(
        cl.BuildError, match=r'(?s)source of f cannot be found.*in a file.*"<string>", line 1'
    ):
        names["f"](np.zeros(2))


@pytest.mark.parametrize(("before", "after"), [("1", "22"), ("min(22, 1)", "max(22, 1)")])
def test_an_edited_file_is_never_mistaken_for_the_loaded_one(tmp_path, before, after):
    text = "def helper(): return {}\n@cl.kernel\ndef f(x):\n    for i in cl.grid(1): x[i] = helper()\n"
    stale = load(tmp_path, text.format(before))["f"]
    assert agree(load(tmp_path, text.format(after))["f"], np.zeros(1))[0] == 22
    with pytest.raises(cl.BuildError, match="has changed since it was imported"):
        stale(np.zeros(1))


def test_host_code_is_ordinary_python():
    class Model:
        def __init__(self):
            self.data, self.log, self.__unit = np.zeros(3), [], 1

        @cl.kernel
        def advance(self, *steps, scale: float = 2):
            """Its docstring."""
            from claret import grid

            for step in sorted({*steps}):
                try:
                    for i in grid(len(self.data)):
                        self.data[i] += step * scale * self.__unit
                finally:
                    self.log += [f"{value:.0f}" for value in self.data[:1]]

    model = Model()
    model.advance(2, 1, 2)
    assert (model.log, Model.advance.__doc__, Model.advance.__name__) == (
        ["2", "6"],
        "Its docstring.",
        "advance",
    )


def test_lambdas_on_one_line_are_told_apart():
    @cl.kernel
    def apply(x, function):
        for i in cl.grid(len(x)):
            x[i] = function(x[i], i)

    for function in (lambda a, b: a - b, lambda a, b: b - a, lambda b, a: a - b + 0):
        agree(apply, np.full(3, 5.0), function)


def test_names_and_strings_stay_text(device, tmp_path, capfd):
    text = r"""
@cl.kernel
def half(float4, kernel, M_PI, __global, naïve, errors):  # ends in a trigraph ??/
    for get_global_id in cl.grid(1):  # */ #error \
        sqrt = lane = x_offset = int_ = printf = kernel + M_PI + __global + naïve  # real_remainder_double( ??/
        float4[get_global_id] = math.sqrt(sqrt + lane + x_offset + int_ + printf) + errors[errors[0]]
        print('"); %s %n \\ ??/ é\n#error', sqrt, sqrt > 1, np.float32(0.5), 2.0, (1, 2), f"{sqrt / 3:6.2f}|{sqrt}")
"""
    function = load(tmp_path, text)["half"]
    agree(function, np.zeros(1, "f4"), 2, 1, 1, 1, np.int32([0]))
    cl.Buffer.empty(1, "u1").context.queue.finish()
    assert capfd.readouterr().out == 2 * '"); %s %n \\ ??/ é\n#error 5 True 0.5 2.0 (1, 2)   1.67|5\n'


@pytest.mark.fp64
def test_cells_of_a_notebook_reach_a_process_that_has_no_source(fast_device, tmp_path, monkeypatch):
    cells = [
        "import claret as cl, claret.array as xp, cloudpickle, numpy as np\nK = 3\ndef helper(v): return v * K",
        "@cl.kernel\ndef f(x):\n    for i in cl.grid(2):\n        x[i] = helper(i + 1)\n    return x",
        "@xp.vectorize\ndef g(v): return helper(v) + 1",
        "print(f(np.zeros(2)))\nK = 4\nopen('sent', 'wb').write(cloudpickle.dumps((f, g)));",
    ]
    sender = f"import IPython\nfor cell in {cells!r}: IPython.InteractiveShell.instance().run_cell(cell).raise_error()"
    receiver = "import pickle, numpy; f, g = pickle.load(open('sent', 'rb')); print(g(f(numpy.zeros(2))))"
    need(importlib.util.find_spec("IPython"), "IPython is not installed")
    monkeypatch.setenv("CLARET_DEVICE", selector(fast_device))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    for code, printed in (sender, "[3. 6.]"), (receiver, "[17. 33.]"):
        result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
        assert result.stdout.splitlines()[:1] == [printed], result.stdout + result.stderr
