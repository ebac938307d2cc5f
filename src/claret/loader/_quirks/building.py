"""Drivers' faults and habits when they build a program."""

from __future__ import annotations

from typing import NamedTuple

WIDENS_BY_HALVES = "-DCLARET_WIDENED_INTS_COMPARE_WRONGLY"


class BuildQuirks(NamedTuple):
    """What to do differently for one driver's compiler."""

    prefix: str = ""
    """Source to compile ahead of the user's."""
    part_prefix: str = ""
    """The same, for a part that is to be linked. UNIQUE is replaced by a word that no other part gets."""
    argument_info_at_link: bool = False
    """Whether the linker takes `-cl-kernel-arg-info`. Some need it there, others refuse it."""
    quotes_in_options: bool = True
    """Whether a quoted folder with a space survives in `-I`."""
    variables: tuple[str, ...] = ()
    """Environment variables that change what the compiler produces."""
    own_cache_switch: str = ""
    """Set for a driver that has a sound cache of its own, and that gives a binary only after compiling
    every kernel a second time, which can take a minute. It is the variable that turns that cache off."""
    binaries_start_with: tuple[bytes, ...] = (b"",)
    """For a driver that aborts the process when it is handed a binary of another kind."""
    generated_options: tuple[str, ...] = ()
    """For the kernels that Claret writes itself."""
    unvectorised_functions: tuple[tuple[str, str], ...] = ()
    """Built-in functions whose calls keep a loop from being vectorised, each with a name that Clang has for it."""
    ignores_prefetch: bool = False
    """Whether `prefetch` does nothing on a CPU, where Clang's own built-in does."""
    silence_is_lasting: bool = False
    """Whether `-w` also turns off the warnings of every later build in the process."""
    parameterless_kernel_error: str = ""
    """What the log says where `-cl-kernel-arg-info` breaks on a kernel that has no parameters."""


_QUIRKS = {
    "amd": BuildQuirks(variables=("AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND")),
    "intel-cpu": BuildQuirks(
        variables=("CL_CONFIG_CPU_TARGET_ARCH", "CL_CONFIG_CPU_VECTORIZER_MODE", "CL_CONFIG_USE_VECTORIZER"),
        generated_options=("-DCLARET_LONG_CASTS_ARE_CALLS",),
        unvectorised_functions=(("sqrt", "sqrt"), ("fabs", "abs"), ("floor", "floor"), ("ceil", "ceil")),
        ignores_prefetch=True,
    ),
    "nvidia": BuildQuirks(silence_is_lasting=True, parameterless_kernel_error="Parsing error near '}'"),
    "oclgrind": BuildQuirks(
        variables=("OCLGRIND_BUILD_OPTIONS",),
        # Its optimiser turns the sum of a range into 65-bit integers, which it cannot run. Inlining a function
        # that returns a struct leaves an intrinsic that it does not know.
        generated_options=("-cl-opt-disable", "-Dalways_inline="),
    ),
    "pocl": BuildQuirks(
        # It warns about its own calling convention wherever a wide vector goes to a built-in function.
        prefix='#if __has_warning("-Wpsabi")\n#pragma clang diagnostic ignored "-Wpsabi"\n#endif\n',
        argument_info_at_link=True,
        quotes_in_options=False,
        # One large angle in a vector of floats makes the sine, cosine and tangent of the small ones wrong.
        generated_options=("-DCLARET_LARGE_ANGLES_SPOIL_VECTORS",),
        ignores_prefetch=True,
        own_cache_switch="POCL_KERNEL_CACHE",
        variables=("POCL_EXTRA_BUILD_FLAGS", "POCL_LLVM_CPU_NAME", "POCL_KERNELLIB_NAME"),
    ),
    "rusticl": BuildQuirks(
        # Signed arithmetic raises a module's SPIR-V version, and modules of two versions do not link.
        part_prefix="int claret_UNIQUE(int a) { return a * 3; }\n",
        # In Mesa 22, `(long)i < 5` is false for every int i.
        generated_options=(WIDENS_BY_HALVES,),
        binaries_start_with=(b"\1\0\0\0", b"rusticl"),
    ),
}


def build_quirks(driver: str) -> BuildQuirks:
    """The entry for `driver`, or the one for a driver that follows the specification."""
    return _QUIRKS.get(driver, BuildQuirks())
