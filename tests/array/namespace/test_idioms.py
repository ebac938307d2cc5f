"""What NumPy's arrays and scalars do beyond functions of numbers, and what ours say where they cannot."""

import collections
import math

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.array.comparing import same

pytestmark = pytest.mark.usefixtures("quick_device")


def test_a_sum_or_an_element_is_not_changed_in_place():
    step = xp.ones(2).min()
    time, history = step, []
    for _ in range(2):
        time += step
        history.append(time)
    assert [float(each) for each in (step, *history)] == [1, 2, 3]


def test_numpy_integers_do_not_get_into_shapes(context):
    powers = xp.vander(xp.arange(5), np.int64(3))
    same(powers, np.vander(np.arange(5), 3))
    assert {*map(type, powers.shape + powers.strides)} == {int}


def test_scalars_are_keys_and_counts():
    labels = xp.asarray([2, 0, 2])
    assert set(labels) == {0, 2} and {2: "b"}[labels[0]] == "b" and collections.Counter(labels)[2] == 2
    assert [0] * labels.max() == labels.max() * [0] == [0, 0]
    assert math.trunc(labels[0] / 4) == 0 and (labels[0] / 2).is_integer()
    same(xp.multiply(labels.max(), [1, 2]), [2, 4])
    with pytest.raises(TypeError, match=r"unhashable.*\.item\(\)"):
        hash(labels)


def test_operands_that_are_no_arrays():
    x = xp.ones((2, 2))
    same(x != None, np.ones((2, 2), bool))  # noqa: E711
    same(x == "auto", np.zeros((2, 2), bool))
    with pytest.warns(PendingDeprecationWarning), pytest.raises(TypeError, match="product of matrices"):
        x * np.matrix([[1, 2], [3, 4]])
    with pytest.raises(ValueError, match=r"claret\.array\.testing"):
        np.testing.assert_equal(x, x)
    xp.testing.assert_equal(x, x)


def test_the_constructor():
    made = xp.ndarray((2, 3), dtype=np.int8, order="F")
    assert (made.shape, made.dtype, made.strides) == ((2, 3), np.int8, (1, 2))
    same(xp.ndarray(shape=2, dtype=np.uint8, buffer=b"abc", offset=1), np.uint8([98, 99]))
    with pytest.raises(TypeError, match="asarray"):
        xp.ndarray([1, 2])


def test_a_new_shape_in_place():
    x = xp.arange(6)
    view, pending = x[:], x + 1
    x.shape = 2, -1
    x[1] = 0
    same(view, [0, 1, 2, 0, 0, 0])
    same(pending, np.arange(1, 7))
    with pytest.raises(AttributeError, match="reshape"):
        x.T.shape = 6
    with pytest.raises(ValueError, match="own its data"):
        view.resize(9)
    x.resize(2, 4)
    same(x, [[0, 1, 2, 0], [0, 0, 0, 0]])


def test_a_view_knows_its_base():
    x = xp.zeros((2, 3))
    assert x.base is None and x.T[1:].base is x and x.T.copy().base is None and x[[0]].flags.owndata


def test_a_read_only_array_refuses_every_write():
    x = xp.zeros(4)
    x.flags.writeable = False
    windows = xp.lib.stride_tricks.sliding_window_view(xp.zeros(4), 2)
    scatters = [lambda value: xp.add.at(x, [0], value), lambda value: x[::2].put(0, value)]
    for write in (x.fill, x[1:].fill, x.__iadd__, windows.fill, *scatters):
        with pytest.raises(ValueError, match="read-only"):
            write(1)
    x.setflags(write=True)
    x += 1
    same(x, np.ones(4))


def test_asarray_makes_a_real_array_of_a_sum(quick_device):
    total = xp.ones(3).sum()
    alias = array = xp.asarray(total)
    alias += 1
    assert (float(array), float(total)) == (4, 3)
    assert xp.asarray(array) is array


def test_the_other_byte_order_is_never_taken_in_silence(quick_device):
    x, other = xp.ones(2, np.uint16), np.dtype(np.uint16).newbyteorder()
    with pytest.raises(TypeError, match="byte order"):
        x.view(other)
    with pytest.warns(cl.errors.ClaretWarning, match="byte order"):
        assert x.astype(other).tolist() == [1, 1]


def test_a_numpy_array_is_clipped_by_device_arrays(quick_device):
    assert np.array([0, 5]).clip(xp.asarray([1, 1]), 3).tolist() == [1, 3]
