"""How a length is cut into passes through global memory, and those into stages."""

from __future__ import annotations

import math

LARGEST_RADIX = 31
LARGEST_COMPOSITE_RADIX = 16


def small_primes(length: int) -> list[int] | None:
    """Its prime factors, largest first, unless one is above the largest radix."""
    found = []
    for prime in range(2, LARGEST_RADIX + 1):
        while length % prime == 0:
            found.append(prime)
            length //= prime
    return found[::-1] if length == 1 else None


def balanced(length: int, limit: int) -> tuple[int, ...]:
    """Few factors of about one size, largest first. Only a prime among them is above `limit`."""
    primes = small_primes(length) or [1]
    alone, rest = [p for p in primes if p > limit], [p for p in primes if p <= limit]
    for count in range(1, len(rest) + 1):
        factors = [1] * count
        for prime in rest:
            factors[factors.index(min(factors))] *= prime
        if max(factors) <= limit:
            return tuple(sorted(alone + factors, reverse=True))
    return tuple(alone)


def plain_radices(length: int) -> tuple[int, ...]:
    """Eights, fours and primes."""
    primes = small_primes(length) or []
    eights, left = divmod(primes.count(2), 3)
    powers = [8] * (eights - 1) + [4, 4] if eights and left == 1 else [8] * eights + [1 << left] * bool(left)
    return (*(prime for prime in primes if prime != 2), *powers)


def quick_length(least: int) -> int:
    """A length with small factors, from so few that they need few builds: at most a fifth above `least`."""
    return min(odd << max(0, math.ceil(least / odd) - 1).bit_length() for odd in (1, 3, 5, 7, 9, 15))
