import numpy as np
import pytest

from claret.array._engine import _evaluation
from tests.array.comparing import agree


def dot(m, x, y, n):
    return x[:n] @ y[2 : 2 * n + 2 : 2]


def flipped(m, x, y, n):
    x[:n] += 2 * m.flip(y[:n])
    return x


def overlapping(m, x, y, n):
    x[1 : n + 1] = x[:n] - x[n]
    return x


def neighbours(m, x, y, n):
    squares = x[: n + 2] * y[: n + 2]
    return squares[2:] - squares[:-2] + squares[1] + m.arange(n, dtype="f")


def used_again(m, x, y, n):
    return x[:n] - x[:n].max(keepdims=True) + y[:n].sum(), (x[:n] + 100).min()


def gathered(m, x, y, n):
    places = m.arange(n)
    y[places] = (x[:n] * 3)[n - 1 - places]
    return y, m.argmin(x[:n] - m.arange(n, dtype="f") * 100)


def complex_parts(m, x, y, n):
    z = x[:n] * m.complex64(1j) + y[:n]
    return z.real - 2 * z.imag


def flipped_while_pending(m, x, y, n):
    return (x[:n] + 1)[::-1] * y[:n]


def every_other_while_pending(m, x, y, n):
    return (x[: n + 17] + 1)[:34:2].sum() + (y[: 2 * n] + 1)[::2]


REUSED = [dot, flipped, overlapping, neighbours, used_again, gathered]


def sweep(program, lengths):
    rng = np.random.default_rng(1)
    x, y = rng.integers(-9, 10, (2, 2 * max(lengths) + 40)).astype(np.float32)
    for n in lengths:
        agree(lambda m, x, y: program(m, x, y, n), x, y)  # noqa: B023


@pytest.mark.parametrize(
    "program", [*REUSED, complex_parts, flipped_while_pending, every_other_while_pending]
)
def test_vectors_of_changing_lengths(quick_device, small_tiles, monkeypatch, program):
    monkeypatch.setattr(_evaluation, "_EXACT_LENGTHS", 1)
    sweep(program, [15, 16, 17, 18, 20, 33, 39, 40, 41, 65, 79, 257, 258, 319, 320])


@pytest.mark.parametrize("program", [*REUSED, complex_parts])
def test_long_vectors_of_changing_lengths(fast_device, monkeypatch, program):
    monkeypatch.setattr(_evaluation, "_EXACT_LENGTHS", 1)
    sweep(program, [(1 << 18) + 1, (1 << 18) + 4099, 5 << 16])


@pytest.mark.parametrize("program", REUSED)
def test_a_length_near_earlier_ones_is_not_planned(quick_device, monkeypatch, program):
    sweep(program, range(129, 141))
    monkeypatch.delattr(_evaluation._planner, "plan")
    sweep(program, range(141, 157))


def test_a_write_to_most_of_a_vector_is_soon_not_planned_either(quick_device, monkeypatch):
    def reverse(m, x, n):
        x[:n] += m.flip(x[:n])
        return x

    host = np.arange(250, dtype=np.float32)
    for n in range(130, 200):
        if n == 180:
            monkeypatch.delattr(_evaluation._planner, "plan")
        agree(lambda m, x: reverse(m, x, n), host)  # noqa: B023


def column_products(m, a, n):
    a[n, :n] = a[:40, 2] @ a[:40, 3 : n + 3] / 2
    return a


def row_products(m, a, n):
    return a[:n, :33] @ a[-1, :33] + a[1 : n + 1, 2 : n + 5].max(1)


def elimination(m, a, n):
    k = len(a) - n
    a[k:, k - 2 : -1] -= m.outer(a[k:, 0], a[0, k - 2 : -1])
    return a


def parts_of_a_fill(m, a, n):
    return m.ones((len(a), 3), "f")[n, 1] * m.full(len(a), 2, "f")[-n:] + a[0, :n]


def softer_rows(m, a, n):
    a[:n, :30] -= a[:n, :30].max(1, keepdims=True)
    return a


def longer_rows(m, a, n):
    a[:30, :n] -= a[:30, :n].max(1, keepdims=True)
    return a


def new_matrix(m, a, n):
    return a[:n, :n] + a[:n, :n].T, a[:20, :n] * 2, a[:n, :20] * 3


def nested_sums(m, a, n):
    return (a[:n, None, :n] * a[None, :5, :n]).sum(-1).max(0), a[:n, :n].sum()


REUSED_FOR_MATRICES = [column_products, row_products, elimination, parts_of_a_fill, softer_rows]


def sweep_matrix(program, lengths):
    host = np.random.default_rng(1).integers(-9, 10, (150, 150)).astype(np.float32)
    for n in lengths:
        agree(lambda m, a: program(m, a, n), host)  # noqa: B023


@pytest.mark.parametrize("program", [*REUSED_FOR_MATRICES, longer_rows, new_matrix, nested_sums])
def test_matrices_of_changing_shapes(fast_device, small_tiles, monkeypatch, program):
    monkeypatch.setattr(_evaluation, "_EXACT_LENGTHS", 1)
    sweep_matrix(program, [16, 17, 19, 20, 29, 30, 33, 40, 41, 65, 79, 97, 3, 66])


@pytest.mark.parametrize("rows", [24, None])
def test_matrices_whose_strides_change_too(each_shape, rows):
    for n in range(80, 28, -1):
        host = np.arange((rows or n) * n, dtype=np.float32).reshape(-1, n) % 7
        agree(lambda m, a: (a.sum(0), a @ a[0], (a * 2).max(1)), host)


@pytest.mark.parametrize("program", REUSED_FOR_MATRICES)
def test_a_shape_near_earlier_ones_is_not_planned(each_shape, monkeypatch, program):
    sweep_matrix(program, [*range(50, 62), 65, 66])
    monkeypatch.delattr(_evaluation._planner, "plan")
    sweep_matrix(program, range(67, 72))
