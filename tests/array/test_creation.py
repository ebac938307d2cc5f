import numpy as np
import pytest

import claret.array as xp
from tests.array.comparing import DTYPES, agree, launches, random, same

_CASES = {
    "arange": lambda m: (m.arange(5), m.arange(9, -3, -4), m.arange(3, 1), m.arange(1, 2, 0.125)),
    "arange dtypes": lambda m: (m.arange(4, dtype=m.float32), m.arange(250, 0, -100, dtype=m.uint8)),
    "arange of large integers": lambda m: m.arange(2**62 + 1, 2**62 + 4),
    "linspace": lambda m: (m.linspace(0.1, 0.7, 7), m.linspace(0, 1, 4, endpoint=False), m.linspace(2, 3, 1)),
    "linspace dtypes": lambda m: (
        m.linspace(0, 1j, 3),
        m.linspace(-2, 3, 4, dtype=m.int32),
        m.linspace(0, 1, 0),
    ),
    "eye": lambda m: (m.eye(3), m.eye(2, 4, k=1, dtype=m.bool), m.eye(0), m.eye(1, 3, k=-1)),
    "full": lambda m: (m.full((2, 2), True), m.full(3, 7), m.full((), 1j), m.full((2, 2), [1.5, 2])),
    "like": lambda m: (
        m.ones_like(m.eye(2), dtype=m.int8),
        m.full_like(m.arange(2), 3.7),
        m.zeros_like(m.eye(2)),
    ),
    "lists": lambda m: (
        m.asarray([[1, 2.5]]),
        m.asarray(3),
        m.asarray([]),
        m.asarray(range(3), dtype=m.uint8),
    ),
    "lists of arrays": lambda m: m.asarray([[m.ones(2), m.arange(2)], [m.zeros(2), [3, 4]]]),
}


@pytest.mark.parametrize("name", _CASES)
def test_agrees_with_numpy(quick_device, name):
    agree(_CASES[name])


@pytest.mark.parametrize("dtype", DTYPES)
def test_constants_of_each_dtype(quick_device, dtype):
    agree(lambda m: (m.zeros((2, 3), dtype=dtype), m.ones(0, dtype=dtype), m.full(2, 3, dtype=dtype)))
    assert xp.empty((2, 0), dtype=dtype).dtype == dtype


def test_they_fuse_with_what_uses_them(quick_device):
    with launches() as names:
        same(xp.arange(4) * xp.ones(4) + xp.eye(4), np.arange(4) * np.ones(4) + np.eye(4))
    assert len(names) == 1


def test_host_data_arrives_by_value_whatever_its_layout(quick_device):
    host = random((4, 6))
    for awkward in (host.T, host[::-2, 1::2], host.astype(">f4"), np.broadcast_to(host[0], (2, 6))):
        same(xp.asarray(awkward), awkward.astype(np.float32))


def test_copy_argument(quick_device):
    x = xp.arange(3)
    assert xp.asarray(x) is xp.asarray(x, copy=False, device=x.device) is x.astype(x.dtype, copy=False) is x
    copy = xp.asarray(x, copy=True)
    x += 1
    same(copy, np.arange(3))
    for data, dtype in ((np.ones(2), None), (x, xp.int8)):
        with pytest.raises(ValueError, match="copy"):
            xp.asarray(data, dtype=dtype, copy=False)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: xp.asarray(np.array(["text"])), TypeError, "arrays hold"),
        (lambda: xp.asarray(["a"]), TypeError, "U1"),
        (lambda: xp.asarray(None), TypeError, "object"),
        (lambda: xp.asarray(np.ma.masked_equal([1, 2], 1)), TypeError, "mask"),
        (lambda: xp.asarray([[1], [2, 3]]), ValueError, "inhomogeneous"),
        (lambda: xp.asarray(2**70), OverflowError, "64-bit"),
        (lambda: xp.zeros((2, -1)), ValueError, "negative"),
        (lambda: xp.zeros((2**40, 2**40)), ValueError, "too large"),
        (lambda: xp.empty(2**50), MemoryError, "iB"),
        (lambda: xp.arange(0, 1, 0), ValueError, "zero"),
        (lambda: xp.arange(0, np.inf), ValueError, "no end"),
        (lambda: xp.arange(300, dtype=xp.uint8), OverflowError, "299"),
        (lambda: xp.datetime64, AttributeError, "hold no dates. Use numpy.datetime64"),
    ],
)
def test_mistakes(quick_device, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_dtype_functions(quick_device):
    x = xp.ones(1, dtype=xp.complex64)
    assert xp.finfo(x)[:2] == (32, float(np.finfo(np.float32).eps))
    assert xp.iinfo(xp.int8).min == -128
    assert xp.result_type(x, xp.float64, 1) == xp.complex128
    assert xp.isdtype(x.dtype, ("bool", "complex floating")) and not xp.can_cast(x, xp.float64)
    info = xp.__array_namespace_info__()
    assert list(info.dtypes(kind="unsigned integer")) == ["uint8", "uint16", "uint32", "uint64"]
    assert info.default_device() == x.device and x.device in info.devices()
