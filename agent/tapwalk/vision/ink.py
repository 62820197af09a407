"""A second look for lone characters, which OCR takes for icons when they stand on buttons."""

from __future__ import annotations

from PIL import Image, ImageChops, ImageFilter, ImageOps

from tapwalk.ui.geometry import Rect
from tapwalk.vision.engine import OcrEngine, TextLine

# The ground is the median of 44 by 44 pixels: wider than a stroke, and narrower than a button.
_SHRINK, _WINDOW = 4, 11


class InkOnly:
    """Shows an engine only the thin strokes of a picture, dark on white."""

    def __init__(self, engine: OcrEngine) -> None:
        self._engine = engine

    def read(self, image: Image.Image, area: Rect) -> list[TextLine]:
        grey = image.convert("L")
        ground = grey.reduce(_SHRINK).filter(ImageFilter.MedianFilter(_WINDOW))
        ink = ImageChops.difference(grey, ground.resize(grey.size, Image.Resampling.BILINEAR))
        return self._engine.read(ImageOps.invert(ink).convert("RGB"), area)
