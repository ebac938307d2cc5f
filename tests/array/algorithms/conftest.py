import pytest

pytest.register_assert_rewrite("tests.array.algorithms.checks")
