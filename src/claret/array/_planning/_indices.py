"""Index arithmetic: sums of multiples of a kernel's loop variables, and of a few things made from them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Loop(NamedTuple):
    """A loop variable, with the lowest and highest value that it takes."""

    number: int
    low: int
    high: int


class Choice(NamedTuple):
    """`below` where `test` is negative, and `otherwise` elsewhere."""

    test: Index
    below: Index
    otherwise: Index
    low: int
    high: int


class Digit(NamedTuple):
    """`whole / divisor % modulus`. With a modulus of 0, there is no remainder to take."""

    whole: Index
    divisor: int
    modulus: int
    low: int
    high: int


class Given(NamedTuple):
    """An index that comes from data."""

    name: object
    low: int
    high: int


Term = Loop | Choice | Digit | Given


class Index:
    """A constant, plus a multiple of each of some terms."""

    __slots__ = ("_hash", "constant", "high", "low", "terms")

    def __init__(self, terms: dict[Term, int], constant: int = 0) -> None:
        self.terms, self.constant = terms, constant
        low = high = constant
        for term, factor in terms.items():
            low += factor * (term.low if factor > 0 else term.high)
            high += factor * (term.high if factor > 0 else term.low)
        self.low, self.high = low, high
        self._hash = hash((frozenset(terms.items()), constant))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Index) and self.constant == other.constant and self.terms == other.terms

    def __repr__(self) -> str:
        return f"Index({self.terms}, {self.constant})"

    def __add__(self, constant: int) -> Index:
        return Index(self.terms, self.constant + constant) if constant else self

    def __rsub__(self, constant: int) -> Index:
        return Index({term: -factor for term, factor in self.terms.items()}, constant - self.constant)

    def slope(self, loop: int) -> int:
        """By how much it most often grows with one step of a loop."""
        total = 0
        for term, factor in self.terms.items():
            if isinstance(term, Loop):
                total += factor * (term.number == loop)
            elif isinstance(term, Choice):
                total += factor * (term.otherwise.slope(loop) or term.below.slope(loop))
            elif isinstance(term, Digit):
                total += factor * (term.whole.slope(loop) // term.divisor)
        return total


ZERO = Index({})
Indices = tuple[Index, ...]


def of(term: Term) -> Index:
    return Index({term: 1})


def loop(number: int, length: int) -> Index:
    return of(Loop(number, 0, length - 1)) if length != 1 else ZERO


def linear(parts: Iterable[tuple[Index, int]], constant: int = 0) -> Index:
    """The sum of each index times its factor."""
    terms: dict[Term, int] = {}
    for index, scale in parts:
        if scale:
            constant += index.constant * scale
            for term, factor in index.terms.items():
                terms[term] = terms.get(term, 0) + factor * scale
    digits = [term for term in terms if isinstance(term, Digit)]
    # Neighbouring digits of one number make a longer one, so flattening what was unflattened costs nothing.
    for lower in digits:
        for upper in digits:
            is_next = lower.modulus and (upper.whole, upper.divisor) == (
                lower.whole,
                lower.divisor * lower.modulus,
            )
            if is_next and terms[upper] == terms[lower] * lower.modulus:
                factor = terms.pop(lower)
                del terms[upper]
                both = digit(lower.whole, lower.divisor, lower.modulus * upper.modulus)
                return linear([(Index(terms), 1), (both, factor)], constant)
    return Index({term: factor for term, factor in terms.items() if factor}, constant)


def choose(test: Index, below: Index, otherwise: Index, length: int) -> Index:
    """For a result that is known to lie within `length`."""
    if test.high < 0:
        return below
    if test.low >= 0:
        return otherwise
    low, high = min(below.low, otherwise.low), max(below.high, otherwise.high)
    return of(Choice(test, below, otherwise, max(low, 0), min(high, length - 1)))


def digit(whole: Index, divisor: int, modulus: int) -> Index:
    """Of an index that is not negative where it is used."""
    if divisor > 1:
        quotient = {term: factor // divisor for term, factor in whole.terms.items() if not factor % divisor}
        rest = Index(
            {term: factor for term, factor in whole.terms.items() if factor % divisor}, whole.constant
        )
        if rest.low // divisor == rest.high // divisor:
            return digit(Index(quotient, rest.low // divisor), 1, modulus)
    elif not modulus:
        return whole
    else:
        rest = Index(
            {term: factor for term, factor in whole.terms.items() if factor % modulus}, whole.constant
        )
        if rest.low // modulus == rest.high // modulus:
            return rest + -(rest.low // modulus * modulus)
    return of(Digit(whole, divisor, modulus, 0, modulus - 1 if modulus else max(whole.high, 0) // divisor))
