"""The array object: conversions, text, pickles and devices."""

import copy
import ctypes
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.array.comparing import launches, random, same
from tests.support import need, run_python

SAMPLE = Path(__file__).parent / "samples" / "array-v1.pickle"


def test_the_namespace_shows_nothing_else():
    assert {name for name in vars(xp) if not name.startswith("_")} == {n for n in xp.__all__ if n[0] != "_"}
    assert all(getattr(xp, name).__doc__ for name in xp.__all__ if callable(getattr(xp, name)))


def test_claret_does_not_import_it_and_it_opens_no_driver():
    done = run_python("""
        import sys, claret
        assert "claret.array" not in sys.modules
        import claret.array, claret.loader
        assert not claret.loader.is_loaded()
    """)
    assert done.returncode == 0, done.stderr


@pytest.mark.fp64
def test_python_numbers(quick_device):
    x = xp.asarray([[1.5, 2.5], [0.0, 4.0]])
    with launches() as names:
        assert (float(x[0, 1]), int(x[0, 0]), complex(x[1, 1]), bool(x[1, :1])) == (2.5, 1, 4, False)
    assert names == []
    assert (x.item(-1), x.item(0, 1), x.sum().item(), round(x.mean(), 1), [5, 6][xp.asarray(1)]) == (
        4,
        2.5,
        8,
        2,
        6,
    )
    assert (len(x), x.tolist(), [row.tolist() for row in x]) == (2, *[[[1.5, 2.5], [0, 4]]] * 2)
    assert (2.5 in x, 3 in x, x.nbytes, x.T.strides) == (True, False, 32, (8, 16))
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)
    for mistake in (
        lambda: float(x),
        lambda: len(x.sum()),
        lambda: range(x.sum()),
        lambda: hash(x),
        lambda: xp.Array([1]),
        lambda: f"{x:.1f}",
    ):
        with pytest.raises(TypeError):
            mistake()


def test_text_is_numpys(quick_device):
    host = random((50, 6, 70))
    x = xp.asarray(host)
    for key in (np.s_[0, :2, :3], np.s_[:, :, ::-1], np.s_[0, 0, 0], np.s_[:0], np.s_[:, 1]):
        assert str(x[key]) == f"{x[key]}" == str(host[key])
    assert repr(x[0, :2, :3]) == repr(host[0, :2, :3]).replace("array", "Array")
    assert repr(x[:0]) == "Array([], shape=(0, 6, 70), dtype=float32)"
    assert f"{x[0, 0, 0] / 7:8.3f}" == f"{host[0, 0, 0] / 7:8.3f}"


def test_copies_are_independent(quick_device):
    x = xp.asarray(random((3, 4))).T
    copies, host = [copy.copy(x), copy.deepcopy([x])[0], pickle.loads(pickle.dumps(x * 1))], np.asarray(x)
    x += 1
    for each in copies:
        same(each, host)


def test_a_stored_pickle_opens_on_the_current_device(device):
    x = pickle.loads(SAMPLE.read_bytes())
    same(x, np.arange(6, dtype=np.int16).reshape(2, 3))
    assert x.device == device


def test_a_newer_pickle_is_refused(quick_device):
    restore, (_, *state) = xp.ones(1).__reduce__()
    with pytest.raises(ValueError, match="format 2"):
        restore(2, *state)


def test_a_pickle_passes_through_a_machine_with_no_device(quick_device, tmp_path):
    code = f"""
        import pickle, pytest, claret as cl
        x = pickle.load(open({str(SAMPLE)!r}, "rb"))
        assert x.shape == (2, 3)
        with pytest.raises(cl.NoDeviceError):
            x + 1
        pickle.dump(x, open({str(tmp_path / "again")!r}, "wb"))
    """
    done = run_python(code, {"OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": None, "CLARET_DEVICE": None})
    assert done.returncode == 0, done.stderr
    same(pickle.loads((tmp_path / "again").read_bytes()), np.arange(6, dtype=np.int16).reshape(2, 3))


def test_a_dlpack_capsule_is_flagged_as_a_copy_on_the_device_that_is_announced(quick_device):
    x = xp.arange(4)
    capsule = x.__dlpack__(max_version=(1, 0))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    # Of DLManagedTensorVersioned: the flags, and after the data pointer, the device.
    flags, *device = struct.unpack("24xQ8xii", ctypes.string_at(address, 48))
    assert (flags, tuple(device)) == (2, x.__dlpack_device__())


def test_dlpack_to_and_from_the_host(quick_device):
    host = random((3, 4))
    x = xp.from_dlpack(host.T)
    same(x, host.T)
    np.testing.assert_array_equal(np.from_dlpack(x + 1), host.T + 1)
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), host.T)
    assert xp.from_dlpack(x) is x
    for attempt in (lambda: np.from_dlpack(x, copy=False), lambda: xp.from_dlpack(host, copy=False)):
        with pytest.raises(BufferError):
            attempt()
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(x, copy=False)


def test_moving_between_platforms(fast_device):
    others = [device for device in cl.devices() if device.platform != fast_device.platform]
    need(others, "there is only one platform")
    host = random((3, 4))
    x = xp.asarray(host)
    assert x.to_device(fast_device) is x
    for other in others:
        moved = x.T.to_device(other)
        assert moved.device == xp.zeros_like(moved).device == other
        same(moved.to_device(fast_device), host.T)
        for mistake in (moved.T.__add__, moved.T.__iadd__, lambda x, moved=moved: xp.concat([moved.T, x])):
            with pytest.raises(ValueError, match="to_device"):
                mistake(x)


def test_a_context_of_ones_own(fast_device):
    context = cl.Context(fast_device)
    x = xp.asarray([1, 2], context=context)
    with pytest.raises(ValueError, match="two contexts"):
        x + xp.ones(2)
    with context:
        same(x + xp.ones(2, dtype=int, device=x.device), [2, 3])
    pending = x + 1
    context.release()
    with pytest.raises(cl.errors.ReleasedError):
        np.asarray(pending)
