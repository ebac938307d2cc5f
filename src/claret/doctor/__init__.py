"""Tries every OpenCL driver in a process of its own, and explains what it finds."""

from claret._public_paths import publish as _publish
from claret.doctor._diagnosis import diagnose
from claret.doctor._report import DeviceReport, DriverReport, Report
from claret.loader._checks import Finding

__all__ = ["DeviceReport", "DriverReport", "Finding", "Report", "diagnose"]
_publish(__name__, globals())
