import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import claret as cl
import claret.array as xp
from claret.array._semantics import _gathering
from tests.array.comparing import DTYPES, agree, launches, random, same, shapes, strided


@st.composite
def keys(draw, shape):
    """Any mix of slices, integers, new axes, masks and integer arrays."""
    rng, items, axis = np.random.default_rng(draw(st.integers(0, 99))), [], 0
    while axis < len(shape) and draw(st.integers(0, 5)):
        length, kind = (
            shape[axis],
            draw(st.sampled_from(["slice", "int", "array", "array", "mask", "new", "..."])),
        )
        if kind == "new":
            items.append(draw(st.sampled_from([None, None, True])))
        elif kind == "..." and not any(item is ... for item in items):
            items.append(...)
            axis += draw(st.integers(0, len(shape) - axis))
        elif kind == "mask":
            count = draw(st.integers(1, len(shape) - axis))
            items.append(rng.random(shape[axis : axis + count]) < 0.5)
            axis += count
        else:
            lengths = draw(st.sampled_from([(), (1,), (4,), (2, 1), (2, 4), (0,)]))
            indices = rng.integers(-length, length or 1, lengths if kind == "array" else ())
            items.append(
                {"array": np.asarray(indices), "int": int(np.sum(indices))}.get(kind, draw(st.slices(length)))
            )
            axis += 1
    return tuple(items)


def on_device(key):
    return tuple(xp.asarray(item) if isinstance(item, np.ndarray) else item for item in key)


@given(st.data())
def test_basic_keys_give_views(quick_device, data):
    host, x = data.draw(strided(data.draw(shapes()), data.draw(st.sampled_from(DTYPES))))
    key = data.draw(basic_indices(host.shape, allow_newaxis=True))
    ours, theirs = x[key], host[key]
    x[...], host[...] = 1, 1
    same(ours, theirs)


@settings(max_examples=250)
@given(st.data())
def test_any_key_reads_and_writes_as_in_numpy(quick_device, data):
    host, x = data.draw(strided(data.draw(shapes(min_side=1)), np.int16))
    key = data.draw(keys(host.shape))
    our_key = on_device(key) if data.draw(st.booleans()) else key
    try:
        expected = host[key]
    except IndexError:
        with pytest.raises(IndexError):
            x[our_key]
        return
    if expected.size:
        same(x[our_key], expected)
        value = random(expected.shape[data.draw(st.integers(0, expected.ndim)) :], np.int16, 5)
        x[our_key], host[key] = xp.asarray(value), value
        same(x, host)


def test_a_mask_is_a_mask(device):
    host = random((40, 15))
    agree(lambda m, x: x[x > 0], host)
    assert int(xp.ones(600, dtype=xp.bool).sum()) == 600


def test_empty_selections(quick_device):
    def run(m, x):
        x[x > 99] = m.zeros(0)
        x[[]] = 1
        return x, x[x > 99], x[[]], x[:0][:, [1]], x[False], x[:0][x[:0] > 0]

    agree(run, random((3, 4)))


@pytest.mark.parametrize("size", [50, 3 << 20])
def test_the_last_of_repeated_indices_wins(fast_device, size):
    def run(m, x, indices):
        x[indices] = m.arange(len(indices))
        return x

    agree(run, np.zeros(size, np.int16), np.random.default_rng(0).integers(-9, 9, 5000))


def test_assigning_a_number_by_mask_is_one_launch(quick_device):
    host = random((4, 5))
    x = xp.asarray(host)
    with launches() as names:
        x[x < 0] = 0
    assert len(names) == 1
    same(x, np.maximum(host, 0))


def test_an_element_is_a_value_and_not_a_view(quick_device):
    def swap(m, x):
        x[0], x[2] = x[2], x[0]
        x[1] += 5
        x[[0, 0]] += 1
        x[-1] = 2.9
        return x

    agree(swap, np.arange(4))


@pytest.mark.parametrize("index", [3, -4, [0, 3], np.array([[-4]]), np.array([2**64 - 1], np.uint64), 2**70])
def test_an_index_out_of_range(quick_device, index):
    x = xp.arange(3)
    for key in [index] if isinstance(index, int) else [index, xp.asarray(index)]:
        with pytest.raises(IndexError, match=r"index -?\d+ is out of bounds for axis 0 with size 3"):
            x[key]
        with pytest.raises(IndexError, match="out of bounds"):
            x[key] = 9
    same(x, np.arange(3))


@pytest.mark.parametrize(
    "key", [0.5, [0.5], (0, 0, 0), (..., ...), [True, False], "name", ([0, 1], [0, 1, 2]), {}]
)
def test_other_bad_keys(quick_device, key):
    with pytest.raises(IndexError):
        xp.ones((3, 3))[key]


def test_bad_values(quick_device):
    x = xp.zeros(3, dtype=xp.uint8)
    with pytest.raises(ValueError, match="broadcast"):
        x[[0, 1]] = [1, 2, 3]
    with pytest.raises(OverflowError):
        x[0] = 256
    with pytest.raises(IndexError, match="float"):
        x[xp.zeros(1)]
    same(x, np.zeros(3, np.uint8))


def store(key):
    return lambda m, x, value: x.__setitem__(key, value)


@pytest.mark.parametrize(
    "use",
    [
        store(0),
        store(slice(None)),
        store(np.array(1)),
        store([0, 1]),
        store(np.array([True, False, True])),
        lambda m, x, value: x.fill(value),
        lambda m, x, value: x.flat.__setitem__(slice(None), value),
        lambda m, x, value: m.copyto(x, value, "unsafe"),
        lambda m, x, value: m.fill_diagonal(x[None], value),
        lambda m, x, value: m.pad(x, 1, constant_values=value),
        lambda m, x, value: m.pad(x, 1, constant_values=(value, value)),
        lambda m, x, value: x.max(initial=value),
    ],
)
def test_numpy_scalars_that_do_not_fit_raise_where_numpy_does(quick_device, use):
    def outcome(m, dtype, value):
        x = m.ones(3, dtype)
        try:
            result = use(m, x, value)
        except (OverflowError, ValueError) as error:
            return type(error), x.tolist()
        return None if result is None else result.tolist(), x.tolist()

    for dtype in ("i1", "u1", "i8"):
        for value in (np.int64(300), np.int16(-1), np.uint64(2**64 - 1), np.float32(3.5)):
            assert outcome(xp, dtype, value) == outcome(np, dtype, value), (dtype, value)


def test_nan_is_not_stored_as_an_integer(quick_device):
    x = xp.ones(3, "i4")
    with pytest.raises(ValueError, match="NaN"):
        x[0] = np.float64("nan")
    with pytest.raises(ValueError, match="NaN"):
        xp.pad(x, 1, constant_values=np.nan)
    put = cl.record(lambda x, value: x.__setitem__(1, value))
    for value in (2.5, 7.5, -4.5):
        put(x, np.float64(value))
        assert x.tolist() == [1, int(value), 1]
    with pytest.raises(ValueError, match="NaN"):
        put(x, np.float64("nan"))


def test_take_and_take_along_axis(quick_device):
    def run(m, x, indices):
        along = m.take_along_axis(x.T, indices, axis=1)
        return m.take(x, indices[0], axis=1), x.take(indices), m.take(x, 1, axis=0), along

    agree(run, random((3, 4)), np.int32([[2, -1, 0, 0, 1]]))
    with pytest.raises(IndexError, match="index 3"):
        xp.take_along_axis(xp.ones((2, 3)), xp.asarray([[3]]))


def test_an_index_that_was_computed_gives_a_view_as_a_scalar_does(quick_device):
    def pivot(m, x):
        row = x[x[:, 0].argmax()]
        row *= 2
        x[x[:, 1].argmin()][2] = 70
        return x, x[m.argmax(x[0]) % 3, :, None], m.take(x, x[0].argmax(), axis=1)

    agree(pivot, random((3, 4)))
    with pytest.raises(IndexError, match="index 3 is out of bounds"):
        xp.ones(3)[xp.asarray(3)]


@pytest.mark.parametrize(
    "change",
    [
        "pass",
        "mask[0] = ~mask[0]",
        "mask[...] = mask[::-1]",
        "mask &= x > 3",
        "mask[1:].fill(False)",
        "flip(mask)",
    ],
)
def test_a_mask_that_is_used_again_is_counted_again_only_if_it_changed(quick_device, change):
    def flip(mask):
        if isinstance(mask, np.ndarray):
            mask[0] = not mask[0]
        else:
            cl.Program("kernel void flip(global uchar *m) { m[0] = !m[0]; }").flip.over(1)(mask)

    def run(m, x):
        mask = x > 0
        first = x[mask]
        exec(change, {"mask": mask, "x": x, "flip": flip})
        x[mask] = x[mask] * 2
        return first, x

    with cl.profile() as profile:
        agree(run, random((20,)))
    counts = [record for record in profile.records if record.name == "read" and record.nbytes == 4]
    assert len(counts) == (1 if change == "pass" else 2)
    assert not _gathering._last_mask
