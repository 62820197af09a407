"""Draws screenshots. Each shape is rendered once as an antialiased mask, which is then cached."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.icons import ICONS
from tapwalk_plugins.phone.screen.ink import (
    LINE_SPACING,
    Box,
    Icon,
    Ink,
    Shadow,
    Shape,
    Words,
    wrap,
)
from tapwalk_plugins.phone.screen.views import MASK, Window

_OVERSAMPLING = 4
_NEAREST_GLYPHS = str.maketrans({MASK: "*", "–": "-", "—": "-"})


def screenshot(display: Display, windows: list[Window], kind: str, quality: int = 80) -> bytes:
    """Draw windows, lowest first, as a JPEG or a PNG."""
    photo = windows[0].photo if len(windows) == 1 else None
    if photo and kind == "JPEG" and not any(view.ink for view in windows[0].views):
        return photo.read_bytes()
    image = Image.new("RGB", (display.width, display.height))
    for window in windows:
        _draw_window(image, window)
    encoded = BytesIO()
    image.save(encoded, kind, quality=quality, compress_level=1)
    return encoded.getvalue()


def _draw_window(image: Image.Image, window: Window) -> None:
    if window.beneath:
        _draw_window(image, window.beneath)
    if window.photo:
        with Image.open(window.photo) as photo:
            image.paste(photo)
    for view in window.views:
        for ink in view.ink:
            _draw(image, ink)


def _draw(image: Image.Image, ink: Ink) -> None:
    rect = ink.rect
    if isinstance(ink.shape, Shadow):
        rect = rect.inset(-2 * ink.shape.blur, -2 * ink.shape.blur).moved(0, ink.shape.blur // 2)
    seen = rect.overlap(ink.clip or rect).overlap(Rect(0, 0, *image.size))
    if seen.empty:
        return
    if ink.shape == Box() and ink.opacity == 1:
        image.paste(ink.color, seen)
        return
    mask = _mask(ink.shape, rect.width, rect.height, ink.opacity)
    image.paste(ink.color, seen, mask.crop(seen.moved(-rect.left, -rect.top)))


@lru_cache(maxsize=256)
def _mask(shape: Shape, width: int, height: int, opacity: float) -> Image.Image:
    match shape:
        case Box(radius, stroke):
            mask = _rounded(width, height, radius)
            if stroke and min(width, height) > 2 * stroke:
                hole = _rounded(width - 2 * stroke, height - 2 * stroke, max(0, radius - stroke))
                mask.paste(0, (stroke, stroke), hole)
        case Shadow(radius, blur):
            mask = Image.new("L", (width, height))
            mask.paste(_rounded(width - 4 * blur, height - 4 * blur, radius), (2 * blur, 2 * blur))
            mask = mask.filter(ImageFilter.BoxBlur(blur))
        case Words():
            mask = _words(shape, width, height)
        case Icon(name):
            mask = _icon(name, width)
    return mask if opacity == 1 else mask.point([round(level * opacity) for level in range(256)])


def _rounded(width: int, height: int, radius: int) -> Image.Image:
    mask = Image.new("L", (width, height), 255)
    radius = min(radius, width // 2, height // 2)
    if radius:
        side = 2 * radius * _OVERSAMPLING
        disc = Image.new("L", (side, side))
        ImageDraw.Draw(disc).ellipse((0, 0, side - 1, side - 1), fill=255)
        disc = disc.reduce(_OVERSAMPLING)
        for x, left in ((0, 0), (radius, width - radius)):
            for y, top in ((0, 0), (radius, height - radius)):
                mask.paste(disc.crop((x, y, x + radius, y + radius)), (left, top))
    return mask


@lru_cache(maxsize=64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _words(words: Words, width: int, height: int) -> Image.Image:
    mask = Image.new("L", (width, height))
    draw = ImageDraw.Draw(mask)
    pitch = words.size * LINE_SPACING
    lines = wrap(_drawable(words.text), width, _font(words.size).getlength)
    lines = lines[: max(1, round(height / pitch))]
    x, anchor = (width // 2, "mm") if words.align == "center" else (0, "lm")
    top = (height - pitch * (len(lines) - 1)) / 2
    for row, line in enumerate(lines):
        draw.text((x, round(top + row * pitch)), line, 255, _font(words.size), anchor=anchor)
    if words.bold:
        # The font has one weight, so bold is the same text smeared sideways.
        for _ in range(1 + words.size // 56):
            mask.paste(255, (1, 0), mask.copy())
    return mask


def _drawable(text: str) -> str:
    """Remove accents and replace some signs, because Pillow's own font has little beyond ASCII."""
    decomposed = unicodedata.normalize("NFD", text.translate(_NEAREST_GLYPHS))
    return re.sub("[\u0300-\u036f]", "", decomposed)


def _icon(name: str, size: int) -> Image.Image:
    mask = Image.new("L", (size * _OVERSAMPLING,) * 2)
    draw = ImageDraw.Draw(mask)
    unit = mask.width / 24
    pen = round(2 * unit)

    def around(x: float, y: float, radius: float) -> list[float]:
        return [edge * unit for edge in (x - radius, y - radius, x + radius, y + radius)]

    for stroke in ICONS[name].split("|"):
        kind, *parts = stroke.split() if stroke.strip()[0].isalpha() else ["line", *stroke.split()]
        points = [[float(number) for number in part.split(",")] for part in parts]
        match kind, points[0]:
            case "ring", circle:
                draw.ellipse(around(*circle), outline=255, width=pen)
            case "dot", circle:
                draw.ellipse(around(*circle), fill=255)
            case "arc", [x, y, radius, start, end]:
                draw.arc(around(x, y, radius), start, end, fill=255, width=pen)
            case "fill", _:
                draw.polygon([(x * unit, y * unit) for x, y in points], fill=255)
            case _:
                draw.line([(x * unit, y * unit) for x, y in points], fill=255, width=pen)
                for x, y in points:
                    draw.ellipse(around(x, y, 1), fill=255)
    return mask.reduce(_OVERSAMPLING)
