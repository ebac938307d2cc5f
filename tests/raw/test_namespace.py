import ast
import ctypes
import inspect
import shutil
import subprocess
from pathlib import Path

import pytest

from claret import raw
from claret._registry import constants
from claret._registry.commands import COMMANDS
from claret._registry.dispatch import SLOTS
from claret._registry.types import STRUCTS
from claret.loader._prototypes import core_version, prototype
from tests.support import need


def test_every_command_is_there_with_its_parameters_in_order():
    assert (len(COMMANDS), sum(map(bool, map(core_version, COMMANDS))), len(STRUCTS)) == (252, 115, 18)
    for name, (_, parameters, _) in COMMANDS.items():
        assert len(prototype(name)._argtypes_) == len(parameters)
        for module in (raw, raw.unchecked):
            assert list(inspect.signature(getattr(module, name)).parameters) == [one for _, one in parameters]


def test_the_stubs_have_the_modules_names_and_no_other():
    tree = ast.parse(Path(raw.__file__).with_suffix(".pyi").read_text())
    functions = {
        node.name: [one.arg for one in node.args.args]
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }
    assert ast.literal_eval(tree.body[-1].value) == sorted(raw.__all__) == dir(raw)
    assert {name for name in vars(constants) if name.startswith("CL_")} <= set(raw.__all__)
    assert all(hasattr(raw, name) for name in raw.__all__)
    assert all(functions[name] == [one for _, one in COMMANDS[name][1]] for name in COMMANDS)
    assert not hasattr(raw, "clNothing")


def test_constants_structs_and_slots_agree_with_the_systems_headers(tmp_path):
    need(shutil.which("cc"), "there is no C compiler")
    if not Path("/usr/include/CL/cl_icd.h").exists():
        pytest.skip("the OpenCL headers are not installed")
    # Experimental extensions change between revisions of the headers.
    settled = [
        name
        for name in vars(constants)
        if name.startswith("CL_") and not name.endswith(("_KHR", "_ARM", "_IMG", "_INTEL"))
    ]
    checks = [
        f'#ifdef {name}\nif ((double)({name}) != (double){getattr(raw, name)!r}) puts("{name}");\n#endif'
        for name in settled
        if abs(getattr(raw, name)) < 2**63
    ]
    for name in ("cl_image_desc", "cl_image_format", "cl_buffer_region", "cl_name_version"):
        structure = getattr(raw, name)
        checks.append(f'if (sizeof({name}) != {ctypes.sizeof(structure)}) puts("{name}");')
        for member, _ in structure._fields_:
            checks.append(
                f'if (offsetof({name}, {member}) != {getattr(structure, member).offset}) puts("{member}");'
            )
    checks += [
        f'if (offsetof(cl_icd_dispatch, {name}) != {slot} * sizeof(void *)) puts("{name}");'
        for name, slot in SLOTS.items()
    ]
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stddef", "CL/cl_icd"))
    (tmp_path / "check.c").write_text(headers + "int main(void) {\n" + "\n".join(checks) + '\nputs("end"); }')
    subprocess.run(
        ["cc", "-w", "-DCL_TARGET_OPENCL_VERSION=300", "check.c", "-o", "check"], cwd=tmp_path, check=True
    )
    assert subprocess.check_output([tmp_path / "check"], text=True) == "end\n"


def test_structs_take_handles_and_refuse_misspelt_members():
    description = raw.cl_image_desc(image_width=3, mem_object=raw.cl_mem(0x10000))
    assert (description.image_width, description.buffer) == (3, 0x10000)
    with pytest.raises(TypeError, match="no member width"):
        raw.cl_image_desc(width=3)


def test_handles_compare_by_kind_and_address():
    assert raw.cl_mem(8) == raw.cl_mem(8) == 8 == int(raw.cl_mem(8))
    assert raw.cl_mem(8) != raw.cl_event(8)
    assert not raw.cl_mem(8) != raw.cl_mem(8)  # noqa: SIM202
    assert len({raw.cl_mem(8), raw.cl_mem(8)}) == 1
    assert not raw.cl_mem()


def test_names_of_values():
    assert (
        raw.name_of("cl_mem_flags", 0x24 | 1 << 60)
        == f"CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | {1 << 60:#x}"
    )
    assert raw.name_of("cl_device_type", raw.CL_DEVICE_TYPE_ALL) == "CL_DEVICE_TYPE_ALL"
    assert raw.name_of("cl_device_info", 0x1005) == "CL_DEVICE_MAX_WORK_ITEM_SIZES"
    assert raw.name_of("cl_build_status", -2) == "CL_BUILD_ERROR"
    assert [raw.name_of("cl_int", code) for code in (0, -30, 999)] == [
        "CL_SUCCESS",
        "CL_INVALID_VALUE",
        "999",
    ]
    with pytest.raises(ValueError, match="cl_mem_flags"):
        raw.name_of("flags", 1)
