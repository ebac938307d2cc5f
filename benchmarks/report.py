"""Measured ratios against their targets, as a table or as JSON."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

FORMAT_VERSION = 1


class Result(NamedTuple):
    """One comparison within one run."""

    work: str
    peer: str
    ours: float
    theirs: float | None
    """None if the peer is not installed."""
    kind: Literal["time", "speed", "growth"]
    """The ratio that is bounded: time and growth are ours over theirs, speed is the inverse."""
    bound: float
    unit: Literal["s", "B"] = "s"

    @property
    def ratio(self) -> float | None:
        if self.theirs is None:
            return None
        return self.theirs / self.ours if self.kind == "speed" else self.ours / self.theirs

    @property
    def met(self) -> bool | None:
        if self.ratio is None:
            return None
        return self.ratio >= self.bound if self.kind == "speed" else self.ratio <= self.bound


def as_json(device: dict[str, Any], results: Iterable[Result]) -> dict[str, Any]:
    rows = [{**result._asdict(), "ratio": result.ratio, "met": result.met} for result in results]
    return {"version": FORMAT_VERSION, "device": device, "results": rows}


def show(results: Iterable[Result], title: str | None = None) -> None:
    table = Table("work", "against", "Claret", "other", "ratio", "target", "", title=title, box=box.SIMPLE)
    for column in table.columns[2:4]:
        column.justify = "right"
    for result in results:
        table.add_row(
            result.work,
            result.peer,
            _quantity(result.ours, result.unit),
            "" if result.theirs is None else _quantity(result.theirs, result.unit),
            "" if result.ratio is None else f"{result.kind} x{result.ratio:.2f}",
            f"{'>=' if result.kind == 'speed' else '<='} {result.bound:.3g}",
            {True: "met", False: "MISSED", None: "not installed"}[result.met],
        )
    Console(markup=False, width=130).print(table)


def _quantity(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 2**20:.3f} MiB"
    return f"{value * 1e6:.1f} us" if value < 1e-4 else f"{value * 1e3:.3f} ms"
