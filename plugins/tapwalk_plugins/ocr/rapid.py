"""An OCR engine that runs rapidocr's two models directly, tuned for screens.

Text on a screen is upright, level and large enough, so there is no angle classifier, boxes are
plain rectangles, the detector sees a smaller picture, and no line is padded to fit a batch.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

import cv2
import numpy as np
from PIL import Image

from tapwalk.api import Rect, Settings, TextLine, VisionSettings, Word
from tapwalk_plugins.ocr.models import load_model

# The detector sees the whole image at about this many pixels, unless text would get too small.
_DETECTION_PIXELS = 190_000
_NARROWEST_VIEW = 304
_TALLEST_VIEW = 2048
_STRIDE = 32
_TEXT_PROBABILITY = 0.3
_BOX_PROBABILITY = 0.5
_UNCLIP = (
    1.6  # the detector marks the core of a line, which is grown by area / perimeter times this
)
_LINE_HEIGHT = 48
_SQUEEZE = 0.8
_SURE = 0.92
_WIDEST_LINE = 4096
# Characters whose centres are more than this many line heights apart belong to different labels.
_LABEL_GAP = 1.35


@dataclass(frozen=True, slots=True)
class _Glyph:
    text: str
    x: float
    probability: float
    follows_space: bool


class RapidOcr:
    """Reads text in two stages: one model detects the lines, and another recognises each line."""

    def __init__(self, settings: Settings) -> None:
        self._detector = load_model("det", settings[VisionSettings])
        self._recogniser = load_model("rec", settings[VisionSettings])
        characters = self._recogniser.get_modelmeta().custom_metadata_map["character"]
        self._alphabet = ["", *characters.rstrip("\n").split("\n"), " "]

    def read(self, image: Image.Image, area: Rect) -> list[TextLine]:
        shrink = max(
            (_DETECTION_PIXELS / (image.width * image.height)) ** 0.5,
            _NARROWEST_VIEW / min(image.size),
        )
        scale = min(shrink, 1.5)
        lines: list[TextLine] = []
        for part, own in _parts(area, int(_TALLEST_VIEW / scale)):
            for box in self._boxes(image, part, scale):
                if own.contains(box.center):
                    lines += _labels(self._recognise(image, box), box)
        return lines

    def _boxes(self, image: Image.Image, area: Rect, scale: float) -> Iterator[Rect]:
        size = max(1, round(area.width * scale)), max(1, round(area.height * scale))
        view = np.asarray(image.resize(size, Image.Resampling.BILINEAR, box=area))
        padding = [(0, -side % _STRIDE) for side in view.shape[:2]]
        probability = _run(self._detector, np.pad(view, [*padding, (0, 0)], mode="edge"))[0]
        core = probability > _TEXT_PROBABILITY
        mask = cv2.dilate(core.astype(np.uint8), np.ones((2, 2), np.uint8))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
            inside = (slice(y, y + height), slice(x, x + width))
            if (
                min(width, height) < 3
                or probability[inside][core[inside]].mean() < _BOX_PROBABILITY
            ):
                continue
            grow = _UNCLIP * (width - 1) * (height - 1) / (2 * (width + height - 2))
            box = Rect(
                area.left + round((x - grow) / scale),
                area.top + round((y - grow) / scale),
                area.left + round((x + width - 1 + grow) / scale),
                area.top + round((y + height - 1 + grow) / scale),
            ).clip(area)
            if box.area:
                yield box

    def _recognise(self, image: Image.Image, box: Rect) -> list[_Glyph]:
        """Return the characters of one line.

        The time taken grows with the width, so a wide line is first read squeezed. It is read again
        at full width only if the confidence is low.
        """
        if box.width > 2 * box.height:
            glyphs = list(self._glyphs(image, box, _SQUEEZE))
            if glyphs and fmean(glyph.probability for glyph in glyphs) >= _SURE:
                return glyphs
        return list(self._glyphs(image, box, 1))

    def _glyphs(self, image: Image.Image, box: Rect, squeeze: float) -> Iterator[_Glyph]:
        width = round(squeeze * _LINE_HEIGHT * box.width / box.height)
        width = min(max(width, 16), _WIDEST_LINE)
        strip = image.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR, box=box)
        scores = _run(self._recogniser, np.asarray(strip))
        follows_space, previous = False, 0
        for step, index in enumerate(scores.argmax(axis=1).tolist()):
            if index and index != previous:  # index 0 is a blank, which separates double letters
                character = self._alphabet[index]
                if not character.isspace():
                    x = box.left + (step + 0.5) * box.width / len(scores)
                    yield _Glyph(character, x, float(scores[step, index]), follows_space)
                follows_space = character.isspace()
            previous = index


def _run(model: Any, pixels: np.ndarray) -> np.ndarray:
    """Run a model on RGB pixels. Both models take blue, green and red planes from -1 to 1."""
    planes = pixels[:, :, ::-1].transpose(2, 0, 1)[np.newaxis].astype(np.float32) / 127.5 - 1
    return np.asarray(model.run(None, {"x": planes})[0][0])


def _parts(area: Rect, longest: int) -> Iterator[tuple[Rect, Rect]]:
    """Split an area into overlapping tiles, and yield each tile with the part that it owns.

    A line is kept only by the tile that owns its centre, so that it is not read twice.
    """
    overlap = longest // 16
    for top in range(area.top, area.bottom, longest):
        for left in range(area.left, area.right, longest):
            own = Rect(left, top, left + longest, top + longest)
            tile = Rect(left - overlap, top - overlap, own.right + overlap, own.bottom + overlap)
            yield tile.clip(area), own


def _labels(glyphs: list[_Glyph], box: Rect) -> Iterator[TextLine]:
    """Split a detected line at its wide gaps.

    Buttons that stand side by side are often detected as one line.
    """
    label = glyphs[:1]
    for before, glyph in pairwise(glyphs):
        if glyph.x - before.x > _LABEL_GAP * box.height:
            yield _line(label, box)
            label = []
        label.append(glyph)
    if label:
        yield _line(label, box)


def _line(glyphs: list[_Glyph], box: Rect) -> TextLine:
    groups: list[list[_Glyph]] = []
    for glyph in glyphs:
        if glyph.follows_space or not groups:
            groups.append([])
        groups[-1].append(glyph)
    half = box.height * 0.3  # about half the width of a character
    words = [
        Word(
            "".join(glyph.text for glyph in group),
            box.clip(
                box._replace(left=round(group[0].x - half), right=round(group[-1].x + half) + 1)
            ),
        )
        for group in groups
    ]
    return TextLine.of_words(words, 100 * fmean(glyph.probability for glyph in glyphs))
