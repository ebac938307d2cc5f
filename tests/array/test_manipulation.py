import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret.array as xp
from tests.array.comparing import agree, random, same, shapes, strided

_CASES = {
    "broadcast_to": lambda m, x: m.broadcast_to(x[:, :1], (2, 2, 5, 4)),
    "broadcast_arrays": lambda m, x: tuple(m.broadcast_arrays(x[0], x[:, :1])),
    "concat": lambda m, x: m.concat([x, x[:, :0], x[:, ::2] > 0], axis=-2),
    "concat flat": lambda m, x: m.concat([x.T, x[0]], axis=None),
    "stack": lambda m, x: m.stack([x, x * 2.5], axis=-2),
    "unstack": lambda m, x: m.unstack(x, axis=1),
    "expand_dims": lambda m, x: m.expand_dims(x, (-1, 1)),
    "squeeze": lambda m, x: (m.squeeze(x[:1, :, :1], 2), x[:1, :, :1].squeeze()),
    "flip": lambda m, x: (m.flip(x), m.flip(x, axis=(0, -1))),
    "moveaxis": lambda m, x: m.moveaxis(x, (0, 2), (-1, 1)),
    "transposes": lambda m, x: (m.permute_dims(x, (1, -1, 0)), x.mT, x.swapaxes(0, 2), x.transpose(1, 0, 2)),
    "flattening": lambda m, x: (x.T.ravel(), x.flatten(), x.reshape(4, -1), x[:0].reshape(-1, 6)),
    "repeat": lambda m, x: (m.repeat(x, 2), m.repeat(x, 0, axis=1), x.repeat(m.asarray([2, 0, 3]), 1)),
    "roll": lambda m, x: (m.roll(x, 5), m.roll(x, (1, -9), axis=(0, 2)), m.roll(x, 3, axis=(1, 2))),
    "tile": lambda m, x: (m.tile(x, (2, 1)), m.tile(x[0], (2, 0, 3))),
    "triangles": lambda m, x: (m.tril(x), m.triu(x, k=1), m.tril(x, k=-9)),
    "meshgrid": lambda m, x: (*m.meshgrid(x[0, 0], x[0, :, 0]), *m.meshgrid(*x[0], indexing="ij")),
    "view": lambda m, x: (x.view(m.uint8), x[:, ::2].view(m.int32), x.T.view(m.uint16)),
}


@pytest.mark.parametrize("name", _CASES)
def test_agrees_with_numpy(quick_device, name):
    agree(_CASES[name], random((2, 3, 4), np.int16))


@settings(max_examples=200)
@given(st.data())
def test_reshape_is_a_view_whenever_numpys_is(quick_device, data):
    host, x = data.draw(strided(data.draw(shapes(max_side=4)), np.int8))
    shape = []
    for _ in range(data.draw(st.integers(0, 3))):
        left = host.size // math.prod(shape)
        shape.append(data.draw(st.sampled_from([n for n in range(1, max(left, 1) + 1) if left % n == 0])))
    theirs, ours = host.reshape(*shape, -1), x.reshape(*shape, -1)
    host += 1
    x += 1
    same(ours, theirs)


@pytest.mark.parametrize(
    "name", ["concat", "stack", "roll", "tile", "repeat", "take", "flatten", "clip", "astype"]
)
def test_copies_are_copies_even_when_nothing_changes(quick_device, name):
    x = xp.asarray([[1, 2]])
    arguments = {"roll": (x, 0), "tile": (x, 1), "repeat": (x, 1), "clip": (x,), "astype": (x, x.dtype)}
    special = {"flatten": x.flatten, "take": lambda: xp.take(x, 0, axis=0)}
    special.get(name, lambda: getattr(xp, name)(*arguments.get(name, ([x],))))()[...] = 0
    same(x, [[1, 2]])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda x: x.reshape(4, -1),
        lambda x: x.reshape(-1, -1),
        lambda x: x.copy(order="X"),
        lambda x: xp.reshape(x.T, (6,), copy=False),
        lambda x: xp.concat([x, x.T]),
        lambda x: xp.concat([]),
        lambda x: xp.stack([x, x[0]]),
        lambda x: xp.squeeze(x, 0),
        lambda x: xp.permute_dims(x, (0,)),
        lambda x: xp.broadcast_to(x, (3,)),
        lambda x: xp.repeat(x, xp.asarray([1, -1]), axis=0),
        lambda x: x.T.view(xp.uint8),
    ],
)
def test_mistakes(quick_device, mistake):
    with pytest.raises(ValueError, match=r"\w+ \w+"):
        mistake(xp.ones((2, 3)))
