"""Conversions and literals in OpenCL C, by NumPy's rules."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.programs.types._dtypes import (
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    SINGLE,
    DType,
    c_type,
    real_type,
)


def convert(value: str, source: DType, target: DType) -> str:
    """An expression for the variable `value` as another dtype, by NumPy's rules."""
    if source == target:
        return value
    if source == FLOAT16:
        return convert(f"from_half_ushort({value})", FLOAT32, target)
    if target == FLOAT16:
        # Rounding a double to a float first could round twice.
        wide = FLOAT64 if source in SINGLE else FLOAT32
        return f"to_half_{c_type(wide)}({convert(value, source, wide)})"
    if target.kind == "b":
        return f"({value}.x != 0 || {value}.y != 0)" if source.kind == "c" else f"({value} != 0)"
    if (source, target) == (INT32, INT64):
        return f"widen_long({value})"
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
    return f"as_{c_type(dtype)}(({c_type(word)}){int(scalar.view(word)):#x}u)"
