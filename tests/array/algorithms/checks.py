"""Runs one algorithm on the current device with seeded data, and compares with NumPy."""

import numpy as np
import pytest

import claret as cl
from claret.array._algorithms._matrices import Matrices
from claret.array._algorithms.products._matmul import matmul
from claret.array._algorithms.scans._scan import scan
from claret.array._algorithms.sorts._sort import sort

DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split()]  # noqa: SIM905
POISON = 0xA5
GUARD_BYTES = 64


def skip_unless_supported(dtype):
    if dtype in (np.float64, np.complex128) and not cl.device().has_fp64:
        pytest.skip("the device has no float64")


def allocate(nbytes):
    """Memory full of rubbish, as a pool would give."""
    return cl.Buffer(np.full(nbytes, POISON, np.uint8))


class Output:
    """A buffer that is larger than its data, and notices writes to the rest."""

    def __init__(self, shape, dtype):
        self.shape, self.dtype = shape, np.dtype(dtype)
        self.buffer = allocate(int(np.prod(shape)) * self.dtype.itemsize + GUARD_BYTES)

    def read(self):
        data = self.buffer.read()
        assert (data[-GUARD_BYTES:] == POISON).all()
        return data[:-GUARD_BYTES].view(self.dtype).reshape(self.shape)


def upload(host):
    return cl.Buffer(np.ascontiguousarray(host).reshape(-1).view(np.uint8)) if host.size else allocate(1)


def random_values(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.2
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if dtype.kind == "c" else values).astype(dtype)


def values_with_ties(rng, shape, dtype):
    """Half are random, and half are repeats of the values at which an order could go wrong."""
    values = random_values(rng, shape, dtype)
    if values.dtype.kind in "fc":
        parts = values.view(values.real.dtype)
        info = np.finfo(parts.dtype)
        edges = [0.0, 1.0, np.inf, np.nan, info.max, info.smallest_subnormal]
        edges = np.array(edges + [-edge for edge in edges], parts.dtype)
    elif values.dtype.kind in "iu":
        parts, info = values, np.iinfo(dtype)
        edges = np.array([info.min, info.min + 1, 0, 1, info.max // 2, info.max - 1, info.max], dtype)
    else:
        return values
    chosen = rng.random(parts.shape) < 0.5
    parts[chosen] = rng.choice(edges, chosen.sum())
    return values


def check_sort(dtype, rows, length, *, descending=False, values=True, indices=True):
    host = values_with_ties(np.random.default_rng(length), (rows, length), dtype)
    if descending:
        order = length - 1 - np.argsort(host[:, ::-1], stable=True)[:, ::-1]
    else:
        order = np.argsort(host, stable=True)

    source = upload(host)
    target, origins = Output(host.shape, dtype), Output(host.shape, np.int64)
    sort(
        source.context.queue,
        source,
        target.buffer if values else None,
        dtype,
        rows,
        length,
        allocate,
        descending=descending,
        indices=origins.buffer if indices else None,
    )
    if indices:
        np.testing.assert_array_equal(origins.read(), order)
    if values:
        # Bits, so that the signs of zeros and of NaNs count.
        expected = np.take_along_axis(host, order, 1)
        np.testing.assert_array_equal(target.read().view(np.uint8), expected.view(np.uint8))
    assert source.read().tobytes()[: host.nbytes] == host.tobytes()


def run_scan(host, dtype, operator="a + b", identity="0", preamble=""):
    target = Output(host.shape, dtype)
    options = {"operator": operator, "identity": identity, "preamble": preamble, "source_dtype": host.dtype}
    name = {"a + b": "add", "a * b": "multiply"}.get(operator, "")
    scan(cl.device().queue, upload(host), target.buffer, dtype, *host.shape, allocate, name=name, **options)
    return target.read()


def check_sum(dtype, outer, length, inner, *, source_dtype=None):
    host = random_values(np.random.default_rng(length), (outer, length, inner), source_dtype or dtype)
    result = run_scan(host, dtype)
    if result.dtype.kind in "fc":
        cast = host.astype(dtype)
        error = abs(result - np.cumsum(cast, 1, np.clongdouble))
        assert (error <= 8 * np.finfo(dtype).eps * np.cumsum(abs(cast), 1)).all()
    else:
        np.testing.assert_array_equal(result, np.cumsum(host.astype(dtype), 1, dtype))


# A value is the map x -> scale * x + offset on 16 bits. Composing such maps does not commute.
COMPOSE = """
uint compose(uint first, uint then) {
    uint scale = then >> 16;
    return (scale * (first >> 16)) << 16 | ((scale * first + then) & 0xffff);
}"""


def check_order_of_operands(outer, length, inner):
    host = random_values(np.random.default_rng(length), (outer, length, inner), np.uint32) | 0x10000
    result = run_scan(host, np.uint32, "compose(a, b) // a comment", "0x10000", COMPOSE)
    # Each result follows from the one before it. Odd scales forget nothing, so any slip shows.
    first, then = result[:, :-1], host[:, 1:]
    scale = then >> 16
    np.testing.assert_array_equal(result[:, :1], host[:, :1])
    np.testing.assert_array_equal(
        result[:, 1:], (scale * (first >> 16)) << 16 | (scale * first + then) & 0xFFFF
    )


def as_matrices(host, batch, by_columns):
    laid = host.mT if by_columns else host
    matrices = Matrices.dense(upload(laid), host.dtype, batch, *laid.shape[1:])
    matrices = matrices if len(host) == batch else matrices._replace(batch_stride=0)
    return matrices.transposed() if by_columns else matrices


def run_matmul(a, b, *, a_transposed=False, b_transposed=False):
    """Multiplies two stacks of matrices, either of which may have only one."""
    (batch,), (_, m, _), n = np.broadcast_shapes(a.shape[:1], b.shape[:1]), a.shape, b.shape[2]
    out = Output((batch, m, n), a.dtype)
    operands = [as_matrices(x, batch, by_columns) for x, by_columns in ((a, a_transposed), (b, b_transposed))]
    matmul(cl.device().queue, *operands, Matrices.dense(out.buffer, a.dtype, batch, m, n), allocate)
    return out.read()


def check_matmul(dtype, m, k, n, *, batches=(1, 1), **layout):
    rng = np.random.default_rng(k)
    a, b = random_values(rng, (batches[0], m, k), dtype), random_values(rng, (batches[1], k, n), dtype)
    result = run_matmul(a, b, **layout)
    if result.dtype.kind in "fc":
        error = abs(result - a.astype(np.result_type(dtype, np.float64)) @ b)
        assert (error <= 16 * np.finfo(dtype).eps * (abs(a) @ abs(b))).all()
    else:
        np.testing.assert_array_equal(result, a @ b)
