"""Running a script on Oclgrind, and turning its reports into messages about the user's lines."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from claret.errors import NoDeviceError
from claret.loader._search import search
from claret.programs.messages._diagnostics import Diagnostic, render
from claret.programs.source._joining import KEEP_SOURCES, kept_source
from claret.programs.source._kernel_names import authors_name
from claret.programs.source._sources import SourceFile

_PLACE = r"\tAt line (\d+) \(column (\d+)\) of (.*):"
_HEADLINE = (
    r"Invalid (read|write) (of size|from|to) |Invalid memory (load|store)"
    r"|Invalid wait event|Unaligned address|(Read|Write)-write data race|Work-group divergence"
    r"|Work-item finished|Index \(-?\d|Uninitialized (address|value)|Controlflow depends"
    r"|OCLGRIND FATAL ERROR"
)


class Finding(NamedTuple):
    """One kind of fault at one place."""

    text: str
    occurrences: int


class Outcome(NamedTuple):
    """What running a script showed."""

    findings: list[Finding]
    status: int
    built_anything: bool


def simulate(script: str, arguments: Sequence[str], on_other_output: Callable[[str], object]) -> Outcome:
    """Run the script with Oclgrind as its only device. It keeps our standard input and output."""
    with tempfile.TemporaryDirectory(prefix="claret-") as sources:
        hidden = ("CLARET_DEVICE", "CLARET_EXCLUDE", "OCLGRIND_LOG")
        environment = {name: value for name, value in os.environ.items() if name not in hidden} | {
            "CLARET_LIBRARY": _library(),
            # A cached binary would name no file that we could find.
            "CLARET_CACHE_SIZE": "0",
            KEEP_SOURCES: sources,
            "OCLGRIND_DATA_RACES": "1",
        }
        # It stops at 1000 reports, which one faulty line can use up by itself.
        environment.setdefault("OCLGRIND_MAX_ERRORS", "100000")
        environment.setdefault("OCLGRIND_GLOBAL_MEM_SIZE", str(1 << 31))
        command = [sys.executable, os.path.abspath(script), *arguments]
        found: dict[tuple[str, ...], Finding] = {}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, errors="replace") as child:
            assert child.stderr is not None
            for report in reports(child.stderr, on_other_output):
                # The two sides of a race come in either order.
                places = sorted(line for line in report if re.match(f"{_PLACE}|\tKernel", line))
                key = (_summary(report), *places)
                known = found.get(key) or Finding(_rendered(report, sources), 0)
                found[key] = known._replace(occurrences=known.occurrences + 1)
        return Outcome(list(found.values()), child.returncode, bool(os.listdir(sources)))


def reports(lines: Iterable[str], on_other_output: Callable[[str], object]) -> Iterator[list[str]]:
    """Oclgrind's reports among a process's error output: a headline, then lines that start with a tab."""
    report: list[str] = []
    blank_lines = 0
    for line in (line.rstrip("\n") for line in lines):
        if report and line.startswith("\t"):
            report.append(line)
            continue
        if report:
            yield report
        report = [line] if re.match(_HEADLINE, line) else []
        # It puts a blank line before each report, so one is held back until we know whose it is.
        if line and not report:
            on_other_output("\n" * blank_lines + line)
        blank_lines = 0 if line else blank_lines + 1
    if report:
        yield report


def _library() -> str:
    candidates = [candidate.library for candidate in search().candidates if "oclgrind" in candidate.library]
    if tool := shutil.which("oclgrind"):
        prefix = os.path.dirname(os.path.dirname(os.path.realpath(tool)))
        folders = ("lib", "lib64", "lib/oclgrind", "lib64/oclgrind")
        candidates += [os.path.join(prefix, folder, "liboclgrind-rt-icd.so") for folder in folders]
    if library := next(filter(os.path.isfile, candidates), None):
        return library
    raise NoDeviceError(
        "Oclgrind is not installed.",
        advice="Install it, for example with `apt install oclgrind`, or from conda-forge.",
    )


def _summary(report: list[str]) -> str:
    # Addresses are the simulator's own, and an index differs between the work-items of one fault.
    headline = re.sub(r" at (\w+) memory address \w+", r" in \1 memory", report[0])
    headline = re.sub(r"Index \(-?\d+\)", "Index", headline)
    return re.sub(r"^Invalid (read|write) of size (\d+)", r"Out-of-bounds \1 of \2 bytes", headline)


def _rendered(report: list[str], sources: str) -> str:
    text = "\n".join(report)
    kernel = re.search(r"\tKernel: +(\w+)", text)
    items = re.findall(r"Global\(([\d,]+)\)", text)
    message = _summary(report) + (f", in kernel {authors_name(kernel[1])}" if kernel else "")
    diagnostics = []
    files: list[SourceFile] = []
    for index, (line, column, label) in enumerate(re.findall(_PLACE, text)):
        item = f", by work-item ({items[index]})" if index < len(items) else ""
        severity, words = ("note", "the other access") if index else ("error", message)
        diagnostics.append(Diagnostic(severity, words + item, label, int(line), int(column)))
        files += filter(None, [kept_source(sources, label)])
    return render(diagnostics, files) or f"error: {text}"
