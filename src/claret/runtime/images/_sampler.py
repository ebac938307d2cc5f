"""Samplers."""

from __future__ import annotations

import ctypes
from typing import Literal, Self

from claret._registry import constants as c
from claret.runtime.commands._context import Context, Foreign, resolve_context
from claret.runtime.devices._device import Device
from claret.runtime.images._image_format import require_images
from claret.runtime.memory._memory import Argument

Addressing = Literal["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"]
_ADDRESSING = {name: getattr(c, f"CL_ADDRESS_{name.upper()}") for name in Addressing.__args__}  # type: ignore[attr-defined]
_FILTERS = {"nearest": c.CL_FILTER_NEAREST, "linear": c.CL_FILTER_LINEAR}


class Sampler(Argument):
    """How a kernel reads an image: in pixels or from 0 to 1, what lies outside, and how to interpolate."""

    _INFO_FUNCTION = "clGetSamplerInfo"

    def __init__(
        self,
        normalized_coords: bool = False,
        addressing: Addressing = "clamp_to_edge",
        filter: Literal["nearest", "linear"] = "nearest",
        *,
        device: Device | str | None = None,
        context: Context | None = None,
    ) -> None:
        for name, value, choices in (("addressing", addressing, _ADDRESSING), ("filter", filter, _FILTERS)):
            if value not in choices:
                raise ValueError(f"{name} is one of {', '.join(map(repr, choices))}, not {value!r}")
        if "repeat" in addressing and not normalized_coords:
            raise ValueError(f"addressing={addressing!r} needs normalized_coords=True")
        context = resolve_context(device, context)
        require_images(context)
        normalized, mode, filtering = bool(normalized_coords), _ADDRESSING[addressing], _FILTERS[filter]
        if context._api.address("clCreateSamplerWithProperties"):
            properties = (ctypes.c_uint64 * 7)(
                *(c.CL_SAMPLER_NORMALIZED_COORDS, normalized),
                *(c.CL_SAMPLER_ADDRESSING_MODE, mode),
                *(c.CL_SAMPLER_FILTER_MODE, filtering),
            )
            self._take(context, context._call("clCreateSamplerWithProperties", context._handle, properties))
        else:
            self._take(
                context, context._call("clCreateSampler", context._handle, normalized, mode, filtering)
            )

    def _take(self, context: Context, pointer: int) -> None:
        self._context, self._live, self._type_key = (
            context,
            context._own(pointer, "clReleaseSampler"),
            "sampler",
        )
        context._adopt(self)

    @classmethod
    def from_int_ptr(cls, int_ptr: int, /, *, retain: bool = True) -> Self:
        """Another library's sampler. With `retain=False`, the caller's reference is taken over."""
        foreign, sampler = Foreign(int_ptr, cls._INFO_FUNCTION, "Sampler"), cls.__new__(cls)
        sampler._take(foreign.context, foreign.take(retain, "Sampler"))
        return sampler

    @property
    def normalized_coords(self) -> bool:
        """Whether coordinates run from 0 to 1."""
        return bool(self.info("CL_SAMPLER_NORMALIZED_COORDS"))

    @property
    def addressing(self) -> str:
        """What a coordinate outside the image reads."""
        return _name(_ADDRESSING, self.info("CL_SAMPLER_ADDRESSING_MODE"))

    @property
    def filter(self) -> str:
        """`"nearest"` or `"linear"`."""
        return _name(_FILTERS, self.info("CL_SAMPLER_FILTER_MODE"))

    def __repr__(self) -> str:
        if self._live is None or self.context._api.closed_error():
            return "<claret.Sampler, released>"
        return f"claret.Sampler({self.normalized_coords}, {self.addressing!r}, {self.filter!r})"

    def _check_parameter(self, kind: str, type_name: str, writable: bool, what: str) -> None:
        if kind != "sampler":
            raise TypeError(f"{what} takes a claret.Image, not Sampler")


def _name(choices: dict[str, int], code: int) -> str:
    return next(name for name, value in choices.items() if value == code)
