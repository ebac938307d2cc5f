"""Random kernels give on the device what they give in Python, and fail where they fail there."""

import random

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.programs.python.comparing import agree, load

LENGTH = 12


class Author:
    """Writes a kernel with three families of values: Python's integers, NumPy's of one dtype, and floats.

    Python's integers are kept small, since those of a kernel wrap around.
    """

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choice = self.random.choice
        self.counters, self.has_helper = [], False

    def python(self, depth):
        if depth <= 0:
            return self.choice(["i", "n", "p", "q", "w", str(self.random.randint(-9, 9)), *self.counters * 2])
        a, b, divisor = self.python(depth - 1), self.python(depth - 2), self.choice([-5, -2, 3, 7, "n"])
        forms = [
            f"{a} + {b}",
            f"{a} - {b}",
            f"{a} * {b} % 1000",
            f"{a} // {divisor}",
            f"{a} % {divisor}",
            f"-{a}",
        ]
        forms += [f"min({a}, {b})", f"max({a}, {b})", f"abs({a})", f"{a} & {b}", f"{a} ^ {b}", f"{a} >> 1"]
        forms += [f"{a} * 3000000019 // 2999999929", f"{a} or {b}", f"{a} and {b}", f"(3, -1, 8)[{a} % 3]"]
        rare = [
            lambda: f"{a} if {self.test(depth - 1)} else {b}",
            lambda: f"int({self.numpy(depth - 1)}) % 50",
            lambda: f"round(min(max(-9.0, {self.real(depth - 1)}), 9.0))",
            lambda: f"helper({a}, {b}, n, k, x)" if self.has_helper else a,
        ]
        return f"({self.choice(forms) if self.random.random() < 0.7 else self.choice(rare)()})"

    def numpy(self, depth):
        if depth <= 0:
            return self.choice(["u", f"k[{self.index()}]"])
        a, b = self.numpy(depth - 1), self.choice([self.numpy(depth - 2), str(self.random.randint(0, 100))])
        operator = self.choice(["+", "-", "*", "//", "%", "&", "|", "^"])
        return f"({self.choice([f'{a} {operator} {b}'] * 4 + [f'~{a}', f'{a} << 3', f'{a} >> 2', f'min({a}, u)'])})"

    def real(self, depth):
        if depth <= 0:
            return self.choice(["v", f"x[{self.index()}]"])
        a, b = self.real(depth - 1), self.choice([self.real(depth - 2), self.python(depth - 2), "0.1"])
        forms = [f"{a} {operator} {b}" for operator in "+-*"] + [
            f"abs({a})",
            f"max({a}, v)",
            f"{a} % 2.5",
            f"{a} // 4",
        ]
        return f"({self.choice(forms)})"

    def index(self):
        near = self.choice(["i", "i - 1", "-i", "n - 1 - i", "-1", *self.counters])
        return self.choice([near] * 7 + ["w"] * 3 + [f"{self.python(1)} % n"] * 8 + [self.python(0)])

    def test(self, depth):
        family = self.choice([self.python, self.python, self.numpy, self.real])
        test = (
            f"{family(depth - 1)} {self.choice(['<', '<=', '>', '>=', '==', '!='])} {self.python(depth - 1)}"
        )
        if depth <= 0:
            return test
        other = self.test(depth - 2)
        return f"({self.choice([test, f'{test} <= n', f'not {test}', f'{test} and {other}', f'{test} or {other}'])})"

    def block(self, depth, exits):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, exits)]
        return [f"    {line}" for line in lines]

    def statement(self, depth, exits):
        kind, name = self.random.randrange(15 if depth else 11), f"c{len(self.counters)}"
        if kind < 11:
            index = self.python(1)
            guard = self.choice(
                [f"0 <= {index} < n", f"-n <= {index} and {index} < n", f"not abs({index}) >= n"]
            )
            return [
                [f"p = {self.python(3)} % 1001 - 500"],
                [f"p, q = q, {self.python(2)} % 23 - 4"],
                [self.choice(["q += 1", "q -= 2", "q //= 2"])],
                [f"u = {self.numpy(2)}"],
                [f"v = {self.real(2)} % 100"],
                [f"if {guard}:", f"    v = x[{index}]"],
                [f"if {self.test(1)}:", f"    {self.choice(exits)}"],
                [f"bins[{self.index()}] += {self.python(1)}" if self.has_helper else "pass"],
                [
                    f"w = {self.choice(['w + 1', 'w // 2', '-w', 'min(w + 3, n - 1)', 'i', *self.counters * 3])}"
                ],
                [self.choice(["a, b = b, a", f"a = b if {self.test(0)} else a", "b = a"])],
                [
                    self.choice(
                        [
                            f"a[{index} % 3] = q",
                            f"b[{index} % 3] += 1",
                            f"q = int(a[{index} % 3] - b[-1]) % 9",
                        ]
                    )
                ],
            ][kind]
        if kind < 13:
            return [
                f"if {self.test(2)}:",
                *self.block(depth - 1, exits),
                "else:",
                *self.block(depth - 1, exits),
            ]
        limits = self.choice(["3", "i", "i, n", "n - 1, i, -2", "-2, q % 5", "0, n, 5"])
        self.counters.append(name)
        body = self.block(depth - 1, ["break", "continue"])
        self.counters.pop()
        if kind == 13:
            return [f"for {name} in range({limits}):", *body]
        return [
            f"{name} = -1",
            f"while {name} < {self.choice(['2', 'i', 'n - 1'])}:",
            f"    {name} += 1",
            *body,
        ]

    def module(self, in_groups):
        start = "    p, q, u, v, w, a, b = i, 2, k[0], x[0], 0, cl.scratch(3, int), cl.scratch(4, int)"
        helper = ["def helper(i, j, n, k, x):", start, *self.block(1, ["return j"]), "    return p + q"]
        self.has_helper = True
        body = [
            start,
            *self.block(2, ["continue"]),
            *self.block(2, ["continue"]),
            "    out[i] = p, q, u",
            "    y[i] = v",
        ]
        loop = ["for i in cl.grid(n):", *body, "    total += p"]
        if in_groups:
            loop = ["for i in cl.groups(n):", *body, "    for t in cl.grid(3):", "        total += p * t"]
        kernel = ["total = 0", *loop, "return total"]
        return "\n".join(
            [*helper, "@cl.kernel", "def f(out, y, bins, k, x, n):", *(f"    {line}" for line in kernel)]
        )


def compare(seed, folder):
    rng, author = np.random.default_rng(seed), Author(seed)
    integer, real = author.choice(["i1", "u1", "i2", "i4", "u4", "i8"]), author.choice(["f4", "f8"])
    real = real if cl.device().has_fp64 else "f4"
    function = load(folder, author.module(in_groups=seed % 4 == 3), f"seed{seed}")["f"]
    outputs = np.zeros((LENGTH, 3), "i8"), np.zeros(LENGTH, real), np.zeros(LENGTH, "i8")
    inputs = rng.integers(-999, 999, LENGTH).astype(integer), rng.normal(0, 9, LENGTH).astype(real), LENGTH
    try:
        with np.errstate(all="ignore"):
            function.python(*(each.copy() for each in outputs), *inputs)
    except IndexError:
        with pytest.raises(IndexError):
            np.asarray(function(*map(xp.asarray, outputs), *inputs))
        return False
    agree(function, *outputs, *inputs)
    return True


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(50, 2000, 50))]
)
def test_random_kernels(quick_device, tmp_path, first):
    finished = [compare(seed, tmp_path) for seed in range(first, first + 50)]
    assert sum(finished) > 25


def test_random_kernels_on_every_driver(device, tmp_path):
    assert any([compare(seed, tmp_path) for seed in range(5000, 5004)])  # noqa: C419
