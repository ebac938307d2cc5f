"""How a device adds to one number from many work-items at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claret.programs.scalars._helpers import adds_in_ptx, ptx_generation
from claret.programs.types._dtypes import DType, c_type

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device


def can_add(dtype: DType) -> bool:
    """Whether any device can."""
    return dtype.kind in "iuf" and dtype.itemsize in (4, 8)


def has_wide_atomics(device: Device) -> bool:
    return "cl_khr_int64_base_atomics" in device.extensions


def word_defines(device: Device, dtype: DType) -> tuple[tuple[str, int | str], ...]:
    """For the kernels that keep sums of this dtype by way of `words.cl`."""
    return (
        ("T", c_type(dtype)),
        ("FLOATING", int(dtype.kind == "f")),
        ("WIDE", int(dtype.itemsize == 8)),
        ("HAS_PTX", int(adds_in_ptx(device))),
    )


def global_adder(device: Device, dtype: DType) -> str | None:
    """The function of `atomic.cl` for global memory, if there is one."""
    if not can_add(dtype):
        return None
    if dtype.kind != "f":
        name = "word" if dtype.itemsize == 4 else "wide" if has_wide_atomics(device) else "words"
    elif dtype.itemsize == 4:
        name = "ptx_single" if ptx_generation(device) else "single"
    elif has_wide_atomics(device):
        name = "ptx_double" if adds_in_ptx(device) else "double"
    else:
        return None
    return f"add_{name}_{c_type(dtype)}"
