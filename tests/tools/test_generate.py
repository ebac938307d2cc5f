import os
import subprocess
import sys
from pathlib import Path

import pytest

from claret._registry.queries import QUERIES
from tools.generate import tables
from tools.generate.registry import Registry

ROOT = Path(__file__).parents[2]
SMALL_REGISTRY = """<registry><types>
<type category="define">typedef <type>uint32_t</type> <name>cl_uint</name> __attribute__((aligned(4)));</type>
<type category="define">typedef struct _cl_mem * <name>cl_mem</name>;</type>
<type category="struct" name="cl_pair">
<member><type>char</type> <name>name</name>[<enum>CL_SIZE</enum>]</member>
<member>union { <type>cl_mem</type> <name>a</name>; <type>cl_mem</type> <name>b</name>; }</member></type>
</types>
<enums name="Constants"><enum name="CL_SIZE" bitpos="3"/><enum name="CL_TENTH" value="0.1f"/>
<enum name="CL_LEAST" value="((cl_long) -0x7FLL - CL_SIZE)"/></enums>
<enums name="ErrorCodes.0"><enum name="CL_SUCCESS" value="0"/>
<enum name="CL_OUT_OF_RESOURCES" value="-5"/></enums>
<commands><command><proto><type>void</type>* <name>clThing</name></proto>
<param>const <type>char</type> * <name>names</name>[]</param>
<param>void (CL_CALLBACK* <name>notify</name>)(cl_mem memory, void *data)</param></command></commands>
<feature number="1.2"><require><command name="clThing"/></require></feature></registry>"""


def test_the_registrys_c_is_understood(tmp_path):
    (tmp_path / "cl.xml").write_text(SMALL_REGISTRY)
    registry, made = Registry(tmp_path / "cl.xml"), {}
    for write in (tables.constants, tables.commands, tables.types, tables.errors):
        exec("\n".join(write(registry)), made)
    assert (made["CL_SIZE"], made["CL_LEAST"], made["CL_TENTH"]) == (8, -135, 0.10000000149011612)
    assert made["COMMANDS"] == {
        "clThing": ("void*", (("const char**", "names"), ("void(cl_mem,void*)", "notify")), ("1.2",))
    }
    assert made["STRUCTS"] == {"cl_pair": (("char[8]", ("name",)), ("cl_mem", ("a", "b")))}
    assert (made["HANDLES"], made["SCALARS"]["cl_uint"]) == (("cl_mem",), "c_uint32")
    assert issubclass(made["OutOfResourcesError"], MemoryError)


def test_the_committed_queries_are_those_of_the_table():
    generated = {function: {name: row[0] for name, row in rows.items()} for function, rows in QUERIES.items()}
    assert generated == {
        function: {name: row[0] for name, row in rows.items()}
        for function, rows in tables.query_types().items()
    }


@pytest.mark.skipif(
    "OPENCL_REGISTRY" not in os.environ, reason="OPENCL_REGISTRY does not name a copy of cl.xml"
)
def test_generating_again_changes_nothing(tmp_path):
    command = [sys.executable, "-m", "tools.generate", os.environ["OPENCL_REGISTRY"], "--check"]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == 0
    assert subprocess.run([*command, "--package", tmp_path], cwd=ROOT, check=False).returncode == 1
