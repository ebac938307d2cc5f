"""Random arrays: `xp.random.default_rng(seed).normal(size=1000)`."""

from claret._public_paths import publish as _publish
from claret.array._functions._random import Generator, default_rng

__all__ = ["Generator", "default_rng"]
_publish(__name__, globals())
