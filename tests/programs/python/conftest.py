import pytest

from tests.array.conftest import quick_device, simulator  # noqa: F401

pytest.register_assert_rewrite("tests.programs.python.comparing")
