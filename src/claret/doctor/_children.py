"""Runs probes side by side, each with a time limit, and reads their output."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from claret.doctor._report import DeviceReport

_START = "import sys; sys.path[:] = sys.argv[3:]; from claret.doctor._probe import main; main(*sys.argv[1:3])"
# Python's own start does not count against a driver, and can be slow on a network's file system.
_START_SECONDS = 60.0
_AT_ONCE = 8
_OUTPUT_BYTES = 800


class Job(NamedTuple):
    # With no library, the child loads by default.
    library: str = ""
    variables: Mapping[str, str] = {}


class Outcome(NamedTuple):
    # The last value of everything that the child reported.
    facts: dict[str, Any]
    devices: tuple[DeviceReport, ...]
    # "crashed", "hung", or "" if the child came to its end.
    accident: str
    detail: str
    output: str

    @property
    def working(self) -> set[DeviceReport]:
        return {device for device in self.devices if not device.problem}


class _Child:
    def __init__(self, job: Job, stem: Path, timeout: float) -> None:
        self._results, self._output = stem.with_suffix(".results"), stem.with_suffix(".output")
        self._results.touch()
        self._timeout = timeout
        self._progress, self._deadline = 0, time.monotonic() + _START_SECONDS
        self._hung = False
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, str(self._results), job.library, *sys.path],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # BLAS threads would use up a limited address space before the driver has its turn.
                env={**os.environ, "CLARET_TRACE": "", "OPENBLAS_NUM_THREADS": "1", **job.variables},
                start_new_session=True,
            )

    def is_over(self) -> bool:
        if (progress := self._results.stat().st_size) != self._progress:
            self._progress, self._deadline = progress, time.monotonic() + self._timeout
        if self._process.poll() is None and time.monotonic() > self._deadline:
            self._hung = True
            self.kill()
        return self._hung or self._process.returncode is not None

    def kill(self) -> None:
        # A process that is stuck inside a kernel module cannot be killed, and must not hold up the report.
        with suppress(OSError, subprocess.TimeoutExpired):
            if self._process.returncode is None:
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait(2)

    def outcome(self) -> Outcome:
        facts: dict[str, Any] = {"step": "starting Python"}
        devices = []
        for line in self._results.read_text("ascii", "replace").splitlines():
            with suppress(ValueError):  # The last line may be cut short.
                facts.update(json.loads(line))
                if "result" in facts:
                    devices.append(DeviceReport._make([*facts.pop("device"), facts.pop("result")]))
        accident = "" if "done" in facts else "hung" if self._hung else "crashed"
        detail = f"{self._how_it_ended()} while {facts['step']}" if accident else ""
        if "device" in facts:
            devices.append(DeviceReport._make([*facts["device"], detail]))
        with self._output.open("rb") as file:
            file.seek(max(0, self._output.stat().st_size - _OUTPUT_BYTES))
            output = file.read(_OUTPUT_BYTES).decode(errors="replace").strip()
        return Outcome(facts, tuple(devices), accident, detail, output)

    def _how_it_ended(self) -> str:
        if self._hung:
            return f"hung for {self._timeout:g} s"
        code = self._process.returncode
        if code < 0:
            names = {int(one): one.name for one in signal.Signals}
            return f"crashed with {names.get(-code, f'signal {-code}')}"
        return f"ended the process with status {code if code < 256 else hex(code)}"


def run_probes(jobs: Sequence[Job], timeout: float) -> list[Outcome]:
    """One outcome for each job. `timeout` is the limit for each step of a probe."""
    children: list[_Child] = []
    with tempfile.TemporaryDirectory(prefix="claret-doctor-", ignore_cleanup_errors=True) as folder:
        try:
            while (running := sum(not child.is_over() for child in children)) or len(children) < len(jobs):
                if running < _AT_ONCE and len(children) < len(jobs):
                    children.append(_Child(jobs[len(children)], Path(folder, str(len(children))), timeout))
                else:
                    time.sleep(0.02)
        finally:
            for child in children:
                child.kill()
        return [child.outcome() for child in children]
