import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import claret as cl
import claret.array as xp
from claret.array._codegen import _shapes
from tests.array.comparing import agree, launches, random, same, strided


@given(st.data())
def test_matmul_broadcasts_and_takes_any_view(quick_device, data):
    shapes = data.draw(mutually_broadcastable_shapes(signature=np.matmul.signature, min_side=0, max_side=3))
    dtypes = data.draw(st.sampled_from([("f4", "f4"), ("i1", "f4"), ("?", "?"), ("c8", "f4"), ("i2", "i2")]))
    (a, x), (b, y) = (data.draw(strided(*each)) for each in zip(shapes.input_shapes, dtypes, strict=True))
    same(x @ y, a @ b)


def test_transposed_and_batched_operands(quick_device):
    def run(m, x):
        square = x[0] @ x[1].T
        square @= square
        return x.mT @ x, x @ x[0].T, x[:, None] @ x.mT, square

    agree(run, random((2, 3, 4)))


def test_tensordot_vecdot_and_dot(quick_device):
    def run(m, x, y):
        tensors = m.tensordot(x, y), m.tensordot(x, y, axes=([2, 1], [1, 0])), m.tensordot(x, y[0], axes=0)
        return *tensors, m.vecdot(x, y), m.vecdot(x, y, axis=-2), x.dot(y.T), x.dot(y[0]), x.dot(x[0, 0, 0])

    agree(run, random((2, 3, 4), np.complex64), random((3, 4), np.complex64, 1))


@pytest.mark.parametrize("function", [xp.matmul, xp.vecdot, xp.tensordot])
def test_shapes_that_do_not_match(quick_device, function):
    with pytest.raises(ValueError, match="3"):
        function(xp.ones((2, 3)), xp.ones((2, 1)))


def test_the_other_products(quick_device):
    def run(m, x, y):
        vectors = (
            m.vdot(x[0], y),
            m.inner(x, y),
            m.inner(x, y[0, 0]),
            m.outer(y, y[0]),
            m.kron(x, y),
            m.kron(y[0], y),
        )
        crosses = m.cross(x, y, axis=-2), m.cross(x[0, 0, :3], y, axisb=0, axisc=0)
        standard = m.linalg.cross(x, y, axis=-2), m.linalg.trace(x, offset=1), m.linalg.diagonal(x, offset=-1)
        return *vectors, *crosses, *standard, m.linalg.multi_dot([y[:, 0], y, y.T, y, y[0]])

    agree(run, random((2, 3, 4), np.complex64), random((3, 4), np.complex64, 1))


def test_matvec_and_vecmat(quick_device):
    a, v = random((2, 3, 3), np.complex64), random((5, 1, 3), np.complex64, 1)
    same(xp.matvec(a, v), (a @ v[..., None])[..., 0])
    same(xp.vecmat(v, a[0]), v.conj() @ a[0])


def test_a_cross_product_in_the_plane(quick_device):
    same(xp.cross(np.int32([1, 2]), np.int32([3, 4])), np.int32(-2))
    same(xp.cross(np.int32([1, 2]), np.int32([3, 4, 5])), np.int32([10, -5, -2]))


def test_out_and_dtype(quick_device):
    a = random((5, 5), np.int8) * 14
    x = xp.asarray(a)
    same(np.matmul(x, x, dtype=np.int32), np.matmul(a, a, dtype=np.int32))
    assert np.dot(x, x, out=x) is x
    same(x, a @ a)
    with pytest.raises(TypeError, match="same_kind"):
        xp.matmul(x * 1.0, x, dtype=np.int32)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_views_of_larger_matrices_are_not_copied(kernels, dtype):
    a = random((2, 72, 80), dtype)
    x = xp.asarray(a)
    for product in (
        lambda x: x[0].T @ x[1],
        lambda x: x[:, 4:, 8:] @ x[0, ::-2, 8:].T,
        lambda x: x[0, 1:, 3:] @ x[1, :9, 3:].T,
    ):
        with launches() as names:
            same(product(x), product(a))
        assert len(names) == 1


def test_a_large_product_on_the_device_as_it_is(fast_device):
    agree(lambda m, x: (x[:, ::-1] * 2).mT @ x[0, :, 3:], random((2, 260, 270)))


@pytest.mark.parametrize("dtype", ["f4", "c8", "i2", "?"])
@pytest.mark.parametrize(("m", "k", "n"), [(70, 40, 50), (9, 3000, 7), (33, 0, 5)])
def test_a_small_product_on_a_gpu_shares_a_kernel_with_what_follows(each_shape, dtype, m, k, n):
    a, b = random((m, k), dtype), random((n, k), dtype, 1)
    x, y = xp.asarray(a), xp.asarray(b)
    with launches() as names:
        same(x @ y.T + 1, a @ b.T + 1)
    assert not _shapes.forced or all(name.startswith("xp_") for name in names)


def test_a_large_matrix_and_a_vector(fast_device):
    agree(
        lambda m, x, v: (x[:, 1:] @ (v[1:] + 1), v[::-1] @ x.T, (x * 2) @ v),
        random((1500, 1501)),
        random((1501,)),
    )


def test_a_large_product_on_a_cpu_goes_to_blas(each_shape):
    a = np.random.default_rng(0).integers(-3, 4, (660, 660)).astype(np.float32)
    with cl.profile() as profile:
        agree(lambda m, a: a @ (a.T + 1), a)
    assert any(record.kind == "host" for record in profile.records) == (not _shapes.forced)
