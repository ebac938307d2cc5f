"""What release 0.1.0 stored still opens. The samples were made by that release, and are never made again."""

import importlib
import pickle
import pkgutil
import shutil
import sys

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret import _public_paths
from tests.scripted import ScriptedDriver
from tests.support import ROOT, run_python

SAMPLES = ROOT / "tests" / "samples"
NAMES = pickle.loads((SAMPLES / "names-0.1.0.pickle").read_bytes())
VALUES = pickle.loads((SAMPLES / "values-0.1.0.pickle").read_bytes())
MODULES = sorted({path.partition(":")[0] for path in NAMES if "raw" not in path})


def import_or_skip(module):
    if module.endswith("dask"):
        pytest.importorskip("distributed")
    return importlib.import_module(module)


@pytest.mark.parametrize("module", [*MODULES, "claret.raw", "claret.raw.unchecked"])
def test_classes_functions_and_methods_open(module):
    import_or_skip(module)
    paths = [path for path in NAMES if path.startswith(f"{module}:")]
    assert paths
    assert [path for path in paths if pickle.loads(NAMES[path]) != pkgutil.resolve_name(path)] == []


def test_values_open(fast_device):
    for expression, data in VALUES["by_expression"].items():
        found, expected = pickle.loads(data), eval(expression, {"cl": cl, "xp": xp})
        assert (type(found), repr(found)) == (type(expected), repr(expected))


def test_values_of_private_classes_open():
    def opened(name):
        return pickle.loads(VALUES[name])

    assert [(record.name, record.nbytes) for record in opened("profile").records] == [
        ("upload", 16),
        ("read", 16),
    ]
    assert opened("pool_stats").allocations == 4
    assert opened("info").capabilities()["boolean indexing"]
    assert type(opened("precision_error")) is cl.errors.PrecisionError
    assert isinstance(opened("operand_error"), TypeError)


def test_a_pickle_opens_in_a_process_that_has_imported_nothing():
    data = NAMES["claret.array:sum"], VALUES["by_expression"]["cl.DeviceType.GPU | cl.DeviceType.DEFAULT"]
    result = run_python(f"import pickle; a, b = map(pickle.loads, {data!r}); print(a.__name__, int(b))")
    assert result.stdout == "sum 5\n", result.stderr


def test_a_name_that_left_a_module_is_found_there(tmp_path, monkeypatch):
    (tmp_path / "_left.py").write_text("stayed = 1")
    monkeypatch.setattr(cl, "__path__", [*cl.__path__, str(tmp_path)])
    monkeypatch.setitem(_public_paths._HOMES, "claret._left", "claret.array")
    module = importlib.import_module("claret._left")
    del sys.modules["claret._left"], cl._left
    assert (module.stayed, module.sum, hasattr(module, "absent")) == (1, xp.sum, False)


@pytest.mark.parametrize("module", MODULES)
def test_new_pickles_name_no_private_module(module):
    namespace = import_or_skip(module)
    found = [getattr(namespace, name) for name in namespace.__all__]
    homes = [(each, getattr(each, "__module__", "")) for each in found if hasattr(each, "__qualname__")]
    assert [each for each, home in homes if home.startswith("claret") and "._" in home] == []
    assert all(pickle.loads(pickle.dumps(each)) == each for each, home in homes if home.startswith("claret"))


def test_a_tuning_file_is_looked_up(device, tmp_path, monkeypatch):
    if device.platform._driver not in ("intel-cpu", "pocl", "oclgrind", "rusticl"):
        pytest.skip("there is no sample for this driver")
    shutil.copytree(SAMPLES / "tuning-0.1.0", tmp_path / "tuning")
    monkeypatch.setenv("CLARET_CACHE_DIR", str(tmp_path))
    source = "kernel void sizes(global word *v) { v[get_global_id(0)] = get_local_size(0) + N; } // \u00e9"
    program = cl.Program(
        source, defines={"N": np.int64(0)}, types={"word": np.int32}, options="-cl-mad-enable"
    )
    with ScriptedDriver(device) as driver:
        driver.set_platform(CL_PLATFORM_NAME="Sample", CL_PLATFORM_VERSION="OpenCL 1.2 sample")
        driver.set_device(
            CL_DEVICE_NAME="Sample",
            CL_DRIVER_VERSION="1.0",
            CL_DEVICE_VERSION="OpenCL 1.2 sample",
            CL_DEVICE_EXTENSIONS="cl_khr_icd",
        )
        with cl.devices()[0]:
            sizes = np.zeros(1024, np.int32)
            program.sizes.over(1024)(sizes)
    assert (sizes == 2).all()
