"""Functions of `math` that OpenCL C lacks, and built-ins over a row. They are compiled like a user's own."""

import math
from typing import Any


def gcd(a: int, b: int) -> int:
    x, y = abs(int(a)), abs(int(b))
    while y:
        x, y = y, x % y
    return x


def lcm(a: int, b: int) -> int:
    return abs(int(a) // gcd(a, b) * int(b)) if a and b else 0


def isqrt(n: int) -> int:
    rest, root, bit = int(n), 0, 1 << 62
    while bit:
        if rest >= root + bit:
            rest -= root + bit
            root += 2 * bit
        root >>= 1
        bit >>= 2
    return root


def factorial(n: int) -> int:
    return perm(n, n)


def perm(n: int, k: int) -> int:
    product = 1
    for factor in range(n, int(n) - int(k), -1):
        product *= factor
    return product


def comb(n: int, k: int) -> int:
    count = int(k <= n)
    for taken in range(min(int(k), int(n) - int(k))):
        # Dividing first keeps every product within the result's size.
        shared = gcd(count, taken + 1)
        count = count // shared * ((int(n) - taken) // ((taken + 1) // shared))
    return count


def modular_power(base: int, exp: int, mod: int) -> int:
    size, rest = abs(mod), exp
    power, square = 1 % size, base % size
    while rest > 0:
        if rest & 1:
            power = modular_product(power, square, size)
        square, rest = modular_product(square, square, size), rest >> 1
    return power % mod


def modular_product(a: int, b: int, size: int) -> int:
    if size <= 1 << 31:
        return a * b % size
    product = 0
    while b:  # By doubling, so that nothing passes 64 bits.
        if b & 1:
            product = (product - size + a) % size
        a, b = (a - size + a) % size, b >> 1
    return product


def isclose(a: float, b: float, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    tolerance = max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return bool(a == b or (math.isfinite(tolerance) and abs(float(a) - float(b)) <= tolerance))


def modf(x: float) -> tuple[float, float]:
    rest = math.copysign(0.0, x) if math.isinf(x) else math.fmod(x, 1.0)
    return rest, math.copysign(float(x) - rest, x)


def dist(p: Any, q: Any) -> float:
    length = 0.0
    for axis in range(len(p)):
        length = math.hypot(length, p[axis] - q[axis])
    return length


def fsum(values: Any) -> float:
    total = lost = 0.0
    for value in values:
        term = float(value)
        new = total + term
        lost += (total - new) + term if abs(total) >= abs(term) else (term - new) + total
        total = new
    return total + lost if math.isfinite(total) else total


def ulp(x: float) -> float:
    size = math.fabs(x)
    return size if math.isinf(size) else math.nextafter(size, math.inf) - size


def sum_of(row: Any) -> Any:
    total = 0
    for value in row:
        total += value
    return total


def min_of(row: Any) -> Any:
    least = row[0]
    for value in row:
        least = min(least, value)
    return least


def max_of(row: Any) -> Any:
    greatest = row[0]
    for value in row:
        greatest = max(greatest, value)
    return greatest


def any_of(row: Any) -> bool:
    for value in row:  # noqa: SIM110
        if value:
            return True
    return False


def all_of(row: Any) -> bool:
    for value in row:  # noqa: SIM110
        if not value:
            return False
    return True


def call(function: Any, arguments: Any) -> Any:
    """For `xp.vectorize` of a function that has no source, such as `math.erf`."""
    return function(*arguments)
