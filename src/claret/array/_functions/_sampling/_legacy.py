"""NumPy's older interface, whose one shared instance is behind `random.seed`, `random.rand` and the like."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._functions._sampling._samples import Samples
from claret.array._functions._sampling._stream import Size
from claret.errors._base import check_pickle_version

_STREAM = "Philox4x32-10"


class RandomState(Samples):
    """A `Generator` under the older names. A seed gives the numbers that it gives there, not NumPy's."""

    def seed(self, seed: Any = None) -> None:
        """Start afresh."""
        self._restart(seed)

    def get_state(self, legacy: bool = True) -> tuple[str, int, int]:
        """What `set_state` needs to return to this point."""
        return _STREAM, self._key, self._draws

    def set_state(self, state: Any) -> None:
        """Return to a point that `get_state` gave."""
        if not isinstance(state, tuple | list) or len(state) != 3 or state[0] != _STREAM:
            raise ValueError("the state has to come from get_state of claret.array.random")
        self._key, self._draws = state[1:]

    def rand(self, *args: int) -> Array:
        """`random`, with a length for each argument."""
        return self.random(args)

    def randn(self, *args: int) -> Array:
        """`standard_normal`, with a length for each argument."""
        return self.standard_normal(args)

    def randint(self, low: Any, high: Any = None, size: Size = None, dtype: DTypeLike = int) -> Array:
        """Integers from `low`, up to but without `high`. With one bound, from 0."""
        bounds = (int(each) if isinstance(each, float) else each for each in (low, high))
        return self._integers(next(bounds), next(bounds), size, dtype, False, None)

    def random_integers(self, low: Any, high: Any = None, size: Size = None) -> Array:
        """Integers from `low` to `high`. With one bound, from 1."""
        return self._integers(
            1 if high is None else low, low if high is None else high, size, int, True, None
        )

    def random_sample(self, size: Size = None) -> Array:
        """`random`."""
        return self.random(size)

    def __getstate__(self) -> tuple[Any, ...]:
        return 1, self.get_state()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        check_pickle_version("generator", state[0])
        Samples.__init__(self)
        self.set_state(state[1])
