import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
from claret.programs.source._settings import make_settings, split_options
from tests.programs.building import ANSWER, answer, write


def test_defines_of_every_kind_arrive(device):
    source = """
    constant int table[] = TABLE;
    constant float grid[2][2] = GRID;
    kernel void report(global float *real, global long *whole) {
        BLOCK
        real[0] = TENTH; real[1] = 1-NEGATIVE; real[2] = grid[1][0]; real[3] = UNBOUNDED;
        whole[0] = table[2] + SQUARE(3) + ON; whole[1] = LOWEST; whole[2] = HIGHEST >> 1;
        #if defined(OFF) || defined(NOTHING)
        #error these are not to be defined
        #endif
    }"""
    defines = {
        "TABLE": "{1, 2,  3}",
        "GRID": np.float32([[1, 2], [3.5, 4]]),
        "BLOCK": 'if (1) { // a "comment"\r\n  whole[3] = sizeof("a  b"); \\\n }',
        "TENTH": np.float32(0.1),
        "NEGATIVE": -2,
        "UNBOUNDED": -np.inf,
        "SQUARE(x)": "((x) * (x))",
        "LOWEST": -(2**63),
        "HIGHEST": 2**64 - 1,
        "ON": True,
        "OFF": False,
        "NOTHING": None,
    }
    real, whole = np.zeros(4, np.float32), np.zeros(4, np.int64)
    cl.Program(source, defines=defines).report.over(1)(real, whole)
    assert real.tolist() == [np.float32(0.1), 3, 3.5, -np.inf]
    assert whole.tolist() == [13, -(2**63), 2**63 - 1, 5]


def test_options_as_a_list_or_a_string(device, tmp_path):
    folder = write(tmp_path, {"a b/value.h": "#define VALUE (A + B)"}).parent
    for options in (
        f'-cl-fast-relaxed-math -I "{folder}" -D A="1 + 1" -DB',
        ["-cl-fast-relaxed-math", "-I", folder, "-DA=1 + 1", "-D", "B"],
        [f"-I{folder}", "-DA='1 + 1' -DB=1 -cl-fast-relaxed-math"],
    ):
        assert answer(cl.Program('#include "value.h"\n' + ANSWER, options=options)) == 3


def test_defines_win_over_options():
    found = make_settings({"A": 2, "B": False}, None, r"-DA=1 -DB -DC -UC -DD=\"d.h\" -w", None)
    assert found.defines == {"A": "2", "B": None, "C": None, "D": '"d.h"'}
    assert found.options == ("-w",)


@settings(max_examples=200)
@given(st.lists(st.text(st.sampled_from("-Da= {}\"'$\\"), min_size=1, max_size=8), max_size=5))
def test_a_string_of_options_splits_as_a_shell_would(words):
    assert split_options(shlex.join(words)) == words


def test_a_windows_path_keeps_its_backslashes():
    assert split_options(r'-I C:\a\b -I "C:\a b\c"') == ["-I", r"C:\a\b", "-I", r"C:\a b\c"]


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"defines": {"A B": 1}}, ValueError, "name of a macro"),
        ({"defines": {"A\n#error": 1}}, ValueError, "name of a macro"),
        ({"defines": {"A": "1 /* open"}}, ValueError, "never ends"),
        ({"defines": {"A": np.float32}}, TypeError, "types="),
        ({"defines": {"A": 2**64}}, OverflowError, "64 bits"),
        ({"defines": ["A"]}, TypeError, "must be a dict"),
        ({"options": '-DA="open'}, ValueError, "never closed"),
        ({"options": ["-I"]}, ValueError, "needs a value"),
        ({"options": [3]}, TypeError, "must be strings"),
        ({"types": {"real": object}}, TypeError, "no type for"),
        ({"types": {"float": np.float64}}, ValueError, "identifier"),
        ({"types": {"S": [("a b", "f4")]}}, ValueError, "a field"),
        ({"types": {"real": Path()}}, TypeError, "must be a NumPy dtype"),
    ],
)
def test_bad_settings_are_refused_at_once(keywords, error, message):
    with pytest.raises(error, match=message):
        cl.Program(ANSWER, **keywords)


def test_a_value_cannot_add_directives(fast_device):
    program = cl.Program(ANSWER, defines={"VALUE": 5, "UNUSED": "1\n#undef VALUE\n#define VALUE 6"})
    assert answer(program) == 5
