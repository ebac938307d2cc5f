"""Random numbers from a counter-based generator."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._workspace import Placement
from claret.array._functions._sampling._samples import Samples
from claret.array._functions._sampling._stream import Size
from claret.errors._base import check_pickle_version


class Generator(Samples):
    """Draws arrays of random numbers, on the current device or on `device`. Make one with `default_rng`.

    An element depends only on the seed, on how many draws came before, and on its position in C order. So
    integers and `random` are the same on every device, and a draw fuses with the work that uses it. The
    stream is Philox4x32-10, and is not NumPy's.
    """

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
        *,
        device: Placement = None,
    ) -> Array:
        """Integers from `low`, up to `high` and without it unless `endpoint`. With one bound, from 0."""
        return self._integers(low, high, size, dtype, endpoint, device)

    def spawn(self, n_children: int) -> list[Generator]:
        """Generators that are independent of this one and of each other. It counts as one draw."""
        return list(
            map(Generator, np.random.SeedSequence([self._key, self._next_number()]).spawn(n_children))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_generator, (1, self._key, self._draws)


def default_rng(seed: Any = None) -> Generator:
    """A generator. `seed` is a non-negative integer, a sequence of them, a `SeedSequence`, or None for entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def _restore_generator(version: int, *state: int) -> Generator:
    """Every pickle names this function, so it keeps its name and its module."""
    check_pickle_version("generator", version)
    generator = Generator(0)
    generator._key, generator._draws = state
    return generator
