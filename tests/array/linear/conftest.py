import pytest

from claret.array._functions.linear import _host

pytest.register_assert_rewrite("tests.array.linear.matrices")


@pytest.fixture
def kernels(each_shape, monkeypatch):
    """Each kernel shape, where a CPU would otherwise leave the larger matrices to NumPy."""
    monkeypatch.setattr(_host, "host_can_work_in_place", lambda x: False)
    return each_shape
