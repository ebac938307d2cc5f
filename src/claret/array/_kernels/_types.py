"""Dtypes in OpenCL C: their names, conversions and literals."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from claret.array._algorithms._building import c_name
from claret.array._kernels._formula import DType

RANKED = np.dtype([("claret_rank", np.uint64), ("claret_index", np.int64)])
"""An element's place in the order of its dtype, and where it was found."""


def c_type(dtype: DType) -> str:
    """The type of one element. A record is a block of words, which kernels only move."""
    if dtype.kind != "V":
        return c_name(dtype)
    if dtype == RANKED:
        return "ulong2"
    word = math.gcd(dtype.itemsize, 8)
    return f"record_{dtype.itemsize // word}_{c_name(np.dtype(f'u{word}'))}"


def real_type(dtype: DType) -> str:
    """The type of an element, or of either part of a complex one."""
    return c_type(dtype).removesuffix("2")


def convert(value: str, source: DType, target: DType) -> str:
    """An expression for the variable `value` as another dtype, by NumPy's rules."""
    if source == target:
        return value
    if target.kind == "b":
        return f"({value}.x != 0 || {value}.y != 0)" if source.kind == "c" else f"({value} != 0)"
    name = c_type(target)
    if target.kind == "c":
        return (
            f"convert_{name}({value})" if source.kind == "c" else f"({name})(({real_type(target)}){value}, 0)"
        )
    if source.kind == "c":
        value += ".x"
    if source.kind in "fc" and target.kind in "iu":
        # C leaves a float outside the target's range undefined. NumPy wraps those that fit a signed word.
        if name == "ulong":
            return f"({value} < 0 ? (ulong)(long){value} : (ulong){value})"
        return f"({name})({'long' if name in ('uint', 'long') else 'int'}){value}"
    return f"({name}){value}"


def literal(value: Any, dtype: DType) -> str:
    """An expression with exactly the bits of `value`, infinities and the lowest integers included."""
    scalar = dtype.type(value)
    if dtype.kind == "c":
        part = scalar.real.dtype
        return f"({c_type(dtype)})({literal(scalar.real, part)}, {literal(scalar.imag, part)})"
    word = np.dtype(f"u{dtype.itemsize}")
    return f"as_{c_type(dtype)}(({c_name(word)}){int(scalar.view(word)):#x}u)"
