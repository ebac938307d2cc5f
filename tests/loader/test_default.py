import os
import shutil
import sys

import pytest

import claret as cl
from claret.loader import _default, _search
from tests.scripted import set_aside
from tests.scripted.libraries import library_of, register, tiny_driver
from tests.support import need, run_python

LIST = "import claret as cl; print(*(f'{p.name}:{len(p.devices)}' for p in cl.platforms()), sep=',')"


def listed(variables):
    result = run_python(LIST, env=variables)
    assert result.returncode == 0, result.stderr
    return sorted(result.stdout.strip().split(","))


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """No loader and no driver, with `tmp_path` as the Python environment."""
    monkeypatch.setattr(_default, "loader_names", lambda: ("libno-such-loader.so",))
    monkeypatch.setattr(_search, "VENDORS", str(tmp_path / "system"))
    monkeypatch.setattr(_search, "_UNREGISTERED", ())
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setattr("site.ENABLE_USER_SITE", False)
    monkeypatch.setattr(_search, "_site_folders", lambda: [str(tmp_path / "site")])
    with set_aside():
        for name in [
            name for name in os.environ if name.startswith(("OCL_ICD", "OPENCL_", "CONDA", "CLARET_"))
        ]:
            del os.environ[name]
        yield tmp_path


def names():
    return [platform.name for platform in cl.platforms()]


def test_icd_files_as_people_leave_them(tmp_path):
    good, crlf, marked, wide = (tiny_driver(tmp_path, name) for name in ("Good", "Crlf", "Marked", "Wide"))
    copy = shutil.copy(good, tmp_path / "libcopy.so")
    variables = register(
        tmp_path, good, good, copy, "/gone/libstale.so", tiny_driver(tmp_path, "Idle", "NO_DEVICE")
    )
    vendors = tmp_path / "vendors"
    (vendors / "crlf.icd").write_bytes(f"{crlf} \r\n\r\n".encode())
    (vendors / "marked.icd").write_text(f"{marked}", encoding="utf-8-sig")
    (vendors / "wide.icd").write_text(f"{wide}\r\n", encoding="utf-16")
    expected = ["Crlf:1", "Good:1", "Idle:0", "Marked:1", "Wide:1"]
    assert listed(variables) == expected
    (vendors / "empty.icd").touch()
    (vendors / "binary.icd").write_bytes(bytes(range(1, 256)))
    (vendors / "folder.icd").mkdir()
    (vendors / "link.icd").symlink_to(tmp_path / "nowhere")
    assert listed(variables) == expected


def test_an_excluded_driver_is_never_opened(tmp_path):
    variables = register(tmp_path, tiny_driver(tmp_path, "Fatal", "ABORT"), tiny_driver(tmp_path, "Good"))
    assert run_python(LIST, env=variables).returncode != 0
    assert listed(variables | {"CLARET_EXCLUDE": "other, fatal,"}) == ["Good:1"]


def test_a_driver_that_is_named_twice_is_listed_once():
    library = library_of("pocl")
    assert "".join(listed({"OCL_ICD_FILENAMES": f"{library}:{library}"})).count("Portable") == 1


@pytest.mark.parametrize("kind", ["vendors", "vendors/0.icd", "libOnly.so"])
def test_ocl_icd_vendors_is_the_only_place_searched(bare_machine, kind):
    register(bare_machine, tiny_driver(bare_machine, "Only"))
    os.environ["OCL_ICD_FILENAMES"] = str(tiny_driver(bare_machine, "Other"))
    assert names() == ["Other"]
    cl.loader.unload()
    os.environ["OCL_ICD_VENDORS"] = str(bare_machine / kind)
    assert names() == ["Only"]


def test_loading_again_obeys_new_variables_although_the_system_loader_does_not(tmp_path):
    variables = register(tmp_path, tiny_driver(tmp_path, "Only"))
    assert cl.platforms()
    with set_aside():
        os.environ.update(variables)
        assert names() == ["Only"]


def test_drivers_in_the_environment_are_found_without_a_loader(bare_machine):
    for folder in ("lib", "etc/OpenCL/vendors", "site/pyopencl/.libs"):
        (bare_machine / folder).mkdir(parents=True)
    tiny_driver(bare_machine / "lib", "Moved")
    (bare_machine / "etc/OpenCL/vendors/moved.icd").write_text("/the/build/machine/libMoved.so\n")
    tiny_driver(bare_machine / "lib", "Bare").rename(bare_machine / "lib/libintelocl.so")
    tiny_driver(bare_machine / "site/pyopencl/.libs", "Wheel")
    (bare_machine / "site/pyopencl/.libs/pocl.icd").write_text("libWheel.so")
    assert names() == ["Moved", "Bare", "Wheel"]
    assert cl.loader.icd().address("clFinish") == 0


def test_a_driver_with_no_icd_file_is_found_on_the_library_path(tmp_path):
    tiny_driver(tmp_path, "Container").rename(tmp_path / "libamdocl64.so")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("LD_LIBRARY_PATH")]))
    assert "Container:1" in listed({"LD_LIBRARY_PATH": path, "OCL_ICD_VENDORS": ""})


def test_a_short_dispatch_table_is_not_read_past_its_end(bare_machine):
    cl.loader.load(tiny_driver(bare_machine, "Short"))
    provider, platform = cl.loader.function_provider(), cl.platforms()[0].int_ptr
    assert provider.platform_address(platform, "clCreateContext")
    for name in ("clFinish", "clCreateSubDevices", "clSVMAlloc", "clCreateFromEGLImageKHR"):
        assert provider.platform_address(platform, name) == 0


def test_an_icd_2_driver_is_asked_by_name(bare_machine):
    os.environ.update(register(bare_machine, tiny_driver(bare_machine, "Second", "ICD2")))
    assert [device.name for device in cl.devices()] == ["Second device"]
    assert cl.platforms()[0].capabilities.address("clUnloadCompiler") == 0


@pytest.mark.parametrize("other", ["Apple", "Conda"])
def test_a_handle_that_is_no_pointer_is_never_looked_into(tmp_path, other):
    framework = tiny_driver(tmp_path, "Apple", "EXPORTS", "NO_ICD").rename(tmp_path / "OpenCL")
    code = f"""
        from claret.loader import _default
        _default.loader_names = lambda: [{str(framework)!r}]
        {LIST}
    """
    result = run_python(code, env=register(tmp_path, tiny_driver(tmp_path, other)))
    assert result.stdout == ("Apple:1\n" if other == "Apple" else "Apple:1,Conda:1\n"), result


def test_no_device_error_says_what_was_searched_and_why_each_was_rejected(bare_machine):
    idle = tiny_driver(bare_machine, "nvidia", "NO_DEVICE")
    os.environ.update(register(bare_machine, "/gone/libstale.so", idle, "libleftout.so", ""))
    os.environ.update(CLARET_EXCLUDE="leftout", CUDA_VISIBLE_DEVICES="")
    assert cl.devices() == []
    with pytest.raises(cl.NoDeviceError) as caught:
        cl.device()
    for words in (
        f"Searched {bare_machine}/vendors",
        "/gone/libstale.so",
        "No such file",
        "nvidia has no device",
        "CLARET_EXCLUDE",
        "3.icd: the file is empty",
        "no ICD loader",
        "CUDA_VISIBLE_DEVICES='' hides every device",
        "claret doctor",
    ):
        assert words in str(caught.value)


def test_a_preloaded_interposer_is_used():
    runtime = library_of("oclgrind").replace("-icd", "")
    need(os.path.exists(runtime), "Oclgrind's runtime is not beside its ICD")
    result = run_python("import claret as cl; print(cl.devices('gpu'))", env={"LD_PRELOAD": runtime})
    assert "Oclgrind" in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("system", "name"), [("win32", "OpenCL.dll"), ("darwin", "OpenCL.framework"), ("linux", ".so.1")]
)
def test_each_system_has_its_loaders_name(monkeypatch, system, name):
    monkeypatch.setattr(sys, "platform", system)
    assert name in _search.loader_names()[0]
