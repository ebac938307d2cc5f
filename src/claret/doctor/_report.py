"""What the doctor found, as data and as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from claret.loader._checks import Finding

_FORMAT = 1


class DeviceReport(NamedTuple):
    """How one device did."""

    name: str
    platform: str
    version: str
    """The device's OpenCL version, and its driver's own."""
    problem: str
    """Why it did not run the test kernel correctly; empty if it did."""


class DriverReport(NamedTuple):
    """How one library did, alone in a process."""

    library: str
    origin: str
    """The .icd file, variable or registry key that names it, or how else it was found."""
    status: str
    """One of "works", "no device", "failed", "crashed", "hung", "not loadable", "excluded", "duplicate"."""
    detail: str = ""
    devices: tuple[DeviceReport, ...] = ()
    output: str = ""
    """The end of what it printed, if it did not work."""


class Report(NamedTuple):
    """The result of `diagnose`. It prints as text that can be pasted into a bug report."""

    system: dict[str, str]
    """Claret, the interpreter, the operating system and the ICD loader."""
    variables: dict[str, str]
    """The environment variables that matter and are set."""
    places: tuple[str, ...]
    """Where drivers were looked for."""
    drivers: tuple[DriverReport, ...]
    default_device: str | None
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Whether some device ran the test kernel."""
        return any(not device.problem for driver in self.drivers for device in driver.devices)

    def as_dict(self) -> dict[str, Any]:
        """The report in plain types, ready for JSON. Its key "format" holds the version of the layout."""
        return {"format": _FORMAT, "ok": self.ok, **_plain(self)}

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield from _section("System", [f"{key:<8}{value}" for key, value in self.system.items()])
        yield from _section("Variables", [f"{name}={value!r}" for name, value in self.variables.items()])
        yield from _section("Searched", list(self.places))
        yield from _section("Drivers", [line for driver in self.drivers for line in _driver_lines(driver)])
        advice = [line for one in self.findings for line in (f"* {one.problem}", f"  {one.cure}")]
        yield from _section("Findings", advice)
        working = sum(not device.problem for driver in self.drivers for device in driver.devices)
        count = {0: "No device", 1: "1 device"}.get(working, f"{working} devices")
        default = f" The default is {self.default_device}." if self.default_device else ""
        yield f"{count} ran the test kernel.{default}"


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {key: _plain(item) for key, item in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _section(title: str, lines: list[str]) -> Iterator[str]:
    yield title
    # What a driver wrote on several lines stays under the entry that it belongs to.
    yield from ("  " + line.replace("\n", "\n        ") for line in lines or ["none"])
    yield ""


def _driver_lines(driver: DriverReport) -> Iterator[str]:
    yield f"[{driver.status}] {driver.library or '(no library)'}"
    yield f"    found by: {driver.origin}"
    if driver.detail:
        yield f"    {driver.detail}"
    for device in driver.devices:
        yield f"    {device.name} ({device.platform}; {device.version}): {device.problem or 'ran the kernel'}"
    if driver.output:
        yield f"    it printed: {driver.output}"
