"""Sources and arguments as the hosts of other libraries write them."""

import pickle
import warnings

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.errors import ClaretWarning
from tests.programs.building import ANSWER, answer, write
from tests.scripted import ScriptedDriver

POINTERS = """
typedef union { struct { float x, y; }; struct { float real, imag; }; } cfloat_t;
typedef struct { float x, y; float zw[2]; } Quad;
typedef struct { float x; int n; } Mixed;
typedef struct { float3 v; } Padded;
kernel void words(global uint *v) { v[get_global_id(0)] += 1; }
kernel void vectors(global float4 *v) { v->w = 9; }
kernel void conjugate(global cfloat_t *z, cfloat_t w) { z->imag = w.real - z->imag * w.imag; }
kernel void quads(global Quad *q) { q[get_global_id(0)].zw[1] = 7; }
kernel void mixed(global Mixed *m) { m->n = 1; }
kernel void padded(global Padded *p) { p->v.x = 1; }
kernel void values(global float *o, float v, Mixed m, float2 p) { *o = v + m.n + p.y; }
"""
CHECKED, UNCHECKED = cl.Program(POINTERS), cl.Program(POINTERS, check_types=False)


@pytest.mark.parametrize(
    ("comment", "encoding", "expected"),
    [
        ("表", "shift_jis", 2),
        ("案表 ", "shift_jis", 2),  # Two bytes in the middle are valid UTF-8.
        ("a \\\n 表", "shift_jis", 2),
        ("成功", "big5", 2),
        ("表 \\", "shift_jis", 1),
        ("表\\", "utf-8", 1),
        ("a\\", "ascii", 1),
    ],
)
def test_only_a_real_backslash_continues_a_comment(fast_device, tmp_path, comment, encoding, expected):
    source = f"kernel void answer(global int *o) {{ *o = 1; // {comment}\r\n *o = 2;\r\n }}"
    assert answer(cl.Program(write(tmp_path, {"a.cl": source.encode(encoding)}))) == expected


def test_a_type_means_what_it_meant_at_the_kernel(device):
    program = cl.Program("""
        typedef float real;
        struct S { real a; };
        kernel void put(global real *o, real v, global struct S *s) { *o = v + s->a; }
        #define real int
        #define S T
        #define a b
    """)
    out = np.zeros(1, np.float32)
    program.put.over(1)(out, 2, np.array([(0.5,)], [("a", "f4")]))
    assert out[0] == 2.5
    with pytest.raises(TypeError, match="takes float32 elements"):
        program.put.over(1)(np.zeros(1, np.int32), 2, None)


def test_types_are_checked_in_cpp(device):
    if device.platform._driver in ("nvidia", "pocl", "oclgrind", "rusticl"):
        pytest.skip("the driver does not compile C++ for OpenCL")
    program = cl.Program(
        """
        using real = float;
        enum Mode { A, B };
        struct Body { real mass[2]; float4 at; Mode mode; };
        using Alias = Body;
        template <class T> T twice(T x) { return 2 * x; }
        kernel void put(global real *o, real v, global Alias *b) { *o = twice(v) + b->mass[1]; }
        """,
        options="-cl-std=CLC++",
    )
    out, body = np.zeros(1, np.float32), np.zeros(1, program.dtype("Body"))
    body["mass"] = 0, 1
    program.put.over(1)(out, 2, body)
    assert (out[0], body.itemsize, body["mode"].dtype) == (5, 48, np.uint32)
    for wrong in ((np.zeros(1), 2, body), (out, 2, np.zeros(6))):
        with pytest.raises(TypeError, match="float64"):
            program.put.over(1)(*wrong)


def test_a_header_whose_absolute_path_a_macro_quotes(fast_device, tmp_path_factory):
    header = write(tmp_path_factory.mktemp("quoted"), {"s.h": "typedef struct { int a; float b; } S;\n"})
    source = "#define Q2(x) #x\n#define Q(x) Q2(x)\n#include Q(H)\nkernel void k(global S *s) { s->a = 3; }"
    program = cl.Program(source, defines={"H": header.as_posix()})
    with pytest.raises(TypeError, match="takes records"):
        program.k.over(1)(np.zeros(1))
    records = np.zeros(1, [("a", "i4"), ("b", "f4")])
    program.k.over(1)(records)
    assert records["a"] == 3


def test_a_pointer_that_cannot_be_checked_warns_once(fast_device):
    source = "struct Opaque; kernel void k(global struct Opaque *p, global void *v) {}"
    with warnings.catch_warnings(record=True, action="always", category=ClaretWarning) as caught:
        for program in (cl.Program(source), cl.Program(source, check_types=False)):
            for memory in (np.zeros(1), cl.Buffer([1]), np.zeros(1, np.int8)):
                program.k.over(1)(memory, memory)
    [warning] = caught
    assert "parameter 'p' of k" in str(warning.message)
    assert warning.filename == __file__


def test_numpy_integers_keep_their_types_in_defines(fast_device):
    cases = {
        "A << 40": (np.uint64(1), 2**40),
        "B << 40": (np.int64(-1), -(2**40)),
        "(C * 3u) >> 16": (np.uint32(2654435761), 55974),
        "clz(D)": (np.uint8(1), 7),
        "sizeof(E) + E": (np.int32(-(2**31)), 4 - 2**31),
        "F + 1": (np.int64(-(2**63)), 1 - 2**63),
        "sizeof(G)": (np.int16(-(2**15)), 2),
    }
    body = "".join(f"o[{index}] = {code};" for index, code in enumerate(cases))
    defines = {name: value for name, (value, _) in zip("ABCDEFG", cases.values(), strict=True)}
    program = pickle.loads(
        pickle.dumps(cl.Program(f"kernel void k(global long *o) {{{body}}}", defines=defines))
    )
    out = np.zeros(len(cases), np.int64)
    program.k.over(1)(out)
    assert out.tolist() == [expected for _, expected in cases.values()]


def test_the_cache_tells_the_types_of_a_define_apart(fast_device):
    source = ANSWER.replace("VALUE", "sizeof(N)")
    assert [answer(cl.Program(source, defines={"N": n})) for n in (1, np.int64(1), np.int8(1))] == [4, 8, 1]


@pytest.mark.parametrize("code", ["min(*out + 9, N)", "sizeof(JOIN(char, N))", "\n#if N > 3\n4\n#endif\n"])
def test_a_define_that_only_builds_as_bare_digits(fast_device, code):
    source = "#define J(a, b) a##b\n#define JOIN(a, b) J(a, b)\n" + ANSWER.replace("VALUE", code)
    assert answer(cl.Program(source, defines={"N": np.uint8(4) if "#if" in code else np.int64(4)})) == 4


def test_a_macro_renames_a_kernel_with_the_name_of_a_built_in(device):
    kernel = "kernel void dot(global int *o) { *o = 5; }\n"
    for program, name in [
        (cl.Program(kernel, options="-Ddot=my_dot"), "my_dot"),
        (cl.Program(f"#ifdef OTHER\n#define dot my_dot\n#endif\n{kernel}"), "dot"),
    ]:
        out = np.zeros(1, np.int32)
        program[name].over(1)(out)
        assert (program.kernel_names, out[0]) == ((name,), 5)


def test_groups_that_do_not_divide_the_grid(device):
    source = "kernel void sizes(global int *v) { v[get_global_id(0)] = get_local_size(0); }"
    out, refused = np.zeros(10, np.int32), [cl.Program(source)]
    if device.non_uniform_work_group_support:
        allowed = cl.Program(source, options="-cl-std=CL3.0")
        for program in (allowed, cl.Program.from_binary(allowed.build().binary, check_types=False)):
            out[:] = 0
            program.sizes.over(10, local=4)(out)
            assert out.tolist() == [4] * 8 + [2] * 2
        refused.append(cl.Program(source, options="-cl-std=CL3.0 -cl-uniform-work-group-size"))
    elif device.version >= (3, 0):
        refused.append(cl.Program(source, options="-cl-std=CL3.0"))
    for program in refused:
        with pytest.raises(ValueError, match="does not divide"):
            program.sizes.over(10, local=4)(out)


@pytest.mark.parametrize("kind", [np.array, cl.Buffer, xp.asarray])
def test_structs_of_one_scalar_type_take_plain_arrays(fast_device, kind):
    z, quads = kind(np.complex64([1 + 2j])), kind(np.zeros((3, 4), np.float32))
    CHECKED.conjugate.over(1)(z, 10 + 3j)
    CHECKED.quads.over(3)(quads)
    assert (np.asarray(z)[0], np.asarray(quads)[:, 3].tolist()) == (1 + 4j, [7] * 3)
    for name, shape, dtype in [
        ("quads", (4, 3), "f4"),
        ("quads", 4, "i4"),
        ("mixed", 2, "f4"),
        ("padded", 4, "f4"),
    ]:
        with pytest.raises(TypeError, match="check_types=False"):
            CHECKED[name].over(1)(kind(np.zeros(shape, dtype)))
    with pytest.raises(TypeError, match="complex128"):
        CHECKED.conjugate.over(1)(kind(np.zeros(1, "c16")), 1j)


def test_a_complex_struct_takes_any_number(fast_device):
    for number, expected in [(3, 3), (np.float64(3), 3), (xp.asarray(3 + 1j), 1), (np.complex64([1j]), -2)]:
        CHECKED.conjugate.over(1)(z := np.complex64([2j]), number)
        assert z.imag == expected


def test_an_array_of_one_element_is_a_value(fast_device):
    out, record = np.zeros(1, np.float32), np.array([(0, 10)], CHECKED.dtype("Mixed"))
    for value in (np.float32([2]), xp.asarray([2])):
        CHECKED.values.over(1)(out, value, record, np.float32([[0, 100]]))
        assert out[0] == 112
    with pytest.raises(TypeError, match="takes a number"):
        CHECKED.values.over(1)(out, np.float32([2, 3]), record, (0, 0))


@pytest.mark.parametrize("kind", [np.array, cl.Buffer, xp.asarray])
def test_unchecked_pointers_take_any_memory(fast_device, kind):
    floats, rows = kind(np.zeros(2, np.float64)), kind(np.zeros((4, 3), np.float32))
    for program in (UNCHECKED, pickle.loads(pickle.dumps(UNCHECKED))):
        program.words.over(4)(floats)
    UNCHECKED.vectors.over(1)(rows)
    assert (np.asarray(floats).view(np.uint32).tolist(), np.asarray(rows)[1, 0]) == ([2] * 4, 9)
    with pytest.raises(TypeError, match="check_types=False"):
        pickle.loads(pickle.dumps(CHECKED)).words.over(4)(floats)


def test_unchecked_programs_still_convert_scalars(fast_device):
    out = np.zeros(1, np.int32)
    UNCHECKED.values.over(1)(out, 2, (0, 1), (0, 1))
    assert out.view(np.float32)[0] == 4
    with pytest.raises(TypeError, match="takes a Buffer or an array"):
        UNCHECKED.words.over(1)(3)


@pytest.mark.parametrize(
    ("code", "standard"),
    [
        ("kernel void k(global int *o) { *o = work_group_reduce_add(*o); }", "CL2.0"),
        ("kernel void k(global atomic_int *o) { atomic_fetch_add(o, 1); }", "CL2.0"),
        ("global int counter; kernel void k() { counter++; }", "CL2.0"),
        ("template <class T> T f(T x) { return x; }", "CLC++"),
        ("kernel void k(global int *o) { *o = nothing; }", None),
    ],
)
def test_the_hint_at_a_missing_standard(fast_device, code, standard):
    with pytest.raises(cl.BuildError) as caught:
        cl.Program(code, options="-cl-std=CL1.2").build()
    advice = caught.value.advice or ""
    assert f"-cl-std={standard}" in advice if standard else "-cl-std" not in advice


def test_the_hint_at_letter_case(fast_device, tmp_path):
    main = write(
        tmp_path, {"a.cl": '#include "../x/lib/tile.H"\n'.replace("x", tmp_path.name), "Lib/Tile.h": ""}
    )
    if (tmp_path / "A.CL").exists():
        pytest.skip("this file system ignores case")
    with pytest.raises(cl.BuildError, match=r"differs in letter case from .*Lib.Tile\.h"):
        cl.Program(main).build()


def test_a_device_is_selected_by_its_board_name(fast_device):
    with ScriptedDriver(fast_device) as driver:
        driver.set_device(
            CL_DEVICE_NAME="gfx1030",
            CL_DEVICE_EXTENSIONS="cl_amd_device_attribute_query",
            CL_DEVICE_BOARD_NAME_AMD="AMD Radeon RX 6800",
        )
        assert [cl.device(word).name for word in ("radeon", "RX  6800", "gfx")] == ["gfx1030"] * 3
