"""Transforms along one axis, as a series of passes through global memory.

A pass transforms lines that fit in fast memory, so most lengths take one, and none more than a few. A length
with a large prime factor becomes a convolution of a quick length (Bluestein). An even number of real values
is transformed as half as many complex ones. An inverse is the same transform between two conjugations.
"""

from __future__ import annotations

import enum
import itertools
from typing import TYPE_CHECKING, NamedTuple

from claret.array._algorithms.fourier import _factors, _tables
from claret.array._algorithms.fourier._tables import Recipe
from claret.array._codegen._algorithm_kernels import Pass
from claret.array._codegen._building import Variant
from claret.array._codegen._shapes import Target, ceil_div
from claret.programs.types._dtypes import DType, real_part, real_type

if TYPE_CHECKING:
    from claret.runtime.commands._context import Context

LONGEST = 1 << 30
"""Places along an axis are counted in 32 bits."""

_CAPACITY = 4096
"""The most terms that one pass transforms together."""
_CPU_ROW_BYTES = 64
_GPU_SECTOR_BYTES = 32
_GPU_GROUP = 256
_WORK_PER_TERM = 128
_WORTH_A_BUILD = (1 << 17, 2048)
"""From so many terms, or so many lines, a GPU gets a kernel for that length."""


class Kind(enum.Enum):
    COMPLEX = enum.auto()
    FROM_REAL = enum.auto()
    TO_REAL = enum.auto()


class _Form(enum.IntEnum):
    """As in `lines.cl`."""

    PLAIN = 0
    PAIRS = 1
    MIRRORED = 2
    HALVED = 3


class Transform(NamedTuple):
    """Of length `n`, along the middle axis of `(outer, source_length, inner)`, which is cut or padded."""

    kind: Kind
    dtype: DType
    """The complex one."""
    outer: int
    source_length: int
    n: int
    inner: int
    source_is_real: bool
    is_inverse: bool
    """Whether the exponent is positive."""
    scale: float
    context: Context


class _End(NamedTuple):
    """How a pass reads or writes: the form, the length of the axis in memory, and factors for its terms."""

    form: _Form
    length: int
    factors: Recipe | None = None


def passes(target: Target, job: Transform) -> list[Pass]:
    """The kernels of a transform, none of whose sizes is 0."""
    _tables.make_room(job.context)
    kind, n = job.kind, job.n
    is_halved = kind is not Kind.COMPLEX and n % 2 == 0
    points = n // 2 if is_halved else n
    first, last = _End(_Form.PLAIN, job.source_length), _End(_Form.PLAIN, n)
    if kind is Kind.FROM_REAL:
        first, last = (
            first._replace(form=_Form(is_halved)),
            _End(_Form.PLAIN, points if is_halved else n // 2 + 1),
        )
    elif kind is Kind.TO_REAL and is_halved:
        first = first._replace(form=_Form.HALVED)
        last = _End(_Form.PAIRS, n)
    elif kind is Kind.TO_REAL:
        first, last = first._replace(form=_Form.MIRRORED), _End(_Form.MIRRORED, n)

    planner = _Planner(target, job, points)
    untangles = kind is Kind.FROM_REAL and is_halved
    if _factors.small_primes(points) is None:
        padded = _factors.quick_length(2 * points - 1)
        chirp, between = (_tables.chirp, points), _End(_Form.PLAIN, padded)
        filtered = between._replace(factors=(_tables.chirp_filter, points, padded))
        planner.add_transform(padded, first._replace(factors=chirp), filtered)
        planner.add_transform(padded, between, last._replace(factors=chirp))
    elif untangles and len(planner.pass_lengths(points)) == 1:
        planner.add_transform(points, first, _End(_Form.HALVED, points + 1))
        untangles = False
    else:
        planner.add_transform(points, first, last)
    if untangles:
        planner.add_untangling()
    return planner.finish()


class _Planner:
    def __init__(self, target: Target, job: Transform, points: int) -> None:
        self.target, self.job, self.points = target, job, points
        self.passes: list[Pass] = []
        self.gpu_shaped = target.is_gpu
        self.capacity = _CAPACITY
        while self.gpu_shaped and self.capacity * job.dtype.itemsize * 9 // 8 > target.local_memory:
            self.capacity //= 2

    def finish(self) -> list[Pass]:
        """The first pass conjugates what it loads for an inverse, and the last one what it stores. That also scales."""
        job, found = self.job, []
        sign = -1.0 if job.is_inverse else 1.0
        for number, each in enumerate(self.passes, 1):
            signs = sign if number == 1 else 1.0, 1.0, 1.0
            if number == len(self.passes):
                # Either way, real results come out as conjugated pairs.
                signs = signs[0], job.scale, -1.0 if job.kind is Kind.TO_REAL else sign
                each = each._replace(dtype=real_part(job.dtype) if job.kind is Kind.TO_REAL else job.dtype)
            found.append(each._replace(arguments=signs + each.arguments))
        return found

    def pass_lengths(self, n: int) -> tuple[int, ...]:
        if n <= self.capacity and (self.job.inner == 1 or not self.gpu_shaped):
            return (n,)
        # Terms that lie apart are read together with their neighbours, which need room too.
        neighbours = _GPU_SECTOR_BYTES // self.job.dtype.itemsize if self.gpu_shaped else 4
        return _factors.balanced(n, self.capacity // neighbours)

    def add_transform(self, n: int, first: _End, last: _End) -> None:
        lengths, between, done = self.pass_lengths(n), _End(_Form.PLAIN, n), 1
        for number, length in enumerate(lengths, 1):
            self._add_pass(
                n,
                length,
                done,
                first if number == 1 else between,
                last if number == len(lengths) else between,
            )
            done *= length

    def add_untangling(self) -> None:
        job, points = self.job, self.points
        count, per_item = job.outer * (points + 1) * job.inner, 1 if self.gpu_shaped else 4096
        group = min(_GPU_GROUP, self.target.group) if self.gpu_shaped else 1
        variant = self._variant(
            "untangle.cl", _Form.PLAIN, _Form.HALVED, 1, group, 0, STORES_FACTORS=0, STORES_ALL=1
        )
        halves = _tables.table(job.context, (_tables.halves, points), job.dtype)
        arguments = (
            *[halves] * 5,
            count,
            job.inner,
            per_item,
            1,
            1,
            points,
            points,
            points,
            points + 1,
            0,
            0,
        )
        groups = ceil_div(count, group * per_item)
        self.passes.append(Pass(variant, groups, _WORK_PER_TERM * count, arguments, job.dtype, count))

    def _add_pass(self, n: int, length: int, done: int, source: _End, target: _End) -> None:
        job, count = self.job, n // length
        lines = job.outer * count * job.inner
        points = self.points if source.factors or n == self.points else n
        needed = {_Form.PLAIN: points, _Form.PAIRS: 2 * points, _Form.MIRRORED: points // 2 + 1}.get(
            source.form, points + 1
        )
        order, variant = None, None
        if self.gpu_shaped and (lines * length >= _WORTH_A_BUILD[0] or lines >= _WORTH_A_BUILD[1]):
            radices = _factors.balanced(length, _factors.LARGEST_COMPOSITE_RADIX)
            variant, group_lines = self._fixed_length(
                length,
                radices,
                source.form,
                target.form,
                LOADS_ALONG=int(count * job.inner == 1),
                STORES_ALONG=int(done * job.inner == 1),
                TURN_TABLES=(done > 1) + (done > _tables.FINE_TURNS),
                LOADS_FACTORS=int(bool(source.factors)),
                STORES_FACTORS=int(bool(target.factors)),
                STORES_ALL=int(target.length >= n * (2 if target.form is _Form.PAIRS else 1)),
                IS_WHOLE=int(length == points == n),
                IS_FILLED=int(source.length >= needed and source.form is not _Form.MIRRORED),
            )
        if (
            variant is None
            or variant.group > self.target.group
            or variant.local_bytes > self.target.local_memory
        ):
            radices = _factors.plain_radices(length)
            variant, group_lines = self._any_length(source.form, target.form)
            order = (_tables.order, radices)

        tables = (
            (_tables.twiddles, radices),
            (_tables.turns, length, done) if done > 1 else None,
            (_tables.halves, points) if _Form.HALVED in (source.form, target.form) else None,
            source.factors,
            target.factors,
        )
        sizes = (lines, job.inner, length, count, done, points, source.length, min(source.length, needed))
        sizes += (target.length, bool(source.factors), bool(target.factors))  # type: ignore[assignment]
        # A table that the pass does not use is not null, which some drivers cannot take.
        buffers = [
            _tables.table(job.context, each or (_tables.twiddles, radices), job.dtype) for each in tables
        ]
        arguments = (*buffers, *sizes, *([_tables.table(job.context, order, job.dtype)] if order else []))
        groups, size = ceil_div(lines, group_lines), job.outer * target.length * job.inner
        self.passes.append(Pass(variant, groups, _WORK_PER_TERM * lines * length, arguments, job.dtype, size))

    def _any_length(self, loads: _Form, stores: _Form) -> tuple[Variant, int]:
        size = self.job.dtype.itemsize
        lanes, group, local_bytes = (
            (1, min(128, self.target.group), self.capacity * size)
            if self.gpu_shaped
            else (_CPU_ROW_BYTES // size, 1, 0)
        )
        variant = self._variant(
            "any_length.cl",
            loads,
            stores,
            lanes,
            group,
            local_bytes,
            CAPACITY=max(self.capacity, _factors.LARGEST_RADIX),
            TURN_TABLES="((done > 1) + (done > FINE_TURNS))",
            LOADS_FACTORS="loads_factors",
            STORES_FACTORS="stores_factors",
            STORES_ALL=0,
        )
        return variant, lanes

    def _fixed_length(
        self, length: int, radices: tuple[int, ...], loads: _Form, stores: _Form, **known: int
    ) -> tuple[Variant, int]:
        sharers = max(ceil_div(length // radix, max(1, 16 // radix)) for radix in radices)
        sharers = ceil_div(sharers, ceil_div(sharers, _GPU_GROUP))
        lines = max(1, min(_GPU_GROUP // sharers, self.capacity // (length + 1 if length < 16 else length)))
        lines = 1 << (lines.bit_length() - 1)
        spans = itertools.accumulate(radices, int.__mul__)
        stages = zip(radices, radices[1:], spans, itertools.accumulate(radices), strict=False)
        variant = self._variant(
            "fixed_length.cl",
            loads,
            stores,
            1,
            lines * sharers,
            lines * ((length + length // 16) | 1) * self.job.dtype.itemsize,
            LENGTH=length,
            SHARERS=sharers,
            ITEMS=max(ceil_div(length // radix, sharers) * radix for radix in radices),
            FIRST_RADIX=radices[0],
            LAST_RADIX=radices[-1],
            LATER_STAGES=" ".join(f"STAGE{stage}" for stage in stages),
            **known,
        )
        return variant, lines

    def _variant(
        self,
        file: str,
        loads: _Form,
        stores: _Form,
        lanes: int,
        group: int,
        local_bytes: int,
        **defines: int | str,
    ) -> Variant:
        defines |= {
            "REAL": real_type(self.job.dtype),
            "LANES": lanes,
            "LANE_PARTS": 2 * lanes,
            "LOADS": int(loads),
            "STORES": int(stores),
            "SOURCE_IS_REAL": int(self.job.source_is_real and not self.passes),
            "LARGEST_RADIX": _factors.LARGEST_RADIX,
            "FINE_TURNS": _tables.FINE_TURNS,
            "FINE_HALVES": _tables.FINE_HALVES,
        }
        files = tuple(f"fourier/{name}" for name in ("butterflies.cl", "lines.cl", file))
        return Variant(files, tuple(defines.items()), group, local_bytes)
