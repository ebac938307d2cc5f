"""What is known of each driver's faults, keyed by the name that `identify` gives it."""

from __future__ import annotations

# The first pattern that is part of the platform's name wins.
_PATTERNS = (
    ("nvidia", "nvidia"),
    ("portable computing language", "pocl"),
    ("oclgrind", "oclgrind"),
    ("rusticl", "rusticl"),
    ("clover", "clover"),
    ("amd accelerated", "amd"),
    ("apple", "apple"),
    ("intel(r) fpga", ""),
    ("graphics", "intel-gpu"),
    ("intel", "intel-cpu"),
)


def identify(platform_name: str) -> str:
    """The key of a platform's driver, or "" for one that is not known."""
    name = platform_name.lower()
    return next((driver for pattern, driver in _PATTERNS if pattern in name), "")
