"""Draws the results of `arrays.py --json`, a panel a device. Needs Matplotlib.

python benchmarks/chart.py gpu.json cpu.json --output docs/performance.svg
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from report import FORMAT_VERSION

MET, MISSED = "#8c2346", "#b5b5b5"
TARGET_STYLE: dict[str, Any] = {"color": "black", "marker": "|", "markersize": 12, "linestyle": "none"}


def read(path: Path) -> tuple[str, list[dict[str, Any]]]:
    """A run's title, and its comparisons with peers."""
    try:
        run = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from None
    if not isinstance(run, dict) or run.get("version") != FORMAT_VERSION:
        raise SystemExit(f"{path} is not version {FORMAT_VERSION} of what arrays.py --json prints")
    rows = [row for row in run["results"] if row["kind"] != "growth" and row["theirs"] is not None]
    if not rows:
        raise SystemExit(f"{path} has no comparison with a peer")
    return f"{run['device']['name']} ({run['device']['platform']})", rows


def draw(axes: Axes, title: str, rows: list[dict[str, Any]]) -> None:
    speeds = [row["theirs"] / row["ours"] for row in rows]
    targets = [row["bound"] if row["kind"] == "speed" else 1 / row["bound"] for row in rows]
    places = range(len(rows))
    colours = [MET if row["met"] else MISSED for row in rows]
    axes.barh(places, [speed - 1 for speed in speeds], left=1, height=0.6, color=colours)
    axes.plot(targets, places, **TARGET_STYLE)
    for place, speed, target in zip(places, speeds, targets, strict=True):
        axes.text(max(speed, target, 1) * 1.06, place, f"{speed:.2f}", va="center", fontsize=8)
    axes.axvline(1, color="grey", linewidth=0.6)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(places, [f"{row['work']}, against {row['peer']}" for row in rows], fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.margins(x=0.1)
    axes.use_sticky_edges = False
    axes.set_title(title, loc="left", fontsize=10, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", nargs="+", type=Path, help="JSON files, one a device")
    parser.add_argument("--output", type=Path, required=True, help="an .svg or .png file")
    options = parser.parse_args()

    runs = [read(path) for path in options.results]
    heights = [len(rows) for _, rows in runs]
    figure = Figure((8, 1 + 0.5 * len(runs) + 0.2 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(runs), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, run in zip(panels, runs, strict=True):
        draw(axes, *run)
    panels[-1].set_xlabel("Claret's speed as a multiple of the other's")
    keys = [Patch(color=MET), Patch(color=MISSED), Line2D([], [], **TARGET_STYLE)]
    figure.legend(keys, ["met", "missed", "target"], loc="outside upper right", ncols=3, frameon=False)
    # Text as text keeps an SVG small, and fixed names keep it the same from run to run.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "claret"}):
        figure.savefig(options.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
