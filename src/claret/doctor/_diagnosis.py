"""Probes what the search finds, and draws the conclusions."""

from __future__ import annotations

import math
import os
import shlex
from collections.abc import Iterator

from claret.doctor import _system
from claret.doctor._children import Job, Outcome, run_probes
from claret.doctor._conflicts import exclusions, find_conflicts, setting
from claret.doctor._libraries import explain_load_failure, locate
from claret.doctor._report import DriverReport, Report
from claret.loader import _checks, _windows
from claret.loader._checks import Finding
from claret.loader._default import EXCLUDED, NO_PLATFORM
from claret.loader._quirks import identify
from claret.loader._quirks.loading import HARMLESS_LEFTOVERS, LOADING, driver_of_library, loading_quirks
from claret.loader._search import VENDORS, Candidate, Search, is_excluded, loader_names, search

_ENTRY_CURES = {
    _windows.STALE: "Install that driver again, or delete the value from the registry.",
    _windows.DISABLED: "Set the value to 0 to turn the driver on.",
    _windows.OTHER_BITNESS: "Install the driver for this Python's bitness, or use a Python of the other.",
}


def diagnose(*, timeout: float = 15.0) -> Report:
    """Try every driver that Claret can find: load, list, make a context, build, run, check the result.

    Each driver runs in a child process, so one that crashes or hangs is reported and does no harm. Then
    all of them are tried in one process, as a program would have them.

    Args:
        timeout: The seconds that a driver gets for each step.
    """
    if not 0 < timeout < math.inf:
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}.")
    places, candidates = _search()
    skipped = _reasons_to_skip(candidates)
    probed = [candidate for candidate in candidates if candidate not in skipped]
    # What exports the API is loaded as a program would load it, and not as a driver.
    jobs = [Job("" if candidate.route == "library" else candidate.library) for candidate in probed]
    together, *results = run_probes([Job(), *jobs], timeout)
    outcomes = dict(zip(probed, results, strict=True))
    drivers = {
        one: skipped[one] if one in skipped else _driver_report(one, outcomes[one]) for one in candidates
    }

    findings = [finding for one in candidates for finding in _driver_findings(one, drivers[one])]
    dangerous = [candidate.library for candidate, outcome in outcomes.items() if outcome.accident]
    sound = {
        candidate.library: outcome
        for candidate, outcome in outcomes.items()
        if drivers[candidate].status in ("works", "no device", "failed") and candidate.route != "library"
    }
    default_device = together.facts.get("default")
    if dangerous and sound:
        [together] = run_probes([Job(variables={"CLARET_EXCLUDE": exclusions(*dangerous)})], timeout)
    findings += find_conflicts(sound, together, timeout)
    system = _system.describe_system()
    system["loader"] = locate(system["loader"]) or system["loader"]
    findings += _general_findings(list(drivers.values()), together, has_loader=system["loader"] != "none")
    return Report(
        system,
        _system.relevant_variables(),
        tuple(places),
        tuple(drivers.values()),
        default_device,
        tuple(dict.fromkeys(findings)),
    )


def _search() -> Search:
    if library := os.environ.get("CLARET_LIBRARY"):
        only = Candidate(library, "CLARET_LIBRARY", "library")
        return Search([f"{library}, and nowhere else because CLARET_LIBRARY is set"], [only])
    places, found = search()
    candidates = []
    if "OpenCL.framework" in (framework := loader_names()[0]):
        candidates.append(Candidate(framework, "the system", "library"))
    for candidate in dict.fromkeys(found):
        # A guess counts if the library is there, and nothing better stands for the same driver.
        driver = driver_of_library(candidate.library)
        if candidate.route != "unregistered" or (
            not any(driver_of_library(one.library) == driver and locate(one.library) for one in candidates)
            and locate(candidate.library)
        ):
            candidates.append(candidate)
    return Search(places, candidates)


def _reasons_to_skip(candidates: list[Candidate]) -> dict[Candidate, DriverReport]:
    skipped = {}
    first_named: dict[str, Candidate] = {}
    for candidate in candidates:
        library, origin = candidate.library, candidate.origin
        if candidate.problem:
            skipped[candidate] = DriverReport(library, origin, "not loadable", candidate.problem)
        elif is_excluded(library) and candidate.route != "library":
            skipped[candidate] = DriverReport(library, origin, "excluded", EXCLUDED)
        elif os.path.basename(library) in HARMLESS_LEFTOVERS and not locate(library):
            skipped[candidate] = DriverReport(
                library, origin, "not loadable", "it is not installed, which is usual"
            )
        elif (
            first := first_named.setdefault(os.path.realpath(locate(library) or library), candidate)
        ) != candidate:
            skipped[candidate] = DriverReport(library, origin, "duplicate", f"{first.origin} names it too")
    return skipped


def _driver_report(candidate: Candidate, outcome: Outcome) -> DriverReport:
    facts = outcome.facts
    if outcome.accident:
        status, detail = outcome.accident, f"it {outcome.detail}"
    elif "load_error" in facts:
        status, detail = (
            "not loadable",
            facts["load_error"].removeprefix(
                f"Cannot load {candidate.library}, which CLARET_LIBRARY names: "
            ),
        )
    else:
        status = "works" if outcome.working else "failed" if outcome.devices else "no device"
        detail = " ".join(facts["problems"]) or ("" if facts["platforms"] else NO_PLATFORM)
    output = "" if status == "works" else outcome.output
    return DriverReport(candidate.library, candidate.origin, status, detail, outcome.devices, output)


def _driver_findings(candidate: Candidate, report: DriverReport) -> Iterator[Finding]:
    library = candidate.library
    driver = driver_of_library(library) or identify(report.devices[0].platform if report.devices else "")
    if report.status in ("excluded", "duplicate") or os.path.basename(library) in HARMLESS_LEFTOVERS:
        return
    if candidate.problem:
        cure = _ENTRY_CURES.get(candidate.problem, "Write the driver's library into that file, or delete it.")
        yield Finding(f"{library} in {candidate.origin}: {candidate.problem}.".removeprefix(" in "), cure)
        return
    if report.status == "not loadable":
        yield explain_load_failure(candidate, report.detail)
        return
    if report.status in ("crashed", "hung"):
        way_out = "unset CLARET_LIBRARY" if candidate.route == "library" else f"set {setting(library)}"
        yield Finding(
            f"{library} {report.detail.removeprefix('it ')}. It will do the same to a program.",
            f"Update or remove that driver. Until then, {way_out}.",
        )
    yield from _checks.hidden_devices(driver, is_listed=bool(report.devices))
    if report.status == "no device":
        yield from _checks.devices_not_enabled(driver)
    failed = [device for device in report.devices if device.problem]
    if failed or report.status != "works":
        causes = [*_checks.address_space_limit(driver), *_checks.closed_device_files(driver)]
        yield from causes
        if failed and not causes and report.status in ("works", "failed"):
            yield Finding(
                f"{failed[0].name} is listed, but does not work. It {failed[0].problem}",
                "See whether another process holds the device or its memory, and restart the machine after "
                "an update of the driver. CLARET_DEVICE chooses another device.",
            )
    # A simulator is left unregistered on purpose.
    if candidate.route == "unregistered" and report.devices and not loading_quirks(driver).simulator:
        icd = f"{VENDORS}/{driver}.icd"
        yield Finding(
            f"{library} has no .icd file. Claret opens it directly, but other programs will not see it.",
            f"Run `sudo mkdir -p {VENDORS} && echo {shlex.quote(library)} | sudo tee {icd}`.",
        )


def _general_findings(
    drivers: list[DriverReport], together: Outcome, *, has_loader: bool
) -> Iterator[Finding]:
    confined = [name for name in ("CLARET_LIBRARY", "OCL_ICD_VENDORS") if os.environ.get(name)]
    if not any(driver.devices for driver in drivers):
        for name in confined:
            yield Finding(f"{name} hides every driver that it does not name.", f"Unset {name}.")
        if any(driver.status == "excluded" for driver in drivers):
            yield Finding("CLARET_EXCLUDE hides drivers that may work.", "Take words out of CLARET_EXCLUDE.")
        for key in LOADING:
            yield from _checks.hidden_devices(key)
        yield _system.no_driver()
    if not has_loader:
        yield _system.no_loader()
    if "default_error" in together.facts and os.environ.get("CLARET_DEVICE"):
        yield Finding(
            together.facts["default_error"], "Unset CLARET_DEVICE, or take a name from `claret info`."
        )
    if not confined:
        yield from _system.gpus_without_driver({driver_of_library(driver.library) for driver in drivers})
    yield from _checks.address_space_limit("")
    yield from _system.wsl()
