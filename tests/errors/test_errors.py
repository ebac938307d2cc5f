import pickle
from pathlib import Path

import pytest

from claret import errors
from claret._registry import constants as c

CODED = [getattr(errors, name) for name in errors.__all__ if getattr(getattr(errors, name), "code", None)]


def test_every_code_has_one_class():
    assert len({kind.code for kind in CODED}) == len(CODED)
    assert {*range(-19, 0), *range(-72, -29), -1000, -1001} <= {kind.code for kind in CODED}
    for kind in CODED:
        error = errors._from_code(kind.code, "clFoo")
        assert type(error) is kind
        assert f"clFoo failed with {kind._constant} ({getattr(c, kind._constant)})" in str(error)


def test_running_out_of_memory_is_a_memory_error():
    assert {kind.code for kind in CODED if issubclass(kind, MemoryError)} == {-4, -5, -6}


def test_the_message_has_all_that_is_known_when_it_is_shown():
    error = errors._from_code(c.CL_INVALID_VALUE, "clFoo")
    error.device, error.driver_message, error.advice = "GPU 7", "no", "Try less."
    assert str(error) == "clFoo failed on GPU 7 with CL_INVALID_VALUE (-30).\nThe driver said: no\nTry less."


@pytest.mark.parametrize(("code", "hint"), [(999, "nvidia_uvm"), (-9999, "out of bounds"), (4242, "vendor")])
def test_a_vendors_code_is_kept_and_explained(code, hint):
    error = errors._from_code(code, "clFinish")
    assert (type(error), error.code) == (errors.Error, code)
    assert str(code) in str(error)
    assert hint in str(error)


def test_every_error_pickles():
    samples = [errors._from_code(kind.code, "clFoo", device="d", driver_message="m") for kind in CODED]
    samples += [errors._from_code(999), errors.BuildError("bad", log="log"), errors.ReleasedError("gone")]
    for error in samples:
        error.add_note("a note")
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_a_pickle_of_format_1_opens():
    build, memory = pickle.loads(Path(__file__).with_name("errors-v1.pickle").read_bytes())
    assert (type(build), build.message, build.log) == (errors.BuildError, "it does not build", "line 1")
    assert (type(memory), memory.code, memory.device) == (errors.OutOfResourcesError, -5, "a GPU")
    with pytest.raises(ValueError, match="newer"):
        errors._rebuild(2, errors.Error, {})
