import os
import stat
import subprocess
import sys

import numpy as np
import pytest

import claret as cl
from claret.programs.builds import _container
from claret.programs.compiler import _cache
from tests.programs.building import ANSWER, answer, write
from tests.scripted import ScriptedDriver
from tests.support import driver_device, run_python, selector

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def constant(value):
    return cl.Program(ANSWER, defines={"VALUE": value})


@pytest.mark.usefixtures("cached_binaries")
def test_the_second_time_nothing_is_compiled(device, compilations):
    source = (
        "typedef struct { short a; } S; typedef float real; kernel void k(global S *s, real r) { s->a = r; }"
    )
    cl.Program(source).build()
    compilations.clear()
    program = cl.Program(source)
    record = np.zeros(1, program.dtype("S"))
    program.k.over(1)(record, r=7)
    assert (record["a"][0], compilations) == (7, [])


def test_pocl_keeps_the_code_and_we_the_signatures(empty_cache, compilations, monkeypatch):
    source = "typedef int whole; kernel void answer(global whole *x) { *x = 3; }"
    counts = []
    with driver_device("pocl"):
        for own_cache in ("1", "1", "0", "0"):
            monkeypatch.setenv("POCL_KERNEL_CACHE", own_cache)
            program = cl.Program(source)
            assert (answer(program), program.dtype("whole")) == (3, np.int32)
            (entry,) = (path for path in empty_cache.iterdir() if _container.MAGIC in path.read_bytes())
            counts.append((len(compilations), bool(_container.unpack(entry.read_bytes(), entry.stem).binary)))
    assert counts == [(2, False), (3, False), (4, True), (4, True)]


@pytest.mark.usefixtures("cached_binaries")
def test_an_edited_header_is_rebuilt(device, tmp_path, compilations):
    main = write(tmp_path, {"main.cl": f'#include "a.h"\n{ANSWER}', "a.h": '#define B "b.h"\n#include B'})
    for value in (1, 2, 1):
        # With the same size and time, as a checkout may leave it.
        os.utime(write(tmp_path, {"b.h": f"#define VALUE {value}"}), (0, 0))
        assert answer(cl.Program(main)) == value
    assert len(compilations) == 2


def test_a_new_header_that_hides_another_is_seen(fast_device, tmp_path, empty_cache):
    main = write(tmp_path, {"main.cl": f'#include "a.h"\n{ANSWER}', "lib/a.h": "#define VALUE 1"})
    assert answer(cl.Program(main, include_dirs=tmp_path / "lib")) == 1
    write(tmp_path, {"a.h": "#define VALUE 2"})
    assert answer(cl.Program(main, include_dirs=tmp_path / "lib")) == 2


def test_an_edit_inside_a_function_does_not_resolve_the_types_again(fast_device, empty_cache, compilations):
    counts = []
    for member, value in (("int", "1"), ("int", "\n  20 /* more */"), ("short", "3"), ("short", "4")):
        if value == "4":
            for path in empty_cache.iterdir():
                path.write_bytes(path.read_bytes() + b"\7")
        program = cl.Program(
            f"typedef struct {{ {member} a; }} S; kernel void k(global S *s) {{ s->a = {value}; }}"
        )
        record = np.zeros(1, program.dtype("S"))
        program.k.over(1)(record)
        counts.append((len(compilations), record.itemsize, record["a"][0]))
    assert counts == [(2, 4, 1), (3, 4, 20), (5, 2, 3), (7, 2, 4)]


def test_options_defines_and_types_are_in_the_key(fast_device, empty_cache):
    source = (
        "#ifdef __FAST_RELAXED_MATH__\n#define VALUE 9\n#else\n#define VALUE N * sizeof(T)\n#endif\n" + ANSWER
    )
    cases = [(1, "i1", ""), (2, "i1", ""), (2, "i2", ""), (2, "i2", "-cl-fast-relaxed-math")]
    programs = [cl.Program(source, defines={"N": n}, types={"T": t}, options=o) for n, t, o in cases]
    assert [answer(program) for program in programs] == [1, 2, 4, 9]


@pytest.mark.usefixtures("cached_binaries")
def test_a_new_driver_is_rebuilt_for(compilations):
    counts = []
    for version in ("1.0", "1.0", "1.1"):
        with ScriptedDriver("pocl") as driver:
            driver.set_device(CL_DRIVER_VERSION=version)
            assert answer(constant(3)) == 3
        counts.append(len(compilations))
    assert counts == [1, 1, 2]


@pytest.mark.usefixtures("cached_binaries")
def test_a_damaged_entry_costs_one_rebuild(device, empty_cache, compilations):
    constant(5).build()
    (entry,) = empty_cache.iterdir()
    good = entry.read_bytes()
    later_version = good[:8] + b"\2" + good[9:]
    for damaged in (
        b"",
        good[: len(good) // 2],
        good[:-9] + bytes([good[-9] ^ 1]) + good[-8:],
        later_version,
    ):
        entry.write_bytes(damaged)
        compilations.clear()
        assert (answer(constant(5)), answer(constant(5)), len(compilations)) == (5, 5, 1)


def test_an_entry_under_another_name_is_not_used(fast_device, empty_cache):
    builds = [constant(value).build()._executable for value in (1, 2)]
    first, second = (empty_cache / f"{one.origin._cache_key(one.compiler())}.bin" for one in builds)
    first.replace(second)
    assert answer(constant(2)) == 2


@pytest.mark.usefixtures("cached_binaries")
def test_a_binary_that_the_driver_refuses_costs_a_rebuild(empty_cache):
    with ScriptedDriver("pocl") as driver:
        constant(6).build()
        driver.fail("clCreateProgramWithBinary", -42)
        assert answer(constant(6)) == 6
        assert driver.injected


@posix
def test_what_cannot_be_a_cache_is_done_without(fast_device, tmp_path, empty_cache, monkeypatch):
    constant(1).build()
    (entry,) = empty_cache.iterdir()
    for obstruct in (os.mkfifo, os.mkdir):
        entry.unlink()
        obstruct(entry)
        assert answer(constant(1)) == 1
    entry.rmdir()
    empty_cache.chmod(0o500)
    assert answer(constant(2)) == 2
    monkeypatch.setenv("CLARET_CACHE_DIR", str(write(tmp_path, {"a file": ""}) / "below"))
    assert answer(constant(3)) == 3


@posix
def test_the_cache_is_private(fast_device, empty_cache, compilations):
    constant(1).build()
    (entry,) = empty_cache.iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (empty_cache, entry)] == [0o700, 0o600]
    entry.chmod(0o666)
    constant(1).build()
    assert len(compilations) == 2


def test_the_entries_used_longest_ago_are_dropped(empty_cache, monkeypatch):
    monkeypatch.setenv("CLARET_CACHE_SIZE", "4k")
    keys = [f"{number:064x}" for number in range(6)]
    foreign = write(empty_cache, {"notes.txt": "x" * 9000, f"{keys[5]}.bin.dead.tmp": "x"})
    os.utime(empty_cache / f"{keys[5]}.bin.dead.tmp", (0, 0))
    for age, key in enumerate(keys[:4]):
        _cache.store(key, bytes(1000))
        os.utime(empty_cache / f"{key}.bin", (age, age))
    assert _cache.load(keys[0]) == bytes(1000)
    _cache.store(keys[4], bytes(1000))
    _cache.store(keys[5], bytes(5000))
    assert {path.name for path in empty_cache.iterdir()} == {
        foreign.name,
        *(f"{keys[i]}.bin" for i in (0, 2, 3, 4)),
    }


def test_a_size_of_zero_turns_it_off(fast_device, empty_cache, monkeypatch):
    monkeypatch.setenv("CLARET_CACHE_SIZE", "0")
    assert answer(constant(1)) == 1
    assert not empty_cache.exists()
    monkeypatch.setenv("CLARET_CACHE_SIZE", "plenty")
    with pytest.warns(cl.errors.ClaretWarning, match="CLARET_CACHE_SIZE='plenty'"):
        assert answer(constant(1)) == 1


def test_another_process_finds_the_entry(empty_cache):
    code = f"import claret as cl; e = cl.Program({ANSWER!r}, defines={{'VALUE': 1}}).build()._executable"
    code += "; print(e.origin._cache_key(e.compiler()))"
    constant(1).build()
    assert [f"{run_python(code).stdout.strip()}.bin"] == os.listdir(empty_cache)


def test_sixteen_processes_share_one_cache(fast_device, empty_cache):
    code = f"""
import sys, numpy as np, claret as cl
sys.stdin.read()
for value in range(3):
    out = np.zeros(1, np.int32)
    cl.Program({ANSWER!r}, defines={{"VALUE": value}}).answer.over(1)(out)
    print(out[0])
"""
    environment = os.environ | {"CLARET_DEVICE": selector(fast_device)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    children = [subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) for _ in range(16)]
    for child in children:
        child.stdin.close()
    for child in children:
        with child:
            assert (child.stdout.read().split(), child.wait()) == (["0", "1", "2"], 0)
    entries = [_container.unpack(path.read_bytes(), path.stem) for path in empty_cache.iterdir()]
    assert [list(entry.description.kernels) for entry in entries] == [["answer"]] * 3
