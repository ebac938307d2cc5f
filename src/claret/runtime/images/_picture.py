"""An image's pixels as a PNG file, for notebooks."""

from __future__ import annotations

import io

import numpy as np

from claret.runtime.memory._values import HostArray

_LARGEST_SIDE = 2048


def as_png(pixels: HostArray, order: str, unit: int) -> bytes:
    """`pixels` has rows, columns and channels. `unit` is the stored value that a kernel sees as 1."""
    from PIL import Image

    values = np.nan_to_num(pixels.astype(np.float64), posinf=0, neginf=0)
    names = order[: pixels.shape[2]] if set(order) <= set("RGBA") and len(order) > 1 else "R"
    colour = values[..., [names.index(name) for name in "RGB" if name in names]]
    low, high = 0.0, float(255 if pixels.dtype == np.uint8 else unit)
    alpha = (
        [values[..., [names.index("A")]] / high]
        if "A" in names and pixels.dtype.kind != "i" and high > 1
        else []
    )
    if colour.min() < low or colour.max() > high:
        low, high = float(colour.min()), float(colour.max())
    elif "A" in names and pixels.dtype.kind == "f":
        alpha = [values[..., [names.index("A")]]]
    colour = (colour - low) / (high - low or 1)
    if colour.shape[2] == 2:
        colour = np.dstack([colour, np.zeros(colour.shape[:2])])
    shown = (np.dstack([colour, *alpha]).clip(0, 1) * 255).round().astype(np.uint8)
    picture = Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown)
    picture.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
