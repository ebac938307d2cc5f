"""`claret demo`: something to look at, to show that a device works."""

from __future__ import annotations

import enum
import re
import time
from collections import Counter
from concurrent.futures import as_completed
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray
from rich.progress import track

import claret as cl
from claret.cli import _mandelbrot
from claret.cli._common import console, error_console, printable

_LARGEST_SIDE = 16_384
_TILES = 64


class Precision(enum.StrEnum):
    auto = "auto"
    single = "single"
    double = "double"


def register(app: typer.Typer) -> None:
    demos = typer.Typer(no_args_is_help=True, help="Run a demonstration.")
    demos.command()(mandelbrot)
    app.add_typer(demos, name="demo")


def mandelbrot(
    output: Annotated[Path, typer.Option(help="The picture to write.", dir_okay=False)] = Path(
        "mandelbrot.png"
    ),
    size: Annotated[str, typer.Option(metavar="WxH", help="Its size in pixels.")] = "1600x1200",
    device: Annotated[str | None, typer.Option(help="A selector, such as gpu, nvidia or 0:1.")] = None,
    precision: Annotated[
        Precision, typer.Option(help="auto is double where the device has it.")
    ] = Precision.auto,
    all_devices: Annotated[
        bool, typer.Option("--all-devices", help="Share tiles among all devices.")
    ] = False,
) -> None:
    """Draw the Mandelbrot set."""
    from PIL import Image

    width, height = _parse_size(size)
    if Image.registered_extensions().get(output.suffix.lower()) not in Image.SAVE:
        raise typer.BadParameter("the name must end in a picture format, such as .png", param_hint="--output")
    if not output.parent.is_dir():
        raise typer.BadParameter(printable(f"there is no folder {output.parent}"), param_hint="--output")
    if all_devices:
        with cl.DevicePool(cl.devices(device) if device else None) as pool:
            counts = _on_all(pool, width, height, _settle(precision, pool.devices))
    else:
        with cl.device(device) as chosen:
            counts = _on_one(chosen, width, height, _settle(precision, (chosen,)))
    Image.fromarray(_mandelbrot.colour(counts)).save(output)
    console.print(printable(f"Wrote {output}"))


def _parse_size(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", size)
    if not match or not all(1 <= int(side) <= _LARGEST_SIDE for side in match.groups()):
        raise typer.BadParameter(
            f"give WxH, such as 800x600, with sides from 1 to {_LARGEST_SIDE}", param_hint="--size"
        )
    return int(match[1]), int(match[2])


def _settle(precision: Precision, devices: tuple[cl.Device, ...]) -> str:
    lacking = [device.name for device in devices if not device.has_fp64]
    if lacking and precision is Precision.double:
        raise ValueError(f"{lacking[0]} has no double precision: use --precision single")
    return "single" if lacking or precision is Precision.single else "double"


def _on_one(device: cl.Device, width: int, height: int, precision: str) -> NDArray[np.int32]:
    console.print(printable(f"Device: {device.name} ({device.platform.name})"))
    start = time.perf_counter()
    _mandelbrot.program(precision).build(device)
    built = time.perf_counter()
    # In bands, since a desktop resets a GPU that one kernel keeps busy for seconds.
    bands = _tiles(height, -(-width * height // (1 << 22)))
    counts = np.concatenate([_mandelbrot.count(width, height, rows, precision) for rows in bands])
    console.print(f"{_took(width, height, precision, built)}, after {1e3 * (built - start):.0f} ms to build")
    return counts


def _on_all(pool: cl.DevicePool, width: int, height: int, precision: str) -> NDArray[np.int32]:
    def render(rows: range) -> tuple[cl.Device, range, NDArray[np.int32]]:
        return cl.device(), rows, _mandelbrot.count(width, height, rows, precision)

    start = time.perf_counter()
    futures = [pool.submit(render, rows) for rows in _tiles(height, _TILES)]
    counts, shares = np.empty((height, width), np.int32), Counter[cl.Device]()
    for future in track(as_completed(futures), "Tiles", len(futures), console=error_console, transient=True):
        device, rows, tile = future.result()
        counts[rows.start : rows.stop] = tile
        shares[device] += 1
    for device in pool.devices:
        share = f"{shares[device]} of {len(futures)} tiles ({shares[device] / len(futures):.0%})"
        console.print(printable(f"Device: {device.name} ({device.platform.name}): {share}"))
    console.print(f"{_took(width, height, precision, start)}, builds included")
    return counts


def _tiles(height: int, count: int) -> list[range]:
    step = -(-height // count)
    return [range(top, min(top + step, height)) for top in range(0, height, step)]


def _took(width: int, height: int, precision: str, start: float) -> str:
    return f"Time: {1e3 * (time.perf_counter() - start):.1f} ms for {width}x{height} in {precision} precision"
