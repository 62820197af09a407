"""Reads one frame after another, and of each only the rows that changed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from tapwalk.ui.geometry import Rect
from tapwalk.vision.engine import OcrEngine, TextLine
from tapwalk.vision.picture import BadPicture, decode
from tapwalk.vision.secure import is_blacked_out

_SHRINK = 4  # frames are compared at a quarter of their size
_NOISE = 6  # grey levels by which compression alone changes a pixel
_MARGIN = 0.012  # of the long side: room around a change, for the text detector to see its edges


@dataclass(frozen=True)
class Frame:
    """A picture and all the text in it, however unsure, from top to bottom."""

    image: Image.Image
    lines: list[TextLine]


class FrameReader:
    """Runs OCR over successive screenshots, and reuses the lines that did not change."""

    def __init__(self, engine: Callable[[], OcrEngine]) -> None:
        self._engine = engine
        self._data: bytes | None = None
        self._area: Rect | None = None
        self._frame: Frame | None = None
        self._as_read = np.zeros((0, 0), np.int16)  # each row as it was when it was last read

    def read(self, data: bytes | None, area: Callable[[Image.Image], Rect] | None = None) -> Frame:
        """Read an encoded image, or only an area of it. Raises `BadPicture`."""
        last = self._frame
        image = last.image if last and data == self._data else decode(data)
        whole = Rect(0, 0, *image.size)
        wanted = area(image).clip(whole) if area else whole
        if last and image is last.image and wanted == self._area:
            return last
        small = image.reduce(min(_SHRINK, *image.size)).convert("L")
        if is_blacked_out(small, Rect(*(side // _SHRINK for side in wanted))):
            raise BadPicture("the image is black, as a screenshot of a secure window is")
        grey = np.asarray(small, np.int16)
        if last and (image.size, wanted) == (last.image.size, self._area):
            bands = self._changed_bands(grey, wanted, last)
            kept = [line for line in last.lines if not any(map(line.bounds.overlaps, bands))]
        else:
            bands, kept, self._as_read = ([wanted] if wanted.area else []), [], grey
        self._frame = None  # in case the engine fails
        for band in bands:
            kept += [_with_contrast(line, image) for line in self._engine().read(image, band)]
            rows = slice(band.top // _SHRINK, -(-band.bottom // _SHRINK))
            self._as_read[rows] = grey[rows]
        self._data, self._area, self._frame = data, wanted, Frame(image, _in_reading_order(kept))
        return self._frame

    def _changed_bands(self, grey: np.ndarray, area: Rect, last: Frame) -> list[Rect]:
        """Return strips across the area that hold every change, and cut through no known line."""
        columns = slice(area.left // _SHRINK, -(-area.right // _SHRINK))
        changed = (np.abs(grey - self._as_read)[:, columns] > _NOISE).any(axis=1)
        tops = np.flatnonzero(changed) * _SHRINK
        margin = int(max(last.image.size) * _MARGIN)
        spans = [
            (int(top) - margin, int(top) + _SHRINK + margin, True)
            for top in tops[(tops + _SHRINK > area.top) & (tops < area.bottom)]
        ]
        spans += [(line.bounds.top, line.bounds.bottom, False) for line in last.lines]
        merged: list[tuple[int, int, bool]] = []
        for top, bottom, is_changed in sorted(spans):
            if merged and top < merged[-1][1]:
                top, earlier_bottom, was_changed = merged.pop()
                bottom, is_changed = max(bottom, earlier_bottom), is_changed or was_changed
            merged.append((top, bottom, is_changed))
        return [
            area.clip(area._replace(top=t, bottom=b)) for t, b, is_changed in merged if is_changed
        ]


def _with_contrast(line: TextLine, image: Image.Image) -> TextLine:
    grey = np.asarray(image.crop(line.bounds).convert("L"))
    return replace(line, contrast=int(np.ptp(grey))) if grey.size else line


def _in_reading_order(lines: list[TextLine]) -> list[TextLine]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.bounds.center.y):
        if rows and line.bounds.center.y < rows[-1][0].bounds.bottom:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [line for row in rows for line in sorted(row, key=lambda line: line.bounds.left)]
