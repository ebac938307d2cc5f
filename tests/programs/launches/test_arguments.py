import enum
import inspect
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import claret as cl

PROGRAM = cl.Program("""
typedef float real;
typedef ushort small;
typedef struct { float3 p; int id; float m[2]; } Body;
kernel void axpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
kernel void integers(global long *out, char a, uchar b, short c, small d, int e, uint f, long g, ulong h) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; out[7] = h;
}
kernel void one_float(global real *out, real a) { out[0] = a; }
kernel void vectors(global float *out, float3 a, int2 b) { vstore3(a, 0, out); out[3] = b.x; out[4] = b.y; }
kernel void by_value(global float *out, Body b) { out[0] = b.p.z; out[1] = b.id; out[2] = b.m[1]; }
kernel void bodies(global Body *b) { b[get_global_id(0)].m[1] += b[get_global_id(0)].p.y; }
kernel void twice4(global float4 *v) { v[get_global_id(0)] *= 2; }
kernel void twice3(global float3 *v) { v[get_global_id(0)] *= 2; }
kernel void twice2(global float2 *v) { v[get_global_id(0)] *= 2; }
kernel void first_byte(global int *out, global const void *any, global const uchar *text) {
    out[0] = ((global const uchar *)any)[0]; out[1] = text[0];
}
kernel void from_half(global float *out, global const half *in) { out[0] = vload_half(1, in); }
kernel void optional(global int *out, global const int *maybe) { out[0] = maybe ? maybe[0] : -1; }
kernel void reverse(global int *v, local int *tile) {
    size_t i = get_local_id(0), n = get_local_size(0);
    tile[i] = v[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] = tile[n - 1 - i];
}
kernel void table(global int *out, constant int *in) { out[0] = in[1]; }
kernel void copy(global int *out, global int *in) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void awkward(global int *self, int lambda, int queue) { self[0] = lambda - queue; }
""")
INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]


def test_the_first_example(device):
    x, y = np.ones((2, 1000), np.float32)
    PROGRAM.axpy.over(1000)(y, x, a=2)
    assert (y == 3).all()


@pytest.mark.parametrize(
    "two",
    [
        2,
        2.0,
        np.int32(2),
        np.float32(2),
        np.float64(2),
        np.float16(2),
        np.array(2),
        np.array(2.0, ">f4"),
        Fraction(2),
    ],
)
def test_any_number_arrives_by_value(device, two):
    out = cl.Buffer(np.zeros(1, np.float32))
    for _ in range(2):  # The second call takes the compiled path.
        PROGRAM.one_float.over(1)(out, 7.0)
        PROGRAM.one_float.over(1)(out, two)
        assert out.read()[0] == 2


def test_integers_arrive_whole(device):
    out = cl.Buffer.empty(8, np.int64)

    @given(st.tuples(*(st.integers(np.iinfo(t).min, np.iinfo(t).max) for t in INTEGERS)), st.booleans())
    def check(values, as_numpy):
        PROGRAM.integers.over(1)(
            out, *([t(v) for t, v in zip(INTEGERS, values, strict=True)] if as_numpy else values)
        )
        assert [*out.read()[:7], out.read().view(np.uint64)[7]] == list(values)

    check()
    PROGRAM.integers.over(1)(out, True, np.True_, np.int64(5), enum.IntEnum("E", "A").A, np.uint8(1), 0, 0, 0)
    assert out.read()[:5].tolist() == [1, 1, 5, 1, 1]


@pytest.mark.parametrize("position", range(8))
def test_an_integer_that_does_not_fit(fast_device, position):
    out, limits = cl.Buffer.empty(8, np.int64), np.iinfo(INTEGERS[position])
    for bad in (limits.min - 1, limits.max + 1, 10**5000):
        values = [0] * 8
        PROGRAM.integers.over(1)(out, *values)
        values[position] = bad
        with pytest.raises(OverflowError, match=f"'{'abcdefgh'[position]}'.*{limits.max}"):
            PROGRAM.integers.over(1)(out, *values)


def test_floats_at_the_edges(fast_device):
    out = cl.Buffer.empty(1, np.float32)
    for value in (np.inf, -0.0, 0.0, np.nan, 2**70):
        PROGRAM.one_float.over(1)(out, value)
        assert out.read().tobytes() == np.float32(value).tobytes()
    for value in (1e300, 10**400):
        with pytest.raises(OverflowError, match="float32"):
            PROGRAM.one_float.over(1)(out, value)


@pytest.mark.parametrize(
    "bad", [2.0, np.float32(2), "2", None, [2], np.ones(2, np.int32), 2j, cl.Local(1), b"abcd"]
)
def test_an_integer_parameter_refuses(fast_device, bad):
    out = cl.Buffer.empty(1, np.int32)
    PROGRAM.awkward.over(1)(out, 0, 0)
    with pytest.raises(TypeError, match="'lambda' of awkward"):
        PROGRAM.awkward.over(1)(out, bad, 0)


def test_numbers_and_memory_are_not_mixed_up(device):
    out = cl.Buffer.empty(8, np.int64)
    PROGRAM.integers.over(1)(out, *[0] * 8)
    with pytest.raises(TypeError, match=r"'g'.*takes a value, not Buffer"):
        PROGRAM.integers.over(1)(out, *[0] * 6, out, 0)
    for bad in (out.int_ptr, 0, [1, 2], "text", cl.Local(8)):
        with pytest.raises(TypeError, match=r"'out'.*takes a Buffer or an array"):
            PROGRAM.integers.over(1)(bad, *[0] * 8)


@pytest.mark.parametrize("wrap", [np.asarray, cl.Buffer])
def test_a_wrong_element_type_names_parameter_types_and_cure(device, wrap):
    right = cl.Buffer(np.zeros(4, np.float32))
    PROGRAM.axpy.over(4)(right, right, 1)
    with pytest.raises(TypeError, match=r"'x' of axpy.*float32.*float64.*np\.float32.*\.view"):
        PROGRAM.axpy.over(4)(right, wrap(np.array([1.0, 2, 3, 4])), 1)


def test_view_reinterprets_on_purpose(device):
    bits = cl.Buffer(np.zeros(1, np.uint32))
    PROGRAM.one_float.over(1)(bits.view(np.float32), 1)
    assert bits.read()[0] == 0x3F800000


def test_vectors_by_value(device):
    out = np.zeros(5, np.float32)
    PROGRAM.vectors.over(1)(out, np.array([1, 2, 3.5]), (4, np.int64(5)))
    assert out.tolist() == [1, 2, 3.5, 4, 5]
    with pytest.raises(ValueError, match="takes 3 values, but got 4"):
        PROGRAM.vectors.over(1)(out, (1, 2, 3, 4), (4, 5))
    with pytest.raises(TypeError, match="sequence of 3"):
        PROGRAM.vectors.over(1)(out, 1.0, (4, 5))
    with pytest.raises(TypeError, match=r"'b'.*\[1\] is an integer"):
        PROGRAM.vectors.over(1)(out, (1, 2, 3), (4, 5.5))


def test_structs_by_value(device):
    if device.platform._driver == "rusticl" and device.driver_version.startswith("22."):
        with pytest.raises(cl.Error, match="`constant` pointer"):
            PROGRAM.by_value.over(1)(None, ((1, 2, 3), 7, (8, 9)))
        return
    packed = np.array([(7, (8, 9), (1, 2, 3))], [("id", ">i4"), ("m", "f4", 2), ("p", "f4", 3)])
    for body in (((1, 2, 3), 7, (8, 9)), {"m": [8, 9], "id": 7, "p": (1, 2, 3)}, packed[0]):
        out = np.zeros(3, np.float32)
        PROGRAM.by_value.over(1)(out, body)
        assert out.tolist() == [3, 7, 9]
    with pytest.raises(TypeError, match="has the fields p, id, m, but got p"):
        PROGRAM.by_value.over(1)(out, {"p": (1, 2, 3)})


def test_host_records_are_converted_by_name_and_device_ones_refused(device):
    packed = np.array([(7, (8, 9), (1, 2, 3))] * 2, [("id", "i4"), ("m", "f4", 2), ("p", "f4", 3)])
    PROGRAM.bodies.over(2)(packed)
    assert packed["m"].tolist() == [[8, 11]] * 2
    assert packed["id"].tolist() == [7, 7]
    with pytest.raises(TypeError, match=r"program\.dtype\('Body'\)"):
        PROGRAM.bodies.over(2)(cl.Buffer(packed))


def test_vector_pointers(device):
    for kernel, data, count in (
        (PROGRAM.twice4, np.ones((2, 8), np.float32), 4),
        (PROGRAM.twice2, np.full(3, 1 + 1j, np.complex64), 3),
    ):
        kernel.over(count)(data)
        assert (data.view(np.float32) == 2).all()
    padded = cl.Buffer(np.ones((3, 4), np.float32))
    PROGRAM.twice3.over(3)(padded)
    assert (padded.read()[:, :3] == 2).all()
    with pytest.raises(TypeError, match="padded to 4"):
        PROGRAM.twice3.over(3)(padded.view(shape=(4, 3)))
    with pytest.raises(TypeError, match="multiple of 4"):
        PROGRAM.twice4.over(1)(np.ones((2, 6), np.float32))


def test_void_byte_and_half_pointers(device):
    out = np.zeros(2, np.int32)
    for text in (b"A", bytearray(b"A"), np.array([65], np.int8), np.array([b"A"])):
        PROGRAM.first_byte.over(1)(out, np.array([9], np.int64), text)
        assert out.tolist() == [9, 65]
    real = np.zeros(1, np.float32)
    PROGRAM.from_half.over(1)(real, np.array([0, 1.5], np.float16))
    assert real[0] == 1.5


def test_none_is_a_null_pointer(device):
    out, five = cl.Buffer.empty(1, np.int32), cl.Buffer(np.int32([5]))
    for argument, expected in ((five, 5), (None, -1), (five, 5)):
        PROGRAM.optional.over(1)(out, argument)
        assert out.read()[0] == expected


def test_local_memory(device):
    values = cl.Buffer(np.arange(8, dtype=np.int32))
    PROGRAM.reverse.over(8, local=4)(values, tile=cl.Local(4))
    assert values.read().tolist() == [3, 2, 1, 0, 7, 6, 5, 4]
    with pytest.raises(ValueError, match=f"{4 * device.local_mem_size} bytes of local memory"):
        PROGRAM.reverse.over(8, local=4)(values, cl.Local(device.local_mem_size))
    with pytest.raises(TypeError, match=r"cl\.Local"):
        PROGRAM.reverse.over(8, local=4)(values, 4)
    assert pickle.loads(pickle.dumps(cl.Local(4))).count == 4


def test_constant_memory(device):
    out = np.zeros(1, np.int32)
    PROGRAM.table.over(1)(out, np.int32([1, 2]))
    assert out[0] == 2
    too_long = np.broadcast_to(np.int32(0), device.max_constant_buffer_size)
    with pytest.raises(ValueError, match="constant memory holds"):
        PROGRAM.table.over(1)(out, too_long)


@pytest.mark.parametrize(
    "arrange",
    [
        np.transpose,
        lambda a: a[::-1, ::2],
        lambda a: a.astype(">i4"),
        np.asfortranarray,
        lambda a: a[1, 1, ...],
    ],
)
def test_logical_values_travel_both_ways(device, arrange):
    source, target = arrange(np.arange(24, dtype=np.int32).reshape(4, 6)), arrange(np.zeros((4, 6), np.int32))
    flat = np.zeros(source.size, np.int32)
    PROGRAM.copy.over(flat.size)(flat, source)
    assert flat.tolist() == source.ravel().tolist()
    PROGRAM.copy.over(flat.size)(target, flat)
    assert np.array_equal(target, source)


def test_a_const_array_is_copied_at_the_call(fast_device):
    gate, x, y = cl.UserEvent(), np.ones(4, np.float32), cl.Buffer(np.zeros(4, np.float32))
    PROGRAM.axpy.over(4, after=gate)(y, x, 1)
    x[:] = 9
    gate.complete()
    assert y.read().tolist() == [1] * 4


def test_a_read_only_array_raises_only_if_changed(device):
    frozen, out = np.broadcast_to(np.int32(3), 4), np.zeros(4, np.int32)
    PROGRAM.copy.over(4)(out, frozen)
    assert out.tolist() == [3] * 4
    with pytest.raises(ValueError, match=r"changed parameter 'out'.*read-only"):
        PROGRAM.copy.over(4)(frozen, out + 1)


def test_overlapping_arrays(device):
    x = np.ones(8, np.float32)
    PROGRAM.axpy.over(8)(x, x[:], 2)
    PROGRAM.axpy.over(4)(x[::2], x[1::2], 1)
    assert x.tolist() == [6, 3] * 4
    with pytest.raises(ValueError, match=r"'y'.*'x'.*overlap"):
        PROGRAM.axpy.over(4)(x[1:], x[:-1], 1)


def test_every_keyword_is_a_parameter(device):
    out = cl.Buffer.empty(1, np.int32)
    for queue in (2, 3):
        PROGRAM.awkward.over(1)(queue=queue, lambda_=7, self=out)
        assert out.read()[0] == 7 - queue
    assert list(inspect.signature(PROGRAM.awkward).parameters) == ["self", "lambda_", "queue"]


@pytest.mark.parametrize(
    ("count", "keywords", "message"),
    [
        (2, {}, "is missing 'a'"),
        (4, {}, "takes 3 arguments, but got 4"),
        (2, {"aa": 1}, "no parameter 'aa': did you mean 'a'"),
        (2, {"x": 1}, "'x' both by position and by name"),
        (3, {"local": 1}, r"belongs in \.over"),
    ],
)
def test_a_call_that_does_not_match_shows_the_prototype(fast_device, count, keywords, message):
    x = cl.Buffer.empty(1, np.float32)
    PROGRAM.axpy.over(1)(x, x, 1)
    with pytest.raises(
        TypeError, match=rf"axpy\(global float \*y, global const float \*x, float a\).*{message}"
    ):
        PROGRAM.axpy.over(1)(*(x, x, 1, 1)[:count], **keywords)


def test_host_memory_that_is_too_loosely_aligned_for_a_vector(device):
    host = cl.pinned_empty(12, np.float32)
    host[:] = 1
    aligned, shifted = (cl.Buffer(part, flags=cl.MemFlags.USE_HOST_PTR) for part in (host[:4], host[5:9]))
    PROGRAM.twice4.over(1)(aligned)
    assert aligned.read().tolist() == [2] * 4
    with pytest.raises(ValueError, match="aligned to 16 bytes"):
        PROGRAM.twice4.over(1)(shifted)


def test_the_same_view_twice_when_one_is_read_only(fast_device):
    x = np.ones(4, np.float32)
    frozen = x.view()
    frozen.flags.writeable = False
    cl.Program("kernel void k(global const float *a, global float *b) { *b = *a + 1; }").k.over(1)(frozen, x)
    assert x[0] == 2
