"""Build errors and warnings: `_failure`, `_diagnostics` and `_hints`."""

import pickle
import time
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
from claret._registry import constants as c
from claret.errors import CompilerWarning
from claret.programs.messages._diagnostics import Diagnostic, parse_log, render
from claret.programs.source._sources import SourceFile
from tests.programs.building import ANSWER, answer, write
from tests.scripted import ScriptedDriver
from tests.scripted.fake import answer as answer_query

PRECISION = """
#ifndef PRECISION_H
#define PRECISION_H
#ifdef DOUBLE_FP
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    typedef double varfloat;
#else
    typedef float varfloat;
#endif
#if WIDE
    #define INDEX long
#else
    #define INDEX int
#endif
#endif
kernel void k(global varfloat *x, global INDEX *i, global float *plain) {}
"""


def failure(program):
    with pytest.raises(cl.BuildError) as caught:
        program.build()
    return caught.value


def test_an_error_shows_the_users_file_line_and_a_caret(device, tmp_path):
    files = {
        "my kernels/main é.cl": (
            '#include "util.h"\r\n\r\nkernel void step(global int *a) { *a = mistaken; }\r\n'
        ),
        "my kernels/util.h": "// Größe\nint f(void) {\n\t/* µ */ return 1 +;\n}".encode("latin-1"),
    }
    main = write(tmp_path, files)
    error = failure(cl.Program(main, defines={"N": 4, "OFF": False}, options="-cl-mad-enable"))
    assert (
        f"{main.parent / 'util.h'}:3:20: error: expected expression\n"
        "    3 |     /* µ */ return 1 +;\n"
        "      |                       ^\n"
    ) in str(error)
    assert (
        f"{main}:3:40: error: use of undeclared identifier 'mistaken'\n"
        "    3 | kernel void step(global int *a) { *a = mistaken; }\n"
        "      |                                        ^\n"
    ) in str(error)
    assert "options: -cl-mad-enable\ndefines: N=4, OFF undefined" in str(error)
    copy = pickle.loads(pickle.dumps(error))
    assert "mistaken" in copy.log
    assert str(copy) == str(error)


def test_an_error_directive_names_the_macro(device):
    source = "#if !defined(TILE) && defined(__OPENCL_VERSION__)\n#error choose a tile\n#endif"
    message = str(failure(cl.Program(source)))
    assert "<source>:2:2: error: choose a tile" in message
    assert "depends on the macro TILE, which nobody defined" in message
    assert 'defines={"TILE": True}' in message


def test_a_wrong_element_type_names_the_macro(device):
    launch = cl.Program(PRECISION).k.over(1)
    single, index = np.float32([0]), np.int32([0])
    with pytest.raises(TypeError, match=r'macro DOUBLE_FP, which nobody.*defines=\{"DOUBLE_FP"'):
        launch(np.float64([0]), index, single)
    with pytest.raises(TypeError, match="macro WIDE, which nobody"):
        launch(single, np.int64([0]), single)
    with pytest.raises(TypeError) as caught:
        launch(single, index, np.float64([0]))
    assert "macro" not in str(caught.value)


def test_the_macro_is_found_behind_a_struct_and_a_header(fast_device, tmp_path):
    main = '#ifdef WIDE\n#include "wide.h"\n#else\n#include "narrow.h"\n#endif\n'
    main += "typedef struct { count n; } Tally;\nkernel void k(global Tally *tally) {}"
    files = {"main.cl": main, "wide.h": "typedef long count;", "narrow.h": "typedef int count;"}
    with pytest.raises(TypeError, match="macro WIDE, which nobody"):
        cl.Program(write(tmp_path, files)).k.over(1)(np.zeros(1, [("n", "i8")]))


def test_a_condition_that_changes_no_type_is_not_blamed(fast_device):
    source = "#ifndef DISABLED\ntypedef float real;\nkernel void k(global real *x) {}\n#endif"
    with pytest.raises(TypeError) as caught:
        cl.Program(source).k.over(1)(np.float64([0]))
    assert "macro" not in str(caught.value)
    with pytest.raises(TypeError, match="macro real, which nobody"):
        cl.Program(source.replace("typedef float real;", "#ifndef real\n#define real float\n#endif")).k.over(
            1
        )(np.float64([0]))


def test_a_macro_that_is_defined_is_not_blamed(fast_device):
    for program in (cl.Program(PRECISION, defines={"WIDE": 0}), cl.Program("#define WIDE 0\n" + PRECISION)):
        with pytest.raises(TypeError) as caught:
            program.k.over(1)(np.float32([0]), np.int64([0]), np.float32([0]))
        assert "macro" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("#ifdef SINGLE\ntypedef float real;\n#endif\nreal f(void);", "macro SINGLE, which nobody defined"),
        ("#ifdef FAST\n#define MODE\n#endif\n#ifndef MODE\n#error no\n#endif", "macro FAST, which nobody"),
        (ANSWER, 'defines={"VALUE": value}'),
        ('#include "absent.h"', "include_dirs="),
    ],
)
def test_advice(fast_device, source, advice):
    assert advice in str(failure(cl.Program(source)))


@pytest.mark.parametrize(("name", "extension"), [("double", "cl_khr_fp64"), ("half", "cl_khr_fp16")])
def test_a_precision_that_the_device_lacks(device, name, extension):
    if extension in device.extensions:
        pytest.skip(f"the device has {name}")
    if device.platform._driver in ("nvidia", "oclgrind"):
        pytest.skip("the compiler may take half although the device does not offer it")
    for pragma in ("", f"#pragma OPENCL EXTENSION {extension} : enable\n"):
        source = f"{pragma}kernel void k(global {name} *x) {{ {name} y = x[0]; x[1] = y * y; }}"
        assert f"has no {name} precision" in str(failure(cl.Program(source)))


def test_an_undefined_function(device):
    source = "int elsewhere(int); kernel void k(global int *x) { *x = elsewhere(*x); }"
    assert "elsewhere" in str(failure(cl.Program(source)))
    assert "elsewhere" in str(failure(cl.Program.from_parts([cl.Program(source), cl.Program("")])))


def test_an_unknown_option(device):
    assert "-cl-no-such-thing" in str(failure(cl.Program("kernel void k() {}", options="-cl-no-such-thing")))


def test_a_clean_build_is_silent(device, empty_cache, capfd):
    source = "typedef float16 wide; kernel void k(global wide *x) { *x = sin(*x); }"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for _ in ("cold", "cached"):
            cl.Program(source).build()
    assert capfd.readouterr() == ("", "")


def test_a_real_warning_is_issued_once_for_each_program(device, empty_cache):
    if device.platform._driver == "rusticl":
        pytest.skip("rusticl keeps no log of a build that succeeds")
    value = time.time_ns() % 2**31  # NVIDIA keeps no log of a program that it has built before.
    for _ in ("cold", "cached"):
        program = cl.Program("#warning mind the gap\n" + ANSWER, defines={"VALUE": value})
        with pytest.warns(CompilerWarning, match=r"<source>:1:2: warning: mind the gap") as caught:
            assert answer(program) == value
            program.build()
        assert [warning.filename.endswith("building.py") for warning in caught] == [True]


def test_a_log_with_nuls_and_bad_utf8_is_kept():
    log = b"first\0 \xff\xfe\x1b[2J\nlast words\0"

    def build_info(real, program, device, name, *output):
        return (
            answer_query(log, *output)
            if name == c.CL_PROGRAM_BUILD_LOG
            else real(program, device, name, *output)
        )

    with ScriptedDriver("pocl") as driver:
        driver.override("clGetProgramBuildInfo", build_info)
        driver.fail("clBuildProgram", c.CL_BUILD_PROGRAM_FAILURE, times=None)
        error = failure(cl.Program("kernel void k() {}"))
    assert error.log == "first \ufffd\ufffd\x1b[2J\nlast words"
    assert "last words" in str(error)
    assert "\x1b" not in str(error)


def test_nvidias_chatter_is_no_diagnostic():
    log = (
        "(): Warning: Function k is a kernel, so overriding noinline attribute.\n"
        "ptxas info    : 0 bytes gmem\n"
        "<kernel>:3:7: warning: unused\n    a: error: b;\n      ^\n"
    )
    assert parse_log(log) == [Diagnostic("warning", "unused", "<kernel>", 3, 7)]


@settings(max_examples=150)
@given(
    st.sampled_from(
        [
            "{label}:{line}:{column}: {severity}: {message}",
            "{severity}: {label}:{line}:{column}: {message}",
            "{severity}: {label}:{line}:{column} <Spelling=/a/b.h:1:2>: {message}",
        ]
    ),
    st.builds(
        Diagnostic,
        severity=st.sampled_from(["error", "warning", "note"]),
        message=st.text(st.sampled_from("ab:1'<>"), min_size=1, max_size=12),
        label=st.sampled_from(["<source 2>", "error.cl", "C:/a b/c.h", "7"]),
        line=st.integers(1, 5),
        column=st.integers(1, 400),
    ),
    st.text(max_size=300),
)
def test_any_diagnostic_is_read_back_and_shown_safely(form, diagnostic, text):
    assert parse_log(f"Compilation started\n{form.format(**diagnostic._asdict())}\n") == [diagnostic]
    shown = render([diagnostic], [SourceFile(diagnostic.label, "path.cl", "", text, {})])
    assert shown.startswith(f"path.cl:{diagnostic.line}:")
    assert all(line.isprintable() for line in shown.split("\n"))


def test_silencing_one_program_leaves_the_next_its_warnings(fast_device, empty_cache):
    source, value = "#warning mind the gap\n" + ANSWER, time.time_ns() % 2**30
    assert answer(cl.Program(source, defines={"VALUE": value}, options="-w")) == value
    with pytest.warns(CompilerWarning, match="mind the gap"):
        cl.Program(source, defines={"VALUE": value + 1}).build()
