"""What is measured, and how fast it is meant to be."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

DEVICE_COPY = "device copy"


class Target(NamedTuple):
    peer: str
    kind: Literal["time", "speed"] = "time"
    bound: float = 1


class Work(NamedTuple):
    key: str
    title: str
    compute: Callable[..., Any] | None
    """Of an array namespace and the operands. None for the transfers."""
    operands: str
    """A letter each: a float32 `v`ector, `s`mall vector or square `m`atrix, a `f`actor, or uint32 `k`eys."""
    on_gpu: tuple[Target, ...]
    on_cpu: tuple[Target, ...] = (Target("NumPy"),)


def chain(xp: Any, a: Any, b: Any) -> Any:
    return xp.sqrt(a * a + b * b) * 0.5 + xp.exp(-a)


def add(xp: Any, a: Any, b: Any) -> Any:
    return a + b


_CUPY = (Target("CuPy"),)
_PYOPENCL = (Target("PyOpenCL"),)

WORKS = (
    Work(
        "small",
        "a + b on 256 elements, enqueued",
        add,
        "ss",
        (Target("PyOpenCL", "time", 0.7), Target("CuPy")),
        (Target("PyOpenCL", "time", 0.6),),
    ),
    Work("add", "a + b", add, "vv", (Target(DEVICE_COPY, "speed", 0.9),)),
    Work(
        "chain",
        "eight-operation chain",
        chain,
        "vv",
        (Target("PyOpenCL", "speed", 6), Target("CuPy", "speed", 8)),
        (Target("NumPy", "speed", 6),),
    ),
    Work("transpose", "m + m.T", lambda xp, m: m + m.T, "m", _CUPY),
    Work("columns", "sum over axis 0", lambda xp, m: xp.sum(m, axis=0), "m", _CUPY),
    Work("rows", "sum over axis 1", lambda xp, m: xp.sum(m, axis=1), "m", _CUPY),
    Work("sum", "sum", lambda xp, a: xp.sum(a), "v", _CUPY),
    Work("argmax", "argmax", lambda xp, a: xp.argmax(a), "v", _CUPY),
    Work(
        "scan",
        "cumulative sum",
        lambda xp, a: (getattr(xp, "cumsum", None) or xp.cumulative_sum)(a),
        "v",
        _CUPY,
    ),
    Work(
        "sort",
        "sort of uint32",
        lambda xp, keys: xp.sort(keys),
        "k",
        (Target("PyOpenCL", "speed", 5), Target("CuPy", "time", 2.5)),
        (Target("PyOpenCL", "speed", 5),),
    ),
    Work("matmul", "matmul", lambda xp, a, b: a @ b, "ff", (Target("CLBlast"),), (Target("CLBlast"),)),
    Work("upload", "upload", None, "v", (Target("PyOpenCL", "speed", 2.5),), _PYOPENCL),
    Work("download", "download", None, "v", (Target("PyOpenCL", "speed", 1.5),), _PYOPENCL),
)


class Sizes(NamedTuple):
    elements: int
    factor_side: int

    def shape(self, operand: str) -> tuple[int, ...]:
        side = {"m": math.isqrt(self.elements), "f": self.factor_side}.get(operand)
        return (side, side) if side else (256 if operand == "s" else self.elements,)

    def times(self, factor: float) -> Sizes:
        """With `factor` times as many elements in each operand."""
        return Sizes(round(self.elements * factor), round(self.factor_side * math.sqrt(factor)))


GPU_SIZES = Sizes(2**26, 4096)
CPU_SIZES = Sizes(2**24, 1024)


def random_operands(work: Work, sizes: Sizes) -> list[np.ndarray]:
    """Floats are centred on 0, so that even a float32 sum in sequence stays close to the truth."""
    rng = np.random.default_rng(0)
    return [
        rng.integers(0, 2**32, sizes.shape(operand), np.uint32)
        if operand == "k"
        else rng.random(sizes.shape(operand), np.float32) - np.float32(0.5)
        for operand in work.operands
    ]
