"""Versions that compare as tuples."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self


class Version(tuple[int, ...]):
    """A version, such as `(3, 0)`. It compares as that tuple, and prints as the driver spelt it."""

    _text: str

    def __new__(cls, numbers: Iterable[int], text: str = "") -> Self:
        version = super().__new__(cls, numbers)
        version._text = text
        return version

    @property
    def major(self) -> int:
        """The first number."""
        return self[0]

    @property
    def minor(self) -> int:
        """The second number."""
        return self[1]

    def __str__(self) -> str:
        return self._text or ".".join(map(str, self))

    def __repr__(self) -> str:
        return f"Version({tuple(self)}, {self._text!r})" if self._text else f"Version({tuple(self)})"
