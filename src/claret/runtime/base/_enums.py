"""The bases of the generated flags and enums."""

from __future__ import annotations

from enum import IntEnum, IntFlag


class Flags(IntFlag):
    """A bit field that prints as its names, and keeps bits that have none."""

    def __str__(self) -> str:
        return self.name or str(self.value)

    def __format__(self, specification: str) -> str:
        return _format(self, specification)


class Choice(IntEnum):
    """An enumeration that prints as its name."""

    def __str__(self) -> str:
        return self.name

    def __format__(self, specification: str) -> str:
        return _format(self, specification)


def _format(member: Flags | Choice, specification: str) -> str:
    numeric = specification.endswith(tuple("bdoxX"))
    return format(member.value if numeric else str(member), specification)
