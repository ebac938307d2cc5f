"""A reducer as functions of OpenCL C."""

from __future__ import annotations

import functools
import hashlib
from string import Template
from typing import NamedTuple

from claret.array._planning._steps import Reducer
from claret.programs.scalars._helpers import read
from claret.programs.types._dtypes import DType, c_type


class Accumulator(NamedTuple):
    """The names of a reducer's type and functions, which `accumulate.cl` defines."""

    type: str
    combine: str
    identity: str
    accumulate: str
    definitions: str


@functools.lru_cache(maxsize=1024)
def accumulator(reducer: Reducer, dtype: DType) -> Accumulator:
    tag = hashlib.sha256(f"{reducer}{dtype.str}".encode()).hexdigest()[:12]
    names = {name: f"claret_{name}_{tag}" for name in ("combine", "identity", "accumulate")}
    definitions = Template(read("accumulate.cl", __file__)).substitute(
        names,
        type=c_type(dtype),
        operator=reducer.operator,
        neutral=reducer.identity,
        compensated=int(reducer.compensated),
    )
    return Accumulator(c_type(dtype), definitions=definitions, **names)
