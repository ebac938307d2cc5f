"""A kernel means what the same function means in Python."""

import cmath
import collections
import dataclasses
import functools
import itertools
import math
import types
import typing

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.programs.python.comparing import agree, each_agrees

pytestmark = pytest.mark.usefixtures("quick_device")


def pairs(values, dtype, others=None):
    return np.array(list(itertools.product(values, others or values)), dtype).T.copy()


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "u4", "i8", "u8"])
def test_integers_follow_numpy(dtype):
    def function(a, b):
        return (
            a + b,
            a - b,
            a * b,
            a // b,
            a % b,
            a & b,
            a << b,
            a >> 1,
            -a,
            ~a,
            a**2,
            a + 1,
            abs(a),
            min(a, b),
        )

    limits = np.iinfo(dtype)
    each_agrees(function, dtype, *pairs([limits.min, max(limits.min, -7), 0, 1, 2, 7, limits.max], dtype))


def test_pythons_integers_round_down_and_are_wide():
    def function(x, y):
        a, b = int(x), int(y)
        quotient, rest = divmod(a, b)
        return (
            a // b,
            a % b,
            quotient,
            rest,
            a * 2**40,
            a >> 1,
            a**3,
            round(a * 5, -1),
            (a > 0) + (b > 0),
            -(a > 0),
        )

    assert each_agrees(function, "i8", *pairs([-7, -2, 2, 7, 1000], "i4"))[2, :2].tolist() == [-4, 1]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_floats(dtype):
    def function(a, b):
        return (
            a // b,
            a % b,
            a / b,
            min(a, b),
            max(a, b),
            a * b + a,
            abs(a),
            a and b,
            a or b,
            a < b <= 2,
            not a,
        )

    each_agrees(function, dtype, *pairs([-7.5, -2, -0.0, 0.1, 2, 7, np.nan], dtype))


def test_rounding_and_powers():
    def function(a, b):
        whole = round(a), int(a), math.floor(a), math.ceil(a), math.trunc(a), round(b / 3, 2), int(b) ** -1
        return (*whole, b**0.5, b**-1.5, b**3, b**-2, b**a, 2**a, a**0, float(a) / 2, 7 / 2, pow(b, 2))

    each_agrees(function, "f8", *pairs([-2.5, -0.5, 0.5, 1.5, 2.5, 2.7], "f8", [1, 2.25]), rtol=1e-14)


def test_math_and_numpy_functions():
    def function(a, b):
        m, n = int(a * 40), int(b * 9)
        return (
            *(math.sin(a), math.atan2(a, b), math.log(b, 2), math.hypot(a, b, 1), math.erf(a), math.gamma(b)),
            *(math.gcd(m, n), math.lcm(m, n), math.isqrt(m * 10**12), math.factorial(n), math.comb(m, n)),
            *(
                math.isclose(a, b),
                math.isnan(a),
                math.ldexp(a, n),
                math.dist((a, b), (1, 2)),
                math.pi,
                math.ulp(a),
            ),
            *(*math.frexp(b), *math.modf(b), math.fsum((a, 1e20, -1e20)), math.prod((a, b)), sum((a, b, 1))),
            *(
                np.tanh(a),
                np.maximum(a, b),
                np.clip(a, 0.2, 0.4),
                np.where(a < b, a, 0),
                np.float32(a),
                xp.exp(a),
            ),
            *(any((a > 1, b > 1)), all((a, b > 1)), m in (4, 20), np.uint8(n) + 250, math.remainder(b, a)),
        )

    each_agrees(function, "f8", *pairs([0.1, 0.5, 1.25], "f8"), rtol=1e-13)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_numbers(dtype):
    def function(z, w):
        return (
            z * w + 1j,
            z / w,
            abs(z),
            z.conjugate(),
            complex(z.imag, w.real),
            z**2,
            cmath.exp(z),
            z == w,
            -z,
        )

    each_agrees(function, dtype, *pairs([1 + 2j, -0.5j, 3], dtype), rtol=1e-6)


def test_float32_arrays_give_float32_code():
    @cl.kernel
    def scale(out, x, factor):
        for i in cl.grid(len(x)):
            total = 0
            total += x[i] * factor + 0.1
            out[i] = total + math.sqrt(i) / 2

    x = np.float32([1, 2, 3])
    assert "double" not in scale.source(x, x, 0.3).split("kernel void")[1]
    agree(scale, x, x, 0.3, rtol=1e-6)
    agree(scale, x.astype("f8"), x, 0.3, rtol=1e-15)
    for factor in 2, True, np.float64(0.3), np.int8(3), np.float32(0.5):
        agree(scale, x, x, factor, rtol=1e-6)


def test_a_variable_holds_all_that_is_assigned_to_it():
    def function(small, wide):
        a = 1
        if small > 3:
            a = 1.5
        b = -1
        if wide > 3:
            b = small
        c = int(wide) << 33
        if wide > 3:
            c = small
        h = int(wide)
        for _ in range(3):
            h = h * np.uint32(2654435761) + 1
        return a, b, c, h

    each_agrees(function, "f8", np.uint8([1, 200, 9]), np.int32([1, 2, 7]))


def test_a_literal_takes_the_other_operands_type():
    def function(a, b):
        return a + 1, a * 6364136223846793005 & 0xFFFFFFFFFFFFFFFF, b + b < 0, b < 2**40, a > -1

    assert each_agrees(function, "u8", np.uint64([2**63 + 1]), np.int32([2**30]))[0, 0] == 2**63 + 2


def test_loops(device):
    def first_divisor(n):
        for divisor in range(2, n):
            if n % divisor == 0:
                return divisor, True
        return n, False

    @cl.kernel
    def loops(out, x, step):
        for i in cl.grid(range(len(x) - 1, -1, -2)):
            total, n = 0, x[i]
            for k in range(n, -3, step):
                if k == 4:
                    continue
                total, n = total + k, total
            else:
                total += 100
            for last in range(50):
                if last * last > x[i]:
                    break
            while True:
                total //= 2
                if -5 < total < 5:
                    break
            for position, (a, b) in enumerate(zip(reversed(x), (3, 1, 2), strict=False), 1):
                total += position * a * b
            out[i] = total, k, last, *first_divisor(x[i])

    agree(loops, np.zeros((7, 5), "i8"), np.arange(3, 24, 3), -2)


def test_operands_are_evaluated_in_order_and_only_if_needed():
    def bump(a, i):
        a[i] += 1
        return a[i]

    @cl.kernel
    def order(out, a):
        for i in cl.grid(len(a)):
            out[i, 0] = a[i] + 10 * bump(a, i) + a[i]
            out[i, 1] = i > 1 and bump(a, i)
            out[i, 2] = 0 < bump(a, i) < 4
            out[i, 3] = a[i] if i % 2 else bump(a, i)
            out[i, 0], out[i, 3] = out[i, 3], out[i, 0]

    agree(order, np.zeros((4, 4), "i4"), np.arange(4, dtype="i4"))


@pytest.mark.parametrize("align", [False, True])
def test_records(device, align):
    dtype = np.dtype([("tag", "u1"), ("at", "f4", (2, 3)), ("inner", [("mass", "i8")])], align=align)

    @cl.kernel
    def move(out, bodies):
        for i in cl.grid(len(bodies)):
            body = bodies[i]
            body["at"][1, -1] += body["tag"]
            bodies["inner"]["mass"][i] *= 2
            out[-1 - i] = body

    bodies = np.zeros(5, dtype)
    bodies["tag"], bodies["inner"]["mass"], bodies["at"] = range(5), 2**40, 0.5
    agree(move, np.zeros(5, dtype), bodies)


def test_objects_from_the_host():
    @dataclasses.dataclass
    class Settings:
        gain: float
        table: np.ndarray

    def shade(x, settings, mode="plain", *, mask=None, offset=3):
        if mask is not None:
            return mask[0]
        return x * settings.gain + settings.table[-1] + (offset if mode == "plain" else 0)

    @cl.kernel
    def use(out, settings, point, options):
        for index in cl.grid(*out.shape):
            out[index] = (
                shade(point.x, settings) + shade(point[1], settings, options["mode"]) + index[0] + out.ndim
            )

    point = collections.namedtuple("Point", "x y")(1, 2.5)
    for mode in "plain", "other":
        agree(use, np.zeros((2, 3, 1, 2)), Settings(0.5, np.arange(3.0)), point, {"mode": mode})


def test_private_scratch_and_inner_grids(device):
    @cl.kernel
    def sort_rows(a):
        for i in cl.grid(len(a)):
            row = cl.scratch(a.shape[1] + 1, a.dtype)
            for j in cl.grid(a.shape[1]):
                row[j] = a[i, j]
            for j in range(len(row)):
                for k in range(j):
                    if row[j] < row[k]:
                        row[j], row[k] = row[k], row[j]
            for j, value in enumerate(row):
                if j:
                    a[i, j - 1] = value

    for width in 3, 6:
        rows = np.random.default_rng(0).integers(1, 99, (4, width))
        np.testing.assert_array_equal(agree(sort_rows, rows)[0], np.sort(rows))


def test_no_double_precision(fast_device, monkeypatch):
    monkeypatch.setattr(type(fast_device), "has_fp64", property(lambda _: False))

    @cl.kernel
    def halves(out, x, factor):
        for i in cl.grid(len(x)):
            out[i] = x[i] / 2 * factor + math.sqrt(i) + 1e-3

    with cl.Context(fast_device):
        x = np.int32([10, 20, 30, 40])
        assert "double" not in halves.source(x, x, 1.5).split("FP_CONTRACT")[1]
        agree(halves, x, x, 1.5)
        with pytest.raises(TypeError, match="lacks double precision"):
            halves(x, np.ones(4), 1.5)


def test_half_precision_mixes_with_other_numbers():
    @cl.kernel
    def mix(out, x, gain):
        low = math.inf
        for i in cl.grid(len(x)):
            y = 0.1 if i % 2 else x[i]
            out[i] = (
                x[i] * gain + 0.3,
                y,
                x[i] ** 2,
                x[i] ** 3,
                int(x[i]),
                round(x[i]),
                math.exp(x[i]),
                -x[i] + i,
            )
            low = min(low, x[i])
        return low

    for gain in 0.7, np.float16(0.7):
        agree(mix, np.zeros((4, 8), "f4"), np.float16([-2.5, 0.1, 3.3, -0.0]), gain, rtol=1e-3)


def test_a_negative_power_of_a_python_integer_is_a_float():
    @cl.kernel
    def powers(out, k):
        for i in cl.grid(len(out)):
            out[i] = 2**-i, (i + 1) ** k

    for k in 2, -1, 3, -2:
        agree(powers, np.zeros((4, 2)), k, rtol=1e-15)


def test_less_usual_integer_operations():
    def function(x, y):
        a, b = int(x), int(y)
        return (
            *(pow(a, 1000, b), pow(a, abs(b), 2**61 - 1), pow(a, 0, b), a.bit_length(), b.bit_count()),
            *(
                a in range(-9, b, 2),
                a not in range(7, -8, -7),
                a % 9 + 60 in b"ACGT",
                b"ACGT"[a % 4] - ord("A"),
            ),
            *((a / 2).is_integer(), np.iinfo(x.dtype).max),
        )

    each_agrees(function, "i8", *pairs([-7, 1, 7, 10**9 + 8], "i4"))


def test_rows_are_copied_and_unpacked():
    @cl.kernel
    def rows(out, copies, x):
        for i in cl.grid(len(x)):
            out[i] = math.hypot(*x[i]), sum(x[i]), max(x[i]), all(x[i]), len(tuple(x[i])), 4 in x[i]
            copies[i] = x[-1 - i]

    for width in 2, 3:
        x = np.arange(3.0 * width).reshape(3, width)
        agree(rows, np.zeros((3, 6)), 0 * x, x, rtol=1e-15)


def test_named_tuples_are_made_in_a_kernel():
    class Vector(typing.NamedTuple):
        x: float
        y: float = 0.5

    def turned(v):
        return Vector(y=v.x, x=-v.y)

    def function(a, b):
        v = Vector(a)
        for _ in range(int(b)):
            v = turned(v)
        return (*v, v.x)

    each_agrees(function, "f8", *pairs([0, 1, 2], "f8"))


def test_objects_give_the_attributes_that_are_used():
    def stretch(spring, x):
        return x - spring.rest

    class Spring:
        def __init__(self, stiffness):
            self.stiffness, self.file, self.next = stiffness, object(), self

        @property
        def rest(self):
            return self.stiffness / 4

        def __call__(self, x):
            return -self.stiffness * stretch(self, x)

    @functools.cache
    def pull(x, *, gain):
        return gain * x

    def force(model, i):
        return model.spring(model.positions[i]) + model.field(model.positions[i])

    @cl.kernel
    def forces(out, model):
        for i in cl.grid(len(out)):
            out[i] = force(model, i)

    model = types.SimpleNamespace(
        spring=Spring(2.0), positions=np.arange(3.0), field=functools.partial(pull, gain=3)
    )
    for model.spring.stiffness in 2.0, 5.0, 7:
        agree(forces, np.zeros(3), model)
    model.positions, out = xp.asarray(model.positions, context=cl.Context()), np.zeros(3)
    forces(out, model)
    assert out.tolist() == [12.25, 8.25, 4.25]


def test_arrays_can_be_swapped_and_chosen(device):
    @cl.kernel
    def edit_distances(out, words, target):
        for w in cl.grid(len(words)):
            old, new = cl.scratch(len(target) + 1, int), cl.scratch(len(target) + 1, int)
            for j in range(len(old)):
                old[j] = j
            for i, letter in enumerate(words[w], 1):
                new[0] = i
                for j in range(1, len(new)):
                    new[j] = min(old[j] + 1, new[j - 1] + 1, old[j - 1] + (letter != target[j - 1]))
                old, new = new, old
            out[w] = old[-1]

    @cl.kernel
    def choose(a, b, rows):
        for i in cl.grid(6):
            total = 0
            for each in rows[1], b, rows[0]:
                total += len(each) + each.size
            one = (a, rows[i % 2], b)[i % 3]
            other = one if i > 3 else b
            other[i] += total
            total += cl.atomic.add(one, i, 1)
            one[i] = total

    letters = np.frombuffer(b"kittenmittensitting", "u1")
    assert agree(edit_distances, np.zeros(2, "i4"), letters[:12].reshape(2, 6), letters[12:])[0].tolist() == [
        3,
        3,
    ]
    agree(choose, np.arange(6, dtype="i4"), np.arange(7, dtype="i4"), np.ones((2, 8), "i4"))
    with pytest.raises(IndexError, match=r"index 3 .* of a,"):
        choose(np.zeros(3, "i4"), np.zeros(7, "i4"), np.ones((2, 8), "i4"))
