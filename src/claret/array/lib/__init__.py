"""The parts of `numpy.lib` that work on arrays."""

from claret.array import emath as scimath
from claret.array.lib import stride_tricks

__all__ = ["scimath", "stride_tricks"]
