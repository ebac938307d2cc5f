"""Arrays as arguments of a user's kernel, and as buffers."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.array.comparing import launches, random, same

PROGRAM = cl.Program("""
kernel void axpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
kernel void mark(global float *first, global float *second, int i, int j) {
    first[i] += 100;
    second[j] += 1000;
}
kernel void peek(global float *x, global float *out) { out[0] = x[1]; }
kernel void truth(global uchar *flags) { flags[get_global_id(0)] = 255; }

typedef struct { float3 position; float mass; int id; } Body;
kernel void drift(global Body *bodies) { bodies[get_global_id(0)].position += bodies[get_global_id(0)].mass; }
""")
_VIEWS = [
    np.s_[...],
    np.s_[1:],
    np.s_[:3],
    np.s_[4:],
    np.s_[::-1, ::3],
    np.s_[2, 1:9],
    np.s_[:, 5],
    np.s_[:0],
]


def test_any_view_is_read_and_written(device):
    for key in _VIEWS if device.platform._driver != "pocl" else _VIEWS[::4]:
        a, b = random((8, 32)), random((8, 32), seed=1)
        x, y = xp.asarray(a), xp.asarray(b)
        before = y * 1
        PROGRAM.axpy.over(y[key].size)(y[key], (x + 1)[key], 2)
        same(before, b)
        b[key] += 2 * (a + 1)[key]
        same(y, b)


def test_whole_and_aligned_views_are_not_copied(device):
    x, y = xp.asarray(random((4, 1024))), xp.asarray(random((4, 1024)))
    with launches() as names:
        PROGRAM.axpy.over(x.size)(x, y, 1)
        PROGRAM.axpy.over(1024)(x[1], x[3], 1)
    assert names == ["axpy", "axpy"]


def test_overlapping_arguments(quick_device):
    host = random((2048,))
    x = xp.asarray(host)
    PROGRAM.axpy.over(1024)(x[128:1152], x[:1024], 1)
    host[128:1152] += host[:1024]
    same(x, host)


@pytest.mark.parametrize(
    ("first", "second"), [(np.s_[:], np.s_[1:]), (np.s_[::2], np.s_[::2]), (np.s_[1:], np.s_[::-1])]
)
def test_no_write_is_lost_between_overlapping_arguments(quick_device, first, second):
    host = random((9,))
    x = xp.asarray(host)
    PROGRAM.mark.over(1)(x[first], x[second], 3, 1)
    host[first][3] += 100
    host[second][1] += 1000
    same(x, host)


def test_a_broadcast_array_raises_only_if_it_is_changed(quick_device):
    wide, out = xp.broadcast_to(xp.asarray(np.float32(7)), (4,)), xp.zeros(1, dtype=xp.float32)
    PROGRAM.peek.over(1)(wide, out)
    same(out, np.float32([7]))
    with pytest.raises(ValueError, match="read-only"):
        PROGRAM.axpy.over(4)(wide, wide + 0, 1)


def test_a_write_to_the_copy_of_an_element_is_refused(quick_device):
    x, one = xp.zeros((2, 3), dtype=xp.float32), xp.ones(1, dtype=xp.float32)
    for element in (x[1, 2], x[0][-1], next(iter(x[0])), x[0, x[0].argmax()]):
        PROGRAM.axpy.over(1)(own := element.copy(), one, 2)
        assert float(own) == 2
        PROGRAM.axpy.over(1)(element, one, 0)
        with pytest.raises(ValueError, match=r"pass x\[1:2\]"):
            PROGRAM.axpy.over(1)(element, one, 2)
    PROGRAM.axpy.over(1)(x[1, 1:2], one[0], 3)
    PROGRAM.axpy.over(1)(x[1, 2, ...], one[0], 4)
    same(x, np.float32([[0, 0, 0], [0, 3, 4]]))


def test_the_element_type_is_checked_and_a_0d_array_is_a_scalar(quick_device):
    x = xp.ones(3, dtype=xp.float32)
    with pytest.raises(TypeError, match="float64"):
        PROGRAM.axpy.over(3)(x, x.astype(xp.float64), 1)
    PROGRAM.axpy.over(3)(x, x, x.sum())
    same(x, np.float32([4, 4, 4]))


def test_any_byte_that_a_kernel_writes_is_true(quick_device):
    flags = xp.zeros(5, dtype=xp.bool)
    PROGRAM.truth.over(3)(flags)
    assert (int(flags.sum()), int((~flags).sum()), int(flags.cumsum()[-1]), flags[flags].size) == (3, 2, 3, 3)


def test_an_array_and_a_buffer_share_memory(quick_device):
    buffer = cl.Buffer(np.arange(6, dtype=np.int32).reshape(2, 3))
    x = xp.asarray(buffer)
    doubled = x * 2
    buffer.fill(1)
    x[0] += 1
    same(doubled, np.int32([[0, 2, 4], [6, 8, 10]]))
    assert buffer.read().tolist() == [[2, 2, 2], [1, 1, 1]]

    pending = doubled + 1
    doubled.buffer.fill(0)
    same(pending, np.int32([[1, 3, 5], [7, 9, 11]]))
    doubled += doubled[::-1] + 5
    assert doubled.buffer.read().tolist() == [[5] * 3] * 2


def test_two_arrays_on_one_buffer(quick_device):
    buffer = cl.Buffer(np.arange(300))
    xp.asarray(buffer)[1:] = xp.asarray(buffer)[:-1]
    assert buffer.read().tolist() == [0, *range(299)]


def test_a_buffer_outlives_its_array(quick_device):
    buffer = xp.full(50, 3).buffer
    others = [xp.asarray(np.zeros(50, int)) for _ in range(3)]
    assert buffer.read().tolist() == [3] * 50 and others


@pytest.mark.parametrize(("key", "reason"), [(np.s_[::2], "not contiguous"), (np.s_[1:], "multiple of")])
def test_a_view_that_cannot_be_a_buffer(quick_device, key, reason):
    with pytest.raises(ValueError, match=reason):
        _ = xp.zeros(9)[key].buffer


class TestRecords:
    def test_made_passed_and_read_by_field(self, device):
        bodies = xp.zeros(5, dtype=PROGRAM.dtype("Body"))
        bodies["mass"] = xp.arange(5)
        bodies["position"][:, 1] = 10
        PROGRAM.drift.over(3)(bodies[::2])
        expected = np.float32([0, 0, 2, 0, 4])[:, None] + np.float32([0, 10, 0])
        same(bodies["position"], expected)
        np.testing.assert_array_equal(np.asarray(bodies[bodies["mass"] > 1])["position"], expected[2:])

    @pytest.mark.parametrize("align", [True, False])
    def test_they_move_as_in_numpy(self, quick_device, align):
        dtype = np.dtype([("tag", "i1"), ("value", "f4", (2,)), ("inner", [("n", "i2")])], align=align)
        host = np.zeros(4, dtype)
        x = xp.asarray(host)
        for each, m in ((host, np), (x, xp)):
            each["value"] = m.arange(8).reshape(4, 2)
            each["tag"] += 3
            each[1] = (9, (0.5, 1.5), (7,))
            each[[0, 3]] = each[[3, 1]]
        same(xp.concat([x[::-1], x[:1]]), np.concatenate([host[::-1], host[:1]], dtype=dtype))
        same(x["value"] * 2, host["value"] * 2)
        same(x["inner"]["n"], host["inner"]["n"])

    def test_mistakes(self, quick_device):
        x = xp.zeros(3, dtype=[("id", "i1"), ("mass", "f4")])
        with pytest.raises(ValueError, match="align=True"):
            x["mass"][0] = 1
        with pytest.raises(ValueError, match="only 'id', 'mass'"):
            x["nope"]
        for attempt in (
            lambda: x + x,
            x.sum,
            x.argmax,
            x.any,
            lambda: x.astype(int),
            lambda: xp.sort(x),
            lambda: x == x,
        ):
            with pytest.raises(TypeError):
                attempt()


def test_overlapping_views_of_padded_records_are_written_back(quick_device):
    program = cl.Program("""
    typedef struct { float3 position; int count; char tag; } Body;
    kernel void gain(global Body *to, global const Body *from) {
        to[get_global_id(0)].count += from[get_global_id(0)].count;
    }""")
    bodies = xp.zeros(4, dtype=program.dtype("Body"))
    bodies["count"] = xp.arange(1, 5)
    program.gain.over(3)(bodies[1:], bodies[:-1])
    assert bodies["count"].tolist() == [1, 3, 5, 7]

    chosen = xp.where(bodies["count"] > 4, bodies, bodies[::-1])
    assert (chosen.dtype, chosen["count"].tolist()) == (bodies.dtype, [7, 5, 5, 7])
    packed = xp.zeros(4, dtype=[("position", "f4", 3), ("count", "i4"), ("tag", "i1")])
    for other in (packed, 0):
        with pytest.raises(TypeError, match="same dtype"):
            xp.where(bodies["count"] > 4, bodies, other)


def test_records_that_numpy_has_repacked_convert_back(quick_device):
    padded = np.dtype([("tag", "i1"), ("position", "f4", 3), ("mass", "f4")], align=True)
    host = np.array([(1, (2, 3, 4), 5), (6, (7, 8, 9), 10)], padded)
    repacked = xp.asarray(host.astype([("tag", "i1"), ("position", "f4", 3), ("mass", "f4")]))
    same(repacked.astype(padded), host)
    target = xp.zeros(2, dtype=padded)
    target[::-1] = repacked
    same(target, host[::-1])
    same(target.astype(repacked.dtype), np.asarray(repacked)[::-1])
