"""A program's origin as plain data, so that a pickle outlives any change to our classes."""

from __future__ import annotations

from typing import Any

from claret.errors._base import check_pickle_version
from claret.programs.builds._origins import Origin, SourceOrigin
from claret.programs.builds._precompiled import BinaryOrigin, BuiltInOrigin, ILOrigin
from claret.programs.source._settings import Settings
from claret.programs.source._sources import SourceFile, Unit
from claret.programs.types._encoding import decode_dtype, encode_dtype

VERSION = 1


def state_of(origin: Origin) -> dict[str, Any]:
    """Text, bytes and containers of them: no handle, no device, and no file that has to exist."""
    if isinstance(origin, SourceOrigin):
        return {"kind": "source", "units": list(map(_unit_state, origin.units)), "link": origin.link_options}
    if isinstance(origin, BinaryOrigin):
        return {"kind": "binary", "data": origin.data, "options": origin.options}
    if isinstance(origin, ILOrigin):
        return {"kind": "il", "data": origin.data, "constants": origin.constants, "options": origin.options}
    if isinstance(origin, BuiltInOrigin):
        return {"kind": "built-in", "kernels": origin.kernels}
    raise TypeError(f"{origin.name} cannot be pickled; make a Program from its source or its binary")


def origin_from(version: int, state: dict[str, Any]) -> Origin:
    """The inverse of `state_of`."""
    check_pickle_version("program", version, VERSION)
    if state["kind"] == "source":
        return SourceOrigin([_unit_from(unit) for unit in state["units"]], state["link"])
    if state["kind"] == "binary":
        return BinaryOrigin(state["data"], state["options"])
    if state["kind"] == "il":
        return ILOrigin(state["data"], state["constants"], state["options"])
    return BuiltInOrigin(state["kernels"])


def _unit_state(unit: Unit) -> dict[str, Any]:
    settings = unit.settings
    return {
        "files": [(file.label, file.path, file.folder, file.text, file.includes) for file in unit.files],
        "roots": unit.roots,
        "defines": settings.defines,
        "typed_defines": settings.typed_defines,
        "types": {name: encode_dtype(dtype) for name, dtype in settings.types.items()},
        "options": settings.options,
        "include_dirs": settings.include_dirs,
        "folders": unit.folders,
        "complete": unit.complete,
    }


def _unit_from(state: dict[str, Any]) -> Unit:
    types = {name: decode_dtype(dtype) for name, dtype in state["types"].items()}
    settings = Settings(
        state["defines"], types, state["options"], state["include_dirs"], state.get("typed_defines", {})
    )
    files = tuple(SourceFile(*file) for file in state["files"])
    return Unit(files, state["roots"], settings, state["folders"], state["complete"])
