import numpy as np
import pytest

import claret as cl
from claret.array._algorithms.sorts import _sort
from claret.array._codegen import _shapes
from tests.array.algorithms.checks import DTYPES, Output, allocate, check_sort, skip_unless_supported, upload

# Intel's CPU driver runs each work-group on a thread until it ends, so there it is safe to wait too.
MAY_WAIT = ("nvidia", "intel-cpu")


@pytest.mark.sample(8)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_sorts_stably_in_both_directions(each_shape, dtype):
    skip_unless_supported(dtype)
    for descending in (False, True):
        check_sort(dtype, 5, 101, descending=descending)
        check_sort(dtype, 2, 9001, descending=descending)


@pytest.mark.parametrize(
    ("rows", "length"),
    [
        *[(0, 5), (5, 0), (1, 1), (5000, 1), (30_001, 3), (77, 8), (9, 256), (300, 257)],
        *[(3, 2048), (3, 2049), (1, 6144), (2, 6145), (1, 1_000_003)],
    ],
)
def test_awkward_shapes(each_shape, rows, length):
    check_sort(np.float32, rows, length)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
@pytest.mark.parametrize("length", [30, 5000])
def test_either_output_may_be_left_out(each_shape, dtype, length):
    check_sort(dtype, 3, length, values=False)
    check_sort(dtype, 3, length, indices=False)


def test_every_driver_sorts(device):
    check_sort(np.float32, 3, 200)
    check_sort(np.float32, 1, 2100, descending=True)


def test_the_portable_ranking_works_where_there_is_a_vendor_path(device, monkeypatch):
    if not _sort._has_warp_votes(device):
        pytest.skip("the other tests take the portable path on this device")
    monkeypatch.setattr(_sort, "_has_warp_votes", lambda device: False)
    with cl.Context(device):
        check_sort(np.float32, 2, 1_000_003)


@pytest.mark.parametrize(
    ("dtype", "rows", "length"),
    [(np.float32, 1, 300_007), (np.uint8, 3, 20_000), (np.complex64, 2, 7000), (np.int16, 40, 2100)],
)
def test_the_way_to_count_digits_that_the_driver_does_not_take(
    fast_device, context, monkeypatch, dtype, rows, length
):
    if fast_device.platform._driver not in MAY_WAIT:
        pytest.skip("a work-group that waits might never end")
    usual = _sort._may_wait(fast_device)
    monkeypatch.setattr(_sort, "_may_wait", lambda device: not usual)
    monkeypatch.setattr(_shapes, "forced", True)
    check_sort(dtype, rows, length)
    check_sort(dtype, rows, length, descending=True, values=False)


def test_any_byte_but_zero_is_true(each_shape):
    source, indices = upload(np.array([255, 0, 2, 1], np.uint8)), Output(4, np.int64)
    _sort.sort(each_shape.queue, source, None, np.bool_, 1, 4, allocate, indices=indices.buffer)
    assert indices.read().tolist() == [1, 0, 2, 3]
