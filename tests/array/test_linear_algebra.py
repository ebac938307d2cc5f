import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import claret.array as xp
from tests.array.comparing import agree, random, same, strided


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
