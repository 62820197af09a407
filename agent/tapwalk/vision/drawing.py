"""Draws what was read onto its picture."""

from __future__ import annotations

from collections.abc import Iterable

from PIL import Image, ImageDraw

from tapwalk.ui.geometry import Point
from tapwalk.vision.engine import TextLine

_LINE, _WORD, _FOUND = "#e6007e", "#00a0e6", "#ff8c00"


def with_boxes(
    image: Image.Image, lines: Iterable[TextLine], found: Iterable[Point]
) -> Image.Image:
    """A box round each line, a stroke under each word, and a ring where a tap would land."""
    picture = image.copy()
    draw = ImageDraw.Draw(picture)
    pen = max(1, min(image.size) // 360)
    for line in lines:
        draw.rectangle(line.bounds, outline=_LINE, width=pen)
        for word in line.words:
            left, _, right, bottom = word.bounds
            draw.line((left, bottom + 3 * pen, right, bottom + 3 * pen), _WORD, 2 * pen)
    for x, y in found:
        radius = 7 * pen
        draw.ellipse(
            (x - radius, y - radius, x + radius, y + radius), outline=_FOUND, width=2 * pen
        )
    return picture
