"""Draws the results of `programs.py --json`, a panel for each device and peer. Needs Matplotlib.

python benchmarks/chart.py gpu.json cpu.json --output docs/performance.svg
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from programs import FORMAT_VERSION, RECORDED


class Panel(NamedTuple):
    title: str
    speeds: dict[str, tuple[float, float]]
    """For each program: as it is written, and recorded."""


def read(path: Path) -> list[Panel]:
    try:
        run = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from None
    if not isinstance(run, dict) or run.get("version") != FORMAT_VERSION:
        raise SystemExit(f"{path} is not version {FORMAT_VERSION} of what programs.py --json prints")
    panels: dict[str, Panel] = {}
    for row in run["results"]:
        seconds = dict(row.get("seconds", {}))
        if RECORDED in seconds:
            plain, recorded = seconds.pop("Claret"), seconds.pop(RECORDED)
            for peer, theirs in seconds.items():
                panel = panels.setdefault(peer, Panel(f"against {peer}\n{run['device'][:28]}", {}))
                panel.speeds[row["program"]] = theirs / plain, theirs / recorded
    if not panels:
        raise SystemExit(f"{path} compares no whole program with a peer")
    return list(panels.values())


def draw(axes: Axes, panel: Panel, programs: list[str]) -> None:
    places = [programs.index(program) for program in panel.speeds]
    plain, recorded = zip(*panel.speeds.values(), strict=True)
    bars = [speed - 1 for speed in plain]
    axes.barh(places, bars, left=1, height=0.6, color="#8c2346", label="as written")
    axes.plot(recorded, places, "|", color="black", markersize=9, label=f"with {RECORDED}")
    axes.axvline(1, color="grey", linewidth=0.6)
    axes.set_xscale("log", base=4)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(programs)), programs)
    axes.set_ylim(len(programs) - 0.4, -0.6)
    axes.tick_params(labelsize=8)
    axes.set_title(panel.title, loc="left", fontsize=8, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", nargs="+", type=Path, help="JSON files, one a device")
    parser.add_argument("--output", type=Path, required=True, help="an .svg or .png file")
    options = parser.parse_args()

    panels = [panel for path in options.results for panel in read(path)]
    programs = list(dict.fromkeys(program for panel in panels for program in panel.speeds))
    figure = Figure((1.5 + 2.3 * len(panels), 1.4 + 0.17 * len(programs)), layout="constrained")
    row = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, panel in zip(row, panels, strict=True):
        draw(axes, panel, programs)
    figure.supxlabel("Claret's speed as a multiple of the other's", fontsize=9)
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
    # Text as text keeps an SVG small, and fixed names keep it the same from run to run.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "claret"}):
        figure.savefig(options.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
