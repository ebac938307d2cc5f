import numpy as np
import pytest

import claret as cl
from tests.scripted import ScriptedDriver
from tests.support import run_python

BODY = """
typedef struct { float3 p, v; float m; } Body;
kernel void advance(global Body *bodies, Body push) {
    global Body *b = bodies + get_global_id(0);
    b->p += b->v * b->m + push.p * push.m;
}"""
OBVIOUS = np.dtype([("p", "f4", 3), ("v", "f4", 3), ("m", "f4")])
HARD = """
#ifdef __cplusplus
extern "C" {
#endif
#if 0
It's prose { with an open brace
#endif
#define COUNT 3
#define REAL float
typedef REAL real, matrix[2][COUNT];
typedef half stored;
typedef enum { RED, GREEN = 1 << 4 } Colour;
enum Sign { MINUS = -1, PLUS = 1 };
typedef struct __attribute__((packed)) { char tag; int count __attribute__((aligned(2))); } Packed;
typedef struct Scene Scene;
struct Scene {
    Packed packed[COUNT - 1];
#if COUNT > 5
    long never;
#elif defined(__OPENCL_VERSION__)
    unsigned char length;
#else
    int length;
#endif
    struct { short low; long high; } ranges[2];
    union { int whole; REAL fraction; };
    matrix m;
    float3 corners[2], normal;
    Colour colour;
    char name[5];
};
typedef global int *Pointer;
void helper(void) { struct Scene { int shadow; } local_one = {0}; (void)local_one; }
kernel void fill(global Scene *s, real scale, global const stored *h, enum Sign sign, global matrix *ms) {
    s->packed[1].count = 7; s->length = 8; s->ranges[1].high = 9; s->fraction = scale * vload_half(0, h);
    s->m[1][2] = ms[1][0][0]; s->corners[1].z = 12; s->normal.z = sign; s->colour = GREEN; s->name[4] = 'x';
}
#ifdef __cplusplus
}
#endif
"""


def test_a_struct_has_the_devices_layout(device, compilations):
    program = cl.Program(BODY)
    body = program.dtype("Body")
    assert (body.itemsize, [body.fields[name][1] for name in "pvm"], body["p"].shape) == (
        48,
        [0, 16, 32],
        (3,),
    )
    assert len(compilations) == 2

    for dtype in (body, OBVIOUS, np.dtype([("m", "f4"), ("v", "f4", 3), ("p", "f4", 3)])):
        bodies = np.zeros(2, dtype)
        bodies["v"], bodies["m"] = [1, 2, 3], [1, 2]
        program.advance.over(2)(bodies, {"p": (10, 10, 10), "v": (0, 0, 0), "m": 1})
        assert bodies["p"].tolist() == [[11, 12, 13], [12, 14, 16]]

    with pytest.raises(TypeError, match=r"program\.dtype"):
        program.advance.over(2)(cl.Buffer(np.zeros(2, OBVIOUS)), bodies[0])


def test_a_hard_struct_is_where_the_kernel_writes(device, compilations, capfd):
    program = cl.Program(HARD)
    scene = np.zeros(1, program.dtype("Scene"))
    matrices = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
    program.fill.over(1)(scene, 2, np.float16([1.25]), -1, matrices)
    assert len(compilations) == 2
    found = scene[0]
    assert (found["packed"][1]["count"], found["length"], found["ranges"][1]["high"]) == (7, 8, 9)
    assert (found["fraction"], found["whole"]) == (2.5, np.float32(2.5).view(np.int32))
    assert (found["m"][1, 2], found["corners"][1, 2], found["normal"].tolist()) == (6, 12, [0, 0, -1])
    assert (found["colour"], found["name"][4]) == (16, ord("x"))
    assert "never" not in scene.dtype.names
    assert capfd.readouterr() == ("", "")


def test_types_that_no_kernel_takes(fast_device, compilations, cached_binaries):
    program = cl.Program(HARD)
    assert program.dtype("Packed") == np.dtype(
        {"names": ["tag", "count"], "formats": ["i1", "i4"], "offsets": [0, 2], "itemsize": 6}
    )
    assert program.dtype("REAL") == program.dtype("real") == np.float32
    assert program.dtype("matrix") == np.dtype((np.float32, (2, 3)))
    assert program.dtype("Sign") == program.dtype("enum Sign") == np.int32
    assert program.dtype("struct Scene") == program.dtype("Scene")
    assert program.dtype("int3") == np.dtype((np.int32, (4,)))

    compilations.clear()
    assert cl.Program(HARD).dtype("Packed").itemsize == 6
    with pytest.raises(ValueError, match=r"no type 'Sceen'.*Did you mean 'Scene'"):
        program.dtype("Sceen")
    with pytest.raises(ValueError, match="not the name of a type"):
        program.dtype("int; #error")
    assert not compilations
    with pytest.raises(TypeError, match="has no dtype"):
        program.dtype("Pointer")


def test_structs_that_macros_write(device, capfd):
    source = """
    #define PAIR(T) typedef struct { T first, second; } pair_##T;
    PAIR(short)
    #define ALIGNED(n) __attribute__((aligned(n)))
    #define FIELDS X(char, flag) X(pair_short, pair)
    typedef struct ALIGNED(16) {
    #define X(type, name) type name;
        FIELDS
    #undef X
        int last;
    } Row;
    constant int table[] = {1, 2, 3};
    kernel void fill(global Row *row,
    #ifdef WIDE
        long extra) {
    #else
        pair_short extra) {
    #endif
        row->pair.second = extra.first + table[0]; row->last = ')';
    }"""
    program = cl.Program(source)
    row = np.zeros(1, program.dtype("Row"))
    program.fill.over(1)(row, (4, 0))
    assert (row.itemsize, row[0].tolist()) == (16, (0, (0, 5), ord(")")))
    assert capfd.readouterr() == ("", "")


@pytest.mark.filterwarnings("ignore:The element type of")
def test_a_type_that_cannot_be_resolved_does_not_stop_the_kernel(device):
    source = """
    struct Opaque;
    typedef char Bits[1][1][1][1][1][1][4];
    typedef int count;
    kernel void k(global struct Opaque *memory, global Bits *bits, count n) {
        *(global int *)memory = *(global int *)bits + n;
    }
    """
    out = np.zeros(1, np.int32)
    cl.Program(source).k.over(1)(out, np.int32([3]), 4)
    assert out[0] == 7


def test_macros_that_rewrite_the_language(fast_device):
    source = """
    #define BEGIN {
    #define long int
    typedef long number;
    kernel void twice(global number *x) BEGIN
        if (x) { *x *= 2; }
    }"""
    x = np.int32([4])
    cl.Program(source).twice.over(1)(x)
    assert x[0] == 8
    with pytest.raises(TypeError, match="int64"):
        cl.Program(source).twice.over(1)(np.int64([4]))


def test_members_of_every_kind_of_name(fast_device):
    source = "typedef struct Node { int größe, lambda, T; global struct Node *next; float rest[]; } Node;"
    assert cl.Program(source + "\n#define T 4").dtype("Node").names == ("größe", "lambda", "T", "next")


def test_typedefs_of_images_and_samplers(device):
    if not device.image_support:
        pytest.skip("no images")
    source = "typedef image2d_t picture; typedef sampler_t lookup; kernel void k(picture p, lookup s) {}"
    assert [parameter.kind for parameter in cl.Program(source).build()._parameters("k")] == [
        "image",
        "sampler",
    ]


def test_typedefs_in_opencl_c_2(device):
    if not device.capabilities.supports("OpenCL 2.0"):
        pytest.skip("no OpenCL C 2.0")
    source = """
    typedef struct { atomic_int count; global float *next; } Node;
    kernel void add(global Node *node) { atomic_fetch_add(&node->count, 1); }"""
    program = cl.Program(source, options="-cl-std=CL2.0")
    node = np.zeros(1, program.dtype("Node"))
    program.add.over(5)(node)
    assert node[0].tolist() == (5, 0)


def test_builtin_types_cost_one_compilation_and_no_parser(device, compilations):
    source = (
        "kernel void k(global const unsigned char *a, constant float3 *b, global size_t (*c)[4], ulong2 d) {}"
    )
    parameters = cl.Program(source).build()._parameters("k")
    assert [(p.kind, p.writable, p.type.size) for p in parameters] == [
        ("global", False, 1),
        ("constant", False, 16),
        ("global", True, device.address_bits // 2),
        ("value", False, 16),
    ]
    assert len(compilations) == 1


def test_the_c_parser_is_imported_only_for_structs(empty_cache):
    code = """
import sys, claret as cl
cl.Program("typedef float real; kernel void k(global real *x) {}").build()
print("pycparser" in sys.modules)
cl.Program("typedef struct { int a; } S; kernel void k(global S *x) {}").build()
print("pycparser" in sys.modules)
"""
    assert run_python(code).stdout.split() == ["False", "True"]


@pytest.mark.filterwarnings("ignore:The element type of")
def test_a_probe_that_the_driver_fails_is_neither_fatal_nor_kept(empty_cache):
    source = "typedef float real; kernel void k(global real *x, real value) { *x = value; }"
    with ScriptedDriver("pocl") as driver:
        x = np.float32([0])
        driver.fail("clEnqueueNDRangeKernel", -9999, times=None)
        kernel = cl.Program(source).k
        driver.heal()
        kernel.over(1)(x, np.float32(2))
        assert x[0] == 2
        with pytest.raises(TypeError, match="NumPy"):
            kernel.over(1)(x, 3)
        cl.Program(source).k.over(1)(x, 3)
        assert x[0] == 3
