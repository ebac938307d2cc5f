import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl


def test_a_scalar_type_costs_no_further_compilation(device, compilations):
    source = "kernel void scale(global real *x, pair by) { *x *= by.y; }"
    program = cl.Program(source, types={"real": "float", "pair": (np.int16, 2)})
    x = np.float32([1.5])
    program.scale.over(1)(x, (0, 3))
    assert (x[0], program.dtype("real"), len(compilations)) == (4.5, np.float32, 1)
    with pytest.raises(TypeError, match="float64"):
        program.scale.over(1)(np.float64([1]), (0, 3))


def test_dtypes_become_structs_with_their_own_layout(device):
    if device.platform._driver == "rusticl":
        pytest.skip("rusticl misreads a misaligned member of a struct that is passed by value")
    padded = cl.Program("typedef struct { float3 p, v; float m; } Body;").dtype("Body")
    packed = np.dtype([("flag", "?"), ("count", "i8"), ("xyz", "f4", 3), ("z", "c8"), ("name", "S3")])
    nested = np.dtype([("id", "u2"), ("rows", packed, 2), ("anonymous", [("a", "i2")])], align=True)
    source = """
    kernel void fill(global Body *body, global Nested *nested, Packed given) {
        body[1].v = (float3)(1, 2, 3) * body[1].p.z;
        global Packed *row = &nested[1].rows[1];
        row->count = given.count; row->xyz[2] = 5; row->z = (float2)(6, 7); row->name[0] = 'a';
        nested[1].anonymous.a = 8;
    }"""
    program = cl.Program(source, types={"Nested": nested, "Packed": packed, "Body": padded})
    bodies, records, given = np.ones(2, padded), cl.Buffer(np.zeros(2, nested)), np.zeros((), packed)
    given["count"] = 2**40
    program.fill.over(1)(bodies, records, given[()])
    found = records.read()[1]
    row = found["rows"][1]
    assert bodies["v"].tolist() == [[1, 1, 1], [1, 2, 3]]
    assert (row["count"], row["xyz"][2], row["z"], row["name"]) == (2**40, 5, 6 + 7j, b"a")
    assert found["anonymous"]["a"] == 8
    assert program.dtype("Nested") == nested


FIELDS = st.tuples(
    st.sampled_from(["i1", "u2", "i4", "f4", "i8"]), st.sampled_from([(), (2,), (3,), (5,), (2, 4)])
)


@settings(max_examples=12)
@given(st.lists(FIELDS, min_size=1, max_size=5), st.booleans())
def test_the_compiler_agrees_with_any_dtype(fast_device, fields, align):
    dtype = np.dtype([(f"f{index}", *field) for index, field in enumerate(fields)], align=align)
    measured = cl.Program("typedef struct { Given inner; } Outer;", types={"Given": dtype}).dtype("Outer")
    assert measured["inner"] == dtype


def test_a_type_overrides_the_sources_default(fast_device):
    source = (
        "#ifndef count\n#define count int\n#endif\nkernel void k(global count *n) { *n = sizeof(count); }"
    )
    n = np.int16([0])
    cl.Program(source, types={"count": np.int16}).k.over(1)(n)
    assert n[0] == 2


def test_overlapping_fields_are_refused():
    union = np.dtype({"names": ["a", "b"], "formats": ["i4", "f4"], "offsets": [0, 0]})
    with pytest.raises(ValueError, match="overlaps"):
        cl.Program("", types={"Either": union})
