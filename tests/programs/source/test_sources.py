import os
import tempfile
from pathlib import Path

import pytest

import claret as cl
from claret.programs.source import _sources
from tests.programs.building import ANSWER, answer, write

MAIN = '// Größe in µm\n#include "value.h"\n' + ANSWER
HEADER = "/* 20 °C */\n#define VALUE \\\n    42\n"


@pytest.mark.usefixtures("cached_binaries")
def test_files_saved_in_any_way_are_one_program(device, tmp_path, compilations):
    for encoding in ("utf-8-sig", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "latin-1"):
        for newline in ("\r\n", "\n", "\r"):
            files = {"main.cl": MAIN, "value.h": HEADER}
            saved = {name: text.replace("\n", newline).encode(encoding) for name, text in files.items()}
            assert answer(cl.Program(write(tmp_path, saved))) == 42
    assert len(compilations) == 1


def test_headers_are_found_wherever_people_keep_them(device, tmp_path, capfd):
    files = {
        "my kernels (née 'old')/main.cl": (
            '#include "sub dir/a.h"\n#include <lib.h>\n#include "sub dir\\windows.h"\n'
            '#if defined(__OPENCL_VERSION__)\n#include "chosen.h"\n#else\n#include <stdio.h>\n'
            '#include "picture.h"\n#endif\n#define VALUE (A + B + LIB + WINDOWS + CHOSEN)\n' + ANSWER
        ),
        "my kernels (née 'old')/sub dir/a.h": '#pragma once\n#include "b.h"\nenum { A = 1 };',
        "my kernels (née 'old')/sub dir/b.h": '#pragma once\n#include "../sub dir/a.h"\nenum { B = 2 };',
        "my kernels (née 'old')/sub dir/windows.h": "enum { WINDOWS = 8 };",
        "my kernels (née 'old')/b.h": "#error the header beside the includer comes first",
        "my kernels (née 'old')/picture.h": b"\x89PNG\0\0\1\2\0\0\xff",
        "my kernels (née 'old')/chosen.h": "enum { CHOSEN = 16 };".encode("utf-16"),
        'shared "headers"/lib.h'.replace('"', "" if os.name == "nt" else '"'): "enum { LIB = 4 }; // end \\",
    }
    main = write(tmp_path, files)
    assert answer(cl.Program(main, include_dirs=list(tmp_path.glob("shared*")))) == 31
    assert capfd.readouterr() == ("", "")


def test_a_temporary_folder_with_a_space_will_do(device, tmp_path, monkeypatch, empty_cache):
    (tmp_path / "Local Temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "Local Temp"))
    main = write(tmp_path, {"main.cl": f'#define NAME "value.h"\n#include NAME\n{ANSWER}', "value.h": HEADER})
    assert answer(cl.Program(main)) == 42
    assert not list((tmp_path / "Local Temp").iterdir())


def test_macros_name_headers(device, tmp_path, compilations, capfd):
    files = {
        "a b/main.cl": (
            "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x)\n#define ANGLE <angle.h>\n#include ANGLE\n"
            "#include FROM_HOST\n#include ABSOLUTE\n#include NAME(kinds/KIND.h)\n"
            "#define VALUE (A + B + C + D)\n" + ANSWER
        ),
        "a b/angle.h": "#define A 1".encode("utf-16"),
        "up.h": "#define B 2".encode("utf-16"),
        "other/absolute.h": "#define C 4".encode("utf-16"),
        "a b/kinds/fast.h": "#define D 8".encode("utf-16"),
    }
    defines = {"FROM_HOST": '"../up.h"', "ABSOLUTE": tmp_path / "other/absolute.h", "KIND": "fast"}
    assert answer(cl.Program(write(tmp_path, files), defines=defines)) == 15
    assert len(compilations) == 1
    assert capfd.readouterr() == ("", "")


def test_a_header_that_only_the_compiler_can_name_is_never_stale(device, tmp_path, empty_cache):
    source = "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x)\n#define JOIN(a, b) a##b\n"
    main = write(tmp_path, {"a b/main.cl": f"{source}#include NAME(JOIN(val, ue).h)\n{ANSWER}"})
    for value in (1, 2):
        write(tmp_path, {"a b/value.h": f"#define VALUE {value}".encode("utf-16")})
        assert answer(cl.Program(main)) == value
    assert not empty_cache.exists()


def test_several_sources_are_compiled_as_one(fast_device, tmp_path):
    files = {"common.h": "#pragma once\nenum { BASE = 40 };", "main.cl": '#include "common.h"\n' + ANSWER}
    common = write(tmp_path, files)
    assert answer(cl.Program([common, "#define VALUE (BASE + 2) // no newline", tmp_path / "main.cl"])) == 42


def test_has_include_sees_our_folders(fast_device, tmp_path):
    test = '#if __has_include("extra.h")\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n'
    main = write(tmp_path, {"main.cl": test + ANSWER})
    assert answer(cl.Program(main)) == 2
    write(tmp_path, {"extra.h": ""})
    assert answer(cl.Program(main)) == 1


def test_text_finds_headers_in_the_working_folder(fast_device, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"value.h": HEADER}).parent)
    assert answer(cl.Program(MAIN)) == 42


def test_a_header_may_include_itself_under_a_condition(fast_device, tmp_path):
    header = '#ifndef AGAIN\n#define AGAIN\n#include "value.h"\n#else\n#define VALUE 7\n#endif'
    assert answer(cl.Program(write(tmp_path, {"main.cl": MAIN, "value.h": header}))) == 7


def test_an_unguarded_cycle_is_refused(tmp_path):
    main = write(
        tmp_path, {"main.cl": '#include "a.h"', "a.h": '#include "b.h"\n' * 2, "b.h": '#include "a.h"'}
    )
    with pytest.raises(ValueError, match=r"include cycle.*a\.h -> .*b\.h -> .*a\.h"):
        cl.Program(main)


def test_a_cycle_under_a_condition_ends_in_a_build_error(device, tmp_path):
    with pytest.raises(cl.BuildError, match="nested too deeply"):
        cl.Program(write(tmp_path, {"main.cl": '#if 1\n#include "main.cl"\n#endif'})).build()


def test_the_depth_limit(fast_device, tmp_path):
    limit = _sources.MAX_INCLUDE_DEPTH
    chain = {f"{depth}.h": f'#include "{depth + 1}.h"' for depth in range(limit + 1)}
    write(tmp_path, {**chain, f"{limit + 1}.h": HEADER + ANSWER})
    assert answer(cl.Program(tmp_path / "1.h")) == 42
    with pytest.raises(ValueError, match=f"depth limit of {limit}"):
        cl.Program(tmp_path / "0.h")


def test_the_size_limit(tmp_path):
    with open(tmp_path / "huge.cl", "wb") as file:
        file.truncate(_sources.MAX_SOURCE_BYTES + 1)
    for source in (tmp_path / "huge.cl", " " * (_sources.MAX_SOURCE_BYTES + 1)):
        with pytest.raises(ValueError, match="limit of 64 MiB"):
            cl.Program(source)


@pytest.mark.parametrize("name", ["blur.cl", "my kernels/blur.ocl", r"C:\work\blur.CL", " common.h\n"])
def test_a_file_name_as_text_is_refused(name):
    with pytest.raises(ValueError, match=r"looks like a file name.*Path"):
        cl.Program(name)


def test_what_is_not_source_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.cl"):
        cl.Program(Path("absent.cl"))
    with pytest.raises(ValueError, match=r"not text.*from_binary"):
        cl.Program(write(tmp_path, {"k.bin": b"\x7fELF\2\1\1\0\0\0\0\0\0\0\0\0\3"}))
    with pytest.raises(TypeError, match="from_binary"):
        cl.Program(b"kernel void k() {}")
    with pytest.raises(ValueError, match="at least one source"):
        cl.Program([])
    with pytest.raises(TypeError, match="not int"):
        cl.Program([ANSWER, 3])
