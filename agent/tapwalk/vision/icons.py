"""Recognises a bin, a sign-out door or a paper plane on a control that has no words.

The weights come from `python -m tools.icons.train`. `icons.NOTICE.md` credits the icon sets.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from tapwalk.ui.geometry import Rect

Pixels = NDArray[np.uint8]
Numbers = NDArray[np.float32]

MEANINGS = ("", "bin", "sign out", "send")
WEIGHTS = Path(__file__).with_name("icons.npz")
SIDE = 32
STRIDES = (2, 2, 1, 2, 1)

# How sure the network must be. Chosen on the validation sets.
_SURE = 0.7
_MOST_PIXELS = 100_000
_LEAST_CONTRAST = 32
_LEAST_SIDE = 8
# Anything longer is a word or a rule.
_MOST_STRETCH = 2
# Shares of the strongest ink: a faint border, the second tone of a glyph, and a stroke.
_FAINT, _PALE, _CLEAR = 0.15, 0.2, 0.35
# A square with less ink than this, on average, holds only specks.
_LEAST_INK = 8
_TURN = np.linspace(0, 2 * np.pi, 48, endpoint=False)


def icon_in(picture: Image.Image, area: Rect) -> str:
    """Return "bin", "sign out" or "send" if that is all that the area shows, and otherwise ""."""
    squares = [square for _, square in glyphs(picture, area)]
    if not squares:
        return ""
    best = _chances(np.stack(squares))[:, 1:].max(axis=0)
    return MEANINGS[1 + int(best.argmax())] if best.max() >= _SURE else ""


def glyphs(picture: Image.Image, area: Rect) -> Iterator[tuple[Rect, Pixels]]:
    """Yield what may be the control's glyph: its place in the area, and its ink in a square.

    A solid glyph with holes looks just like a button with a glyph on it, so both readings are kept.
    """
    area = area.clip(Rect(0, 0, *picture.size))
    if min(area.width, area.height) < _LEAST_SIDE:
        return
    shrink = max(1, int((area.area / _MOST_PIXELS) ** 0.5))
    pixels = np.asarray(picture.crop(area).convert("RGB").reduce(shrink))
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    whole = _ink(pixels, rim)
    # Dividers and neighbours reach in from outside, but a glyph with no padding touches too.
    free = _off_the_edge(whole)
    readings = [(whole, 0, 0), (free, 0, 0)]
    for box in dict.fromkeys(_box(ink > _least(ink, _FAINT)) for ink in (whole, free)):
        if min(box.width, box.height) >= 2 * _LEAST_SIDE:
            button = pixels[box.top : box.bottom, box.left : box.right]
            readings.append((_off_the_edge(_ink(button, _ring(button))), box.left, box.top))
    seen = set()
    for ink, x, y in readings:
        # Pale ink counts only where it is broad, which JPEG noise is not.
        broad = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        box = _box((ink > _least(ink, _CLEAR)) | (broad > _least(ink, _PALE)))
        place = Rect(box.left + x, box.top + y, box.right + x, box.bottom + y)
        short, long = sorted((box.width, box.height))
        if _LEAST_SIDE <= long <= _MOST_STRETCH * short and place not in seen:
            seen.add(place)
            square = _square(ink[box.top : box.bottom, box.left : box.right])
            if square.mean() >= _LEAST_INK:
                yield place.scaled(shrink), square


def _ink(pixels: Pixels, ground: Pixels) -> Pixels:
    """Return how far each pixel is from the usual colour of `ground`, in whichever channel."""
    colour = np.sort(ground, axis=0)[len(ground) // 2]
    red, green, blue = cv2.split(cv2.absdiff(pixels, np.array([*colour, 0.0])))
    return np.asarray(np.maximum(np.maximum(red, green), blue), np.uint8)


def _ring(button: Pixels) -> Pixels:
    """Return pixels that lie within a button's border and around its glyph, be it round or not."""
    rows = (0.5 + 0.4 * np.sin(_TURN)) * button.shape[0]
    columns = (0.5 + 0.4 * np.cos(_TURN)) * button.shape[1]
    return np.asarray(button[rows.astype(int), columns.astype(int)])


def _off_the_edge(ink: Pixels) -> Pixels:
    """Erase the ink that is joined to the edge: a border, or the page around a round button."""
    marks = np.ones((ink.shape[0] + 2, ink.shape[1] + 2), np.uint8)
    marks[2:-2, 2:-2] = ink[1:-1, 1:-1] > _least(ink, _FAINT)
    cv2.floodFill(marks, None, (0, 0), (2,), flags=8)
    return np.asarray(ink * (marks[1:-1, 1:-1] != 2))


def _least(ink: Pixels, share: float) -> int:
    """Return that share of the strongest ink. Where even that is weak, nothing counts as ink."""
    strongest = int(ink.max())
    return int(share * strongest) if strongest >= _LEAST_CONTRAST else strongest


def _box(is_ink: NDArray[np.bool_]) -> Rect:
    x, y, width, height = cv2.boundingRect(is_ink.view(np.uint8))
    return Rect(x, y, x + width, y + height)


def _square(ink: Pixels) -> Pixels:
    scale = (SIDE - 4) / max(ink.shape)
    height, width = (round(side * scale) for side in ink.shape)
    small = np.asarray(Image.fromarray(ink).resize((width, height), Image.Resampling.BICUBIC))
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    square = np.zeros((SIDE, SIDE), np.uint8)
    square[top : top + height, left : left + width] = small * (255 / max(small.max(), 1))
    return square


def _chances(squares: Pixels) -> Numbers:
    """Run the network: convolutions, then one dense layer. Return a row of chances a square."""
    *convolutions, (dense, offset) = _layers()
    values = squares[..., None].astype(np.float32) / 255
    for (kernel, bias), stride in zip(convolutions, STRIDES, strict=True):
        size = kernel.shape[-1]
        margin = (size // 2, size // 2)
        padded = np.pad(values, ((0, 0), margin, margin, (0, 0)))
        windows = sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]
        # One small product a row, so that BLAS does not wake its threads.
        patches = windows.reshape(*windows.shape[:3], -1)
        values = np.maximum(patches @ kernel.reshape(len(kernel), -1).T + bias, 0)
    scores = values.transpose(0, 3, 1, 2).reshape(len(values), -1) @ dense.T + offset
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@cache
def _layers() -> list[tuple[Numbers, Numbers]]:
    with np.load(WEIGHTS) as file:
        arrays = [file[name].astype(np.float32) for name in file.files]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
