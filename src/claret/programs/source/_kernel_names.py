"""Kernel definitions that trouble compilers: named like a built-in function, or with no parameters."""

from __future__ import annotations

from collections.abc import Container

from claret.programs.source._outline import outline
from claret.programs.source._text import replace_spans

SUFFIX = "_claret"
_BUILTIN_FUNCTIONS = frozenset(
    """
    abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi
    atomic_add atomic_and atomic_cmpxchg atomic_dec atomic_exchange atomic_inc atomic_init atomic_load
    atomic_max atomic_min atomic_or atomic_store atomic_sub atomic_xchg atomic_xor barrier bit_reverse
    bitselect cbrt ceil clamp clz convert_char convert_double convert_float convert_half convert_int
    convert_long convert_short convert_uchar convert_uint convert_ulong convert_ushort copysign cos cosh
    cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length
    fast_normalize fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite isgreater
    isinf isless isnan isnormal ldexp length lgamma log log10 log1p log2 logb mad mad24 mad_hi mad_sat max
    maxmag min minmag mix modf mul24 mul_hi nan nextafter normalize popcount pow pown powr prefetch radians
    remainder remquo rhadd rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh
    sinpi smoothstep sqrt step sub_sat tan tanh tanpi tgamma trunc upsample
    """.split()  # noqa: SIM905
)


def rename_kernels(text: str, macros: Container[str] = ()) -> str:
    """The source with a suffix on each kernel that has a built-in function's name, unless that is a macro."""
    ends = [
        head.name_end
        for head in outline(text).heads
        if head.is_kernel and head.name in _BUILTIN_FUNCTIONS and head.name not in macros
    ]
    return replace_spans(text, [(end, end, SUFFIX) for end in ends])


def with_a_parameter_each(text: str) -> str:
    spans = [head.empty_parameters for head in outline(text).heads if head.is_kernel]
    return replace_spans(text, [(*span, "int unused") for span in spans if span])


def authors_name(name: str) -> str:
    """A kernel's or parameter's name, without what we or PoCL added to keep it apart from a built-in."""
    plain = name.removesuffix(SUFFIX)
    return plain if plain in _BUILTIN_FUNCTIONS else name.removeprefix("_cl_")
